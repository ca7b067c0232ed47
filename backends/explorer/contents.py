"""The data that the page shows. Nodes and symbols refer to each other by position."""

import base64
import re
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from cognir.analysis.facts import Analysis
from cognir.analysis.references import References, cross_reference
from cognir.backends.drawing.captions import Captions
from cognir.backends.drawing.diagram import Focus, shorten
from cognir.backends.drawing.render import render
from cognir.backends.drawing.views import View, view_diagram
from cognir.backends.notation import describe_node, describe_type, shown_children, type_shown_with
from cognir.backends.symbol_table import symbol_row
from cognir.metamodel import nodes
from cognir.metamodel.diagnostics import printable
from cognir.metamodel.headroom import headroom
from cognir.metamodel.source import Span
from cognir.metamodel.traversal import linked_symbols

_WHOLE_VIEWS: tuple[View, ...] = ("cfg", "dataflow", "calls", "layout")
_ROUTINE_VIEWS: tuple[View, ...] = ("cfg", "dataflow")
_QUOTED = (nodes.ExprStmt, nodes.If, nodes.Arm, nodes.Loop, nodes.Return)
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


@headroom()
def page_contents(analysis: Analysis, sbt: list[str]) -> dict[str, Any]:
    return _Contents(analysis).all(sbt)


class _Contents:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.sources = analysis, analysis.unit.sources
        self.captions = Captions(analysis)
        self.tree = list(_preorder(analysis.unit.ast))
        self.node_ids = {node: n for n, (node, _, _) in enumerate(self.tree)}
        self.symbol_ids = {symbol: n for n, symbol in enumerate(analysis.own_symbols)}
        spans = [node.span for node in self.node_ids] + [symbol.span for symbol in self.symbol_ids]
        self.files = sorted({0, *(self.sources.index_at(start) for start, _ in spans)})
        self.wide = [
            file.base + found.start()
            for file in self.sources.files
            for found in _TWO_UNITS.finditer(file.text)
        ]

    def all(self, sbt: list[str]) -> dict[str, Any]:
        analysis, files = self.analysis, [self.sources.files[at] for at in self.files]
        return {
            "files": [
                {"path": printable(f.path), "base": self._offset(f.base), "text": _shown(f.text)}
                for f in files
            ],
            "nodes": [self._node(*entry) for entry in self.tree],
            "symbols": list(map(self._symbol, cross_reference(analysis, analysis.own_symbols))),
            "routines": [[name, self.node_ids[node]] for name, node in analysis.routines.items()],
            "unreachable": [self.node_ids[node] for node in analysis.unreachable()],
            "diagnostics": [
                [d.severity, printable(d.message), printable(d.path), d.line]
                for d in analysis.unit.diagnostics
            ],
            "sbt": " ".join(sbt),
            "graphs": dict(self._graphs()),
        }

    def _offset(self, offset: int) -> int:
        """A script counts in UTF-16, where some characters take two places."""
        return offset + bisect_left(self.wide, offset)

    def _span(self, span: Span) -> list[int]:
        return [self._offset(span[0]), self._offset(span[1])]

    def _node(self, node: nodes.ASTNode, parent: int, field: str) -> list[Any]:
        shown = type_shown_with(node)
        symbols = (self.symbol_ids.get(symbol, -1) for symbol in linked_symbols(node))
        return [
            parent,
            field,
            type(node).__name__,
            shorten(describe_node(node), 120),
            printable(describe_type(shown)) if shown else "",
            *self._span(node.span),
            -1 if isinstance(node, nodes.Module) else next(symbols, -1),
            printable(self.captions.opening(node)) if isinstance(node, _QUOTED) else "",
        ]

    def _symbol(self, entry: References) -> dict[str, Any]:
        row: dict[str, Any] = dict(symbol_row(self.analysis, entry))
        for name in ("reads", "writes", "uses"):
            row[name] = [self.node_ids[node] for node in getattr(entry, name)]
        return row | {"declared": self._span(entry.symbol.span)}

    def _graphs(self) -> Iterator[tuple[str, str]]:
        """Each picture is compressed, and the page unpacks only those that are looked at."""
        wanted = [(view, "") for view in _WHOLE_VIEWS]
        wanted += [(view, name) for name in self.analysis.routines for view in _ROUTINE_VIEWS]
        for view, name in wanted:
            diagram = view_diagram(self.analysis, self.captions, view, Focus(function=name or None))
            svg = render(diagram, "svg", self._link)
            yield f"{view}:{name}", base64.b64encode(zlib.compress(svg)).decode()

    def _link(self, subject: Any) -> str | None:
        if subject in self.node_ids:
            return f"#node-{self.node_ids[subject]}"
        return f"#symbol-{self.symbol_ids[subject]}" if subject in self.symbol_ids else None


def _preorder(root: nodes.ASTNode) -> Iterator[tuple[nodes.ASTNode, int, str]]:
    """Each node with its parent's position and the name of its field."""
    pending, position = [(root, -1, "")], 0
    while pending:
        yield (entry := pending.pop())
        pending += reversed([(child, position, name) for name, child in shown_children(entry[0])])
        position += 1


def _shown(text: str) -> str:
    lines = ("\t".join(map(_printable, line.split("\t"))) for line in text.split("\n"))
    return "\n".join(lines)


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if _TWO_UNITS.match(c) else printable(c) for c in text)
