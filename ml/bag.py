"""The default model: a small network over a program's bag of features. It needs only NumPy.

Each family of features is pooled to one vector. The features that training saw have learned
vectors, and any other has a fixed random one, so that a rare literal still matches itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from cognir.backends.features import FAMILY_WEIGHTS, Features, structure_features
from cognir.metamodel.diagnostics import CognirError
from cognir.ml.models import LARGEST_WEIGHT, Vectors, own_file

Keys = NDArray[np.uint64]

WEIGHTS = "weights.safetensors"
FAMILIES = len(FAMILY_WEIGHTS)

read = structure_features

_PROGRAMS_AT_ONCE = 256


@dataclass(slots=True)
class Batch:
    """The features of some programs, in order of program and then of family.

    A feature's `row` is in the table of vectors, and `starts` marks where each family's begin.
    """

    rows: NDArray[np.int64]
    strengths: NDArray[np.float32]
    starts: NDArray[np.int64]


def rows_of(keys: Keys, vocabulary: Keys, spare_rows: int) -> NDArray[np.int64]:
    """The table has a row for each key of the vocabulary, and then `spare_rows` for each family."""
    found = np.searchsorted(vocabulary, keys).clip(max=len(vocabulary) - 1)
    spare = len(vocabulary) + ((keys >> 32) * spare_rows + keys % spare_rows).astype(np.int64)
    return np.where(vocabulary[found] == keys, found, spare)


def make_batch(bags: Sequence[Features], vocabulary: Keys, spare_rows: int) -> Batch:
    keys, counts, programs = joined(bags)
    rows = rows_of(keys, vocabulary, spare_rows)
    parts = programs * FAMILIES + (keys >> 32).astype(np.int64)
    order = np.argsort(parts, kind="stable")
    starts = np.searchsorted(parts[order], np.arange(len(bags) * FAMILIES))
    return Batch(rows[order], (1 + np.log(counts[order])).astype(np.float32), starts)


def joined(bags: Sequence[Features]) -> tuple[Keys, NDArray[np.uint32], NDArray[np.int64]]:
    """All the bags' keys and counts, with the position of the bag that each came from."""
    keys = np.frombuffer(b"".join(bag.keys for bag in bags), np.uint64)
    counts = np.frombuffer(b"".join(bag.counts for bag in bags), np.uint32)
    return keys, counts, np.repeat(np.arange(len(bags)), [len(bag.keys) for bag in bags])


class BagModel:
    """`vectors` holds bytes, which `scales` turns back into numbers row by row."""

    def __init__(self, tensors: dict[str, NDArray[Any]], threshold: float) -> None:
        self.reader, self.threshold, self.tensors = read, threshold, tensors
        self.spare_rows = (len(tensors["vectors"]) - len(tensors["vocabulary"])) // FAMILIES

    def embed(self, inputs: Sequence[Features]) -> Vectors:
        starts = range(0, len(inputs), _PROGRAMS_AT_ONCE)
        parts = [self._embed(inputs[start : start + _PROGRAMS_AT_ONCE]) for start in starts]
        return np.concatenate(
            parts or [np.zeros((0, self.tensors["vectors"].shape[1]), np.float32)]
        )

    def _embed(self, bags: Sequence[Features]) -> Vectors:
        tensors = self.tensors
        batch = make_batch(bags, tensors["vocabulary"], self.spare_rows)
        weights = batch.strengths * tensors["scales"][batch.rows]
        pooled = np.zeros((len(batch.starts), tensors["vectors"].shape[1]), np.float32)
        for part, (start, stop) in enumerate(pairwise([*batch.starts.tolist(), len(weights)])):
            if start < stop:
                pooled[part] = weights[start:stop] @ tensors["vectors"][batch.rows[start:stop]]
        families = _unit(pooled).reshape(len(bags), FAMILIES, -1)
        result = np.einsum("pfw,f->pw", families, tensors["shares"])
        if "inner" in tensors:
            result += np.maximum(result @ tensors["inner"].T, 0) @ tensors["outer"].T
        return _unit(result)


def _unit(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
    return vectors / lengths


def load(folder: Path, manifest: dict[str, Any]) -> BagModel:
    try:
        tensors = load_file(own_file(folder, WEIGHTS))
        _check(tensors)
    except KeyError as error:
        raise CognirError(f"{folder}: the model is damaged: it lacks {error}") from error
    except (SafetensorError, ValueError, TypeError) as error:
        raise CognirError(f"{folder}: the model is damaged: {error}") from error
    return BagModel(tensors, manifest["threshold"])


def _check(tensors: dict[str, NDArray[Any]]) -> None:
    vectors, vocabulary = tensors["vectors"], tensors["vocabulary"]
    if vectors.ndim != 2 or not vectors.size or not 0 < vocabulary.size <= len(vectors) - FAMILIES:
        raise ValueError("its vectors do not suit its vocabulary")
    rows, width = vectors.shape
    wanted: dict[str, tuple[type, tuple[int, ...]]] = {
        "vectors": (np.int8, (rows, width)),
        "vocabulary": (np.uint64, (vocabulary.size,)),
        "scales": (np.float32, (rows,)),
        "shares": (np.float32, (FAMILIES,)),
    }
    if "inner" in tensors:
        hidden = len(tensors["inner"])
        wanted |= {"inner": (np.float32, (hidden, width)), "outer": (np.float32, (width, hidden))}
    for name, (kind, shape) in wanted.items():
        tensor = tensors[name]
        if tensor.dtype != kind or tensor.shape != shape:
            raise ValueError(f"`{name}` has the wrong type or shape")
        if tensor.dtype == np.float32 and not (abs(tensor) < LARGEST_WEIGHT).all():
            raise ValueError(f"`{name}` holds NaN or a vast number")
    if (vocabulary[1:] <= vocabulary[:-1]).any():
        raise ValueError("its vocabulary is out of order")
