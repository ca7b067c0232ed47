"""A diagram as the bytes of a file."""

import io
import os
import re
import sys
from functools import cache
from pathlib import Path

from cognir.backends.drawing.diagram import Diagram
from cognir.backends.drawing.dot import Link, to_dot
from cognir.metamodel.diagnostics import printable

# A PNG is scaled down to this many inches a side, which bounds the memory for its pixels.
_PNG = {"dpi": "110", "size": "70,70"}
# Graphviz's own names: a browser would show them as tooltips, and they differ from run to run.
_BOOKKEEPING = re.compile(rb'<title>.*?</title>\n|<!--.*?-->\n|(?<=<g) id="\w+"')


def render(diagram: Diagram, format: str, link: Link = lambda _: None) -> bytes:
    if format == "graphml":
        return _graphml(diagram)
    dot = to_dot(diagram, link)
    if format == "dot":
        return dot.encode()

    import pygraphviz

    _load_fonts_quietly()
    graph = pygraphviz.AGraph(string=dot)
    try:
        graph.graph_attr.update(_PNG if format == "png" else {})
        data: bytes = graph.draw(format=format, prog="dot")
    finally:
        graph.close()
    return _BOOKKEEPING.sub(b"", data) if format == "svg" else data


@cache
def _load_fonts_quietly() -> None:
    """The Fontconfig in pygraphviz's wheel is older than most systems' own.

    On first use it warns of their sample files, which it reads but never applies.
    """
    import pygraphviz

    if sys.platform != "linux" or not sys.__stderr__:
        return
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        pygraphviz.AGraph(string="graph { text }").draw(format="svg", prog="dot")
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _graphml(diagram: Diagram) -> bytes:
    import networkx as nx

    graph: nx.MultiDiGraph[int] = nx.MultiDiGraph(
        title=printable(diagram.title), notes="\n".join(map(printable, diagram.notes))
    )
    numbers = {box: position for position, box in enumerate(diagram.boxes)}
    for box, number in numbers.items():
        rows = (" ".join(filter(None, (row.before, row.text, row.after))) for row in box.rows)
        text = "\n".join(map(printable, rows))
        label, note, group = map(printable, (box.title, box.note, box.group))
        graph.add_node(
            number, kind=box.kind, label=label or text, note=note, text=text, group=group
        )
    for key, arrow in enumerate(diagram.arrows):
        label = printable(arrow.label)
        graph.add_edge(numbers[arrow.tail], numbers[arrow.head], key, kind=arrow.kind, label=label)
    file = io.BytesIO()
    nx.write_graphml(graph, file)
    return file.getvalue()
