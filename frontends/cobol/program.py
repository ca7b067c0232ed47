"""What is known of a program while it is read: its items, its files and its special names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from cognir.frontends.cobol.literals import Literal
from cognir.frontends.cobol.pictures import INDEX, Style
from cognir.frontends.cobol.words import word_set
from cognir.frontends.options import Options
from cognir.metamodel.nodes import Expression, Statement
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Scope, Storage, Symbol, SymbolKind, SymbolTable
from cognir.metamodel.types import (
    ADDRESS,
    INT,
    TEXT,
    UNKNOWN,
    ArrayType,
    DecimalType,
    FileType,
    FunctionType,
    TextType,
    Type,
    Usage,
)

PROGRAM_TYPE = FunctionType(0, INT, variadic=True)

_COUNTERS = word_set("""
    JSON-CODE JSON-STATUS LINE-COUNTER NUMBER-OF-CALL-PARAMETERS PAGE-COUNTER RETURN-CODE
    SORT-CORE-SIZE SORT-FILE-SIZE SORT-MODE-SIZE SORT-RETURN XML-CODE XML-INFORMATION
""")
_REGISTERS: dict[str, Type] = {
    **dict.fromkeys(_COUNTERS, INDEX),
    **dict.fromkeys(("XML-TEXT", "XML-NTEXT", "XML-NAMESPACE", "XML-NAMESPACE-PREFIX"), TEXT),
    **dict.fromkeys(("SORT-CONTROL", "SORT-MESSAGE"), TextType(8)),
    **dict.fromkeys(("SHIFT-IN", "SHIFT-OUT"), TextType(1)),
    "TALLY": DecimalType(4, 5, usage=Usage.BINARY),
    "COB-CRT-STATUS": DecimalType(4, 4),
    "XML-EVENT": TextType(30),
    "JNIENVPTR": ADDRESS,
}


@dataclass(slots=True, eq=False)
class Item:
    """Anything that a data name can stand for, with the clauses that describe it.

    `tables` are the items with OCCURS from the record down to this one: one for each subscript.
    """

    symbol: Symbol
    level: int
    span: Span
    parent: "Item | None" = None
    children: "list[Item] | None" = None
    tables: "tuple[Item, ...]" = ()
    picture: str = ""
    usage: str = ""
    sign: str = ""
    justified: bool = False
    blank_when_zero: bool = False
    synchronized: bool = False
    is_global: bool = False
    occurs: "Occurs | None" = None
    value: Expression | None = None
    literal: Literal | None = None  # a constant's value
    choices: "Choices | None" = None
    conditions: "list[Item] | None" = None
    file: "File | None" = None
    model: "Item | None" = None  # the item that TYPE or SAME AS names

    @property
    def record(self) -> "Item":
        item = self
        while item.symbol.parent and item.parent:
            item = item.parent
        return item

    @property
    def element_type(self) -> Type:
        """The type of one occurrence."""
        whole = self.symbol.type
        return whole.element if isinstance(whole, ArrayType) else whole

    def lineage(self) -> "Iterator[Item]":
        """The groups that hold this item, innermost first, and then their file."""
        item = self.parent
        while item:
            yield item
            item = item.parent


@dataclass(slots=True)
class Name:
    """A data name that is looked up later, when all are declared."""

    span: Span
    word: str
    qualifiers: tuple[str, ...] = ()


@dataclass(slots=True)
class Occurs:
    length: int | None
    least: int = 1
    depending: Name | None = None
    keys: list[tuple[str, Name]] = field(default_factory=list)
    indexes: list[Symbol] = field(default_factory=list)


@dataclass(slots=True)
class Choices:
    """The values and ranges that make a condition name true, and the one that makes it false."""

    ranges: list[tuple[Literal, Literal | None]]
    false: Literal | None = None


@dataclass(slots=True, eq=False)
class File:
    """`links` names the variables that the type will link to, by the type's field."""

    item: Item
    type: FileType
    records: list[Item] = field(default_factory=list)
    links: list[tuple[str, Name]] = field(default_factory=list)
    page: list[int | Name] = field(default_factory=list)
    shares: "File | None" = None  # the first file of its SAME RECORD AREA clause
    area: Symbol | None = None  # the record that all others overlay


@dataclass(slots=True, eq=False)
class Group:
    """What the programs of one source file share.

    If it is `incomplete`, a name that nothing declares may be declared in text that is missing.
    `supply` declares a name if the compiler or a directive gives it a meaning.
    `freed` are the verbs of other dialects that this file uses as the names of paragraphs.
    """

    options: Options
    table: SymbolTable
    scope: Scope
    incomplete: bool
    supply: "Callable[[Program, Name], None]"
    freed: frozenset[str]
    functions: dict[str, Symbol] = field(default_factory=dict)
    user_functions: dict[str, Symbol] = field(default_factory=dict)  # by name in upper case
    defined: set[Symbol] = field(default_factory=set)

    def function(self, name: str, span: Span) -> Symbol:
        """The program of this name, which need not be in this file."""
        if name not in self.functions:
            symbol = Symbol(span, name, SymbolKind.FUNCTION, PROGRAM_TYPE, Storage.EXTERNAL)
            self.scope.symbols.append(symbol)
            self.functions[name] = symbol
        return self.functions[name]

    def define(self, name: str, span: Span) -> Symbol:
        if self.functions.get(name) in self.defined:
            del self.functions[name]  # programs nested in different ones may share a name
        symbol = self.function(name, span)
        symbol.span = span
        self.defined.add(symbol)
        return symbol


@dataclass(slots=True, eq=False)
class SpecialNames:
    """What the configuration section declares. A nested program inherits all of it."""

    style: Style = field(default_factory=Style)
    collation: bytes = b""
    rounding: str = "NEAREST-AWAY-FROM-ZERO"
    figuratives: dict[str, Literal] = field(default_factory=dict)
    devices: dict[str, str] = field(default_factory=dict)
    switches: dict[str, Symbol] = field(default_factory=dict)
    classes: dict[str, bytes] = field(default_factory=dict)
    alphabets: dict[str, bytes] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Program:
    """`uses` gives the declarative section for a file's symbol or for an open mode."""

    group: Group
    symbol: Symbol
    written: str  # the name that END PROGRAM repeats
    scope: Scope
    outer: "Program | None"
    special: SpecialNames
    storage: Storage = Storage.STATIC
    names: dict[str, list[Item]] = field(default_factory=dict)
    files: list[File] = field(default_factory=list)
    declares: list[Statement] = field(default_factory=list)
    counted: list[Item] = field(default_factory=list)
    paths: dict[str, File] = field(default_factory=dict)  # by ASSIGN words that name no item
    embedded: list[int] = field(default_factory=list)  # EXEC blocks among the data entries
    uses: dict[Symbol | str, Symbol] = field(default_factory=dict)
    global_uses: dict[Symbol | str, Symbol] = field(default_factory=dict)
    _by_qualifier: dict[tuple[str, int], dict[str, list[Item]]] = field(default_factory=dict)

    def enter(self, item: Item) -> Item:
        symbol = item.symbol
        self.scope.symbols.append(symbol)
        if symbol.name in self.names:
            self.names[symbol.name].append(item)
        elif symbol.name:
            self.names[symbol.name] = [item]
        return item

    def declare(
        self,
        span: Span,
        name: str,
        type: Type,
        origin: Origin = Origin.DECLARED,
        kind: SymbolKind = SymbolKind.VARIABLE,
    ) -> Item:
        """An item that no data description entry describes."""
        storage = Storage.STATIC if kind in (SymbolKind.VARIABLE, SymbolKind.FILE) else Storage.NONE
        if origin is Origin.MISSING:
            storage = Storage.EXTERNAL
        return self.enter(Item(Symbol(span, name, kind, type, storage, origin), 77, span))

    def constant(self, span: Span, name: str, literal: Literal, is_global: bool = False) -> None:
        item = self.declare(span, name, literal[1], kind=SymbolKind.CONSTANT)
        item.literal, item.is_global = literal, is_global

    def generated_item(
        self, span: Span, purpose: str, type: Type, kind: SymbolKind = SymbolKind.VARIABLE
    ) -> Item:
        """An item that the source does not have, under a name that it cannot have."""
        item = self.declare(span, "", type, Origin.GENERATED, kind)
        item.symbol.name = f"{purpose}.{len(self.scope.symbols)}"
        return item

    def generate(
        self, span: Span, purpose: str, type: Type, kind: SymbolKind = SymbolKind.VARIABLE
    ) -> Symbol:
        return self.generated_item(span, purpose, type, kind).symbol

    def find(self, name: Name) -> list[Item]:
        """Everything that a name can mean here. More than one is an ambiguity."""
        found, program = self._own(name), self.outer
        while program and not found:
            found = [
                item
                for item in program._own(name)
                if item.is_global or any(group.is_global for group in item.lineage())
            ]
            program = program.outer
        if found or name.word in self.names:
            return found
        if name.word in _REGISTERS:
            return [self.declare(name.span, name.word, _REGISTERS[name.word], Origin.LIBRARY)]
        self.group.supply(self, name)
        return self._own(name)

    def missing(self, name: Name) -> Item:
        """The one stand-in for a name that nothing declares."""
        items = self.names.get(name.word)
        if items and items[-1].symbol.origin is Origin.MISSING:
            return items[-1]
        return self.declare(name.span, name.word, UNKNOWN, Origin.MISSING)

    def _own(self, name: Name) -> list[Item]:
        items = self.names.get(name.word, [])
        if not name.qualifiers or (len(items) == 1 and items[0].symbol.name in _REGISTERS):
            has_stand_in = len(items) > 1 and items[-1].symbol.origin is Origin.MISSING
            return items[:-1] if has_stand_in else items
        if len(items) > 4:
            # Hundreds of records may share a field's name, so not all are tried each time.
            if not (index := self._by_qualifier.setdefault((name.word, len(items)), {})):
                for item in items:
                    for group in {group.symbol.name for group in item.lineage()}:
                        index.setdefault(group, []).append(item)
            items = min((index.get(word, []) for word in name.qualifiers), key=len)
        return [item for item in items if _is_within(item, name.qualifiers)]


def _is_within(item: Item, qualifiers: tuple[str, ...]) -> bool:
    groups = (group.symbol.name for group in item.lineage())
    return all(qualifier in groups for qualifier in qualifiers)
