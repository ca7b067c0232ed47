"""What a model for `learned` evidence offers, and the folder that it is kept in."""

import json
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.ml.extra import ml_extra

Vectors = NDArray[np.float32]

DEFAULT_MODEL = Path(__file__).with_name("default_model")
MANIFEST = "cognir-model.json"
FORMAT_VERSION = 1

# Each of these modules has `load(folder, manifest)`.
_KINDS = {"bag": "cognir.ml.bag", "encoder": "cognir.ml.encoder"}


class Model(Protocol):
    """`reader` turns a unit into the model's input. It runs in workers, so it and its result
    pickle, and it holds no weights. Two programs are taken for clones from a cosine of `threshold`.
    """

    reader: Callable[[CompilationUnit], Any]
    threshold: float

    def embed(self, inputs: Sequence[Any]) -> Vectors:
        """A vector of length 1 for each input."""


def load_model(folder: Path = DEFAULT_MODEL) -> Model:
    """Loading runs none of the folder's code."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version, kind = manifest["version"], manifest["kind"]
    except FileNotFoundError as error:
        raise CognirError(f"{folder}: this is not a model: it has no {MANIFEST}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise CognirError(f"{folder / MANIFEST}: the file is damaged") from error
    if version != FORMAT_VERSION or kind not in list(_KINDS):
        raise CognirError(
            f"{folder}: the model has format version {version} and kind {kind},"
            f" and this release reads version {FORMAT_VERSION} of {' and '.join(_KINDS)}"
        )
    with ml_extra(f"{folder}: this model"):
        model: Model = import_module(_KINDS[kind]).load(folder, manifest)
    return model


def write_manifest(folder: Path, kind: str, **settings: Any) -> None:
    manifest = {"version": FORMAT_VERSION, "kind": kind, **settings}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
