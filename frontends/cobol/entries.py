"""Data description entries, gathered by their level numbers into records."""

from dataclasses import replace

from cognir.frontends.cobol.clauses import CLAUSES, LEVELS, read_choices
from cognir.frontends.cobol.constants import read_constant
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.layout import Layout
from cognir.frontends.cobol.parser import Parser
from cognir.frontends.cobol.program import Choices, File, Item, Name
from cognir.frontends.cobol.replacing import check_size
from cognir.frontends.cobol.words import word_set
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.traversal import clone
from cognir.metamodel.types import BOOL, UNKNOWN, RecordType

_ALSO_NAMES = word_set("TYPE SAME LIKE ANY BASED VOLATILE BIT DOUBLE FLOAT NATIONAL TYPEDEF")
_NOT_NAMES = frozenset({".", *CLAUSES}) - _ALSO_NAMES
_LOOSE_CLAUSES = word_set("PIC PICTURE VALUE OCCURS USAGE SIGN JUST JUSTIFIED GLOBAL")
_LOOSE_WORDS = word_set("""
    AUTO BACKGROUND-COLOR BEEP BELL BLINK COL COLUMN ERASE FOREGROUND-COLOR FROM FULL GROUP
    HIGHLIGHT LINE LOWLIGHT NEXT PRESENT REQUIRED REVERSE-VIDEO SECURE SOURCE SUM TO TYPE UNDERLINE
    USING
""")
_FIELD = SymbolKind.FIELD


class Records:
    """Reads the entries of one section or file description.

    If `loose`, they describe a report or a screen, and only what gives a name its type is kept.
    """

    def __init__(
        self,
        p: Parser,
        storage: Storage,
        file: File | None = None,
        loose: bool = False,
        origin: Origin = Origin.DECLARED,
    ) -> None:
        self.p, self.storage, self.file, self.loose, self.origin = p, storage, file, loose, origin
        self.layout = Layout(p.program, p.reporter, loose)
        self.owner = file.item if file else None
        self._not_names = _NOT_NAMES | _LOOSE_WORDS if loose else _NOT_NAMES
        self._open: list[Item] = []  # the last entry and the groups that hold it
        self._last: Item | None = None

    def read(self) -> None:
        """entry..."""
        p = self.p
        while True:
            first = p.at
            level = LEVELS.get(word := p.words[first])
            try:
                if level:
                    p.at = first + 1
                    _READERS.get(level, Records._item)(self, first, level)
                elif word == ".":
                    p.at += 1
                elif word == "EXEC":
                    p.program.embedded.append(first)
                    p.skip_to(("END-EXEC",))
                    p.expect("END-EXEC")
                elif self._at_end():
                    break
                else:
                    raise p.expected("a level number")
            except Mistake as mistake:
                p.depth = 0
                p.report(mistake)
                p.at = max(p.at, first + bool(word))
                while p.word != "." and not self._at_next_entry():
                    p.at += 1
        self._close()

    def _at_end(self) -> bool:
        p = self.p
        return p.word in _ENDS or p.peek() in ("SECTION", "DIVISION")

    def _at_next_entry(self) -> bool:
        p = self.p
        return self._at_end() or (p.word in LEVELS and p.tokens.starts_line(p.at))

    def _close(self) -> None:
        if self._open:
            record = self._open[0]
            self.layout.finish(record)
            self._open.clear()
            if record.symbol.kind is SymbolKind.TYPE:
                self._hide(record)
                self._last = None

    def _hide(self, item: Item) -> None:
        """A type's fields are reached only in the items of that type."""
        for inner in (*(item.children or ()), *(item.conditions or ())):
            self._hide(inner)
            if inner.symbol.name:
                self.p.program.forget(inner)

    def _end_entry(self) -> None:
        p = self.p
        if not p.accept("."):
            if not self._at_next_entry():
                raise p.expected("a clause or a period")
            p.reporter.warning(p.spans[p.at - 1], "this entry should end with a period")

    def _item(self, first: int, level: int) -> None:
        """level [name | FILLER] [clause]... ."""
        p, open_ = self.p, self._open
        words = p.words
        name, span = words[first + 1], p.spans[first + 1]
        if name in self._not_names:
            name, span = "", p.spans[first]
        elif name == "FILLER":
            name, p.at = "", first + 2
        elif p.name() and words[first + 2] == "CONSTANT":
            p.at = first + 1
            return self._constant(first, level)
        if level in (1, 77):
            item = self._record(span, name, level)
        else:
            if not open_ or open_[0].level == 77:
                # A copybook's fields, where the record that holds them is not in sight.
                unnamed = self._record(span, "", 1)
                unnamed.symbol.origin = Origin.GENERATED
                open_.append(unnamed)
            while open_[-1].level >= level:
                open_.pop()
            item = self._field(span, name, level, open_[-1])
        open_.append(item)
        self._last = item
        while (word := words[p.at]) != ".":
            clause = CLAUSES.get(word)
            if self.loose and not (clause and word in _LOOSE_CLAUSES) and not self._at_end():
                p.at += 1
            elif clause:
                p.at += 1
                clause(p, item)
            else:
                break
        item.span = p.span(first)
        if item.model:
            self._copy(item.model, item)
        return self._end_entry()

    def _record(self, span: Span, name: str, level: int) -> Item:
        self._close()
        symbol = Symbol(span, name, SymbolKind.VARIABLE, UNKNOWN, self.storage, self.origin)
        item = self.p.program.enter(Item(symbol, level, span, self.owner))
        if file := self.file:
            item.file = file
            holder = file.shares or file
            if holder.area:
                symbol.overlays = holder.area
            holder.area = holder.area or symbol
            file.records.append(item)
        return item

    def _field(self, span: Span, name: str, level: int, group: Item) -> Item:
        symbol = Symbol(span, name, _FIELD, UNKNOWN, Storage.NONE, self.origin, 0, group.symbol)
        item = Item(symbol, level, span, group, None, group.tables, "", group.usage, group.sign)
        if group.children:
            group.children.append(item)
        else:
            group.children = [item]
            if group.picture:
                message = (
                    f"{group.symbol.name or 'FILLER'} holds fields, so it cannot have a PICTURE"
                )
                self.p.reporter.error(group.span, message)
        return self.p.program.enter(item)

    def _copy(self, model: Item, item: Item) -> None:
        """Give an item the description of another, with fields and conditions of its own."""
        program = self.p.program
        check_size(
            20 * len(program.scope.symbols), program.group.options.max_file_tokens, item.span
        )
        self.p.descend()
        item.picture, item.usage, item.sign = model.picture, model.usage, model.sign
        item.justified, item.blank_when_zero = model.justified, model.blank_when_zero
        item.synchronized = model.synchronized
        item.value = item.value or (model.value and clone(model.value))
        for condition in model.conditions or ():
            self._add_condition(condition.span, condition.symbol.name, item, condition.choices)
        copies = {}
        for child in model.children or ():
            copy = self._field(child.symbol.span, child.symbol.name, child.level, item)
            copies[child.symbol] = copy.symbol
            copy.symbol.overlays = child.symbol.overlays and copies.get(child.symbol.overlays)
            if child.occurs:
                copy.occurs, copy.tables = replace(child.occurs), (*copy.tables, copy)
                if child.occurs.depending:
                    program.counted.append(copy)
            self._copy(child, copy)
        self.p.depth -= 1

    def _condition(self, first: int, level: int) -> None:
        """88 name VALUE ... ."""
        p = self.p
        span, name = p.spans[p.at], p.name()
        if not self._last:
            if not p.program.group.incomplete:
                raise Mistake(span, "a condition name needs an item before it")
            self._last = p.program.missing(Name(span, "FILLER"))
        condition = self._add_condition(span, name, self._last, None)
        condition.choices = read_choices(p)
        self._end_entry()

    def _add_condition(self, span: Span, name: str, item: Item, choices: Choices | None) -> Item:
        symbol = Symbol(
            span, name, SymbolKind.CONDITION, BOOL, origin=self.origin, parent=item.symbol
        )
        condition = Item(symbol, 88, span, item, choices=choices)
        item.conditions = item.conditions or []
        item.conditions.append(condition)
        return self.p.program.enter(condition)

    def _constant(self, first: int, level: int) -> None:
        """78 name VALUE expression . | 01 name CONSTANT [GLOBAL] {[AS] expression | FROM name} ."""
        p = self.p
        span, name = p.spans[p.at], p.name()
        start = p.at
        p.skip("CONSTANT", "IS", "GLOBAL", "VALUE", "AS", "FROM")
        is_global = "GLOBAL" in p.words[start : p.at]
        # Level 78 takes its operators from left to right.
        literal = read_constant(p, ranked=level != 78)
        p.program.constant(span, name, literal, is_global)
        self._end_entry()

    def _renames(self, first: int, level: int) -> None:
        """66 name RENAMES name [THRU name] ."""
        p = self.p
        span, name = p.spans[p.at], p.name()
        p.expect("RENAMES")
        record = self._last and self._last.record
        self._close()
        if not record:
            raise Mistake(span, "RENAMES needs a record before it")
        start = end = self._renamed(record)
        if p.accept_any("THRU", "THROUGH"):
            end = self._renamed(record)
        offset = start.symbol.displacement
        size = end.symbol.displacement + end.symbol.type.size - offset
        if size < 0 or start.tables or end.tables:
            raise Mistake(p.span(first), "RENAMES needs items in order, and outside any table")
        type_ = start.element_type if end is start else RecordType(size, name, [])
        symbol = Symbol(span, name, _FIELD, type_, offset=offset, parent=record.symbol)
        symbol.overlays = start.symbol
        self._last = p.program.enter(Item(symbol, level, p.span(first), record))
        self._end_entry()

    def _renamed(self, record: Item) -> Item:
        name = self.p.qualified_name()
        for item in self.p.program.find(name, record):
            if item.record is record and item.is_data:
                return item
        raise Mistake(name.span, f"{name.word} is not in the record before this entry")


_READERS = {66: Records._renames, 78: Records._constant, 88: Records._condition}
_ENDS = word_set("FD SD RD CD END PROGRAM-ID FUNCTION-ID") | {""}
