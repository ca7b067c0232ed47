"""How the meta-model maps onto EMF: what the Ecore package and its XMI instances agree on."""

import inspect
from enum import Enum
from typing import Any

from cognir.backends.exchange import FORMAT_VERSION
from cognir.metamodel.schema import CLASSES, Feature, features
from cognir.metamodel.types import Type
from cognir.metamodel.unit import CompilationUnit

PREFIX = "cognir"
NAMESPACE_STEM = "urn:cognir:ir:"
NAMESPACE = f"{NAMESPACE_STEM}{FORMAT_VERSION}"

# EMF wants every object contained, so the root also holds the types that the rest link to.
VERSION = Feature("formatVersion", int, None, False, is_link=False, is_containment=False)
TYPES = Feature("types", Type, list, False, is_link=False, is_containment=True)

ENUMS: list[type[Enum]] = list(
    dict.fromkeys(
        feature.target
        for cls in CLASSES
        for feature in features(cls)
        if inspect.isclass(feature.target) and issubclass(feature.target, Enum)
    )
)


def superclass(cls: type) -> type | None:
    return cls.__base__ if cls.__base__ in CLASSES else None


def own_features(cls: type) -> tuple[Feature, ...]:
    """The features that a class does not inherit."""
    base = superclass(cls)
    own = features(cls)[len(features(base)) if base else 0 :]
    return (VERSION, *own, TYPES) if cls is CompilationUnit else own


def implicit_value(feature: Feature) -> Any:
    """What EMF takes for a single-valued attribute that a document leaves out."""
    if feature.target in ENUMS:
        return next(iter(feature.target))
    return None if feature.optional else {int: 0, bool: False}.get(feature.target)
