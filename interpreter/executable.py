"""A program that is prepared once and run many times."""

import decimal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, BinaryIO

from cognir.interpreter import exact
from cognir.interpreter.control import drive
from cognir.interpreter.fragments import Fragment, Values, Writes
from cognir.interpreter.linker import Linker
from cognir.interpreter.memory import OFFSET_BITS, Block
from cognir.interpreter.outcome import Budget, Exit, Limit, Result, Stop
from cognir.interpreter.routines import CALL_COST
from cognir.interpreter.trace import Observer
from cognir.metamodel.diagnostics import CognirError, Diagnostic, Severity
from cognir.metamodel.headroom import headroom
from cognir.metamodel.nodes import ASTNode
from cognir.metamodel.symbols import Storage, Symbol
from cognir.metamodel.traversal import walk
from cognir.metamodel.types import PointerType
from cognir.metamodel.unit import CompilationUnit

START_OF_TIME = datetime(2000, 1, 1)

_FRAMES_A_CALL = 24


@dataclass(slots=True)
class _Snapshot:
    slots: list[Any]
    blocks: dict[int, Block]
    last_number: int
    used: int


class Executable:
    """Runs the first unit's main program, or one of its functions or paragraphs that are `entries`.

    It may call the other units. With `covering`, a result says which way its tests went.

    One run at a time: an executable is not for sharing between threads.
    """

    @headroom()
    def __init__(
        self,
        units: Sequence[CompilationUnit],
        budget: Budget,
        entries: Sequence[Symbol] = (),
        observer: Observer | None = None,
        *,
        covering: bool = False,
    ) -> None:
        self.units, self.budget = units, budget
        self._observer, self._covering = observer, covering
        writes = Writes(observer)
        self._linker = linker = Linker(units, writes if entries else observer)
        self._machine = linker.machine
        self._fragments = {entry: Fragment(linker, units[0], entry, writes) for entry in entries}
        if not entries:
            if not units[0].ast.entry:
                raise CognirError(f"{units[0].path} has no main program; choose an --entry")
            self._main = linker.target(units[0].ast.entry)
        self._machine.start(budget, b"", {}, 0, START_OF_TIME)
        with decimal.localcontext(exact.CONTEXT):
            linker.compile()
        self._compiled = self._snapshot()
        self._initialised: _Snapshot | None = None

    def run(
        self,
        stdin: str | bytes | BinaryIO = "",
        *,
        files: Mapping[str, bytes] | None = None,
        entry: Symbol | None = None,
        values: Values | None = None,
        max_steps: int | None = None,
        seed: int = 0,
        now: datetime = START_OF_TIME,
    ) -> Result:
        """`files` exist at the start. `values` are for the variables of an `entry`, by default the
        first that was prepared. `max_steps` is for this run alone.
        """
        fragment = self._fragments[entry] if entry else next(iter(self._fragments.values()), None)
        if values and not fragment:
            raise CognirError("values are for a function or paragraph run alone; choose an --entry")
        machine = self._machine
        data = stdin.encode("utf-8", "surrogateescape") if isinstance(stdin, str) else stdin
        usual = self.budget
        budget = Budget(max_steps or usual.max_steps, usual.max_memory, usual.max_output)
        machine.start(budget, data, files or {}, seed, now)
        result = Result("finished", 0, "", "", {}, 0)
        frames = (budget.max_memory // CALL_COST + 1000) * _FRAMES_A_CALL
        with headroom(min(frames, 2**31 - 1)), decimal.localcontext(exact.CONTEXT):
            try:
                self._run(result, fragment, values or {})
            except Stop as stop:
                self._stopped(result, stop)
            except (RecursionError, MemoryError):
                self._stopped(result, Limit("the run's calls need more memory (--max-memory)"))
            for close in machine.at_exit:
                close()
            if self._observer:
                self._observer.finish()
        result.steps = machine.steps
        result.files = {name: file.getvalue() for name, file in machine.files.items()}
        if self._covering:
            result.covered = self._ways_taken()
        result.stdout = machine.stdout.getvalue().decode("utf-8", "surrogateescape")
        result.stderr = machine.stderr.getvalue().decode("utf-8", "surrogateescape")
        return result

    def _run(self, result: Result, fragment: Fragment | None, values: Values) -> None:
        self._reset()
        try:
            if fragment:
                result.returned = fragment.run(values)
            else:
                returned = self._main.call_with_any(self._arguments())
                result.status = int(returned) % 256 if isinstance(returned, int) else 0
        except Exit as exit:
            result.status = exit.status % 256
            if fragment:
                fragment.collect()
        result.values = fragment.written if fragment else {}

    def _arguments(self) -> list[int]:
        """A count and a vector of one argument, if the entry takes them."""
        parameters, memory = self._main.parameters, self._machine.memory
        if not parameters or any(parameter.storage is Storage.BASED for parameter in parameters):
            return []
        if len(parameters) < 2 or not isinstance(parameters[1].type, PointerType):
            return [1]
        vector = memory.keep(memory.keep(b"program\0").to_bytes(16, "little"))
        return [1, vector, vector + 8][: len(parameters)]

    def _reset(self) -> None:
        linker, machine = self._linker, self._machine
        self._restore(self._initialised or self._compiled)
        if not self._initialised:
            # Only the first run does this, so it must not count against that run.
            machine.steps_left = max(self.budget.max_steps, Budget().max_steps)
            for home in linker.variables.statics:
                if home.in_memory:
                    linker.variables.allocate(home)
            drive(machine, linker.first_values)
            machine.steps_left = machine.budget.max_steps
            self._initialised = self._snapshot()
            linker.first_state = self._initialised.slots, self._initialised.blocks
        machine.memory.require(0)

    @property
    def branches(self) -> int:
        """How many ways the tests that may be reached can go."""
        return 2 * len(self._linker.tests)

    def _ways_taken(self) -> set[int]:
        """Each test has two numbers. Asking clears them for the next run."""
        ways = set()
        for number, test in enumerate(self._linker.tests, 1):
            if test.failed:
                ways.add(2 * number)
            if test.held:
                ways.add(2 * number + 1)
            test.held = test.failed = False
        return ways

    def _snapshot(self) -> _Snapshot:
        memory = self._machine.memory
        blocks = {number: block.copy() for number, block in memory.blocks.items()}
        return _Snapshot(self._machine.slots.copy(), blocks, memory.last_number, memory.used)

    def _restore(self, snapshot: _Snapshot) -> None:
        slots, memory = self._machine.slots, self._machine.memory
        slots[:] = snapshot.slots
        memory.blocks.clear()
        memory.blocks.update({number: block.copy() for number, block in snapshot.blocks.items()})
        memory.last_number, memory.used = snapshot.last_number, snapshot.used
        for home in self._linker.variables.statics:
            if home.in_memory and slots[home.slot + 1]:
                slots[home.slot] = memory.blocks[slots[home.slot + 1] >> OFFSET_BITS]

    def _stopped(self, result: Result, stop: Stop) -> None:
        unit = self._unit_of(stop.node)
        span = stop.node.span if stop.node else (0, 0)
        result.outcome, result.status = stop.outcome, 1
        message = f"{stop.outcome}: {stop}"
        result.diagnostic = Diagnostic.at(unit.sources, span, Severity.ERROR, message)

    def _unit_of(self, node: ASTNode | None) -> CompilationUnit:
        return next((u for u in self.units[1:] if node in set(walk(u.ast))), self.units[0])
