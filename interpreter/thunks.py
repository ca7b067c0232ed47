"""Pieces of a compiled program. A call costs more than most operators, so these avoid some."""

from collections.abc import Callable
from functools import partial
from operator import getitem
from typing import Any

Thunk = Callable[[], Any]
"""A piece of the program, ready to run."""

Operation = Callable[[Any, Any], Any]


def held(values: list[Any], index: int) -> Thunk:
    """Gives an item of a list. Code that is built on it may read that item without the call."""
    return partial(getitem, values, index)


def constant(value: Any) -> Thunk:
    return held([value], 0)


def holder(thunk: Thunk) -> tuple[Any, ...] | None:
    """The list and the index, if the thunk is `held`."""
    return thunk.args if type(thunk) is partial and thunk.func is getitem else None


def apply(operation: Operation, left: Thunk, right: Thunk) -> Thunk:
    match holder(left), holder(right):
        case (lefts, i), (rights, j):
            return lambda: operation(lefts[i], rights[j])
        case None, (rights, j):
            return lambda: operation(left(), rights[j])
    return lambda: operation(left(), right())


def evaluator(arguments: list[Thunk]) -> Thunk:
    """Gives the list of values. The last is evaluated first, as gcc does it."""
    match arguments:
        case []:
            return list
        case [only]:
            return lambda: [only()]
        case [first, second]:
            return lambda: [second(), first()][::-1]
        case [first, second, third]:
            return lambda: [third(), second(), first()][::-1]
    backwards = arguments[::-1]
    return lambda: [value() for value in backwards][::-1]
