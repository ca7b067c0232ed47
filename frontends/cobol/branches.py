"""The verbs that choose and that jump: IF, EVALUATE, GO TO, ALTER, EXIT and STOP."""

from cognir.frontends.cobol.building import Operation, again, apply, compare, join, negate, within
from cognir.frontends.cobol.conditions import PREDICATES
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.literals import number
from cognir.frontends.cobol.parser import Parser, Verb
from cognir.frontends.cobol.program import Name
from cognir.frontends.cobol.words import RESUMERS
from cognir.metamodel.nodes import (
    Arm,
    Break,
    Continue,
    Expression,
    If,
    Number,
    Return,
    Statement,
    Unary,
)
from cognir.metamodel.source import Span
from cognir.metamodel.types import BOOL, UNKNOWN

_ENDS_OF_SUBJECT = RESUMERS | {"ALSO"}


def _if(p: Parser, first: int, out: list[Statement]) -> None:
    """IF condition [THEN] statement... [ELSE statement...] [END-IF]

    `ELSE IF` adds an arm, on the guess that nothing follows that IF within the ELSE.
    """
    words, starts = p.words, [first]
    arms: list[Arm] = []
    otherwise: list[Statement] = []
    beside, p.hidden_depth = p.hidden_depth, 0
    while True:
        test = p.guarded(p.condition)
        body = p.block()
        arms.append(Arm(p.span(starts[-1]), test, body))
        if words[p.at] != "ELSE":
            break
        p.at += 1
        if words[p.at] != "IF":
            otherwise = p.block()
            break
        starts.append(p.at)
        p.at += 1
    while p.accept("END-IF") and len(starts) > 1:
        span = p.span(starts.pop())
        if rest := p.block():
            otherwise = [If(span, arms[len(starts) :], otherwise), *rest]
            del arms[len(starts) :]
            p.hidden_depth += 1
            if p.depth + p.hidden_depth >= p.max_depth:
                raise p.too_deep()
    if beside > p.hidden_depth:
        p.hidden_depth = beside
    out.append(If(p.span(first), arms, otherwise))


def _evaluate(p: Parser, first: int, out: list[Statement]) -> None:
    """EVALUATE subject [ALSO subject]... {{WHEN objects}... statement...}... [WHEN OTHER ...]"""
    subjects = [p.guarded(lambda: _subject(p))]
    while p.accept("ALSO"):
        subjects.append(p.guarded(lambda: _subject(p)))
    if p.word != "WHEN":
        raise p.expected("WHEN")
    arms: list[Arm] = []
    otherwise: list[Statement] = []
    while p.word == "WHEN":
        start, tests = p.at, []
        while p.word == "WHEN" and p.peek() != "OTHER":
            p.at += 1
            tests.append(p.guarded(lambda: _objects(p, subjects)))
        if tests:
            test = join(p.span(start), "||", tests)
        if p.accept_phrase("WHEN", "OTHER"):
            # A WHEN with no statements shares those of WHEN OTHER, so it need not be tested.
            otherwise = p.block()
            break
        body = p.block()
        arms.append(Arm(p.span(start), test, body))
    p.accept("END-EVALUATE")
    if arms:
        out.append(If(p.span(first), arms, otherwise))
    else:
        out += otherwise


def _truth(p: Parser) -> Expression | None:
    word = p.accept_any("TRUE", "FALSE")
    return Number(p.spans[p.at - 1], BOOL, int(word == "TRUE")) if word else None


def _subject(p: Parser) -> Expression:
    """TRUE | FALSE | condition | expression"""
    if truth := _truth(p):
        return truth
    at, classes = p.at, p.program.special.classes
    while (word := p.words[at]) not in _ENDS_OF_SUBJECT:
        is_sign = word.startswith("ZERO") and at > p.at and p.words[at - 1] not in "(+-**/"
        if word in PREDICATES or word in classes or word in ("AND", "OR") or is_sign:
            return p.condition()
        at += 1
    return p.condition() if p.at_condition_name() else p.arithmetic()


def _objects(p: Parser, subjects: list[Expression]) -> Expression:
    first, tests = p.at, []
    for subject in subjects:
        if subject is not subjects[0]:
            p.expect("ALSO")
        if not p.accept("ANY"):
            tests.append(_object(p, subject))
    return join(p.span(first), "&&", tests) if tests else Number(p.span(first), BOOL, 1)


def _object(p: Parser, subject: Expression) -> Expression:
    """TRUE | FALSE | condition | partial condition | [NOT] expression [THRU expression]"""
    first = p.at
    if subject.type is BOOL or p.word in ("TRUE", "FALSE"):
        other = _truth(p) or p.condition()
        for truth, test in ((subject, other), (other, subject)):
            if isinstance(truth, Number):
                test = again(test) if test is subject else test
                return test if truth.value else negate(test)
        return compare(p.span(first), "==", again(subject), other)
    if p.at_predicate() or p.at_condition_name():
        return p.condition(subject)
    negated = p.accept("NOT")
    low = p.arithmetic()
    if p.word in ("AND", "OR") or (p.at_predicate() and subject.type is UNKNOWN):
        p.at = first
        return p.condition(subject)
    high = p.arithmetic() if p.accept_any("THRU", "THROUGH") else None
    test = within(p.span(first), subject, low, high)
    return Unary(test.span, BOOL, "!", test) if negated else test


def _go(p: Parser, first: int, out: list[Statement]) -> None:
    """GO [TO] [procedure-name... [DEPENDING [ON] value]]"""
    p.accept("TO")
    names: list[Name] = []
    while p.words[p.at] not in p.keywords and not (names and p.at_header()):
        names.append(p.procedure_name())
    if len(names) < 2 and p.words[p.at] != "DEPENDING":
        # With no name it only waits to be altered.
        out += [p.labels.goto(p.span(first), name) for name in names]
        return
    if not names:
        raise p.expected("the name of a paragraph or a section")
    p.expect("DEPENDING")
    p.accept("ON")
    selector = p.value()
    arms = [
        Arm(n.span, within(n.span, selector, number(n.span, k), None), [p.labels.goto(n.span, n)])
        for k, n in enumerate(names, 1)
    ]
    out.append(If(p.span(first), arms, []))


def _alter(p: Parser, first: int, out: list[Statement]) -> None:
    """ALTER {procedure-name TO [PROCEED TO] procedure-name}..."""
    while p.at == first + 1 or p.at_operand():
        paragraph = p.procedure_name()
        p.expect("TO")
        p.accept_phrase("PROCEED", "TO")
        target = p.procedure_name()
        out.append(p.labels.alter(p.span(first), paragraph, target))


def _next_sentence(p: Parser, first: int, out: list[Statement]) -> None:
    p.expect("SENTENCE")
    out.append(p.sentence_end.goto(p.program, p.span(first)))


def _continue(p: Parser, first: int, out: list[Statement]) -> None:
    """CONTINUE [AFTER expression SECONDS]"""
    if p.accept("AFTER"):
        p.arithmetic()
        p.expect("SECONDS")


def _exit(p: Parser, first: int, out: list[Statement]) -> None:
    """EXIT [PROGRAM | FUNCTION | PARAGRAPH | SECTION | PERFORM [CYCLE]]"""
    if p.word == "PERFORM" and not p.performs and p.tokens.starts_line(p.at):
        return  # a plain EXIT, and then a PERFORM statement
    word = p.accept_any("PROGRAM", "FUNCTION", "METHOD", "PARAGRAPH", "SECTION", "PERFORM")
    if word == "PROGRAM":
        leave = _return(p, first)
        called = apply(leave.span, BOOL, "IS-CALLED")
        out.append(If(leave.span, [Arm(leave.span, called, [leave])], []))
    elif word == "PERFORM":
        cycle = p.accept("CYCLE")
        out.append(_leave_perform(p, p.span(first), cycle))
    elif word in ("PARAGRAPH", "SECTION"):
        end = p.paragraph_end if word == "PARAGRAPH" else p.section_end
        out.append(end.goto(p.program, p.span(first)))
    elif word:
        out.append(_return(p, first))


def _leave_perform(p: Parser, span: Span, cycle: bool) -> Statement:
    if not p.performs:
        raise Mistake(span, "EXIT PERFORM is outside any inline PERFORM")
    loops, end = p.performs[-1]
    if loops and cycle:
        return Continue(span)
    return Break(span) if loops == 1 else end.goto(p.program, span)


def _return(p: Parser, first: int) -> Return:
    """[{RETURNING | GIVING} value]"""
    value = p.value() if p.accept_any("RETURNING", "GIVING") else None
    leave = Return(p.span(first), value)
    if not value:
        p.pending.returns.append(leave)
    return leave


def _goback(p: Parser, first: int, out: list[Statement]) -> None:
    out.append(_return(p, first))


def _stop(p: Parser, first: int, out: list[Statement]) -> None:
    """STOP RUN [[RETURNING | GIVING | WITH {ERROR | NORMAL} STATUS] value] | STOP literal"""
    if not p.accept("RUN"):
        display = Operation("DISPLAY")
        display.add("value", p.text_value())
        out.append(display.statement(p.span(first)))
        return
    stop = Operation("STOP-RUN")
    p.accept("WITH")
    kind = p.accept_any("ERROR", "NORMAL")
    p.skip("STATUS", "RETURNING", "GIVING")
    if p.at_operand() and not p.at_header():
        stop.add("status", p.value())
    elif kind:
        stop.add("status", number(p.span(first), int(kind == "ERROR")))
    else:
        p.pending.stops.append((p.span(first), stop.operands))
    out.append(stop.statement(p.span(first)))


VERBS: dict[str, Verb] = {
    "IF": _if,
    "EVALUATE": _evaluate,
    "GO": _go,
    "ALTER": _alter,
    "NEXT": _next_sentence,
    "CONTINUE": _continue,
    "EXIT": _exit,
    "GOBACK": _goback,
    "STOP": _stop,
}
