"""Each step's effects, with those of the functions that it calls."""

from cognir.analysis.control import ControlFlow
from cognir.analysis.effects import EffectFinder, Effects
from cognir.analysis.pointers import Pointers
from cognir.analysis.regions import OUTSIDE, Access, Region
from cognir.metamodel import nodes
from cognir.metamodel.symbols import Storage, Symbol
from cognir.metamodel.traversal import find

_Regions = dict[Region, Symbol]
_Summaries = dict[nodes.Function, tuple[_Regions, _Regions]]


def effects_of_steps(
    flows: dict[nodes.Function, ControlFlow], pointers: Pointers
) -> dict[nodes.ASTNode, Effects]:
    import networkx as nx

    finder = EffectFinder(pointers)
    effects = {step: finder.effects(step) for flow in flows.values() for step in flow.steps}
    calls: nx.DiGraph[nodes.Function] = nx.DiGraph()
    calls.add_nodes_from(flows)
    for function, flow in flows.items():
        calls.add_edges_from((function, f) for step in flow.steps for _, f in effects[step].calls)

    # Callees come first, and functions that call each other share one summary. A finished
    # function calls none of the later ones, so its variables are gone when they run.
    cycles = nx.condensation(calls)
    gone: set[Symbol] = set()
    summaries: _Summaries = {}
    for cycle in reversed(list(nx.topological_sort(cycles))):
        members = sorted(cycles.nodes[cycle]["members"], key=lambda function: function.span)
        own = {variable for function in members for variable in local_variables(function)}
        steps = [effects[step] for function in members for step in flows[function].steps]
        summaries |= dict.fromkeys(members, _summarise(steps, summaries, gone, own))
        is_recursive = len(members) > 1 or calls.has_edge(members[0], members[0])
        for step in steps:
            _add_callees(step, summaries, gone)
            if is_recursive:
                _add_other_activations(step, own)
        gone |= own
    return effects


def local_variables(function: nodes.Function) -> list[Symbol]:
    """The variables of which each call has its own."""
    declared = (node.symbol for node in find(function, nodes.Declare))
    return [*function.parameters, *(s for s in declared if s.storage is Storage.AUTOMATIC)]


def _summarise(
    steps: list[Effects], summaries: _Summaries, gone: set[Symbol], own: set[Symbol]
) -> tuple[_Regions, _Regions]:
    reads: _Regions = {}
    writes: _Regions = {}
    for step in steps:
        for regions, accesses in ((reads, step.reads), (writes, step.writes)):
            for access in accesses:
                variable = access.region.variable
                if not (access.direct and variable in own):
                    regions.setdefault(access.region, access.symbol if access.direct else variable)
    for callee in dict.fromkeys(f for step in steps for _, f in step.calls if f in summaries):
        for regions, inherited in zip((reads, writes), summaries[callee], strict=True):
            regions.update((r, name) for r, name in inherited.items() if r.variable not in gone)
    return reads, writes


def _add_callees(step: Effects, summaries: _Summaries, gone: set[Symbol]) -> None:
    for side, accesses in enumerate((step.reads, step.writes)):
        found = {
            region: Access(region, symbol, call)
            for call, callee in step.calls
            for region, symbol in summaries[callee][side].items()
            if region.variable not in gone
        }
        accesses += found.values()


def _add_other_activations(step: Effects, own: set[Symbol]) -> None:
    """A pointer to a recursive function's variable may lead to that of an outer call."""
    for accesses in (step.reads, step.writes):
        for access in accesses:
            if not access.direct and access.region.variable in own:
                accesses.append(Access(Region(OUTSIDE), OUTSIDE, access.node))
                break
