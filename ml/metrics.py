"""Scoring a ranking, or a judgement of pairs, against labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2000


def average_precision_at_r(hits: Sequence[bool], relevant: int) -> float:
    """The precision at each hit among the first `relevant` answers, summed, over `relevant`."""
    places = [place for place, hit in enumerate(hits[:relevant], 1) if hit]
    return sum(found / place for found, place in enumerate(places, 1)) / relevant


def random_precision_at_r(relevant: int, others: int) -> float:
    """What that comes to, on average, when `others` candidates are put in a random order."""
    places = np.arange(1, relevant + 1)
    hits_so_far = 1 + (places - 1) * (relevant - 1) / max(others - 1, 1)
    return float((hits_so_far / places).sum() / others)


def bootstrap_interval(groups: Sequence[Sequence[float]]) -> tuple[float, float]:
    """A 95% interval for the mean of all the values. Whole groups are drawn, since the programs of
    one problem succeed or fail together.
    """
    totals, sizes = np.array([sum(g) for g in groups]), np.array([len(g) for g in groups])
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(groups), size=len(groups)) for _ in range(_RESAMPLES))
    low, high = np.quantile([totals[d].sum() / sizes[d].sum() for d in draws], [0.025, 0.975])
    return float(low), float(high)


def best_threshold(scores: ArrayLike, truth: ArrayLike, others_a_clone: float = 0) -> float:
    """The score from which calling pairs clones gives the highest F1.

    If there are fewer than `others_a_clone` other pairs for each of clones, they count as so many.
    """
    order = np.argsort(-np.asarray(scores), kind="stable")
    clones = np.asarray(truth, bool)[order]
    found, mistaken = clones.cumsum(), (~clones).cumsum()
    weight = max(1, others_a_clone * found[-1] / max(mistaken[-1], 1))
    f1 = 2 * found / (found + weight * mistaken + found[-1])
    return float(np.asarray(scores)[order][f1.argmax()])


def map_at_r(scores: ArrayLike, labels: ArrayLike) -> float:
    """MAP@R, out of 100, for a square matrix of scores in which every program has a clone."""
    matrix, labels = np.array(scores, float), np.asarray(labels)
    np.fill_diagonal(matrix, -np.inf)
    clones = (labels[:, None] == labels).sum(axis=1) - 1
    hits = labels[np.argsort(-matrix, kind="stable")[:, : clones.max()]] == labels[:, None]
    return 100 * float(np.mean(list(map(average_precision_at_r, hits.tolist(), clones.tolist()))))
