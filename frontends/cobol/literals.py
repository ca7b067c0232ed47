"""The values and types of literals."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeAlias

from cognir.metamodel.nodes import Expression, Fill, Number, Text
from cognir.metamodel.source import Span
from cognir.metamodel.types import ADDRESS, TEXT, DecimalType, RecordType, TextType, Type

Literal: TypeAlias = tuple[type[Number] | type[Text] | type[Fill], Type, Any]
"""A node's class, type and value: all but its span, so that each use can have its own."""

ZERO_TYPE = DecimalType(1, 1)
"""By its identity, tells the figurative ZERO from the literal 0."""

FIGURATIVES: dict[str, Literal] = {
    **dict.fromkeys(("ZERO", "ZEROS", "ZEROES"), (Number, ZERO_TYPE, 0)),
    **dict.fromkeys(("SPACE", "SPACES"), (Fill, TEXT, b" ")),
    **dict.fromkeys(("QUOTE", "QUOTES"), (Fill, TEXT, b'"')),
    **dict.fromkeys(("LOW-VALUE", "LOW-VALUES"), (Fill, TEXT, b"\0")),
    **dict.fromkeys(("HIGH-VALUE", "HIGH-VALUES"), (Fill, TEXT, b"\xff")),
    **dict.fromkeys(("NULL", "NULLS"), (Number, ADDRESS, 0)),
}

_NUMBER = re.compile(r"([-+]?)([0-9]*)(?:\.([0-9]+)(?:E([-+]?[0-9]+))?)?")
_QUOTED = re.compile(r"""([A-Za-z]{0,2})(["'])(.*)""", re.DOTALL)
_MAX_DIGITS = 61
_MAX_EXPONENT = 999
_BASED = {
    "B": (2, re.compile("[01]{1,64}")),
    **dict.fromkeys(("H", "BX"), (16, re.compile("[0-9A-Fa-f]{1,16}"))),
}


@lru_cache(maxsize=1024)
def text_type(size: int) -> TextType:
    return TextType(size)


@lru_cache(maxsize=1024)
def _number_type(digits: int, scale: int, signed: bool) -> DecimalType:
    return DecimalType(digits, digits, scale, signed)


def read_literal(word: str, written: str) -> Literal | None:
    """The literal that a token is, if any. Raises `ValueError`, with the cause, for a bad one."""
    if quoted := _QUOTED.match(written):
        prefix, quote, rest = quoted.groups()
        if rest.count(quote) % 2 == 0:
            raise ValueError("this literal has no closing quote")
        return _quoted(prefix.upper(), rest[:-1].replace(quote * 2, quote))
    if not word[-1:].isdigit() or not (found := _NUMBER.fullmatch(word)):
        return None
    sign, whole, fraction, exponent = found.groups("")
    digits, scale = len(whole) + len(fraction), len(fraction)
    if digits > _MAX_DIGITS:
        raise ValueError(f"a number cannot have more than {_MAX_DIGITS} digits")
    if exponent:
        if len(exponent) > _MAX_DIGITS or abs(int(exponent)) > _MAX_EXPONENT:
            raise ValueError(f"an exponent must be from -{_MAX_EXPONENT} to {_MAX_EXPONENT}")
        scale -= int(exponent)
    return Number, _number_type(digits, scale, bool(sign)), Decimal(word) if fraction else int(word)


def _quoted(prefix: str, content: str) -> Literal:
    if prefix in _BASED:
        base, digits = _BASED[prefix]
        if not digits.fullmatch(content):
            raise ValueError(f"this literal needs digits in base {base}, for at most 64 bits")
        return number_literal(int(content, base))
    if prefix.endswith("X"):
        try:
            return text_literal(bytes.fromhex(content))
        except ValueError:
            raise ValueError("a hexadecimal literal needs pairs of hexadecimal digits") from None
    # GnuCOBOL reads an empty literal as one space.
    return text_literal(encode(content + "\0" * (prefix == "Z") or " "))


def encode(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "surrogatepass")


def decode(value: bytes) -> str:
    return value.decode("utf-8", "surrogateescape")


def text_literal(value: bytes) -> Literal:
    return Text, text_type(len(value)), value


def number_literal(value: int | Decimal) -> Literal:
    _, digits, exponent = Decimal(value).as_tuple()
    return Number, _number_type(len(digits), -int(exponent), value < 0), value


def place_literal(span: Span, literal: Literal) -> Expression:
    kind, type_, value = literal
    return kind(span, type_, value)


def number(span: Span, value: int) -> Number:
    return Number(span, _number_type(len(str(abs(value))), 0, value < 0), value)


def text(span: Span, value: str) -> Expression:
    return place_literal(span, text_literal(encode(value)))


def as_text(value: Expression) -> Expression:
    """A value where characters are wanted: ZERO and NULL are as many as it takes."""
    if value.type is ADDRESS and type(value) is Number:
        return Fill(value.span, TEXT, b"\0")
    return Fill(value.span, TEXT, b"0") if value.type is ZERO_TYPE else value


def suited(value: Expression, other: Type) -> Expression:
    """A value as it is to be assigned to one of another type."""
    if value.type is ZERO_TYPE and isinstance(other, TextType | RecordType):
        return as_text(value)
    return value
