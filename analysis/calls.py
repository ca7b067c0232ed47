"""Who calls, performs or hands control to whom."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from cognir.analysis.control import exec_command
from cognir.analysis.navigation import Navigator, Routine
from cognir.analysis.pointers import Pointers, in_source_order
from cognir.analysis.regions import Region
from cognir.metamodel import nodes, types
from cognir.metamodel.symbols import Storage, Symbol, SymbolKind
from cognir.metamodel.traversal import children

if TYPE_CHECKING:
    import networkx as nx

CallGraph: TypeAlias = "nx.MultiDiGraph[str]"

_TRANSFERS = {"LINK": "link", "XCTL": "xctl"}


def call_graph_of(navigator: Navigator, pointers: Pointers) -> CallGraph:
    """Nodes are names. An edge's key is its kind, and `lines` says where it is made."""
    return _Builder(navigator, pointers).graph


@dataclass(slots=True)
class _Target:
    name: str
    kind: str


class _Builder:
    def __init__(self, navigator: Navigator, pointers: Pointers) -> None:
        import networkx as nx

        self.navigator, self.pointers = navigator, pointers
        self.graph: CallGraph = nx.MultiDiGraph(path=navigator.unit.path)
        self.names = {routine.symbol: name for name, routine in navigator.routines.items()}
        self.assigned: dict[Symbol, list[nodes.Expression]] = {}
        self.declared: dict[Symbol, list[tuple[Region, nodes.Expression]]] = {}
        for node in navigator.contents:
            if isinstance(node, nodes.Declare) and node.value:
                self.assigned.setdefault(node.symbol, []).append(node.value)
                region = pointers.owner.region(node.symbol)
                self.declared.setdefault(region.variable, []).append((region, node.value))
            elif isinstance(node, nodes.Binary) and node.operator == "=":
                if symbol := _name_in(node.left):
                    self.assigned.setdefault(symbol, []).append(node.right)
            elif isinstance(node, nodes.Entry) and node.symbol in pointers.callees:
                self.names[node.symbol] = self.names[pointers.callees[node.symbol].function.symbol]
        for name, routine in navigator.routines.items():
            self._add_routine(name, routine)
        for name, routine in navigator.routines.items():
            for node in own_nodes(routine):
                for kind, target in self._transfers(node):
                    self._connect(name, kind, target, node)

    def _add_routine(self, name: str, routine: Routine) -> None:
        place = self.navigator.place(routine)
        function = self.navigator.enclosing(routine, nodes.Function) or routine
        self.graph.add_node(
            name,
            kind="function" if routine is function else "paragraph",
            function=self.names[function.symbol],
            exported=routine.symbol.storage is Storage.EXTERNAL,
            path=place.path,
            line=place.line,
        )

    def _connect(self, caller: str, kind: str, target: _Target, node: nodes.ASTNode) -> None:
        if target.name not in self.graph:
            self.graph.add_node(target.name, kind=target.kind)
        if not self.graph.has_edge(caller, target.name, kind):
            self.graph.add_edge(caller, target.name, kind, kind=kind, lines=[])
        self.graph[caller][target.name][kind]["lines"].append(self.navigator.place(node).line)

    def _transfers(self, node: nodes.ASTNode) -> Iterator[tuple[str, _Target]]:
        match node:
            case nodes.Perform():
                yield "perform", self._target(node.first)
            case nodes.Call():
                yield from (("call", target) for target in self._callees(node.callee))
                yield from self._callbacks(node.arguments)
            case nodes.Intrinsic() if kind := _TRANSFERS.get(exec_command(node)):
                for operand in node.operands:
                    if operand.value and operand.role.upper() == "PROGRAM":
                        yield from ((kind, target) for target in self._callees(operand.value))
            case nodes.Intrinsic():
                yield from self._callbacks(o.value for o in node.operands if o.value)

    def _callbacks(self, arguments: Iterable[nodes.Expression]) -> Iterator[tuple[str, _Target]]:
        for argument in arguments:
            while isinstance(argument, nodes.Convert | nodes.AddressOf):
                argument = argument.value if isinstance(argument, nodes.Convert) else argument.place
            if isinstance(argument, nodes.Ident) and argument.symbol.kind is SymbolKind.FUNCTION:
                yield "callback", self._target(argument.symbol)

    def _target(self, symbol: Symbol) -> _Target:
        return _Target(self.names.get(symbol, symbol.name), "outside")

    def _callees(self, callee: nodes.Expression) -> list[_Target]:
        if isinstance(callee.type, types.FunctionType | types.PointerType):
            symbols = sorted(self.pointers.targets(callee), key=in_source_order)
            found = [self._target(s) for s in symbols if s.kind is SymbolKind.FUNCTION]
        else:
            found = [_Target(name, "outside") for name in self._texts(callee)]
        through = _name_in(callee)
        return found or [_Target(f"({through.name if through else 'computed'})", "unknown")]

    def _texts(self, value: nodes.Expression) -> list[str]:
        """The literals that are assigned to a name, directly or by way of other names."""
        found, seen, pending = set(), set(), [value]
        while pending:
            value = pending.pop()
            if isinstance(value, nodes.Text):
                found.add(value.value.decode(errors="replace").strip(" \0"))
            elif isinstance(value, nodes.Named | nodes.Convert):
                pending.append(value.value)
            elif (symbol := _name_in(value)) and symbol not in seen:
                seen.add(symbol)
                pending += [*self.assigned.get(symbol, ()), *self._beneath(symbol)]
        return sorted(found - {""})

    def _beneath(self, symbol: Symbol) -> Iterator[nodes.Expression]:
        """The first values of the items that a table's field overlays, one to an occurrence."""
        region = self.pointers.owner.region(symbol)
        for held, value in self.declared.get(region.variable, ()):
            if held.stop - held.start == symbol.type.size and held.overlaps(region):
                yield value


def _name_in(place: nodes.Expression) -> Symbol | None:
    while isinstance(place, nodes.Index | nodes.Deref):
        place = place.array if isinstance(place, nodes.Index) else place.pointer
    return place.symbol if isinstance(place, nodes.Ident | nodes.Member) else None


def own_nodes(routine: Routine) -> Iterator[nodes.ASTNode]:
    """A routine's nodes, without those of the paragraphs inside it."""
    pending = children(routine)[::-1]
    while pending:
        if not isinstance(node := pending.pop(), Routine):
            yield node
            pending += reversed(children(node))


def join_call_graphs(graphs: Iterable[CallGraph]) -> CallGraph:
    """The graph of many units, in which a function stands for its paragraphs too.

    A function that is not exported, or that several units define, is named `path:name`.
    """
    import networkx as nx

    graphs = list(graphs)
    homes: dict[str, list[str]] = {}
    for graph in graphs:
        for name, data in graph.nodes(data=True):
            if data.get("exported"):
                homes.setdefault(name, []).append(graph.graph["path"])
    joined: CallGraph = nx.MultiDiGraph()
    for graph in graphs:
        path, names = graph.graph["path"], {}
        for name, data in graph.nodes(data=True):
            function = data.get("function")
            is_local = function and (homes.get(function) != [path])
            names[name] = f"{path}:{function}" if is_local else function or name
            if data["kind"] == "function" or (not function and name not in joined):
                joined.add_node(names[name], **data)
        for caller, callee, kind, data in graph.edges(keys=True, data=True):
            if kind != "perform":
                ends = names[caller], names[callee]
                lines = joined.get_edge_data(*ends, kind, {"lines": []})["lines"] + data["lines"]
                joined.add_edge(*ends, kind, kind=kind, lines=lines)
    return joined
