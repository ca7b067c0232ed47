"""The verbs that only assign: MOVE, SET and INITIALIZE."""

from collections.abc import Iterator

from cognir.frontends.cobol.building import (
    PLACES,
    Operation,
    again,
    assign,
    disturbs,
    symbol_of,
    use,
)
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.layout import first_value
from cognir.frontends.cobol.literals import ZERO_TYPE, as_text, number, place_literal, suited
from cognir.frontends.cobol.parser import Parser, Verb
from cognir.frontends.cobol.program import Item, Name
from cognir.frontends.cobol.special_names import SWITCH
from cognir.frontends.cobol.terminal import EXCEPTION
from cognir.metamodel.nodes import (
    AddressOf,
    Binary,
    Expression,
    ExprStmt,
    Named,
    Number,
    Opaque,
    Statement,
)
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Storage, SymbolKind
from cognir.metamodel.types import BOOL, EXACT, TEXT, UNKNOWN, PointerType

_CATEGORIES = (
    "ALPHABETIC",
    "ALPHANUMERIC",
    "ALPHANUMERIC-EDITED",
    "NUMERIC",
    "NUMERIC-EDITED",
    "NATIONAL",
)
_INITIALIZE_WORDS = {"ALL", "FILLER", "DEFAULT", *_CATEGORIES}
_SWITCHED = (["TO", "ON"], ["TO", "OFF"])
_OUTSIDE_CORRESPONDING = ("INDEX", "POINTER")


def _move(p: Parser, first: int, out: list[Statement]) -> None:
    """MOVE value TO place... | MOVE CORRESPONDING group TO group..."""
    words = p.words
    if words[first + 1] in ("CORR", "CORRESPONDING"):
        p.at += 1
        pairs = list(corresponding(p, first, "TO"))
        span = p.span(first)
        out += [assign(span, target, source) for source, target in pairs]
        return
    source = p.value()
    if words[p.at] != "TO":
        raise p.expected("TO")
    p.at += 1
    target = p.value()
    if words[p.at] in p.keywords and type(target) in PLACES:
        span = p.span(first)
        if source.type is ZERO_TYPE:
            source = suited(source, target.type)
        out.append(ExprStmt(span, Binary(span, target.type, "=", target, source)))
        return
    targets = [p.changeable(target), *(p.places() if p.at_operand() else ())]
    _assign_all(p, p.span(first), targets, source, out)


def _assign_all(
    p: Parser, span: Span, targets: list[Expression], source: Expression, out: list[Statement]
) -> None:
    # Text whose length only a run can tell fits no temporary, so its subscripts are kept instead.
    if disturbs(targets[:-1], source):
        if source.type is not TEXT:
            source = p.hold(span, source, source.type, out)
        elif isinstance(source, PLACES):
            p.hold_subscripts(span, source, out)
    out += [assign(span, target, again(source)) for target in targets]


def corresponding(
    p: Parser, first: int, preposition: str
) -> Iterator[tuple[Expression, Expression]]:
    """group preposition group..., as the pairs of their fields that have the same names."""
    source, source_subscripts = _group(p)
    p.expect(preposition)
    while True:
        target, target_subscripts = _group(p)
        span = p.span(first)
        if UNKNOWN in (source.symbol.type, target.symbol.type):
            p.reporter.warning(span, "CORRESPONDING cannot pair the fields of an unknown group")
            unknown = Opaque(span, UNKNOWN, p.tokens.spelling(first, p.at))
            yield unknown, p.locate(span, target, target_subscripts)
        for one, other in _pairs(source, target):
            yield (
                p.first_occurrence(span, one, source_subscripts),
                p.first_occurrence(span, other, target_subscripts),
            )
        if not p.at_operand():
            return


def _group(p: Parser) -> tuple[Item, list[Expression]]:
    first = p.at
    item = p.item()
    if not (item.children and item.is_data) and not item.is_unknown:
        raise Mistake(p.span(first), f"CORRESPONDING needs a group, and {item.symbol.name} is none")
    return item, p.subscripts(item, first)


def _pairs(source: Item, target: Item) -> Iterator[tuple[Item, Item]]:
    targets = {item.symbol.name: item for item in target.children or () if _corresponds(item)}
    for item in source.children or ():
        if _corresponds(item) and (other := targets.get(item.symbol.name)):
            if item.children and other.children:
                yield from _pairs(item, other)
            else:
                yield item, other


def _corresponds(item: Item) -> bool:
    symbol = item.symbol
    excluded = item.occurs or symbol.overlays or item.usage in _OUTSIDE_CORRESPONDING
    return bool(symbol.name) and not excluded


def _set(p: Parser, first: int, out: list[Statement]) -> None:
    """SET {place | ADDRESS OF item}... {TO | UP BY | DOWN BY} value, and its other forms"""
    if p.word in p.program.special.switches or p.words[p.at + 1 : p.at + 3] in _SWITCHED:
        return _set_switches(p, first, out)
    if p.accept_phrase("LAST", "EXCEPTION", "TO", "OFF"):
        return out.append(Operation("CLEAR-EXCEPTION").statement(p.span(first)))
    if p.at_condition_name():
        return _set_conditions(p, first, out)
    if p.accept("ENVIRONMENT"):
        setting = Operation("SET-ENVIRONMENT")
        setting.add("value", p.text_value())
        p.expect("TO")
        setting.add("value", p.text_value())
        handlers = p.phrases(EXCEPTION, "END-SET")
        return out.append(setting.statement(p.span(first), handlers))
    start = p.at
    targets = [each if type(each) is AddressOf else p.changeable(each) for each in p.values()]
    direction = p.expect("TO", "UP", "DOWN")
    if direction == "TO" and p.word in ("TRUE", "FALSE"):
        p.at = start
        return _set_conditions(p, first, out)
    if direction == "TO":
        source = p.entry_point() if p.accept("ENTRY") else p.arithmetic()
        return _assign_all(p, p.span(first), targets, source, out)
    p.expect("BY")
    step = p.arithmetic()
    span = p.span(first)
    if disturbs(targets[:-1], step):
        step = p.hold(span, step, EXACT, out)
    for target in targets:
        type_ = target.type if isinstance(target.type, PointerType) else EXACT
        moved = Binary(span, type_, "+" if direction == "UP" else "-", again(target), again(step))
        out.append(assign(span, target, moved))
    return None


def _set_switches(p: Parser, first: int, out: list[Statement]) -> None:
    """SET {switch... TO {ON | OFF}}..."""
    special = p.program.special
    settings: list[tuple[Expression, Expression]] = []
    while not settings or p.word in special.devices:
        switches: list[Expression] = []
        while not switches or not p.accept("TO"):
            span, name = p.spans[p.at], p.word
            if name not in special.devices:
                raise p.expected("a switch's name")
            p.at += 1
            if name not in special.switches:
                special.switches[name] = p.program.generate(span, name, SWITCH)
            switches.append(use(span, special.switches[name]))
        state = int(p.expect("ON", "OFF") == "ON")
        settings += [(switch, number(p.spans[p.at - 1], state)) for switch in switches]
    out += [assign(p.span(first), switch, state) for switch, state in settings]


def _set_conditions(p: Parser, first: int, out: list[Statement]) -> None:
    """SET condition-name... TO {TRUE | FALSE}"""
    conditions: list[tuple[Item, Expression]] = []
    while not conditions or not p.accept("TO"):
        start = p.at
        item = p.item()
        if item.symbol.kind is not SymbolKind.CONDITION and not item.is_unknown:
            raise Mistake(p.span(start), f"{item.symbol.name} is not a condition name")
        conditions.append((item, p.tested(item, start)))
    truth = p.expect("TRUE", "FALSE") == "TRUE"
    span = p.span(first)
    for item, place in conditions:
        value: Expression = Number(span, BOOL, int(truth))
        if item.choices:
            if not (literal := item.choices.ranges[0][0] if truth else item.choices.false):
                raise Mistake(place.span, f"{item.symbol.name} has no FALSE value")
            value = suited(place_literal(place.span, literal), place.type)
            value = Named(place.span, value.type, item.symbol, value)
        out.append(assign(span, place, value))


def _initialize(p: Parser, first: int, out: list[Statement]) -> None:
    """INITIALIZE place... [FILLER] [ALL TO VALUE] [REPLACING {category BY value}...] [DEFAULT]"""
    initialize = Operation("INITIALIZE")
    while not initialize.operands or (p.at_operand() and p.word not in _INITIALIZE_WORDS):
        initialize.add("target", p.changeable(p.place_or_table()))
    p.accept("WITH")
    if p.accept("FILLER"):
        initialize.flag("with_filler", p.spans[p.at - 1])
    if p.accept_any("ALL", *_CATEGORIES) or p.word == "VALUE":
        p.accept("TO")
        p.expect("VALUE")
        initialize.flag("to_value", p.spans[p.at - 1])
    p.accept("THEN")
    if p.accept("REPLACING"):
        while p.words[p.at - 1] == "REPLACING" or p.word in _CATEGORIES:
            category = p.expect(*_CATEGORIES)
            p.accept("DATA")
            p.expect("BY")
            value = p.value()
            role = category.lower().replace("-", "_")
            initialize.add(role, value if category.startswith("NUMERIC") else as_text(value))
    p.accept("THEN")
    if p.accept_phrase("TO", "DEFAULT") or p.accept("DEFAULT"):
        initialize.flag("to_default", p.spans[p.at - 1])
    span = p.span(first)
    out.append(initialize.statement(span))
    if any(operand.role == "to_value" for operand in initialize.operands):
        for operand in initialize.operands:
            if operand.role == "target" and operand.value:
                out += undeclared_values(p, span, operand.value)


def undeclared_values(p: Parser, span: Span, place: Expression) -> Iterator[Statement]:
    """Assigns the VALUEs that no `Declare` holds: those of based items, and of overlays."""
    if not (symbol := symbol_of(place)):
        return
    record = (symbol.root.name,) if symbol.parent else ()
    for item in p.program.find(Name(span, symbol.name, record)):
        holders = [item.symbol, *(group.symbol for group in item.lineage())]
        if item.symbol is symbol and any(s.overlays or s.storage is Storage.BASED for s in holders):
            yield from _values(p, span, item)


def _values(p: Parser, span: Span, item: Item) -> Iterator[Statement]:
    if value := first_value(item):
        if item.tables:
            p.reporter.warning(span, f"the VALUE of {item.symbol.name or 'FILLER'} is not restored")
        else:
            yield assign(span, p.locate(span, item, []), again(value))
    for child in item.children or ():
        if not child.symbol.overlays:
            yield from _values(p, span, child)


VERBS: dict[str, Verb] = {
    "MOVE": _move,
    "SET": _set,
    "INITIALIZE": _initialize,
    "INITIALISE": _initialize,
}
