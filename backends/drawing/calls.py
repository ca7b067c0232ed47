"""The view `calls`: who calls, performs or hands control to whom."""

from collections.abc import Mapping
from typing import Any

from cognir.analysis.calls import CallGraph
from cognir.backends.drawing.diagram import Box, Diagram, Focus, Row, shorten
from cognir.backends.drawing.network import thin_out
from cognir.metamodel.nodes import ASTNode

_ARROWS = {
    "call": ("call", ""),
    "perform": ("perform", ""),
    "callback": ("call", "callback"),
    "link": ("call", "LINK"),
    "xctl": ("transfer", ""),
    "goto": ("goto", ""),
    "fall": ("fall", ""),
}
_TAIL_LISTED = 4
_LEGEND = {
    "call": "solid blue: call",
    "transfer": "violet: XCTL",
    "perform": "dashed blue: PERFORM",
    "goto": "dashed amber: GO TO",
    "fall": "dotted: falls into",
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
    how = "Open them with --function NAME, or a larger --depth or --max-nodes."
    thin_out(diagram, focus.max_nodes, focus.depth, how)
    kinds = {arrow.kind for arrow in diagram.arrows}
    legend = [text for kind, text in _LEGEND.items() if kind in kinds]
    legend += ["grey: defined elsewhere"] * any(box.kind == "outside" for box in diagram.boxes)
    legend += ["↓: goes on into"] * any(graph.nodes[name].get("tail") for name in names)
    legend += ["red: unreachable"] * any(box.kind == "dead" for box in diagram.boxes)
    if legend:
        diagram.notes.insert(0, f"Key. {'; '.join(legend)}.")
    return diagram


def _box(name: str, data: Mapping[str, Any], subjects: Mapping[str, ASTNode]) -> Box:
    kind = {"function": "routine", "paragraph": "statement"}.get(data["kind"], "outside")
    title = name if len(name) <= 48 or ":" not in name else "…" + name[-47:]
    tail = data.get("tail", [])
    rows = [Row(f"↓ {shorten(each, 40)}", subject=subjects.get(each)) for each in tail]
    if len(rows) > _TAIL_LISTED:
        rows[_TAIL_LISTED - 1 :] = [Row(f"↓ {len(rows) - _TAIL_LISTED + 1:,} more", kind="quiet")]
    kind = "dead" if data.get("dead") else kind
    return Box(
        kind, shorten(title, 48), shorten(data.get("note", ""), 48), rows, subjects.get(name)
    )
