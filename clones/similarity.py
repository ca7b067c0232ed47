"""Nearest neighbours among bags of features, weighted by how rare each is in the pool."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cognir.backends.features import FAMILY_WEIGHTS, Features

Scores = NDArray[np.float32]

_WEIGHTS = tuple(FAMILY_WEIGHTS.values())
_SCORES_AT_ONCE = 8_000_000


class Pool:
    """The programs to search. A score is a weighted mean of each family's TF-IDF cosine."""

    def __init__(self, members: Sequence[Features], weights: Sequence[float] = _WEIGHTS) -> None:
        self.size, self.shares = len(members), np.array(weights) / sum(weights)
        self.vocabulary, frequency = np.unique(_joined(members)[0], return_counts=True)
        self.rarity = self._rarity(frequency)
        self.by_feature = self._vectors(members).T.tocsr()

    def scores(self, queries: Sequence[Features]) -> Iterator[Scores]:
        """Each query's score against every member."""
        block = max(_SCORES_AT_ONCE // self.size, 1)
        for start in range(0, len(queries), block):
            yield from (self._vectors(queries[start : start + block]) @ self.by_feature).toarray()

    def _rarity(self, frequency: NDArray[np.int64]) -> NDArray[np.float64]:
        return np.log((self.size + 1) / (frequency + 0.5))

    def _vectors(self, bags: Sequence[Features]) -> sparse.csr_matrix:
        keys, counts = _joined(bags)
        rows = np.repeat(np.arange(len(bags)), [len(bag.keys) for bag in bags])
        columns = np.searchsorted(self.vocabulary, keys).clip(max=len(self.vocabulary) - 1)
        known = self.vocabulary[columns] == keys
        weights = (1 + np.log(counts)) * np.where(known, self.rarity[columns], self.rarity.max())
        families = (keys >> 32).astype(np.int64)
        parts = rows * len(self.shares) + families
        norms = np.sqrt(np.bincount(parts, weights**2))
        weights *= np.sqrt(self.shares)[families] / norms[parts]
        entries = weights[known].astype(np.float32), (rows[known], columns[known])
        return sparse.csr_matrix(entries, shape=(len(bags), len(self.vocabulary)))


def _joined(bags: Sequence[Features]) -> tuple[NDArray[np.uint64], NDArray[np.uint32]]:
    keys = np.frombuffer(b"".join(bag.keys for bag in bags), np.uint64)
    return keys, np.frombuffer(b"".join(bag.counts for bag in bags), np.uint32)


def best(scores: Scores, count: int) -> list[int]:
    """The positions of the highest scores, best first, and the earlier of two that are equal."""
    if not (count := min(count, len(scores))):
        return []
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return list(contenders[np.argsort(-scores[contenders], kind="stable")[:count]].tolist())
