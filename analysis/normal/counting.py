"""The pass that forgets whether a program counts from 0 or from 1."""

from dataclasses import replace

from cognir.analysis.learner.shapes import assign, assignment_in, is_number, number, variable_of
from cognir.analysis.learner.sums import plus
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Binary, Statement
from cognir.metamodel.symbols import Scope
from cognir.metamodel.traversal import rewrite


def count_from_zero(module: nodes.Module, scope: Scope) -> nodes.Module:
    """`i = 1; while (i <= n)` gets the head `i = 0; while (i < n)`, and its body is left alone."""
    return rewrite(module, {}, _block)


def _block(body: list[Statement]) -> list[Statement]:
    result = list(body)
    for position, loop in enumerate(body):
        if not (position and type(loop) is nodes.Loop and type(test := loop.test) is Binary):
            continue
        start, counter = assignment_in(body[position - 1]), variable_of(test.left)
        if not (
            start and counter and variable_of(start.left) is counter and is_number(start.right, 1)
        ):
            continue
        if test.operator == "<=" or (test.operator == "<" and type(test.right) is nodes.Number):
            bound = test.right if test.operator == "<=" else plus(test.right, -1)
            result[position - 1] = assign(start.span, start.left, number(start.span, 0))
            result[position] = replace(loop, test=replace(test, operator="<", right=bound))
    return result
