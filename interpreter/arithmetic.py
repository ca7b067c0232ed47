"""Operators on numbers, done in the type that the node gives."""

import operator
from typing import TYPE_CHECKING, Any

from cognir.interpreter import binary, exact
from cognir.interpreter.addressing import varying_size
from cognir.interpreter.outcome import Fault, Unsupported
from cognir.interpreter.thunks import Operation, Thunk, apply, constant, holder
from cognir.metamodel import nodes
from cognir.metamodel.operators import terms
from cognir.metamodel.types import EXACT, FloatType, PointerType, Type

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

_LONGEST_NEST = 6
_EXACT_STEPS = {"/": 3, "**": 20}


def _divide(dividend: int, divisor: int) -> int:
    if dividend >= 0 and divisor > 0:
        return dividend // divisor
    return (dividend - _remainder(dividend, divisor)) // divisor


def _remainder(dividend: int, divisor: int) -> int:
    if dividend >= 0 and divisor > 0:
        return dividend % divisor
    if not divisor:
        raise Fault("a division by zero")
    return int(exact.remainder(dividend, divisor))


_RING: dict[str, Operation] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE: dict[str, Operation] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_INTEGER = _RING | _BITWISE | {"/": _divide, "%": _remainder}
_FLOAT = _RING | {"/": binary.divide_floats}
_EXACT = _RING | {"/": exact.divide, "%": exact.remainder, "**": exact.power}


def _shift(symbol: str, mask: int) -> Operation | None:
    """The processor takes the count modulo the width."""
    shift = {"<<": operator.lshift, ">>": operator.rshift}.get(symbol)
    return (lambda value, count: shift(value, count & mask)) if shift else None


def _operation(symbol: str, type_: Type) -> Operation:
    if isinstance(type_, binary.INTEGERS):
        found = _INTEGER.get(symbol) or _shift(symbol, type_.size * 8 - 1)
    else:
        found = (_FLOAT if isinstance(type_, FloatType) else _EXACT).get(symbol)
    if not found:
        raise Unsupported(f"`{symbol}` is not defined on {type(type_).__name__}")
    if isinstance(type_, FloatType) and type_.size == 4:
        return lambda left, right: binary.to_single(found(left, right))
    return found


def _apply_wrapping(operation: Operation, type_: Type, left: Thunk, right: Thunk) -> Thunk:
    low, high = binary.bounds(type_)
    mask = high - low

    def on_both_held() -> Any:
        value = operation(lefts[i], rights[j])
        return value if low <= value <= high else ((value - low) & mask) + low

    def on_any() -> Any:
        value = operation(left(), right())
        return value if low <= value <= high else ((value - low) & mask) + low

    match holder(left), holder(right):
        case (lefts, i), (rights, j):
            return on_both_held
    return on_any


def calculation(compiler: "Compiler", node: nodes.Binary | nodes.Chain) -> Thunk:
    symbols, operands = terms(node)
    type_ = _domain(node.type)
    if isinstance(type_, PointerType):
        return _pointer_sum(compiler, type_, symbols, operands)
    start = operands[0].type
    if isinstance(start, PointerType) and isinstance(operands[1].type, PointerType):
        result = _pointer_difference(compiler, start, *operands[:2])
        symbols, operands = symbols[1:], operands[1:]
    else:
        result = compiler.converted(operands[0], type_)
    if len(symbols) > _LONGEST_NEST:
        return _fold(compiler, type_, result, symbols, operands[1:])
    for symbol, operand in zip(symbols, operands[1:], strict=True):
        calls = compiler.calls_compiled
        compiler.weigh(_EXACT_STEPS.get(symbol, 0) * (type_ is EXACT))
        operation, right = _operation(symbol, type_), compiler.converted(operand, type_)
        if (
            compiler.calls_compiled > calls
            and len(operands) == 2
            and type(operands[0]) is nodes.Ident
        ):
            # As gcc does, so that `total += f()` sees what f does to total.
            operation, result, right = _swapped(operation), right, result
        if isinstance(type_, binary.INTEGERS):
            result = _apply_wrapping(operation, type_, result, right)
        else:
            result = apply(operation, result, right)
    return result


def _domain(type_: Type) -> Type:
    return type_ if isinstance(type_, binary.MACHINE_NUMBERS) else EXACT


def _swapped(operation: Operation) -> Operation:
    return lambda right, left: operation(left, right)


def _fold(
    compiler: "Compiler",
    type_: Type,
    first: Thunk,
    symbols: list[str],
    operands: list[nodes.Expression],
) -> Thunk:
    """A long chain as a loop, where nested closures would run out of stack."""
    steps = [
        (_operation(symbol, type_), compiler.converted(operand, type_))
        for symbol, operand in zip(symbols, operands, strict=True)
    ]
    wrap = binary.conversion(EXACT, type_) if isinstance(type_, binary.INTEGERS) else None

    def fold() -> Any:
        value = first()
        for operation, operand in steps:
            value = operation(value, operand())
            if wrap:
                value = wrap(value)
        return value

    return fold


def _stride(compiler: "Compiler", pointer: PointerType) -> Thunk:
    size = pointer.target.size or 1
    return varying_size(compiler, pointer.target) or (lambda: size)


def _pointer_difference(
    compiler: "Compiler", type_: PointerType, end: nodes.Expression, start: nodes.Expression
) -> Thunk:
    high, low, stride = compiler.integer(end), compiler.integer(start), _stride(compiler, type_)
    return lambda: _divide(high() - low(), stride())


def _pointer_sum(
    compiler: "Compiler", type_: PointerType, symbols: list[str], operands: list[nodes.Expression]
) -> Thunk:
    start, stride = compiler.integer(operands[0]), _stride(compiler, type_)
    signs = [1 if symbol == "+" else -1 for symbol in symbols]
    moves = list(zip(signs, map(compiler.integer, operands[1:]), strict=True))

    def move() -> int:
        address = start()
        for sign, count in moves:
            address += sign * count() * stride()
        return int(address % 2**64)

    return move


def unary(compiler: "Compiler", node: nodes.Unary) -> Thunk:
    """`-` or `~`."""
    type_ = _domain(node.type)
    operand = compiler.converted(node.operand, type_)
    if not isinstance(type_, binary.INTEGERS):
        return lambda: -operand()
    operation = operator.mul if node.operator == "-" else operator.xor
    return _apply_wrapping(operation, type_, operand, constant(-1))
