"""The pass that gives comparisons, and the choices made with them, one form."""

from cognir.analysis.learner.formats import WRITERS, with_values
from cognir.analysis.learner.operations import same_value
from cognir.analysis.learner.shapes import assign, assignment_in, intrinsic_in, is_number, number
from cognir.metamodel import nodes
from cognir.metamodel.intrinsics import INTRINSICS
from cognir.metamodel.nodes import Binary, Expression, Statement
from cognir.metamodel.operators import terms
from cognir.metamodel.symbols import Scope
from cognir.metamodel.traversal import Rules, clone, rewrite

_INCLUDING_THE_BOUND = {"<=": "<", ">": ">="}
_IS_GREATER = {">": True, ">=": True, "<": False, "<=": False}


def unify_comparisons(module: nodes.Module, scope: Scope) -> nodes.Module:
    """`a <= 4` is `a < 5`, odd is not even, and a choice of the larger is MAX."""
    rules: Rules = {nodes.Conditional: _chosen_value, nodes.If: _chosen_statement}
    return rewrite(rewrite(module, rules), {Binary: _binary})


def _binary(node: Binary) -> Expression:
    left, right = node.left, node.right
    if (
        node.operator in _INCLUDING_THE_BOUND
        and type(right) is nodes.Number
        and type(right.value) is int
    ):
        operator = _INCLUDING_THE_BOUND[node.operator]
        return Binary(node.span, node.type, operator, left, number(right.span, right.value + 1))
    match node:
        case Binary(operator="&", right=nodes.Number(value=1)):
            return Binary(node.span, node.type, "%", left, number(right.span, 2))
        case Binary(
            operator="==" | "!=", left=Binary(operator="%", right=nodes.Number(value=2))
        ) if is_number(right, 1):
            return Binary(
                node.span,
                node.type,
                "!=" if node.operator == "==" else "==",
                left,
                number(right.span, 0),
            )
        case Binary(operator="**", right=nodes.Number(value=2)) if type(left) is nodes.Ident:
            return Binary(node.span, node.type, "*", left, clone(left))
        case Binary(operator="-", right=nodes.Chain(operators=["/", "*"], operands=[a, b, c])) if (
            same_value(left, a) and same_value(b, c)
        ):
            return Binary(node.span, node.type, "%", left, b)
    return node


def _extreme(test: Expression, chosen: Expression, otherwise: Expression) -> Expression | None:
    """MAX, MIN or ABS, if that is what choosing by the test comes to."""
    if type(test) is not Binary or test.operator not in _IS_GREATER:
        return None
    is_greater, left, right = _IS_GREATER[test.operator], test.left, test.right
    if same_value(left, otherwise) and same_value(right, chosen):
        is_greater, left, right = not is_greater, right, left
    if same_value(left, chosen) and same_value(right, otherwise):
        return _function("MAX" if is_greater else "MIN", test, left, right)
    positive, negative = (chosen, otherwise) if is_greater else (otherwise, chosen)
    if is_number(right, 0) and same_value(left, positive) and _is_negation(negative, positive):
        return _function("ABS", test, left)
    if _is_difference(positive, left, right) and _is_difference(negative, right, left):
        return _function("ABS", test, positive)
    return None


def _is_difference(node: Expression, left: Expression, right: Expression) -> bool:
    return (
        type(node) is Binary
        and node.operator == "-"
        and same_value(node.left, left)
        and same_value(node.right, right)
    )


def _is_negation(node: Expression, value: Expression) -> bool:
    if type(node) is nodes.Unary:
        return node.operator == "-" and same_value(node.operand, value)
    if type(node) is not Binary:
        return False
    _, operands = terms(node)
    other = {"*": -1, "-": 0}.get(node.operator)
    return other is not None and any(
        is_number(a, other) and same_value(b, value) for a, b in (operands, operands[::-1])
    )


def _function(name: str, model: Expression, *values: Expression) -> Expression:
    return nodes.Intrinsic(model.span, values[0].type, name, INTRINSICS[name].positional(values))


def _chosen_value(node: nodes.Conditional) -> Expression:
    first = node.options[0]
    return (len(node.options) == 1 and _extreme(first.test, first.value, node.otherwise)) or node


def _chosen_statement(node: nodes.If) -> Statement:
    if len(node.arms) > 1 or len(node.arms[0].body) != 1 or len(node.otherwise) > 1:
        return node
    test, (first,) = node.arms[0].test, node.arms[0].body
    second = node.otherwise[0] if node.otherwise else None
    if move := assignment_in(first):
        other = assignment_in(second) if second else move
        if other and same_value(move.left, other.left):
            value = _extreme(test, move.right, other.right if second else move.left)
            return assign(node.span, move.left, value) if value else node
    elif second and (write := intrinsic_in(first)) and (again := intrinsic_in(second)):
        values = [operand.value for operand in (*write.operands, *again.operands) if operand.value]
        if (
            write.name in WRITERS
            and len(write.operands) == 1
            and len(values) == 2
            and (value := _extreme(test, *values))
        ):
            return nodes.ExprStmt(node.span, with_values(write, [value]))
    return node
