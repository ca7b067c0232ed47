"""From an expression to the place that it names."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from cognir.interpreter.decimals import Bytes
from cognir.interpreter.memory import unwatched
from cognir.interpreter.outcome import Fault, Unsupported
from cognir.interpreter.places import Place
from cognir.interpreter.thunks import Thunk, constant
from cognir.interpreter.variables import enclosing, offset_in_root
from cognir.metamodel import nodes
from cognir.metamodel.symbols import Storage, Symbol
from cognir.metamodel.types import ArrayType, RecordType, TextType, Type

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

PLACES = (nodes.Ident, nodes.Member, nodes.Index, nodes.Slice, nodes.Deref)

_LONG = 2048


def place_of(compiler: "Compiler", node: nodes.Expression, *, receiving: bool = False) -> Place:
    """A value that is no place is put in a block of its own."""
    place = _unmeasured(compiler, node)
    if isinstance(node, nodes.Slice):
        place.measure = _slice_length(compiler, node, receiving)
    else:
        place.measure = _measure(compiler, node.type, receiving)
    return place


def variable_place(compiler: "Compiler", symbol: Symbol) -> Place:
    """The place of a variable, or of a field in the first element of any table that holds it."""
    root, machine = symbol.root, compiler.machine
    home = compiler.variables.home(root)
    offset = offset_in_root(symbol)
    if root.storage is Storage.BASED:
        slots, slot = machine.slots, home.slot
        return Place(machine, symbol.type, lambda: slots[slot], offset=offset)
    if not home.in_memory:
        raise Unsupported(f"{symbol.name} has no address")
    room = home.size if home.is_small and not machine.memory.report else 0
    return Place(machine, symbol.type, home.slot, room, offset)


def _unmeasured(compiler: "Compiler", node: nodes.Expression) -> Place:
    match node:
        case nodes.Ident():
            return variable_place(compiler, node.symbol)
        case nodes.Member():
            return _unmeasured(compiler, node.record).moved(node.type, node.symbol.displacement)
        case nodes.Deref():
            return Place(compiler.machine, node.type, compiler.integer(node.pointer))
        case nodes.Index(array=nodes.Expression(type=ArrayType() as array)):
            table = _unmeasured(compiler, node.array)
            return _element(
                compiler, table, node.type, node.index, array.lower_bound, array.element
            )
        case nodes.Index():
            target = Place(compiler.machine, node.type, compiler.integer(node.array))
            return _element(compiler, target, node.type, node.index, 0, node.type)
        case nodes.Slice():
            return _element(compiler, _unmeasured(compiler, node.text), node.type, node.start, 1)
        case nodes.Named():
            return _unmeasured(compiler, node.value)
    return Place(compiler.machine, node.type, _temporary(compiler, node))


def _element(
    compiler: "Compiler",
    whole: Place,
    type_: Type,
    index: nodes.Expression,
    first: int,
    element: Type | None = None,
) -> Place:
    if element and (stride_of := varying_size(compiler, element)):
        position = compiler.integer(index)
        return whole.moved(type_, 0, (lambda: (position() - first) * stride_of(), 1))
    stride = element.size if element else 1
    if type(index) is nodes.Number:
        return whole.moved(type_, (int(index.value) - first) * stride)
    return whole.moved(type_, -first * stride, (compiler.integer(index), stride))


def varying_size(compiler: "Compiler", type_: Type) -> Thunk | None:
    """The size of an array that is sized by its declaration, or of an array of such arrays."""
    if not isinstance(type_, ArrayType) or type_.size:
        return None
    length, element_size = type_.length or 0, type_.element.size
    count = compiler.variable(type_.count) if type_.count else lambda: length
    stride = varying_size(compiler, type_.element) or (lambda: element_size)
    return lambda: count() * stride()


def _measure(compiler: "Compiler", type_: Type, receiving: bool) -> Thunk | None:
    """The size in use of a record that ends in a table of varying length."""
    offset, records = 0, []
    while isinstance(type_, RecordType) and (last := _last_field(type_)):
        records.append(type_)
        offset, type_ = offset + last.offset, last.type
    if not (isinstance(type_, ArrayType) and type_.count and type_.length):
        return None
    # A record that holds its own count is filled whole, since the count is yet to come.
    holders = set(enclosing(type_.count)) if receiving else ()
    if holders and any(f in holders and not f.overlays for r in records for f in r.fields):
        return None
    count, stride = compiler.variable(type_.count), type_.element.size
    return lambda: offset + int(count()) * stride


def _last_field(record: RecordType) -> Symbol | None:
    return next((field for field in reversed(record.fields) if not field.overlays), None)


def _slice_length(compiler: "Compiler", node: nodes.Slice, receiving: bool) -> Thunk | None:
    if node.length:
        return None if node.type.size else compiler.integer(node.length)
    start = compiler.integer(node.start)
    whole = size_of(place_of(compiler, node.text, receiving=receiving))
    return lambda: whole() - start() + 1


def size_of(place: Place) -> Thunk:
    return place.measure or constant(place.type.size)


def long_size(node: nodes.Expression) -> int:
    """The size of a text or record that is worth reading in parts, or else 0."""
    whole = node.text if isinstance(node, nodes.Slice) else node
    is_text = isinstance(whole, PLACES) and isinstance(whole.type, TextType | RecordType)
    return whole.type.size if is_text and whole.type.size > _LONG else 0


def part_reader(compiler: "Compiler", node: nodes.Expression) -> Callable[[int, int], Bytes]:
    """Gives up to so many of a place's bytes from an offset, and leaves the rest unread."""
    extent, work = place_of(compiler, node).extent(in_part=True), compiler.machine.work

    def read_part(offset: int, size: int) -> Bytes:
        block, start, stop = extent()
        start, stop = start + offset, min(start + offset + size, stop)
        work(stop - start)
        return block[start:stop] if start < stop else b""

    return read_part


def sliced_value(compiler: "Compiler", node: nodes.Slice) -> Thunk:
    """Part of a value that is no place."""
    whole, start = compiler.raw(node.text), compiler.integer(node.start)
    length = compiler.integer(node.length) if node.length else None

    def part() -> bytes:
        data, offset = whole(), start() - 1
        stop = offset + length() if length else len(data)
        if not 0 <= offset <= stop <= len(data):
            raise Fault(f"bytes {offset + 1} to {stop} are asked of a text of {len(data)}")
        return bytes(data[offset:stop])

    return part


def _temporary(compiler: "Compiler", node: nodes.Expression) -> Thunk:
    """The address of a copy. It lasts until the same expression is evaluated again in this call."""
    memory, slots, raw = compiler.machine.memory, compiler.machine.slots, compiler.raw(node)
    if type(node) is nodes.Text and isinstance(node.type, ArrayType):
        return constant(compiler.linker.literal_address(bytes(raw())))
    slot = compiler.temporary_slot()

    def copy() -> int:
        data = raw()
        if slots[slot]:
            block, _ = memory.locate(slots[slot], 0)
            if len(block) == len(data):
                unwatched(block)[0 : len(data)] = data
                return int(slots[slot])
            memory.release(slots[slot])
        slots[slot] = memory.keep(data)
        return int(slots[slot])

    return copy
