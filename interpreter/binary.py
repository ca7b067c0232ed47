"""Machine numbers: integers, floats and pointers, as x86-64 holds and converts them."""

import math
from array import array
from collections.abc import Callable
from functools import cache
from struct import Struct
from typing import Any

from cognir.metamodel.types import BitFieldType, BoolType, FloatType, IntType, PointerType, Type

Conversion = Callable[[Any], Any]

INTEGERS = (IntType, BitFieldType, BoolType, PointerType)
MACHINE_NUMBERS = (*INTEGERS, FloatType)

_SOME_ADDRESS = 0x0040_4040
_INTEGER_CODES = {1: "b", 2: "h", 4: "i", 8: "q"}
# A long double is held as a double.
_FLOAT_CODES = {4: "f", 8: "d", 16: "d8x"}


def bounds(type_: Type) -> tuple[int, int]:
    if isinstance(type_, BoolType):
        return 0, 1
    bits = type_.width if isinstance(type_, BitFieldType) else type_.size * 8
    if isinstance(type_, IntType | BitFieldType) and type_.signed and bits:
        return -(1 << bits - 1), (1 << bits - 1) - 1
    return 0, (1 << bits) - 1


def wrap(value: int, bits: int, signed: bool) -> int:
    low = -(1 << bits - 1) if signed else 0
    return (value - low) % (1 << bits) + low


def packing(type_: Type) -> Struct | None:
    """How `struct` reads and writes the type, if it can."""
    if isinstance(type_, FloatType):
        return _struct(_FLOAT_CODES.get(type_.size))
    if isinstance(type_, IntType | BoolType | PointerType) and type_.size in _INTEGER_CODES:
        code = _INTEGER_CODES[type_.size]
        return _struct(code if bounds(type_)[0] else code.upper())
    return None


@cache
def _struct(code: str | None) -> Struct | None:
    return Struct(f"<{code}") if code else None


def conversion(source: Type, target: Type) -> Conversion | None:
    """From any number of the source type to a machine number, or None if it is that already."""
    if isinstance(target, FloatType):
        if isinstance(source, FloatType) and (source.size == 4 or target.size > 4):
            return None
        return to_single if target.size == 4 else float
    low, high = bounds(target)
    if isinstance(source, INTEGERS):
        source_low, source_high = bounds(source)
        if low <= source_low and source_high <= high:
            return None
    if isinstance(target, BoolType):
        return bool
    mask = high - low
    if isinstance(source, PointerType) and target.size < source.size:
        # The low half of an address is an offset, which is 0 too often to pass for a real one.
        return lambda address: address and ((address + _SOME_ADDRESS - low) & mask) + low
    if isinstance(source, INTEGERS):
        return lambda value: value if low <= value <= high else ((value - low) & mask) + low
    # What does not fit the register that the processor converts in becomes its least value.
    reach = 2**31 if high < 2**31 else max(2**63, high + 1)

    def from_real(value: Any) -> int:
        fits = type(value) is not float or -reach <= value < reach
        return (((int(value) if fits else -reach) - low) & mask) + low

    return from_real


def to_single(value: Any) -> float:
    return float(array("f", (value,))[0])


def divide_floats(dividend: float, divisor: float) -> float:
    if divisor:
        return dividend / divisor
    if not dividend:
        return -math.nan
    return dividend * math.copysign(math.inf, divisor)
