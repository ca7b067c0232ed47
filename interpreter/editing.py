"""Laying numbers and text out by a picture, and reading such a number back."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from cognir.interpreter.decimals import SWAP_POINT_AND_COMMA, Bytes
from cognir.interpreter.exact import Exact, scaled, unscaled
from cognir.metamodel.types import EditedType

_INSERTED = {",": ",", "B": " ", "0": "0", "/": "/"}
# What each prints for a number that is not negative, and for one that is.
_SIGNS = {"+": "+-", "-": " -", "$": "$$", "CR": ("  ", "CR"), "DB": ("  ", "DB")}


@cache
def editor(type_: EditedType) -> Callable[[Any], Bytes]:
    symbols = re.findall("CR|DB|[^P]", type_.picture)
    floating = next((symbol for symbol in "+-$" if symbols.count(symbol) > 1), None)
    # The first of a floating string holds no digit.
    first_floating = symbols.index(floating) if floating else None
    pad = "*" if "*" in symbols else " "
    sign_leads = symbols[0] in "+-$"
    sign_trails = symbols[-1] in "+-" and symbols[-1] != floating
    modulus = 10**type_.digits
    blank_zero = type_.blank_when_zero or "9" not in symbols
    zero = "".join("." if s + pad == ".*" else pad * len(s) for s in symbols if s != "V")

    @cache
    def layout(length: int, negative: bool, significant: bool) -> str:
        """For a number of so many digits, with `{}` for each."""
        out: list[str] = []
        supply = iter(["0"] * (type_.digits - length) + ["{}"] * length)
        suppressing = False
        for position, symbol in enumerate(symbols):
            if position == first_floating:
                text = _SIGNS[symbol][negative] if significant else " "
                starts, suppressing = False, True
            elif symbol in ("9", "Z", "*", floating):
                text, suppressing = next(supply, "0"), True
                starts = symbol == "9" or text != "0"
                text = text if starts or significant else pad
            elif symbol in _INSERTED:
                text = pad if suppressing and not significant else _INSERTED[symbol]
                starts = False
            elif symbol in _SIGNS:
                text, starts = _SIGNS[symbol][negative], False
            else:
                text, starts = "." * (symbol == "."), True
            if starts and not significant:
                significant = True
                if floating and out:
                    out[-1] = _SIGNS[floating][negative]
            out.append(text)
        return "".join(out)

    def edit(value: Any) -> Bytes:
        lost, magnitude = divmod(abs(scaled(value, type_.scale)), modulus)
        # As in GnuCOBOL, a digit that is lost under a sign or currency still counts as significant.
        lost_before = sign_leads and lost % 10 > 0
        lost_after = sign_trails and abs(scaled(value, type_.scale + 1)) % 10 > 0
        is_zero = not (magnitude or lost_before or lost_after)
        if not (is_zero and blank_zero):
            digits = str(magnitude or "")
            text = layout(len(digits), value < 0 and not is_zero, lost_before).format(*digits)
        else:
            text = " " * type_.size if type_.blank_when_zero else zero
        data = text.replace("$", type_.currency).encode("utf-8", "surrogateescape")
        data = data.translate(SWAP_POINT_AND_COMMA) if type_.decimal_comma else data
        return data[: type_.size].ljust(type_.size)

    return edit


def read_edited(type_: EditedType, data: Bytes) -> Exact:
    printed = type_.picture.replace("V", "").replace("P", "")
    digits = bytes(b for b, s in zip(data, printed, strict=False) if s != "0" and 48 <= b <= 57)
    units = int(digits or b"0")
    negative = b"-" in data or data.endswith((b"CR", b"DB"))
    return unscaled(-units if negative else units, type_.scale)


def edit_text(picture: str, data: Bytes) -> Bytes:
    supply = iter(data)
    return bytes(ord(_INSERTED[s]) if s in _INSERTED else next(supply, ord(" ")) for s in picture)
