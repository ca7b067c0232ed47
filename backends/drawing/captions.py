"""Source text, cut down to fit in a box."""

from functools import cached_property
from itertools import islice
from pathlib import PurePath

from cognir.analysis.navigation import Navigator
from cognir.backends.drawing.diagram import Focus, shorten
from cognir.metamodel import nodes
from cognir.metamodel.source import SourceFile, Span
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import walk

WIDTH = 60
_CARD = 72
_MOST_NODES, _MOST_LINES = 60, 40


class Captions:
    """What a view needs in order to quote a unit."""

    def __init__(self, navigator: Navigator) -> None:
        self.navigator, self.sources = navigator, navigator.unit.sources

    def text(self, node: nodes.ASTNode, width: int = WIDTH) -> str:
        """A node's text on one line, without its margins, or the lines that hold none of it."""
        file = self.sources.file_at(node.span[0])
        first, last = file.position(node.span[0])[0], file.position(node.span[1])[0]
        held = {first, last}
        if last > first + 1:
            for part in islice(walk(node), _MOST_NODES):
                held.update(file.position(at)[0] for at in part.span if file.base <= at <= file.end)
        lines = sorted(line for line in held if first <= line <= last)[:_MOST_LINES]
        return shorten(" ".join(self._part(file, line, node.span) for line in lines), width)

    def opening(self, node: nodes.ASTNode, width: int = WIDTH) -> str:
        """The first line of a node's text."""
        file = self.sources.file_at(node.span[0])
        text = self._part(file, file.position(node.span[0])[0], node.span)
        return shorten(text.removesuffix("{").rstrip(), width)

    def step(self, node: nodes.ASTNode, width: int = WIDTH) -> str:
        """What a step of the control-flow graph does, without the statements that it holds."""
        if isinstance(node, nodes.Arm):
            return self.text(node.test, width)
        call = node.expression if isinstance(node, nodes.ExprStmt) else None
        is_compound = isinstance(call, nodes.Intrinsic) and call.handlers
        whole = self.opening if is_compound or isinstance(node, nodes.Loop) else self.text
        return whole(node, width)

    def line(self, element: nodes.ASTNode | Symbol) -> str:
        place = self.navigator.place(element)
        return self._file(place.path) + str(place.line)

    def place(self, element: nodes.ASTNode | Symbol) -> str:
        line = self.line(element)
        return f"line {line}" if line.isdecimal() else line

    def lines(self, first: nodes.ASTNode, last: nodes.ASTNode | None = None) -> str:
        place = self.sources.locate(self.sources.join(first.span, (last or first).span))
        if place.line == place.end_line:
            return self.place(first)
        return f"{self._file(place.path) or 'lines '}{place.line}-{place.end_line}"

    def title(self, view: str, focus: Focus) -> str:
        line = focus.line and f"line {focus.line}"
        parts = (focus.symbol, line, focus.function, PurePath(self.navigator.unit.path).name)
        return f"{view} of {' in '.join(part for part in parts if part)}"

    def root(self, focus: Focus) -> nodes.ASTNode:
        if focus.line:
            return self.navigator.at_line(focus.line)
        return self.navigator.routine(focus.function) if focus.function else self.navigator.unit.ast

    def _file(self, path: str) -> str:
        return "" if path == self.navigator.unit.path else f"{PurePath(path).name}:"

    def _part(self, file: SourceFile, line: int, span: Span) -> str:
        starts = file.line_starts
        start, end = starts[line - 1], starts[line] if line < len(starts) else file.end
        left, right = self._margins.get(file, (0, end))
        start, end = max(start + left, span[0]), min(start + right, end, span[1])
        end = min(end, start + 8 * WIDTH)
        return " ".join(file.text[start - file.base : end - file.base].split())

    @cached_property
    def _margins(self) -> dict[SourceFile, tuple[int, int]]:
        """The columns between which each file's nodes lie. Card numbers lie outside them."""
        margins: dict[SourceFile, tuple[int, int]] = {}
        for start, end in {node.span for node in self.navigator.contents}:
            if start < end:
                file = self.sources.file_at(start)
                left, right = margins.get(file, (_CARD, _CARD))
                columns = file.position(start)[1] - 1, file.position(end)[1] - 1
                margins[file] = min(left, columns[0]), max(right, columns[1])
        return margins
