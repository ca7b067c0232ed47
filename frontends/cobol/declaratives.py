"""USE statements, and the handlers that they add to the statements on files."""

from cognir.frontends.cobol.building import use
from cognir.frontends.cobol.files import MODES
from cognir.frontends.cobol.parser import Parser
from cognir.frontends.cobol.program import PROGRAM_TYPE, File, Program
from cognir.metamodel.nodes import (
    Call,
    Entry,
    ExprStmt,
    Handler,
    Perform,
    Return,
    Statement,
)
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Storage, Symbol, SymbolKind
from cognir.metamodel.types import INT


def read_use(p: Parser, section: Symbol) -> None:
    """USE [GLOBAL] AFTER [STANDARD] {ERROR | EXCEPTION} PROCEDURE [ON] {mode | file...}"""
    is_global = p.accept("GLOBAL")
    p.skip("AFTER", "STANDARD")
    if not p.accept_any("ERROR", "EXCEPTION") or p.word == "CONDITION":
        # Nothing in the IR runs a section for debugging, for labels or for reporting.
        p.skip_to((".",))
        return
    p.skip("PROCEDURE", "ON")
    while p.word != ".":
        mode = p.accept_any(*MODES)
        subject = MODES[mode] if mode else p.item().symbol
        p.program.uses[subject] = section
        if is_global:
            p.program.global_uses[subject] = section


def global_entries(program: Program, span: Span) -> list[Statement]:
    """Nested programs reach a GLOBAL declarative by calling an entry that performs it."""
    body: list[Statement] = []
    entries = {}
    for section in dict.fromkeys(program.global_uses.values()):
        if section.kind is SymbolKind.LABEL:
            entry = program.generate(span, "use", PROGRAM_TYPE, SymbolKind.FUNCTION)
            entry.storage, entries[section] = Storage.STATIC, entry
            body += [Entry(span, entry, []), Perform(span, section, section), Return(span)]
    program.global_uses = {key: entries.get(s, s) for key, s in program.global_uses.items()}
    return body


def error_handlers(program: Program, file: File, mode: str, span: Span) -> list[Handler]:
    """The nearest program's declarative wins, and there the file's own over that of a mode."""
    found: dict[str, Symbol] = {}
    uses, outer = program.uses, program.outer
    while True:
        if own := uses.get(file.item.symbol):
            if not found:
                return [Handler(span, "error", [_run(span, own)])]
            found = dict.fromkeys([mode] if mode else MODES.values(), own) | found
        for each in [mode] if mode else MODES.values():
            if each in uses:
                found.setdefault(each, uses[each])
        if not outer:
            return [Handler(span, f"error_{each}", [_run(span, s)]) for each, s in found.items()]
        entries = outer.global_uses.items()
        uses, outer = {k: s for k, s in entries if s.kind is SymbolKind.FUNCTION}, outer.outer


def _run(span: Span, declarative: Symbol) -> Statement:
    if declarative.kind is SymbolKind.LABEL:
        return Perform(span, declarative, declarative)
    return ExprStmt(span, Call(span, INT, use(span, declarative), []))
