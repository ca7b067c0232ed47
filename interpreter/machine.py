"""The whole world of a running program. Nothing in it reaches the host."""

import io
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, BinaryIO, TypeVar

from cognir.interpreter.feed import Feed
from cognir.interpreter.memory import Memory, Report
from cognir.interpreter.outcome import Budget, Limit
from cognir.interpreter.stored_file import StoredFile
from cognir.interpreter.thunks import Thunk

Part = TypeVar("Part")

_BYTES_A_STEP = 256
_FILE_COST = 256


class Machine:
    """`slots` holds what compiled code keeps: numbers, blocks and their addresses."""

    def __init__(self, report: Report | None = None) -> None:
        self.slots: list[Any] = []
        self.memory = Memory(self.work, report)
        self.start(Budget(), b"", {}, 0, datetime.min)

    def start(
        self,
        budget: Budget,
        stdin: bytes | BinaryIO,
        files: Mapping[str, bytes],
        seed: int,
        now: datetime,
    ) -> None:
        self.budget, self.seed, self.now = budget, seed, now
        self.memory.budget = budget.max_memory
        self.steps_left = budget.max_steps
        self.stdin = io.BytesIO(stdin) if isinstance(stdin, bytes) else Feed(stdin, self.memory)
        self.stdout, self.stderr = io.BytesIO(), io.BytesIO()
        self.files = {name: StoredFile(data) for name, data in files.items()}
        self.written = 0
        self.calls = 0
        self.at_exit: list[Thunk] = []
        self._parts: dict[object, Any] = {}

    def new_slots(self, count: int = 1) -> int:
        self.slots += [0] * count
        return len(self.slots) - count

    def part(self, make: Callable[["Machine"], Part]) -> Part:
        """State that an intrinsic keeps for the length of a run, made on first use."""
        part: Part | None = self._parts.get(make)
        if part is None:
            part = self._parts[make] = make(self)
        return part

    @property
    def steps(self) -> int:
        return self.budget.max_steps - max(self.steps_left, 0)

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise self.out_of_steps()

    def work(self, size: int) -> None:
        if size >= _BYTES_A_STEP:
            self.spend(size // _BYTES_A_STEP)

    def out_of_steps(self) -> Limit:
        return Limit(f"the run needs more than {self.budget.max_steps:,} steps (--max-steps)")

    def count_output(self, size: int) -> None:
        self.written += size
        if self.written > self.budget.max_output:
            raise Limit(f"the run writes more than {self.budget.max_output:,} bytes (--max-output)")

    def write(self, stream: io.BytesIO, data: bytes | bytearray) -> None:
        self.count_output(len(data))
        stream.write(data)

    def create_file(self, name: str) -> None:
        """One that exists is emptied, also for those that have it open."""
        self.count_output(_FILE_COST + len(name))
        file = self.files.setdefault(name, StoredFile())
        self.work(len(file.getvalue()))
        file.truncate(0)
