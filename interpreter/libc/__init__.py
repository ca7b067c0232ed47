"""The common parts of C's library, behaving as glibc does.

Each function takes the machine and its arguments' values. A pointer is an address.
"""

import struct
from typing import TYPE_CHECKING, Any

from cognir.interpreter import binary
from cognir.interpreter.addressing import place_of
from cognir.interpreter.calls import argument
from cognir.interpreter.libc import callbacks, maths, stdio, stdlib, strings
from cognir.interpreter.outcome import Fault
from cognir.interpreter.routines import Callee
from cognir.interpreter.thunks import Thunk, evaluator
from cognir.metamodel.nodes import Access, Intrinsic
from cognir.metamodel.types import FLOAT

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler
    from cognir.interpreter.linker import Linker

_FUNCTIONS = maths.FUNCTIONS | stdio.FUNCTIONS | stdlib.FUNCTIONS | strings.FUNCTIONS


def library_callee(linker: "Linker", name: str) -> Callee | None:
    function = _FUNCTIONS.get(name) or callbacks.bound(linker, name)
    if not function:
        return None
    machine = linker.machine

    def call(arguments: list[Any]) -> Any:
        try:
            return function(machine, *arguments)
        except (TypeError, struct.error):
            raise Fault(f"{name} is given arguments that do not suit it") from None

    return call


def _call(compiler: "Compiler", node: Intrinsic) -> Thunk:
    compiler.calls_compiled += 1
    arguments = [
        argument(compiler, o.value)
        if o.access is Access.READ
        else place_of(compiler, o.value).address()
        for o in node.operands
        if o.value
    ]
    call, values = library_callee(compiler.linker, node.name), evaluator(arguments)
    assert call
    if node.type == FLOAT:
        return lambda: binary.to_single(call(values()))
    return lambda: call(values())


INTRINSICS = {**dict.fromkeys((*_FUNCTIONS, *callbacks.NAMES), _call), **callbacks.INTRINSICS}
