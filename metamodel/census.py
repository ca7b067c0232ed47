"""How much of a program the IR holds."""

from dataclasses import dataclass

from cognir.metamodel import nodes
from cognir.metamodel.symbols import Origin
from cognir.metamodel.traversal import linked_symbols, walk
from cognir.metamodel.unit import CompilationUnit

_STRUCTURE = {nodes.Function, nodes.Paragraph, nodes.Label, nodes.Declare}
_USES = {nodes.Ident, nodes.Member, nodes.Named, nodes.Goto, nodes.Perform}


@dataclass(slots=True)
class Census:
    """`names` counts every use of a name, and `unresolved` those that nothing declares."""

    lines: int = 0
    statements: int = 0
    opaque: int = 0
    names: int = 0
    unresolved: int = 0


def take_census(unit: CompilationUnit) -> Census:
    text = unit.sources.files[0].text
    census = Census(lines=text.count("\n") + (text[-1:] not in "\n"))
    for node in walk(unit.ast):
        kind = type(node)
        if kind in _USES:
            census.names += 1
            census.unresolved += any(s.origin is Origin.MISSING for s in linked_symbols(node))
        census.opaque += kind is nodes.Opaque
        census.statements += isinstance(node, nodes.Statement) and kind not in _STRUCTURE
    return census
