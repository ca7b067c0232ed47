"""How a run may end, and what it leaves."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from cognir.metamodel.diagnostics import Diagnostic
from cognir.metamodel.nodes import ASTNode

Outcome = Literal["finished", "fault", "limit", "unsupported"]


@dataclass(slots=True, frozen=True)
class Budget:
    """What one run may use. Each has the command-line option of the same name.

    A step is a statement or a test, and a larger one counts as several. Memory is the bytes
    touched, and calls in progress. Output is the bytes written to streams and files.
    """

    max_steps: int = 10_000_000
    max_memory: int = 256 * 2**20
    max_output: int = 16 * 2**20


@dataclass(slots=True)
class Result:
    """A run's output. Unless it finished, `diagnostic` says why and where it stopped.

    `files` holds those that were given or written. `values` and `returned` are filled in when one
    function or paragraph was run alone.
    """

    outcome: Outcome
    status: int
    stdout: str
    stderr: str
    files: dict[str, bytes]
    steps: int
    diagnostic: Diagnostic | None = None
    values: dict[str, Any] = field(default_factory=dict)
    returned: Any = None
    covered: set[int] = field(default_factory=set, repr=False)


class Exit(Exception):
    """The program chose to end."""

    def __init__(self, status: int) -> None:
        self.status = status


class Stop(Exception):
    """Ends a run early. `node` becomes the innermost step in progress."""

    outcome: ClassVar[Outcome]
    node: ASTNode | None = None


class Fault(Stop):
    """The program did something that has no meaning."""

    outcome = "fault"


class NoValue(Fault):
    """An exact calculation has no result. An assignment shrugs this off."""


class Limit(Stop):
    """A budget ran out."""

    outcome = "limit"


class Unsupported(Stop):
    """The program may be right, but needs something that is not modelled."""

    outcome = "unsupported"


class MissingFunction(Unsupported):
    """A call names a function that no unit defines."""
