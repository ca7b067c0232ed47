"""Everything that is known about a unit, each part worked out when it is first asked for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

from cognir.analysis.calls import CallGraph, call_graph_of
from cognir.analysis.control import Boundary, ControlFlow, Range, Step, is_executed, look_through
from cognir.analysis.effects import EffectFinder, Effects
from cognir.analysis.navigation import Navigator, Routine
from cognir.analysis.pointers import Pointers, Targets
from cognir.analysis.reaching import Definition, ReachingDefinitions
from cognir.analysis.regions import Access, Owners, Region
from cognir.analysis.slicing import Slicer
from cognir.analysis.summaries import StepEffects, Summaries, local_variables
from cognir.metamodel import nodes
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.headroom import headroom
from cognir.metamodel.symbols import Storage, Symbol
from cognir.metamodel.traversal import find, walk
from cognir.metamodel.unit import CompilationUnit

if TYPE_CHECKING:
    import networkx as nx

_MOST_FOLLOWED = 100


@dataclass(slots=True)
class Footprint:
    """The variables and fields that a routine may read and write, in order of first use."""

    reads: list[Symbol]
    writes: list[Symbol]


class Analysis(Navigator):
    """A function or paragraph may be given by its name or its node. The unit must not change."""

    def __init__(self, unit: CompilationUnit) -> None:
        super().__init__(unit)
        self._reaching: dict[tuple[nodes.Function, Targets | None], ReachingDefinitions] = {}
        self._followed: dict[nodes.Function, Targets | None] = {}

    def syntax_graph(self) -> "nx.DiGraph[nodes.ASTNode]":
        """The tree, with edges from each node to its children."""
        import networkx as nx

        graph: nx.DiGraph[nodes.ASTNode] = nx.DiGraph()
        graph.add_node(self.unit.ast)
        graph.add_edges_from((self.parent(node) or self.unit.ast, node) for node in self.contents)
        return graph

    def control_flow_graph(self, function: str | Routine | None = None) -> "nx.DiGraph[Step]":
        """The steps of a function, by default the only one or the one where a run starts.

        The graph's attributes `entry` and `exit` are two further nodes. Each edge has a `label`.
        """
        import networkx as nx

        flow = self.flows[self._function(function)]
        graph: nx.DiGraph[Step] = nx.DiGraph(entry=flow.entry, exit=flow.exit)
        steps: list[Step] = [flow.entry, *flow.steps, flow.exit]
        graph.add_nodes_from(steps)
        edges = flow.joined_edges()
        for step in steps:
            for head, label in look_through(edges, edges[step]):
                graph.add_edge(step, cast(Step, head), label=label)
        return graph

    def def_use_graph(self, function: str | Routine | None = None) -> "nx.DiGraph[Step]":
        """Edges from each write to the steps that may read it, with the `symbols` read."""
        import networkx as nx

        flow = self.flows[self._function(function)]
        graph: nx.DiGraph[Step] = nx.DiGraph(entry=flow.entry)
        graph.add_nodes_from((flow.entry, *flow.steps))
        for step in flow.steps:
            for read, (writer, _) in self.definitions(step):
                graph.add_edge(writer, step)
                symbols = graph[writer][step].setdefault("symbols", [])
                if read.symbol not in symbols:
                    symbols.append(read.symbol)
        return graph

    def call_graph(self) -> CallGraph:
        """Functions and paragraphs by name, and what they call, perform, link or transfer to."""
        with headroom():
            return call_graph_of(self, self.pointers)

    def definitions(self, node: nodes.ASTNode) -> Iterator[tuple[Access, Definition]]:
        """Each read that a step or an expression makes, with each write that it may see."""
        function, step, reads = self._reads_at(node)
        for read in reads:
            for definition in self.reaching(function).definitions(step, read.region):
                yield read, definition
                if isinstance(definition.step, Boundary):
                    yield from ((read, Definition(d, None)) for d in self.first_values(read.region))

    def backward_slice(self, node: nodes.ASTNode) -> list[nodes.ASTNode]:
        """The steps and first values that can affect a step or an expression, in source order."""
        function, step, reads = self._reads_at(node)
        with headroom():
            found = self._slicer.slice(function, step, [read.region for read in reads])
        return [each for each in self.contents if each in found]

    def footprint(self, routine: str | Routine) -> Footprint:
        """It covers what the routine performs and calls, but not a function's own variables."""
        node = self.routine(routine) if isinstance(routine, str) else routine
        flow = self.flows[self._function(node)]
        steps = [step for step in walk(node) if step in self.steps]
        seen: set[Range] = set()
        for step in steps if isinstance(node, nodes.Paragraph) else ():
            if (range_ := flow.performed.get(step)) and range_ not in seen:
                seen.add(range_)
                steps += [point for point in range_.points if isinstance(point, nodes.ASTNode)]
        is_function = isinstance(node, nodes.Function)
        own = local_variables(flow.function) if is_function else []
        hidden = {variable for variable in own if variable.storage is Storage.AUTOMATIC}

        def symbols(accesses: Iterator[Access]) -> list[Symbol]:
            return list({a.symbol: None for a in accesses if a.region.variable not in hidden})

        return Footprint(
            symbols(read for step in steps for read in self.effects[step].reads),
            symbols(write for step in steps for write in self.effects[step].writes),
        )

    def unreachable(self) -> list[nodes.ASTNode]:
        """The largest functions, paragraphs, branches and statements that no run can reach."""
        used = self._used_functions()
        live = {point for function in used for point in self.flows[function].live}
        alive: set[nodes.ASTNode] = set(used)
        holds_a_step: set[nodes.ASTNode] = set()
        for node in reversed(self.contents):
            for marked, is_source in ((holds_a_step, node in self.steps), (alive, node in live)):
                if is_source or node in marked:
                    marked.update((node, self.parent(node) or node))
        alive.add(self.unit.ast)
        return [
            n
            for n in self.contents
            if n in holds_a_step and n not in alive and self.parent(n) in alive
        ]

    @cached_property
    def flows(self) -> dict[nodes.Function, ControlFlow]:
        tops = (*self.unit.ast.body, *self.unit.ast.included)
        with headroom():
            return {f: ControlFlow(f) for top in tops for f in find(top, nodes.Function)}

    @cached_property
    def steps(self) -> set[nodes.ASTNode]:
        return {step for flow in self.flows.values() for step in flow.steps}

    @cached_property
    def pointers(self) -> Pointers:
        with headroom():
            return Pointers(self.unit.ast, Owners())

    @cached_property
    def own_effects(self) -> dict[nodes.ASTNode, Effects]:
        """What each step does itself, without the code that it calls."""
        with headroom():
            return {s: self._finder.effects(s) for flow in self.flows.values() for s in flow.steps}

    @cached_property
    def summaries(self) -> Summaries:
        with headroom():
            return Summaries(self.flows, self.own_effects, self._finder)

    @cached_property
    def effects(self) -> Mapping[nodes.ASTNode, Effects]:
        return StepEffects(self.summaries, None)

    def reaching(
        self, function: nodes.Function, only: Targets | None = None
    ) -> ReachingDefinitions:
        """With `only`, called code is taken to touch no variables but those."""
        if (function, only) not in self._reaching:
            effects = self.effects if only is None else StepEffects(self.summaries, only)
            with headroom():
                self._reaching[function, only] = ReachingDefinitions(self.flows[function], effects)
        return self._reaching[function, only]

    def followed(self, function: nodes.Function) -> Targets | None:
        """For a sketch of a function whose calls touch very much: the variables that it uses."""
        if function not in self._followed:
            steps, touched = self.flows[function].steps, 0
            for step in steps:
                for _, bits in self.summaries.inherited(step):
                    touched |= bits
            own = (self.own_effects[step] for step in steps)
            used = (a.region.variable for found in own for a in (*found.reads, *found.writes))
            is_much = touched.bit_count() > _MOST_FOLLOWED
            self._followed[function] = frozenset(used) if is_much else None
        return self._followed[function]

    def first_values(self, region: Region) -> list[nodes.Declare]:
        """The declarations that put a value in a region before the run."""
        declared = self._first_values.get(region.variable, ())
        return [node for held, node in declared if held.overlaps(region)]

    @cached_property
    def _first_values(self) -> dict[Symbol, list[tuple[Region, nodes.Declare]]]:
        found: dict[Symbol, list[tuple[Region, nodes.Declare]]] = {}
        for node in self.find(nodes.Declare):
            if node.value and not is_executed(node):
                region = self.pointers.owner.region(node.symbol)
                found.setdefault(region.variable, []).append((region, node))
        return found

    @cached_property
    def _finder(self) -> EffectFinder:
        return EffectFinder(self.pointers)

    @cached_property
    def _slicer(self) -> Slicer:
        return Slicer(self)

    def _function(self, given: str | Routine | None) -> nodes.Function:
        if given:
            node = self.routine(given) if isinstance(given, str) else given
            return self.function_of(node)
        own = [node for node in self.unit.ast.body if isinstance(node, nodes.Function)]
        chosen = [node for node in own if node.symbol is self.unit.ast.entry or len(own) == 1]
        if not chosen:
            raise CognirError(f"{self.unit.path}: there is no main function; name one")
        return chosen[0]

    def _reads_at(self, node: nodes.ASTNode) -> tuple[nodes.Function, nodes.ASTNode, list[Access]]:
        node = node.arms[0] if isinstance(node, nodes.If) else node
        holders = (node, *self.ancestors(node)) if isinstance(node, nodes.Expression) else (node,)
        if not (step := next((each for each in holders if each in self.steps), None)):
            raise CognirError(f"{self.place(node)}: this {type(node).__name__} is not a step")
        reads = self.effects[step].reads
        if node is not step:
            parts = set(walk(node))
            reads = [read for read in reads if read.node in parts]
        return self.function_of(step), step, reads

    def _used_functions(self) -> list[nodes.Function]:
        """Those that other units can call, and those that such a one or a first value names."""
        callees = self.pointers.callees
        used = {
            callee.function: None
            for symbol, callee in callees.items()
            if symbol.storage is Storage.EXTERNAL or symbol is self.unit.ast.entry
        }
        pending: list[nodes.ASTNode] = [
            *used,
            *(n for n in self.unit.ast.body if isinstance(n, nodes.Declare)),
        ]
        while pending:
            for name in find(pending.pop(), nodes.Ident):
                if (callee := callees.get(name.symbol)) and callee.function not in used:
                    used[callee.function] = None
                    pending.append(callee.function)
        return list(used)
