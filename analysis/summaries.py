"""What the code that a step calls may read and write.

Every caller inherits all that its callees touch, which as lists would grow with the square of the
unit. So each distinct access has a bit, and a summary is an integer that is spelled out on demand.
"""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from cognir.analysis.control import ControlFlow
from cognir.analysis.effects import EffectFinder, Effects
from cognir.analysis.places import in_order
from cognir.analysis.pointers import Targets
from cognir.analysis.reaching import positions
from cognir.analysis.regions import OUTSIDE, Access, Region
from cognir.metamodel import nodes
from cognir.metamodel.symbols import Storage, Symbol
from cognir.metamodel.traversal import find

_Called: TypeAlias = nodes.Function | str
_POOL = "any pooled function"


class Summaries:
    """An access has two bits: the even one for reading, and the next for writing."""

    def __init__(
        self,
        flows: dict[nodes.Function, ControlFlow],
        own_effects: dict[nodes.ASTNode, Effects],
        finder: EffectFinder,
    ) -> None:
        import networkx as nx

        self.own_effects, self._pointers = own_effects, finder.pointers
        self._accesses: list[tuple[Region, Symbol]] = []
        self._bits: dict[Symbol, dict[tuple[Region, Symbol], int]] = {}
        self._summaries: dict[_Called, int] = {}
        self._context: dict[nodes.ASTNode, tuple[int, set[Symbol]]] = {}
        self._shared = sum(3 << self._bit(Region(home), home) for home in in_order(finder.shared))
        calls: nx.DiGraph[_Called] = nx.DiGraph()
        calls.add_nodes_from(flows)
        calls.add_edges_from((_POOL, callee.function) for callee in self._pointers.pooled_callees)
        for function, flow in flows.items():
            calls.add_edges_from((function, f) for s in flow.steps for _, f in self._calls(s))

        # Callees come first, and functions that call each other share one summary. A finished
        # function calls none of the later ones, so its variables are gone when they run.
        cycles, order = nx.condensation(calls), {called: n for n, called in enumerate(calls)}
        gone: set[Symbol] = set()
        alive = -1
        for cycle in reversed(list(nx.topological_sort(cycles))):
            members = sorted(cycles.nodes[cycle]["members"], key=order.__getitem__)
            functions = [member for member in members if member in flows]
            own = {variable for function in functions for variable in local_variables(function)}
            steps = [step for function in functions for step in flows[function].steps]
            summary = self._summarise(steps, own, gone)
            for callee in {callee for member in members for callee in calls[member]}:
                summary |= self._summaries.get(callee, 0)
            self._summaries |= dict.fromkeys(members, summary)
            is_recursive = len(members) > 1 or calls.has_edge(members[0], members[0])
            self._context |= dict.fromkeys(steps, (alive, own if is_recursive else set()))
            gone |= own
            alive &= ~self.mask(frozenset(own))

    def mask(self, variables: Targets) -> int:
        """The bits of every access to some variables."""
        return sum(3 << bit for v in variables for bit in self._bits.get(v, {}).values())

    def inherited(self, step: nodes.ASTNode) -> Iterator[tuple[nodes.Expression, int]]:
        """Each call of a step, with the bits of what the code that it reaches may touch."""
        alive, _ = self._context[step]
        yield from ((call, self._shared) for call in self.own_effects[step].open_calls)
        yield from ((call, self._summaries[called] & alive) for call, called in self._calls(step))

    def effects(self, step: nodes.ASTNode, mask: int) -> Effects:
        own, (_, recursive_variables) = self.own_effects[step], self._context[step]
        if not (own.calls or own.open_calls or recursive_variables):
            return own
        found: tuple[dict[Region, Access], ...] = {}, {}
        for call, bits in self.inherited(step):
            for bit in positions(bits & mask):
                region, symbol = self._accesses[bit // 2]
                found[bit % 2][region] = Access(region, symbol, call)
        reads, writes = [*own.reads, *found[0].values()], [*own.writes, *found[1].values()]
        for accesses in (reads, writes):
            _add_other_activations(accesses, recursive_variables)
        return Effects(reads, writes, own.calls, own.open_calls, own.plain)

    def callees(self, step: nodes.ASTNode) -> Iterator[nodes.Function]:
        """The functions of the unit that a step may call."""
        for _, called in self._calls(step):
            if isinstance(called, nodes.Function):
                yield called
            else:
                yield from (callee.function for callee in self._pointers.pooled_callees)

    def _calls(self, step: nodes.ASTNode) -> list[tuple[nodes.Expression, _Called]]:
        own = self.own_effects[step]
        pooled = filter(self._pointers.calls_the_pool, own.open_calls)
        return [*own.calls, *((call, _POOL) for call in pooled)]

    def _bit(self, region: Region, symbol: Symbol) -> int:
        bits = self._bits.setdefault(region.variable, {})
        if (region, symbol) not in bits:
            bits[region, symbol] = 2 * len(self._accesses)
            self._accesses.append((region, symbol))
        return bits[region, symbol]

    def _summarise(self, steps: list[nodes.ASTNode], own: set[Symbol], gone: set[Symbol]) -> int:
        bits: set[int] = set()
        is_open = False
        for step in map(self.own_effects.__getitem__, steps):
            is_open |= bool(step.open_calls)
            for side, accesses in enumerate((step.reads, step.writes)):
                for region, symbol, _, _, direct, _ in accesses:
                    if region.variable not in gone and not (direct and region.variable in own):
                        bits.add(self._bit(region, symbol if direct else region.variable) + side)
        return sum(1 << bit for bit in bits) | self._shared * is_open


class StepEffects(Mapping[nodes.ASTNode, Effects]):
    """Each step's effects, with what called code does to any variable, or `only` to some."""

    def __init__(self, summaries: Summaries, only: Targets | None) -> None:
        self._summaries = summaries
        self._mask = -1 if only is None else summaries.mask(only)
        self._found: dict[nodes.ASTNode, Effects] = {}

    def __getitem__(self, step: nodes.ASTNode) -> Effects:
        if step not in self._found:
            self._found[step] = self._summaries.effects(step, self._mask)
        return self._found[step]

    def __iter__(self) -> Iterator[nodes.ASTNode]:
        return iter(self._summaries.own_effects)

    def __len__(self) -> int:
        return len(self._summaries.own_effects)


def local_variables(function: nodes.Function) -> list[Symbol]:
    """The variables of which each call has its own."""
    declared = (node.symbol for node in find(function, nodes.Declare))
    return [*function.parameters, *(s for s in declared if s.storage is Storage.AUTOMATIC)]


def _add_other_activations(accesses: list[Access], variables: set[Symbol]) -> None:
    """A pointer to a recursive function's variable may lead to that of an outer call."""
    for access in accesses:
        if not access.direct and access.region.variable in variables:
            accesses.append(Access(Region(OUTSIDE), OUTSIDE, access.node))
            return
