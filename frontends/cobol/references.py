"""Operands: literals, and data names with their qualifiers, subscripts and parts."""

from abc import ABC, abstractmethod

from cognir.frontends.cobol.building import PLACES, again, join, within
from cognir.frontends.cobol.cursor import Cursor, Mistake
from cognir.frontends.cobol.literals import (
    FIGURATIVES,
    Literal,
    as_text,
    number,
    place_literal,
    read_literal,
    text_literal,
    text_type,
)
from cognir.frontends.cobol.pictures import MAX_EDITED
from cognir.frontends.cobol.program import Item, Name, Program
from cognir.frontends.cobol.tokens import AREA_A, Tokens, is_word
from cognir.frontends.cobol.words import KEYWORDS, UNBRACKETED
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel.nodes import (
    Expression,
    Fill,
    Ident,
    Index,
    Member,
    Named,
    Number,
    Slice,
    Text,
)
from cognir.metamodel.operators import combine
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Symbol
from cognir.metamodel.types import BOOL, EXACT, TEXT, UNKNOWN, DecimalType

_SUFFIXES = frozenset({"(", "OF", "IN", "&"})
_ENDS_OF_START = UNBRACKETED | {":", ")"}
_MAX_SUBSCRIPTS = 16


class References(Cursor, ABC):
    """Reads operands, and resolves their names at once.

    Most operands are one token that was met before, so what each such token means is remembered.
    """

    def __init__(self, tokens: Tokens, reporter: Reporter, at: int, program: Program) -> None:
        super().__init__(tokens, reporter, at)
        self.program = program
        self.keywords = KEYWORDS
        self.depth = 0
        self.max_depth = program.group.options.max_nesting
        self.known_items: dict[str, tuple[Symbol, Symbol]] = {}
        self.known_literals: dict[str, Literal] = {}
        self.every: list[Expression] | None = None  # the ALL subscripts of a function's argument

    @abstractmethod
    def arithmetic(self, listed: bool = False) -> Expression:
        """An expression. One that is `listed` may have another straight after it."""

    @abstractmethod
    def special_value(self) -> Expression | None:
        """The operand that starts with a keyword, such as FUNCTION, if one is next."""

    def descend(self, levels: int = 1) -> None:
        self.depth += levels
        if self.depth > self.max_depth:
            raise self.too_deep()

    def too_deep(self) -> LimitExceeded:
        message = f"the program is nested more than {self.max_depth} deep (--max-nesting)"
        return LimitExceeded(self.spans[self.at], message)

    def at_operand(self) -> bool:
        word = self.words[self.at]
        if word in self.keywords:
            return False
        # Where a period is missing, a paragraph's name may follow a list of operands.
        return not (
            self.at_header()
            and self.tokens.column(self.at) in AREA_A
            and not (word in FIGURATIVES or word.isdigit())
            and not self.program.find(Name(self.spans[self.at], word))
        )

    def at_header(self) -> bool:
        """Whether a line starts here with what looks like the name of a paragraph or a section."""
        at = self.at
        return (
            self.words[at + 1] in (".", "SECTION", "DIVISION")
            and self.tokens.starts_line(at)
            and bool(is_word(self.words[at]))
        )

    def value(self) -> Expression:
        """identifier | literal | function"""
        at = self.at
        if self.words[at + 1] not in _SUFFIXES:
            if known := self.known_items.get(self.words[at]):
                self.at = at + 1
                span = self.spans[at]
                record, symbol = known
                if record is symbol:
                    return Ident(span, symbol.type, symbol)
                return Member(span, symbol.type, Ident(span, record.type, record), symbol)
            if literal := self.known_literals.get(self.texts[at]):
                self.at = at + 1
                kind, type_, value = literal
                return kind(self.spans[at], type_, value)
        if self.words[at] not in self.program.names or self.words[at + 1] == "&":
            if literal := self.literal():
                return place_literal(self.span(at), literal)
            if special := self.special_value():
                return special
        return self.reference(self.item(), at)

    def text_value(self) -> Expression:
        return as_text(self.value())

    def values(self) -> list[Expression]:
        found = [self.value()]
        while self.at_operand():
            found.append(self.value())
        return found

    def place(self) -> Expression:
        """An operand that is written to."""
        return self.changeable(self.value())

    def changeable(self, operand: Expression) -> Expression:
        if type(operand) not in PLACES:
            raise Mistake(operand.span, "this cannot be changed, as it is not a data item")
        return operand

    def place_or_table(self) -> Expression:
        """An operand, which may be a whole table."""
        first = self.at
        if self.word not in self.program.names:
            return self.value()
        item = self.item()
        if item.occurs and len(item.tables) == 1 and self.word != "(":
            return self.locate(self.span(first), item, [])
        return self.reference(item, first)

    def places(self) -> list[Expression]:
        found = [self.place()]
        while self.at_operand():
            found.append(self.place())
        return found

    def literal(self) -> Literal | None:
        """[ALL] literal [& literal]... | figurative"""
        first = self.at
        repeats = self.accept("ALL")
        if not (found := self._one_literal(constants=repeats or self.peek() == "&")):
            self.at = first
            return None
        while self.accept("&"):
            more = self._one_literal(constants=True)
            if not more or Number in (found[0], more[0]):
                raise Mistake(self.span(first), "& joins only literals of text")
            found = text_literal(found[2] + more[2])
            if found[1].size > MAX_EDITED:
                raise Mistake(self.span(first), f"& cannot join more than {MAX_EDITED:,} bytes")
        if repeats and found[0] is Text:
            return Fill, TEXT, found[2]
        if repeats and found[0] is Number and found[2]:
            return Fill, TEXT, str(found[2]).encode()
        return found

    def _one_literal(self, constants: bool) -> Literal | None:
        word, written = self.words[self.at], self.texts[self.at]
        found = self.known_literals.get(written)
        if not found:
            try:
                found = FIGURATIVES.get(word) or read_literal(word, written)
            except ValueError as error:
                raise Mistake(self.spans[self.at], str(error)) from None
            if not found:
                return self._constant_literal() if constants else None
            found = self.known_literals[written] = self.program.special.figuratives.get(word, found)
        self.at += 1
        return found

    def _constant_literal(self) -> Literal | None:
        for item in self.program.find(Name(self.spans[self.at], self.word)):
            if item.literal:
                self.at += 1
                return item.literal
        return None

    def qualified_name(self) -> Name:
        """name [{OF | IN} name]..."""
        first, words = self.at, self.words
        word = words[first]
        if word not in self.program.names and (word in self.keywords or not is_word(word)):
            raise self.expected("a name or a value")
        self.at += 1
        if words[self.at] not in _SUFFIXES:
            return Name(self.spans[first], word)
        qualifiers = []
        while self.accept_any("OF", "IN"):
            qualifiers.append(self.name())
        return Name(self.span(first), word, tuple(qualifiers))

    def item(self) -> Item:
        return self.resolve(self.qualified_name())

    def resolve(self, name: Name) -> Item:
        found = self.program.find(name)
        if len(found) == 1:
            item = found[0]
            symbol = item.symbol
            if symbol.origin is Origin.MISSING:
                self.undeclared(name)
            elif not (name.qualifiers or item.tables) and item.is_data:
                self.known_items[name.word] = symbol.root, symbol
            return item
        if found:
            self.reporter.error(name.span, f"{name.word} is ambiguous; qualify it with OF")
            return found[0]
        self.undeclared(name)
        return self.program.missing(name)

    def variable(self, name: Name, holder: Item | None = None) -> Item:
        """A data item. Where the name is ambiguous, the one in `holder` is meant."""
        own = self.program.find(name, holder) if holder else []
        item = own[0] if len(own) == 1 else self.resolve(name)
        if not item.is_data:
            self.reporter.error(name.span, f"{name.word} is a {item.symbol.kind}, not a data item")
            return self.program.missing(name)
        return item

    def undeclared(self, name: Name) -> None:
        if not self.program.group.incomplete:
            written = " OF ".join((name.word, *name.qualifiers))
            self.reporter.error(name.span, f"{written} is not declared")

    def reference(self, item: Item, first: int) -> Expression:
        """The rest of an identifier, after its name: [( subscripts )] [( start : [length] )]"""
        if item.literal:
            span = self.span(first)
            value = place_literal(span, item.literal)
            return Named(span, value.type, item.symbol, value)
        subscripts = self.subscripts(item, first)
        return self.part(self.locate(self.span(first), item, subscripts), first)

    def subscripts(self, item: Item, first: int, needed: bool = True) -> list[Expression]:
        """[( {expression | ALL}... )]"""
        found: list[Expression] = []
        wanted = len(item.tables)
        # A missing copybook may have held the group that has the OCCURS clause.
        unknown = item.is_unknown
        if self.words[self.at] == "(" and (wanted or unknown) and not self.at_part():
            self.at += 1
            self.descend(wanted or 1)
            while not found or self.words[self.at] != ")":
                if self.every is not None and self.accept("ALL"):
                    self.every.append(number(self.spans[self.at - 1], 1))
                    found.append(self.every[-1])
                else:
                    found.append(self.arithmetic(listed=True))
            self.at += 1
            self.depth -= wanted or 1
            if len(found) > wanted:
                found = self._with_offsets(found)
            if unknown and len(found) > _MAX_SUBSCRIPTS:
                raise Mistake(self.span(first), f"there can be only {_MAX_SUBSCRIPTS} subscripts")
        if len(found) != wanted and not unknown and (needed or len(found) > wanted):
            count = f"{wanted} subscript{'s' * (wanted != 1)}"
            raise Mistake(self.span(first), f"{item.symbol.name} needs {count}")
        return found

    def _with_offsets(self, subscripts: list[Expression]) -> list[Expression]:
        """Reads `I +1` as one subscript."""
        joined = subscripts[:1]
        for each in subscripts[1:]:
            if type(each) is Number and isinstance(each.type, DecimalType) and each.type.signed:
                span = self.reporter.sources.join(joined[-1].span, each.span)
                joined.append(self.add_signed(span, joined.pop(), each))
            else:
                joined.append(each)
        return joined

    def add_signed(self, span: Span, left: Expression, right: Number) -> Expression:
        magnitude = number(right.span, abs(int(right.value)))
        if type(right.value) is not int:
            return combine(span, EXACT, "+", left, right)
        return combine(span, EXACT, "-" if right.value < 0 else "+", left, magnitude)

    def locate(self, span: Span, item: Item, subscripts: list[Expression]) -> Expression:
        """The place of an item. Short of subscripts, it is the first table that has none."""
        symbol = item.symbol
        if not item.is_data:
            raise Mistake(span, f"{symbol.name} is a {symbol.kind}, not a data item")
        holder = symbol.root
        place: Expression = Ident(span, holder.type, holder)
        for position, table in enumerate(item.tables):
            if table.symbol is not holder:
                holder = table.symbol
                place = Member(span, holder.type, place, holder)
            if position == len(subscripts):
                return place
            place = Index(span, table.element_type, place, subscripts[position])
        if symbol is not holder:
            place = Member(span, symbol.type, place, symbol)
        for subscript in subscripts[len(item.tables) :]:
            place = Index(span, UNKNOWN, place, subscript)
        return place

    def first_occurrence(self, span: Span, item: Item, given: list[Expression]) -> Expression:
        rest = [number(span, 1) for _ in item.tables[len(given) :]]
        return self.locate(span, item, [*map(again, given), *rest])

    def at_part(self) -> bool:
        """Whether the `(` here starts a reference modification."""
        words, at = self.words, self.at + 1
        while (word := words[at]) not in _ENDS_OF_START:
            at = self.closing(at) if word == "(" else at
            at += words[at] not in UNBRACKETED
        return word == ":"

    def part(self, whole: Expression, first: int) -> Expression:
        """[( start : [length] )]"""
        if self.words[self.at] != "(" or not self.at_part():
            return whole
        self.at += 1
        self.descend()
        start = self.arithmetic()
        self.expect(":")
        length = None if self.word == ")" else self.arithmetic()
        self.expect(")")
        self.depth -= 1
        size = length.value if isinstance(length, Named) else length
        fixed = int(size.value) if isinstance(size, Number) and size.value > 0 else 0
        return Slice(self.span(first), text_type(fixed) if fixed else TEXT, whole, start, length)

    def tested(self, item: Item, first: int) -> Expression:
        """The place that a condition name tests, with the subscripts that follow the name."""
        variable = item.parent or item
        subscripts = self.subscripts(variable, first)
        return self.locate(self.span(first), variable, subscripts)

    def named_condition(self, item: Item, first: int) -> Named:
        subject = self.tested(item, first)
        span = subject.span
        tests = [
            within(span, subject, place_literal(span, low), high and place_literal(span, high))
            for low, high in (item.choices.ranges if item.choices else ())
        ]
        # It has no values only if its entry had a mistake.
        return Named(span, BOOL, item.symbol, join(span, "||", tests) if tests else subject)
