"""EXEC CICS, EXEC DLI and EXEC SQL."""

from cognir.frontends.cobol import cics
from cognir.frontends.cobol.building import PLACES, Operation, again
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.literals import text
from cognir.frontends.cobol.parser import Parser, Verb
from cognir.frontends.cobol.program import Name
from cognir.frontends.cobol.tokens import is_word, tidy_gap
from cognir.frontends.cobol.words import word_set
from cognir.metamodel.nodes import Access, Expression, ExprStmt, Handler, Opaque, Statement
from cognir.metamodel.types import UNKNOWN

# Options whose argument is a name that IMS knows, and not the program's.
_IMS_NAMES = word_set("SEGMENT PSB")
_SQL_SECOND_WORDS = word_set("ALTER BEGIN CREATE DROP END GET LOCK")
_AFTER_INTO = word_set("FROM USING VALUES SELECT WHERE")


def _exec(p: Parser, first: int, out: list[Statement]) -> None:
    """EXEC language text END-EXEC"""
    p.skip_to(("END-EXEC", "EXEC"))
    end, p.at = p.at, first + 1
    if p.words[end] != "END-EXEC":
        raise Mistake(p.spans[first], "this EXEC has no END-EXEC")
    depth = p.depth
    try:
        language = p.name("CICS, SQL or DLI")
        if language not in ("CICS", "DLI", "SQL", "SQLIMS"):
            p.reporter.warning(p.span(first), f"EXEC {language} is kept as text")
        elif p.words[p.at + 1 : end] == ["DECLARE", "SECTION"]:
            p.at = end + 1
            return
        else:
            operation = Operation(f"EXEC-{language.removesuffix('IMS')}")
            handlers = (_sql if "SQL" in language else _command)(p, operation, end)
            p.at = end + 1
            out.append(operation.statement(p.span(first), handlers))
            return
    except Mistake as mistake:
        p.depth = depth
        p.report(mistake)
    p.at = end + 1
    span = p.span(first)
    out.append(ExprStmt(span, Opaque(span, UNKNOWN, p.tokens.spelling(first, p.at))))


def _command(p: Parser, operation: Operation, end: int) -> list[Handler]:
    """command [option [( argument )]]..."""
    first = p.at
    command = p.name("a command")
    if p.word in cics.SECOND_WORDS.get(command, ()) or (
        command in cics.TWO_WORD_VERBS and p.at < end
    ):
        command = f"{command} {p.word}"
        p.at += p.peek() != "("
    operation.add("command", text(p.span(first), command))
    handlers = []
    while p.at < end:
        start = p.at
        option = p.name("an option")
        role = option.lower()
        if not p.accept("("):
            operation.flag(role, p.spans[start])
            continue
        if command.startswith("HANDLE") and option not in ("PROGRAM", "RESP", "RESP2"):
            label = p.procedure_name()
            operation.flag(role, p.spans[start])
            handlers.append(Handler(p.span(start), "condition", [p.labels.goto(label.span, label)]))
        elif operation.name == "EXEC-DLI" and option == "WHERE":
            _qualification(p, operation, min(p.closing(start + 1), end))
        elif operation.name == "EXEC-DLI" and option in _IMS_NAMES and is_word(p.word):
            operation.add(role, text(p.spans[p.at], p.name()))
        else:
            value = p.place_or_table() if _at_lone_name(p) else p.arithmetic()
            is_place = isinstance(value, PLACES) or option == "SET"
            operation.add(role, value, cics.access_of(command, option) if is_place else Access.READ)
        p.expect(")")
    return handlers


def _at_lone_name(p: Parser) -> bool:
    return p.word in p.program.names and p.peek() == ")"


def _qualification(p: Parser, operation: Operation, end: int) -> None:
    """{field relation value [AND | OR]}..."""
    while p.at < end:
        start = p.at
        p.accept_any("AND", "OR")
        p.name("a field of the segment")
        if not p.relational_operator():
            p.expect("EQ", "NE", "GT", "GE", "LT", "LE")
        operation.add("where", text(p.span(start), p.tokens.spelling(start, p.at)))
        operation.add("value", p.value())


def _sql(p: Parser, operation: Operation, end: int) -> list[Handler]:
    """Any SQL statement. A host variable is written if it follows INTO, or is assigned by SET."""
    words, gaps, first = p.words, p.tokens.gaps, p.at
    pieces: list[str] = []
    plain: list[str] = []
    hosts: list[tuple[bool, Expression]] = []
    handlers, writes = [], False
    while p.at < end:
        at = p.at
        word = words[at]
        if _skip_comment(p, end):
            continue
        pieces.append(tidy_gap(gaps[at]))
        if plain[:1] == ["WHENEVER"] and word in ("GO", "GOTO", "PERFORM"):
            p.skip("GO", "GOTO", "TO", "PERFORM", ":")
            label = p.procedure_name()
            jump = (
                p.labels.perform(label.span, label, label)
                if word == "PERFORM"
                else p.labels.goto(label.span, label)
            )
            handlers.append(Handler(p.span(at), "condition", [jump]))
            pieces.append(p.tokens.spelling(at, p.at))
        elif word == ":" and at + 1 < end and is_word(words[at + 1]):
            host = _host_variable(p, end)
            is_assigned = plain[:1] in (["SET"], ["GET"]) and p.word == "="
            hosts.append((writes or is_assigned, host))
            pieces.append("?")
        else:
            writes = word == "INTO" or (writes and word not in _AFTER_INTO)
            pieces.append(p.texts[at])
            plain.append(word)
            p.at += 1
    if not plain:
        raise p.expected("an SQL statement")
    span = p.span(first)
    operation.add("command", text(span, _sql_command(plain)))
    operation.add("text", text(span, "".join(pieces).lstrip(",; ")))
    if plain[0] == "DECLARE" and "CURSOR" in plain:
        p.pending.cursors[plain[1]] = [host for _, host in hosts]
    elif plain[0] == "OPEN" and len(plain) > 1:
        # A cursor's host variables are read when it is opened.
        hosts += [(False, again(host)) for host in p.pending.cursors.get(plain[1], ())]
    for written, host in hosts:
        if (written or plain[0] == "CALL") and isinstance(host, PLACES):
            operation.add("into", host, Access.WRITE if written else Access.UPDATE)
        else:
            operation.add("value", host)
    return handlers


def _sql_command(words: list[str]) -> str:
    if words[0] == "DECLARE":
        kind = next((w for w in words[2:] if w in ("CURSOR", "TABLE", "STATEMENT", "VARIABLE")), "")
        return f"DECLARE {kind}".rstrip()
    if words[0] == "WITH":
        return "SELECT"
    return " ".join(words[: 2 if words[0] in _SQL_SECOND_WORDS else 1])


def _skip_comment(p: Parser, end: int) -> bool:
    """-- text | /* text */"""
    gaps = p.tokens.gaps
    opener = "" if gaps[p.at + 1] else p.word + p.peek()[:1]
    if opener == "--":
        p.at += 1
        while p.at < end and "\n" not in gaps[p.at]:
            p.at += 1
    elif opener == "/*":
        p.at += 2
        while p.at < end and not (p.words[p.at - 1] == "/" and p.words[p.at - 2].endswith("*")):
            p.at += 1
    return opener in ("--", "/*")


def _host_variable(p: Parser, end: int) -> Expression:
    """: [group .]... name"""
    first, gaps = p.at, p.tokens.gaps
    p.at += 1
    path = [p.name()]
    while p.word == "." and not gaps[p.at] and not gaps[p.at + 1] and p.at + 1 < end:
        p.at += 1
        path.append(p.name())
    span = p.span(first)
    item = p.resolve(Name(span, path[-1], tuple(reversed(path[:-1]))))
    return p.locate(span, item, []) if item.tables else p.reference(item, first)


VERBS: dict[str, Verb] = {"EXEC": _exec}
