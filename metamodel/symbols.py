"""Names, and the scopes that hold them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from cognir.metamodel.source import Span
from cognir.metamodel.types import ArrayType, Type


class SymbolKind(StrEnum):
    """What a symbol names."""

    VARIABLE = "variable"
    FIELD = "field"
    CONSTANT = "constant"
    CONDITION = "condition"
    FUNCTION = "function"
    LABEL = "label"
    FILE = "file"
    TYPE = "type"


class Storage(StrEnum):
    """How long a variable lives, and who else can see it or call a function."""

    NONE = "none"
    STATIC = "static"  # for the whole run, in this unit
    EXTERNAL = "external"  # for the whole run, shared by name between units
    AUTOMATIC = "automatic"  # for one call
    BASED = "based"  # wherever an argument or an assignment to its address puts it


class Origin(StrEnum):
    """Who declared a symbol."""

    DECLARED = "declared"  # the program, or a file that it includes
    GENERATED = "generated"  # a front end or a pass
    LIBRARY = "library"  # the language or its standard library
    MISSING = "missing"  # nobody: its uses are unresolved


@dataclass(slots=True, eq=False, repr=False)
class Symbol:
    """One declared thing. Every use links here. A filler's `name` is empty.

    A field lies `offset` bytes into its record. `parent` is the variable or field of that record
    type, where there is only one; for a condition it is the item tested, and for a paragraph its
    section. `overlays` is the earlier variable or field whose storage this one shares.
    """

    span: Span
    name: str
    kind: SymbolKind
    type: Type
    storage: Storage = Storage.NONE
    origin: Origin = Origin.DECLARED
    offset: int = 0
    parent: "Symbol | None" = None
    overlays: "Symbol | None" = None

    @property
    def displacement(self) -> int:
        """A field's distance from the start of the variable or array element that holds it."""
        total, group = self.offset, self.parent
        while group and group.kind is SymbolKind.FIELD and not isinstance(group.type, ArrayType):
            total, group = total + group.offset, group.parent
        return total

    @property
    def root(self) -> "Symbol":
        """The outermost `parent`, or this symbol if it has none."""
        symbol = self
        while symbol.parent:
            symbol = symbol.parent
        return symbol

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"


@dataclass(slots=True, eq=False)
class Scope:
    """The symbols of a file, a function, a block or a record type, in order of declaration."""

    name: str
    parent: "Scope | None" = field(default=None, repr=False)
    symbols: list[Symbol] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class SymbolTable:
    """All of a unit's scopes, each after its parent."""

    scopes: list[Scope] = field(default_factory=list)

    def open(self, name: str, parent: Scope | None = None) -> Scope:
        self.scopes.append(Scope(name, parent))
        return self.scopes[-1]

    def find(self, name: str) -> list[Symbol]:
        """The symbols with this name, in any scope."""
        return [symbol for symbol in self if symbol.name == name]

    def __iter__(self) -> Iterator[Symbol]:
        return (symbol for scope in self.scopes for symbol in scope.symbols)

    def __len__(self) -> int:
        return sum(len(scope.symbols) for scope in self.scopes)
