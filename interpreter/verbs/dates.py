"""The clock, which stands still, and the calendar."""

from datetime import date, timedelta
from typing import TYPE_CHECKING

from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs.operands import Verb, function
from cognir.metamodel.nodes import Intrinsic

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

CLOCK_READINGS = {
    "DATE": "%y%m%d",
    "DATE YYYYMMDD": "%Y%m%d",
    "DAY": "%y%j",
    "DAY YYYYDDD": "%Y%j",
    "DAY-OF-WEEK": "%u",
    "TIME": "%H%M%S00",
}

_DAY_ZERO = date(1600, 12, 31)
_LAST_DAY = (date.max - _DAY_ZERO).days


def _current_date(compiler: "Compiler", _: Intrinsic) -> Thunk:
    return lambda: compiler.machine.now.strftime("%Y%m%d%H%M%S00+0000").encode()


def _seconds_past_midnight(compiler: "Compiler", _: Intrinsic) -> Thunk:
    machine = compiler.machine
    return lambda: (machine.now.hour * 60 + machine.now.minute) * 60 + machine.now.second


def _spelled_day(days: int, layout: str) -> int:
    return int((_DAY_ZERO + timedelta(days)).strftime(layout)) if 0 < days <= _LAST_DAY else 0


def _test_date(number: int) -> int:
    """0, or which of the year, month and day is wrong."""
    year, month, day = number // 10000, number // 100 % 100, number % 100
    if not 1601 <= year <= 9999:
        return 1
    if not 1 <= month <= 12:
        return 2
    return 0 if day and (date(year, month, 1) + timedelta(min(day, 31) - 1)).day == day else 3


def _test_day(number: int) -> int:
    year, day = divmod(number, 1000)
    if not 1601 <= year <= 9999:
        return 1
    return 0 if 1 <= day <= date(year, 12, 31).timetuple().tm_yday else 2


def _integer_of_date(number: int) -> int:
    if _test_date(number):
        return 0
    return (date(number // 10000, number // 100 % 100, number % 100) - _DAY_ZERO).days


def _integer_of_day(number: int) -> int:
    if _test_day(number):
        return 0
    return (date(number // 1000, 1, 1) - _DAY_ZERO).days + number % 1000 - 1


VERBS: dict[str, Verb] = {
    **dict.fromkeys(("CURRENT-DATE", "WHEN-COMPILED"), _current_date),
    "SECONDS-PAST-MIDNIGHT": _seconds_past_midnight,
    "DATE-OF-INTEGER": function(lambda days: _spelled_day(days, "%Y%m%d"), "integer"),
    "DAY-OF-INTEGER": function(lambda days: _spelled_day(days, "%Y%j"), "integer"),
    "INTEGER-OF-DATE": function(_integer_of_date, "integer"),
    "INTEGER-OF-DAY": function(_integer_of_day, "integer"),
    "TEST-DATE-YYYYMMDD": function(_test_date, "integer"),
    "TEST-DAY-YYYYDDD": function(_test_day, "integer"),
}
