"""Giving every item of a record or table a value, however long the table is."""

from collections.abc import Callable, Iterable, Iterator

from cognir.interpreter import codecs
from cognir.interpreter.memory import LARGEST_PLAIN_BLOCK, Block, fill, repeat
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.types import ArrayType, DecimalType, EditedType, RecordType, TextType, Type

Stroke = tuple[int, int, bytes]
"""A start, a stop, and a pattern to repeat between them."""

Choice = Callable[[Symbol | None, Type], bytes | None]
"""An item's pattern. None leaves an elementary item alone, and goes on to a record's fields."""


def blank(type_: Type) -> bytes | None:
    if isinstance(type_, DecimalType | EditedType):
        return bytes(codecs.encoder(type_)(0))
    if isinstance(type_, TextType):
        return b"\0 " if type_.national else b" "
    return None if isinstance(type_, RecordType) else b"\0"


def strokes(symbol: Symbol | None, type_: Type, choose: Choice, at: int = 0) -> Iterator[Stroke]:
    if isinstance(type_, ArrayType):
        yield from _table_strokes(symbol, type_, choose, at)
    elif (pattern := choose(symbol, type_)) is not None:
        yield at, at + type_.size, pattern
    elif isinstance(type_, RecordType):
        for field in type_.fields:
            if not field.overlays:
                yield from strokes(field, field.type, choose, at + field.offset)


def _table_strokes(
    symbol: Symbol | None, table: ArrayType, choose: Choice, at: int
) -> Iterator[Stroke]:
    stride = table.element.size
    first = list(strokes(symbol, table.element, choose))
    if not (first and stride):
        return
    is_whole = sum(stop - start for start, stop, _ in first) == stride
    patterns = {pattern for _, _, pattern in first}
    if patterns == {b"\0"} or (is_whole and len(first) == 1 and not stride % len(first[0][2])):
        yield at, at + table.size, first[0][2]
    elif is_whole and stride <= LARGEST_PLAIN_BLOCK:
        yield at, at + table.size, b"".join(repeat(p, stop - start) for start, stop, p in first)
    else:
        for element in range(at, at + table.size, stride):
            yield from ((element + start, element + stop, p) for start, stop, p in first)


def joined(all_strokes: list[Stroke]) -> list[Stroke]:
    """The same picture, in which strokes that touch are one, and each pattern is written out."""
    runs: list[tuple[int, bytearray]] = []
    for start, stop, pattern in all_strokes:
        if not runs or runs[-1][0] + len(runs[-1][1]) != start:
            runs.append((start, bytearray()))
        runs[-1][1].extend(repeat(pattern, stop - start))
    return [(start, start + len(image), bytes(image)) for start, image in runs]


def paint(
    block: Block, offset: int, all_strokes: Iterable[Stroke], spend: Callable[[int], None]
) -> None:
    for start, stop, pattern in all_strokes:
        spend(1)
        fill(block, offset + start, offset + stop, pattern)
