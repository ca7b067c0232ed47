"""The procedure division: its header, declaratives, sections, paragraphs and sentences."""

from collections.abc import Callable

from cognir.frontends.cobol import (
    arithmetic,
    branches,
    calls,
    embedded,
    files,
    loops,
    moves,
    services,
    strings,
    terminal,
)
from cognir.frontends.cobol.building import again
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.declaratives import error_handlers, global_entries, read_use
from cognir.frontends.cobol.parser import Exit, Parser, Verb
from cognir.frontends.cobol.tokens import is_word
from cognir.frontends.cobol.words import CLOSERS, KEYWORDS, RESUMERS, STANDARD_VERBS
from cognir.metamodel.nodes import (
    Access,
    Declare,
    Expression,
    ExprStmt,
    Function,
    Goto,
    Ident,
    Intrinsic,
    Operand,
    Paragraph,
    Return,
    Statement,
)
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Storage
from cognir.metamodel.types import FunctionType

_FAMILIES = (
    arithmetic,
    branches,
    calls,
    embedded,
    files,
    loops,
    moves,
    services,
    strings,
    terminal,
)
VERBS: dict[str, Verb] = {word: verb for family in _FAMILIES for word, verb in family.VERBS.items()}

_STARTS_OF_PROGRAM = ("IDENTIFICATION", "ID", "PROGRAM-ID", "FUNCTION-ID")


class Procedure:
    """Reads a procedure division into a function's body."""

    def __init__(self, p: Parser, function: Function) -> None:
        self.p, self.function = p, function
        self._result: Expression | None = None
        self._section: Paragraph | None = None
        self._paragraph: Paragraph | None = None
        self._starts: dict[Paragraph, int] = {}
        self._body = function.body
        self._declaratives = Exit("procedure")

    def read(self) -> None:
        p = self.p
        names = (KEYWORDS & p.program.names.keys()) - CLOSERS - STANDARD_VERBS
        if names := names | p.program.group.freed:
            p.keywords = KEYWORDS - names
            p.verbs = {word: verb for word, verb in VERBS.items() if word not in names}
        p.known_items.clear()  # a later entry may have made a name ambiguous
        resume = p.at
        for first in p.program.embedded:
            p.at = first + 1
            self._attempt(lambda: VERBS["EXEC"](p, p.at - 1, self._body))
        p.at = resume
        if p.accept_phrase("PROCEDURE", "DIVISION"):
            self._attempt(self._header)
        self._sentences()
        self._end_section()
        self._declaratives.mark(self.function.body, p.spans[p.at - 1])
        self._finish()

    def _attempt(self, read: Callable[[], None]) -> None:
        try:
            read()
        except Mistake as mistake:
            self.p.depth = 0
            self.p.report(mistake)
            self.p.skip_to(RESUMERS)

    def _header(self) -> None:
        """PROCEDURE DIVISION [convention] [USING ...] [RETURNING name] ."""
        p = self.p
        p.accept_any("EXTERN", *p.program.special.devices)
        self.function.parameters = calls.read_parameters(p)
        if p.accept_any("RETURNING", "GIVING") and not p.accept("OMITTED"):
            result = self._result = p.place()
            symbol = result.symbol if isinstance(result, Ident) else None
            if (
                symbol
                and symbol.storage is Storage.BASED
                and symbol not in self.function.parameters
            ):
                symbol.storage = Storage.AUTOMATIC  # the caller passes no storage for it
                self.function.body.insert(0, Declare(result.span, symbol))
            self.function.symbol.type = FunctionType(0, result.type, variadic=True)
        p.expect(".")

    def _sentences(self) -> None:
        """{header | statement... .}..."""
        p = self.p
        words = p.words
        while True:
            word = words[first := p.at]
            if word in p.verbs:
                p.statements(self._body)
            elif word == ".":
                p.at += 1
                if p.sentence_end.label:
                    p.sentence_end.mark(self._body, p.spans[first])
            elif not word or at_other_program(p):
                return
            elif word in ("DECLARATIVES", "USE") or (word, p.peek()) == ("END", "DECLARATIVES"):
                self._attempt(self._declarative)
            elif words[first + 1] in (".", "SECTION") and word not in CLOSERS and is_word(word):
                self._start(is_section=words[first + 1] == "SECTION")
            else:
                mistake = p.expected("a statement")
                if word in CLOSERS and is_word(word):
                    mistake.message = f"this {word} belongs to no statement"
                p.at += 1
                opaque = p.recover(first, mistake)
                self._body.append(ExprStmt(opaque.span, opaque))

    def _start(self, is_section: bool) -> None:
        """name . | name SECTION [segment] ."""
        p = self.p
        first = p.at
        if first and p.words[first - 1] not in (".", "END-EXEC"):
            p.reporter.warning(p.spans[first - 1], "a period should follow this")
        if is_section:
            self._end_section()
        else:
            self._end_paragraph()
        paragraph = p.labels.define(p.spans[first], p.words[first], is_section)
        self._body.append(paragraph)
        self._body = paragraph.body
        self._starts[paragraph] = first
        p.at += 2
        if is_section:
            self._section = paragraph
            p.at += p.word.isdigit()
        else:
            self._paragraph = paragraph

    def _end_paragraph(self) -> None:
        p = self.p
        if p.sentence_end.label or p.paragraph_end.label:
            p.sentence_end.mark(self._body, p.spans[p.at - 1])
            p.paragraph_end.mark(self._body, p.spans[p.at - 1])
        if self._paragraph:
            self._paragraph.span = p.span(self._starts[self._paragraph])
            self._paragraph = None
        self._body = (self._section or self.function).body

    def _end_section(self) -> None:
        p = self.p
        self._end_paragraph()
        p.section_end.mark(self._body, p.spans[p.at - 1])
        if self._section:
            self._section.span = p.span(self._starts[self._section])
        self._section = p.labels.section = None
        self._body = self.function.body

    def _declarative(self) -> None:
        """DECLARATIVES | END DECLARATIVES | USE ..."""
        p = self.p
        span, word = p.spans[p.at], p.word
        if word != "USE":
            self._end_section()
        p.at += 1
        if word == "DECLARATIVES":
            self._body.append(self._declaratives.goto(p.program, span))
        elif word == "END":
            p.at += 1
            self._body += global_entries(p.program, span)
            self._declaratives.mark(self._body, span)
        elif self._section:
            read_use(p, self._section.symbol)
        else:
            raise Mistake(span, "USE must follow the header of a section")

    def _finish(self) -> None:
        p, body = self.p, self.function.body
        p.labels.link()
        pending, end = p.pending, p.spans[p.at - 1]
        code = p.register(end, "RETURN-CODE") if "RETURN-CODE" in p.program.names else None
        if code:
            for span, operands in pending.stops:
                operands.append(Operand(span, "status", Access.READ, _at(span, code)))
        if result := self._result or code:
            if _falls_through(body):
                body.append(Return(end, _at(end, result)))
            for leave in pending.returns:
                leave.value = _at(leave.span, result)
        if p.program.uses or p.program.outer:
            for file, mode, span, handlers in pending.file_statements:
                handlers += error_handlers(p.program, file, mode, span)


def at_other_program(p: Parser) -> bool:
    if p.word == "END":
        return p.peek() in ("PROGRAM", "FUNCTION")
    return p.word in _STARTS_OF_PROGRAM and (p.word.endswith("-ID") or p.peek() == "DIVISION")


def _at(span: Span, place: Expression) -> Expression:
    copy = again(place)
    copy.span = span
    return copy


def _falls_through(body: list[Statement]) -> bool:
    while body and isinstance(body[-1], Paragraph):
        body = body[-1].body
    last = body[-1] if body else None
    if isinstance(last, ExprStmt) and isinstance(last.expression, Intrinsic):
        return last.expression.name != "STOP-RUN"
    return not isinstance(last, Return | Goto)
