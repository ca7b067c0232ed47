"""STRING and UNSTRING."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import TYPE_CHECKING

from cognir.interpreter.addressing import long_size, part_reader, place_of, size_of
from cognir.interpreter.decimals import Bytes
from cognir.interpreter.memory import read_enough
from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs.operands import Verb, every, optional, phrases, required
from cognir.metamodel.nodes import Intrinsic
from cognir.metamodel.types import DecimalType

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

_OUTCOMES = ("not_overflow",), ("overflow",)


def _string(compiler: "Compiler", node: Intrinsic) -> Thunk:
    sources = [
        (
            compiler.raw(operand.value),
            compiler.raw(rest["delimiter"]) if "delimiter" in rest else None,
        )
        for operand, rest in phrases(node, "value")
        if operand.value
    ]
    target = place_of(compiler, required(node, "into")).extent(in_part=True)
    pointer = optional(node, "pointer")
    get_pointer = compiler.integer(pointer) if pointer else lambda: 1
    set_pointer = compiler.number_writer(pointer) if pointer else None

    def string() -> tuple[str]:
        block, start, stop = target()
        position = start + get_pointer() - 1
        if not start <= position < stop:
            return _OUTCOMES[True]
        data = bytearray()
        for value, delimiter in sources:
            text = value()
            data += text.partition(mark)[0] if delimiter and (mark := delimiter()) else text
        end = min(position + len(data), stop)
        block[position:end] = data[: end - position]
        if set_pointer:
            set_pointer(end - start + 1)
        return _OUTCOMES[len(data) > end - position]

    return string


@lru_cache(maxsize=256)
def _finder(*delimiters: tuple[bytes, bool]) -> re.Pattern[bytes]:
    choices = (b"(%s)%s" % (re.escape(text), b"++" * is_all) for text, is_all in delimiters if text)
    return re.compile(b"|".join(choices) or b"(?!)")


def _rest_reader(
    compiler: "Compiler", node: Intrinsic
) -> Callable[[int, Sequence[tuple[bytes, bool]]], Bytes]:
    """Gives the source from an offset on. Of a long one, it is a little more than will be used."""
    source, receivers = required(node, "text"), every(node, "into")
    if not long_size(source):
        whole = compiler.raw(source)
        return lambda offset, _: whole()[offset:]
    read = part_reader(compiler, source)
    room = sum(receiver.type.size or long_size(source) for receiver in receivers)

    def enough(offset: int, delimiters: Sequence[tuple[bytes, bool]]) -> Bytes:
        if not delimiters:
            return read(offset, room + 1)

        def holds_every_part(text: Bytes) -> bool:
            last = next(islice(_finder(*delimiters).finditer(text), len(receivers) - 1, None), None)
            longest = max(len(mark) for mark, _ in delimiters)
            return last is not None and last.end() + longest < len(text)

        return read_enough(partial(read, offset), holds_every_part)

    return enough


def _unstring(compiler: "Compiler", node: Intrinsic) -> Thunk:
    rest_of_source = _rest_reader(compiler, node)
    delimiters = [
        (compiler.raw(operand.value), operand.role == "all_delimiter")
        for operand in node.operands
        if operand.value and operand.role in ("delimiter", "all_delimiter")
    ]
    receivers = [
        (
            compiler.text_writer(operand.value),
            size_of(place_of(compiler, operand.value)),
            isinstance(operand.value.type, DecimalType) and operand.value.type.sign_separate,
            compiler.text_writer(rest["delimiter_in"]) if "delimiter_in" in rest else None,
            compiler.number_writer(rest["count_in"]) if "count_in" in rest else None,
        )
        for operand, rest in phrases(node, "into")
        if operand.value
    ]
    pointer, tally = optional(node, "pointer"), optional(node, "tallying")
    get_pointer = compiler.integer(pointer) if pointer else lambda: 1
    set_pointer = compiler.number_writer(pointer) if pointer else None
    counter = (compiler.integer(tally), compiler.number_writer(tally)) if tally else None

    def unstring() -> tuple[str]:
        marks, offset = [(bytes(mark()), is_all) for mark, is_all in delimiters], get_pointer() - 1
        if offset < 0 or not (text := rest_of_source(offset, marks)):
            return _OUTCOMES[True]
        search, position, filled = _finder(*marks).search, 0, 0
        for move, size, has_sign_byte, move_delimiter, set_count in receivers:
            if position >= len(text):
                break
            if found := search(text, position):
                end, following = found.span()
            else:
                end = following = (
                    len(text) if delimiters else min(position + size() - has_sign_byte, len(text))
                )
            move(text[position:end])
            if move_delimiter:
                move_delimiter(found[found.lastindex or 0] if found else b"")
            if set_count:
                set_count(end - position)
            position, filled = following, filled + 1
        if counter:
            counter[1](counter[0]() + filled)
        if set_pointer:
            set_pointer(offset + position + 1)
        return _OUTCOMES[position < len(text)]

    return unstring


VERBS: dict[str, Verb] = {"STRING": _string, "UNSTRING": _unstring}
