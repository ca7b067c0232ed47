"""ADD, SUBTRACT, MULTIPLY, DIVIDE and COMPUTE, which are all assignments."""

from typing import NamedTuple

from cognir.frontends.cobol.building import CHARACTERS, Operation, again, assign, disturbs
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.moves import corresponding
from cognir.frontends.cobol.parser import Parser, Verb
from cognir.metamodel.nodes import (
    Binary,
    Convert,
    Expression,
    ExprStmt,
    Round,
    Rounding,
    Statement,
)
from cognir.metamodel.operators import combine
from cognir.metamodel.source import Span
from cognir.metamodel.types import EXACT, DecimalType, EditedType

_SIZE_ERROR = {"SIZE": "size_error"}
_MODES = {
    "NEAREST-AWAY-FROM-ZERO": Rounding.HALF_UP,
    "NEAREST-TOWARD-ZERO": Rounding.HALF_DOWN,
    "NEAREST-EVEN": Rounding.HALF_EVEN,
    "AWAY-FROM-ZERO": Rounding.UP,
    "TOWARD-GREATER": Rounding.CEILING,
    "TOWARD-LESSER": Rounding.FLOOR,
    "TRUNCATION": None,
    "PROHIBITED": None,
}


class _Target(NamedTuple):
    place: Expression
    rounding: Rounding | None

    def takes(self, span: Span, value: Expression) -> ExprStmt:
        if self.rounding and isinstance(self.place.type, DecimalType | EditedType):
            value = Round(value.span, EXACT, value, self.place.type.scale, self.rounding)
        return ExprStmt(span, Binary(span, self.place.type, "=", self.place, value))


def _rounding(p: Parser) -> Rounding | None:
    """[ROUNDED [MODE [IS] mode]]"""
    if not p.accept("ROUNDED"):
        return None
    if not p.accept("MODE"):
        return _MODES.get(p.program.special.rounding, Rounding.HALF_UP)
    p.accept("IS")
    return _MODES[p.expect(*_MODES)]


def _targets(p: Parser, place: Expression | None = None) -> list[_Target]:
    """{place [ROUNDED]}..., where the first place may have been read"""
    targets = [_Target(p.changeable(place or p.value()), _rounding(p))]
    while p.at_operand():
        targets.append(_Target(p.place(), _rounding(p)))
    return targets


def _fold(span: Span, operator: str, left: Expression, rest: list[Expression]) -> Expression:
    for operand in rest:
        left = combine(span, EXACT, operator, left, operand)
    return left


def _give(p: Parser, span: Span, targets: list[_Target], value: Expression) -> list[Statement]:
    if len(targets) == 1:
        return [targets[0].takes(span, value)]
    steps: list[Statement] = []
    if disturbs([target.place for target in targets[:-1]], value):
        value = p.hold(span, value, EXACT, steps)
    return steps + [target.takes(span, again(value)) for target in targets]


def _update(
    p: Parser, span: Span, targets: list[_Target], operator: str, operands: list[Expression]
) -> list[Statement]:
    steps: list[Statement] = []
    if len(targets) > 1:
        earlier = [target.place for target in targets[:-1]]
        operands = [p.hold(span, o, EXACT, steps) if disturbs(earlier, o) else o for o in operands]
    for target in targets:
        own = operands if target is targets[-1] else list(map(again, operands))
        steps.append(target.takes(span, _fold(span, operator, again(target.place), own)))
    return steps


def _finish(p: Parser, first: int, steps: list[Statement], out: list[Statement]) -> None:
    """[[NOT] ON SIZE ERROR statement...]... [END-verb]"""
    if not (handlers := p.phrases(_SIZE_ERROR, "END-" + p.words[first])):
        out += steps
        return
    checked = Operation("CHECKED")
    for step in steps:
        if isinstance(step, ExprStmt):
            checked.add("assignment", step.expression)
    out.append(checked.statement(p.span(first), handlers))


def _add_or_subtract(p: Parser, first: int, out: list[Statement]) -> None:
    """{ADD | SUBTRACT} value... [{TO | FROM} place...] [GIVING place...]"""
    operator, preposition = ("+", "TO") if p.words[first] == "ADD" else ("-", "FROM")
    if p.accept_any("CORR", "CORRESPONDING"):
        pairs = [
            pair for pair in corresponding(p, first, preposition) if all(map(_is_number, pair))
        ]
        rounding, span = _rounding(p), p.span(first)
        steps: list[Statement] = [
            _Target(target, rounding).takes(
                span, Binary(span, EXACT, operator, again(target), source)
            )
            for source, target in pairs
        ]
        return _finish(p, first, steps, out)
    operands = p.values()
    while p.word == "+" and p.peek().isdigit() and not p.tokens.gaps[p.at + 1]:
        p.at += 1  # GnuCOBOL reads `A+1` as two operands
        operands += p.values()
    if operator == "-" or p.word != "GIVING":
        p.expect(preposition)
        other = p.value()
        if p.words[p.at] != "GIVING":
            targets = _targets(p, other)
            return _finish(p, first, _update(p, p.span(first), targets, operator, operands), out)
        operands.insert(len(operands) if operator == "+" else 0, other)
    total = _fold(p.span(first + 1), operator, operands[0], operands[1:])
    p.at += 1
    targets = _targets(p)
    return _finish(p, first, _give(p, p.span(first), targets, total), out)


def _is_number(place: Expression) -> bool:
    return not isinstance(place.type, CHARACTERS)


def _multiply_or_divide(p: Parser, first: int, out: list[Statement]) -> None:
    """{MULTIPLY | DIVIDE} value {BY | INTO} place... [GIVING place... [REMAINDER place]]"""
    operator = "*" if p.words[first] == "MULTIPLY" else "/"
    left = p.value()
    preposition = p.expect("BY") if operator == "*" else p.expect("INTO", "BY")
    right = p.value()
    if p.word != "GIVING" and (operator, preposition) != ("/", "BY"):
        targets = _targets(p, right)
        return _finish(p, first, _update(p, p.span(first), targets, operator, [left]), out)
    if preposition == "INTO":
        left, right = right, left
    result = Binary(p.span(first + 1), EXACT, operator, left, right)
    p.expect("GIVING")
    targets = _targets(p)
    if operator == "*" or not p.accept("REMAINDER"):
        return _finish(p, first, _give(p, p.span(first), targets, result), out)
    if len(targets) > 1:
        raise Mistake(targets[1].place.span, "with REMAINDER there can be only one quotient")
    remainder = p.place()
    return _finish(p, first, _divide(p, p.span(first), result, targets[0], remainder), out)


def _divide(
    p: Parser, span: Span, division: Binary, quotient: _Target, remainder: Expression
) -> list[Statement]:
    steps: list[Statement] = []
    remainder_first = disturbs([quotient.place], division)
    if remainder_first and (
        disturbs([remainder], division)
        or disturbs([remainder], quotient.place)
        or disturbs([quotient.place], remainder)
    ):
        remainder_first = False
        if disturbs([quotient.place], division.left):
            division.left = p.hold(span, division.left, EXACT, steps)
        if disturbs([quotient.place], division.right):
            division.right = p.hold(span, division.right, EXACT, steps)
    dividend, divisor, type_ = again(division.left), again(division.right), quotient.place.type
    if isinstance(type_, DecimalType | EditedType) and type_.scale:
        kept = Convert(span, DecimalType(38, 38, type_.scale, signed=True), again(division))
        rest = Binary(span, EXACT, "-", dividend, Binary(span, EXACT, "*", kept, divisor))
    else:
        rest = Binary(span, EXACT, "%", dividend, divisor)
    both = [quotient.takes(span, division), assign(span, remainder, rest)]
    steps += reversed(both) if remainder_first else both
    return steps


def _compute(p: Parser, first: int, out: list[Statement]) -> None:
    """COMPUTE {place [ROUNDED]}... = expression"""
    targets = _targets(p)
    p.expect("=", "EQUAL", "EQUALS")
    value = p.arithmetic()
    _finish(p, first, _give(p, p.span(first), targets, value), out)


VERBS: dict[str, Verb] = {
    "ADD": _add_or_subtract,
    "SUBTRACT": _add_or_subtract,
    "MULTIPLY": _multiply_or_divide,
    "DIVIDE": _multiply_or_divide,
    "COMPUTE": _compute,
}
