"""The IR as XMI, and back.

Both ways work on text, with no pyecore objects between: those cost some thirty times what a node
does. The tests hold the result against pyecore.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NoReturn
from xml.parsers import expat

from cognir.backends.damage import checked, loading
from cognir.backends.emf import (
    ENUMS,
    NAMESPACE,
    NAMESPACE_STEM,
    PREFIX,
    TYPES,
    VERSION,
    implicit_value,
)
from cognir.backends.exchange import FORMAT_VERSION, TypeTable, check_version, read_number
from cognir.backends.notation import spell_number
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.headroom import headroom
from cognir.metamodel.schema import ABSTRACT, CLASSES, Feature, features, values_of
from cognir.metamodel.source import SourceMap, Span
from cognir.metamodel.types import Type
from cognir.metamodel.unit import CompilationUnit

_XMI, _XSI = "http://www.omg.org/XMI", "http://www.w3.org/2001/XMLSchema-instance"
_CONCRETE = {cls.__name__: cls for cls in CLASSES if cls not in ABSTRACT}
_ATTRIBUTES = {cls: {VERSION.name, *(f.name for f in features(cls))} for cls in CLASSES}
_DEEPEST_INDENT = 40

# XML has no way at all to hold these characters, so they are spelled as Office Open XML does.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-F]{4})")
_SPELLED = re.compile("_x([0-9A-F]{4})_")
_REFERENCES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {c: f"&#{ord(c)};" for c in "\t\n\r"}
)


@headroom()
def to_xmi(unit: CompilationUnit) -> str:
    return "\n".join(_Writer(unit).lines())


@loading()
def from_xmi(data: str | bytes) -> CompilationUnit:
    try:
        return _Reader().unit(data)
    except expat.ExpatError as error:
        raise CognirError(f"this is not well-formed XML: {error}") from error


class _Writer:
    def __init__(self, unit: CompilationUnit) -> None:
        self.unit, self.types = unit, TypeTable(unit)
        self.ids: dict[int, str] = {id(s): f"s{n}" for n, s in enumerate(unit.symbols)}
        self.ids |= {id(scope): f"scope{n}" for n, scope in enumerate(unit.symbols.scopes)}

    def lines(self) -> Iterator[str]:
        root = f"{PREFIX}:CompilationUnit"
        attributes, parts = self._split(self.unit)
        yield '<?xml version="1.0" encoding="UTF-8"?>'
        yield (
            f'<{root} xmi:version="2.0" xmlns:xmi="{_XMI}" xmlns:xsi="{_XSI}"'
            f' xmlns:{PREFIX}="{NAMESPACE}" xmi:id="unit"'
            f' {VERSION.name}="{FORMAT_VERSION}"{attributes}>'
        )
        parts += [(TYPES, type_) for type_ in self.types.types]
        pending: list[tuple[int, Feature, Any]] = [(1, f, part) for f, part in reversed(parts)]
        while pending:
            depth, feature, element = pending.pop()
            indent = " " * min(depth, _DEEPEST_INDENT)
            if element is None:
                yield f"{indent}</{feature.name}>"
                continue
            attributes, parts = self._split(element)
            if name := self._id(element):
                attributes = f' xmi:id="{name}"{attributes}'
            if type(element) is not feature.target:
                attributes = f' xsi:type="{PREFIX}:{type(element).__name__}"{attributes}'
            yield f"{indent}<{feature.name}{attributes}{'>' if parts else '/>'}"
            if parts:
                pending.append((depth, feature, None))
                pending += [(depth + 1, f, part) for f, part in reversed(parts)]
        yield f"</{root}>"

    def _split(self, element: Any) -> tuple[str, list[tuple[Feature, Any]]]:
        """An element's attributes, and what it contains."""
        attributes, parts = "", []
        for feature in features(type(element)):
            values = values_of(element, feature)
            if feature.is_containment:
                parts += [(feature, value) for value in values]
            elif values:
                text = " ".join(map(self._id if feature.is_link else _spell, values))
                attributes += f' {feature.name}="{text}"'
        return attributes, parts

    def _id(self, element: object) -> str:
        if isinstance(element, Type):
            return f"t{self.types.position(element)}"
        return self.ids.get(id(element), "")


def _spell(value: Any) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case tuple():
            return f"{value[0]} {value[1]}"
        case int() | Decimal():
            return spell_number(value)
        case bytes():
            value = value.decode("utf-8", "surrogateescape")
    return _FORBIDDEN.sub(lambda c: f"_x{ord(c[0]):04X}_", value).translate(_REFERENCES)


@dataclass(slots=True)
class _Element:
    """An object that exists, so that others can link to it, but has not been filled in."""

    made: Any
    attributes: dict[str, str]
    parts: dict[str, list[Any]] = field(default_factory=dict)


class _Reader:
    def __init__(self) -> None:
        self.elements: list[_Element] = []
        self.open: list[_Element] = []
        self.by_id: dict[str, Any] = {}

    def unit(self, data: str | bytes) -> CompilationUnit:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _: self.open.pop()
        parser.Parse(data, True)
        for element in self.elements:
            cls = type(element.made)
            cls.__init__(element.made, *(self._value(element, f) for f in features(cls)))
        unit: CompilationUnit = self.elements[0].made
        _check_sources(unit.sources)
        _check_types(types := self.elements[0].parts.get(TYPES.name, []))
        return checked(unit, types)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        cls = self._class_of(tag, attributes) if self.open else _root_class(tag, attributes)
        # A misspelt attribute would otherwise pass for one that is left at its default.
        for unknown in attributes.keys() - _ATTRIBUTES[cls]:
            if " " not in unknown:  # it is in no namespace
                raise TypeError(f"{cls.__name__} has no `{unknown}`")
        element = _Element(object.__new__(cls), attributes)
        if self.open:
            self.open[-1].parts.setdefault(tag, []).append(element.made)
        if name := attributes.get(f"{_XMI} id"):
            self.by_id[name] = element.made
        self.elements.append(element)
        self.open.append(element)

    def _class_of(self, tag: str, attributes: dict[str, str]) -> type:
        holder = type(self.open[-1].made)
        known = (*features(holder), TYPES) if holder is CompilationUnit else features(holder)
        feature = next((f for f in known if f.name == tag and f.is_containment), None)
        if not feature:
            raise TypeError(f"{holder.__name__} contains no `{tag}`")
        name = attributes.get(f"{_XSI} type", feature.target.__name__).rpartition(":")[2]
        if not issubclass(cls := _CONCRETE[name], feature.target):
            raise TypeError(f"{name} cannot be a `{tag}`")
        return cls

    def _value(self, element: _Element, feature: Feature) -> Any:
        text = element.attributes.get(feature.name)
        if feature.is_containment:
            values = element.parts.get(feature.name, [])
        elif feature.is_link:
            values = [self.by_id[name.removeprefix("#")] for name in (text or "").split()]
        elif feature.collection:
            values = [_read(word, feature.target) for word in (text or "").split()]
        else:
            value = implicit_value(feature) if text is None else _read(text, feature.target)
            values = [] if value is None else [value]
        if feature.is_link:
            for value in values:
                if not isinstance(value, feature.target):
                    raise TypeError(f"{type(value).__name__} cannot be a `{feature.name}`")
        if feature.collection:
            return feature.collection(values)
        if len(values) != 1 and (values or not feature.optional):
            raise TypeError(f"{type(element.made).__name__} needs one `{feature.name}`")
        return values[0] if values else None


def _refuse_doctype(*_: object) -> NoReturn:
    raise CognirError("this XML has a DOCTYPE, which an IR never has")


def _root_class(tag: str, attributes: dict[str, str]) -> type:
    namespace, _, name = tag.rpartition(" ")
    if name != "CompilationUnit" or not namespace.startswith(NAMESPACE_STEM):
        raise CognirError("this XML is not an IR")
    check_version(attributes.get(VERSION.name))
    check_version(namespace.removeprefix(NAMESPACE_STEM))
    return CompilationUnit


def _read(text: str, target: Any) -> Any:
    if target == Span:
        start, end = text.split()
        return int(start), int(end)
    if target is bool:
        return {"true": True, "false": False}[text]
    if target is Decimal:
        return read_number(text)
    if target is int or target in ENUMS:
        return target(text)
    text = _SPELLED.sub(lambda code: chr(int(code[1], 16)), text)
    return text.encode("utf-8", "surrogateescape") if target is bytes else text


def _check_sources(sources: SourceMap) -> None:
    again = SourceMap()
    if not sources.files or any(f.base != again.add(f.path, f.text).base for f in sources.files):
        raise ValueError("the source files do not lie end to end")


def _check_types(types: list[Type]) -> None:
    """Each must follow those that it is made of, which also rules out one made of itself."""
    earlier: set[int] = set()
    for type_ in types:
        for feature in features(type(type_)):
            parts = values_of(type_, feature) if feature.target is Type else ()
            if not earlier.issuperset(map(id, parts)):
                raise ValueError("a type comes before one that it is made of")
        earlier.add(id(type_))
