"""The cross-reference: each symbol, where it lies, and where it is read, written or named."""

from dataclasses import dataclass, field

from cognir.analysis.facts import Analysis
from cognir.analysis.places import PLACES
from cognir.metamodel import nodes
from cognir.metamodel.symbols import Scope, Symbol
from cognir.metamodel.traversal import children, linked_symbols

_DEFINITIONS = (nodes.Function, nodes.Paragraph, nodes.Label, nodes.Entry, nodes.Declare)


@dataclass(slots=True)
class References:
    """`uses` are the other mentions: calls, jumps, tests of a condition, addresses taken."""

    symbol: Symbol
    scope: Scope
    reads: list[nodes.ASTNode] = field(default_factory=list)
    writes: list[nodes.ASTNode] = field(default_factory=list)
    uses: list[nodes.ASTNode] = field(default_factory=list)


def cross_reference(analysis: Analysis, symbols: list[Symbol]) -> list[References]:
    """An access counts for the name that it is made under, not for that name's groups or fields."""
    scopes = {symbol: scope for scope in analysis.unit.symbols.scopes for symbol in scope.symbols}
    table = {symbol: References(symbol, scopes[symbol]) for symbol in symbols}
    accessed: set[tuple[Symbol, tuple[int, int]]] = set()
    for node in analysis.contents:
        if effects := analysis.own_effects.get(node):
            for accesses, is_write in ((effects.reads, False), (effects.writes, True)):
                for access in accesses:
                    if (access.named or access.direct) and (entry := table.get(access.symbol)):
                        (entry.writes if is_write else entry.reads).append(access.node)
                        accessed.update(_spelled(access.node))
        elif isinstance(node, nodes.Declare) and node.value and node.symbol in table:
            table[node.symbol].writes.append(node)
    for node in analysis.contents:
        if not isinstance(node, _DEFINITIONS):
            for symbol in linked_symbols(node):
                if symbol in table and (symbol, node.span) not in accessed:
                    table[symbol].uses.append(node)
    for entry in table.values():
        for places in (entry.reads, entry.writes, entry.uses):
            places[:] = {node.span: node for node in places}.values()
    return list(table.values())


def _spelled(node: nodes.ASTNode) -> list[tuple[Symbol, tuple[int, int]]]:
    """The names in a place, from its field out to its variable."""
    found = []
    while isinstance(node, PLACES) and not isinstance(node, nodes.Deref):
        found += [(symbol, node.span) for symbol in linked_symbols(node)]
        if isinstance(node, nodes.Ident):
            break
        node = children(node)[0]
    return found
