"""The pass that puts constants in the place of their names, and calculates with them."""

import operator
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from cognir.analysis.learner.conversions import character_of
from cognir.analysis.learner.shapes import assignment_in, number, variable_of
from cognir.analysis.learner.sums import Term, flatten, join
from cognir.analysis.normal.uses import written
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Binary, Chain, Expression, Statement
from cognir.metamodel.operators import PRECEDENCE_GROUP, terms
from cognir.metamodel.symbols import Scope, Symbol
from cognir.metamodel.traversal import Rules, clone, rewrite
from cognir.metamodel.types import ArrayType, RecordType

_LARGEST = 2**64
_FOLDS: dict[str, Callable[[int, int], int | None]] = {
    "*": operator.mul,
    "/": lambda a, b: a // b if b and not a % b else None,
    "**": lambda a, b: a**b if 0 <= b <= 64 else None,
    "<<": lambda a, b: a << b if 0 <= b <= 64 else None,
}


def fold_constants(module: nodes.Module, scope: Scope) -> nodes.Module:
    """A constant is a variable that is given a literal at a function's top level, and no other."""
    writes = Counter(written(module))
    constants: dict[Symbol, Expression] = {}

    def use(node: nodes.Ident) -> Expression:
        return clone(constants[node.symbol]) if node.symbol in constants else node

    def fold_body(body: list[Statement]) -> list[Statement]:
        folded = []
        for statement in body:
            statement = rewrite(statement, rules)
            definition = assignment_in(statement)
            name = variable_of(definition.left) if definition else None
            if definition and name and writes[name] == 1 and _is_constant(name, definition.right):
                constants[name] = definition.right
            else:
                folded.append(statement)
        return folded

    rules: Rules = {nodes.Ident: use, nodes.Slice: character_of, Binary: fold, Chain: fold}
    body = [
        replace(item, body=fold_body(item.body)) if type(item) is nodes.Function else item
        for item in module.body
    ]
    return replace(module, body=body)


def _is_constant(name: Symbol, value: Expression) -> bool:
    is_one_value = not isinstance(name.type, ArrayType | RecordType)
    return is_one_value and (
        type(value) is nodes.Number or (type(value) is nodes.Text and bool(value.value.strip()))
    )


def fold(node: Binary | Chain) -> Expression:
    """Calculates with the integers at the start of a product, and with all those of a sum."""
    operators, operands = terms(node)
    if operators[0] not in PRECEDENCE_GROUP:
        return node
    flat: list[Term] = [("", operands[0])]
    for symbol, operand in zip(operators, operands[1:], strict=True):
        a, b = _integer(flat[0][1]), _integer(operand)
        if (
            len(flat) == 1
            and a is not None
            and b is not None
            and symbol in _FOLDS
            and (value := _FOLDS[symbol](a, b)) is not None
        ):
            flat = [("", number(node.span, value))]
        elif (symbol, b) not in (("*", 1), ("/", 1), ("+", 0), ("-", 0)):
            flat.append((symbol, operand))
    if len(flat) > 1 and (_integer(flat[0][1]), flat[1][0]) in ((0, "+"), (1, "*")):
        del flat[0]
    result = join(node, flat)
    return flatten(result) if len(flat) > 1 and isinstance(result, Binary | Chain) else result


def _integer(node: Expression) -> int | None:
    value = node.value if type(node) is nodes.Number else None
    return value if type(value) is int and abs(value) < _LARGEST else None
