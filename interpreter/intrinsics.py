"""Finds the code for an intrinsic."""

from typing import TYPE_CHECKING

from cognir.interpreter import libc
from cognir.interpreter.machine import Thunk
from cognir.interpreter.outcome import Unsupported
from cognir.interpreter.verbs import VERBS
from cognir.metamodel.nodes import Intrinsic

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler


def compile_intrinsic(compiler: "Compiler", node: Intrinsic) -> Thunk:
    """A function gives its value, and a verb the events that it met."""
    if compile := VERBS.get(node.name) or libc.INTRINSICS.get(node.name):
        return compile(compiler, node)
    raise Unsupported(f"{node.name.replace('EXEC-', 'EXEC ')} cannot be run")
