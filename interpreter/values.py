"""Variables as Python values, by name: for running a fragment alone, and for showing a trace."""

from decimal import Decimal
from typing import Any

from cognir.interpreter import codecs
from cognir.interpreter.memory import Block, Memory, unwatched
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.types import (
    ArrayType,
    BitFieldType,
    EditedType,
    IntType,
    PointerType,
    RecordType,
    Type,
    array_of,
)


def is_characters(type_: Type) -> bool:
    return isinstance(type_, IntType) and type_.size == 1


def load(block: Block, offset: int, type_: Type) -> Any:
    """A number, a `str`, a list for an array, or a dict for a record."""
    if isinstance(type_, RecordType):
        return {f.name: load(block, offset + f.offset, f.type) for f in type_.fields if f.name}
    if isinstance(type_, ArrayType) and not is_characters(type_.element):
        starts = range(offset, offset + type_.size, type_.element.size or 1)
        return [load(block, start, type_.element) for start in starts]
    data = unwatched(block)[offset : offset + type_.size]
    if isinstance(type_, codecs.NUMBERS):
        return codecs.decoder(type_)(data)
    text = data.partition(b"\0")[0] if isinstance(type_, ArrayType) else data
    return text.decode("utf-8", "surrogateescape")


def store(memory: Memory, block: Block, offset: int, type_: Type, value: Any) -> None:
    """The inverse of `load`. A pointer gets a new block that holds the value, or NULL for None."""
    if isinstance(type_, PointerType):
        value = 0 if value is None else place_on_heap(memory, type_.target, value)[0]
    if isinstance(type_, RecordType) and isinstance(value, dict):
        fields = {field.name.upper(): field for field in type_.fields}
        for name, item in value.items():
            if not (field := fields.get(name.upper())):
                raise CognirError(f"the record has no field {name}")
            store(memory, block, offset + field.offset, field.type, item)
    elif isinstance(type_, ArrayType) and isinstance(value, list | tuple):
        if len(value) * type_.element.size > type_.size:
            raise CognirError(f"{len(value)} values are too many for an array of {type_.length}")
        for position, item in enumerate(value):
            store(memory, block, offset + position * type_.element.size, type_.element, item)
    else:
        unwatched(block)[offset : offset + type_.size] = _encoded(type_, value)


def _encoded(type_: Type, value: Any) -> bytes | bytearray:
    if isinstance(value, str | bytes):
        data = value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value
        if isinstance(type_, ArrayType) and is_characters(type_.element):
            return data[: type_.size].ljust(type_.size, b"\0")
        is_character = is_characters(type_) and len(data) == 1
        return data if is_character else codecs.text_encoder(type_)(data)
    if not isinstance(value, int | float | Decimal) or isinstance(type_, BitFieldType):
        raise CognirError(f"{value!r} does not suit a variable of {type(type_).__name__}")
    if not isinstance(type_, (*codecs.NUMBERS, EditedType)):
        return _encoded(type_, str(value))
    return codecs.converting_encoder(type_)(
        Decimal(repr(value)) if isinstance(value, float) else value
    )


def place_on_heap(memory: Memory, target: Type, value: Any) -> tuple[int, Type]:
    """The address and type of a new object: an array of the target for a list, or a string."""
    if isinstance(value, str | bytes) and is_characters(target):
        data = value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value
        target = array_of(target, len(data) + 1)
    elif isinstance(value, list | tuple):
        target = array_of(target, len(value))
    block, address = memory.allocate(target.size)
    store(memory, block, 0, target, value)
    return address, target


def occurrences(symbol: Symbol) -> Any:
    """A field's offset in its variable, or for a field in tables, a nest of ranges and lists."""
    offset, tables = 0, []
    while symbol.parent:
        offset, symbol = offset + symbol.offset, symbol.parent
        if isinstance(symbol.type, ArrayType):
            tables.append(symbol.type)

    def nest(start: int, outermost: int) -> Any:
        if outermost < 0:
            return start
        starts = range(start, start + tables[outermost].size, tables[outermost].element.size or 1)
        return [nest(element, outermost - 1) for element in starts] if outermost else starts

    return nest(offset, len(tables) - 1)


def narrow(variable: Symbol, start: int, stop: int) -> tuple[str, Symbol, int, Type]:
    """The smallest part of a variable that holds these bytes: its path, symbol, offset and type."""
    path, symbol, offset, type_ = variable.name, variable, 0, variable.type
    while True:
        if isinstance(type_, ArrayType) and (stride := type_.element.size):
            position = (start - offset) // stride
            if stop > offset + (position + 1) * stride:
                break
            path += f"[{position + type_.lower_bound}]"
            offset, type_ = offset + position * stride, type_.element
        elif isinstance(type_, RecordType):
            holders = [
                f
                for f in type_.fields
                if f.offset <= start - offset and stop - offset <= f.offset + f.type.size
            ]
            if not holders:
                break
            symbol = min(holders, key=lambda field: (not field.name, field.type.size))
            path += f".{symbol.name}" * bool(symbol.name)
            offset, type_ = offset + symbol.offset, symbol.type
        else:
            break
    return path, symbol, offset, type_
