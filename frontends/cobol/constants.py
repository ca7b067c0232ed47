"""The expressions that define constants, worked out as they are read."""

from decimal import Context, Decimal

from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.expressions import PRECEDENCE, Expressions
from cognir.frontends.cobol.literals import Literal, number_literal
from cognir.metamodel.nodes import Number

_DIGITS = Context(prec=38, Emin=-38, Emax=37)
_OPERATIONS = {
    "+": _DIGITS.add,
    "-": _DIGITS.subtract,
    "*": _DIGITS.multiply,
    "/": _DIGITS.divide_int,
    "**": _DIGITS.power,
    "^": _DIGITS.power,
}


def read_constant(p: Expressions, ranked: bool, least: int = 1) -> Literal:
    """operand [operator operand]..., where the operators have precedence only if `ranked`"""
    first = p.at
    left = _operand(p, ranked)
    # In `A -1` the sign has stuck to the number.
    while (operator := "+" if p.word[:1] in ("+", "-") and p.word[1:] else p.word) in PRECEDENCE:
        binding = PRECEDENCE[operator] if ranked else 1
        if binding < least:
            break
        p.accept(operator)
        right = read_constant(p, ranked, binding + 1)
        if left[0] is not Number or right[0] is not Number:
            raise Mistake(p.span(first), f"{operator} needs two numbers")
        try:
            value = _OPERATIONS[operator](Decimal(left[2]), Decimal(right[2]))
            left = number_literal(int(value) if value == int(value) else value)
        except ArithmeticError:
            raise Mistake(p.span(first), "this has no value that a number can hold") from None
    return left


def _operand(p: Expressions, ranked: bool) -> Literal:
    if not p.accept("("):
        return p.constant()
    p.descend()
    inner = read_constant(p, ranked)
    p.expect(")")
    p.depth -= 1
    return inner
