"""Blocks of statements, their conditional phrases, and recovery from mistakes in them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from cognir.frontends.cobol.building import assign, use
from cognir.frontends.cobol.conditions import Conditions
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.labels import Labels
from cognir.frontends.cobol.program import File, Name, Program
from cognir.frontends.cobol.tokens import Tokens, is_word
from cognir.frontends.cobol.words import CLOSERS, RESUMERS
from cognir.frontends.reporter import Reporter
from cognir.metamodel.nodes import (
    Expression,
    ExprStmt,
    Goto,
    Handler,
    Index,
    Label,
    Member,
    Opaque,
    Operand,
    Perform,
    Return,
    Slice,
    Statement,
)
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Symbol, SymbolKind
from cognir.metamodel.types import EXACT, UNKNOWN, VOID, Type

Verb: TypeAlias = "Callable[[Parser, int, list[Statement]], None]"
"""Reads the rest of the statement whose verb is at the given place, and adds it to the list."""

_PHRASE_STARTS = frozenset({"NOT", "ON", "AT", "SIZE", "END", "INVALID", "OVERFLOW", "EXCEPTION"})
_PHRASE_STARTS |= {"END-OF-PAGE", "EOP"}


@dataclass(slots=True)
class Exit:
    """The end of a construct. It gets a label only if something jumps to it."""

    purpose: str
    label: Symbol | None = None

    def goto(self, program: Program, span: Span) -> Goto:
        self.label = self.label or program.generate(span, self.purpose, VOID, SymbolKind.LABEL)
        return Goto(span, self.label)

    def mark(self, body: list[Statement], span: Span) -> None:
        if self.label:
            body.append(Label(span, self.label))
            self.label = None


@dataclass(slots=True)
class Pending:
    """What cannot be finished before the end of the procedure division."""

    returns: list[Return] = field(default_factory=list)
    stops: list[tuple[Span, list[Operand]]] = field(default_factory=list)
    file_statements: list[tuple[File, str, Span, list[Handler]]] = field(default_factory=list)
    cursors: dict[str, list[Expression]] = field(default_factory=dict)


class Parser(Conditions):
    """Reads one program. `performs` has the depth of loops, and the end, of each inline PERFORM."""

    def __init__(
        self,
        tokens: Tokens,
        reporter: Reporter,
        at: int,
        program: Program,
        verbs: Mapping[str, Verb],
    ) -> None:
        super().__init__(tokens, reporter, at, program)
        self.verbs = verbs
        self.labels = Labels(program, reporter)
        self.pending = Pending()
        self.sentence_end = Exit("sentence")
        self.paragraph_end = Exit("paragraph")
        self.section_end = Exit("section")
        self.performs: list[tuple[int, Exit]] = []
        self.hidden_depth = 0  # of the nesting that an ELSE IF showed only after it was read

    def block(self, levels: int = 1) -> list[Statement]:
        """statement..."""
        body: list[Statement] = []
        self.descend(levels)
        self.statements(body)
        self.depth -= levels
        return body

    def statements(self, body: list[Statement]) -> None:
        words, verbs, depth = self.words, self.verbs, self.depth
        while True:
            first = self.at
            try:
                if verb := verbs.get(words[first]):
                    self.at = first + 1
                    verb(self, first, body)
                elif words[first] in CLOSERS or self.at_header():
                    return
                elif not self.accept("THEN"):
                    raise self.expected("a statement")
            except Mistake as mistake:
                self.depth = depth
                self.at = max(self.at, first + 1)
                opaque = self.recover(first, mistake)
                self.accept(f"END-{words[first]}")
                body.append(ExprStmt(opaque.span, opaque))

    def recover(self, first: int, mistake: Mistake) -> Opaque:
        """Report a mistake, and keep as text all from `first` to where a statement can start."""
        self.report(mistake)
        self.skip_to(RESUMERS)
        return Opaque(self.span(first), UNKNOWN, self.tokens.spelling(first, self.at))

    def guarded(self, read: Callable[[], Expression]) -> Expression:
        """Read the head of a statement, so that a mistake in it does not lose the body."""
        first, depth = self.at, self.depth
        try:
            return read()
        except Mistake as mistake:
            self.depth = depth
            return self.recover(first, mistake)

    def phrases(self, events: Mapping[str, str], terminator: str) -> list[Handler]:
        """[[NOT] [ON | AT] event statement...]... [terminator]"""
        handlers: list[Handler] = []
        words = self.words
        while words[first := self.at] in _PHRASE_STARTS:
            negated = words[first] == "NOT"
            at = first + negated
            at += words[at] in ("ON", "AT")
            event = "not_" * negated + events.get(words[at], "")
            if words[at] not in events or any(each.event == event for each in handlers):
                break
            self.at = at + 1 + (words[at + 1] in ("ERROR", "KEY"))
            body = self.block()
            handlers.append(Handler(self.span(first), event, body))
        if words[self.at] == terminator:
            self.at += 1
        return handlers

    def procedure_name(self) -> Name:
        """name [{OF | IN} section]"""
        at, words = self.at, self.words
        if words[at] in self.keywords or not is_word(words[at]):
            raise self.expected("the name of a paragraph or a section")
        if words[at + 1] not in ("OF", "IN"):
            self.at = at + 1
            return Name(self.spans[at], words[at])
        self.at = at + 2
        section = self.name()
        return Name(self.span(at), words[at], (section,))

    def procedures(self) -> Perform:
        """procedure-name [THRU procedure-name]"""
        at = self.at
        first = last = self.procedure_name()
        if self.words[self.at] in ("THRU", "THROUGH"):
            self.at += 1
            last = self.procedure_name()
        return self.labels.perform(self.span(at), first, last)

    def hold(self, span: Span, value: Expression, type: Type, out: list[Statement]) -> Expression:
        """Work a value out once, and give the temporary that then holds it."""
        temporary = self.program.generate(span, "held", type)
        out.append(assign(span, use(span, temporary), value))
        return use(value.span, temporary)

    def hold_subscripts(self, span: Span, place: Expression, out: list[Statement]) -> None:
        """Fix where a place is, whatever is assigned later."""
        if isinstance(place, Slice):
            self.hold_subscripts(span, place.text, out)
            place.start = self.hold(span, place.start, EXACT, out)
            place.length = place.length and self.hold(span, place.length, EXACT, out)
        elif isinstance(place, Index):
            self.hold_subscripts(span, place.array, out)
            place.index = self.hold(span, place.index, EXACT, out)
        elif isinstance(place, Member):
            self.hold_subscripts(span, place.record, out)

    def register(self, span: Span, name: str) -> Expression:
        item = self.variable(Name(span, name))
        return self.first_occurrence(span, item, [])
