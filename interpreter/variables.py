"""Where each variable lives, and what it holds at first."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from cognir.interpreter import codecs, painting
from cognir.interpreter.binary import MACHINE_NUMBERS
from cognir.interpreter.conditions import plain
from cognir.interpreter.decimals import digits_of
from cognir.interpreter.machine import Machine
from cognir.interpreter.memory import LARGEST_PLAIN_BLOCK, Block, repeat, unwatched
from cognir.interpreter.outcome import Unsupported
from cognir.metamodel import nodes, types
from cognir.metamodel.symbols import Origin, Storage, Symbol
from cognir.metamodel.types import DecimalType, EditedType, Type


@dataclass(slots=True)
class Home:
    """A variable's slot. It holds the variable's value, or if it is based, its address.

    If the variable is `in_memory`, the slot holds its block, and the next one that block's address.
    """

    symbol: Symbol
    slot: int
    in_memory: bool
    size: int
    strokes: list[painting.Stroke] = field(default_factory=list)

    @property
    def is_small(self) -> bool:
        return 0 < self.size <= LARGEST_PLAIN_BLOCK


class Variables:
    """The homes of all the variables of the units that run together."""

    def __init__(
        self, machine: Machine, everything: list[nodes.ASTNode], symbols: list[Symbol]
    ) -> None:
        self.machine = machine
        self.homes: dict[Symbol, Home] = {}
        self.statics: list[Home] = []
        self.assigned_values: dict[Symbol, list[nodes.Declare]] = {}
        self.resets: dict[Hashable, tuple[list[painting.Stroke], list[painting.Stroke]]] = {}
        """What each way to initialise an item comes to: its strokes, and those joined."""
        self._literals: dict[Symbol, nodes.Expression] = {}
        self._defined: dict[str, Symbol] = {}
        self._addressed: set[Symbol | str] = set()
        self._need_bytes: set[Symbol | None] = set()
        self._sizes: dict[Symbol, int] = {}
        for node in everything:
            if type(node) is nodes.Declare:
                self._note_declaration(node)
            elif type(node) is nodes.AddressOf:
                self._note_address(node.place)
            elif type(node) is nodes.Operand and node.access is not nodes.Access.READ:
                self._note_address(node.value)
            elif type(node) is nodes.Slice:
                self._note_address(node.text)
            elif type(node) is nodes.Binary and node.operator == "=":
                if type(node.left) is nodes.Ident:
                    self._note_value(node.left.symbol, node.right)
            elif type(node) is nodes.Function or type(node) is nodes.Entry:
                self._need_bytes.update(node.parameters)
        for symbol in symbols:
            if symbol.overlays and not symbol.parent:
                self._note_sharing(symbol, symbol.type.size)
            elif isinstance(file := symbol.type, types.FileType) and file.record:
                self._note_sharing(file.record, file.size)
                self._need_bytes |= {file.path_variable, file.status, file.length}
                self._need_bytes |= {file.line_counter, *file.keys}

    def _note_value(self, symbol: Symbol, value: nodes.Expression) -> None:
        """A fill or a record is copied as it is, and may leave bytes that spell no number."""
        value = plain(value)
        if type(value) is nodes.Fill or isinstance(value.type, codecs.AGGREGATES):
            self._need_bytes.add(symbol)

    def _note_sharing(self, symbol: Symbol, size: int) -> None:
        owner = _first_of_overlays(symbol)
        self._addressed.add(owner)
        self._sizes[owner] = max(self._sizes.get(owner, 0), size)

    def _note_declaration(self, node: nodes.Declare) -> None:
        if node.symbol.storage is Storage.EXTERNAL:
            known = self._defined.setdefault(node.symbol.name, node.symbol)
            self._sizes[known] = max(self._sizes.get(known, 0), node.symbol.type.size)
        if node.value and type(plain(node.value)) is not nodes.Number:
            self._need_bytes.add(node.symbol)
        if is_painted(node) and node.value:
            self._literals[node.symbol] = plain(node.value)
        elif node.value:
            self.assigned_values.setdefault(node.symbol.root, []).append(node)

    def _note_address(self, place: nodes.Expression | None) -> None:
        if type(place) is nodes.Ident:
            self._addressed.add(place.symbol)
            if place.symbol.storage is Storage.EXTERNAL:
                self._addressed.add(place.symbol.name)

    def home(self, symbol: Symbol) -> Home:
        if symbol not in self.homes:
            owner = self._owner(symbol)
            if owner not in self.homes:
                self.homes[owner] = self._new_home(owner)
            self.homes[symbol] = self.homes[owner]
        return self.homes[symbol]

    def _owner(self, symbol: Symbol) -> Symbol:
        symbol = _first_of_overlays(symbol)
        if symbol.origin is Origin.MISSING:
            raise Unsupported(f"{symbol.name} is not declared")
        if symbol.storage is Storage.EXTERNAL and symbol.origin is Origin.LIBRARY:
            return self._defined.setdefault(symbol.name, symbol)
        if symbol.storage is Storage.EXTERNAL and symbol.name not in self._defined:
            raise Unsupported(f"{symbol.name} is defined in none of the units given")
        return self._defined[symbol.name] if symbol.storage is Storage.EXTERNAL else symbol

    def _new_home(self, symbol: Symbol) -> Home:
        type_ = symbol.type
        in_memory = not (
            symbol.storage is Storage.BASED
            or isinstance(type_, types.ExactType)
            or self._is_only_a_number(symbol)
        )
        size = max(type_.size, self._sizes.get(symbol, 0))
        home = Home(symbol, self.machine.new_slots(1 + in_memory), in_memory, size)
        if in_memory:
            home.strokes = self.first_strokes(symbol, size)
        elif symbol.storage is Storage.STATIC and (first := self.declared_pattern(symbol, type_)):
            self.machine.slots[home.slot] = codecs.decoder(type_)(first)
        if symbol.storage in (Storage.STATIC, Storage.EXTERNAL):
            self.statics.append(home)
        return home

    def _is_only_a_number(self, symbol: Symbol) -> bool:
        """Whether nothing needs the variable's bytes, so that its slot can hold its value."""
        if self.machine.memory.report or not self._addressed.isdisjoint((symbol, symbol.name)):
            return False
        if isinstance(symbol.type, DecimalType):
            is_static_integer = symbol.storage is Storage.STATIC and not symbol.type.scale
            return is_static_integer and symbol not in self._need_bytes
        return isinstance(symbol.type, MACHINE_NUMBERS)

    def first_strokes(self, symbol: Symbol, size: int) -> list[painting.Stroke]:
        """How to paint a new block of zeros with a variable's first value."""
        strokes = list(painting.strokes(symbol, symbol.type, self._first_pattern))
        if size > symbol.type.size and strokes and strokes[0][2] != b"\0":
            strokes.append((symbol.type.size, size, b" "))
        strokes = [stroke for stroke in strokes if stroke[2] != b"\0"]
        if len(strokes) > 1 and size <= LARGEST_PLAIN_BLOCK:
            image = bytearray(size)
            painting.paint(image, 0, strokes, lambda _: None)
            return [(0, size, bytes(image))]
        return strokes

    def _first_pattern(self, symbol: Symbol | None, type_: Type) -> bytes | None:
        return self.declared_pattern(symbol, type_) or painting.blank(type_)

    def declared_pattern(self, symbol: Symbol | None, type_: Type) -> bytes | None:
        literal = self._literals.get(symbol) if symbol else None
        return _pattern(literal, type_) if literal else None

    def allocate(self, home: Home, size: int | None = None) -> Block:
        """Gives a variable that lives in memory a new block, holding its first value."""
        machine = self.machine
        block, address = machine.memory.allocate(home.size if size is None else size, home.symbol)
        machine.slots[home.slot : home.slot + 2] = block, address
        if home.strokes:
            painting.paint(unwatched(block), 0, home.strokes, machine.spend)
        return block


def is_painted(node: nodes.Declare) -> bool:
    """Whether a first value is in the variable's first image, and so needs no assignment."""
    value = plain(node.value) if node.value else None
    type_ = node.symbol.type
    if not node.symbol.parent and isinstance(type_, MACHINE_NUMBERS):
        return False
    if isinstance(value, nodes.Text | nodes.Fill):
        return not isinstance(value.type, types.ArrayType)
    return type(value) is nodes.Number and not isinstance(type_, types.ExactType)


def _pattern(literal: nodes.Expression, type_: Type) -> bytes:
    match literal:
        case nodes.Fill():
            is_large = type_.size > LARGEST_PLAIN_BLOCK
            return literal.value if is_large else repeat(literal.value, type_.size)
        case nodes.Text():
            return bytes(codecs.fit(literal.value, type_.size))
        case nodes.Number() if isinstance(type_, (*codecs.NUMBERS, EditedType)):
            return bytes(codecs.converting_encoder(type_)(literal.value))
        case nodes.Number(type=DecimalType() as written):
            digits = digits_of(written, codecs.encoder(written)(literal.value))
            return bytes(codecs.fit(digits, type_.size))
    raise codecs.not_a_number(type_)


def _first_of_overlays(symbol: Symbol) -> Symbol:
    while symbol.overlays:
        symbol = symbol.overlays
    return symbol


def offset_in_root(symbol: Symbol) -> int:
    """How far into its variable a field lies, in the first element of any table that holds it."""
    return sum(field.offset for field in enclosing(symbol) if field.parent)


def enclosing(symbol: Symbol) -> Iterator[Symbol]:
    """The symbol, and then each that it is a field of."""
    current: Symbol | None = symbol
    while current:
        yield current
        current = current.parent
