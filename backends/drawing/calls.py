"""The view `calls`: who calls, performs or hands control to whom."""

from collections.abc import Mapping

from cognir.analysis.calls import CallGraph
from cognir.backends.drawing.diagram import Box, Diagram, Focus, shorten
from cognir.backends.drawing.network import thin_out
from cognir.metamodel.nodes import ASTNode

_ARROWS = {
    "call": ("call", ""),
    "perform": ("perform", ""),
    "callback": ("call", "callback"),
    "link": ("transfer", "LINK"),
    "xctl": ("transfer", "XCTL"),
    "goto": ("goto", ""),
    "fall": ("fall", ""),
}
_LEGEND = {
    "call": "solid: call",
    "perform": "dashed blue: PERFORM",
    "goto": "dashed amber: GO TO",
    "fall": "dotted: holds, or falls into",
}


def calls_diagram(
    graph: CallGraph, title: str, focus: Focus, subjects: Mapping[str, ASTNode]
) -> Diagram:
    """`focus.function`, if given, is the name of a node: the picture is what it leads to."""
    diagram = Diagram(title, "right")
    names = list(graph)
    if focus.function:
        import networkx as nx

        reached = nx.descendants(graph, focus.function)
        names = [focus.function, *(name for name in graph if name in reached)]
    boxes = {name: diagram.add(_box(name, graph.nodes[name], subjects)) for name in names}
    for caller, callee, kind in graph.edges(names, keys=True):
        diagram.connect(boxes[caller], boxes[callee], *_ARROWS[kind])
    kinds = {arrow.kind for arrow in diagram.arrows}
    legend = [text for kind, text in _LEGEND.items() if kind in kinds]
    legend += ["grey: defined elsewhere"] * any(box.kind == "outside" for box in diagram.boxes)
    legend += ["red: unreachable"] * any(box.kind == "dead" for box in diagram.boxes)
    if legend:
        diagram.notes.append(f"Key. {'; '.join(legend)}.")
    how = "Open them with --function NAME, or a larger --depth or --max-nodes."
    thin_out(diagram, focus.max_nodes, focus.depth, how)
    return diagram


def _box(name: str, data: Mapping[str, object], subjects: Mapping[str, ASTNode]) -> Box:
    kind = {"function": "routine", "paragraph": "statement"}.get(str(data["kind"]), "outside")
    title = name if len(name) <= 48 or ":" not in name else "…" + name[-47:]
    note = str(data.get("note", ""))
    return Box(
        "dead" if data.get("dead") else kind, shorten(title, 48), note, [], subjects.get(name)
    )
