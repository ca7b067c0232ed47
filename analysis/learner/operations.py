"""The pass that gives each test and calculation one spelling."""

from dataclasses import replace
from typing import TypeVar

from cognir.analysis.learner.shapes import is_number, number
from cognir.analysis.learner.sums import flatten, join
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Binary, Chain, Expression, Statement
from cognir.metamodel.operators import COMPARISONS, MIRRORED, NEGATED, terms
from cognir.metamodel.symbols import Origin, Scope
from cognir.metamodel.traversal import Rules, rewrite
from cognir.metamodel.types import BOOL

Tested = TypeVar("Tested", nodes.Arm, nodes.Option, nodes.Loop)

_DUAL = {"&&": "||", "||": "&&"}
_LITERALS = (nodes.Number, nodes.Text)
_AS_OPERATOR = {
    **dict.fromkeys(("MOD", "REM", "fmod", "fmodf", "fmodl"), "%"),
    **dict.fromkeys(("pow", "powf", "powl"), "**"),
    "strcpy": "=",
}


def unify_operations(module: nodes.Module, scope: Scope) -> nodes.Module:
    """Pushes `!` inwards, which turns UNTIL round, and makes operators of library calls."""
    rules: Rules = {
        nodes.Unary: _unary,
        nodes.Binary: _binary,
        nodes.Chain: _chain,
        nodes.Intrinsic: _as_operator,
        nodes.ExprStmt: _if_effective,
        **dict.fromkeys((nodes.Arm, nodes.Option, nodes.Loop), _with_plain_test),
    }
    return rewrite(module, rules)


def _unary(node: nodes.Unary) -> Expression:
    return _negate(_as_test(node.operand)) if node.operator == "!" else node


def _negate(test: Expression) -> Expression:
    if type(test) is nodes.Unary:
        return test.operand
    if type(test) is Binary and test.operator in NEGATED:
        return Binary(test.span, BOOL, NEGATED[test.operator], test.left, test.right)
    if isinstance(test, Binary | Chain):
        operators, operands = terms(test)
        return join(test, [(_DUAL[operators[0]], _negate(operand)) for operand in operands])
    return nodes.Unary(test.span, BOOL, "!", test)


def _as_test(node: Expression) -> Expression:
    """The node if it is a comparison, logic or a class test, or else `node != 0`."""
    if isinstance(node, Binary | Chain):
        operator = node.operator if isinstance(node, Binary) else node.operators[0]
        if operator in COMPARISONS or operator in _DUAL:
            return node
    elif (isinstance(node, nodes.Unary) and node.operator == "!") or (
        isinstance(node, nodes.Intrinsic) and node.name.startswith(("is", "IS-"))
    ):
        return node
    return _comparison(Binary(node.span, BOOL, "!=", node, number(node.span, 0)))


def _with_plain_test(node: Tested) -> Tested:
    if node.test is None:
        return node
    if isinstance(node, nodes.Loop) and type(node.test) is nodes.Number and node.test.value:
        return replace(node, test=None)
    test = _as_test(node.test)
    return node if test is node.test else replace(node, test=test)


def _binary(node: Binary) -> Expression:
    if node.operator == "=":
        return _assignment(node)
    return _comparison(node) if node.operator in COMPARISONS else _chain(node)


def _chain(node: Binary | Chain) -> Expression:
    operators, operands = terms(node)
    if operators[0] in _DUAL:
        logic = join(node, [(operators[0], _as_test(operand)) for operand in operands])
        return flatten(logic) if isinstance(logic, Binary | Chain) else logic
    return flatten(node)


def _comparison(node: Binary) -> Binary:
    left, right = node.left, node.right
    if isinstance(left, _LITERALS) and not isinstance(right, _LITERALS):
        return _comparison(Binary(node.span, BOOL, MIRRORED[node.operator], right, left))
    if type(left) is nodes.Intrinsic and left.name == "strcmp" and is_number(right, 0):
        return (
            _comparison(Binary(node.span, BOOL, node.operator, *pair))
            if (pair := _pair(left))
            else node
        )
    return node


def _assignment(node: Binary) -> Expression:
    target, value = node.left, node.right
    if type(value) is nodes.Call and type(target) is nodes.Ident:
        # The register that takes every call's result.
        return value if target.symbol.origin is Origin.LIBRARY else node
    if type(value) is Binary and value.operator in ("+", "*") and same_value(target, value.right):
        return replace(node, right=replace(value, left=value.right, right=value.left))
    return node


def same_value(first: Expression, second: Expression) -> bool:
    """Whether two plain expressions are spelled alike."""
    match first, second:
        case nodes.Ident(), nodes.Ident():
            return first.symbol is second.symbol
        case nodes.Number(), nodes.Number():
            return first.value == second.value
        case nodes.Index(), nodes.Index():
            return same_value(first.array, second.array) and same_value(first.index, second.index)
        case ((Binary() | Chain()), (Binary() | Chain())):
            (ours, our_operands), (theirs, their_operands) = terms(first), terms(second)
            return ours == theirs and all(map(same_value, our_operands, their_operands))
    return False


def _as_operator(node: nodes.Intrinsic) -> Expression:
    if node.name in _AS_OPERATOR and (pair := _pair(node)):
        return _binary(Binary(node.span, node.type, _AS_OPERATOR[node.name], *pair))
    return node


def _pair(node: nodes.Intrinsic) -> tuple[Expression, Expression] | None:
    values = [operand.value for operand in node.operands if operand.value]
    return (values[0], values[1]) if len(values) == 2 else None


def _if_effective(node: nodes.ExprStmt) -> Statement | list[Statement]:
    return [] if isinstance(node.expression, (*_LITERALS, nodes.Ident)) else node
