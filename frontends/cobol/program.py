"""What is known of a program while it is read: its items, its files and its special names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import indexOf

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

    @property
    def is_data(self) -> bool:
        return self.symbol.kind in (SymbolKind.VARIABLE, SymbolKind.FIELD)

    @property
    def is_unknown(self) -> bool:
        """Whether it may be anything, as a name from a missing copybook may."""
        return self.symbol.type is UNKNOWN and self.is_data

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
    varying: set[Type] = field(default_factory=set)  # the groups that hold a table with a count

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
    _homonyms: "dict[str, _Homonyms]" = field(default_factory=dict)
    _globals: dict[object, list[Item]] = field(default_factory=dict)
    _stand_ins: dict[str, Item] = field(default_factory=dict)

    def enter(self, item: Item) -> Item:
        symbol = item.symbol
        self.scope.symbols.append(symbol)
        if symbol.name in self.names:
            self.names[symbol.name].append(item)
        elif symbol.name:
            self.names[symbol.name] = [item]
        return item

    def forget(self, item: Item) -> None:
        """Put a recent item out of the reach of its name."""
        word = item.symbol.name
        items = self.names[word]
        del items[~indexOf(reversed(items), item)]
        self._homonyms.pop(word, None)
        if not items:
            del self.names[word]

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

    def find(self, name: Name, holder: Item | None = None) -> list[Item]:
        """Everything that a name can mean, here or in `holder`. More than one is an ambiguity."""
        found, program = self._own(name, holder), self.outer
        while program and not found:
            found, program = program._global(name, holder), program.outer
        if found or holder or name.word in self.names:
            return found
        if name.word in _REGISTERS:
            return [self.declare(name.span, name.word, _REGISTERS[name.word], Origin.LIBRARY)]
        self.group.supply(self, name)
        return self._own(name, None)

    def missing(self, name: Name) -> Item:
        """The one stand-in for a name that nothing declares. It makes no other item ambiguous."""
        word = name.word
        if word not in self._stand_ins:
            known_as = "" if word in self.names else word
            item = self.declare(name.span, known_as, UNKNOWN, Origin.MISSING)
            item.symbol.name, self._stand_ins[word] = word, item
        return self._stand_ins[word]

    def _own(self, name: Name, holder: Item | None) -> list[Item]:
        word, qualifiers = name.word, name.qualifiers
        items = self.names.get(word, [])
        if not holder and (not qualifiers or (len(items) == 1 and word in _REGISTERS)):
            return items
        if len(items) > 4:
            homonyms = self._homonyms.get(word) or self._homonyms.setdefault(word, _Homonyms(items))
            holders: tuple[Item | str, ...] = (holder,) if holder else qualifiers
            items = min(map(homonyms.within, holders), key=len)
        if holder:
            items = [item for item in items if holder in (item, *item.lineage())]
        return [item for item in items if _is_within(item, qualifiers)]

    def _global(self, name: Name, holder: Item | None) -> list[Item]:
        if (key := (name.word, name.qualifiers, holder)) not in self._globals:
            self._globals[key] = [
                item
                for item in self._own(name, holder)
                if item.is_global or any(group.is_global for group in item.lineage())
            ]
        return self._globals[key]


class _Homonyms:
    """A growing list of items of one name. Thousands of records may have such a field."""

    def __init__(self, items: list[Item]) -> None:
        self._items, self._indexed = items, 0
        self._by_holder: dict[Item | str, list[Item]] = {}

    def within(self, holder: Item | str) -> list[Item]:
        """Those that are this item or lie in it, or that lie in a group of this name."""
        for item in self._items[self._indexed :]:
            keys: set[Item | str] = {group.symbol.name for group in item.lineage()}
            for key in keys | {item, *item.lineage()}:
                self._by_holder.setdefault(key, []).append(item)
        self._indexed = len(self._items)
        return self._by_holder.get(holder, [])


def _is_within(item: Item, qualifiers: tuple[str, ...]) -> bool:
    groups = (group.symbol.name for group in item.lineage())
    return all(qualifier in groups for qualifier in qualifiers)
