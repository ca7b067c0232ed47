"""Sums and products in one shape, however they were bracketed."""

from cognir.analysis.learner.shapes import number
from cognir.metamodel.nodes import Binary, Chain, Expression, Number
from cognir.metamodel.operators import PRECEDENCE_GROUP, terms

Term = tuple[str, Expression]

_OPPOSITE = {"+": "-", "-": "+"}
_ASSOCIATIVE = {"*", "&&", "||", "&", "|", "^"}


def plus(node: Expression, amount: int) -> Expression:
    operator = "+" if amount > 0 else "-"
    return flatten(Binary(node.span, node.type, operator, node, number(node.span, abs(amount))))


def flatten(node: Binary | Chain) -> Expression:
    """The node with operands of its own precedence spliced in, and a sum's integers added up."""
    operators, operands = terms(node)
    group = PRECEDENCE_GROUP[operators[0]]
    is_sum = operators[0] in _OPPOSITE
    flat: list[Term] = []
    for operator, operand in zip(["+" if is_sum else "", *operators], operands, strict=True):
        if isinstance(operand, Binary | Chain):
            inner, parts = terms(operand)
            if PRECEDENCE_GROUP.get(inner[0]) is group and (
                is_sum or not operator or (operator in _ASSOCIATIVE and {operator} == set(inner))
            ):
                signs = [_OPPOSITE[sign] for sign in inner] if operator == "-" else inner
                flat += zip([operator, *signs], parts, strict=True)
                continue
        flat.append((operator, operand))
    return join(node, _add_integers(node, flat) if is_sum else flat)


def join(model: Expression, flat: list[Term]) -> Expression:
    """The terms as one node. The first one's operator is not used."""
    if len(flat) == 1:
        return flat[0][1]
    if len(flat) == 2:
        return Binary(model.span, model.type, flat[1][0], flat[0][1], flat[1][1])
    return Chain(model.span, model.type, [term[0] for term in flat[1:]], [term[1] for term in flat])


def _add_integers(node: Expression, flat: list[Term]) -> list[Term]:
    total, rest = 0, []
    for sign, operand in flat:
        if type(operand) is Number and type(operand.value) is int:
            total += operand.value if sign == "+" else -operand.value
        else:
            rest.append((sign, operand))
    integers = len(flat) - len(rest)
    last = flat[-1][1]
    if integers < 2 and not (type(last) is Number and type(last.value) is int and last.value < 0):
        return flat
    if not rest or rest[0][0] == "-":
        return [("+", number(node.span, total)), *rest]
    return [*rest, ("+" if total > 0 else "-", number(node.span, abs(total)))] if total else rest
