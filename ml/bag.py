"""The default model: a small network over a program's bag of features. It needs only NumPy.

Each family of features is pooled to one vector. The features that training saw have learned
vectors, and any other has a fixed random one, so that a rare literal still matches itself.
"""

from array import array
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
from cognir.ml.models import Vectors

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


def make_batch(bags: Sequence[Features], vocabulary: NDArray[np.uint64], spare_rows: int) -> Batch:
    """The table has a row for each key of the vocabulary, and then `spare_rows` for each family."""
    keys, counts, programs = joined(bags)
    families = (keys >> 32).astype(np.int64)
    found = np.searchsorted(vocabulary, keys).clip(max=len(vocabulary) - 1)
    spare = len(vocabulary) + families * spare_rows + (keys % spare_rows).astype(np.int64)
    rows = np.where(vocabulary[found] == keys, found, spare)
    parts = programs * FAMILIES + families
    order = np.argsort(parts, kind="stable")
    starts = np.searchsorted(parts[order], np.arange(len(bags) * FAMILIES))
    return Batch(rows[order], (1 + np.log(counts[order])).astype(np.float32), starts)


def joined(
    bags: Sequence[Features],
) -> tuple[NDArray[np.uint64], NDArray[np.uint32], NDArray[np.int64]]:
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
        model = BagModel(load_file(folder / WEIGHTS), float(manifest["threshold"]))
        model.embed([Features(array("Q", [0, 2**32 * FAMILIES - 1]), array("I", [1, 1]))])
    except (SafetensorError, LookupError, ValueError, TypeError, ArithmeticError) as error:
        raise CognirError(f"{folder}: the model is damaged: {error}") from error
    return model
