"""Works out constant expressions, for array lengths, case labels, enumerators and `#if`."""

import math
import operator
from array import array
from collections.abc import Callable, Mapping
from typing import Any

from cognir.frontends.c.conversions import INTEGERS, wrap
from cognir.metamodel import nodes
from cognir.metamodel.operators import COMPARISONS, terms
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.types import FLOAT, ArrayType, BoolType, FloatType, PointerType, Type

_WIDEST = 128


class NotConstant(Exception):
    """`node` is the part that only a run could evaluate."""

    def __init__(self, node: nodes.Expression) -> None:
        super().__init__(node)
        self.node = node


def _divide(left: Any, right: Any) -> Any:
    if isinstance(left, float):
        return left / right
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _shift(value: int, leftward: int) -> int:
    return value << min(leftward, _WIDEST) if leftward >= 0 else value >> min(-leftward, _WIDEST)


CALCULATE: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - right * _divide(left, right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": _shift,
    ">>": lambda value, count: _shift(value, -count),
}
UNARY: dict[str, Callable[[Any], Any]] = {
    "+": operator.pos,
    "-": operator.neg,
    "~": operator.invert,
    "!": operator.not_,
}


def evaluate(node: nodes.Expression, variables: Mapping[Symbol, int]) -> int | float:
    """The value, given those of some `const` variables. Raises `NotConstant` if it has none."""
    match node:
        case nodes.Number():
            return node.value if isinstance(node.value, int) else _convert(node, float(node.value))
        case nodes.Ident() if node.symbol in variables:
            return variables[node.symbol]
        case nodes.Named():
            return evaluate(node.value, variables)
        case nodes.Convert() if isinstance(node.value.type, ArrayType):
            return _address(node.value, variables)
        case nodes.Convert():
            return _convert(node, evaluate(node.value, variables))
        case nodes.AddressOf():
            return _address(node.place, variables)
        case nodes.Unary():
            return _convert(node, UNARY[node.operator](evaluate(node.operand, variables)))
        case nodes.Binary() | nodes.Chain():
            return _operate(node, variables)
        case nodes.Conditional():
            chosen = (each.value for each in node.options if evaluate(each.test, variables))
            return _convert(node, evaluate(next(chosen, node.otherwise), variables))
    raise NotConstant(node)


def integer_or_none(node: nodes.Expression) -> int | None:
    try:
        value = evaluate(node, {})
    except NotConstant:
        return None
    return value if isinstance(value, int) else None


def _convert(node: nodes.Expression, value: int | float) -> int | float:
    if isinstance(node.type, FloatType):
        return array("f", [value])[0] if node.type.size == FLOAT.size else float(value)
    if isinstance(node.type, BoolType):
        return int(value != 0)
    if isinstance(node.type, (*INTEGERS, PointerType)) and math.isfinite(value):
        return wrap(int(value), node.type)
    raise NotConstant(node)


def _stride(type: Type) -> int:
    return (type.target.size or 1) if isinstance(type, PointerType) else 1


def _operate(node: nodes.Binary | nodes.Chain, variables: Mapping[Symbol, int]) -> int | float:
    operators, operands = terms(node)
    if operators[0] in ("&&", "||"):
        values = (evaluate(operand, variables) for operand in operands)
        return int(all(values) if operators[0] == "&&" else any(values))
    result, stride = evaluate(operands[0], variables), _stride(operands[0].type)
    for name, operand in zip(operators, operands[1:], strict=True):
        right = evaluate(operand, variables)
        if name in COMPARISONS:
            return int(COMPARISONS[name](result, right))
        if name == "=" or (name in "/%" and not _convert(node, right)):
            raise NotConstant(node)
        if isinstance(operand.type, PointerType):
            return (result - right) // stride
        right = right if name in ("<<", ">>") else _convert(node, right * stride)
        result = _convert(node, CALCULATE[name](_convert(node, result), right))
    return result


def _address(place: nodes.Expression, variables: Mapping[Symbol, int]) -> int | float:
    """The address of a place that is reached from a constant pointer, as in `&((T *)0)->x`."""
    match place:
        case nodes.Deref():
            return evaluate(place.pointer, variables)
        case nodes.Member():
            return _address(place.record, variables) + place.symbol.offset
        case nodes.Index():
            locate = _address if isinstance(place.array.type, ArrayType) else evaluate
            return (
                locate(place.array, variables) + evaluate(place.index, variables) * place.type.size
            )
    raise NotConstant(place)
