"""Short strings of bits that differ little for like fragments, and the search among them."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from cognir.clones.fragments import Fragment
from cognir.clones.seeds import seeds_of

_SALTS = np.arange(1, 7, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
_ITEMS_AT_ONCE = 4096


def of_statements(fragment: Fragment) -> bytes:
    steps = fragment.steps
    return of_set([*(seed for seed, _ in seeds_of(steps)), *(step.keys.valued for step in steps)])


def of_set(hashes: Iterable[int]) -> bytes:
    """A SimHash: each item is spread over all the bits, and each bit goes with the majority."""
    items = np.fromiter(set(hashes), np.uint64)
    votes = np.zeros(64 * len(_SALTS), np.int64)
    for start in range(0, len(items), _ITEMS_AT_ONCE):
        words = items[start : start + _ITEMS_AT_ONCE, None] + _SALTS
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            words = (words ^ words >> np.uint64(shift)) * np.uint64(factor)
        votes += np.unpackbits(words.astype("<u8").view(np.uint8), axis=1).sum(0, np.int64)
    return np.packbits(2 * votes > len(items)).tobytes()


def of_vector(vector: NDArray[np.float32]) -> bytes:
    return np.packbits(vector > 0).tobytes()


def nearest(queries: Sequence[bytes], pool: Sequence[bytes], count: int) -> list[list[int]]:
    """For each query, the positions of the sketches that differ from it in the fewest bits."""
    if not queries or not pool:
        return [[] for _ in queries]
    import faiss

    width = len(queries[0])
    ours = np.frombuffer(b"".join(queries), np.uint8).reshape(len(queries), width)
    theirs = np.frombuffer(b"".join(pool), np.uint8).reshape(len(pool), width)
    index = faiss.IndexBinaryFlat(8 * width)
    index.add(theirs)
    return list(index.search(ours, min(count, len(pool)))[1].tolist())
