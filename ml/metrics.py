"""Scoring a ranking against labels."""

from collections.abc import Sequence


def average_precision_at_r(hits: Sequence[bool], relevant: int) -> float:
    """The precision at each hit among the first `relevant` answers, summed, over `relevant`."""
    places = [place for place, hit in enumerate(hits[:relevant], 1) if hit]
    return sum(found / place for found, place in enumerate(places, 1)) / relevant
