"""The operators, and the rule that keeps long chains of them flat."""

from collections.abc import Callable
from operator import eq, ge, gt, le, lt, ne
from typing import Any

from cognir.metamodel.nodes import Binary, Chain, Expression
from cognir.metamodel.source import Span
from cognir.metamodel.types import Type

UNARY = frozenset({"-", "~", "!"})
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge
}  # fmt: skip
NEGATED = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_CHAINING = ["+ -", "* / %", "**", "<< >>", "&", "^", "|", "&&", "||"]
PRECEDENCE_GROUP = {operator: group for group in _CHAINING for operator in group.split()}
BINARY = frozenset({"=", *COMPARISONS, *PRECEDENCE_GROUP})


def combine(
    span: Span, type: Type, operator: str, left: Expression, right: Expression
) -> Expression:
    """`left operator right`. It takes `left` over, and grows it if that continues a chain."""
    if isinstance(left, Binary):
        group = PRECEDENCE_GROUP.get(operator)
        if group and group is PRECEDENCE_GROUP.get(left.operator) and left.type == type:
            return Chain(span, type, [left.operator, operator], [left.left, left.right, right])
    elif (
        isinstance(left, Chain)
        and PRECEDENCE_GROUP.get(operator) is PRECEDENCE_GROUP[left.operators[0]]
        and left.type == type
    ):
        left.span = span
        left.operators.append(operator)
        left.operands.append(right)
        return left
    return Binary(span, type, operator, left, right)


def terms(node: Binary | Chain) -> tuple[list[str], list[Expression]]:
    """The operators and operands of either form."""
    if isinstance(node, Chain):
        return node.operators, node.operands
    return [node.operator], [node.left, node.right]
