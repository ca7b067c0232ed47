"""Finding programs that do the same thing."""
