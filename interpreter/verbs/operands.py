"""Getting at an intrinsic's operands."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import TYPE_CHECKING, Any

from cognir.interpreter.outcome import Unsupported
from cognir.interpreter.thunks import Thunk, apply, constant
from cognir.metamodel.nodes import Expression, Intrinsic, Operand

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

Verb = Callable[["Compiler", Intrinsic], Thunk]


def every(node: Intrinsic, *roles: str) -> list[Expression]:
    return [o.value for o in node.operands if o.value and o.role in roles]


def optional(node: Intrinsic, role: str) -> Expression | None:
    return next(iter(every(node, role)), None)


def required(node: Intrinsic, role: str) -> Expression:
    if not (value := optional(node, role)):
        raise Unsupported(f"{node.name} lacks its operand `{role}`")
    return value


def has(node: Intrinsic, role: str) -> bool:
    return any(operand.role == role for operand in node.operands)


def phrases(node: Intrinsic, *leaders: str) -> list[tuple[Operand, dict[str, Expression]]]:
    """Each operand in a leading role, with the operands that follow it up to the next."""
    found: list[tuple[Operand, dict[str, Expression]]] = []
    for operand in node.operands:
        if operand.role in leaders:
            found.append((operand, {}))
        elif found and operand.value:
            found[-1][1].setdefault(operand.role, operand.value)
    return found


def nothing(_: "Compiler", __: Intrinsic) -> Thunk:
    """A verb with no effect."""
    return constant(None)


def function(run: Callable[..., Any], kind: str) -> Verb:
    """A pure function, whose arguments are all of one kind: `raw`, `text`, `integer` or `exact`."""

    def compile(compiler: "Compiler", node: Intrinsic) -> Thunk:
        values = every(node, "value")
        if not _takes(run, len(values)):
            raise Unsupported(f"{node.name} does not take {len(values)} arguments")
        arguments = [getattr(compiler, kind)(value) for value in values]
        if len(arguments) == 2:
            return apply(run, *arguments)
        return lambda: run(*[argument() for argument in arguments])

    return compile


@cache
def _takes(run: Callable[..., Any], count: int) -> bool:
    try:
        signature(run).bind(*range(count))
    except TypeError:
        return False
    return True
