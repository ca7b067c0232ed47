"""Where control can go in one function, with each PERFORM matched to its return."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from cognir.metamodel import nodes
from cognir.metamodel.symbols import Storage, Symbol
from cognir.metamodel.traversal import walk
from cognir.metamodel.types import ArrayType

_ENDS_THE_RUN = {"STOP-RUN", "exit", "_exit", "_Exit", "abort"}
_LEAVES_THE_TASK = {"RETURN", "XCTL", "ABEND"}
_ASKS_FOR_FAILURES = {"RESP", "NOHANDLE"}
_REPEATED_EVENTS = {"processing_procedure"}


@dataclass(slots=True, eq=False, repr=False)
class Boundary:
    """The `entry` or the `exit` of a function."""

    function: nodes.Function
    name: str

    def __repr__(self) -> str:
        return f"<{self.name} of {self.function.symbol.name}>"


class Mark:
    """A point where nothing is done: a label, the end of a paragraph, or a choice of handler."""

    __slots__ = ()


Step: TypeAlias = nodes.ASTNode | Boundary
Point: TypeAlias = Step | Mark


class Edge(NamedTuple):
    """`label` is `true`, `false`, `goto`, `fall`, `perform`, `return`, an event, or empty."""

    head: Point
    label: str = ""


@dataclass(slots=True, eq=False)
class Range:
    """What runs from `start` until control meets `end`, not counting what that performs."""

    start: Point
    end: Mark | None
    points: dict[Point, None] = field(default_factory=dict)
    performs: dict[nodes.Perform, None] = field(default_factory=dict)

    @property
    def returns(self) -> bool:
        return self.end in self.points


class ControlFlow:
    """A function's points and edges.

    In `edges`, a `Perform` leads to what follows it, and `performed` gives what it runs first.
    `ranges` are those that a run can enter, starting with the function's own. A `live` point
    is one that control goes on from (`passed`), or an end that it goes back from (`returning`).
    """

    def __init__(self, function: nodes.Function) -> None:
        self.function = function
        self.entry, self.exit = Boundary(function, "entry"), Boundary(function, "exit")
        self.edges: dict[Point, list[Edge]] = {self.entry: [], self.exit: []}
        self.performed: dict[Point, Range] = {}
        self.jumped_over: dict[Point, Point] = {}
        self.paragraph_at: dict[Point, nodes.Paragraph] = {}
        self._starts: dict[Symbol, Mark] = {}
        self._ends: dict[Symbol, Mark] = {}
        self._loops: list[tuple[Point, Point]] = []
        self.edges[self.entry].insert(0, Edge(self._block(function.body, self.exit)))
        for start in self._starts.values():
            self.edges.setdefault(start, [])  # a label that nothing defines
        self.steps = [node for node in walk(function) if node in self.edges]
        self._match_performs()
        self.ranges = self._explore()
        self.passed = {p for range_ in self.ranges for p in range_.points if p is not range_.end}
        self.returning = {range_.end for range_ in self.ranges if range_.end and range_.returns}
        self.live = self.passed | self.returning

    def following(self, point: Point, range_: Range) -> list[Edge]:
        """The edges that are taken from a point while this range is the innermost."""
        callee = self.performed.get(point)
        is_stop = point is range_.end or (callee and not callee.returns)
        return [] if is_stop else self.edges[point]

    def joined_edges(self) -> dict[Point, list[Edge]]:
        """The edges of all ranges at once: into each performed range, and back from its end."""
        joined = dict(self.edges)
        for end in self.live - self.passed:
            joined[end] = []
        for perform, range_ in self.performed.items():
            joined[perform] = [Edge(range_.start, "perform")]
            if perform not in self.live:
                joined[perform] += self.edges[perform]
        for range_ in self.ranges:
            if range_.end and range_.returns:
                returns = [
                    Edge(self.edges[perform][0].head, "return") for perform in range_.performs
                ]
                joined[range_.end] = joined[range_.end] + returns
        return joined

    def _block(self, body: list[nodes.Statement], after: Point) -> Point:
        for statement in reversed(body):
            if wire := _WIRING.get(type(statement)):
                after = wire(self, statement, after)
        return after

    def _step(self, node: nodes.ASTNode, value: nodes.Expression | None, *edges: Edge) -> Point:
        self.edges[node] = [*edges, *self._escapes(node, value)] if value else list(edges)
        return node

    def _escapes(self, step: nodes.ASTNode, root: nodes.ASTNode) -> Iterator[Edge]:
        """The jumps from within an expression."""
        for node in walk(*_without_handlers(root)):
            if type(node) is nodes.Goto:
                yield Edge(self._start(node.symbol), "goto")
            elif type(node) is nodes.Label:
                self.edges[self._start(node.symbol)] = [Edge(step)]
            elif type(node) is nodes.Return:
                yield Edge(self.exit)
            elif type(node) in (nodes.Break, nodes.Continue) and self._loops:
                yield Edge(self._loops[-1][type(node) is nodes.Break])

    def _start(self, label: Symbol) -> Mark:
        return self._starts.setdefault(label, Mark())

    def _expression(self, node: nodes.ExprStmt, after: Point) -> Point:
        call = node.expression
        if not isinstance(call, nodes.Intrinsic):
            return self._step(node, call, Edge(after))
        if _never_returns(call):
            self.jumped_over[node], after = after, self.exit
        for handler in reversed(call.handlers):
            choice = Mark()
            body = self._block(handler.body, choice if handler.event in _REPEATED_EVENTS else after)
            self.edges[choice], after = [Edge(body, handler.event), Edge(after)], choice
        return self._step(node, call, Edge(after))

    def _declare(self, node: nodes.Declare, after: Point) -> Point:
        return self._step(node, node.value, Edge(after)) if is_executed(node) else after

    def _if(self, node: nodes.If, after: Point) -> Point:
        otherwise = self._block(node.otherwise, after)
        for arm in reversed(node.arms):
            otherwise = self._test(arm, self._block(arm.body, after), otherwise)
        return otherwise

    def _test(self, node: nodes.Arm | nodes.Loop, yes: Point, no: Point) -> Point:
        test = node.test
        while isinstance(test, nodes.Convert) and test.type.size >= test.value.type.size:
            test = test.value
        edges = [Edge(yes, "true"), Edge(no, "false")]
        if test is None or (isinstance(test, nodes.Number) and isinstance(test.value, int)):
            self.jumped_over[node] = edges.pop(test is None or test.value != 0).head
        return self._step(node, node.test, *edges)

    def _loop(self, node: nodes.Loop, after: Point) -> Point:
        again = self._block(node.step, node) if node.test_first else node
        self._loops.append((again, after))
        body = self._block(node.body, again)
        self._loops.pop()
        self._test(node, body if node.test_first else self._block(node.step, body), after)
        return node if node.test_first else body

    def _jump(self, node: nodes.Break | nodes.Continue | nodes.Goto, after: Point) -> Point:
        self.jumped_over[node] = after
        if isinstance(node, nodes.Goto):
            return self._step(node, None, Edge(self._start(node.symbol), "goto"))
        return self._step(node, None, Edge(self._loops[-1][isinstance(node, nodes.Break)]))

    def _return(self, node: nodes.Return, after: Point) -> Point:
        self.jumped_over[node] = after
        return self._step(node, node.value, Edge(self.exit))

    def _label(self, node: nodes.Label, after: Point) -> Point:
        self.edges[self._start(node.symbol)] = [Edge(after)]
        return after

    def _entry(self, node: nodes.Entry, after: Point) -> Point:
        self.edges[self.entry].append(Edge(after, node.symbol.name))
        return after

    def _paragraph(self, node: nodes.Paragraph, after: Point) -> Point:
        start, end = self._start(node.symbol), Mark()
        self._ends[node.symbol], self.paragraph_at[start] = end, node
        self.edges[end] = [Edge(after, "fall")]
        self.edges[start] = [Edge(self._block(node.body, end))]
        return start

    def _perform(self, node: nodes.Perform, after: Point) -> Point:
        return self._step(node, None, Edge(after))

    def bounds(self, paragraph: Symbol) -> tuple[Mark, Mark]:
        return self._starts[paragraph], self._ends[paragraph]

    def _match_performs(self) -> None:
        ranges: dict[tuple[Symbol, Symbol], Range] = {}
        for step in self.steps:
            if type(step) is nodes.Perform and step.first in self._ends and step.last in self._ends:
                fresh = Range(self._starts[step.first], self._ends[step.last])
                self.performed[step] = ranges.setdefault((step.first, step.last), fresh)

    def _explore(self) -> list[Range]:
        """Fills in each range. What follows a PERFORM waits until its range is seen to return."""
        main = Range(self.entry, None)
        waiting: dict[Range, list[tuple[Point, Range]]] = {main: []}
        pending: list[tuple[Point, Range]] = [(self.entry, main)]
        while pending:
            point, range_ = pending.pop()
            if point in range_.points:
                continue
            range_.points[point] = None
            if point is range_.end:
                pending += waiting[range_]
            elif isinstance(point, nodes.Perform) and (callee := self.performed.get(point)):
                callee.performs[point] = None
                waiting.setdefault(callee, []).append((self.edges[point][0].head, range_))
                pending.append((callee.start, callee))
            pending += [(edge.head, range_) for edge in self.following(point, range_)]
        return list(waiting)


def is_executed(node: nodes.Declare) -> bool:
    """Whether a declaration is a step, where others take effect before the run."""
    symbol = node.symbol
    is_sized_here = isinstance(symbol.type, ArrayType) and not symbol.type.size
    return symbol.storage is Storage.AUTOMATIC and bool(node.value or is_sized_here)


def look_through(
    edges: dict[Point, list[Edge]],
    first: list[Edge],
    keep: Callable[[Mark], bool] = lambda _: False,
) -> Iterator[Edge]:
    """Where some edges lead, past the marks not kept, each with the most telling label met."""
    seen: set[Point] = set()
    pending = first[::-1]
    while pending:
        head, label = edge = pending.pop()
        if head in seen:
            continue
        seen.add(head)
        if not isinstance(head, Mark) or keep(head):
            yield edge
            continue
        for onward in reversed(edges[head]):
            is_telling = label not in ("", "fall") or not onward.label
            pending.append(Edge(onward.head, label) if is_telling else onward)


def _without_handlers(root: nodes.ASTNode) -> list[Any]:
    return root.operands if isinstance(root, nodes.Intrinsic) else [root]


def exec_command(call: nodes.Intrinsic) -> str:
    """The command of an EXEC CICS, or nothing."""
    command = call.operands[0].value if call.name == "EXEC-CICS" and call.operands else None
    return command.value.decode(errors="replace") if isinstance(command, nodes.Text) else ""


def _never_returns(call: nodes.Intrinsic) -> bool:
    if exec_command(call) in _LEAVES_THE_TASK:
        return not any(operand.role.upper() in _ASKS_FOR_FAILURES for operand in call.operands)
    return call.name in _ENDS_THE_RUN


_WIRING: dict[type, Callable[[ControlFlow, Any, Point], Point]] = {
    nodes.ExprStmt: ControlFlow._expression,
    nodes.Declare: ControlFlow._declare,
    nodes.If: ControlFlow._if,
    nodes.Loop: ControlFlow._loop,
    **dict.fromkeys((nodes.Break, nodes.Continue, nodes.Goto), ControlFlow._jump),
    nodes.Return: ControlFlow._return,
    nodes.Label: ControlFlow._label,
    nodes.Entry: ControlFlow._entry,
    nodes.Paragraph: ControlFlow._paragraph,
    nodes.Perform: ControlFlow._perform,
}
