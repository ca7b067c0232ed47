"""Running one function or paragraph alone, on given values."""

from collections.abc import Mapping, Sequence
from typing import Any

from cognir.interpreter import codecs, painting, values
from cognir.interpreter.linker import Linker
from cognir.interpreter.memory import OFFSET_BITS, Block, unwatched
from cognir.interpreter.trace import Observer, Touch
from cognir.interpreter.variables import enclosing
from cognir.metamodel import nodes
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.traversal import walk
from cognir.metamodel.types import FunctionType, PointerType, Type
from cognir.metamodel.unit import CompilationUnit

Values = Mapping[Any, Any]
"""By a variable's name, or by its symbol."""

_COST_OF_A_BYTE = 16
_LASTING = (Storage.STATIC, Storage.EXTERNAL)


class Writes(Observer):
    """Notes which variables and fields a run writes, and hands everything on to `observer`."""

    def __init__(self, observer: Observer | None) -> None:
        self.onward = observer or Observer()
        self.symbols: dict[Symbol, None] = {}
        self.addresses: set[int] = set()
        self.on_entry: list[Any] = []
        self.on_leaving: list[Any] = []
        self.depth = 0

    def enter(self, function: nodes.Function) -> None:
        self.depth += 1
        while self.on_entry:
            self.on_entry.pop()()
        self.onward.enter(function)

    def leave(self) -> None:
        self.depth -= 1
        while self.on_leaving and not self.depth:
            self.on_leaving.pop()()
        self.onward.leave()

    def step(self, node: nodes.ASTNode) -> None:
        self.onward.step(node)

    def read(self, touch: Touch) -> None:
        self.onward.read(touch)

    def write(self, touch: Touch) -> None:
        self.addresses.add(touch.address)
        if touch.variable and touch.block:
            symbol = values.narrow(touch.variable, touch.start, touch.stop)[1]
            self.symbols[symbol if symbol.parent and symbol.name else touch.variable] = None
        self.onward.write(touch)


class Fragment:
    def __init__(
        self, linker: Linker, unit: CompilationUnit, entry: Symbol, writes: Writes
    ) -> None:
        self.linker, self.unit, self.writes = linker, unit, writes
        self.routine = next(r for r in linker.routines.values() if entry in r.starts)
        self.is_paragraph = entry.kind is SymbolKind.LABEL
        if self.is_paragraph:
            self.routine.lasts.add(entry)
        self.callee = self.routine.callee(entry, [], performed=self.is_paragraph)
        linker.need(self.routine)
        self.own = self.routine.variables
        self.pointed: dict[Symbol, tuple[int, Type]] = {}
        self.written: dict[str, Any] = {}

    def run(self, given: Values) -> Any:
        writes = self.writes
        writes.symbols, writes.addresses, writes.depth = {}, set(), 0
        writes.on_entry, writes.on_leaving = [lambda: self._set_up(given)], [self.collect]
        self.pointed, self.written = {}, {}
        returned = self.callee([])
        if self.is_paragraph or not self.routine.returns_values:
            return None
        signature = self.routine.function.symbol.type
        if isinstance(returned, bytearray) and isinstance(signature, FunctionType):
            return values.load(returned, 0, signature.result)
        return int(returned) if isinstance(returned, bool) else returned

    def _set_up(self, given: Values) -> None:
        variables, machine = self.linker.variables, self.linker.machine
        for based in self.own:
            if based.storage is Storage.BASED and not based.overlays:
                block, address = machine.memory.allocate(based.type.size, based)
                strokes = variables.first_strokes(based, based.type.size)
                painting.paint(unwatched(block), 0, strokes, machine.spend)
                machine.slots[variables.home(based).slot] = address
        for name, value in given.items():
            if not (symbol := self._variable(name)):
                continue
            if isinstance(symbol.type, PointerType) and value is not None:
                pointed = values.place_on_heap(machine.memory, symbol.type.target, value)
                self.pointed[symbol] = pointed
                offset = values.occurrences(symbol)
                self._block(symbol)[offset : offset + 8] = codecs.encoder(symbol.type)(pointed[0])
            else:
                self._store(symbol, values.occurrences(symbol), value)

    def _variable(self, name: str | Symbol) -> Symbol | None:
        """None if the unit has such a variable, but this code cannot reach it."""
        if isinstance(name, Symbol):
            return name if name.root in self.linker.variables.homes else None
        named = [
            s for s in _called(list(self.unit.symbols), name) if s.root.kind is SymbolKind.VARIABLE
        ]
        usable = [
            symbol
            for symbol in named
            if symbol.kind is not SymbolKind.CONDITION
            and symbol.root in self.linker.variables.homes
            and (symbol.root in self.own or symbol.root.storage in _LASTING)
        ]
        if named and not usable:
            return None
        parameters = [symbol for symbol in usable if symbol in self.routine.function.parameters]
        return _only(parameters or usable, name, "variable")

    def _block(self, symbol: Symbol) -> Block:
        machine = self.linker.machine
        held = machine.slots[self.linker.variables.home(symbol.root).slot]
        return unwatched(machine.memory.locate(held, 0)[0] if isinstance(held, int) else held)

    def _store(self, symbol: Symbol, offsets: Any, value: Any) -> None:
        if isinstance(offsets, int):
            values.store(
                self.linker.machine.memory, self._block(symbol), offsets, symbol.type, value
            )
        elif isinstance(value, list | tuple) and len(value) <= len(offsets):
            for inner, item in zip(offsets, value, strict=False):
                self._store(symbol, inner, item)
        else:
            raise CognirError(
                f"{symbol.name} is in a table, and needs a list of up to {len(offsets)}"
            )

    def _load(self, symbol: Symbol, offsets: Any) -> Any:
        if isinstance(offsets, int):
            return values.load(self._block(symbol), offsets, symbol.type)
        return [self._load(symbol, inner) for inner in offsets]

    def collect(self) -> None:
        """Reads what has been written and outlives the fragment, while its blocks still exist."""
        blocks, homes = self.linker.machine.memory.blocks, self.linker.variables.homes
        self.writes.on_leaving.clear()
        for symbol in self.writes.symbols:
            root = symbol.root
            is_local = root.storage is Storage.AUTOMATIC and not (
                self.is_paragraph and root in self.own
            )
            is_visible = root.storage is not Storage.BASED or root in self.own
            if (
                is_visible
                and not is_local
                and root.origin is not Origin.GENERATED
                and root in homes
            ):
                self.linker.machine.work(root.type.size * _COST_OF_A_BYTE)
                self.written[symbol.name] = self._load(symbol, values.occurrences(symbol))
        for symbol, (address, type_) in self.pointed.items():
            if address in self.writes.addresses and (block := blocks.get(address >> OFFSET_BITS)):
                self.written[symbol.name] = values.load(block, 0, type_)


def entry_named(unit: CompilationUnit, name: str) -> Symbol:
    starts = [
        n.symbol for n in walk(*unit.ast.body) if isinstance(n, nodes.Function | nodes.Paragraph)
    ]
    return _only(starts, name, "function or paragraph")


def _called(symbols: Sequence[Symbol], name: str) -> list[Symbol]:
    """Those with this name, which may follow the names of their parents and dots."""
    *outer, own = name.split(".")

    def is_inside(symbol: Symbol) -> bool:
        parents = (parent.name.upper() for parent in enclosing(symbol))
        return all(wanted.upper() in parents for wanted in reversed(outer))

    found = [s for s in symbols if s.name.upper() == own.upper() and is_inside(s)]
    return [symbol for symbol in found if symbol.name == own] or found


def _only(symbols: Sequence[Symbol], name: str, what: str) -> Symbol:
    found = _called(symbols, name)
    if len(found) > 1:
        raise CognirError(f"{name} names more than one {what}; write OUTER.{name} to choose")
    if not found:
        raise CognirError(f"there is no {what} by the name {name}")
    return found[0]
