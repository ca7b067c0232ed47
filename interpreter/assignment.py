"""Assignment, which converts by the types of its two sides."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cognir.interpreter import codecs, decimals
from cognir.interpreter.addressing import long_size, part_reader, place_of
from cognir.interpreter.binary import MACHINE_NUMBERS
from cognir.interpreter.codecs import AGGREGATES, NUMBERS
from cognir.interpreter.conditions import plain
from cognir.interpreter.decimals import Bytes
from cognir.interpreter.memory import LARGEST_PLAIN_BLOCK, fill, repeat
from cognir.interpreter.outcome import NoValue, Unsupported
from cognir.interpreter.places import Place, Writer
from cognir.interpreter.thunks import Thunk, constant
from cognir.metamodel import nodes
from cognir.metamodel.symbols import Storage
from cognir.metamodel.types import (
    ArrayType,
    DecimalType,
    EditedType,
    ExactType,
    RecordType,
    TextType,
    Type,
)

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler


_STEPS_TO_STORE = {DecimalType: 1, EditedType: 8}


def assignment(compiler: "Compiler", target: nodes.Expression, source: nodes.Expression) -> Thunk:
    """Gives the value stored if that is a machine number or a record, which C goes on to use."""
    source = plain(source)
    if (slot := _slot_of(compiler, target)) is not None:
        if isinstance(target.type, DecimalType):
            return _to_decimal_slot(compiler, slot, target.type, source)
        slots, value = compiler.machine.slots, compiler.converted(source, target.type)

        def to_slot() -> Any:
            try:
                slots[slot] = result = value()
            except NoValue:
                return None
            return result

        return to_slot
    if isinstance(target.type, ExactType):
        return _store(compiler.number_writer(target), compiler.converted(source, target.type))
    return assign_to(compiler, place_of(compiler, target, receiving=True), source)


def _to_decimal_slot(
    compiler: "Compiler", slot: int, type_: DecimalType, source: nodes.Expression
) -> Thunk:
    compiler.weigh(_STEPS_TO_STORE[DecimalType])
    slots, cut, (low, high) = compiler.machine.slots, decimals.cutter(type_), decimals.bounds(type_)
    if type(source) is nodes.Number:
        value = constant(source.value)
    elif _gives_number(source.type):
        value = compiler.number(source)
    else:
        value = compiler.converted(source, type_)

    def store() -> None:
        try:
            result = value()
            slots[slot] = result if type(result) is int and low <= result <= high else cut(result)
        except NoValue:
            return

    return store


def _slot_of(compiler: "Compiler", target: nodes.Expression) -> int | None:
    if type(target) is not nodes.AddressOf:
        return compiler.register(target)
    if type(target.place) is nodes.Ident and target.place.symbol.storage is Storage.BASED:
        return compiler.variables.home(target.place.symbol).slot
    raise Unsupported("only a based variable's address can be set")


def assign_to(compiler: "Compiler", place: Place, source: nodes.Expression) -> Thunk:
    type_ = place.type
    compiler.weigh(_STEPS_TO_STORE.get(type(type_), 0))
    # Building in place finds the place once for each part, which must then have no effect.
    if type(source) is nodes.Aggregate and isinstance(place.base, int) and not place.terms:
        return _build_in(compiler, place, source)
    if type(source) is nodes.Fill and not (isinstance(type_, TextType) and type_.picture):
        return _fill(place, source.value)
    if type(source) is nodes.Text and type_.size > LARGEST_PLAIN_BLOCK:
        return _pad(place, source)
    if isinstance(type_, MACHINE_NUMBERS) and not isinstance(source.type, (TextType, EditedType)):
        return _store(place.number_writer(), compiler.converted(source, type_))
    if isinstance(type_, DecimalType | EditedType) and _gives_number(source.type):
        if type(source) is nodes.Number:
            return _store(place.bytes_writer(), constant(codecs.encoder(type_)(source.value)))
        return _store(place.number_writer(), compiler.number(source))
    if place.measure:
        return _store(place.bytes_writer(), compiler.text(source))
    compiler.machine.memory.require(type_.size)
    return _store(place.bytes_writer(), moved_bytes(compiler, source, type_))


def _gives_number(type_: Type) -> bool:
    return isinstance(type_, (*NUMBERS, EditedType))


def _keeps_the_start(type_: Type) -> bool:
    if isinstance(type_, TextType):
        return not (type_.justified or type_.picture or type_.national)
    return isinstance(type_, RecordType)


def moved_bytes(compiler: "Compiler", source: nodes.Expression, type_: Type) -> Callable[[], Bytes]:
    """What a place of the type would hold after the source was assigned to it."""
    source, size = plain(source), type_.size
    if type(source) is nodes.Fill:
        pattern = repeat(source.value, size)
        is_edited = isinstance(type_, TextType) and type_.picture
        return constant(codecs.text_encoder(type_)(pattern) if is_edited else pattern)
    if size < long_size(source) and _keeps_the_start(type_):
        read = part_reader(compiler, source)
        return lambda: codecs.fit(read(0, size), size)
    if isinstance(source.type, AGGREGATES) or (
        isinstance(type_, AGGREGATES) and type(source) is not nodes.Number
    ):
        raw, justified = compiler.raw(source), isinstance(type_, TextType) and type_.justified
        if isinstance(source.type, ArrayType) and type(source) is nodes.Text:
            return lambda: raw()[:size].ljust(size, b"\0")
        return lambda: codecs.fit(raw(), size, justified)
    if _gives_number(type_) and _gives_number(source.type):
        encode, value = codecs.converting_encoder(type_), compiler.number(source)
    else:
        encode, value = compiler.text_encoder(type_), compiler.text(source)
    if isinstance(source, nodes.Text | nodes.Number):
        return constant(encode(value()))
    return lambda: encode(value())


def _store(write: Writer, value: Thunk) -> Thunk:
    def store() -> Any:
        try:
            result = value()
            write(result)
        except NoValue:
            return None
        return result

    return store


def _fill(place: Place, pattern: bytes) -> Thunk:
    extent = place.extent()
    return lambda: fill(*extent(), pattern)


def _pad(place: Place, text: nodes.Text) -> Thunk:
    """A short text into a large place, whose pages stay untouched."""
    extent, padding = place.extent(), b"\0" if isinstance(text.type, ArrayType) else b" "

    def pad() -> None:
        block, start, stop = extent()
        data = text.value[: stop - start]
        fill(block, start, stop, padding)
        block[start : start + len(data)] = data

    return pad


def _build_in(compiler: "Compiler", place: Place, aggregate: nodes.Aggregate) -> Thunk:
    """The parts are evaluated first, since they may read what they replace."""
    clear, parts = _fill(place, b"\0"), []
    for offset, value in zip(aggregate.offsets, aggregate.values, strict=True):
        part = place.moved(value.type, offset)
        if isinstance(value.type, MACHINE_NUMBERS):
            parts.append((part.number_writer(), compiler.value(value)))
        else:
            parts.append((part.bytes_writer(), compiler.raw(value)))

    def build() -> None:
        values = [value() for _, value in parts]
        clear()
        for (write, _), value in zip(parts, values, strict=True):
            write(value)

    return build


def aggregate_value(compiler: "Compiler", node: nodes.Aggregate) -> Thunk:
    machine, slot, size = compiler.machine, compiler.machine.new_slots(), node.type.size
    build = _build_in(compiler, Place(machine, node.type, lambda: machine.slots[slot]), node)

    def value() -> Bytes:
        outer, machine.slots[slot] = machine.slots[slot], machine.memory.allocate_scratch(size)
        build()
        address, machine.slots[slot] = machine.slots[slot], outer
        data = machine.memory.read(address, size)
        machine.memory.release(address)
        return data

    return value
