"""The meta-model as data: each class's features, read once from its declaration."""

import dataclasses
import typing
from dataclasses import dataclass
from decimal import Decimal
from types import NoneType, UnionType
from typing import Any

from cognir.metamodel import nodes, types
from cognir.metamodel.diagnostics import Diagnostic
from cognir.metamodel.source import SourceFile, SourceMap, Span
from cognir.metamodel.symbols import Scope, Symbol, SymbolTable
from cognir.metamodel.unit import CompilationUnit


def _subclasses(module: object, base: type) -> list[type]:
    return [c for c in vars(module).values() if isinstance(c, type) and issubclass(c, base)]


NODE_CLASSES = _subclasses(nodes, nodes.ASTNode)
TYPE_CLASSES = _subclasses(types, types.Type)
CLASSES = [
    *(CompilationUnit, SourceMap, SourceFile, Diagnostic, SymbolTable, Scope, Symbol),
    *NODE_CLASSES,
    *TYPE_CLASSES,
]
ABSTRACT = frozenset({nodes.ASTNode, nodes.Statement, nodes.Expression, types.Type})


@dataclass(slots=True, frozen=True)
class Feature:
    """A field of a class.

    `target` is a class of the meta-model, an enum, `Span`, `Decimal` (any number) or a built-in
    scalar. `collection` is `list` or `tuple` if the field holds many.
    """

    name: str
    target: Any
    collection: type | None
    optional: bool
    is_link: bool
    is_containment: bool


def features(cls: type) -> tuple[Feature, ...]:
    """A class's features, in the order in which its constructor takes them."""
    return _FEATURES[cls]


def _feature(owner: type, name: str, hint: Any) -> Feature:
    if isinstance(hint, str):
        hint = eval(hint, {"Symbol": Symbol, "Scope": Scope})  # our own forward references
    collection, optional = None, False
    if hint == int | Decimal:
        hint = Decimal
    elif isinstance(hint, UnionType):
        (hint,), optional = set(typing.get_args(hint)) - {NoneType}, True
    elif hint != Span and typing.get_origin(hint):
        collection, hint = typing.get_origin(hint), typing.get_args(hint)[0]
    is_link = (
        hint is types.Type
        or (hint is Symbol and owner is not Scope)
        or (hint is Scope and owner is not SymbolTable)
    )
    return Feature(name, hint, collection, optional, is_link, hint in CLASSES and not is_link)


_FEATURES = {
    cls: tuple(_feature(cls, f.name, f.type) for f in dataclasses.fields(cls) if f.init)
    for cls in CLASSES
}


def values_of(element: object, feature: Feature) -> list[Any] | tuple[Any, ...]:
    """A feature's values, whether it holds none, one or many."""
    value = getattr(element, feature.name)
    return value if feature.collection else () if value is None else (value,)
