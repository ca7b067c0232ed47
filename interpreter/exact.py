"""Exact arithmetic, on `int` where that is enough and on `Decimal` otherwise."""

import decimal
from decimal import Decimal

from cognir.interpreter.outcome import NoValue
from cognir.metamodel.nodes import Rounding

Exact = int | Decimal

CONTEXT = decimal.Context(prec=2000, rounding=decimal.ROUND_DOWN, Emax=999_999, Emin=-999_999)
"""In force during a run. No sum or product of stored numbers is long enough to be cut by it."""

# As GnuCOBOL: a quotient gets 38 more places than its operands, and a root or logarithm 96 digits.
_QUOTIENT_PLACES = 38
REAL = decimal.Context(prec=96)

_MODES = {
    Rounding.HALF_UP: decimal.ROUND_HALF_UP,
    Rounding.HALF_DOWN: decimal.ROUND_HALF_DOWN,
    Rounding.HALF_EVEN: decimal.ROUND_HALF_EVEN,
    Rounding.UP: decimal.ROUND_UP,
    Rounding.CEILING: decimal.ROUND_CEILING,
    Rounding.FLOOR: decimal.ROUND_FLOOR,
}


def from_float(value: float) -> Decimal:
    number = Decimal(value)
    if not number.is_finite():
        raise NoValue("the number is not finite")
    return number


def places(value: Exact) -> int:
    return -int(value.as_tuple().exponent) if isinstance(value, Decimal) else 0


def scaled(value: Exact | float, scale: int) -> int:
    """The value in units of its last place, with the rest cut off."""
    if type(value) is Decimal:
        return int(value.scaleb(scale))
    if type(value) is int and scale >= 0:
        return value * int(10**scale)
    return int((from_float(value) if isinstance(value, float) else Decimal(value)).scaleb(scale))


def unscaled(units: int, scale: int) -> Exact:
    return Decimal(units).scaleb(-scale) if scale > 0 else units * int(10**-scale)


def divide(dividend: Exact, divisor: Exact) -> Exact:
    if not divisor:
        raise NoValue("a division by zero")
    if type(dividend) is int and type(divisor) is int:
        if not dividend % divisor:
            return dividend // divisor
        scale = _QUOTIENT_PLACES
    else:
        scale = _QUOTIENT_PLACES + max(places(dividend) - places(divisor), 0)
    return (Decimal(dividend).scaleb(scale) // divisor).scaleb(-scale)


def remainder(dividend: Exact, divisor: Exact) -> Exact:
    if not divisor:
        raise NoValue("a division by zero")
    if type(dividend) is int and type(divisor) is int:
        return dividend % abs(divisor) if dividend >= 0 else -(-dividend % abs(divisor))
    return Decimal(dividend) % divisor


def power(base: Exact, exponent: Exact) -> Exact:
    if not exponent:
        return 1
    if not base:
        return 0
    if exponent != int(exponent):
        if base < 0:
            raise NoValue("a negative number has no such root")
        root = REAL.sqrt(base) if exponent * 2 == 1 else REAL.power(base, Decimal(exponent))
        return REAL.normalize(root)
    whole = int(exponent)
    if abs(base) == 1:
        return int(base) if whole % 2 else 1
    if isinstance(base, int) and abs(whole) * base.bit_length() < 3 * CONTEXT.prec:
        result: Exact = base ** abs(whole)
    else:
        result = Decimal(base).normalize() ** abs(whole)
        if abs(Decimal(result).adjusted()) > CONTEXT.prec:
            raise NoValue("the power is out of range")
    return result if whole > 0 else divide(1, result)


def round_to(value: Exact, scale: int, mode: Rounding) -> Exact:
    if type(value) is int and scale >= 0:
        return value
    return Decimal(value).quantize(Decimal(1).scaleb(-scale), _MODES[mode])
