"""Fixed-point numbers in storage, and as text."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, Literal

from cognir.interpreter import binary
from cognir.interpreter.exact import Exact, scaled, unscaled
from cognir.metamodel.types import DecimalType, IntType, Usage

Bytes = bytes | bytearray

SWAP_POINT_AND_COMMA = bytes.maketrans(b".,", b",.")

# A negative sign shares a digit's byte by setting one bit, which makes `p` to `y` of it.
_MINUS_BIT = 0x40
_AS_DIGITS = bytes(0x30 + (byte & 15) % 10 for byte in range(256))
_PACKED_DIGITS = str.maketrans("abcdef", "000000")
_IGNORED_IN_TEXT = b" ,\t\n\r\v\f"
_NOT_DIGITS = bytes(byte for byte in range(256) if not 0x30 <= byte <= 0x39)
_LONGEST_NUMBER = 80
_BYTE_ORDERS: dict[Usage, Literal["big", "little"]] = {
    Usage.BINARY: "big",
    Usage.COMPACT: "big",
    Usage.NATIVE: "little",
}


def sign_position(type_: DecimalType) -> int:
    return 0 if type_.sign_leading else type_.size - 1


def split_sign(type_: DecimalType, data: Bytes) -> tuple[bool, Bytes]:
    """Whether a displayed number is negative, and its bytes without the sign."""
    if not type_.signed:
        return False, data
    at = sign_position(type_)
    if type_.sign_separate:
        return data[at] == ord("-"), data[:at] + data[at + 1 :]
    if ord("p") <= data[at] <= ord("y"):
        return True, data[:at] + bytes([data[at] - _MINUS_BIT]) + data[at + 1 :]
    return False, data


def join_sign(type_: DecimalType, negative: bool, digits: Bytes) -> Bytes:
    if type_.sign_separate:
        sign = b"-" if negative else b"+"
        return sign + digits if type_.sign_leading else digits + sign
    if not negative:
        return digits
    at = sign_position(type_)
    return digits[:at] + bytes([digits[at] | _MINUS_BIT]) + digits[at + 1 :]


@cache
def units_decoder(type_: DecimalType) -> Callable[[Bytes], int]:
    """From storage to the number in units of its last place."""

    def displayed(data: Bytes) -> int:
        if data.isdigit():
            return int(data)
        negative, digits = split_sign(type_, data)
        units = int(digits.translate(_AS_DIGITS) or b"0")
        return -units if negative else units

    def packed(data: Bytes) -> int:
        nibbles = data.hex()
        if type_.usage is Usage.UNSIGNED_PACKED:
            return int(nibbles.translate(_PACKED_DIGITS))
        units = int(nibbles[-1 - type_.digits : -1].translate(_PACKED_DIGITS))
        return -units if nibbles[-1] == "d" and type_.signed else units

    if type_.usage in _BYTE_ORDERS:
        order, signed = _BYTE_ORDERS[type_.usage], type_.signed
        return partial(int.from_bytes, byteorder=order, signed=signed)
    return displayed if type_.usage is Usage.DISPLAY else packed


@cache
def decoder(type_: DecimalType) -> Callable[[Bytes], Exact]:
    decode, scale = units_decoder(type_), type_.scale
    return (lambda data: unscaled(decode(data), scale)) if scale else decode


def _wraps(type_: DecimalType) -> bool:
    """Whether a number is cut to the type's bytes, and not to its digits."""
    return type_.usage in (Usage.NATIVE, Usage.COMPACT)


@cache
def bounds(type_: DecimalType) -> tuple[int, int]:
    """The least and the most units that the type holds."""
    if _wraps(type_):
        return binary.bounds(IntType(type_.size, type_.signed))
    most = 10**type_.digits - 1
    return -most * type_.signed, most


@cache
def cutter(type_: DecimalType) -> Callable[[Any], int]:
    """From any number to its units, without the digits or sign for which there is no room."""
    scale, signed, wraps, (low, high) = type_.scale, type_.signed, _wraps(type_), bounds(type_)

    def cut(value: Any) -> int:
        units = scaled(value, scale) if scale or type(value) is not int else value
        if low <= units <= high:
            return units
        if wraps:
            return binary.wrap(units if signed else abs(units), 8 * type_.size, signed)
        magnitude = abs(units) % (high + 1)
        return -magnitude if signed and units < 0 else magnitude

    return cut


@cache
def encoder(type_: DecimalType) -> Callable[[Any], Bytes]:
    """From any number to storage."""
    signed, size, modulus, cut = type_.signed, type_.size, 10**type_.digits, cutter(type_)
    template = b"%%0%dd" % type_.digits

    def unsigned_integer(value: Any) -> Bytes:
        return template % (value if type(value) is int and 0 <= value < modulus else cut(value))

    def displayed(value: Any) -> Bytes:
        units = cut(value)
        return join_sign(type_, units < 0, template % abs(units))

    def packed(value: Any) -> Bytes:
        units = cut(value)
        sign = "" if type_.usage is Usage.UNSIGNED_PACKED else "d" if units < 0 else "fc"[signed]
        return bytes.fromhex(f"{abs(units)}{sign}".zfill(2 * size))

    if type_.usage in _BYTE_ORDERS:
        order = _BYTE_ORDERS[type_.usage]
        return lambda value: cut(value).to_bytes(size, order, signed=signed)
    if type_.usage is Usage.DISPLAY:
        return displayed if signed or type_.scale else unsigned_integer
    return packed


def fits(type_: DecimalType, value: Any) -> bool:
    units = scaled(value, type_.scale)
    if _wraps(type_):
        return binary.wrap(units, 8 * type_.size, type_.signed) == units
    return bool(abs(units) < 10**type_.digits)


def is_valid(type_: DecimalType, data: Bytes) -> bool:
    if type_.usage is Usage.DISPLAY:
        has_sign = not type_.sign_separate or data[sign_position(type_)] in b"+-"
        return has_sign and split_sign(type_, data)[1].isdigit()
    if type_.usage is Usage.PACKED:
        return data.hex()[:-1].isdigit() and data.hex()[-1] in ("cd" if type_.signed else "f")
    return type_.usage is not Usage.UNSIGNED_PACKED or data.hex().isdigit()


def digits_of(type_: DecimalType, data: Bytes) -> Bytes:
    """What a number gives when it is moved to text: its digits, with no sign or point."""
    if type_.usage is Usage.DISPLAY:
        digits = split_sign(type_, data)[1]
    else:
        digits = b"%0*d" % (type_.digits, abs(units_decoder(type_)(data)))
    return digits + b"0" * -type_.scale


def read_text(data: Bytes, places: int, *, decimal_comma: bool = False) -> Exact:
    """What text gives when it is moved to a number of so many decimal places.

    Blanks and separators are passed over. Anything else among the digits that count gives zero.
    """
    if decimal_comma:
        data = data.translate(SWAP_POINT_AND_COMMA)
    data = data.lstrip()
    sign = data[:1] if data.startswith((b"+", b"-")) else b""
    whole, _, fraction = data[len(sign) :].partition(b".")
    fraction = fraction.translate(None, _IGNORED_IN_TEXT)[: max(places, 0)]
    if places <= 0:
        whole = whole.rstrip(_NOT_DIGITS)
    digits = (whole.translate(None, _IGNORED_IN_TEXT) + fraction)[-_LONGEST_NUMBER:]
    units = int(digits) if digits.isdigit() else 0
    return unscaled(-units if sign == b"-" else units, len(fraction))
