"""COBOL's text functions and class tests."""

import re
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from cognir.interpreter import decimals
from cognir.interpreter.addressing import PLACES, place_of, size_of
from cognir.interpreter.codecs import NUMBERS
from cognir.interpreter.decimals import SWAP_POINT_AND_COMMA, Bytes
from cognir.interpreter.exact import Exact
from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs.display import displayed
from cognir.interpreter.verbs.operands import Verb, every, function, has, required
from cognir.metamodel.nodes import Intrinsic, Slice
from cognir.metamodel.types import DecimalType

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

_LOWER, _UPPER = bytes(range(97, 123)), bytes(range(65, 91))
_NUMBER = re.compile(
    rb" *(?P<before>[+-]?) *(?P<digits>\d{1,80}(\.\d{0,80})?|\.\d{1,80})"
    rb" *(?P<after>[+-]|CR|DB)? *",
    re.IGNORECASE,
)
_NUMBER_ENDINGS = (b"", b"0", b"R", b"B")


def _trim(compiler: "Compiler", node: Intrinsic) -> Thunk:
    text = displayed(compiler, required(node, "value"))
    if has(node, "leading"):
        return lambda: text().lstrip(b" ")
    return (lambda: text().rstrip(b" ")) if has(node, "trailing") else lambda: text().strip(b" ")


def _length(compiler: "Compiler", node: Intrinsic) -> Thunk:
    value = required(node, "value")
    whole = value.text if isinstance(value, Slice) else value
    if isinstance(whole, PLACES) and compiler.register(whole) is None:
        return size_of(place_of(compiler, value))
    raw = compiler.raw(value)
    return lambda: len(raw())


def _first_bad_character(text: Bytes) -> int:
    """0 for a well-formed number, or else the position at which it can no longer become one."""

    def is_number(candidate: Bytes) -> bool:
        found = _NUMBER.fullmatch(candidate)
        return bool(found and not (found["before"] and found["after"]))

    if is_number(text):
        return 0
    for end in range(1, len(text) + 1):
        if not any(is_number(text[:end] + ending) for ending in _NUMBER_ENDINGS):
            return end
    return len(text) + 1


def _read_number(text: Bytes) -> Exact:
    if not (found := _NUMBER.match(text)):
        return 0
    number = Decimal(found["digits"].decode())
    is_negative = found["before"] == b"-" or found["after"] not in (None, b"+")
    return -number if is_negative else number


def _numeric_text(is_test: bool, is_money: bool, compiler: "Compiler", node: Intrinsic) -> Thunk:
    """NUMVAL and its kin."""
    default = (compiler.function.currency if compiler.function else "$").encode()

    def read(text: Bytes, currency: Bytes = default) -> Exact:
        compiler.machine.work(len(text) * 64)
        text = text.translate(SWAP_POINT_AND_COMMA) if compiler.decimal_comma else text
        if is_money:
            sign = currency.strip()
            text = text.replace(sign, b" " * len(sign), 1).replace(b",", b"0" * is_test)
        return _first_bad_character(text) if is_test else _read_number(text)

    return function(read, "text")(compiler, node)


def _substitute(flags: int, compiler: "Compiler", node: Intrinsic) -> Thunk:
    def substitute(text: Bytes, old: Bytes, new: Bytes, *more: Bytes) -> Bytes:
        pairs = [(o, n) for o, n in zip((old, *more[::2]), (new, *more[1::2]), strict=False) if o]
        compiler.machine.memory.require(len(text) * max(map(len, (new, *more))))
        compiler.machine.work(len(text) * 64)
        pattern = re.compile(b"|".join(b"(%s)" % re.escape(bytes(o)) for o, _ in pairs), flags)
        return (
            pattern.sub(lambda found: pairs[(found.lastindex or 1) - 1][1], text) if pairs else text
        )

    return function(substitute, "raw")(compiler, node)


def _is_numeric(compiler: "Compiler", node: Intrinsic) -> Thunk:
    value = required(node, "value")
    raw, type_ = compiler.raw(value), value.type
    if isinstance(type_, DecimalType):
        return lambda: decimals.is_valid(type_, raw())
    return (lambda: True) if isinstance(type_, NUMBERS) else lambda: raw().isdigit()


def _is_made_of(allowed: bytes) -> Verb:
    return function(lambda text: not text.translate(None, allowed), "raw")


def _is_in_class(compiler: "Compiler", node: Intrinsic) -> Thunk:
    text, allowed = map(compiler.raw, every(node, "value", "characters"))
    return lambda: not text().translate(None, bytes(allowed()))


VERBS: dict[str, Verb] = {
    "CHAR": function(lambda code: bytes([code - 1 if 1 <= code <= 256 else 0]), "integer"),
    "CONCATENATE": function(lambda *texts: b"".join(texts), "raw"),
    "HEX-OF": function(lambda text: text.hex().upper().encode(), "raw"),
    "LOWER-CASE": function(lambda text: text.lower(), "raw"),
    "ORD": function(lambda text: text[0] + 1 if text else 0, "raw"),
    "REVERSE": function(lambda text: text[::-1], "raw"),
    "STORED-CHAR-LENGTH": function(lambda text: len(text.rstrip(b" ")), "raw"),
    "UPPER-CASE": function(lambda text: text.upper(), "raw"),
    **dict.fromkeys(("LENGTH", "BYTE-LENGTH"), _length),
    "NUMVAL": partial(_numeric_text, False, False),
    "NUMVAL-C": partial(_numeric_text, False, True),
    "TEST-NUMVAL": partial(_numeric_text, True, False),
    "TEST-NUMVAL-C": partial(_numeric_text, True, True),
    "SUBSTITUTE": partial(_substitute, 0),
    "SUBSTITUTE-CASE": partial(_substitute, re.IGNORECASE),
    "TRIM": _trim,
    "IS-ALPHABETIC": _is_made_of(_LOWER + _UPPER + b" "),
    "IS-ALPHABETIC-LOWER": _is_made_of(_LOWER + b" "),
    "IS-ALPHABETIC-UPPER": _is_made_of(_UPPER + b" "),
    "IS-IN-CLASS": _is_in_class,
    "IS-NUMERIC": _is_numeric,
}
