"""The COBOL front end."""
