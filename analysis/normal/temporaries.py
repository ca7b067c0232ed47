"""The pass that puts a variable's value in the place of its uses."""

from dataclasses import replace

from cognir.analysis.learner.shapes import assignment_in, variable_of
from cognir.analysis.normal.constants import fold
from cognir.analysis.normal.uses import is_pure, is_within, mentioned, written
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Expression, Statement
from cognir.metamodel.symbols import Scope, Symbol
from cognir.metamodel.traversal import Node, Rules, clone, rewrite
from cognir.metamodel.types import ArrayType, RecordType

Known = dict[Symbol, tuple[Expression, set[Symbol]]]
"""Each variable's value, and the variables on which that depends."""

_LARGEST_VALUE, _MOST_KNOWN = 25, 32


def inline_temporaries(module: nodes.Module, scope: Scope) -> nodes.Module:
    """The assignments stay, for the dropping of dead code to find."""
    body = [
        replace(item, body=_block(item.body, {})) if type(item) is nodes.Function else item
        for item in module.body
    ]
    return replace(module, body=body)


def _block(body: list[Statement], known: Known) -> list[Statement]:
    return [_statement(statement, known) for statement in body]


def _statement(node: Statement, known: Known) -> Statement:
    move = assignment_in(node)
    if move and (target := variable_of(move.left)) and is_pure(move.right):
        value = _with_values(move.right, known)
        _forget(known, {target})
        sources = mentioned(value)
        is_one_value = not isinstance(target.type, ArrayType | RecordType)
        if is_one_value and target not in sources and is_within(_LARGEST_VALUE, value):
            known[target] = value, sources
            if len(known) > _MOST_KNOWN:
                del known[next(iter(known))]
        return nodes.ExprStmt(node.span, nodes.Binary(move.span, move.type, "=", move.left, value))
    if type(node) is nodes.Label:
        known.clear()
    changed = set(written(node)) if known else set()
    if type(node) is nodes.If and all(is_pure(arm.test) for arm in node.arms):
        arms = [
            nodes.Arm(a.span, _with_values(a.test, known), _block(a.body, known.copy()))
            for a in node.arms
        ]
        node = nodes.If(node.span, arms, _block(node.otherwise, known.copy()))
        _forget(known, changed)
        return node
    _forget(known, changed)
    if type(node) is not nodes.Loop:
        return _with_values(node, known)
    test = node.test and _with_values(node.test, known)
    return replace(
        node, test=test, body=_block(node.body, known.copy()), step=_block(node.step, known.copy())
    )


def _forget(known: Known, changed: set[Symbol | None]) -> None:
    if None in changed:
        known.clear()
    for symbol in [
        s for s, (_, sources) in known.items() if s in changed or not changed.isdisjoint(sources)
    ]:
        del known[symbol]


def _with_values(root: Node, known: Known) -> Node:
    def value_of(node: nodes.Ident) -> Expression:
        return clone(known[node.symbol][0]) if node.symbol in known else node

    if not known or known.keys().isdisjoint(mentioned(root)):
        return root
    rules: Rules = {nodes.Ident: value_of, nodes.Binary: fold, nodes.Chain: fold}
    return rewrite(root, rules)
