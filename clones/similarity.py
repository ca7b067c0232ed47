"""Likeness among bags of features, weighted by how rare each is in the pool."""

from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cognir.backends.features import FAMILY_WEIGHTS, Features
from cognir.ml.bag import joined

Scores = NDArray[np.float32]
Positions = NDArray[np.int32]

_WEIGHTS = tuple(FAMILY_WEIGHTS.values())
_MOST_WITH_A_RARE_FEATURE, _SHORTLISTED = 1000, 64


class Pool:
    """The bags to search. A score is a weighted mean of each family's TF-IDF cosine."""

    def __init__(self, members: Sequence[Features], weights: Sequence[float] = _WEIGHTS) -> None:
        self.size, self.shares = len(members), np.array(weights) / sum(weights)
        # The last key is no feature's, so that the vocabulary is never empty.
        keys = np.append(joined(members)[0], np.uint64(2**64 - 1))
        self.vocabulary, frequency = np.unique(keys, return_counts=True)
        self.rarity = np.log((self.size + 1) / (frequency + 0.5))
        self.is_rare = frequency <= _MOST_WITH_A_RARE_FEATURE
        self.by_feature = self._vectors(members).T.tocsr()

    @cached_property
    def by_member(self) -> sparse.csr_matrix:
        """A second copy, which only shortlists need."""
        return self.by_feature.T.tocsr()

    def scores(self, queries: Sequence[Features], among: Positions | None = None) -> Scores:
        """Each query's score against every member, or against those `among` them."""
        vectors = self._vectors(queries)
        if among is None:
            return np.asarray((vectors @ self.by_feature).toarray())
        used = np.unique(vectors.indices)
        return np.asarray((self.by_member[among][:, used] @ vectors[:, used].T.toarray()).T)

    def shortlist(self, queries: Sequence[Features]) -> Iterator[Positions]:
        """For each query, the members that are most like it in its rare features. The work for a
        query does not grow with the pool.
        """
        vectors = self._vectors(queries)
        vectors.data *= self.is_rare[vectors.indices]
        vectors.eliminate_zeros()
        scores = vectors @ self.by_feature
        for start, stop in pairwise(scores.indptr):
            yield scores.indices[start:stop][best(scores.data[start:stop], _SHORTLISTED)]

    def _vectors(self, bags: Sequence[Features]) -> sparse.csr_matrix:
        keys, counts, rows = joined(bags)
        columns = np.searchsorted(self.vocabulary, keys)
        known = self.vocabulary[columns] == keys
        weights = (1 + np.log(counts)) * np.where(known, self.rarity[columns], self.rarity[-1])
        families = (keys >> 32).astype(np.int64)
        parts = rows * len(self.shares) + families
        weights *= np.sqrt(self.shares[families] / np.bincount(parts, weights**2)[parts])
        entries = weights[known].astype(np.float32), (rows[known], columns[known])
        return sparse.csr_matrix(entries, shape=(len(bags), len(self.vocabulary)))


def bag_of(hashes: Sequence[int]) -> Features:
    """Hashes as features of one family."""
    keys = array("Q", dict.fromkeys(hashes))
    return Features(keys, array("I", [1] * len(keys)))


def best(scores: Scores, count: int) -> Positions:
    """The positions of the highest scores, best first, and the earlier of two that are equal."""
    if not (count := min(count, len(scores))):
        return np.zeros(0, np.int32)
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]].astype(np.int32)
