"""Watching a run: its steps, and the storage that each reads and writes."""

from typing import Any, NamedTuple

from cognir.interpreter.memory import Watched
from cognir.metamodel.nodes import ASTNode, Function
from cognir.metamodel.symbols import Symbol


class Touch(NamedTuple):
    """Bytes of one block. `variable` owns it, or is None for the heap and for literals.

    `address` tells the blocks of one variable's activations apart. An exact temporary has no bytes,
    so it is touched from 0 to 0, and has `value` in place of a `block`.
    """

    variable: Symbol | None
    address: int
    start: int
    stop: int
    block: Watched | None = None
    value: Any = None


class Observer:
    """Override what you need. Accesses belong to the last step of the innermost call.

    The steps are each `ExprStmt`, `Break`, `Continue`, `Goto`, `Perform` and `Return`, the test of
    each `Arm` and `Loop`, and each automatic `Declare` with a value or a variable length.
    Statements inside an expression are part of its step. Arguments and first values are put in
    place with no `write`.
    """

    def enter(self, function: Function) -> None:
        """A call starts."""

    def leave(self) -> None:
        """The innermost call returns."""

    def step(self, node: ASTNode) -> None:
        """A step starts."""

    def read(self, touch: Touch) -> None:
        """Storage is about to be read."""

    def write(self, touch: Touch) -> None:
        """Storage has been written."""

    def finish(self) -> None:
        """The run is over, whatever calls were in progress."""
