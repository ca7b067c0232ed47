"""Paragraphs and sections, which statements may name before they are defined."""

from cognir.frontends.cobol.building import assignment, compare, use
from cognir.frontends.cobol.literals import number
from cognir.frontends.cobol.pictures import INDEX
from cognir.frontends.cobol.program import Name, Program
from cognir.frontends.reporter import Reporter
from cognir.metamodel.nodes import Arm, ExprStmt, Goto, If, Paragraph, Perform
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Symbol, SymbolKind
from cognir.metamodel.types import UNKNOWN, VOID

_UNLINKED = Symbol((0, 0), "", SymbolKind.LABEL, VOID)


class Labels:
    """Makes jumps with no target, and links them all when the last paragraph is known."""

    def __init__(self, program: Program, reporter: Reporter) -> None:
        self.program, self.reporter = program, reporter
        self.section: Symbol | None = None
        self._by_name: dict[str, list[Symbol]] = {}
        self._by_section: dict[tuple[str, str], Symbol] = {}
        self._paragraphs: list[Paragraph] = []
        self._gotos: list[tuple[Goto, Name, Symbol | None]] = []
        self._performs: list[tuple[Perform, Name, Name, Symbol | None]] = []
        self._alters: list[tuple[ExprStmt, Name, Name, Symbol | None]] = []

    def define(self, span: Span, name: str, is_section: bool) -> Paragraph:
        symbol = Symbol(span, name, SymbolKind.LABEL, VOID)
        if is_section:
            self.section = symbol
        elif section := self.section:
            symbol.parent = section
            self._by_section.setdefault((name, section.name), symbol)
        self._by_name.setdefault(name, []).append(symbol)
        self.program.scope.symbols.append(symbol)
        paragraph = Paragraph(span, symbol, [])
        self._paragraphs.append(paragraph)
        return paragraph

    def goto(self, span: Span, name: Name) -> Goto:
        jump = Goto(span, _UNLINKED)
        self._gotos.append((jump, name, self.section))
        return jump

    def perform(self, span: Span, first: Name, last: Name) -> Perform:
        jump = Perform(span, _UNLINKED, _UNLINKED)
        self._performs.append((jump, first, last, self.section))
        return jump

    def alter(self, span: Span, paragraph: Name, target: Name) -> ExprStmt:
        statement = ExprStmt(span, number(span, 0))
        self._alters.append((statement, paragraph, target, self.section))
        return statement

    def link(self) -> None:
        for goto, name, section in self._gotos:
            goto.symbol = self._find(name, section)
        for perform, first, last, section in self._performs:
            perform.first = perform.last = self._find(first, section)
            if last is not first:
                perform.last = self._find(last, section)
        if self._alters:
            self._link_alters()

    def _link_alters(self) -> None:
        """An altered paragraph starts by testing a variable that each ALTER of it sets."""
        bodies = {paragraph.symbol: paragraph.body for paragraph in self._paragraphs}
        switches: dict[Symbol, tuple[Symbol, If, dict[Symbol, int]]] = {}
        for statement, name, target_name, section in self._alters:
            altered, target = self._find(name, section), self._find(target_name, section)
            span = altered.span
            if altered not in switches:
                switch = If(span, [], [])
                switches[altered] = self.program.generate(span, "alter", INDEX), switch, {}
                bodies.get(altered, []).insert(0, switch)
            variable, switch, codes = switches[altered]
            if target not in codes:
                codes[target] = len(codes) + 1
                test = compare(span, "==", use(span, variable), number(span, codes[target]))
                switch.arms.append(Arm(span, test, [Goto(span, target)]))
            span = statement.span
            statement.expression = assignment(
                span, use(span, variable), number(span, codes[target])
            )

    def _find(self, name: Name, section: Symbol | None) -> Symbol:
        found = self._by_name.get(name.word, ())
        if len(found) == 1 and not name.qualifiers and found[0].type is VOID:
            return found[0]
        within = name.qualifiers[0] if name.qualifiers else section.name if section else ""
        if symbol := self._by_section.get((name.word, within)):
            return symbol
        if found and found[0].type is VOID and not name.qualifiers:
            self.reporter.error(name.span, f"{name.word} is ambiguous; qualify it with OF")
            return found[0]
        if not self.program.group.incomplete:
            self.reporter.error(name.span, f"there is no paragraph or section {name.word}")
        if not found or found[-1].type is VOID:
            missing = Symbol(name.span, name.word, SymbolKind.LABEL, UNKNOWN, origin=Origin.MISSING)
            self.program.scope.symbols.append(missing)
            self._by_name.setdefault(name.word, []).append(missing)
        return self._by_name[name.word][-1]
