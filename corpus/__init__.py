"""Finding programs, and running a job over them."""
