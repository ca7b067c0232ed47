"""The IR as JSON, and back."""

import json
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from typing import Any

from cognir.backends.damage import checked, loading
from cognir.backends.exchange import FORMAT_VERSION, TypeTable, check_version, read_number
from cognir.backends.notation import spell_number
from cognir.metamodel.diagnostics import CognirError, Diagnostic
from cognir.metamodel.headroom import headroom
from cognir.metamodel.nodes import Module
from cognir.metamodel.schema import ABSTRACT, NODE_CLASSES, TYPE_CLASSES, Feature, features
from cognir.metamodel.source import SourceMap, Span
from cognir.metamodel.symbols import Scope, Symbol, SymbolTable
from cognir.metamodel.types import Type
from cognir.metamodel.unit import CompilationUnit

_FORMAT = "cognir-ir"
_TAGGED = {cls.__name__: cls for cls in NODE_CLASSES + TYPE_CLASSES if cls not in ABSTRACT}


@headroom()
def to_json(unit: CompilationUnit) -> str:
    writer = _Writer(unit)
    document = {
        "format": _FORMAT,
        "version": FORMAT_VERSION,
        "language": unit.language,
        "ast": writer.element(unit.ast),
        "scopes": [writer.element(scope) for scope in unit.symbols.scopes],
        "types": [writer.element(type_) for type_ in writer.types.types],
        "diagnostics": [writer.element(diagnostic) for diagnostic in unit.diagnostics],
        "sources": [{"path": file.path, "text": file.text} for file in unit.sources.files],
    }
    return json.dumps(document, separators=(",", ":"), check_circular=False)


@loading()
def from_json(text: str | bytes) -> CompilationUnit:
    document = json.loads(text)
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise CognirError("this JSON is not an IR; a corpus needs the ending .jsonl")
    check_version(document.get("version"))
    reader = _Reader(document)
    return checked(reader.unit(), reader.types)


class _Writer:
    """Links become positions: in the list of types, of scopes, or of all the scopes' symbols."""

    def __init__(self, unit: CompilationUnit) -> None:
        self.sources = unit.sources
        self.types = TypeTable(unit)
        self.symbol_ids = {symbol: position for position, symbol in enumerate(unit.symbols)}
        scope_ids = {scope: position for position, scope in enumerate(unit.symbols.scopes)}
        self.links: dict[type, Callable[[Any], int]] = {
            Type: self.types.position,
            Symbol: self.symbol_ids.__getitem__,
            Scope: scope_ids.__getitem__,
        }
        self.scalars: dict[Any, Callable[[Any], Any]] = {
            Span: self.span,
            Decimal: spell_number,
            bytes: lambda value: value.decode("utf-8", "surrogateescape"),
        }

    def element(self, element: Any) -> dict[str, Any]:
        cls = type(element)
        data: dict[str, Any] = {}
        if cls.__name__ in _TAGGED:
            data["class"] = cls.__name__
        elif cls is Symbol:
            data["id"] = self.symbol_ids[element]
        for feature in features(cls):
            value = getattr(element, feature.name)
            if feature.is_containment:
                write: Callable[[Any], Any] | None = self.element
            else:
                write = (self.links if feature.is_link else self.scalars).get(feature.target)
            if write and value is not None:
                value = list(map(write, value)) if feature.collection else write(value)
            data[feature.name] = value
        return data

    def span(self, span: Span) -> list[int]:
        position = self.sources.index_at(span[0]) if len(self.sources.files) > 1 else 0
        file = self.sources.files[position]
        return [position, *file.position(span[0]), *file.position(span[1])]


class _Reader:
    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document
        self.sources = SourceMap()
        # Symbols and types link to each other, so the symbols exist before they are filled in.
        count = sum(len(scope["symbols"]) for scope in document["scopes"])
        self.symbols = [object.__new__(Symbol) for _ in range(count)]
        self.unfilled = iter(self.symbols)
        self.types: list[Type] = []
        self.scopes: list[Scope] = []
        self.tables: dict[type, list[Any]] = {
            Type: self.types,
            Symbol: self.symbols,
            Scope: self.scopes,
        }

    def unit(self) -> CompilationUnit:
        document = self.document
        for file in document["sources"]:
            self.sources.add(_of_class(file["path"], str), _of_class(file["text"], str))
        for data in document["types"]:
            self.types.append(self.element(data, Type))
        for data in document["scopes"]:
            self.scopes.append(self.element(data, Scope))
        return CompilationUnit(
            _of_class(document["language"], str),
            self.sources,
            SymbolTable(self.scopes),
            self.element(document["ast"], Module),
            [self.element(data, Diagnostic) for data in document["diagnostics"]],
        )

    def element(self, data: dict[str, Any], expected: type) -> Any:
        cls = _TAGGED[data["class"]] if "class" in data else expected
        if cls in ABSTRACT or not issubclass(cls, expected):
            raise TypeError(f"{cls.__name__} stands where a kind of {expected.__name__} should")
        values = []
        for feature in features(cls):
            value = data[feature.name]
            if feature.collection:
                value = feature.collection(self.value(v, feature) for v in _of_class(value, list))
            elif value is not None or not feature.optional:
                value = self.value(value, feature)
            values.append(value)
        if cls is not Symbol:
            return cls(*values)
        symbol = next(self.unfilled)
        Symbol.__init__(symbol, *values)
        return symbol

    def value(self, data: Any, feature: Feature) -> Any:
        target = feature.target
        if feature.is_containment:
            return self.element(data, target)
        if feature.is_link:
            if _of_class(data, int) < 0:
                raise IndexError(f"there is no {target.__name__} {data}")
            return self.tables[target][data]
        if target == Span:
            position, line, column, end_line, end_column = (_of_class(n, int) for n in data)
            file = self.sources.files[position]
            return file.offset(line, column), file.offset(end_line, end_column)
        if target is Decimal:
            return read_number(_of_class(data, str))
        if target is bytes:
            return _of_class(data, str).encode("utf-8", "surrogateescape")
        return target(data) if issubclass(target, Enum) else _of_class(data, target)


def _of_class(value: Any, cls: type) -> Any:
    if type(value) is not cls:
        raise TypeError(f"{type(value).__name__} stands where {cls.__name__} should")
    return value
