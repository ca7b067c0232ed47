"""The names of the kinds of evidence. Naming them loads no model and no interpreter."""

from collections.abc import Iterable

KINDS = ("structure", "learned", "behaviour")


def kinds_in(evidence: Iterable[str]) -> frozenset[str]:
    """A single text is a comma list."""
    return frozenset(evidence.split(",") if isinstance(evidence, str) else evidence)
