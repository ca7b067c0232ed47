"""The verbs that guard an assignment or a call, and those that end or reset a program."""

import math
from collections.abc import Callable
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from cognir.interpreter import decimals, exact
from cognir.interpreter.binary import to_single
from cognir.interpreter.calls import program_name
from cognir.interpreter.outcome import Exit, MissingFunction, NoValue
from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs.operands import Verb, every, nothing, optional, required
from cognir.metamodel.nodes import Binary, Call, Intrinsic
from cognir.metamodel.traversal import find
from cognir.metamodel.types import DecimalType, EditedType, ExactType, FloatType, Type

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler


def _fits(type_: Type) -> Callable[[Any], bool]:
    if isinstance(type_, DecimalType):
        return lambda value: decimals.fits(type_, value)
    if isinstance(type_, EditedType):
        return lambda value: abs(exact.scaled(value, type_.scale)) < 10**type_.digits
    if isinstance(type_, FloatType):
        # An integer that is too large would raise, where a decimal gives infinity.
        convert = to_single if type_.size == 4 else float
        return lambda value: math.isfinite(convert(Decimal(value)))
    return lambda _: True


def _checked(compiler: "Compiler", node: Intrinsic) -> Thunk:
    assignments = [
        (compiler.exact(a.right), _fits(a.left.type), compiler.number_writer(a.left), a.left.type)
        for a in every(node, "assignment")
        if isinstance(a, Binary)
    ]

    def check() -> tuple[str]:
        failed = False
        for value, fits, write, type_ in assignments:
            try:
                result = value()
            except NoValue:
                failed = True
                if isinstance(type_, ExactType):
                    break  # the rest would use the temporary
                continue
            if fits(result):
                write(result)
            else:
                failed = True
        return ("size_error",) if failed else ("not_size_error",)

    return check


def _try_call(compiler: "Compiler", node: Intrinsic) -> Thunk:
    statement, linker = required(node, "call"), compiler.linker
    try:
        call = compiler.effect(statement)
    except MissingFunction:
        return lambda: ("exception",)
    name = program_name(compiler, next(find(statement, Call)).callee)

    def try_call() -> tuple[str]:
        try:
            linker.named(name())
        except MissingFunction:
            return ("exception",)
        call()
        return ("not_exception",)

    return try_call


def _cancel(compiler: "Compiler", node: Intrinsic) -> Thunk:
    names = [program_name(compiler, program) for program in every(node, "program")]

    def cancel() -> None:
        for name in names:
            compiler.linker.cancel(name())

    return cancel


def _is_called(compiler: "Compiler", _: Intrinsic) -> Thunk:
    return lambda: compiler.machine.calls > 1


def _stop_run(compiler: "Compiler", node: Intrinsic) -> Thunk:
    given = optional(node, "status")
    status = compiler.integer(given) if given else int

    def stop() -> None:
        raise Exit(status())

    return stop


VERBS: dict[str, Verb] = {
    "CHECKED": _checked,
    "TRY-CALL": _try_call,
    "CANCEL": _cancel,
    "STOP-RUN": _stop_run,
    # No function that could tell of the last exception is modelled.
    "CLEAR-EXCEPTION": nothing,
    "IS-CALLED": _is_called,
}
