"""Running the IR."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, BinaryIO, TypedDict, Unpack

from cognir.interpreter.executable import START_OF_TIME, Executable
from cognir.interpreter.fragments import entry_named
from cognir.interpreter.log import StepLog, TracedStep
from cognir.interpreter.outcome import Budget, Result
from cognir.interpreter.trace import Observer
from cognir.metamodel.unit import CompilationUnit

Units = CompilationUnit | Sequence[CompilationUnit]
Trace = Observer | Callable[[TracedStep], None]


class Budgets(TypedDict, total=False):
    """See `Budget` for their meanings and defaults."""

    max_steps: int
    max_memory: int
    max_output: int


def prepare(
    units: Units,
    *,
    entry: str | None = None,
    trace: Trace | None = None,
    **budgets: Unpack[Budgets],
) -> Executable:
    """A program whose `run` can be called again and again, at little cost each time.

    It starts in the first unit: at its main program, or at the function or paragraph `entry`.
    `trace` gets each step with the values that it wrote, or is an `Observer` of every access.
    """
    units = [units] if isinstance(units, CompilationUnit) else list(units)
    observer = trace if trace is None or isinstance(trace, Observer) else StepLog(units, trace)
    entries = [entry_named(units[0], entry)] if entry else []
    return Executable(units, Budget(**budgets), entries, observer)


def run(
    units: Units,
    stdin: str | bytes | BinaryIO = "",
    *,
    files: Mapping[str, bytes] | None = None,
    entry: str | None = None,
    values: Mapping[str, Any] | None = None,
    trace: Trace | None = None,
    seed: int = 0,
    now: datetime = START_OF_TIME,
    **budgets: Unpack[Budgets],
) -> Result:
    """Prepare a program and run it once, on standard input and files that exist only in memory."""
    executable = prepare(units, entry=entry, trace=trace, **budgets)
    return executable.run(stdin, files=files, values=values, seed=seed, now=now)
