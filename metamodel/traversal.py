"""Walking and rewriting any tree, from the fields that its classes declare."""

from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter, is_
from typing import Any, TypeVar, cast

from cognir.metamodel.nodes import ASTNode, Statement
from cognir.metamodel.schema import NODE_CLASSES, features
from cognir.metamodel.symbols import Symbol

Node = TypeVar("Node", bound=ASTNode)
Rules = Mapping[type, Callable[[Any], Any]]
BlockRule = Callable[[list[Statement]], list[Statement]]

_FIELDS = {cls: [f.name for f in features(cls)] for cls in NODE_CLASSES}
_VALUES = {cls: attrgetter(*names) for cls, names in _FIELDS.items()}
_CHILD_SLOTS = {
    cls: [
        (position, f.name, bool(f.collection), f.target is Statement)
        for position, f in enumerate(features(cls))
        if f.is_containment
    ]
    for cls in NODE_CLASSES
}
_CHILD_NAMES_REVERSED = {cls: [slot[1] for slot in s[::-1]] for cls, s in _CHILD_SLOTS.items()}
_SYMBOL_NAMES = {cls: [f.name for f in features(cls) if f.target is Symbol] for cls in NODE_CLASSES}


def _gather(node: ASTNode, names: list[str]) -> list[Any]:
    found = []
    for name in names:
        value = getattr(node, name)
        if type(value) is list:
            found += value
        elif value is not None:
            found.append(value)
    return found


def children(node: ASTNode) -> list[ASTNode]:
    """The nodes that this one contains, in order."""
    return _gather(node, _CHILD_NAMES_REVERSED[type(node)][::-1])


def linked_symbols(node: ASTNode) -> list[Symbol]:
    """The symbols that this node itself links to."""
    return _gather(node, _SYMBOL_NAMES[type(node)])


def walk(*roots: ASTNode) -> Iterator[ASTNode]:
    """Every node under the roots, each before its children."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        for name in _CHILD_NAMES_REVERSED[type(node)]:
            value = getattr(node, name)
            if type(value) is list:
                pending += reversed(value)
            elif value is not None:
                pending.append(value)


def find(root: ASTNode, kind: type[Node]) -> Iterator[Node]:
    """The nodes of one class, or of its subclasses."""
    return (node for node in walk(root) if isinstance(node, kind))


def rewrite(root: Node, rules: Rules, block_rule: BlockRule | None = None) -> Node:
    """A tree with each node replaced, children first, by what its class's rule returns.

    A rule may return a list for a node that stands in a list. `block_rule` then gets each list of
    statements. The old tree is left as it was, and shares with the new one what did not change.
    """

    def visit(node: Any) -> Any:
        cls = type(node)
        values = None
        for position, name, is_list, is_block in _CHILD_SLOTS[cls]:
            old = getattr(node, name)
            if not old:
                continue
            if is_list:
                new = []
                for item in old:
                    if type(result := visit(item)) is list:
                        new += result
                    else:
                        new.append(result)
                if is_block and block_rule:
                    new = block_rule(new)
                if len(new) == len(old) and all(map(is_, new, old)):
                    continue
            elif (new := visit(old)) is old:
                continue
            values = values or list(_VALUES[cls](node))
            values[position] = new
        if values:
            node = cls(*values)
        rule = rules.get(cls)
        return rule(node) if rule else node

    return cast(Node, visit(root))


def clone(node: Node) -> Node:
    """A copy of a tree that links to the same symbols and types."""
    cls = type(node)
    values = [getattr(node, name) for name in _FIELDS[cls]]
    values = [value.copy() if type(value) is list else value for value in values]
    for position, _, is_list, _ in _CHILD_SLOTS[cls]:
        if old := values[position]:
            values[position] = [clone(item) for item in old] if is_list else clone(old)
    return cls(*values)
