"""The verbs that work on files, and SORT and MERGE."""

from cognir.frontends.cobol.building import Operation, again, assign, use
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.literals import number, place_literal, text_literal
from cognir.frontends.cobol.parser import Parser, Verb
from cognir.frontends.cobol.program import File, Item, Name
from cognir.frontends.cobol.special_names import alphabet_named
from cognir.metamodel.nodes import Expression, Handler, Statement
from cognir.metamodel.symbols import Origin, SymbolKind

MODES = {"INPUT": "input", "OUTPUT": "output", "I-O": "i_o", "EXTEND": "extend"}

_AT_END = {"END": "at_end"}
_INVALID_KEY = {"INVALID": "invalid_key"}
_READ_EVENTS = _AT_END | _INVALID_KEY
_WRITE_EVENTS = {**_INVALID_KEY, "END-OF-PAGE": "end_of_page", "EOP": "end_of_page"}
_KEY_RELATIONS = {"==": "equal", ">": "greater", ">=": "not_less", "<": "less", "<=": "not_greater"}


def _file(p: Parser, operation: Operation, role: str = "file") -> Item:
    first = p.at
    item = p.item()
    if item.symbol.kind is not SymbolKind.FILE and not item.is_unknown:
        raise Mistake(p.span(first), f"{item.symbol.name} is not a file")
    operation.add(role, use(p.span(first), item.symbol.root))
    return item


def _finish(
    p: Parser,
    first: int,
    operation: Operation,
    file: File | None,
    handlers: list[Handler],
    mode: str = "",
) -> Statement:
    span = p.span(first)
    if file:
        p.pending.file_statements.append((file, mode, span, handlers))
    return operation.statement(span, handlers)


def _locking(p: Parser) -> None:
    """Phrases for sharing a file with other runs, of which there are none."""
    while True:
        at = p.at + (p.word == "WITH")
        at += p.words[at] in ("NO", "KEPT", "IGNORE", "IGNORING")
        if p.words[at] not in ("LOCK", "WAIT", "REWIND", "REVERSED"):
            return
        p.at = at + 1


def _open(p: Parser, first: int, out: list[Statement]) -> None:
    """OPEN {[EXCLUSIVE] mode [SHARING ...] {file [REVERSED | WITH NO REWIND]}...}..."""
    opened: list[tuple[Operation, File | None, str]] = []
    p.accept("EXCLUSIVE")
    while not opened or p.word in MODES:
        mode_span, mode = p.spans[p.at], MODES[p.expect(*MODES)]
        if p.accept("SHARING"):
            p.skip("WITH", "ALL", "NO", "OTHER")
            p.accept_phrase("READ", "ONLY")
        start = p.at
        while p.at == start or p.at_operand():
            operation = Operation("OPEN")
            opened.append((operation, _file(p, operation).file, mode))
            operation.flag(mode, mode_span)
            _locking(p)
    out += [_finish(p, first, operation, file, [], mode) for operation, file, mode in opened]


def _close(p: Parser, first: int, out: list[Statement]) -> None:
    """CLOSE {file [{REEL | UNIT} [FOR REMOVAL]] [WITH {NO REWIND | LOCK}]}..."""
    closed: list[tuple[Operation, File | None]] = []
    while not closed or p.at_operand():
        operation = Operation("CLOSE")
        closed.append((operation, _file(p, operation).file))
        if p.accept_any("REEL", "UNIT"):
            operation.flag("reel", p.spans[p.at - 1])
            p.skip("FOR", "REMOVAL")
        if p.accept_phrase("WITH", "LOCK") or p.accept("LOCK"):
            operation.flag("lock", p.spans[p.at - 1])
        _locking(p)
    out += [_finish(p, first, operation, file, []) for operation, file in closed]


def _read(p: Parser, first: int, out: list[Statement]) -> None:
    """{READ | RETURN} file [NEXT | PREVIOUS] [RECORD] [INTO place] [KEY [IS] place] [phrases]"""
    verb = p.words[first]
    read = Operation(verb)
    file = _file(p, read).file
    if file and file.type.record:
        read.add("record", use(p.span(first + 1), file.type.record))
    is_read = verb == "READ"
    if is_read and p.peek() != "SENTENCE" and (direction := p.accept_any("NEXT", "PREVIOUS")):
        read.flag(direction.lower(), p.spans[p.at - 1])
    p.accept("RECORD")
    if p.accept("INTO"):
        read.add("into", p.place())
    _locking(p)
    if is_read and p.accept("KEY"):
        p.accept("IS")
        read.add("key", p.place())
        _locking(p)
    handlers = p.phrases(_READ_EVENTS if is_read else _AT_END, f"END-{verb}")
    out.append(_finish(p, first, read, file if is_read else None, handlers))


def _write(p: Parser, first: int, out: list[Statement]) -> None:
    """{WRITE | REWRITE | RELEASE} {record | FILE file} [FROM value] [advancing] [phrases]"""
    verb = p.words[first]
    names_file = p.accept("FILE")
    write, item = Operation(verb), p.item()
    if names_file and item.file and item.file.records:
        item = max(item.file.records, key=lambda record: record.symbol.type.size)
    span, file = p.span(first + 1), item.file
    if not (file and item.symbol.kind is SymbolKind.VARIABLE) and not p.program.group.incomplete:
        if item.symbol.origin is not Origin.MISSING:
            raise Mistake(span, f"{item.symbol.name} is not the record of a file")
        file = None
    if file:
        write.add("file", use(span, file.item.symbol))
    record = p.reference(item, first + 1)
    write.add("record", record)
    if p.accept("FROM"):
        source = p.value()
        out.append(assign(p.span(first), again(record), source))
    if verb == "RELEASE":
        out.append(write.statement(p.span(first)))
        return
    if verb == "WRITE" and (when := p.accept_any("BEFORE", "AFTER")):
        _advancing(p, write, when.lower())
    _locking(p)
    handlers = p.phrases(_WRITE_EVENTS if verb == "WRITE" else _INVALID_KEY, f"END-{verb}")
    out.append(_finish(p, first, write, file, handlers))


def _advancing(p: Parser, write: Operation, when: str) -> None:
    """[ADVANCING] {PAGE | mnemonic | value [LINES]}"""
    p.accept_any("ADVANCING", "POSITIONING")
    span, device = p.spans[p.at], p.program.special.devices.get(p.word)
    if device == "CSP":
        p.at += 1
        write.add(when, number(span, 0))
    elif p.word == "PAGE" or device:
        p.at += 1
        write.flag(f"{when}_page", span)
    else:
        write.add(when, p.value())
        p.accept_any("LINE", "LINES")


def _delete(p: Parser, first: int, out: list[Statement]) -> None:
    """DELETE file [RECORD] [phrases] | DELETE FILE file..."""
    if p.accept("FILE"):
        return _on_files(p, first, out, "DELETE-FILE")
    delete = Operation("DELETE")
    file = _file(p, delete).file
    if file and file.type.record:
        delete.add("record", use(p.span(first + 1), file.type.record))
    p.accept("RECORD")
    handlers = p.phrases(_INVALID_KEY, "END-DELETE")
    return out.append(_finish(p, first, delete, file, handlers))


def _on_files(p: Parser, first: int, out: list[Statement], name: str = "UNLOCK") -> None:
    operation = Operation(name)
    while not operation.operands or p.at_operand():
        _file(p, operation, "value")
        p.skip("RECORD", "RECORDS")
    if name != "UNLOCK":
        p.accept("END-DELETE")
    out.append(operation.statement(p.span(first)))


def _start(p: Parser, first: int, out: list[Statement]) -> None:
    """START file [FIRST | LAST | KEY [IS] relation place] [phrases]"""
    start = Operation("START")
    file = _file(p, start).file
    if end := p.accept_any("FIRST", "LAST"):
        start.flag(end.lower(), p.spans[p.at - 1])
    elif p.accept("KEY"):
        if not (role := _KEY_RELATIONS.get(p.relational_operator())):
            raise p.expected("a relation, such as >=")
        start.add(role, p.place())
    handlers = p.phrases(_INVALID_KEY, "END-START")
    out.append(_finish(p, first, start, file, handlers))


def _sort(p: Parser, first: int, out: list[Statement]) -> None:
    """{SORT | MERGE} {file | table} {[ON] direction [KEY] name...}... [DUPLICATES] [SEQUENCE ...]
    [USING file... | INPUT PROCEDURE procedures] [GIVING file... | OUTPUT PROCEDURE procedures]
    """
    item = p.item()
    if item.occurs:
        sort, given = Operation("SORT-TABLE"), p.subscripts(item, first + 1, needed=False)
        given = given[: len(item.tables) - 1]
        given += [number(p.spans[first], 1) for _ in item.tables[len(given) + 1 :]]
        sort.add("table", p.locate(p.span(first + 1), item, given))
    else:
        p.at = first + 1
        sort, given = Operation(p.words[first]), []
        _file(p, sort)
    _keys(p, sort, item, given)
    p.skip("WITH", "DUPLICATES", "IN", "ORDER", "COLLATING")
    if p.accept("SEQUENCE"):
        p.accept("IS")
        name = Name(p.spans[p.at], p.name("an alphabet"))
        sort.add("collation", place_literal(name.span, text_literal(alphabet_named(p, name))))
    handlers = []
    for files, procedure in () if item.occurs else (("USING", "INPUT"), ("GIVING", "OUTPUT")):
        start = p.at
        if p.expect(files, procedure) == procedure:
            p.expect("PROCEDURE")
            p.accept("IS")
            perform = p.procedures()
            handlers.append(Handler(p.span(start), f"{procedure.lower()}_procedure", [perform]))
        else:
            while p.at == start + 1 or p.at_operand():
                _file(p, sort, files.lower())
    out.append(sort.statement(p.span(first), handlers))


def _keys(p: Parser, sort: Operation, subject: Item, given: list[Expression]) -> None:
    keys: list[tuple[str, Name]] = []
    p.accept("ON")
    while direction := p.accept_any("ASCENDING", "DESCENDING").lower():
        p.skip("KEY", "IS")
        if not p.at_operand():
            keys.append((direction, Name(p.spans[p.at - 1], subject.symbol.name)))
        while p.at_operand():
            keys.append((direction, p.qualified_name()))
        if p.word == "ON" and p.peek() in ("ASCENDING", "DESCENDING"):
            p.at += 1
    if not (keys := keys or (subject.occurs.keys if subject.occurs else [])):
        raise p.expected("ASCENDING or DESCENDING")
    for direction, name in keys:
        sort.add(direction, p.first_occurrence(name.span, p.variable(name, subject), given))


VERBS: dict[str, Verb] = {
    "OPEN": _open,
    "CLOSE": _close,
    "READ": _read,
    "RETURN": _read,
    "WRITE": _write,
    "REWRITE": _write,
    "RELEASE": _write,
    "DELETE": _delete,
    "UNLOCK": _on_files,
    "START": _start,
    "SORT": _sort,
    "MERGE": _sort,
}
