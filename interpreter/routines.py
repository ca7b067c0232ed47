"""Functions, and what a call of one sets up and takes down."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from cognir.interpreter import binary, codecs
from cognir.interpreter.control import Flow, Step, deferring_failure, drive
from cognir.interpreter.memory import unwatched
from cognir.interpreter.outcome import Fault, Stop
from cognir.interpreter.variables import Home
from cognir.metamodel import nodes
from cognir.metamodel.symbols import Origin, Storage, Symbol
from cognir.metamodel.types import ADDRESS, EXACT, ArrayType, Type

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler
    from cognir.interpreter.linker import Linker

Callee = Callable[[list[Any]], Any]
"""Takes the parameters' values, then any further arguments. Gives None if it returns no value."""

CALL_COST = 2048
"""What a call in progress counts for in the memory budget: about what it costs to interpret."""

_STEPS_A_BLOCK = 5
_RESULT, _PERFORMS, _FURTHER, _FIRST_VARIABLE = range(4)


class Routine:
    """A function's frame is a fixed run of slots. A call saves them, and puts them back after."""

    def __init__(
        self, linker: "Linker", function: nodes.Function, inside: list[nodes.ASTNode]
    ) -> None:
        self.linker, self.function, machine = linker, function, linker.machine
        self.entries: list[nodes.Function | nodes.Entry] = [function]
        self.starts = {function.symbol}
        self.lasts: set[Symbol] = set()
        self.declared: set[Symbol] = set()
        self.variables = dict.fromkeys(function.parameters)
        self.returns_values = self.is_needed = False
        own = []
        for node in inside:
            if type(node) is nodes.Ident:
                self.variables[node.symbol] = None
                if node.symbol.origin is Origin.GENERATED:
                    own.append(node.symbol)
            elif type(node) is nodes.Declare:
                self.declared.add(node.symbol)
                own.append(node.symbol)
            elif type(node) is nodes.Perform:
                self.lasts.add(node.last)
            elif type(node) is nodes.Paragraph:
                self.starts.add(node.symbol)
            elif type(node) is nodes.Entry:
                self.entries.append(node)
            elif type(node) is nodes.Return and node.value:
                self.returns_values = True
        parameters = [p for entry in self.entries for p in entry.parameters]
        automatic = [symbol for symbol in own if symbol.storage is Storage.AUTOMATIC]
        self.first_slot = machine.new_slots(_FIRST_VARIABLE)
        homes = []
        for symbol in dict.fromkeys((*parameters, *automatic)):
            with suppress(Stop):  # it is raised again by whatever uses the variable
                homes.append(linker.variables.home(symbol))
        self.in_memory = list({home.slot: home for home in homes if home.in_memory}.values())
        self.end_slot = len(machine.slots)
        self.labels: dict[Symbol, Step | None] = {}
        self.temporary_slots: list[int] = []

    @property
    def further_arguments_slot(self) -> int:
        return self.first_slot + _FURTHER

    def compile(self, compiler: "Compiler") -> None:
        flow = Flow(compiler, self.first_slot + _RESULT, self.first_slot + _PERFORMS, self.lasts)
        start = flow.build(self.function.body)
        self.labels |= flow.labels | {self.function.symbol: start}
        self.temporary_slots += compiler.temporary_slots

    def callee(self, start: Symbol, parameters: list[Symbol], *, performed: bool = False) -> Callee:
        """A way in at the function, at an entry, or at a paragraph that is `performed`."""
        return deferring_failure(lambda: self._callee(start, parameters, performed))

    def _callee(self, start: Symbol, parameters: list[Symbol], performed: bool) -> Callee:
        machine, observer, function = self.linker.machine, self.linker.observer, self.function
        slots, memory, labels = machine.slots, machine.memory, self.labels
        low, high, count = self.first_slot, self.end_slot, len(parameters)
        homes = [self.linker.variables.home(parameter) for parameter in parameters]
        first = low + _FIRST_VARIABLE
        plain_slots = [home.slot for home in homes if not home.in_memory]
        in_a_row = plain_slots == [*range(first, first + count)]
        blank: list[Any] = [None if self.returns_values else 0] + [0] * (high - low - 1)
        frames, temporaries = [(start, None)] * performed, self.temporary_slots
        has_blocks, has_performs = bool(self.in_memory), bool(self.lasts)

        def call(arguments: list[Any]) -> Any:
            saved = slots[low:high]
            slots[low:high] = blank
            memory.take(CALL_COST)
            machine.calls += 1
            outer_blocks = self._allocate() if has_blocks or temporaries else None
            if in_a_row and len(arguments) == count:
                slots[first : first + count] = arguments
            else:
                self._bind(homes, arguments)
            if has_performs:
                slots[low + _PERFORMS] = frames.copy()
            if observer:
                observer.enter(function)
            drive(machine, labels[start])
            if observer:
                observer.leave()
            if outer_blocks is not None:
                self._release(outer_blocks)
            result = slots[low]
            slots[low:high] = saved
            machine.calls -= 1
            memory.used -= CALL_COST
            return result

        return call

    def _allocate(self) -> list[tuple[int, int]]:
        """Gives the automatic variables blocks, and sets the caller's temporaries aside."""
        machine, allocate = self.linker.machine, self.linker.variables.allocate
        machine.spend(_STEPS_A_BLOCK * len(self.in_memory))
        for home in self.in_memory:
            if home.size or not isinstance(home.symbol.type, ArrayType):
                allocate(home)
        outer = []
        for slot in self.temporary_slots:
            outer.append((slot, machine.slots[slot]))
            machine.slots[slot] = 0
        return outer

    def _release(self, outer: list[tuple[int, int]]) -> None:
        slots, memory = self.linker.machine.slots, self.linker.machine.memory
        for home in self.in_memory:
            if address := slots[home.slot + 1]:
                memory.release(address)
        for slot, address in outer:
            if slots[slot]:
                memory.release(slots[slot])
            slots[slot] = address

    def _bind(self, homes: list[Home], arguments: list[Any]) -> None:
        slots = self.linker.machine.slots
        slots[self.further_arguments_slot] = arguments[len(homes) :]
        for home, value in zip(homes, arguments, strict=False):
            if not home.in_memory:
                slots[home.slot] = value
                continue
            type_ = home.symbol.type
            data = codecs.encoder(type_)(value) if isinstance(type_, codecs.NUMBERS) else value
            unwatched(slots[home.slot])[0 : type_.size] = codecs.fit(data, type_.size)


def passed_type(parameter: Symbol) -> Type:
    return ADDRESS if parameter.storage is Storage.BASED else parameter.type


def coercion(type_: Type) -> Callable[[Any], Any]:
    """For a value whose type was not known to suit, as in a call through a pointer."""
    is_number = isinstance(type_, codecs.NUMBERS)
    convert = binary.conversion(EXACT, type_) if isinstance(type_, binary.MACHINE_NUMBERS) else None

    def coerce(value: Any) -> Any:
        if isinstance(value, bytes | bytearray) == is_number:
            raise Fault("a call passes or expects a value of another kind than the function has")
        return convert(value) if convert else value

    return coerce
