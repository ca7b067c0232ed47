"""<math.h>, and gcc's bit-counting built-ins."""

import math
import struct
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from cognir.interpreter.binary import conversion
from cognir.interpreter.machine import Machine
from cognir.interpreter.outcome import Fault
from cognir.metamodel.types import DOUBLE, LONG

_LOGARITHMS = {"log": 0, "log2": 0, "log10": 0, "log1p": -1}
_POLES: dict[str, Callable[[float], bool]] = {
    **dict.fromkeys(("pow", "tgamma"), lambda x: not x),
    "atanh": lambda x: abs(x) == 1,
    "lgamma": lambda x: x <= 0,
}
_ODD = ("atanh", "ldexp", "sinh", "tgamma")
_AS_IN_PYTHON = """
    acos acosh asin asinh atan atan2 atanh cbrt copysign cos cosh erf erfc exp exp2 expm1 fabs fmod
    hypot ldexp lgamma log log10 log1p log2 pow remainder sin sinh sqrt tan tanh
"""
_to_long = conversion(DOUBLE, LONG) or int


def _whole(choose: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(choose(x), x) if math.isfinite(x) else x


def _half_away(x: float) -> int:
    return math.trunc(x) + (int(math.copysign(1, x)) if abs(x - math.trunc(x)) >= 0.5 else 0)


def _ignoring_nan(choose: Callable[[float, float], float]) -> Callable[[float, float], float]:
    return lambda x, y: y if math.isnan(x) else x if math.isnan(y) else choose(x, y)


def _fma(x: float, y: float, z: float) -> float:
    try:
        return float(Fraction(x) * Fraction(y) + Fraction(z))
    except (OverflowError, ValueError):
        return x * y + z


_REALS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _AS_IN_PYTHON.split()},
    "ceil": _whole(math.ceil),
    "floor": _whole(math.floor),
    "trunc": _whole(math.trunc),
    "round": _whole(_half_away),
    **dict.fromkeys(("rint", "nearbyint"), _whole(round)),
    **dict.fromkeys(("lround", "llround"), lambda x: _to_long(_whole(_half_away)(x))),
    **dict.fromkeys(("lrint", "llrint"), lambda x: _to_long(_whole(round)(x))),
    "fmax": _ignoring_nan(max),
    "fmin": _ignoring_nan(min),
    "fdim": lambda x, y: max(x - y, 0.0),
    "fma": _fma,
    "tgamma": math.gamma,
}


def _calculate(name: str, _: Machine, *arguments: float) -> Any:
    """Gives an infinity or NaN where Python raises."""
    try:
        return _REALS[name](*arguments)
    except OverflowError:
        pass
    except ValueError:
        if _LOGARITHMS.get(name) == arguments[0]:
            return -math.inf
        if name not in _POLES or not _POLES[name](arguments[0]):
            return -math.nan
    is_odd = name in _ODD or (name == "pow" and arguments[1] % 2 == 1)
    return math.copysign(math.inf, arguments[0] if is_odd else 1)


def _split(
    split: Callable[[float], tuple[float, Any]], layout: str, machine: Machine, x: float, into: int
) -> float:
    result, other = split(x)
    machine.memory.write(into, struct.pack(layout, other))
    return result


def _nonzero(value: int) -> int:
    if not value:
        raise Fault("the leading or trailing zeros of 0 are counted")
    return value


def _bit_counters(suffix: str, bits: int) -> dict[str, Callable[..., int]]:
    mask = (1 << bits) - 1
    return {
        f"__builtin_popcount{suffix}": lambda _, x: (x & mask).bit_count(),
        f"__builtin_parity{suffix}": lambda _, x: (x & mask).bit_count() & 1,
        f"__builtin_clz{suffix}": lambda _, x: bits - _nonzero(x & mask).bit_length(),
        f"__builtin_ctz{suffix}": lambda _, x: _nonzero(x & -x).bit_length() - 1,
        f"__builtin_ffs{suffix}": lambda _, x: (x & -x).bit_length(),
    }


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name + suffix: partial(_calculate, name) for name in _REALS for suffix in ("", "f", "l")},
    "modf": partial(_split, math.modf, "<d"),
    "frexp": partial(_split, math.frexp, "<i"),
    "isnan": lambda _, x: int(math.isnan(x)),
    "isinf": lambda _, x: int(math.copysign(math.isinf(x), x)),
    "isfinite": lambda _, x: int(math.isfinite(x)),
    "signbit": lambda _, x: int(math.copysign(1, x) < 0),
    **_bit_counters("", 32),
    **_bit_counters("l", 64),
    **_bit_counters("ll", 64),
}
