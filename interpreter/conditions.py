"""Comparisons and logic."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cognir.interpreter.codecs import NUMBERS
from cognir.interpreter.decimals import Bytes
from cognir.interpreter.memory import repeat
from cognir.interpreter.thunks import Operation, Thunk, apply
from cognir.metamodel import nodes
from cognir.metamodel.operators import COMPARISONS, NEGATED, terms
from cognir.metamodel.types import DecimalType, ExactType, FloatType, TextType

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

# GnuCOBOL takes a float to equal a number that is within this share of it.
_TOLERANCE = 1e-7


def plain(node: nodes.Expression) -> nodes.Expression:
    return plain(node.value) if type(node) is nodes.Named else node


def comparison(
    compiler: "Compiler", symbol: str, left: nodes.Expression, right: nodes.Expression
) -> Thunk:
    relation, left, right = COMPARISONS[symbol], plain(left), plain(right)
    kinds = {type(left.type), type(right.type)}
    is_calculated = any(_is_calculation(side) for side in (left, right))
    if not (is_calculated or kinds.issubset(NUMBERS)):
        return _text_comparison(compiler, relation, left, right)
    if FloatType in kinds and kinds & {DecimalType, ExactType}:
        relation = _tolerant(relation)
    second = compiler.number(right)
    return apply(relation, compiler.number(left), second)


def negation(compiler: "Compiler", operand: nodes.Expression) -> Thunk:
    """A comparison is turned round, which saves a call, unless a side may be NaN."""
    match operand:
        case nodes.Binary(operator=symbol, left=left, right=right) if symbol in NEGATED:
            if FloatType not in (type(left.type), type(right.type)):
                return compiler.value(replace(operand, operator=NEGATED[symbol]))
    test = compiler.number(operand)
    return lambda: not test()


def _is_calculation(node: nodes.Expression) -> bool:
    return isinstance(node, nodes.Binary | nodes.Chain | nodes.Unary)


def _tolerant(relation: Operation) -> Operation:
    def compare(left: Any, right: Any) -> Any:
        left, right = float(left), float(right)
        return relation(left, left if abs(left - right) < abs(left) * _TOLERANCE else right)

    return compare


def _text_comparison(
    compiler: "Compiler", relation: Operation, left: nodes.Expression, right: nodes.Expression
) -> Thunk:
    first, second = compiler.text(left), compiler.text(right)
    stretch_first, stretch_second = _stretcher(left), _stretcher(right)
    first_counts, second_counts = type(left) is not nodes.Fill, type(right) is not nodes.Fill
    collation = compiler.function.collation if compiler.function else b""
    if not collation and left.type == right.type == TextType(1):
        return apply(relation, first, second)

    def compare() -> Any:
        a, b = first(), second()
        if len(a) != len(b):
            size = max(len(a) * first_counts, len(b) * second_counts) or 1
            a, b = stretch_first(a, size), stretch_second(b, size)
        if collation:
            a, b = a.translate(collation), b.translate(collation)
        return relation(a, b)

    return compare


def _stretcher(node: nodes.Expression) -> Callable[[Bytes, int], Bytes]:
    if type(node) is nodes.Fill:
        return lambda pattern, size: repeat(bytes(pattern), size)
    return lambda data, size: data.ljust(size)


def logic(compiler: "Compiler", node: nodes.Binary | nodes.Chain) -> Thunk:
    symbols, operands = terms(node)
    tests = [compiler.number(operand) for operand in operands]
    decisive = symbols[0] == "||"
    if len(tests) == 2:
        first, second = tests
        if decisive:
            return lambda: bool(first() or second())
        return lambda: bool(first() and second())

    def decide() -> bool:
        for test in tests:
            if bool(test()) is decisive:
                return decisive
        return not decisive

    return decide


def conditional(compiler: "Compiler", node: nodes.Conditional) -> Thunk:
    options = [
        (compiler.number(option.test), compiler.converted(option.value, node.type))
        for option in node.options
    ]
    otherwise = compiler.converted(node.otherwise, node.type)

    def choose() -> Any:
        for test, value in options:
            if test():
                return value()
        return otherwise()

    return choose
