"""The values and types of numbers, characters and strings, from their spelling."""

import re
from decimal import Decimal, InvalidOperation
from functools import lru_cache

from cognir.frontends.c.conversions import (
    INT128,
    LLONG,
    LONG_DOUBLE,
    UINT,
    ULLONG,
    ULONG,
    USHORT,
    wrap,
)
from cognir.metamodel.types import CHAR, DOUBLE, FLOAT, INT, LONG, IntType, Type, UnknownType

_INTEGER = re.compile(r"(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u)", re.ASCII)
_REAL = re.compile(
    r"((?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+|0x(?:[\da-f]++\.?[\da-f]*|\.[\da-f]+)"
    r"p[+-]?\d+)([flq]?)",
    re.ASCII,
)
_IMAGINARY = re.compile(r"[\d.e+-]+([ij][fl]?|[fl][ij])")
_REAL_TYPES = {"": DOUBLE, "f": FLOAT, "l": LONG_DOUBLE, "q": LONG_DOUBLE}
_RANKS = [(INT, UINT), (LONG, ULONG), (LLONG, ULLONG)]
_LONGEST_INTEGER = 200

_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([\da-fA-F]+)|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))")
_CONTROLS = dict(zip("abefnrtvE", "\a\b\x1b\f\n\r\t\v\x1b", strict=True))
_UNIT_OF_PREFIX = {"": CHAR, "u8": CHAR, "u": USHORT, "U": UINT, "L": INT}
_ENCODING_OF_SIZE = {2: "utf-16-le", 4: "utf-32-le"}
_LAST_CHARACTER = 0x10FFFF


@lru_cache(maxsize=4096)
def constant(spelling: str) -> tuple[Type, int | Decimal]:
    """A number or a character. Raises `ValueError` with the cause if it is neither."""
    if spelling.endswith("'"):
        return _character(spelling)
    lowered = spelling.lower()
    if len(lowered) < _LONGEST_INTEGER and (found := _INTEGER.fullmatch(lowered)):
        return _integer(*found.groups())
    if found := _REAL.fullmatch(lowered):
        digits, suffix = found.groups()
        try:
            return _REAL_TYPES[suffix], Decimal(float.fromhex(digits) if "x" in digits else digits)
        except (OverflowError, InvalidOperation):
            raise ValueError(f"the exponent of `{spelling}` is out of range") from None
    if _IMAGINARY.fullmatch(lowered):
        return UnknownType(2 * DOUBLE.size), 0
    raise ValueError(f"`{spelling[:_LONGEST_INTEGER]}` is not a valid number")


def _integer(digits: str, suffix: str) -> tuple[Type, int]:
    value = int(digits, 8 if digits.startswith("0") and digits.isdigit() else 0) % 2**64
    for signed, unsigned in _RANKS[suffix.count("l") :]:
        if "u" not in suffix and wrap(value, signed) == value:
            return signed, value
        if ("u" in suffix or digits.startswith("0")) and wrap(value, unsigned) == value:
            return unsigned, value
    return INT128, value


def _character(spelling: str) -> tuple[Type, int]:
    prefix, _, body = spelling[:-1].partition("'")
    unit = _UNIT_OF_PREFIX[prefix]
    if not (data := _units(body, unit.size)):
        raise ValueError("a character constant cannot be empty")
    if unit is CHAR and len(data) > 1:
        return INT, wrap(int.from_bytes(data), INT)
    return unit, int.from_bytes(data[-unit.size :], "little", signed=unit.signed)


def string(parts: list[str]) -> tuple[IntType, int, bytes]:
    """The element type of adjacent literals, how many elements they give, and their UTF-8."""
    pieces = [part[:-1].partition('"') for part in parts]
    unit = _UNIT_OF_PREFIX[max(prefix for prefix, _, _ in pieces)]
    data = b"".join([_units(body, unit.size) for _, _, body in pieces])
    if unit is CHAR:
        return unit, len(data), data
    return (
        unit,
        len(data) // unit.size,
        data.decode(_ENCODING_OF_SIZE[unit.size], "replace").encode(),
    )


def _units(body: str, size: int) -> bytes:
    """The bytes in memory of a literal's characters, in units of `size`."""
    data, at = [], 0
    for found in _ESCAPE.finditer(body):
        octal, hexadecimal, short, long, plain = found.groups()
        data.append(_encode(body[at : found.start()], size))
        at = found.end()
        if octal or hexadecimal:
            code = int(octal, 8) if octal else int(hexadecimal, 16)
            data.append((code % 256**size).to_bytes(size, "little"))
        elif plain:
            data.append(_encode(_CONTROLS.get(plain, plain), size))
        else:
            data.append(_encode(chr(min(int(short or long, 16), _LAST_CHARACTER)), size))
    return b"".join(data) + _encode(body[at:], size)


def _encode(text: str, size: int) -> bytes:
    if size > 1:
        return text.encode(_ENCODING_OF_SIZE[size], "replace")
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        raise ValueError("a literal names a surrogate, which is not a character") from None
