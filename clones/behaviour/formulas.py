"""Evaluating the little arithmetic that decides how much a program reads."""

import operator
from collections.abc import Callable

from cognir.metamodel import nodes
from cognir.metamodel.operators import COMPARISONS, terms
from cognir.metamodel.symbols import Symbol

Known = dict[Symbol, int]

_LARGEST = 2**40
_OPERATIONS: dict[str, Callable[[int, int], int | None]] = {
    **COMPARISONS,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a // b if b else None,
    "%": lambda a, b: a % b if b else None,
    "**": lambda a, b: a**b if 0 <= b < 40 else None,
    "<<": lambda a, b: a << b if 0 <= b < 40 else None,
}


def evaluate(node: nodes.Expression, known: Known, *, wholly: bool = False) -> int | None:
    """The value, or None if it rests on anything but known variables. Assignments take effect.

    Unless it must be told `wholly`, logic leaves out what cannot be told, so that `i < n && !found`
    goes on while `i < n`.
    """
    if type(node) is nodes.Number:
        return node.value if type(node.value) is int else None
    if type(node) is nodes.Ident:
        return known.get(node.symbol)
    if not isinstance(node, nodes.Binary | nodes.Chain):
        return None
    operators, operands = terms(node)
    if operators[0] == "=":
        value = evaluate(operands[1], known)
        if type(operands[0]) is nodes.Ident:
            remember(known, operands[0].symbol, value)
        return value
    values = [evaluate(operand, known, wholly=wholly) for operand in operands]
    if operators[0] in ("&&", "||"):
        told = [bool(value) for value in values if value is not None]
        return (
            (all if operators[0] == "&&" else any)(told)
            if told and not (wholly and None in values)
            else None
        )
    result = values[0]
    for symbol, value in zip(operators, values[1:], strict=True):
        if result is None or value is None or symbol not in _OPERATIONS or abs(result) > _LARGEST:
            return None
        result = _OPERATIONS[symbol](result, value)
    return result


def remember(known: Known, symbol: Symbol, value: int | None) -> None:
    if value is None:
        known.pop(symbol, None)
    else:
        known[symbol] = value
