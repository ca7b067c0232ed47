"""A trace for people: each step, its line, and the values that it wrote."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cognir.interpreter import values
from cognir.interpreter.trace import Observer, Touch
from cognir.metamodel import nodes
from cognir.metamodel.diagnostics import printable
from cognir.metamodel.source import Location, SourceMap
from cognir.metamodel.symbols import Origin
from cognir.metamodel.types import ArrayType, RecordType, TextType
from cognir.metamodel.unit import CompilationUnit

_LONGEST_TEXT = 80


@dataclass(slots=True)
class TracedStep:
    """A step that calls others is given again after them, if it goes on to write."""

    node: nodes.ASTNode
    location: Location
    text: str
    written: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        line = f"{self.location.path}:{self.location.line}: {self.text}"
        pairs = (
            f"{name} = {repr(v) if isinstance(v, str) else v}" for name, v in self.written.items()
        )
        return printable(f"{line}  => {', '.join(pairs)}" if self.written else line)


class StepLog(Observer):
    """Hands each step to `emit` once it is over."""

    def __init__(
        self, units: Sequence[CompilationUnit], emit: Callable[[TracedStep], None]
    ) -> None:
        self.emit = emit
        self.sources = {item: u.sources for u in units for item in (*u.ast.included, *u.ast.body)}
        self.calls: list[tuple[SourceMap, TracedStep | None]] = []
        self.pending: TracedStep | None = None

    def enter(self, function: nodes.Function) -> None:
        self.flush()
        self.calls.append((self.sources[function], None))

    def leave(self) -> None:
        self.flush()
        self.calls.pop()

    def step(self, node: nodes.ASTNode) -> None:
        self.flush()
        sources = self.calls[-1][0]
        shown = node.test if isinstance(node, nodes.Arm | nodes.Loop) and node.test else node
        text = " ".join(sources.text(shown.span)[: 8 * _LONGEST_TEXT].split())[:_LONGEST_TEXT]
        self.pending = TracedStep(node, sources.locate(shown.span), text)
        self.calls[-1] = sources, self.pending

    def write(self, touch: Touch) -> None:
        variable, step = touch.variable, self.calls[-1][1] if self.calls else None
        if not (step and touch.block) or (variable and variable.origin is Origin.GENERATED):
            return
        self.pending = self.pending or replace(step, written={})
        size = min(touch.stop - touch.start, _LONGEST_TEXT)
        name, offset, type_ = f"*{touch.address + touch.start:#x}", touch.start, TextType(size)
        if variable:
            name, _, start, whole = values.narrow(variable, touch.start, touch.stop)
            if not isinstance(whole, RecordType | ArrayType) and 0 < whole.size <= _LONGEST_TEXT:
                self.pending.written[name] = values.load(touch.block, start, whole)
                return
            name += f"+{touch.start - start}" * (touch.start > start)
        self.pending.written[name] = values.load(touch.block, offset, type_)

    def flush(self) -> None:
        if self.pending:
            step, self.pending = self.pending, None
            self.emit(step)

    def finish(self) -> None:
        self.flush()
        self.calls.clear()
