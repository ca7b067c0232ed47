"""scanf's conversions, and the numbers that strtol and strtod read."""

import io
import math
import re
import struct
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from cognir.interpreter.binary import to_single
from cognir.interpreter.feed import pull
from cognir.interpreter.libc.formatting import INTEGER_BITS, not_modelled
from cognir.interpreter.memory import Memory
from cognir.interpreter.outcome import Fault

EOF = -1
REAL = re.compile(
    rb"[+-]?(0x[\da-f]+\.?[\da-f]*(p[+-]?\d{1,3})?|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)",
    re.IGNORECASE,
)

_NOT_SPACE = re.compile(rb"\S")
_DIRECTIVE = re.compile(
    rb"(\s+)|%(\*?)(\d{0,9})(hh|ll|[hlLqjzt]?)(\[\^?\]?[^\]]*\]|.?)|(.)", re.DOTALL
)
_BASES = {b"d": 10, b"u": 10, b"i": 0, b"o": 8, b"x": 16, b"X": 16}
_ALL_DIGITS = b"0123456789abcdefghijklmnopqrstuvwxyz"
_LONGEST_INTEGER = 70


class _Directive(NamedTuple):
    """`pattern` must match, after any space if `skips`, and within `width` unless that is 0.

    `encode` gives the bytes to store, if any are. With no pattern, it gets the count read so far.
    """

    skips: bool
    pattern: re.Pattern[bytes] | None
    width: int = 0
    encode: Callable[[bytes], bytes] | None = None


_SPACE = _Directive(True, None)


@lru_cache
def integer_pattern(base: int) -> re.Pattern[bytes]:
    digits = rb"0x[\da-f]+|0[0-7]*|\d+" if not base else b"[%s]+" % _ALL_DIGITS[:base]
    prefix = rb"(?:0x(?=[\da-f]))?" * (base == 16)
    return re.compile(rb"[+-]?%s(?:%s)" % (prefix, digits), re.IGNORECASE)


def read_integer(text: bytes, base: int, *, signed: bool) -> int:
    """A text that `integer_pattern` matched, as a 64-bit number that saturates."""
    digits = text.lstrip(b"+-").lower()
    if base in (0, 16) and digits.startswith(b"0x"):
        digits, base = digits[2:], 16
    base = base or (8 if digits.startswith(b"0") else 10)
    size = int(digits.lstrip(b"0")[:_LONGEST_INTEGER] or b"0", base)
    value = -size if text.startswith(b"-") else size
    if signed:
        return max(-(2**63), min(value, 2**63 - 1))
    return value % 2**64 if size < 2**64 else 2**64 - 1


def read_real(text: bytes) -> float:
    try:
        return float.fromhex(text[:100].decode()) if b"x" in text.lower() else float(text)
    except OverflowError:
        return -math.inf if text.startswith(b"-") else math.inf


def _set_pattern(members: bytes) -> bytes:
    negated = members.startswith(b"^")
    ranges = re.findall(rb"(.)(?:-(.))?", members[negated:], re.DOTALL)
    codes = {c for low, high in ranges for c in (low[0], *range(low[0], (high or low)[0] + 1))}
    return b"[%s%s]+" % (b"^" * negated, b"".join(b"\\x%02x" % code for code in sorted(codes)))


@lru_cache(maxsize=512)
def _parse(format: bytes) -> list[_Directive]:
    directives: list[_Directive] = []
    for space, suppress, width, length, kind, literal in _DIRECTIVE.findall(format):
        if space:
            directives.append(_SPACE)
        elif literal or kind == b"%":
            directives.append(_Directive(not literal, re.compile(re.escape(literal or kind)), 1))
        else:
            most = int(width or 0) or int(kind == b"c")
            pattern, encode = _conversion(length, kind)
            skips = kind[:1] not in b"c[n"
            if directives and directives[-1] == _SPACE:
                skips = directives.pop().skips
            directives.append(_Directive(skips, pattern, most, None if suppress else encode))
    return directives


def _conversion(
    length: bytes, kind: bytes
) -> tuple[re.Pattern[bytes] | None, Callable[[bytes], bytes]]:
    if kind in _BASES:
        return integer_pattern(_BASES[kind]), _integer_encoder(length, kind)
    if kind == b"n":
        return None, _integer_encoder(length, b"d")
    if kind and kind in b"aefgEFG":
        if length:
            return REAL, lambda text: struct.pack("<d", read_real(text))
        return REAL, lambda text: struct.pack("<f", to_single(read_real(text)))
    if kind == b"c" and not length:
        return re.compile(rb"(?s).+"), bytes
    if (kind == b"s" and not length) or (len(kind) > 2 and kind != b"[^]"):
        members = rb"\S+" if kind == b"s" else _set_pattern(kind[1:-1])
        return re.compile(members), lambda text: text + b"\0"
    raise not_modelled(length, kind)


def _integer_encoder(length: bytes, kind: bytes) -> Callable[[bytes], bytes]:
    bits, base, signed = INTEGER_BITS.get(length, 64), _BASES[kind], kind in b"di"
    mask, size = (1 << bits) - 1, bits // 8

    def encode(text: bytes) -> bytes:
        is_simple = base == 10 and len(text) < 19
        value = int(text) if is_simple else read_integer(text, base, signed=signed)
        return (value & mask).to_bytes(size, "little")

    return encode


def scan(
    memory: Memory, stream: io.BytesIO, format: int, targets: Sequence[int]
) -> tuple[int, bool]:
    """What scanf returns, and whether it met the end of the stream."""
    text, stored, supply, at_end = stream.getvalue(), 0, iter(targets), False
    position = start = stream.tell()
    for skips, pattern, width, encode in _parse(memory.string(format)):
        while True:
            if skips:
                word = _NOT_SPACE.search(text, position)
                position = word.start() if word else max(position, len(text))
            stop = position + width if width else sys.maxsize
            found = pattern.match(text, position, stop) if pattern else None
            end = found.end() if found else position
            if end < len(text) or end == stop or not (skips or pattern):
                break
            if not pull(stream):
                at_end = True
                break
            text = stream.getvalue()
        if pattern and not found:
            stored = stored or (EOF if position >= len(text) else 0)
            break
        position = end
        if encode:
            if (target := next(supply, None)) is None:
                raise Fault("a conversion has no argument to store into")
            memory.write(target, encode(found[0] if found else b"%d" % (position - start)))
            stored += found is not None
    stream.seek(position)
    return stored, at_end
