"""The programs of a source file, each read division by division into a function."""

from copy import copy
from dataclasses import fields
from pathlib import PurePath

from cognir.frontends.cobol import data, environment
from cognir.frontends.cobol.clauses import CLAUSES, LEVELS
from cognir.frontends.cobol.copying import Copier
from cognir.frontends.cobol.cursor import Cursor, Mistake
from cognir.frontends.cobol.entries import Records
from cognir.frontends.cobol.library import built_in
from cognir.frontends.cobol.parser import Parser
from cognir.frontends.cobol.procedure import VERBS, Procedure
from cognir.frontends.cobol.program import Group, Program, SpecialNames
from cognir.frontends.cobol.tokens import is_word
from cognir.frontends.options import Options
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel.nodes import Function, Module, Statement
from cognir.metamodel.symbols import Origin, Storage, SymbolTable

# The records that a program may use without declaring them, by the start of their names.
_SUPPLIED = {
    "EIB": "DFHEIBLK",
    "DFHEIB": "DFHEIBLK",
    "SQL": "SQLCA",
    "DIB": "DLIDIB",
    "DEBUG-": "DEBUG-ITEM",
}
_HEADERS = {"PROGRAM-ID", "FUNCTION-ID", "SELECT", "FD", "SD", *environment.PARAGRAPHS}
_ATTRIBUTES = ("IS", "COMMON", "INITIAL", "RECURSIVE", "EXTERNAL", "PROGRAM", "PROTOTYPE")


class Source:
    """Reads a file of programs, or a copybook alone as if it were part of one."""

    def __init__(self, reporter: Reporter, options: Options) -> None:
        self.reporter = reporter
        self.copier = Copier(reporter, options)
        self.cursor = Cursor(self.copier.program(), reporter)
        self.table = SymbolTable()
        scope = self.table.open(PurePath(reporter.sources.files[0].path).name)
        defines = self.copier.directives.values
        self.group = Group(
            options, self.table, scope, self.copier.incomplete, self._supply, defines
        )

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
        if words[1] == "DIVISION" or words[0] in _HEADERS or "PROGRAM-ID" in words:
            return True
        while words[at + 1] in (".", "SECTION") and is_word(words[at]) and words[at] not in VERBS:
            at += 2 if words[at + 1] == "." else 3
        if words[at] in LEVELS:
            return (
                words[at + 2] == "."
                or words[at + 2] in CLAUSES
                or words[at + 1] in CLAUSES
                or words[at] == "66"
            )
        return (
            words[at] in VERBS or words[at] in _HEADERS or (not words[0] and self.copier.incomplete)
        )

    def _end_program(self, open_: list[tuple[Program, Function, int]]) -> None:
        """END PROGRAM name ."""
        cursor = self.cursor
        span = cursor.spans[cursor.at]
        name = "" if cursor.word in (".", "") else cursor.unbroken().strip("\"'")
        cursor.accept(".")
        if not open_:
            self.reporter.error(span, "this END PROGRAM ends no program")
            return
        program, function, first = open_.pop()
        function.span = cursor.span(first)
        if name.upper() not in (program.symbol.name.upper(), program.written.upper()):
            self.reporter.error(span, f"the program that ends here is {program.written}")

    def _program(self, outer: Program | None) -> tuple[Program, Function, bool]:
        """identification [environment] [data] [procedure]"""
        cursor, first = self.cursor, self.cursor.at
        has_header = bool(
            cursor.accept_phrase("IDENTIFICATION", "DIVISION")
            or cursor.accept_phrase("ID", "DIVISION")
        )
        cursor.skip(".")
        kind = cursor.accept_any("PROGRAM-ID", "FUNCTION-ID")
        cursor.skip(".")
        span, name = cursor.spans[cursor.at], PurePath(self.reporter.sources.files[0].path).stem
        written, attributes = name, []
        try:
            if kind:
                written = name = cursor.unbroken().strip("\"' ")
                if cursor.accept("AS"):
                    name = cursor.unbroken().strip("\"' ")
                while word := cursor.accept_any(*_ATTRIBUTES):
                    attributes.append(word)
            elif has_header or first:
                raise cursor.expected("PROGRAM-ID")
            else:
                self.group.incomplete = True  # a copybook may use whatever its includer declares
        except Mistake as mistake:
            cursor.report(mistake)
        cursor.skip(".")
        symbol = self.group.define(name, span)
        symbol.storage = Storage.STATIC if outer else Storage.EXTERNAL
        symbol.origin = Origin.DECLARED if kind else Origin.GENERATED
        scope = self.table.open(name, outer.scope if outer else self.group.scope)
        program = Program(self.group, symbol, written, scope, outer, _inherited(outer))
        if "INITIAL" in attributes:
            program.storage = Storage.AUTOMATIC
        function = self._divisions(program)
        cursor.at = max(cursor.at, first + 1)
        function.span = cursor.span(first)
        return program, function, kind == "PROGRAM-ID"

    def _divisions(self, program: Program) -> Function:
        cursor = self.cursor
        p = Parser(cursor.tokens, self.reporter, cursor.at, program, VERBS)
        environment.read_environment(p)
        if p.word in LEVELS or p.word in ("DATA", "FD", "SD", *data.SECTIONS) or _is_sql_data(p):
            data.read_data(p)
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

    def _supply(self, program: Program, name: str) -> None:
        for start, member in _SUPPLIED.items():
            if name.startswith(start) and name in built_in()[member].replace(".", " ").split():
                if member not in program.names:
                    p = Parser(self.copier.built_in(member), self.reporter, 0, program, VERBS)
                    Records(p, Storage.STATIC, origin=Origin.LIBRARY).read()
                return


def _is_sql_data(p: Parser) -> bool:
    """Whether a copybook starts as those that DCLGEN writes do."""
    return p.words[p.at : p.at + 2] == ["EXEC", "SQL"] and p.peek(2) in ("DECLARE", "BEGIN")


def _inherited(outer: Program | None) -> SpecialNames:
    if not outer:
        return SpecialNames()
    return SpecialNames(*(copy(getattr(outer.special, each.name)) for each in fields(SpecialNames)))
