"""The pass that drops assignments whose value reaches no output, and what only serves them."""

from collections import defaultdict
from dataclasses import replace

from cognir.analysis.learner.formats import WRITERS
from cognir.analysis.learner.shapes import assignment_in, variable_of
from cognir.analysis.normal.uses import is_pure, mentioned
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Binary, Function, Statement
from cognir.metamodel.symbols import Scope, Symbol
from cognir.metamodel.traversal import children, walk
from cognir.metamodel.types import ArrayType, RecordType

_JUMPS = (nodes.Goto, nodes.Call, nodes.Break, nodes.Continue, nodes.Return)


def drop_dead_code(module: nodes.Module, scope: Scope) -> nodes.Module:
    """Code that writes no output gives its results in variables, so all of those count."""
    if not any(type(node) is nodes.Intrinsic and node.name in WRITERS for node in walk(module)):
        return module
    needed = _needed(module)
    body = [
        replace(item, body=_live(item.body, needed)) if type(item) is Function else item
        for item in module.body
    ]
    return replace(module, body=body)


def _plain_assignment(statement: nodes.ASTNode) -> tuple[Symbol, Binary] | None:
    move = assignment_in(statement) if isinstance(statement, Statement) else None
    target = variable_of(move.left) if move else None
    # A record or an array may be read under the name of a part.
    if (
        move
        and target
        and not isinstance(target.type, RecordType | ArrayType)
        and is_pure(move.right)
    ):
        return target, move
    return None


def _needed(module: nodes.Module) -> set[Symbol]:
    """The variables that anything but the assignment of an unneeded variable reads."""
    sources: dict[Symbol, set[Symbol]] = defaultdict(set)
    wanted: list[Symbol] = []
    pending: list[nodes.ASTNode] = [module]
    while pending:
        node = pending.pop()
        if type(node) is nodes.Ident:
            wanted.append(node.symbol)
        elif type(node) is nodes.ExprStmt and (plain := _plain_assignment(node)):
            sources[plain[0]] |= mentioned(plain[1].right)
        else:
            wanted += node.parameters if type(node) is Function else ()
            pending += children(node)
    needed = set()
    while wanted:
        if (symbol := wanted.pop()) not in needed:
            needed.add(symbol)
            wanted += sources.get(symbol, ())
    return needed


def _live(body: list[Statement], needed: set[Symbol]) -> list[Statement]:
    overwritten: set[Symbol] = set()  # assigned again further down, before they are next read
    kept: list[Statement] = []
    for statement in reversed(body):
        if plain := _plain_assignment(statement):
            target, move = plain
            if target not in needed or target in overwritten:
                continue
            overwritten.add(target)
            overwritten -= mentioned(move.right)
        else:
            inside = list(walk(statement)) if overwritten else []
            leaves = any(isinstance(node, _JUMPS) for node in inside)
            overwritten = (
                set()
                if leaves
                else overwritten - {n.symbol for n in inside if type(n) is nodes.Ident}
            )
            if type(statement) is nodes.If:
                arms = [replace(arm, body=_live(arm.body, needed)) for arm in statement.arms]
                statement = nodes.If(statement.span, arms, _live(statement.otherwise, needed))
                if not (statement.otherwise or any(a.body or not is_pure(a.test) for a in arms)):
                    continue
            elif type(statement) is nodes.Loop:
                statement = replace(statement, body=_live(statement.body, needed))
        kept.append(statement)
    return kept[::-1]
