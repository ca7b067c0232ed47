"""The C front end."""
