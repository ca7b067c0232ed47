"""A tree as a graph for a model: the nodes of its SBT, joined by containment, control and data."""

from collections.abc import Iterator, Mapping
from typing import Any

from cognir.analysis.control import Boundary, look_through
from cognir.analysis.facts import Analysis
from cognir.backends.sbt import placed_tokens
from cognir.metamodel import nodes
from cognir.metamodel.unit import CompilationUnit

Edge = tuple[int, int, str]
Numbers = dict[object, int]
"""Each AST node's number in the graph. A function is there under its symbol too."""


class Graphs:
    """The graphs of an exact unit and its parts, which share one analysis."""

    def __init__(
        self, unit: CompilationUnit, *, anonymise: bool, token_map: Mapping[str, str]
    ) -> None:
        self._analysis = Analysis(unit)
        self._anonymise, self._token_map = anonymise, token_map
        self._flows = {function.symbol: flow for function, flow in self._analysis.flows.items()}
        self._flow_of = {step: flow for flow in self._flows.values() for step in flow.steps}

    def of(self, root: nodes.Module) -> dict[str, Any]:
        """`nodes` are labels. Edge `i` goes from `edge_index[0][i]` to `edge_index[1][i]`."""
        tokens, places = placed_tokens(root, anonymise=self._anonymise, token_map=self._token_map)
        labels: list[str] = []
        edges: list[Edge] = []
        holders: list[int] = []
        number_at = {}
        for place in range(0, len(tokens), 2):
            if tokens[place] == ")":
                holders.pop()
                continue
            number_at[place] = number = len(labels)
            labels.append(tokens[place + 1])
            if holders:
                edges.append((holders[-1], number, "child"))
            holders.append(number)
        numbers: Numbers = {node: number_at[place] for node, place in places.items()}
        functions = [node for node in root.body if type(node) is nodes.Function]
        numbers |= {function.symbol: numbers[function] for function in functions}
        steps = [node for node in places if node in self._flow_of]
        is_whole = root is self._analysis.unit.ast
        edges += sorted(set(self._control(functions, steps, numbers, is_whole)))
        edges += sorted(set(self._data(steps, numbers)))
        return {
            "nodes": labels,
            "edge_index": [[edge[0] for edge in edges], [edge[1] for edge in edges]],
            "edge_kind": [edge[2] for edge in edges],
        }

    def _control(
        self,
        functions: list[nodes.Function],
        steps: list[nodes.ASTNode],
        numbers: Numbers,
        is_whole: bool,
    ) -> Iterator[Edge]:
        """In a part, a PERFORM leads to what follows it, as a call does."""
        flows = [self._flows[function.symbol] for function in functions]
        joined = {flow: flow.joined_edges() for flow in flows if is_whole}
        for flow in flows:
            for head, _ in look_through(flow.edges, flow.edges[flow.entry]):
                if head in numbers:
                    yield numbers[flow.function.symbol], numbers[head], "flow"
        for step in steps:
            flow = self._flow_of[step]
            edges = joined.get(flow, flow.edges)
            for head, label in look_through(edges, edges[step]):
                if head in numbers:
                    yield numbers[step], numbers[head], f"flow:{label}" if label else "flow"

    def _data(self, steps: list[nodes.ASTNode], numbers: Numbers) -> Iterator[Edge]:
        """From the place written to the place read, or from and to their steps if it is unseen."""
        for step in steps:
            for read, (writer, write) in self._analysis.definitions(step):
                if not isinstance(writer, Boundary):
                    tail = numbers.get(write.node if write and write.direct else writer)
                elif read.region.variable in writer.function.parameters:
                    tail = numbers.get(writer.function.symbol)
                else:
                    continue
                if tail is not None:
                    yield tail, numbers[read.node if read.direct else step], "def-use"
