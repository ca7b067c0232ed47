"""Values to and from the bytes of their type, and text moved to any type."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cognir.interpreter import binary, decimals
from cognir.interpreter.decimals import Bytes
from cognir.interpreter.editing import edit_text, editor, read_edited
from cognir.interpreter.outcome import Unsupported
from cognir.metamodel import types
from cognir.metamodel.types import DecimalType, EditedType, TextType, Type

NUMBERS = (*binary.MACHINE_NUMBERS, DecimalType, types.ExactType)
AGGREGATES = (types.RecordType, types.ArrayType)

Decoder = Callable[[Bytes], Any]
Encoder = Callable[[Any], Bytes]

_FLOAT_PLACES = 38


def decoder(type_: Type) -> Decoder:
    """From bytes to a number."""
    if isinstance(type_, DecimalType):
        return decimals.decoder(type_)
    if isinstance(type_, EditedType):
        return partial(read_edited, type_)
    if packing := binary.packing(type_):
        return lambda data: packing.unpack(data)[0]
    if isinstance(type_, types.BitFieldType):
        shift, width, signed = type_.shift, type_.width, type_.signed
        return lambda data: binary.wrap(int.from_bytes(data, "little") >> shift, width, signed)
    if isinstance(type_, types.IntType):
        return partial(int.from_bytes, byteorder="little", signed=type_.signed)
    raise not_a_number(type_)


def encoder(type_: Type) -> Encoder:
    """From a number to bytes. A machine number must be in the type's range already."""
    if isinstance(type_, DecimalType):
        return decimals.encoder(type_)
    if isinstance(type_, EditedType):
        return editor(type_)
    if packing := binary.packing(type_):
        return packing.pack
    if isinstance(type_, types.IntType):
        return partial(int.to_bytes, length=type_.size, byteorder="little", signed=type_.signed)
    raise not_a_number(type_)


def converting_encoder(type_: Type) -> Encoder:
    """From any number to bytes."""
    encode = encoder(type_)
    if isinstance(type_, binary.MACHINE_NUMBERS) and (
        convert := binary.conversion(types.EXACT, type_)
    ):
        return lambda value: encode(convert(value))
    return encode


def not_a_number(type_: Type) -> Unsupported:
    if isinstance(type_, types.UnknownType):
        return Unsupported("the type of this value is not known")
    return Unsupported(f"a value of {type(type_).__name__} is used as a number")


def fit(data: Bytes, size: int, justified: bool = False) -> Bytes:
    if justified:
        return data[max(len(data) - size, 0) :].rjust(size)
    return data[:size].ljust(size)


def text_encoder(type_: Type, *, decimal_comma: bool = False) -> Callable[[Bytes], Bytes]:
    """From text to the bytes that moving it to the type gives, where the size is fixed."""
    size = type_.size
    if isinstance(type_, TextType):
        if type_.national:
            raise Unsupported("national text is not modelled")
        if type_.picture:
            return partial(edit_text, type_.picture)
        if type_.justified:
            return lambda data: fit(data, size, justified=True)
    if isinstance(type_, (TextType, *AGGREGATES)):
        return lambda data: data[:size].ljust(size)
    encode = converting_encoder(type_)
    places = type_.scale if isinstance(type_, DecimalType | EditedType) else _FLOAT_PLACES
    read = partial(decimals.read_text, places=places, decimal_comma=decimal_comma)
    return lambda data: encode(int(data) if data.isdigit() and len(data) < 40 else read(data))
