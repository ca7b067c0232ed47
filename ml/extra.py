"""Telling a user that the `ml` extra is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from cognir.metamodel.diagnostics import CognirError


@contextmanager
def ml_extra(user: str) -> Iterator[None]:
    """For a block that imports its libraries. `user` is what needs them."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise CognirError(
            f"{user} needs cognir's `ml` extra ({error}); in cognir's folder, pip install '.[ml]'"
        ) from error
