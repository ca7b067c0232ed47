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
# Of the learner's form and what is made from it: the SBT, the normal form and its features.
FORM_VERSION = 1
LARGEST_WEIGHT = 1e9  # far beyond what training gives; larger ones overflow in use

_HIGHEST_COSINE = 1.001  # with room for rounding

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
    """Loading runs none of the folder's code, and reads nothing outside it."""
    if not (folder / MANIFEST).exists():
        raise CognirError(f"{folder}: this is not a model: it has no {MANIFEST}")
    try:
        manifest = json.loads(own_file(folder, MANIFEST).read_bytes())
        version, kind = manifest["version"], manifest["kind"]
        if version != FORMAT_VERSION or kind not in list(_KINDS):
            raise CognirError(
                f"{folder}: the model has format version {version!r} and kind {kind!r},"
                f" and this release reads version {FORMAT_VERSION} of {' and '.join(_KINDS)}"
            )
        if not abs(manifest["threshold"]) <= _HIGHEST_COSINE:
            raise ValueError("its threshold is not a cosine")
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise CognirError(f"{folder / MANIFEST}: the file is damaged") from error
    if (form := manifest.get("form", 1)) not in (None, FORM_VERSION):
        raise CognirError(
            f"{folder}: the model learned from version {form!r} of the learner's form,"
            f" and this release makes version {FORM_VERSION}; train it again"
        )
    with ml_extra(f"{folder}: this model"):
        model: Model = import_module(_KINDS[kind]).load(folder, manifest)
    return model


def own_file(folder: Path, name: str) -> Path:
    file = folder / name
    if not file.is_file():
        raise CognirError(f"{folder}: the model is damaged: it has no file {name}")
    # Some installers make each file of a package a link.
    if folder != DEFAULT_MODEL and not file.resolve().is_relative_to(folder.resolve()):
        raise CognirError(f"{file}: this links out of the model's folder; put a copy in its place")
    return file


def write_manifest(folder: Path, kind: str, *, reads_source: bool = False, **settings: Any) -> None:
    form = None if reads_source else FORM_VERSION
    manifest = {"version": FORMAT_VERSION, "kind": kind, "form": form, **settings}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", "ascii")
