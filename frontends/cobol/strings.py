"""STRING, UNSTRING and INSPECT."""

from cognir.frontends.cobol.building import Operation, again
from cognir.frontends.cobol.literals import as_text
from cognir.frontends.cobol.parser import Parser, Verb
from cognir.metamodel.nodes import Expression, Statement

_OVERFLOW = {"OVERFLOW": "overflow"}
_TALLIED = ("ALL", "LEADING", "TRAILING")
_REPLACED = (*_TALLIED, "FIRST")


def _string(p: Parser, first: int, out: list[Statement]) -> None:
    """STRING {value... [DELIMITED [BY] {SIZE | value}]}... INTO place [[WITH] POINTER place]"""
    string = Operation("STRING")
    while not string.operands or not p.accept("INTO"):
        values, delimiter = p.values(), None
        if p.accept("DELIMITED"):
            p.accept("BY")
            delimiter = None if p.accept("SIZE") else p.text_value()
        for value in values:
            string.add("value", as_text(value))
            if delimiter:
                string.add("delimiter", again(delimiter))
    string.add("into", p.place())
    _pointer(p, string)
    handlers = p.phrases(_OVERFLOW, "END-STRING")
    out.append(string.statement(p.span(first), handlers))


def _pointer(p: Parser, operation: Operation) -> None:
    if p.accept_phrase("WITH", "POINTER") or p.accept("POINTER"):
        p.accept("IS")
        operation.add("pointer", p.place())


def _unstring(p: Parser, first: int, out: list[Statement]) -> None:
    """UNSTRING value [DELIMITED [BY] [ALL] value [OR [ALL] value]...]
    INTO {place [DELIMITER [IN] place] [COUNT [IN] place]}... [POINTER place] [TALLYING [IN] place]
    """
    unstring = Operation("UNSTRING")
    unstring.add("text", p.text_value())
    more = p.accept("DELIMITED")
    while more:
        p.accept("BY")
        role = "all_delimiter" if p.accept("ALL") else "delimiter"
        unstring.add(role, p.text_value())
        more = p.accept("OR")
    p.expect("INTO")
    while p.words[p.at - 1] == "INTO" or p.at_operand():
        unstring.add("into", p.place())
        while word := p.accept_any("DELIMITER", "COUNT"):
            p.accept("IN")
            unstring.add(f"{word.lower()}_in", p.place())
    _pointer(p, unstring)
    if p.accept("TALLYING"):
        p.accept("IN")
        unstring.add("tallying", p.place())
    handlers = p.phrases(_OVERFLOW, "END-UNSTRING")
    out.append(unstring.statement(p.span(first), handlers))


def _inspect(p: Parser, first: int, out: list[Statement]) -> None:
    """INSPECT value {[TALLYING ...] [REPLACING ...] | CONVERTING value TO value [bounds]}"""
    subject = p.text_value()
    steps = []
    if p.accept("TALLYING"):
        steps.append(_tallying(p, again(subject)))
    if p.accept("REPLACING"):
        steps.append(_replacing(p, p.changeable(subject)))
    elif p.accept("CONVERTING"):
        steps.append(_converting(p, p.changeable(subject)))
    if not steps:
        raise p.expected("TALLYING, REPLACING or CONVERTING")
    out += [step.statement(p.span(first)) for step in steps]


def _tallying(p: Parser, subject: Expression) -> Operation:
    """{place FOR {CHARACTERS [bounds] | {ALL | LEADING | TRAILING} {value [bounds]}...}...}..."""
    inspect = Operation("INSPECT-TALLYING")
    inspect.add("text", subject)
    inspect.add("counter", p.place())
    p.expect("FOR")
    role = ""
    while p.words[p.at - 1] == "FOR" or p.word in ("CHARACTERS", *_TALLIED) or p.at_operand():
        if p.accept("CHARACTERS"):
            inspect.flag("characters", p.spans[p.at - 1])
        else:
            word = p.expect(*_TALLIED) if p.words[p.at - 1] == "FOR" else p.accept_any(*_TALLIED)
            role = word.lower() or role or "all"
            value = p.text_value()
            if p.accept("FOR"):
                inspect.add("counter", p.changeable(value))
                continue
            inspect.add(role, value)
        _bounds(p, inspect)
    return inspect


def _replacing(p: Parser, subject: Expression) -> Operation:
    """{CHARACTERS BY value [bounds] | {ALL | LEADING | FIRST} {value BY value [bounds]}...}..."""
    inspect = Operation("INSPECT-REPLACING")
    inspect.add("text", subject)
    role = ""
    while len(inspect.operands) == 1 or p.word in ("CHARACTERS", *_REPLACED) or p.at_operand():
        if p.accept("CHARACTERS"):
            inspect.flag("characters", p.spans[p.at - 1])
        else:
            role = (p.accept_any(*_REPLACED) if role else p.expect(*_REPLACED)).lower() or role
            inspect.add(role, p.text_value())
        p.expect("BY")
        inspect.add("by", p.text_value())
        _bounds(p, inspect)
    return inspect


def _converting(p: Parser, subject: Expression) -> Operation:
    inspect = Operation("INSPECT-CONVERTING")
    inspect.add("text", subject)
    inspect.add("from", p.text_value())
    p.expect("TO")
    inspect.add("to", p.text_value())
    _bounds(p, inspect)
    return inspect


def _bounds(p: Parser, inspect: Operation) -> None:
    """[{BEFORE | AFTER} [INITIAL] value]..."""
    while word := p.accept_any("BEFORE", "AFTER"):
        p.accept("INITIAL")
        inspect.add(word.lower(), p.text_value())


def _transform(p: Parser, first: int, out: list[Statement]) -> None:
    """TRANSFORM place [CHARACTERS] FROM value TO value"""
    subject = p.place()
    p.accept("CHARACTERS")
    p.expect("FROM")
    out.append(_converting(p, subject).statement(p.span(first)))


VERBS: dict[str, Verb] = {
    "STRING": _string,
    "UNSTRING": _unstring,
    "INSPECT": _inspect,
    "TRANSFORM": _transform,
}
