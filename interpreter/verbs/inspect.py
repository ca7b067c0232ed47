"""INSPECT. Its phrases take their turns over the whole text, and none reuses a character."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from cognir.interpreter import decimals
from cognir.interpreter.addressing import place_of
from cognir.interpreter.conditions import plain
from cognir.interpreter.decimals import Bytes
from cognir.interpreter.memory import repeat
from cognir.interpreter.outcome import Fault
from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs.operands import Verb, phrases, required
from cognir.metamodel.nodes import Expression, Fill, Intrinsic, Operand
from cognir.metamodel.types import DecimalType, Usage

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

Matcher = Callable[[Bytes, bytearray], tuple[list[int], int]]
"""From a text and the characters that are taken, to where a phrase matches, and how long it is."""

_MODES = ("characters", "all", "leading", "trailing", "first")
# Matching goes a character at a time, where copying does not.
_COST_OF_A_MATCH = 256


def _region(
    compiler: "Compiler", rest: dict[str, Expression]
) -> Callable[[Bytes], tuple[int, int]]:
    before, after = (
        compiler.text(rest[role]) if role in rest else None for role in ("before", "after")
    )

    def region(text: Bytes) -> tuple[int, int]:
        start, stop = 0, len(text)
        if after:
            found = text.find(mark := after())
            start = found + len(mark) if found >= 0 else stop
        if before and (found := text.find(before(), start)) >= 0:
            stop = found
        return start, stop

    return region


def _matcher(compiler: "Compiler", phrase: Operand, rest: dict[str, Expression]) -> Matcher:
    region, mode = _region(compiler, rest), phrase.role
    pattern = compiler.text(phrase.value) if phrase.value else lambda: b""

    def match(text: Bytes, taken: bytearray) -> tuple[list[int], int]:
        (start, stop), wanted = region(text), pattern()
        size, places = len(wanted) or 1, []
        at = stop - size if mode == "trailing" else start
        while start <= at <= stop - size:
            if mode in ("all", "first") and (at := text.find(wanted, at, stop)) < 0:
                break
            if text.startswith(wanted, at) and taken.find(1, at, at + size) < 0:
                places.append(at)
                taken[at : at + size] = b"\1" * size
                at += -size if mode == "trailing" else size
                if mode == "first":
                    break
            elif mode in ("leading", "trailing"):
                break
            else:
                at += 1
        compiler.machine.work(len(places) * _COST_OF_A_MATCH)
        return places, size

    return match


def _signed_type(subject: Expression) -> DecimalType | None:
    match subject.type:
        case DecimalType(signed=True, usage=Usage.DISPLAY) as type_:
            return type_
    return None


def _tallying(compiler: "Compiler", node: Intrinsic) -> Thunk:
    subject = required(node, "text")
    text = compiler.text(subject) if _signed_type(subject) else compiler.raw(subject)
    counts = []
    for phrase, rest in phrases(node, "counter", *_MODES):
        if phrase.role == "counter" and phrase.value:
            counter = compiler.number(phrase.value), compiler.number_writer(phrase.value)
        else:
            counts.append((_matcher(compiler, phrase, rest), *counter))

    def tally() -> None:
        data = text()
        taken = bytearray(len(data))
        for match, get, put in counts:
            put(get() + len(match(data, taken)[0]))

    return tally


def _updating(compiler: "Compiler", node: Intrinsic, change: Callable[[Bytes], Bytes]) -> Thunk:
    """Changes the subject's characters, and leaves its sign."""
    subject = required(node, "text")
    extent, signed = place_of(compiler, subject).extent(), _signed_type(subject)

    def update() -> None:
        block, start, stop = extent()
        if signed:
            negative, digits = decimals.split_sign(signed, block[start:stop])
            block[start:stop] = decimals.join_sign(signed, negative, change(digits))
        else:
            block[start:stop] = change(block[start:stop])

    return update


def _replacement(compiler: "Compiler", node: Expression) -> Callable[[int], bytes]:
    text, is_fill = compiler.text(node), type(plain(node)) is Fill

    def of_size(size: int) -> bytes:
        data = bytes(text())
        if len(data) != size and not is_fill:
            raise Fault(f"INSPECT cannot replace {size} characters by {len(data)}")
        return repeat(data, size) if size else b""

    return of_size


def _replacing(compiler: "Compiler", node: Intrinsic) -> Thunk:
    changes = [
        (_matcher(compiler, phrase, rest), _replacement(compiler, rest["by"]))
        for phrase, rest in phrases(node, *_MODES)
    ]

    def replace(text: Bytes) -> Bytes:
        result, taken = bytearray(text), bytearray(len(text))
        for match, replacement in changes:
            places, size = match(text, taken)
            new = replacement(size)
            for at in places:
                result[at : at + size] = new
        return result

    return _updating(compiler, node, replace)


def _converting(compiler: "Compiler", node: Intrinsic) -> Thunk:
    region = _region(compiler, {o.role: o.value for o in node.operands if o.value})
    old, new = compiler.text(required(node, "from")), _replacement(compiler, required(node, "to"))

    def convert(text: Bytes) -> Bytes:
        (start, stop), characters = region(text), old()
        # Backwards, so that the first mention of a character is the one that counts.
        table = bytes.maketrans(characters[::-1], new(len(characters))[::-1])
        return text[:start] + text[start:stop].translate(table) + text[stop:]

    return _updating(compiler, node, convert)


VERBS: dict[str, Verb] = {
    "INSPECT-TALLYING": _tallying,
    "INSPECT-REPLACING": _replacing,
    "INSPECT-CONVERTING": _converting,
}
