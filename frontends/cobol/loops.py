"""PERFORM and SEARCH."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from cognir.frontends.cobol.building import (
    Operation,
    again,
    assign,
    compare,
    join,
    negate,
    symbol_of,
    use,
)
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.literals import number
from cognir.frontends.cobol.parser import Exit, Parser, Verb
from cognir.frontends.cobol.pictures import INDEX
from cognir.frontends.cobol.program import Item
from cognir.metamodel.nodes import (
    Arm,
    Binary,
    Chain,
    Expression,
    Handler,
    Ident,
    If,
    Loop,
    Member,
    Named,
    Statement,
)
from cognir.metamodel.operators import terms
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import clone
from cognir.metamodel.types import EXACT, LONG, UNKNOWN, ArrayType

_LOOP_WORDS = frozenset({"UNTIL", "VARYING", "WITH", "TEST", "FOREVER"})


@dataclass(slots=True)
class _Level:
    """One loop of a PERFORM: what starts it, what must hold, and what moves it on."""

    test: Expression | None
    start: list[Statement] = field(default_factory=list)
    step: list[Statement] = field(default_factory=list)


def _perform(p: Parser, first: int, out: list[Statement]) -> None:
    """PERFORM procedures [repetition] | PERFORM [repetition] statement... END-PERFORM"""
    word = p.words[p.at]
    if word in p.keywords or word == "FOREVER" or _at_count(p):
        return _inline(p, first, out)
    perform = p.procedures()
    if (word := p.words[p.at]) in p.keywords and word not in _LOOP_WORDS:
        perform.span = p.span(first)
        return out.append(perform)
    levels, test_first = _repetition(p)
    out += _nest(p.span(first), levels, test_first, [perform])
    return None


def _at_count(p: Parser) -> bool:
    """Whether an operand and TIMES are next."""
    words, at = p.words, p.at + 1
    if words[at - 1] in ("FUNCTION", "LENGTH"):
        return True
    while words[at] in ("OF", "IN", "("):
        at = p.closing(at) + 1 if words[at] == "(" else at + 2
    return words[at] == "TIMES"


def _inline(p: Parser, first: int, out: list[Statement]) -> None:
    depth = p.depth
    try:
        levels, test_first = _repetition(p)
    except Mistake as mistake:
        p.depth = depth
        levels, test_first = [_Level(p.recover(first + 1, mistake))], True
    end = Exit("perform")
    p.performs.append((len(levels), end))
    body = p.block(len(levels) or 1)
    p.performs.pop()
    if not p.accept("END-PERFORM"):
        p.report(p.expected("END-PERFORM"))
    span = p.span(first)
    out += _nest(span, levels, test_first, body)
    end.mark(out, span)


def _repetition(p: Parser) -> tuple[list[_Level], bool]:
    """value TIMES | FOREVER | [TEST {BEFORE | AFTER}] {UNTIL ... | VARYING ... [AFTER ...]...}"""
    if p.accept("FOREVER") or p.accept_phrase("UNTIL", "EXIT"):
        return [_Level(None)], True
    if p.at_operand() and not p.at_header():
        return [_times(p)], True
    test_first = True
    if p.accept_phrase("WITH", "TEST") or p.accept("TEST"):
        test_first = p.expect("BEFORE", "AFTER") == "BEFORE"
        if p.word not in ("UNTIL", "VARYING"):
            raise p.expected("UNTIL or VARYING")
    if p.accept("UNTIL"):
        return [_Level(negate(p.condition()))], test_first
    levels: list[_Level] = []
    while p.accept("AFTER" if levels else "VARYING"):
        levels.append(_varying(p))
        if len(levels) > p.max_depth:
            raise p.too_deep()
    return levels, test_first


def _times(p: Parser) -> _Level:
    first = p.at
    count = p.value()
    p.expect("TIMES")
    span = p.span(first)
    left = p.program.generate(span, "times", LONG)
    fewer = Binary(span, LONG, "-", use(span, left), number(span, 1))
    test = compare(span, ">", use(span, left), number(span, 0))
    return _Level(
        test, [assign(span, use(span, left), count)], [assign(span, use(span, left), fewer)]
    )


def _varying(p: Parser) -> _Level:
    """place FROM value [BY value] UNTIL condition"""
    first = p.at
    variable = p.place()
    p.expect("FROM")
    origin = p.arithmetic()
    start = assign(p.span(first), variable, origin)
    step = p.arithmetic() if p.accept("BY") else number(start.span, 1)
    advance = _advance(p.span(first), variable, step)
    p.expect("UNTIL")
    return _Level(negate(p.condition()), [start], [advance])


def _advance(span: Span, variable: Expression, step: Expression) -> Statement:
    return assign(span, again(variable), Binary(span, EXACT, "+", again(variable), step))


def _nest(
    span: Span, levels: list[_Level], test_first: bool, body: list[Statement]
) -> list[Statement]:
    """With the test first, an inner variable is set at the start and after each outer step."""
    restart: list[Statement] = []
    for level in reversed(levels):
        loop = Loop(span, level.test, body, level.step + restart, test_first)
        if test_first:
            body, restart = [loop], [] if level is levels[0] else [clone(s) for s in level.start]
        else:
            body = [*level.start, loop]
    starts = [statement for level in levels for statement in level.start] if test_first else []
    return starts + body


def _search(p: Parser, first: int, out: list[Statement]) -> None:
    """SEARCH [ALL] table [VARYING place] [AT END statement...] {WHEN condition statement...}..."""
    is_binary = p.accept("ALL")
    start = p.at
    table = p.item()
    head = p.span(start)
    index, count = _index_and_count(p, table, head)
    others = [p.place()] if not is_binary and p.accept("VARYING") else []
    if others and table.occurs and symbol_of(others[0]) in table.occurs.indexes:
        index = others.pop()
    start = p.at
    at_end = p.block() if p.accept_phrase("AT", "END") or p.accept("END") else []
    end_span = p.span(start) if p.at > start else head
    arms: list[Arm] = []
    while p.word == "WHEN" and not (is_binary and arms):
        start = p.at
        p.at += 1
        test = p.guarded(p.condition)
        body = p.block()
        arms.append(Arm(p.span(start), test, body))
    if not arms:
        raise p.expected("WHEN")
    p.accept("END-SEARCH")
    span = p.span(first)
    if is_binary:
        search = Operation("SEARCH-ALL")
        search.add("index", index)
        search.add("count", count)
        _add_keys(p, search, table, arms[0].test)
        handlers = [Handler(end_span, "at_end", at_end)] if at_end else []
        handlers.append(Handler(arms[0].span, "not_at_end", arms[0].body))
        out.append(search.statement(span, handlers))
        return
    found = join(head, "||", [again(arm.test) for arm in arms])
    goes_on = join(head, "&&", [compare(head, "<=", again(index), again(count)), negate(found)])
    step = [_advance(head, variable, number(head, 1)) for variable in (index, *others)]
    out.append(Loop(span, goes_on, [], step))
    out.append(If(span, [Arm(end_span, compare(head, ">", index, count), at_end), *arms], []))


def _index_and_count(p: Parser, table: Item, span: Span) -> tuple[Expression, Expression]:
    type_ = table.symbol.type
    if table.is_unknown:
        return use(span, p.program.generate(span, "index", INDEX)), use(span, table.symbol.root)
    if not (table.occurs and table.occurs.indexes and isinstance(type_, ArrayType)):
        raise Mistake(span, f"{table.symbol.name} is not a table with INDEXED BY")
    count = _variable(span, type_.count) if type_.count else number(span, type_.length or 0)
    return use(span, table.occurs.indexes[0]), count


def _variable(span: Span, symbol: Symbol) -> Expression:
    record = Ident(span, symbol.root.type, symbol.root)
    return Member(span, symbol.type, record, symbol) if symbol.parent else record


def _add_keys(p: Parser, search: Operation, table: Item, test: Expression) -> None:
    """Each key with the value that it must have, the most significant first."""
    keys = table.occurs.keys if table.occurs else []
    ranks = {name.word: (rank, direction) for rank, (direction, name) in enumerate(keys)}
    found = []
    for equality in _conjuncts(test):
        if isinstance(equality, Binary) and equality.operator == "==":
            sides = [(equality.left, equality.right), (equality.right, equality.left)]
            for key, value in sides:
                if (symbol := symbol_of(key)) and (symbol.name in ranks or not keys):
                    found.append((*ranks.get(symbol.name, (0, "ascending")), key, value))
                    break
            else:
                p.reporter.error(equality.span, f"this tests no KEY of {table.symbol.name}")
        else:
            if equality.type is not UNKNOWN:
                p.reporter.error(equality.span, "SEARCH ALL can only test keys for equality")
            search.add("value", equality)
    for _, direction, key, value in sorted(found, key=lambda each: each[0]):
        search.add(direction, key)
        search.add("value", value)


def _conjuncts(test: Expression) -> Iterator[Expression]:
    if isinstance(test, Named):
        yield from _conjuncts(test.value)
    elif isinstance(test, Binary | Chain) and terms(test)[0][0] == "&&":
        for operand in terms(test)[1]:
            yield from _conjuncts(operand)
    else:
        yield test


VERBS: dict[str, Verb] = {"PERFORM": _perform, "SEARCH": _search}
