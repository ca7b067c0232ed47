"""A unit's functions and paragraphs, and the ways between them."""

from dataclasses import replace

from cognir.analysis.calls import CallGraph, own_nodes
from cognir.analysis.facts import Analysis
from cognir.backends.drawing.calls import calls_diagram
from cognir.backends.drawing.captions import Captions
from cognir.backends.drawing.diagram import Diagram, Focus
from cognir.metamodel import nodes
from cognir.metamodel.traversal import walk

_MOST_DEAD = 8


def outline_diagram(
    analysis: Analysis, captions: Captions, focus: Focus, view: str, outside: bool
) -> Diagram:
    """With `outside`, it also has what the unit calls and does not define."""
    graph = analysis.call_graph()
    _add_jumps(graph, analysis)
    dead = set(analysis.unreachable())
    for name, routine in analysis.routines.items():
        is_dead = routine in dead or not dead.isdisjoint(analysis.ancestors(routine))
        graph.nodes[name].update(note=captions.line(routine), dead=is_dead)
    if not outside:
        graph.remove_nodes_from([name for name in graph if name not in analysis.routines])
    start = analysis.routine_of(captions.root(focus))
    chosen = replace(focus, function=analysis.names[start] if start else None)
    if len(graph) > focus.max_nodes // 4:
        _join_runs(graph, analysis, chosen.function)
        _join_dead(graph, chosen.function)
    return calls_diagram(graph, captions.title(view, focus), chosen, analysis.routines)


def _dead(graph: CallGraph) -> list[str]:
    return [name for name in graph if graph.nodes[name].get("dead")]


def _join_runs(graph: CallGraph, analysis: Analysis, keep: str | None) -> None:
    """Folds a paragraph into the run before it, if that is the only way in and is no PERFORM."""
    head, dead = None, set(_dead(graph))
    for name, routine in analysis.routines.items():
        ways_in = [
            way for way in graph.in_edges(name, keys=True) if way[0] != name and way[0] not in dead
        ]
        is_next = all(tail == head and kind in ("fall", "goto") for tail, _, kind in ways_in)
        is_empty = not any(node in analysis.steps for node in walk(routine))
        if isinstance(routine, nodes.Function):
            head = None
        elif name in dead:
            continue
        elif head and is_next and (ways_in or is_empty) and name != keep:
            graph.nodes[head].setdefault("tail", []).extend([name] * (not is_empty))
            for _, callee, kind in list(graph.out_edges(name, keys=True)):
                graph.add_edge(head, head if callee == name else callee, kind)
            graph.remove_node(name)
        else:
            head = name


def _join_dead(graph: CallGraph, keep: str | None) -> None:
    dead = _dead(graph)
    if len(dead) > _MOST_DEAD and keep not in dead:
        graph.remove_nodes_from(dead)
        note = f"{dead[0]} to {dead[-1]}"
        graph.add_node(f"{len(dead):,} unreachable", kind="paragraph", dead=True, note=note)


def _add_jumps(graph: CallGraph, analysis: Analysis) -> None:
    """Adds each GO TO between paragraphs, and each way that control falls into one."""
    names = {routine.symbol: name for name, routine in analysis.routines.items()}
    for name, routine in analysis.routines.items():
        for node in own_nodes(routine):
            if isinstance(node, nodes.Goto) and names.get(node.symbol, name) != name:
                graph.add_edge(name, names[node.symbol], "goto")
    fallen_into = {
        flow.paragraph_at.get(edge.head)
        for flow in analysis.flows.values()
        for range_ in flow.ranges
        for point in range_.points
        for edge in flow.following(point, range_)
        if edge.label != "goto"
    }
    for holder, name in analysis.names.items():
        for part in holder.body:
            if isinstance(part, nodes.Paragraph):
                if part in fallen_into:
                    graph.add_edge(name, names[part.symbol], "fall")
                name = names[part.symbol]
