"""From PICTURE, USAGE and their companions to a type."""

import re
from functools import lru_cache
from typing import NamedTuple

from cognir.metamodel.types import (
    ADDRESS,
    DOUBLE,
    FLOAT,
    UNKNOWN,
    DecimalType,
    EditedType,
    TextType,
    Type,
    Usage,
)

INDEX = DecimalType(4, 9, signed=True, usage=Usage.NATIVE)
MAX_SIZE = 2**31 - 1


def _spelled(table: dict[str, Usage]) -> dict[str, Usage]:
    return table | {word.replace("COMP", "COMPUTATIONAL"): each for word, each in table.items()}


def _native(size: int, signed: bool) -> DecimalType:
    return DecimalType(size, {1: 3, 2: 5, 4: 10, 8: 20}[size], 0, signed, Usage.NATIVE)


PICTURED_USAGES = _spelled({
    "DISPLAY": Usage.DISPLAY, "DISPLAY-1": Usage.DISPLAY, "NATIONAL": Usage.DISPLAY,
    "UTF-8": Usage.DISPLAY, "BIT": Usage.DISPLAY,
    "BINARY": Usage.BINARY, "COMP": Usage.BINARY, "COMP-4": Usage.BINARY, "COMP-0": Usage.BINARY,
    "PACKED-DECIMAL": Usage.PACKED, "COMP-3": Usage.PACKED, "COMP-6": Usage.UNSIGNED_PACKED,
    "COMP-5": Usage.NATIVE, "COMP-X": Usage.COMPACT, "COMP-N": Usage.COMPACT,
})  # fmt: skip
BINARY_SIZES = {
    "BINARY-CHAR": 1, "BINARY-SHORT": 2, "BINARY-LONG": 4, "BINARY-INT": 4, "BINARY-DOUBLE": 8,
    "BINARY-LONG-LONG": 8, "BINARY-C-LONG": 8,
    "SIGNED-SHORT": 2, "SIGNED-INT": 4, "SIGNED-LONG": 8,
    "UNSIGNED-SHORT": 2, "UNSIGNED-INT": 4, "UNSIGNED-LONG": 8,
}  # fmt: skip
PLAIN_USAGES: dict[str, Type] = {
    **{word: _native(size, not word.startswith("UN")) for word, size in BINARY_SIZES.items()},
    **{f"{word} UNSIGNED": _native(size, False) for word, size in BINARY_SIZES.items()},
    **dict.fromkeys(("COMP-1", "COMPUTATIONAL-1", "FLOAT-SHORT", "FLOAT"), FLOAT),
    **dict.fromkeys(("COMP-2", "COMPUTATIONAL-2", "FLOAT-LONG", "DOUBLE"), DOUBLE),
    **dict.fromkeys(("POINTER", "POINTER-32", "PROGRAM-POINTER", "PROCEDURE-POINTER"), ADDRESS),
    **dict.fromkeys(("FUNCTION-POINTER", "OBJECT"), ADDRESS),
    **dict.fromkeys(("FLOAT-DECIMAL-16", "FLOAT-DECIMAL-34", "SQL", "ANY"), UNKNOWN),
    "INDEX": INDEX,
}

_RUN = re.compile(r"(CR|DB|[^()])(?:\(0*([1-9][0-9]{0,9})\))?")
_MAX_DIGITS = 38
MAX_EDITED = 65_535
_DIGITS_IN_BYTES = (2, 4, 7, 9, 12, 14, 16, 18)


class Style(NamedTuple):
    """What the SPECIAL-NAMES paragraph says of pictures."""

    decimal_comma: bool = False
    currency_symbol: str = "$"
    currency: str = "$"


@lru_cache(maxsize=4096)
def elementary_type(
    picture: str, usage: str, sign: str, justified: bool, blank_when_zero: bool, style: Style
) -> Type:
    """`sign` holds the words of the SIGN clause. Raises `ValueError` with the cause."""
    if usage in PLAIN_USAGES:
        return PLAIN_USAGES[usage]
    runs = _runs(picture, style)
    counts = dict.fromkeys((symbol for symbol, _ in runs), 0)
    for symbol, count in runs:
        counts[symbol] += count
    symbols, size = set(counts), sum(counts.values())
    storage = PICTURED_USAGES[usage or "DISPLAY"]
    if size > MAX_SIZE:
        raise ValueError(f"an item cannot be larger than {MAX_SIZE:,} bytes")
    if symbols == {"X"} and storage in (Usage.NATIVE, Usage.COMPACT) and size <= 8:
        return _decimal("9" * _DIGITS_IN_BYTES[size - 1], storage, sign)
    if symbols <= set("9SVP") and not blank_when_zero:
        return _decimal(_written_out(runs), storage, sign)
    if symbols & set("XANGU1") and symbols <= set("XANGU19B0/"):
        if storage is not Usage.DISPLAY:
            raise ValueError(f"USAGE {usage} needs a numeric picture")
        national = bool(symbols & set("NG"))
        edited = _written_out(runs) if symbols & set("B0/") else ""
        return TextType(size * (1 + national), justified, symbols == {"A"}, national, edited)
    if symbols <= {*"9SVPZ*+-$.,B0/", "CR", "DB"}:
        if storage is not Usage.DISPLAY and not symbols <= set("9SVP"):
            raise ValueError(f"USAGE {usage} needs a numeric picture")
        return _edited(_written_out(runs).removeprefix("S"), blank_when_zero, style)
    if "E" in symbols and symbols <= set("9V.+-E"):
        return TextType(size - counts.get("V", 0))
    raise ValueError(f"{picture} is not a valid picture")


def _runs(picture: str, style: Style) -> list[tuple[str, int]]:
    if not picture or _RUN.sub("", picture):
        raise ValueError(f"{picture} is not a valid picture")
    spelling = {style.currency_symbol: "$"}
    if style.decimal_comma:
        spelling |= {",": ".", ".": ","}
    return [(spelling.get(mark, mark), int(count or 1)) for mark, count in _RUN.findall(picture)]


def _written_out(runs: list[tuple[str, int]]) -> str:
    if sum(count for _, count in runs) > MAX_EDITED:
        raise ValueError(f"only a picture of plain text can be longer than {MAX_EDITED:,}")
    return "".join(symbol * count for symbol, count in runs)


def _digits_and_scale(positions: str) -> tuple[int, int]:
    """`positions` has a 9 for each stored digit, with any V and P."""
    digits = positions.count("9")
    if positions.count("V") > 1:
        raise ValueError("a picture can have only one decimal point")
    if digits > _MAX_DIGITS:
        raise ValueError(f"a number cannot have more than {_MAX_DIGITS} digits")
    if positions.lstrip("V").startswith("P"):
        return digits, digits + positions.count("P")
    return digits, positions.partition("V")[2].count("9") - positions.count("P")


def _decimal(picture: str, usage: Usage, sign: str) -> DecimalType:
    signed = picture.startswith("S")
    digits, scale = _digits_and_scale(picture[signed:])
    if not (digits or (scale and usage is Usage.DISPLAY)) or "S" in picture[1:]:
        raise ValueError("a numeric picture needs a 9, and can have S only at its start")
    if usage is Usage.DISPLAY:
        leading, separate = signed and "LEADING" in sign, signed and "SEPARATE" in sign
        return DecimalType(digits + separate, digits, scale, signed, usage, leading, separate)
    if usage is Usage.UNSIGNED_PACKED and not signed:
        size = (digits + 1) // 2
    elif usage in (Usage.PACKED, Usage.UNSIGNED_PACKED):
        size, usage = digits // 2 + 1, Usage.PACKED
    elif usage is Usage.COMPACT:
        size = ((10**digits - 1).bit_length() + signed + 7) // 8
    else:
        size = next(
            size for size, most in ((1, 2), (2, 4), (4, 9), (8, 18), (16, 38)) if digits <= most
        )
    return DecimalType(size, digits, scale, signed, usage)


def _edited(picture: str, blank_when_zero: bool, style: Style) -> EditedType:
    positions = picture.replace(".", "V")
    for floating in "+-$":
        # The first of them holds the symbol itself, and the others hold digits.
        positions = positions.replace(floating, "", 1)
    digits, scale = _digits_and_scale(re.sub("[^9VP]", "", re.sub(r"[-+$Z*]", "9", positions)))
    size = len(picture) - picture.count("V") - picture.count("P")
    if not size or "S" in picture:
        raise ValueError("an edited picture needs a character, and can have S only at its start")
    return EditedType(
        size, picture, digits, scale, blank_when_zero, style.decimal_comma, style.currency
    )
