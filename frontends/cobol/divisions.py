"""The programs of a source file, each read division by division into a function."""

from copy import copy
from dataclasses import fields
from functools import partial
from pathlib import PurePath

from cognir.frontends.cobol import data, environment
from cognir.frontends.cobol.clauses import CLAUSES, LEVELS
from cognir.frontends.cobol.copying import Copier
from cognir.frontends.cobol.cursor import Cursor, Mistake
from cognir.frontends.cobol.parser import Parser
from cognir.frontends.cobol.procedure import VERBS, Procedure, at_other_program
from cognir.frontends.cobol.program import Group, Program, SpecialNames
from cognir.frontends.cobol.supplied import supply
from cognir.frontends.cobol.tokens import is_word
from cognir.frontends.cobol.words import DIALECT_VERBS
from cognir.frontends.options import Options
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel.nodes import Function, Module, Statement
from cognir.metamodel.symbols import Origin, Storage, SymbolTable

_HEADERS = {"PROGRAM-ID", "FUNCTION-ID", "SELECT", "FD", "SD", *environment.PARAGRAPHS}
_AFTER_NAME = (".", "RENAMES", "CONSTANT")
_ATTRIBUTES = ("IS", "COMMON", "INITIAL", "RECURSIVE", "EXTERNAL", "PROGRAM", "PROTOTYPE")


class Source:
    """Reads a file of programs, or a copybook alone as if it were part of one."""

    def __init__(self, reporter: Reporter, options: Options) -> None:
        self.reporter = reporter
        self.copier = Copier(reporter, options)
        self.cursor = Cursor(self.copier.program(), reporter)
        self.table = SymbolTable()
        scope = self.table.open(PurePath(reporter.sources.files[0].path).name)
        supplier = partial(supply, self.copier)
        freed = frozenset(filter(self._is_paragraph, DIALECT_VERBS & self.copier.vocabulary))
        self.group = Group(options, self.table, scope, self.copier.incomplete, supplier, freed)
        self._procedures = -1  # the place of the next PROCEDURE DIVISION, once it is looked for

    def _is_paragraph(self, verb: str) -> bool:
        words, places = self.cursor.words, self.cursor.tokens.positions(verb)
        is_defined = any(
            words[at - 1] == "." and words[at + 1] in (".", "SECTION") for at in places
        )
        return is_defined and any(words[at - 1] in ("PERFORM", "TO", "THRU") for at in places)

    def read(self) -> Module:
        cursor, whole = self.cursor, (0, self.reporter.sources.files[0].end)
        if not self._is_cobol():
            self.reporter.error(cursor.spans[0], "this is not a COBOL program or copybook")
            return Module(whole, [], [], None)
        functions: list[Function] = []
        open_: list[tuple[Program, Function, int]] = []
        entry = None
        while cursor.word:
            first = cursor.at
            if cursor.accept_phrase("END", "PROGRAM") or cursor.accept_phrase("END", "FUNCTION"):
                self._end_program(open_)
                continue
            if len(open_) >= self.group.options.max_nesting:
                message = f"programs are nested more than {len(open_)} deep (--max-nesting)"
                raise LimitExceeded(cursor.spans[first], message)
            program, function, is_program = self._program(open_[-1][0] if open_ else None)
            functions.append(function)
            open_.append((program, function, first))
            entry = entry or (function.symbol if is_program else None)
        body: list[Statement] = list(functions)
        return Module(whole, body, [], entry)

    def _is_cobol(self) -> bool:
        words, at = self.cursor.words, 0
        if words[1] == "DIVISION" or "PROGRAM-ID" in self.copier.vocabulary:
            return True
        while words[at + 1] in (".", "SECTION") and is_word(words[at]):
            if words[at] in VERBS or words[at] in _HEADERS:
                break
            at += 2 if words[at + 1] == "." else 3
        if words[at] in LEVELS:
            return any(w in CLAUSES or w in _AFTER_NAME for w in words[at + 1 : at + 3])
        if not words[0]:
            return self.copier.incomplete
        return words[at] in VERBS or words[at] in _HEADERS

    def _end_program(self, open_: list[tuple[Program, Function, int]]) -> None:
        """END PROGRAM name ."""
        cursor = self.cursor
        span = cursor.spans[cursor.at]
        name = "" if cursor.word in (".", "") else cursor.unbroken().strip("\"' ")
        cursor.accept(".")
        if not open_:
            self.reporter.error(span, "this END PROGRAM ends no program")
            return
        program, function, first = open_.pop()
        function.span = cursor.span(first)
        if name.upper() not in (program.symbol.name.upper(), program.written.upper()):
            self.reporter.error(span, f"the program that ends here is {program.written}")

    def _program(self, outer: Program | None) -> tuple[Program, Function, bool]:
        """[IDENTIFICATION DIVISION .] PROGRAM-ID . name [AS literal] [attribute]... divisions"""
        cursor, first = self.cursor, self.cursor.at
        if cursor.word in ("IDENTIFICATION", "ID") and cursor.peek() == "DIVISION":
            cursor.at += 2
        cursor.skip(".")
        kind = cursor.accept_any("PROGRAM-ID", "FUNCTION-ID")
        cursor.skip(".")
        span = cursor.spans[cursor.at]
        written = name = PurePath(self.reporter.sources.files[0].path).stem
        is_copybook = cursor.at == 0 and "PROGRAM-ID" not in self.copier.vocabulary
        self.group.incomplete |= is_copybook  # it may use whatever its includer declares
        try:
            if kind and cursor.peek() != "DIVISION":
                written = name = cursor.unbroken().strip("\"' ")
                if cursor.accept("AS"):
                    name = cursor.unbroken().strip("\"' ")
            elif not is_copybook:
                raise cursor.expected("the program's name" if kind else "PROGRAM-ID")
        except Mistake as mistake:
            cursor.report(mistake)
        start = cursor.at
        cursor.skip(".", *(_ATTRIBUTES if kind else ()))
        symbol = self.group.define(name, span)
        symbol.storage = Storage.STATIC if outer else Storage.EXTERNAL
        symbol.origin = Origin.DECLARED if kind else Origin.GENERATED
        if kind == "FUNCTION-ID":
            self.group.user_functions[name.upper()] = symbol
        scope = self.table.open(name, outer.scope if outer else self.group.scope)
        program = Program(self.group, symbol, written, scope, outer, _inherited(outer))
        if "INITIAL" in cursor.words[start : cursor.at]:
            program.storage = Storage.AUTOMATIC
        function = self._divisions(program, is_copybook)
        cursor.at = max(cursor.at, first + 1)
        function.span = cursor.span(first)
        return program, function, kind == "PROGRAM-ID"

    def _skip_stray_text(self, p: Parser) -> bool:
        """Report what stands where a division should, and say whether more declarations follow."""
        if p.word in ("", "END") or at_other_program(p) or _at_procedures(p.words, p.at):
            return False
        p.report(p.expected("a division, a section or an entry"))
        words = p.words
        if self._procedures < p.at:
            self._procedures = p.at
            while words[at := self._procedures] not in ("", "PROGRAM-ID"):
                if _at_procedures(words, at):
                    break
                self._procedures += 1
        if not _at_procedures(words, self._procedures):
            p.at += 2 * (p.peek() == "DIVISION")
            return False
        p.at += 1
        while p.peek() not in ("DIVISION", "SECTION") and not (
            words[p.at - 1] == "." and _at_data(p)
        ):
            p.at += 1
        return True

    def _divisions(self, program: Program, is_copybook: bool) -> Function:
        cursor = self.cursor
        p = Parser(cursor.tokens, self.reporter, cursor.at, program, VERBS)
        environment.read_options(p)
        more = True
        while more:
            environment.read_environment(p)
            if _at_data(p):
                data.read_data(p)
            more = not is_copybook and self._skip_stray_text(p)
        data.link(p)
        special = program.special
        style = special.style
        function = Function(
            p.spans[cursor.at], program.symbol, [], program.declares, special.collation,
            style.decimal_comma, style.currency,
        )  # fmt: skip
        Procedure(p, function).read()
        cursor.at = p.at
        return function


def _at_procedures(words: list[str], at: int) -> bool:
    return words[at : at + 2] == ["PROCEDURE", "DIVISION"]


def _at_data(p: Parser) -> bool:
    if p.word in LEVELS:
        return p.peek() != "SECTION" and (p.peek() != "." or p.peek(2) in LEVELS)
    if p.word == "EXEC":
        return p.peek(2) in ("DECLARE", "BEGIN")  # as a copybook from DCLGEN starts
    return p.word in ("DATA", "FD", "SD") or (p.word in data.SECTIONS and p.peek() == "SECTION")


def _inherited(outer: Program | None) -> SpecialNames:
    if not outer:
        return SpecialNames()
    return SpecialNames(*(copy(getattr(outer.special, each.name)) for each in fields(SpecialNames)))
