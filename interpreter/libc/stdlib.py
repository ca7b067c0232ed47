"""<stdlib.h>, <time.h> and assert."""

import struct
from collections import deque
from collections.abc import Callable
from datetime import UTC
from functools import partial
from typing import Any

from cognir.interpreter.binary import wrap
from cognir.interpreter.exact import remainder
from cognir.interpreter.libc import scanning
from cognir.interpreter.machine import Machine
from cognir.interpreter.memory import read_enough
from cognir.interpreter.outcome import Exit, Fault, Limit


class _Heap(dict[int, int]):
    """The size of each allocation. All of it must fit the budget, touched or not."""

    def __init__(self, _: Machine) -> None:
        self.total = 0


def _reserve(machine: Machine, size: int) -> _Heap:
    heap, budget = machine.part(_Heap), machine.budget.max_memory
    heap.total += size
    if size < 0 or heap.total > budget:
        raise Limit(f"the run allocates more than {budget:,} bytes (--max-memory)")
    machine.work(size // 8)
    return heap


def allocate(machine: Machine, size: int) -> int:
    heap = _reserve(machine, size)
    address = machine.memory.allocate(size)[1]
    heap[address] = size
    return address


def _size_of(machine: Machine, address: int) -> int:
    if (size := machine.part(_Heap).get(address)) is None:
        raise Fault("memory is freed that was not allocated, or was freed before")
    return size


def _free(machine: Machine, address: int) -> None:
    if address:
        heap = machine.part(_Heap)
        heap.total -= _size_of(machine, address)
        del heap[address]
        machine.memory.release(address)


def reallocate(machine: Machine, old: int, size: int) -> int:
    held = _size_of(machine, old) if old else 0
    if old and (new := machine.memory.grow(old, size)):
        heap = _reserve(machine, size - held)
        del heap[old]
        heap[new] = size
        return new
    kept = machine.memory.read(old, min(size, held)) if old else b""
    _free(machine, old)
    machine.memory.write(new := allocate(machine, size), kept)
    return new


class Generator:
    """An additive feedback generator that gives glibc's `rand` sequence."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.seed(machine.seed)

    def seed(self, seed: int) -> None:
        state = [wrap(seed, 32, True) or 1]
        for _ in range(30):
            state.append(16807 * state[-1] % (2**31 - 1))
        self.state = deque(state[3:] + state[:3], maxlen=31)
        self.machine.spend(100)
        for _ in range(310):
            self.next()

    def next(self) -> int:
        self.state.append((self.state[0] + self.state[-3]) % 2**32)
        return self.state[-1] >> 1


def _parse(machine: Machine, text: int, end: int, pattern: Any) -> bytes:
    def is_settled(data: bytes) -> bool:
        found = pattern.match(data := data.lstrip())
        return len(data) - (found.end() if found else 0) > len("-infinity")

    data = read_enough(partial(machine.memory.string, text), is_settled)
    found = pattern.match(data, len(data) - len(data.lstrip()))
    if end:
        machine.memory.write(end, (text + (found.end() if found else 0)).to_bytes(8, "little"))
    return found[0] if found else b"0"


def _strtol(
    machine: Machine, text: int, end: int = 0, base: int = 10, *, signed: bool = True
) -> int:
    if base == 1 or not 0 <= base <= 36:
        return 0
    digits = _parse(machine, text, end, scanning.integer_pattern(base))
    return scanning.read_integer(digits, base, signed=signed)


def _strtod(machine: Machine, text: int, end: int = 0) -> float:
    return scanning.read_real(_parse(machine, text, end, scanning.REAL))


def _divide(layout: str, _: Machine, dividend: int, divisor: int) -> bytes:
    left = int(remainder(dividend, divisor))
    return struct.pack(layout, (dividend - left) // divisor, left)


def _exit(_: Machine, status: int = 0) -> None:
    raise Exit(int(status))


def _abort(_: Machine) -> None:
    raise Fault("the program called abort")


def _assert(_: Machine, holds: Any) -> None:
    if not holds:
        raise Fault("an assertion failed")


def _time(machine: Machine, into: int = 0) -> int:
    seconds = int(machine.now.replace(tzinfo=UTC).timestamp())
    if into:
        machine.memory.write(into, struct.pack("<q", seconds))
    return seconds


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("malloc", "alloca"), allocate),
    "calloc": lambda machine, count, size: allocate(machine, count * size),
    "realloc": reallocate,
    "free": _free,
    **dict.fromkeys(("rand", "random"), lambda machine: machine.part(Generator).next()),
    **dict.fromkeys(("srand", "srandom"), lambda machine, seed: machine.part(Generator).seed(seed)),
    "atoi": lambda machine, text: wrap(_strtol(machine, text), 32, True),
    **dict.fromkeys(("atol", "atoll", "strtol", "strtoll"), _strtol),
    **dict.fromkeys(("strtoul", "strtoull"), partial(_strtol, signed=False)),
    **dict.fromkeys(("atof", "strtod", "strtof", "strtold"), _strtod),
    "abs": lambda _, value: wrap(abs(value), 32, True),
    **dict.fromkeys(("labs", "llabs"), lambda _, value: wrap(abs(value), 64, True)),
    "div": partial(_divide, "<ii"),
    **dict.fromkeys(("ldiv", "lldiv"), partial(_divide, "<qq")),
    **dict.fromkeys(("exit", "_exit", "_Exit"), _exit),
    "abort": _abort,
    "assert": _assert,
    "time": _time,
    # A step is taken to be a microsecond.
    "clock": lambda machine: machine.steps,
}
