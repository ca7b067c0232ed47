"""Stretches of storage, and the accesses that touch them."""

from dataclasses import dataclass
from math import gcd
from typing import NamedTuple

from cognir.metamodel.nodes import ASTNode
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.types import UNKNOWN, ArrayType, Type

UNBOUNDED = 1 << 62


def unnamed_storage(name: str, node: ASTNode | None = None) -> Symbol:
    """A stand-in, in no symbol table, for storage that no variable names."""
    span = node.span if node else (0, 0)
    return Symbol(span, f"({name})", SymbolKind.VARIABLE, UNKNOWN, Storage.NONE, Origin.GENERATED)


OUTSIDE = unnamed_storage("outside memory")
"""All the storage that other units own, and that this one reaches only through pointers."""


class Region(NamedTuple):
    """Bytes `start` to `stop` of a variable. With a `stride`, only `width` in each so many."""

    variable: Symbol
    start: int = 0
    stop: int = UNBOUNDED
    stride: int = 0
    width: int = 0

    def overlaps(self, other: "Region") -> bool:
        if self.variable is not other.variable:
            return False
        if self.start >= other.stop or other.start >= self.stop:
            return False
        if not (period := gcd(self.stride, other.stride)):
            return True
        gap = (other.start - self.start) % period
        return gap < self._lane or period - gap < other._lane

    @property
    def _lane(self) -> int:
        return self.width if self.stride else self.stop - self.start


class Access(NamedTuple):
    """A read or a write, made at `node`, of what people call `symbol`.

    It is `named` if the source spells that name there, and `direct` if it goes through no pointer
    or callee. A write is `certain` if it always replaces the whole region.
    """

    region: Region
    symbol: Symbol
    node: ASTNode
    named: bool = False
    direct: bool = False
    certain: bool = False


class Owners:
    """Maps each variable to the one whose storage it uses, through overlays and shared names."""

    def __init__(self) -> None:
        self.external: dict[str, Symbol] = {}

    def __call__(self, symbol: Symbol) -> Symbol:
        while symbol.overlays:
            symbol = symbol.overlays
        is_shared = symbol.storage is Storage.EXTERNAL and symbol.origin is not Origin.MISSING
        if is_shared and symbol.kind is SymbolKind.VARIABLE:
            return self.external.setdefault(symbol.name, symbol)
        return symbol

    def region(self, symbol: Symbol) -> Region:
        """All of a variable, or of a field in every occurrence."""
        extent = Extent(size_of(symbol.type))
        while symbol.parent:
            extent.start += symbol.offset
            symbol = symbol.parent
            held = symbol.type
            while isinstance(held, ArrayType):
                extent.repeat(held)
                held = held.element
        return extent.region(self(symbol))


@dataclass(slots=True)
class Extent:
    """A region being worked out: `size` bytes at `start`, repeated up to `reach` bytes further."""

    size: int
    start: int = 0
    reach: int = 0
    stride: int = 0

    def repeat(self, array: ArrayType) -> None:
        # An array of one element at the end of a record is often given more room than it declares.
        step, length = array.element.size, array.length or 0
        self.reach += step * (length - 1) if step and length > 1 else UNBOUNDED
        self.stride = gcd(self.stride, step or 1)

    def region(self, variable: Symbol) -> Region:
        stop = min(self.start + self.size + self.reach, UNBOUNDED)
        if self.size >= self.stride:
            return Region(variable, self.start, stop)
        return Region(variable, self.start, stop, self.stride, self.size)


def size_of(type_: Type) -> int:
    return type_.size or UNBOUNDED
