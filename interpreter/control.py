"""Statements as a graph of steps, so that control can go anywhere at no cost."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cognir.interpreter.addressing import variable_place, varying_size
from cognir.interpreter.assignment import assign_to, assignment
from cognir.interpreter.machine import Machine
from cognir.interpreter.outcome import Fault, NoValue, Stop, Unsupported
from cognir.interpreter.thunks import Thunk, constant
from cognir.interpreter.trace import Observer
from cognir.interpreter.variables import is_painted
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Statement
from cognir.metamodel.symbols import Storage, Symbol
from cognir.metamodel.types import ArrayType, FunctionType

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

NODES_A_STEP = 8
_PERFORM_COST = 256
_OUT_OF_RANGE = "a number is out of range"


class Step:
    """Control goes to `yes` if `run` gives a true value, and to `no` otherwise. None is the end.

    `held` and `failed` say which of those has happened since they were cleared.
    """

    __slots__ = ("cost", "failed", "held", "no", "node", "run", "yes")

    def __init__(
        self, node: nodes.ASTNode, run: Thunk, yes: "Step | None" = None, no: "Step | None" = None
    ) -> None:
        self.node, self.run, self.yes, self.no = node, run, yes, no
        self.cost, self.held, self.failed = 1, False, False


def drive(machine: Machine, step: Step | None) -> None:
    try:
        while step is not None:
            machine.steps_left -= step.cost
            if machine.steps_left < 0:
                raise machine.out_of_steps()
            if step.run():
                step.held, step = True, step.yes
            else:
                step.failed, step = True, step.no
    except (NoValue, ArithmeticError) as error:
        # As a plain fault, so that no assignment in a caller takes it for its own.
        fault = Fault(str(error) if isinstance(error, NoValue) else _OUT_OF_RANGE)
        fault.node = step.node if step else None
        raise fault from None
    except Stop as stop:
        stop.node = stop.node or (step.node if step else None)
        raise


def _nothing() -> None:
    return None


def deferring_failure(compile: Callable[[], Callable[..., Any]]) -> Callable[..., Any]:
    """What cannot be compiled stops a run only if it is reached."""
    try:
        return compile()
    except Stop as stop:
        kind, message = type(stop), str(stop)
    except ArithmeticError:
        kind, message = Fault, _OUT_OF_RANGE

    def fail(*_: Any) -> None:
        raise kind(message)

    return fail


class Flow:
    """Builds one body's steps, last first, so that each knows what follows it.

    A return puts its value in the slot `result`. The slot `performs` holds a stack of pairs: the
    last paragraph of a PERFORM, and the step to come back to.
    """

    def __init__(
        self, compiler: "Compiler", result: int | None, performs: int, lasts: set[Symbol]
    ) -> None:
        self.compiler, self.machine = compiler, compiler.machine
        self.result, self.performs, self.lasts = result, performs, lasts
        self.observer = compiler.linker.observer if result is not None else None
        self.labels: dict[Symbol, Step | None] = {}
        self._jumps: list[tuple[Step, Symbol]] = []
        self._loops: list[tuple[Step | None, Step | None]] = []

    def build(self, body: list[Statement]) -> Step | None:
        first = self._block(body, None)
        for step, label in self._jumps:
            step.yes = step.no = self.labels.get(label)
            if label not in self.labels:
                step.run = deferring_failure(_refuse_to_leave)
        return first

    def _block(self, body: list[Statement], following: Step | None) -> Step | None:
        for statement in reversed(body):
            following = _STATEMENTS[type(statement)](self, statement, following)
        return following

    def _step(
        self, node: nodes.ASTNode, compile: Callable[[], Thunk], yes: Step | None, no: Step | None
    ) -> Step:
        before = self.compiler.weight
        run = deferring_failure(compile)
        step = Step(node, _observed(self.observer, node, run) if self.observer else run, yes, no)
        step.cost += (self.compiler.weight - before) // NODES_A_STEP
        return step

    def _plain(self, node: nodes.ASTNode, following: Step | None, run: Thunk = _nothing) -> Step:
        return self._step(node, lambda: run, following, following)

    def _expression(self, node: nodes.ExprStmt, following: Step | None) -> Step | None:
        expression = node.expression
        if type(expression) is nodes.Intrinsic and expression.handlers:
            return self._handled(node, expression, following)
        return self._step(node, lambda: self.compiler.effect(expression), following, following)

    def _handled(self, node: nodes.ExprStmt, call: nodes.Intrinsic, following: Step | None) -> Step:
        """The intrinsic gives its events. A generator of them goes on when each is handled."""
        slots, slot = self.machine.slots, self.machine.new_slots()
        dispatch = Step(node, _nothing, None, following)
        bodies = {handler.event: self._block(handler.body, dispatch) for handler in call.handlers}

        def compile() -> Thunk:
            run = self.compiler.value(call)

            def start() -> None:
                slots[slot] = iter(run() or ())

            return start

        def next_handler() -> bool:
            for event in slots[slot]:
                if event in bodies:
                    dispatch.yes = bodies[event]
                    return True
            return False

        dispatch.run = next_handler
        return self._step(node, compile, dispatch, dispatch)

    def _declare(self, node: nodes.Declare, following: Step | None) -> Step | None:
        symbol = node.symbol
        is_sized_here = not symbol.type.size and isinstance(symbol.type, ArrayType)
        if symbol.storage is not Storage.AUTOMATIC or not (node.value or is_sized_here):
            return following
        if is_sized_here:
            return self._step(node, lambda: self._allocation(node), following, following)
        return self._step(node, lambda: first_value(self.compiler, node), following, following)

    def _allocation(self, node: nodes.Declare) -> Thunk:
        variables, slots, memory = self.compiler.variables, self.machine.slots, self.machine.memory
        home, size = variables.home(node.symbol), varying_size(self.compiler, node.symbol.type)

        def allocate() -> None:
            if slots[home.slot + 1]:
                memory.release(slots[home.slot + 1])
            variables.allocate(home, max(size(), 0) if size else 0)

        return allocate

    def _if(self, node: nodes.If, following: Step | None) -> Step | None:
        otherwise = self._block(node.otherwise, following)
        for arm in reversed(node.arms):
            otherwise = self._test(arm, arm.test, self._block(arm.body, following), otherwise)
        return otherwise

    def _test(
        self, node: nodes.ASTNode, test: nodes.Expression, yes: Step | None, no: Step | None
    ) -> Step:
        step = self._step(node, lambda: self.compiler.number(test), yes, no)
        self.compiler.linker.tests.append(step)
        return step

    def _loop(self, node: nodes.Loop, following: Step | None) -> Step | None:
        if node.test:
            test = self._test(node, node.test, None, following)
        else:
            test = self._step(node, lambda: constant(True), None, following)
        if node.test_first:
            test.yes = self._body(node, self._block(node.step, test), following)
            return test
        start = self._body(node, test, following)
        test.yes = self._block(node.step, start)
        return start

    def _body(self, loop: nodes.Loop, again: Step | None, out: Step | None) -> Step | None:
        self._loops.append((again, out))
        start = self._block(loop.body, again)
        self._loops.pop()
        return start

    def _leave_loop(self, node: nodes.Break | nodes.Continue, _: Step | None) -> Step:
        if not self._loops:
            return self._step(node, _refuse_to_leave, None, None)
        return self._plain(node, self._loops[-1][type(node) is nodes.Break])

    def _return(self, node: nodes.Return, _: Step | None) -> Step:
        slots, slot, function = self.machine.slots, self.result, self.compiler.function
        if slot is None or not function or not isinstance(function.symbol.type, FunctionType):
            return self._step(node, _refuse_to_leave, None, None)
        result_type = function.symbol.type.result

        def compile() -> Thunk:
            if not node.value:
                return _nothing
            value = self.compiler.converted(node.value, result_type)

            def give() -> None:
                slots[slot] = value()

            return give

        return self._step(node, compile, None, None)

    def _label(self, node: nodes.Label | nodes.Entry, following: Step | None) -> Step | None:
        self.labels[node.symbol] = following
        return following

    def _goto(self, node: nodes.Goto, _: Step | None) -> Step:
        step = self._plain(node, None)
        self._jumps.append((step, node.symbol))
        return step

    def _paragraph(self, node: nodes.Paragraph, following: Step | None) -> Step | None:
        if node.symbol in self.lasts:
            following = self._paragraph_end(node, following)
        self.labels[node.symbol] = start = self._block(node.body, following)
        return start

    def _paragraph_end(self, node: nodes.Paragraph, following: Step | None) -> Step:
        slots, slot, symbol = self.machine.slots, self.performs, node.symbol

        def is_performed() -> bool:
            stack = slots[slot]
            if stack and stack[-1][0] is symbol:
                end.yes = stack.pop()[1]
                return True
            return False

        end = Step(node, is_performed, None, following)
        return end

    def _perform(self, node: nodes.Perform, following: Step | None) -> Step:
        slots, slot, memory = self.machine.slots, self.performs, self.machine.memory
        frame = node.last, following

        def push() -> None:
            stack = slots[slot]
            stack.append(frame)
            if not len(stack) % 1024:
                memory.require(len(stack) * _PERFORM_COST)

        step = self._plain(node, None, push)
        self._jumps.append((step, node.first))
        return step


def _observed(observer: Observer, node: nodes.ASTNode, run: Thunk) -> Thunk:
    def observed() -> Any:
        observer.step(node)
        return run()

    return observed


def _refuse_to_leave() -> Thunk:
    raise Unsupported("a jump to a missing label, or out of an expression, cannot be followed")


def first_value(compiler: "Compiler", node: nodes.Declare) -> Thunk:
    symbol = node.symbol
    if is_painted(node) or not node.value:
        return _nothing
    if symbol.parent:
        return assign_to(compiler, variable_place(compiler, symbol), node.value)
    return assignment(compiler, nodes.Ident(node.span, symbol.type, symbol), node.value)


def sequence(compiler: "Compiler", node: nodes.Sequence) -> Thunk:
    first, machine = Flow(compiler, None, 0, set()).build(node.body), compiler.machine
    value = compiler.value(node.value) if node.value else _nothing

    def run() -> Any:
        drive(machine, first)
        return value()

    return run


_STATEMENTS: dict[type, Callable[[Flow, Any, Step | None], Step | None]] = {
    nodes.ExprStmt: Flow._expression,
    nodes.Declare: Flow._declare,
    nodes.If: Flow._if,
    nodes.Loop: Flow._loop,
    **dict.fromkeys((nodes.Break, nodes.Continue), Flow._leave_loop),
    nodes.Return: Flow._return,
    **dict.fromkeys((nodes.Label, nodes.Entry), Flow._label),
    nodes.Goto: Flow._goto,
    nodes.Paragraph: Flow._paragraph,
    nodes.Perform: Flow._perform,
}
