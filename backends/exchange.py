"""What the stored forms of the IR share: their version, and how plain values are spelled."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.schema import features, values_of
from cognir.metamodel.traversal import walk
from cognir.metamodel.types import FileType, RecordType, Type
from cognir.metamodel.unit import CompilationUnit

FORMAT_VERSION = 1


def check_version(version: object) -> None:
    if str(version) != str(FORMAT_VERSION):
        raise CognirError(
            f"the IR has format version {version}, and this release reads version {FORMAT_VERSION}"
        )


def read_number(text: str) -> int | Decimal:
    """The inverse of `notation.spell_number`."""
    number = Decimal(text)
    return int(number) if text.lstrip("-").isdecimal() else number


class TypeTable:
    """The distinct types of a unit, each after those that it is made of."""

    def __init__(self, unit: CompilationUnit) -> None:
        self.types: list[Type] = []
        self._by_identity: dict[int, int] = {}
        self._by_value: dict[Any, int] = {}
        for holder in (*unit.symbols, *walk(unit.ast)):
            if used := getattr(holder, "type", None):
                self.position(used)

    def position(self, type_: Type) -> int:
        if id(type_) not in self._by_identity:
            key = type_ if isinstance(type_, RecordType | FileType) else tuple(self._parts(type_))
            if key not in self._by_value:
                self._by_value[key] = len(self.types)
                self.types.append(type_)
            self._by_identity[id(type_)] = self._by_value[key]
        return self._by_identity[id(type_)]

    def _parts(self, type_: Type) -> Iterator[object]:
        yield type(type_)
        for feature in features(type(type_)):
            values = values_of(type_, feature)
            yield tuple(map(self.position, values) if feature.target is Type else values)
