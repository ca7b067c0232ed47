"""printf's conversions."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from cognir.interpreter.binary import wrap
from cognir.interpreter.machine import Machine
from cognir.interpreter.memory import OFFSET_BITS, OFFSET_MASK
from cognir.interpreter.outcome import Fault, Unsupported

_CONVERSION = re.compile(rb"%([-+ #0'I]*)(\*|\d*)(?:\.(\*|\d*))?(hh|ll|[hlLqjzt]?)(.?)", re.DOTALL)
_DIGITS = {b"d": b"%d", b"i": b"%d", b"u": b"%d", b"o": b"%o", b"x": b"%x", b"X": b"%X"}
_LIST_COST = 256

INTEGER_BITS = {b"hh": 8, b"h": 16, b"": 32}
"""By length modifier. The others mean 64."""


class Arguments(list[Sequence[Any]]):
    """What each `va_start` found. A `va_list` holds a place in this list, and one in that entry."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def start(self, values: Sequence[Any]) -> int:
        self.machine.memory.take(_LIST_COST)
        self.append(values)
        return ~len(self) % 2**31 << OFFSET_BITS

    def rest(self, position: int) -> Sequence[Any]:
        number = ~(position >> OFFSET_BITS) % 2**31
        return self[number - 1][position & OFFSET_MASK :] if 0 < number <= len(self) else ()

    def first(self, position: int) -> Any:
        return _next(iter(self.rest(position)), object)


class _Conversion(NamedTuple):
    flags: bytes
    width: bytes
    precision: bytes | None
    length: bytes
    kind: bytes


@lru_cache(maxsize=512)
def _parse(format: bytes) -> list[bytes | _Conversion]:
    pieces: list[bytes | _Conversion] = []
    position = 0
    for found in _CONVERSION.finditer(format):
        conversion = _Conversion(*found.groups())
        pieces += format[position : found.start()], b"%" if conversion.kind == b"%" else conversion
        position = found.end()
    return [piece for piece in (*pieces, format[position:]) if piece]


def formatted(machine: Machine, format: int, arguments: Sequence[Any]) -> bytearray:
    supply, text = iter(arguments), bytearray()
    for piece in _parse(machine.memory.string(format)):
        text += piece if type(piece) is bytes else _convert(machine, piece, supply)
    return text


def _next(supply: Iterator[Any], kind: type) -> Any:
    value = next(supply, None)
    if value is None or not isinstance(value, kind):
        raise Fault("an argument is missing, or is not of the kind that is asked for")
    return value


def _convert(machine: Machine, conversion: Any, supply: Iterator[Any]) -> bytes:
    flags, width_text, precision_text, length, kind = conversion
    if kind == b"d" and not (flags or width_text) and precision_text is None:
        return b"%d" % wrap(_next(supply, int), INTEGER_BITS.get(length, 64), True)
    width = _next(supply, int) if width_text == b"*" else int(width_text[:12] or 0)
    if precision_text is None:
        precision = -1
    else:
        precision = _next(supply, int) if precision_text == b"*" else int(precision_text[:12] or 0)
    if width or precision > 0:
        machine.memory.require(abs(width) + precision * (kind != b"s"))
        machine.work(abs(width) + precision * (kind != b"s"))
    prefix, may_zero = b"", False
    if kind in _DIGITS:
        value = wrap(_next(supply, int), INTEGER_BITS.get(length, 64), kind in b"di")
        body = (_DIGITS[kind] % abs(value)).zfill(precision) if value or precision else b""
        prefix, may_zero = _sign(value < 0, flags if kind in b"di" else b""), precision < 0
        if b"#" in flags and value:
            prefix = {b"x": b"0x", b"X": b"0X", b"o": b"0" * (body[:1] != b"0")}.get(kind, prefix)
    elif kind and kind in b"fFeEgG":
        real = _next(supply, float)
        template = b"%" + b"#" * (b"#" in flags) + b".*" + kind
        body = template % (6 if precision < 0 else precision, abs(real))
        prefix, may_zero = _sign(math.copysign(1, real) < 0, flags), math.isfinite(real)
    elif kind == b"c":
        body = bytes([_next(supply, int) & 0xFF])
    elif kind == b"s" and not length:
        address = _next(supply, int)
        limit = None if precision < 0 else precision
        body = machine.memory.string(address, limit) if address else b"(null)"
    elif kind == b"p":
        body = b"%#x" % address if (address := _next(supply, int)) else b"(nil)"
    else:
        raise not_modelled(length, kind)
    if b"-" in flags or width < 0:
        return (prefix + body).ljust(abs(width))
    if may_zero and b"0" in flags:
        return prefix + body.rjust(width - len(prefix), b"0")
    return (prefix + body).rjust(width)


def not_modelled(length: bytes, kind: bytes) -> Unsupported:
    spelled = (length + kind).decode("ascii", "replace")
    return Unsupported(f"the conversion %{spelled} is not modelled")


def _sign(negative: bool, flags: bytes) -> bytes:
    return b"-" if negative else b"+" if b"+" in flags else b" " * (b" " in flags)
