"""The parts of the library that reach into the program: comparison functions and `va_list`."""

from collections.abc import Callable
from functools import cmp_to_key, partial
from typing import TYPE_CHECKING, Any

from cognir.interpreter.binary import wrap
from cognir.interpreter.libc.formatting import Arguments
from cognir.interpreter.machine import Machine
from cognir.interpreter.outcome import Limit, Unsupported
from cognir.interpreter.routines import coercion
from cognir.interpreter.thunks import Thunk
from cognir.metamodel.nodes import Expression, Intrinsic

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler
    from cognir.interpreter.linker import Linker

Comparison = Callable[[int, int], int]

# These call back through Python's own C code, whose stack is small.
_DEEPEST_CALLBACK = 50
_ELEMENT_COST = 128


def _qsort(machine: Machine, compare: Comparison, table: int, count: int, size: int) -> None:
    if count > 1:
        memory = machine.memory
        memory.locate(table, count * size)
        memory.require(count * _ELEMENT_COST)
        # The sort asks if a later element goes first, which glibc decides by `earlier > later`.
        key: Callable[[int], Any] = cmp_to_key(lambda later, earlier: -compare(earlier, later))
        order = sorted(range(table, table + count * size, size or 1), key=key)
        memory.write(table, b"".join([memory.read(element, size) for element in order]))


def _bsearch(_: Machine, compare: Comparison, key: int, table: int, high: int, size: int) -> int:
    low = 0
    while low < high:
        middle = (low + high) // 2
        if not (order := compare(key, table + middle * size)):
            return table + middle * size
        low, high = (low, middle) if order < 0 else (middle + 1, high)
    return 0


def _in_progress(_: Machine) -> list[object]:
    return []


def _with_comparison(
    function: Callable[..., Any], linker: "Linker", machine: Machine, *arguments: Any
) -> Any:
    """Runs a function whose last argument is the program's comparison."""
    call, in_progress = linker.at(arguments[-1]).call_with_any, machine.part(_in_progress)
    if len(in_progress) == _DEEPEST_CALLBACK:
        raise Limit(f"calls back from the library are nested more than {_DEEPEST_CALLBACK} deep")
    in_progress.append(function)
    result = function(machine, lambda a, b: wrap(call([a, b]) or 0, 32, True), *arguments[:-1])
    in_progress.pop()
    return result


_FUNCTIONS: dict[str, Callable[..., Any]] = {"qsort": _qsort, "bsearch": _bsearch}
NAMES = tuple(_FUNCTIONS)


def bound(linker: "Linker", name: str) -> Callable[..., Any] | None:
    return partial(_with_comparison, _FUNCTIONS[name], linker) if name in _FUNCTIONS else None


def _list_of(node: Intrinsic) -> Expression:
    if not (node.operands and node.operands[0].value):
        raise Unsupported(f"{node.name} lacks its list")
    return node.operands[0].value


def _va_start(compiler: "Compiler", node: Intrinsic) -> Thunk:
    if not compiler.function:
        raise Unsupported("va_start is outside any function")
    machine, put = compiler.machine, compiler.number_writer(_list_of(node))
    slot = compiler.linker.routines[compiler.function].further_arguments_slot
    return lambda: put(machine.part(Arguments).start(machine.slots[slot] or []))


def _va_arg(compiler: "Compiler", node: Intrinsic) -> Thunk:
    get, put = compiler.integer(_list_of(node)), compiler.number_writer(_list_of(node))
    machine, coerce = compiler.machine, coercion(node.type)

    def next_argument() -> Any:
        position = get()
        put(position + 1)
        return coerce(machine.part(Arguments).first(position))

    return next_argument


INTRINSICS = {"va_start": _va_start, "va_arg": _va_arg}
