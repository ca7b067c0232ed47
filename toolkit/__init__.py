"""Read C and COBOL into one intermediate representation."""

__version__ = "0.1.0"
