"""ACCEPT and DISPLAY."""

from cognir.frontends.cobol.building import PLACES, Operation
from cognir.frontends.cobol.literals import text
from cognir.frontends.cobol.parser import Parser, Verb
from cognir.frontends.cobol.words import word_set
from cognir.metamodel.nodes import Statement

EXCEPTION = {"EXCEPTION": "exception", "ESCAPE": "exception", "OVERFLOW": "exception"}

_INPUT = word_set("SYSIN SYSIPT STDIN CONSOLE")
_OUTPUT = word_set("SYSOUT SYSLIST SYSLST STDOUT CONSOLE PRINT PRINTER PRINTER-1")
_ERRORS = word_set("SYSERR STDERR")
_SECOND_WORDS = {
    "DATE": ("YYYYMMDD",),
    "DAY": ("YYYYDDD",),
    "ESCAPE": ("KEY",),
    "EXCEPTION": ("STATUS",),
    "INPUT": ("STATUS",),
    "USER": ("NAME",),
}
_SCREEN_VALUES = word_set("""
    BACKGROUND-COLOR BACKGROUND-COLOUR COL COLOR COLUMN CONTROL CURSOR FOREGROUND-COLOR
    FOREGROUND-COLOUR LINE POS POSITION SCROLL SIZE TIME-OUT TIMEOUT
""")
_SCREEN_FLAGS = word_set("""
    AUTO AUTO-SKIP BEEP BELL BLANK BLINK CONVERSION ECHO ERASE FULL HIGHLIGHT LOWER LOWLIGHT NO-ECHO
    OVERLINE PROMPT REQUIRED REVERSE REVERSE-VIDEO SECURE TAB UNDERLINE UPDATE UPPER
""")
_SCREEN_WORDS = _SCREEN_VALUES | _SCREEN_FLAGS
_NOT_POSITIONS = ("END", "END-OF-PAGE", "EOP")


def _display(p: Parser, first: int, out: list[Statement]) -> None:
    """DISPLAY value... [UPON device] [[WITH] NO ADVANCING] [screen phrase]..."""
    display, device = Operation("DISPLAY"), ""
    while True:
        start = p.at
        if p.accept("UPON"):
            device = p.name("a device")
            device = p.program.special.devices.get(device, device)
        elif p.accept_phrase("NO", "ADVANCING") or p.accept_phrase("WITH", "NO", "ADVANCING"):
            display.flag("no_advancing", p.span(start))
        elif _screen_phrase(p, display):
            device = "SCREEN"
        elif p.at_operand() or start == first + 1:
            display.add("value", p.text_value())
        else:
            break
    span = p.span(first)
    is_special = bool(device) and device not in _OUTPUT and device not in _ERRORS
    if device in _ERRORS:
        display.flag("stderr", span)
    elif is_special:
        display.add("device", text(span, device))
    # A plain DISPLAY cannot fail, so an EXCEPTION phrase after it is an enclosing statement's.
    handlers = p.phrases(EXCEPTION if is_special else {}, "END-DISPLAY")
    out.append(display.statement(p.span(first), handlers))


def _accept(p: Parser, first: int, out: list[Statement]) -> None:
    """ACCEPT {place | OMITTED} [FROM source] [screen phrase]... | ACCEPT queue MESSAGE COUNT"""
    accept, source, name = Operation("ACCEPT"), "", None
    if not p.accept("OMITTED"):
        accept.add("into", p.place())
    start = p.at
    if p.accept_phrase("MESSAGE", "COUNT") or p.accept("COUNT"):
        source = "MESSAGE COUNT"
    elif p.accept("FROM"):
        source = p.name("a device")
        source = f"{source} {p.accept_any(*_SECOND_WORDS.get(source, ()))}".rstrip()
        source = p.program.special.devices.get(source, source)
        name = p.text_value() if source == "ENVIRONMENT" else None
    while _screen_phrase(p, accept):
        source = "SCREEN"
    is_special = bool(source) and source not in _INPUT
    if is_special:
        accept.add("source", text(p.span(start), source))
    if name:
        accept.add("name", name)
    handlers = p.phrases(EXCEPTION, "END-ACCEPT")
    out.append(accept.statement(p.span(first), handlers))


def _screen_phrase(p: Parser, operation: Operation) -> bool:
    """[AT | WITH] {attribute [NUMBER | IS] [value] | position}"""
    first = p.at
    lead = p.accept_any("AT", "WITH")
    word = p.word
    p.at += word == "NO" and p.peek() in _SCREEN_FLAGS
    if p.word in _SCREEN_WORDS and p.word not in p.program.names and p.peek() != "ERROR":
        role = "no_" * (word == "NO") + (word := p.name()).lower().replace("-", "_")
        if word in _SCREEN_VALUES:
            p.skip("NUMBER", "IS", "UP", "DOWN", "BY", "AFTER")
            operation.add(role, p.arithmetic())
            p.accept("LINES")
        else:
            if word in ("BLANK", "ERASE"):
                role = f"{role}_{p.accept_any('SCREEN', 'LINE', 'EOL', 'EOS').lower()}".rstrip("_")
            operation.flag(role, p.span(first))
            if word == "PROMPT" and p.accept("CHARACTER"):
                p.accept("IS")
                operation.add("character", p.text_value())
        return True
    if lead == "AT" and word not in _NOT_POSITIONS:
        operation.add("at", p.value())
        return True
    p.at = first
    return False


def _exhibit(p: Parser, first: int, out: list[Statement]) -> None:
    """EXHIBIT [CHANGED] [NAMED] value..."""
    display = Operation("DISPLAY")
    changed = p.accept("CHANGED")
    named = p.accept("NAMED") or not changed
    while not display.operands or p.at_operand():
        start, gap = p.at, " " * bool(display.operands)
        value = p.text_value()
        has_name = named and isinstance(value, PLACES)
        if label := gap + f"{p.words[start]} = " * has_name:
            display.add("value", text(value.span, label))
        display.add("value", value)
    out.append(display.statement(p.span(first)))


VERBS: dict[str, Verb] = {"ACCEPT": _accept, "DISPLAY": _display, "EXHIBIT": _exhibit}
