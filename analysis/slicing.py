"""Backward slices: the steps that can affect what a step reads, or whether it runs."""

from typing import TYPE_CHECKING

from cognir.analysis.control import Boundary, ControlFlow, Mark, Point, Range, Step
from cognir.analysis.regions import Region
from cognir.metamodel import nodes

if TYPE_CHECKING:
    from cognir.analysis.facts import Analysis

_Controller = Point | Range


def control_dependences(flow: ControlFlow) -> dict[_Controller, list[_Controller]]:
    """What decides whether each point runs: tests, jumps, and the ranges that hold it.

    A jump is taken for a test whose other branch is what it jumps over, as Ball and Horwitz do.
    """
    import networkx as nx

    backward: nx.DiGraph[Point] = nx.DiGraph()
    backward.add_node(flow.exit)
    found: dict[_Controller, list[_Controller]] = {}
    for range_ in flow.ranges:
        found[range_] = list(range_.performs)
        for point in range_.points:
            found.setdefault(point, []).append(range_)
            heads = [edge.head for edge in flow.following(point, range_)] or [flow.exit]
            backward.add_edges_from((head, point) for head in heads if point is not flow.exit)
    for jump, skipped in flow.jumped_over.items():
        if jump in flow.live:
            backward.add_edge(skipped if skipped in flow.live else flow.exit, jump)
    endless = flow.live - nx.descendants(backward, flow.exit) - {flow.exit}
    backward.add_edges_from((flow.exit, point) for point in endless)
    for point, frontier in nx.dominance_frontiers(backward, flow.exit).items():
        found.setdefault(point, []).extend(frontier)
    return found


class Slicer:
    """A slice goes up into callers only from the functions that it did not come down into."""

    def __init__(self, analysis: "Analysis") -> None:
        self.analysis, self._callees = analysis, analysis.summaries.callees
        self._controllers: dict[nodes.Function, dict[_Controller, list[_Controller]]] = {}
        self._callers: dict[nodes.Function, list[tuple[nodes.Function, nodes.ASTNode]]] = {}
        self._returns: dict[nodes.Function, list[nodes.ASTNode]] = {}
        for function, flow in analysis.flows.items():
            live = [step for step in flow.steps if step in flow.live]
            self._returns[function] = [s for s in live if isinstance(s, nodes.Return) and s.value]
            for step in live:
                for callee in self._callees(step):
                    self._callers.setdefault(callee, []).append((function, step))

    def slice(
        self, function: nodes.Function, step: nodes.ASTNode, regions: list[Region]
    ) -> set[nodes.ASTNode]:
        """The slice on the values that a step finds in some of the regions that it reads."""
        found = {step}
        seen: set[tuple[object, bool]] = set()
        pending: list[tuple[nodes.Function, _Controller | tuple[Step, Region], bool]] = [
            (function, item, True)
            for item in (*self._deciding(function, step), *((step, r) for r in regions))
        ]
        if len(regions) == len(self.analysis.effects[step].reads):
            pending.append((function, step, True))
        while pending:
            function, item, goes_up = pending.pop()
            if (item, goes_up) in seen or (item, True) in seen:
                continue
            seen.add((item, goes_up))
            if isinstance(item, tuple):
                definitions = self.analysis.reaching(function).definitions(*item)
                # Equal answers are one object, so a set that many steps share is followed once.
                if (key := ((item[1], id(definitions)), goes_up)) in seen and len(definitions) > 1:
                    continue
                seen.add(key)
                for writer, write in definitions:
                    pending.append((function, writer, goes_up))
                    if isinstance(writer, Boundary):
                        found.update(self.analysis.first_values(item[1]))
                    elif write and not write.direct:
                        for callee in self._callees(writer):
                            exit_ = self.analysis.flows[callee].exit
                            pending.append((callee, (exit_, item[1]), False))
                continue
            pending += [(function, each, goes_up) for each in self._deciding(function, item)]
            if isinstance(item, nodes.ASTNode):
                found.add(item)
                reads = self.analysis.effects[item].reads
                pending += [(function, (item, read.region), goes_up) for read in reads]
                pending += [(f, r, False) for f in self._callees(item) for r in self._returns[f]]
            elif goes_up and not isinstance(item, Mark):
                pending += [(*site, True) for site in self._callers.get(function, ())]
        return found

    def _deciding(self, function: nodes.Function, item: _Controller) -> list[_Controller]:
        if function not in self._controllers:
            self._controllers[function] = control_dependences(self.analysis.flows[function])
        return self._controllers[function].get(item, [])
