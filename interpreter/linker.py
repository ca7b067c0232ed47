"""Joins units by their external names, and compiles what the entry can reach."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from cognir.interpreter.compiler import Compiler
from cognir.interpreter.control import Step, deferring_failure, first_value
from cognir.interpreter.libc import library_callee
from cognir.interpreter.machine import Machine
from cognir.interpreter.memory import OFFSET_BITS, Block, Watched
from cognir.interpreter.outcome import Fault, MissingFunction, Unsupported
from cognir.interpreter.routines import Callee, Routine, coercion, passed_type
from cognir.interpreter.trace import Observer, Touch
from cognir.interpreter.variables import Variables
from cognir.metamodel import nodes
from cognir.metamodel.symbols import Origin, Storage, Symbol
from cognir.metamodel.traversal import walk
from cognir.metamodel.types import UNKNOWN, FunctionType, Type
from cognir.metamodel.unit import CompilationUnit


@dataclass
class Target:
    """Something that can be called."""

    callee: Callee
    parameters: list[Symbol]
    result: Type = UNKNOWN
    routine: Routine | None = None

    @cached_property
    def _coercions(self) -> list[Any]:
        return [coercion(passed_type(parameter)) for parameter in self.parameters]

    def call_with_any(self, arguments: list[Any]) -> Any:
        known = [coerce(value) for coerce, value in zip(self._coercions, arguments, strict=False)]
        return self.callee(known + arguments[len(known) :])


class Linker:
    def __init__(self, units: Sequence[CompilationUnit], observer: Observer | None) -> None:
        self.observer = observer
        self.tests: list[Step] = []
        self.machine = Machine(self._report if observer else None)
        items = [item for unit in units for item in (*unit.ast.included, *unit.ast.body)]
        insides = [list(walk(item)) for item in items]
        everything = [node for inside in insides for node in inside]
        self.variables = Variables(self.machine, everything, [s for u in units for s in u.symbols])
        self.routines = {
            item: Routine(self, item, inside)
            for item, inside in zip(items, insides, strict=True)
            if type(item) is nodes.Function
        }
        self.first_values: Step | None = None
        self.first_state: tuple[list[Any], dict[int, Block]] = [], {}
        self._ways_in = {
            entry.symbol: (routine, entry)
            for routine in self.routines.values()
            for entry in routine.entries
        }
        by_precedence = sorted(self._ways_in, key=lambda s: s.storage is not Storage.EXTERNAL)
        self._by_name = {symbol.name: symbol for symbol in reversed(by_precedence)}
        self._targets: dict[Symbol, Target] = {}
        self._addresses: dict[Symbol, int] = {}
        self._at: dict[int, Target] = {}
        self._literals: dict[bytes, int] = {}
        self._needed: list[Routine] = []

    def compile(self) -> None:
        """Compiles each function that has been asked for, and all that those ask for in turn."""
        statics, routines = self.variables.statics, self._needed
        routines_done = statics_done = 0
        while routines_done < len(routines) or statics_done < len(statics):
            if routines_done < len(routines):
                routine = routines[routines_done]
                routine.compile(Compiler(self, routine.function))
                routines_done += 1
                continue
            for node in self.variables.assigned_values.get(statics[statics_done].symbol, ()):
                run = deferring_failure(partial(first_value, Compiler(self, None), node))
                self.first_values = Step(node, run, self.first_values, self.first_values)
            statics_done += 1

    def need(self, routine: Routine) -> None:
        if not routine.is_needed:
            routine.is_needed = True
            self._needed.append(routine)

    def link_everything(self) -> None:
        for symbol in self._ways_in:
            self.target(symbol)

    def target(self, symbol: Symbol) -> Target:
        symbol = self._definition(symbol)
        if symbol not in self._targets:
            self._targets[symbol] = self._new_target(symbol)
        return self._targets[symbol]

    def _definition(self, symbol: Symbol) -> Symbol:
        if symbol not in self._ways_in:
            defined = self._by_name.get(symbol.name)
            if defined and defined.storage is Storage.EXTERNAL:
                return defined
        return symbol

    def _new_target(self, symbol: Symbol) -> Target:
        if symbol not in self._ways_in:
            if callee := library_callee(self, symbol.name):
                return Target(callee, [])
            if symbol.origin is Origin.LIBRARY:
                raise Unsupported(f"the library function {symbol.name} is not modelled")
            raise MissingFunction(f"{symbol.name} is defined in none of the units given")
        routine, entry = self._ways_in[symbol]
        self.need(routine)
        signature = routine.function.symbol.type
        result = signature.result if isinstance(signature, FunctionType) else UNKNOWN
        return Target(routine.callee(symbol, entry.parameters), entry.parameters, result, routine)

    def named(self, name: str) -> Target:
        if name not in self._by_name:
            raise MissingFunction(f"{name} is defined in none of the units given")
        return self.target(self._by_name[name])

    def cancel(self, name: str) -> None:
        """Puts a program's own static variables back as they were when the run began."""
        target = self._targets.get(self._by_name[name]) if name in self._by_name else None
        slots, (first_slots, first_blocks) = self.machine.slots, self.first_state
        for symbol in target.routine.declared if target and target.routine else ():
            if symbol.storage is Storage.STATIC and (home := self.variables.homes.get(symbol)):
                slots[home.slot] = first_slots[home.slot]
                if home.in_memory:
                    number = slots[home.slot + 1] >> OFFSET_BITS
                    self.machine.work(home.size)
                    block = self.machine.memory.blocks[number] = first_blocks[number].copy()
                    slots[home.slot] = block

    def function_address(self, symbol: Symbol) -> int:
        symbol = self._definition(symbol)
        if symbol not in self._addresses:
            target = self.target(symbol)
            self._addresses[symbol] = address = self.machine.memory.keep(b"")
            self._at[address] = target
        return self._addresses[symbol]

    def at(self, address: int) -> Target:
        if address not in self._at:
            raise Fault("a call through a pointer to no function")
        return self._at[address]

    def literal_address(self, data: bytes) -> int:
        if data not in self._literals:
            self._literals[data] = self.machine.memory.keep(data)
        return self._literals[data]

    def _report(self, block: Watched, start: int, stop: int, is_write: bool) -> None:
        if self.observer and self.machine.calls and start < stop:
            touch = Touch(block.variable, block.address, start, stop, block)
            (self.observer.write if is_write else self.observer.read)(touch)
