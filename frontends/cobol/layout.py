"""Gives each item of a record its type and its offset, as GnuCOBOL does."""

from cognir.frontends.cobol.literals import as_text, suited, text_type
from cognir.frontends.cobol.pictures import MAX_EDITED, MAX_SIZE, PLAIN_USAGES, elementary_type
from cognir.frontends.cobol.program import Item, Program
from cognir.frontends.reporter import Reporter
from cognir.metamodel.nodes import Declare, Expression, Fill, Statement, Text
from cognir.metamodel.symbols import Origin, Storage, SymbolKind
from cognir.metamodel.types import (
    TEXT,
    UNKNOWN,
    DecimalType,
    EditedType,
    FloatType,
    PointerType,
    RecordType,
    TextType,
    Type,
    Usage,
    array_of,
)

_UNBOUNDED = 999_999_999  # bytes, as in IBM's compiler
_ALIGNED_USAGES = (Usage.BINARY, Usage.NATIVE, Usage.COMPACT)


class Layout:
    """If `loose`, an item needs no picture, as in a report or on a screen."""

    def __init__(self, program: Program, reporter: Reporter, loose: bool) -> None:
        self.program, self.reporter, self.loose = program, reporter, loose

    def measure(self, item: Item) -> None:
        """Give an item its type before the rest of its record is read."""
        self._place(item, 0)

    def finish(self, record: Item) -> None:
        """Lay a record out, and declare it with its values."""
        self._place(record, 0)
        symbol = record.symbol
        if (
            symbol.kind is SymbolKind.VARIABLE
            and symbol.storage is not Storage.BASED
            and symbol.origin is not Origin.LIBRARY
            and not symbol.overlays
        ):
            has_values = symbol.storage is not Storage.EXTERNAL
            value = first_value(record) if has_values and record.value else None
            self.program.declares.append(Declare(record.span, symbol, value))
            if has_values and record.children:
                _declare_values(record.children, self.program.declares)

    def _place(self, item: Item, start: int) -> int:
        """Type an item that could start so far into its record. Gives its alignment."""
        if item.children:
            type_: Type = self._group(item, item.children, start)
            alignment = type_.alignment if isinstance(type_, RecordType) else 1
        else:
            type_ = self._elementary(item)
            alignment = _alignment(type_) if item.synchronized else 1
        if item.occurs:
            length = item.occurs.length
            if length is None:
                length = _UNBOUNDED // (type_.size or 1)
            type_ = array_of(type_, length, 1)
        if type_.size > MAX_SIZE:
            self.reporter.error(item.span, f"an item cannot be larger than {MAX_SIZE:,} bytes")
            type_ = UNKNOWN
        item.symbol.type = type_
        return alignment

    def _group(self, group: Item, children: list[Item], start: int) -> RecordType:
        size, widest = 0, 1
        for child in children:
            symbol = child.symbol
            offset = symbol.overlays.offset if symbol.overlays else size
            alignment = self._place(child, start + offset)
            if child.children:
                widest = alignment  # what came before a group no longer counts
            elif alignment > 1 and not symbol.overlays:
                widest = max(widest, alignment)
                offset += -(start + offset) % alignment
            symbol.offset = offset
            if offset + symbol.type.size > size:
                size = offset + symbol.type.size
        if group.occurs and group.occurs.length != 1:
            # The slack that aligns the next occurrence goes before the last elementary item.
            slack, last = -size % widest, children[-1]
            while last.children:
                last = last.children[-1]
            size += slack
            last.symbol.offset += 0 if last.symbol.overlays else slack
        return RecordType(size, group.symbol.name, [child.symbol for child in children], widest)

    def _elementary(self, item: Item) -> Type:
        if item.picture or item.usage in PLAIN_USAGES:
            style = self.program.special.style
            try:
                return elementary_type(
                    item.picture, item.usage, item.sign, item.justified, item.blank_when_zero, style
                )
            except ValueError as error:
                self.reporter.error(item.span, str(error))
        elif isinstance(item.value, Text):
            return item.value.type
        elif not (self.loose or self.program.group.incomplete):
            self.reporter.error(item.span, f"{item.symbol.name or 'FILLER'} needs a PICTURE")
        return UNKNOWN


def _alignment(type_: Type) -> int:
    is_binary = isinstance(type_, DecimalType) and type_.usage in _ALIGNED_USAGES
    if is_binary or isinstance(type_, FloatType | PointerType):
        return type_.size if type_.size in (2, 4, 8, 16) else 1
    return 1


def _declare_values(items: list[Item], declares: list[Statement]) -> None:
    for item in items:
        if not item.symbol.overlays:
            if item.value:
                declares.append(Declare(item.span, item.symbol, first_value(item)))
            if item.children:
                _declare_values(item.children, declares)


def first_value(item: Item) -> Expression | None:
    """Unlike MOVE, VALUE neither edits nor justifies a text, and it takes ZERO for a text."""
    value, type_ = item.value, item.element_type
    if type(value) is not Text:
        if value and isinstance(type_, EditedType) and not type_.blank_when_zero:
            return as_text(value)
        return value and suited(value, type_)
    if isinstance(type_, EditedType) or (isinstance(type_, TextType) and type_.picture):
        return Fill(value.span, TEXT, value.value.ljust(type_.size))
    if isinstance(type_, TextType) and type_.justified and type_.size <= MAX_EDITED:
        return Text(value.span, text_type(type_.size), value.value.ljust(type_.size)[: type_.size])
    return value
