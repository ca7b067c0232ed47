"""scanf's conversions, and the numbers that strtol and strtod read."""

import re
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cognir.interpreter.binary import to_single, wrap
from cognir.interpreter.libc.formatting import INTEGER_BITS
from cognir.interpreter.memory import Memory
from cognir.interpreter.outcome import Fault, Unsupported

EOF = -1
SPACE = re.compile(rb"\s*")
REAL = re.compile(
    rb"[+-]?(0x[\da-f]+\.?[\da-f]*(p[+-]?\d{1,3})?|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)",
    re.IGNORECASE,
)

_DIRECTIVE = re.compile(
    rb"(\s+)|%(\*?)(\d{0,9})(hh|ll|[hlLqjzt]?)(\[\^?\]?[^\]]*\]|.?)|(.)", re.DOTALL
)
_BASES = {b"d": 10, b"u": 10, b"i": 0, b"o": 8, b"x": 16, b"X": 16}
_ALL_DIGITS = b"0123456789abcdefghijklmnopqrstuvwxyz"
_LONGEST_INTEGER = 70


class _Directive(NamedTuple):
    """`pattern` must match, after any space if `skips`. `kind` is empty if nothing is stored."""

    skips: bool
    pattern: re.Pattern[bytes] | None
    width: int = 0
    length: bytes = b""
    kind: bytes = b""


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
    return float.fromhex(text[:100].decode()) if b"x" in text.lower() else float(text)


def _set_pattern(members: bytes) -> bytes:
    negated = members.startswith(b"^")
    ranges = re.findall(rb"(.)(?:-(.))?", members[negated:], re.DOTALL)
    codes = {c for low, high in ranges for c in (low[0], *range(low[0], (high or low)[0] + 1))}
    return b"[%s%s]+" % (b"^" * negated, b"".join(b"\\x%02x" % code for code in sorted(codes)))


@lru_cache(maxsize=512)
def _parse(format: bytes) -> list[_Directive]:
    directives = []
    for space, suppress, width, length, kind, literal in _DIRECTIVE.findall(format):
        if space:
            directives.append(_Directive(True, None))
            continue
        if literal or kind == b"%":
            directives.append(_Directive(not literal, re.compile(re.escape(literal or kind))))
            continue
        if kind in _BASES:
            pattern = integer_pattern(_BASES[kind])
        elif kind and kind in b"aefgEFG":
            pattern = REAL
        elif kind in (b"s", b"c", b"n") and not (length and kind != b"n"):
            spelled = {b"s": rb"\S+", b"c": rb"(?s).{1,%d}" % int(width or 1), b"n": b""}[kind]
            pattern = re.compile(spelled)
        elif len(kind) > 2 and kind != b"[^]":
            pattern = re.compile(_set_pattern(kind[1:-1]))
        else:
            raise Unsupported(
                f"the conversion %{(length + kind).decode('ascii', 'replace')} is not modelled"
            )
        skips = kind[:1] not in b"c[n"
        directives.append(
            _Directive(skips, pattern, int(width or 0), length, b"" if suppress else kind[:1])
        )
    return directives


def scan(
    memory: Memory, text: bytes, start: int, format: int, targets: Sequence[int]
) -> tuple[int, int]:
    """What scanf returns, and where in the text it stopped."""
    position, stored, supply = start, 0, iter(targets)
    for skips, pattern, width, length, kind in _parse(memory.string(format)):
        if skips and (spaces := SPACE.match(text, position)):
            position = spaces.end()
        if not pattern:
            continue
        if not (found := pattern.match(text, position, position + width if width else len(text))):
            return EOF if position >= len(text) and not stored else stored, position
        position = found.end()
        if kind:
            if (target := next(supply, None)) is None:
                raise Fault("a conversion has no argument to store into")
            memory.write(
                target,
                _stored(b"%d" % (position - start) if kind == b"n" else found[0], length, kind),
            )
            stored += kind != b"n"
    return stored, position


def _stored(text: bytes, length: bytes, kind: bytes) -> bytes:
    if kind in _BASES or kind == b"n":
        bits = INTEGER_BITS.get(length, 64)
        value = read_integer(text, _BASES.get(kind, 10), signed=kind in b"di")
        return wrap(value, bits, False).to_bytes(bits // 8, "little")
    if kind in b"sc[":
        return text + b"\0" * (kind != b"c")
    return (
        struct.pack("<d", read_real(text))
        if length
        else struct.pack("<f", to_single(read_real(text)))
    )
