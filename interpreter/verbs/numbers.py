"""COBOL's numeric functions. An argument outside a function's domain gives zero."""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

from cognir.interpreter.codecs import NUMBERS
from cognir.interpreter.exact import REAL, Exact, divide, power, remainder
from cognir.interpreter.libc.stdlib import Generator
from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs.operands import Verb, every, function, optional
from cognir.metamodel.nodes import Intrinsic

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

_PI = Decimal("3.1415926535897932384626433832795029")
_LARGEST_FACTORIAL = 33
_LARGEST_EXPONENT = 1000
# What one calculation to 96 digits is worth.
_REAL_STEPS = 100


def _in_doubles(
    calculate: Callable[[float], float], bound: float = 1e300
) -> Callable[[Exact], Exact]:
    return lambda value: Decimal(repr(calculate(float(value)))) if abs(float(value)) <= bound else 0


def _square_root(value: Exact) -> Exact:
    return REAL.normalize(REAL.sqrt(value)) if value > 0 else 0


def _mean(first: Exact, *rest: Exact) -> Exact:
    return divide(sum(rest, first), 1 + len(rest))


def _variance(first: Exact, *rest: Exact) -> Exact:
    mean = _mean(first, *rest)
    return _mean(*[(value - mean) ** 2 for value in (first, *rest)])


def _median(first: Exact, *rest: Exact) -> Exact:
    ordered = sorted((first, *rest))
    return _mean(ordered[len(rest) // 2], ordered[len(ordered) // 2])


def _modulo(dividend: Exact, divisor: Exact) -> Exact:
    left = remainder(dividend, divisor) if divisor else 0
    return left + divisor if left and (left < 0) != (divisor < 0) else left


def _annuity(rate: Exact, periods: Exact) -> Exact:
    if rate < 0 or periods < 1:
        return 0
    return divide(rate, 1 - power(1 + rate, -int(periods))) if rate else divide(1, int(periods))


def _present_value(rate: Exact, *amounts: Exact) -> Exact:
    return sum(divide(amount, power(1 + rate, period)) for period, amount in enumerate(amounts, 1))


_QUICK: dict[str, Callable[..., Exact]] = {
    "ABS": lambda value: abs(value),
    "FACTORIAL": lambda n: math.factorial(int(n)) if 0 <= n <= _LARGEST_FACTORIAL else 0,
    "FRACTION-PART": lambda value: value - int(value),
    "INTEGER": lambda value: math.floor(value),
    "INTEGER-PART": lambda value: int(value),
    "MEAN": _mean,
    "MEDIAN": _median,
    "MIDRANGE": lambda first, *rest: _mean(min((first, *rest)), max((first, *rest))),
    "MOD": _modulo,
    "PI": lambda: _PI,
    "RANGE": lambda first, *rest: max((first, *rest)) - min((first, *rest)),
    "REM": lambda dividend, divisor: remainder(dividend, divisor) if divisor else 0,
    "SIGN": lambda value: (value > 0) - (value < 0),
    "SUM": lambda *values: sum(values),
    "ACOS": _in_doubles(math.acos, 1),
    "ASIN": _in_doubles(math.asin, 1),
    "ATAN": _in_doubles(math.atan),
    "COS": _in_doubles(math.cos),
    "SIN": _in_doubles(math.sin),
    "TAN": _in_doubles(math.tan),
}
_SLOW: dict[str, Callable[..., Exact]] = {
    "ANNUITY": _annuity,
    "E": lambda: REAL.exp(1),
    "EXP": lambda value: REAL.exp(value) if abs(value) < _LARGEST_EXPONENT else 0,
    "EXP10": lambda value: power(10, value),
    "LOG": lambda value: REAL.ln(value) if value > 0 else 0,
    "LOG10": lambda value: REAL.log10(value) if value > 0 else 0,
    "PRESENT-VALUE": _present_value,
    "SQRT": _square_root,
    "STANDARD-DEVIATION": lambda first, *rest: _square_root(_variance(first, *rest)),
    "VARIANCE": _variance,
}


def _slow(run: Callable[..., Exact], compiler: "Compiler", node: Intrinsic) -> Thunk:
    compiler.weigh(_REAL_STEPS)
    return function(run, "exact")(compiler, node)


def _extreme(choose: Any, as_position: bool, compiler: "Compiler", node: Intrinsic) -> Thunk:
    """MAX and its kin, which compare texts as well as numbers."""
    compared = every(node, "value") if as_position else [node]
    is_numeric = any(isinstance(value.type, NUMBERS) for value in compared)

    def extreme(first: Any, *rest: Any) -> Any:
        keys = values = (first, *rest)
        if not is_numeric:
            keys = tuple(text.ljust(max(map(len, values))) for text in values)
        position = keys.index(choose(keys))
        return position + 1 if as_position else values[position]

    return function(extreme, "exact" if is_numeric else "text")(compiler, node)


def _random(compiler: "Compiler", node: Intrinsic) -> Thunk:
    given = optional(node, "value")
    machine, seed = compiler.machine, compiler.integer(given) if given else None

    def random() -> Exact:
        generator = machine.part(Generator)
        if seed:
            generator.seed(max(seed(), 0))
        return Decimal(repr(generator.next() / 2**31))

    return random


VERBS: dict[str, Verb] = {
    **{name: function(run, "exact") for name, run in _QUICK.items()},
    **{name: partial(_slow, run) for name, run in _SLOW.items()},
    "MAX": partial(_extreme, max, False),
    "MIN": partial(_extreme, min, False),
    "ORD-MAX": partial(_extreme, max, True),
    "ORD-MIN": partial(_extreme, min, True),
    "RANDOM": _random,
}
