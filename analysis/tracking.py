"""Where one variable or field is written and read, under its own name or any other."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from cognir.analysis.facts import Analysis
from cognir.analysis.references import cross_reference
from cognir.analysis.regions import Access
from cognir.metamodel import nodes, types
from cognir.metamodel.symbols import Symbol, SymbolKind

Kind = Literal["write", "read", "use"]

_BY_POINTER = "(pointer)"


class Touch(NamedTuple):
    """`through` is the group, overlay or part that the statement names instead, if any."""

    kind: Kind
    statement: nodes.ASTNode
    through: str


class Tracked:
    """The symbols of one name, and their storage. A condition stands for the item that it tests."""

    def __init__(self, analysis: Analysis, name: str) -> None:
        self.analysis = analysis
        self.symbols = analysis.symbols(name)
        self._stored = {_tested_by(symbol) for symbol in self.symbols}
        self.regions = [analysis.pointers.owner.region(symbol) for symbol in self._stored]
        # The fields of a C struct belong to a type, and so lie in every value of that type.
        fields = (symbol for symbol in self._stored if symbol.kind is SymbolKind.FIELD)
        self._members = {field for field in fields if field.root.kind is not SymbolKind.VARIABLE}
        self._holders: dict[int, bool] = {}

    def is_touched_by(self, access: Access) -> bool:
        return (
            access.symbol in self._stored
            or any(map(access.region.overlaps, self.regions))
            or (bool(self._members) and self._holds_a_member(getattr(access.node, "type", None)))
        )

    def variables(self) -> frozenset[Symbol]:
        """All those that it may lie in."""
        effects = self.analysis.own_effects.values()
        accesses = (access for found in effects for access in (*found.reads, *found.writes))
        regions = (*self.regions, *(a.region for a in accesses if self.is_touched_by(a)))
        return frozenset(region.variable for region in regions)

    def touches(self) -> list[Touch]:
        """The writes, the reads and the other mentions, each in the order of the source.

        What a function of the unit does is listed there, and not again at each call of it.
        """
        found: dict[object, Touch] = {}
        for touch in self._touches():
            key = touch.kind, touch.statement.span  # one statement may be several steps
            if key not in found or not touch.through:
                found[key] = touch
        return [t for kind in ("write", "read", "use") for t in found.values() if t.kind == kind]

    def _touches(self) -> Iterator[Touch]:
        analysis = self.analysis
        first = {node for region in self.regions for node in analysis.first_values(region)}
        for node in analysis.contents:
            if effects := analysis.own_effects.get(node):
                yield from self._made_by(node, "write", effects.writes)
                yield from self._made_by(node, "read", effects.reads)
            elif isinstance(node, nodes.Declare) and node in first:
                yield Touch("write", node, self._other_name(node.symbol))
        for entry in cross_reference(analysis, self.symbols):
            for node in entry.uses:
                holders = (node, *analysis.ancestors(node))
                kinds = nodes.Statement | nodes.Arm
                yield Touch("use", next(each for each in holders if isinstance(each, kinds)), "")

    def _made_by(self, step: nodes.ASTNode, kind: Kind, accesses: list[Access]) -> Iterator[Touch]:
        touching = sorted(filter(self.is_touched_by, accesses), key=lambda a: not a.named)
        for access in touching:
            is_plain = access.named or access.direct
            yield Touch(kind, step, self._other_name(access.symbol) if is_plain else _BY_POINTER)

    def _other_name(self, symbol: Symbol) -> str:
        return "" if symbol in self._stored else symbol.name or "FILLER"

    def _holds_a_member(self, type_: types.Type | None) -> bool:
        while isinstance(type_, types.ArrayType):
            type_ = type_.element
        if not isinstance(type_, types.RecordType):
            return False
        if id(type_) not in self._holders:
            self._holders[id(type_)] = False  # faulty source may have a record hold itself
            self._holders[id(type_)] = any(
                field in self._members or self._holds_a_member(field.type) for field in type_.fields
            )
        return self._holders[id(type_)]


def _tested_by(symbol: Symbol) -> Symbol:
    return symbol.parent if symbol.kind is SymbolKind.CONDITION and symbol.parent else symbol
