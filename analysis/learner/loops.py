"""The pass that gives counting loops one shape."""

from dataclasses import replace

from cognir.analysis.learner.shapes import (
    assign,
    assignment_in,
    ident,
    is_number,
    number,
    variable_of,
)
from cognir.analysis.learner.sums import flatten, plus
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Binary, Expression, Loop, Statement
from cognir.metamodel.operators import MIRRORED, terms
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Scope, Symbol
from cognir.metamodel.traversal import children, rewrite, walk


def unify_loops(module: nodes.Module, scope: Scope) -> nodes.Module:
    """Puts the counter first in the test, counts up from 0 where that is the same loop, and moves
    the step into the body, so that `for` and `while` meet.
    """
    restarts: set[Span] = set()

    def restart_inside(loop: Loop) -> Loop:
        """AFTER sets an inner counter ahead of the outer loop, and again in that loop's step."""
        restart = assignment_in(loop.step[-1]) if len(loop.step) > 1 else None
        if not (restart and len(loop.body) == 1 and type(loop.body[0]) is Loop):
            return loop
        if not _steps(loop.body[0], restart.left):
            return loop
        restarts.add(restart.right.span)
        return replace(loop, body=_counted(loop.step[-1:], loop.body[0]), step=loop.step[:-1])

    def block(body: list[Statement]) -> list[Statement]:
        if Loop not in map(type, body):
            return body
        result: list[Statement] = []
        for statement in body:
            if type(statement) is not Loop:
                result.append(statement)
                continue
            while result and (start := assignment_in(result[-1])) and start.right.span in restarts:
                result.pop()
            if statement.test_first and not _continues(statement):
                statement = replace(statement, body=statement.body + statement.step, step=[])
            result[-1:] = _counted(result[-1:], statement)
        return result

    return rewrite(module, {Loop: restart_inside}, block)


def _last_step(loop: Loop) -> Binary | None:
    last = loop.step or loop.body
    return assignment_in(last[-1]) if last else None


def _steps(loop: Loop, counter: Expression) -> bool:
    step, symbol = _last_step(loop), variable_of(counter)
    return bool(step and symbol and variable_of(step.left) is symbol)


def _continues(loop: Loop) -> bool:
    pending: list[nodes.ASTNode] = list(loop.body) if loop.step else []
    while pending:
        node = pending.pop()
        if type(node) is nodes.Continue:
            return True
        if type(node) is nodes.If or type(node) is nodes.Arm:
            pending += children(node)
        elif type(node) is nodes.ExprStmt and type(node.expression) is nodes.Intrinsic:
            pending += (s for handler in node.expression.handlers for s in handler.body)
    return False


def _counted(before: list[Statement], loop: Loop) -> list[Statement]:
    """The loop and the statement before it, in their one shape."""
    step, test = _last_step(loop), loop.test
    if not step or type(test) is not Binary or not (counter := variable_of(step.left)):
        return [*before, loop]
    if variable_of(test.right) is counter and test.operator in MIRRORED:
        test = Binary(test.span, test.type, MIRRORED[test.operator], test.right, test.left)
        loop = replace(loop, test=test)
    start = assignment_in(before[0]) if before else None
    if not start or variable_of(start.left) is not counter or variable_of(test.left) is not counter:
        return [*before, loop]

    body = loop.body if loop.step else loop.body[:-1]
    if counter.origin is Origin.GENERATED and test.operator == ">":
        bound = start.right
    elif (
        test.operator == "<="
        and is_number(start.right, 1)
        and _is_beside(step.right, counter, "+")
        and _subscripts_from_zero(body, counter)
    ):
        bound, body = test.right, [_shifted(statement, counter) for statement in body]
    else:
        return [*before, loop]
    span = test.span
    up: list[Statement] = [assign(step.span, step.left, plus(ident(span, counter), 1))]
    body, up = (body, loop.step[:-1] + up) if loop.step else (body + up, [])
    test = Binary(span, test.type, "<", test.left, bound)
    return [
        assign(start.span, start.left, number(span, 0)),
        replace(loop, test=test, body=body, step=up),
    ]


def _is_beside(node: Expression, counter: Symbol, operator: str) -> bool:
    """Whether the node is `counter + 1` or, by the operator, `counter - 1`."""
    return (
        type(node) is Binary
        and node.operator == operator
        and variable_of(node.left) is counter
        and is_number(node.right, 1)
    )


def _subscripts_from_zero(body: list[Statement], counter: Symbol) -> bool:
    found = False
    for node in walk(*body):
        if type(node) is nodes.Index:
            found = found or _is_beside(node.index, counter, "-")
        elif type(node) is Binary and node.operator == "=" and variable_of(node.left) is counter:
            return False
    return found


def _shifted(statement: Statement, counter: Symbol) -> Statement:
    def shift(node: nodes.Ident) -> Expression:
        return plus(node, 1) if node.symbol is counter else node

    def add_up(node: Binary | nodes.Chain) -> Expression:
        return flatten(node) if terms(node)[0][0] in ("+", "-") else node

    return rewrite(statement, {nodes.Ident: shift, Binary: add_up, nodes.Chain: add_up})
