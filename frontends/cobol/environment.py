"""The environment division: its paragraphs, and the entries that select files."""

from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.literals import encode, text_literal
from cognir.frontends.cobol.parser import Parser
from cognir.frontends.cobol.program import File, Name
from cognir.frontends.cobol.special_names import collate, read_special_name
from cognir.frontends.cobol.words import word_set
from cognir.metamodel.intrinsics.verbs import FUNCTIONS
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import SymbolKind
from cognir.metamodel.types import UNKNOWN, FileAccess, FileType, Organization

PARAGRAPHS = word_set("""
    SOURCE-COMPUTER OBJECT-COMPUTER SPECIAL-NAMES REPOSITORY FILE-CONTROL I-O-CONTROL
""")
SECTIONS = ("CONFIGURATION", "INPUT-OUTPUT")
_ENDS = word_set("FD SD END PROGRAM-ID") | {""}
_STREAMS = {"KEYBOARD": "<stdin>", "DISPLAY": "<stdout>"}
_DEVICES = word_set("""
    CARD-PUNCH CARD-READER CASSETTE DISC DISK DYNAMIC EXTERNAL INPUT INPUT-OUTPUT MAGNETIC-TAPE
    OUTPUT PRINT PRINTER PRINTER-1 RANDOM TAPE USING VARYING
""")
_FILE_CLAUSES = word_set("""
    ACCESS ALTERNATE ASSIGN BINARY COLLATING FILE INDEXED LINE LOCK NOMINAL ORGANISATION
    ORGANIZATION PADDING PASSWORD RECORD RELATIVE RESERVE SELECT SEQUENTIAL SHARING SORT STATUS
    SUPPRESS
""") | {".", ""}


def read_options(p: Parser) -> None:
    """[OPTIONS . [DEFAULT ROUNDED [MODE] [IS] mode | clause]... .]"""
    if not p.accept_phrase("OPTIONS", "."):
        return
    while p.word != "." and not _at_end(p):
        if p.accept_phrase("DEFAULT", "ROUNDED"):
            p.skip("MODE", "IS")
            p.program.special.rounding = p.word
        else:
            p.at += 1  # GnuCOBOL does its arithmetic and its calls one way, whatever is asked


def read_environment(p: Parser) -> None:
    """[ENVIRONMENT DIVISION .] [name SECTION . | paragraph-name . | entry]..."""
    if p.accept_phrase("ENVIRONMENT", "DIVISION"):
        p.accept(".")
    paragraph, alphabet = "", None
    while True:
        first = p.at
        try:
            if p.word in SECTIONS and p.peek() == "SECTION":
                p.at += 2
            elif p.word in PARAGRAPHS:
                paragraph = p.name()
            elif p.accept("SELECT"):
                _select(p)
            elif p.accept("."):
                pass
            elif not paragraph or _at_end(p):
                break
            elif paragraph == "SPECIAL-NAMES" or p.word == "DECIMAL-POINT":
                read_special_name(p)
            elif paragraph == "REPOSITORY":
                _repository_entry(p)
            elif paragraph == "FILE-CONTROL":
                raise p.expected("SELECT")
            elif p.accept("SEQUENCE"):
                p.accept("IS")
                alphabet = Name(p.spans[p.at], p.name())
            elif p.accept("SAME"):
                _same_area(p)
            else:
                p.at += 1  # a computer's name and size, or a hint about tapes and checkpoints
        except Mistake as mistake:
            p.report(mistake)
            p.at = max(p.at, first + 1)
            p.skip_to({".", "SELECT"})
    if alphabet:
        collate(p, alphabet)


def _at_end(p: Parser) -> bool:
    starts_record = p.word in ("01", "77") and p.words[p.at - 1] == "."
    return starts_record or p.word in _ENDS or p.peek() in ("DIVISION", "SECTION")


def _repository_entry(p: Parser) -> None:
    """FUNCTION {ALL | name...} INTRINSIC | {FUNCTION | PROGRAM | CLASS} name [AS literal]"""
    functions = p.program.special.functions
    kind = p.expect("FUNCTION", "PROGRAM", "CLASS", "INTERFACE")
    while p.word not in (".", "FUNCTION", "PROGRAM", "CLASS") and not p.accept("INTRINSIC"):
        span, written, word = p.spans[p.at], p.texts[p.at], p.name()
        if p.accept_any("AS", "IS"):
            written = p.constant_text()
        if word == "ALL":
            functions |= {name: name for name in (*FUNCTIONS, "CONCAT")}
        elif kind == "FUNCTION":
            functions[word] = written
        else:
            p.program.constant(span, word, text_literal(encode(written)), is_global=True)


def _same_area(p: Parser) -> None:
    """SAME [RECORD | SORT | SORT-MERGE] [AREA] [FOR] file..."""
    is_record = p.accept("RECORD")
    p.skip("SORT", "SORT-MERGE", "AREA", "FOR")
    files = []
    while p.word in p.program.names:
        files.append(p.item().file)
    for file in filter(None, files if is_record else ()):
        file.shares = files[0]


def declare_file(p: Parser, span: Span, name: str) -> File:
    type_ = FileType(0, name)
    item = p.program.declare(span, name, type_, kind=SymbolKind.FILE)
    item.file = File(item, type_)
    p.program.files.append(item.file)
    return item.file


def _select(p: Parser) -> None:
    """SELECT [[NOT] OPTIONAL] name clause... ."""
    optional = not p.accept_phrase("NOT", "OPTIONAL") and p.accept("OPTIONAL")
    file = declare_file(p, p.spans[p.at], p.name("a file's name"))
    file.type.optional = optional
    while p.word not in (".", "SELECT") and not _at_end(p):
        _file_clause(p, file)
    if file.type.path in _STREAMS.values():
        file.type.organization = Organization.LINE_SEQUENTIAL


def _file_clause(p: Parser, file: File) -> None:
    if p.word not in _FILE_CLAUSES:
        raise p.expected("a clause of SELECT")
    word, type_ = p.name(), file.type
    if word == "ASSIGN":
        _assign(p, file)
    elif word in ("ORGANIZATION", "ORGANISATION", "FILE", "SORT", "BINARY"):
        p.accept("IS")
    elif word == "LINE":
        p.expect("SEQUENTIAL")
        type_.organization = Organization.LINE_SEQUENTIAL
    elif word in ("SEQUENTIAL", "INDEXED") or (word == "RELATIVE" and p.word in _FILE_CLAUSES):
        type_.organization = Organization(word.lower())
    elif word == "ACCESS":
        p.skip("MODE", "IS")
        type_.access = FileAccess(p.expect("SEQUENTIAL", "RANDOM", "DYNAMIC").lower())
    elif word == "STATUS":
        p.accept("IS")
        file.links.append(("status", p.qualified_name()))
        if p.word not in _FILE_CLAUSES and not _at_end(p):
            p.qualified_name()  # IBM's second status, which only VSAM sets
    elif word == "RECORD" and p.word in ("SEQUENTIAL", "BINARY"):
        pass
    elif word in ("RELATIVE", "ALTERNATE") or (word == "RECORD" and p.word != "DELIMITER"):
        _key(p, file, word == "ALTERNATE")
    else:
        # Buffers, locks, padding, passwords and sparse keys have no place in the IR.
        while not _at_end(p) and p.word != ".":
            continues = p.words[p.at - 1] in ("WITH", "ON", "MULTIPLE") or p.peek().startswith(
                "AREA"
            )
            if p.word in _FILE_CLAUSES and not continues:
                break
            p.at += 1


def _assign(p: Parser, file: File) -> None:
    """ASSIGN [TO | USING] [device] {literal | name}..."""
    p.accept("TO")
    while p.word in _DEVICES and (p.peek() not in _FILE_CLAUSES or p.peek(2) == "ADVANCING"):
        p.at += 1
    if p.accept_phrase("LINE", "ADVANCING"):
        p.accept("FILE")
    p.accept("FROM")
    if p.word in _STREAMS:
        file.type.path = _STREAMS[p.name()]
    elif p.word[-1:] in ("'", '"'):
        file.type.path = p.constant_text()
    elif p.word in _DEVICES:
        p.at += 1
    else:
        file.type.path = p.texts[p.at]
        file.links.append(("path_variable", p.qualified_name()))
    while p.word not in _FILE_CLAUSES and not _at_end(p):
        p.at += 1  # further devices for the same file


def _key(p: Parser, file: File, is_alternate: bool) -> None:
    """[ALTERNATE] {RECORD | RELATIVE} [KEY] [IS] name [[WITH] DUPLICATES]"""
    p.skip("RECORD", "KEY", "IS")
    name = p.qualified_name()
    if p.accept_any("=", "SOURCE"):
        # The key has a name, but no type that could say where its parts lie.
        p.reporter.warning(name.span, "a key made of several items is not lowered")
        p.program.declare(name.span, name.word, UNKNOWN)
        p.skip_to(_FILE_CLAUSES | {"WITH", "DUPLICATES"})
    p.accept("WITH")
    p.accept_phrase("NO", "DUPLICATES")
    duplicates = p.accept("DUPLICATES")
    link = "prime" if not is_alternate else "duplicates" if duplicates else "alternate"
    file.links.append((link, name))
