"""The data division: its sections, and the descriptions of files, reports and queues."""

from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.entries import Records
from cognir.frontends.cobol.environment import declare_file
from cognir.frontends.cobol.literals import decode, text_type
from cognir.frontends.cobol.parser import Parser
from cognir.frontends.cobol.pictures import INDEX
from cognir.frontends.cobol.program import File, Item, Name
from cognir.frontends.cobol.words import word_set
from cognir.metamodel.nodes import Declare
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Storage, SymbolKind
from cognir.metamodel.types import UNKNOWN, ArrayType, DecimalType, Organization, Type

SECTIONS = {
    "FILE": Storage.STATIC,
    "WORKING-STORAGE": Storage.STATIC,
    "LOCAL-STORAGE": Storage.AUTOMATIC,
    "LINKAGE": Storage.BASED,
    "COMMUNICATION": Storage.STATIC,
    "REPORT": Storage.STATIC,
    "SCREEN": Storage.STATIC,
}

_WITHOUT_EFFECT = word_set("BLOCK CODE-SET DATA LABEL RECORDING REPORT REPORTS VALUE")
_FILE_CLAUSES = _WITHOUT_EFFECT | {"EXTERNAL", "GLOBAL", "LINAGE", "RECORD", "."}
_PAGE_PARTS = {"LINAGE": 0, "FOOTING": 1, "TOP": 2, "BOTTOM": 3}

# The item that each clause of a communication description names, by the clause's last keyword.
_QUEUE_ITEMS: dict[str, Type] = {
    **dict.fromkeys(("QUEUE", "SUB-QUEUE-1", "SUB-QUEUE-2", "SUB-QUEUE-3"), text_type(12)),
    **dict.fromkeys(("SOURCE", "DESTINATION", "TERMINAL"), text_type(12)),
    **dict.fromkeys(("END", "ERROR"), text_type(1)),
    "STATUS": text_type(2),
    "DATE": DecimalType(6, 6),
    "TIME": DecimalType(8, 8),
    "LENGTH": DecimalType(4, 4),
    "COUNT": DecimalType(6, 6),
    "INDEXED": INDEX,
}
_QUEUE_WORDS = word_set("""
    BY FILLER FOR I-O INITIAL INPUT IS KEY MESSAGE OCCURS OUTPUT SYMBOLIC TABLE TEXT TIMES
""")


def read_data(p: Parser) -> None:
    """[DATA DIVISION .] [[name SECTION .] [description] entry...]..."""
    if p.accept_phrase("DATA", "DIVISION"):
        p.accept(".")
    section = "WORKING-STORAGE"
    while True:
        first, file = p.at, None
        try:
            if p.peek() == "SECTION":
                p.at += 2
                if (section := p.words[first]) not in SECTIONS:
                    raise Mistake(p.span(first), "the data division has no such section")
            elif p.accept_any("FD", "SD"):
                file = _file(p, first)
                _file_clauses(p, file)
            elif p.accept("RD"):
                _declare(p, p.spans[p.at], p.name(), UNKNOWN)
                p.skip_to((".",))
            elif p.accept("CD"):
                _queue(p)
        except Mistake as mistake:
            p.report(mistake)
            p.skip_to((".",))
        storage = file.item.symbol.storage if file else SECTIONS.get(section, Storage.STATIC)
        if storage is Storage.STATIC and not file:
            storage = p.program.storage
        Records(p, storage, file, loose=section in ("REPORT", "SCREEN")).read()
        if p.at == first:
            break


def _file(p: Parser, first: int) -> File:
    """{FD | SD} name"""
    span, name = p.spans[p.at], p.name("a file's name")
    items = p.program.names.get(name, ())
    file = next((item.file for item in items if item.symbol.kind is SymbolKind.FILE), None)
    if not file:
        if not p.program.group.incomplete:
            p.reporter.error(span, f"{name} has no SELECT entry")
        file = declare_file(p, span, name)
    if p.words[first] == "SD":
        file.type.organization = Organization.SORT
    return file


def _file_clauses(p: Parser, file: File) -> None:
    while not p.accept("."):
        if _at_record(p):
            p.reporter.warning(p.spans[p.at - 1], "this entry should end with a period")
            return
        if p.word not in _FILE_CLAUSES and p.word != "IS":
            raise p.expected("a clause of a file description")
        clause = p.name()
        if clause == "GLOBAL":
            file.item.is_global = True
        elif clause == "EXTERNAL":
            file.item.symbol.storage = Storage.EXTERNAL
        elif clause == "RECORD":
            _record_size(p, file)
        elif clause == "LINAGE":
            _linage(p, file)
        elif clause in ("LABEL", "DATA"):
            p.expect("RECORD", "RECORDS")
        while clause in _WITHOUT_EFFECT and p.word not in _FILE_CLAUSES and not _at_record(p):
            p.at += 1


def _at_record(p: Parser) -> bool:
    is_level = p.word in ("01", "1") and p.peek() not in ("RECORDS", "TO")
    return not p.word or (is_level and p.tokens.starts_line(p.at))


def _record_size(p: Parser, file: File) -> None:
    """RECORD [CONTAINS | IS VARYING IN SIZE FROM] [n] [TO n] [CHARACTERS] [DEPENDING ON name]"""
    start = p.at
    p.skip("CONTAINS", "IS", "VARYING", "IN", "SIZE", "FROM")
    varies = "VARYING" in p.words[start : p.at]
    size = p.integer() if p.word.isdigit() or p.word in p.program.names else 0
    if p.accept("TO"):
        file.type.min_size, file.type.size = size, p.integer()
    elif varies:
        file.type.min_size = size
    elif size:
        file.type.size = size
    p.accept("CHARACTERS")
    if p.accept("DEPENDING"):
        p.accept("ON")
        file.links.append(("length", p.qualified_name()))


def _linage(p: Parser, file: File) -> None:
    """LINAGE [IS] n [LINES] [WITH FOOTING AT n] [LINES AT TOP n] [LINES AT BOTTOM n]"""
    span, part = p.spans[p.at - 1], "LINAGE"
    file.page = [0, 0, 0, 0]
    while part:
        p.skip("IS", "AT")
        file.page[_PAGE_PARTS[part]] = p.integer() if p.word.isdigit() else p.qualified_name()
        p.skip("LINES", "WITH", "AT")
        part = p.accept_any(*_PAGE_PARTS)
    counter = p.program.declare(span, "", INDEX, Origin.LIBRARY).symbol
    counter.name = "LINAGE-COUNTER"
    file.type.line_counter = counter


def _declare(p: Parser, span: Span, name: str, type_: Type) -> Item:
    item = p.program.declare(span, name, type_)
    p.program.declares.append(Declare(span, item.symbol))
    return item


def _queue(p: Parser) -> None:
    """CD name FOR [INITIAL] {INPUT | OUTPUT | I-O} {clause... | name...} ."""
    queue = _declare(p, p.spans[p.at], p.name(), UNKNOWN)
    type_: Type = UNKNOWN
    is_table = False
    while p.word != ".":
        span, word = p.spans[p.at], p.name()
        is_table |= word == "OCCURS"
        if word in _QUEUE_ITEMS:
            type_ = UNKNOWN if is_table and word in ("ERROR", "DESTINATION") else _QUEUE_ITEMS[word]
        elif word not in _QUEUE_WORDS and not word.isdigit():
            _declare(p, span, word, type_).parent = queue


def link(p: Parser) -> None:
    """Resolve the names that clauses used before they were declared."""
    for table in p.program.counted:
        if table.record.symbol.kind is SymbolKind.TYPE:
            continue  # each item of the type has a count of its own
        if table.occurs and table.occurs.depending and isinstance(table.symbol.type, ArrayType):
            table.symbol.type.count = p.variable(table.occurs.depending, table.record).symbol
            p.program.group.varying.update(group.element_type for group in table.lineage())
    for file in p.program.files:
        _link_file(p, file)


def _link_file(p: Parser, file: File) -> None:
    type_ = file.type
    if records := [record.symbol for record in file.records]:
        type_.record = max(records, key=lambda record: record.type.size)
        type_.size = max(type_.size, type_.record.type.size)
        type_.min_size = type_.min_size or min(_least_size(record) for record in file.records)
    for link, name in file.links:
        if link == "path_variable":
            _link_path(p, file, name)
            continue
        symbol = p.variable(name, file.item).symbol
        if link == "prime":
            type_.keys = (symbol, *type_.keys)
        elif link in ("alternate", "duplicates"):
            type_.keys += (symbol,)
            type_.duplicate_keys += (symbol,) * (link == "duplicates")
        else:
            setattr(type_, link, symbol)
    type_.page = tuple(
        part if isinstance(part, int) else _first_number(p, part) for part in file.page
    )


def _link_path(p: Parser, file: File, name: Name) -> None:
    """The word after ASSIGN is a variable, a constant, or else the path itself."""
    if not (found := p.program.find(name)):
        p.program.paths[name.word] = file
    for item in found[:1]:
        if item.literal and isinstance(path := item.literal[2], bytes):
            file.type.path = decode(path)
        elif item.is_data:
            file.type.path_variable = item.symbol


def _least_size(item: Item) -> int:
    """An item's size when the table that ends it is as short as it can be."""
    size = item.symbol.type.size
    if item.occurs and item.occurs.depending and item.occurs.length:
        return size // item.occurs.length * item.occurs.least
    if item.children and not item.occurs:
        last = item.children[-1]
        return size - last.symbol.type.size + _least_size(last)
    return size


def _first_number(p: Parser, name: Name) -> int:
    item = p.resolve(name)
    if not item.literal:
        p.reporter.warning(
            name.span, f"the page is sized by the VALUE of {name.word}, and stays so"
        )
    value = item.literal[2] if item.literal else getattr(item.value, "value", 0)
    return value if isinstance(value, int) else 0
