"""Finds the code for an intrinsic."""

from typing import TYPE_CHECKING

from cognir.interpreter import libc
from cognir.interpreter.outcome import Unsupported
from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs import VERBS
from cognir.metamodel.nodes import Intrinsic

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler


# Roughly in proportion to their time, so that a budget of steps is one of time too.
_STEPS_AN_OPERAND = {
    **dict.fromkeys(("DISPLAY", "ACCEPT", "STRING", "UNSTRING", "INITIALIZE", "putchar"), 3),
    **dict.fromkeys(("INSPECT-TALLYING", "INSPECT-REPLACING", "INSPECT-CONVERTING"), 4),
    **dict.fromkeys(("OPEN", "CLOSE", "READ", "WRITE", "REWRITE", "DELETE", "START"), 5),
    **{f"{kind}{verb}": 6 for kind in ("", "f", "s", "sn") for verb in ("printf", "scanf")},
    "puts": 6,
}


def compile_intrinsic(compiler: "Compiler", node: Intrinsic) -> Thunk:
    """A function gives its value, and a verb the events that it met."""
    if compile := VERBS.get(node.name) or libc.INTRINSICS.get(node.name):
        compiler.weigh(_STEPS_AN_OPERAND.get(node.name, 1) * max(len(node.operands), 1))
        return compile(compiler, node)
    raise Unsupported(f"{node.name.replace('EXEC-', 'EXEC ')} cannot be run")
