"""The view `cfg`: basic blocks of source text, and the ways between them."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from cognir.analysis.control import Edge, Mark, Point, look_through
from cognir.analysis.facts import Analysis
from cognir.backends.drawing.captions import Captions
from cognir.backends.drawing.diagram import Box, Diagram, Focus, Row, shorten
from cognir.backends.drawing.folding import unfold
from cognir.backends.drawing.outline import outline_diagram
from cognir.metamodel import nodes
from cognir.metamodel.diagnostics import plural
from cognir.metamodel.traversal import children, walk

_JUMPS = (nodes.Goto, nodes.Return, nodes.Break, nodes.Continue)
_LONGEST_BLOCK = 12
_MANY_JUMPS = 4

_Arrows = dict[tuple[Box, Box], tuple[str, str]]


def flow_diagram(analysis: Analysis, captions: Captions, focus: Focus) -> Diagram:
    root = captions.root(focus)
    roots: Sequence[nodes.ASTNode] = [root]
    if isinstance(root, nodes.Module):
        roots = analysis.find(nodes.Function)
    contents = list(walk(*roots))
    is_several = sum(node in analysis.names for node in contents) > 1
    size = sum(node in analysis.steps for node in contents)
    if is_several and size > focus.max_nodes and not isinstance(root, nodes.Paragraph):
        diagram = outline_diagram(analysis, captions, focus, "Control flow", outside=False)
        diagram.notes.append(
            f"{plural(size, 'step')} folded into their paragraphs and functions."
            " Open one with --function NAME or --line N."
        )
        return diagram
    diagram = Diagram(captions.title("Control flow", focus))
    for each in roots:
        _Chart(analysis, captions, each, is_several).draw(diagram, focus)
    kinds = {box.kind for box in diagram.boxes}
    if "dead" in kinds:
        diagram.notes.append("Red blocks are unreachable.")
    if "folded" in kinds:
        diagram.notes.append(
            "Dashed grey blocks are folded."
            " Open one with --line N, or all with a larger --depth or --max-nodes."
        )
    return diagram


class _Chart:
    """Gives each point under one root a box, and then joins the boxes that always run together.

    A PERFORM leads to what follows it, and to its paragraph if that is in the picture. A range
    that returns ends in a box of its own, so that no arrow need go back to each PERFORM.
    """

    def __init__(
        self, analysis: Analysis, captions: Captions, root: nodes.ASTNode, grouped: bool
    ) -> None:
        self.analysis, self.captions, self.root, self.grouped = analysis, captions, root, grouped
        self.flow = analysis.flows[analysis.function_of(root)]
        self.boxes: dict[Point, Box] = {}
        self.elsewhere: dict[object, Box] = {}

    def draw(self, diagram: Diagram, focus: Focus) -> None:
        self._fold(focus)
        for node in walk(self.root):
            if node is self.flow.function:
                self.boxes[self.flow.entry] = self._title_box(self.flow.function)
            elif isinstance(node, nodes.Paragraph):
                self._bound(node)
            elif node in self.flow.edges and node not in self.boxes:
                self.boxes[node] = self._step_box(node)
        arrows = self._arrows()
        self._share_jumps(arrows)
        boxes = [*dict.fromkeys(self.boxes.values()), *self.elsewhere.values()]
        boxes.sort(key=lambda box: box.kind != "routine")
        block_of = _basic_blocks(boxes, arrows)
        diagram.boxes += [_abridged(box) for box in boxes if block_of[box] is box]
        for (tail, head), style in arrows.items():
            if block_of[head] is head:
                diagram.connect(block_of[tail], head, *style)

    def _fold(self, focus: Focus) -> None:
        """Plain statements share blocks, so they use up no room."""

        @cache
        def parts(node: nodes.ASTNode) -> list[nodes.ASTNode]:
            return [part for part in _inner(node) if _inner(part) or isinstance(part, _JUMPS)]

        shown = unfold(self.root, parts, focus.max_nodes * 2 // 3, focus.depth)
        pending = [self.root]
        while pending:
            node = pending.pop()
            if (count := shown.get(node)) is None:
                self._fold_into_one([node])
                continue
            pending += parts(node)[:count]
            if count < len(parts(node)):
                inner = _inner(node)
                self._fold_into_one(inner[inner.index(parts(node)[count]) :])

    def _fold_into_one(self, run: list[nodes.ASTNode]) -> None:
        contents = list(walk(*run))
        points: list[Point] = [node for node in contents if node in self.flow.edges]
        if len(points) > 1 or len(run) > 1 or isinstance(run[0], nodes.Paragraph):
            note = f"{plural(len(points), 'step')}, {self.captions.lines(run[0], run[-1])}"
            row = Row(f"{self.captions.opening(run[0])} …", self.captions.line(run[0]))
            box = Box("folded", "", note, [row], run[0], self._group(run[0]))
            for node in contents:
                points += self.flow.bounds(node.symbol) if isinstance(node, nodes.Paragraph) else ()
            self.boxes |= dict.fromkeys(points, box)

    def _group(self, node: nodes.ASTNode) -> str:
        routine = self.analysis.routine_of(node) if self.grouped else None
        is_bare = isinstance(routine, nodes.Function) and self.flow.paragraph_at
        return self.analysis.names[routine] if routine and not is_bare else ""

    def _title_box(self, routine: nodes.Function | nodes.Paragraph) -> Box:
        group = self._group(routine)
        title = "entry" if group else shorten(self.analysis.names[routine], 48)
        return Box("routine", title, subject=routine, group=group)

    def _bound(self, paragraph: nodes.Paragraph) -> None:
        start, end = self.flow.bounds(paragraph.symbol)
        if paragraph is self.root:
            self.boxes.setdefault(start, self._title_box(paragraph))
        if end in self.flow.returning:
            self.boxes.setdefault(end, Box("routine", note="return", group=self._group(paragraph)))

    def _step_box(self, step: nodes.ASTNode) -> Box:
        forks = len(list(look_through(self.flow.edges, self.flow.edges[step]))) > 1
        kind = "dead" if step not in self.flow.live else "branch" if forks else "statement"
        row = Row(self.captions.step(step), self.captions.line(step), subject=step)
        return Box(kind, rows=[row], subject=step, group=self._group(step))

    def _arrows(self) -> _Arrows:
        flow, arrows = self.flow, _Arrows()
        for point, tail in self.boxes.items():
            if point in flow.live and point not in flow.passed:
                continue
            for head, label in self._heads(flow.edges[point]):
                if head is not tail or tail.kind != "folded":
                    arrows.setdefault((tail, head), self._style(point, label))
            if range_ := flow.performed.get(point):
                for head, _ in self._heads([Edge(range_.start)], inside_only=True):
                    arrows.setdefault((tail, head), ("perform", ""))
        return arrows

    def _share_jumps(self, arrows: _Arrows) -> None:
        """Boxes that may jump to the same many places, as computed jumps do, go by one hub."""
        heads_of: dict[Box, list[Box]] = {}
        for (tail, head), (kind, _) in arrows.items():
            heads_of.setdefault(tail, []).extend([head] * (kind == "goto"))
        sharing: dict[frozenset[Box], list[Box]] = {}
        for tail, heads in heads_of.items():
            sharing.setdefault(frozenset(heads), []).append(tail)
        for shared, tails in sharing.items():
            if len(shared) > _MANY_JUMPS and len(tails) > 1:
                hub = self.elsewhere[shared] = Box("branch", note="jump to any of these")
                for tail in tails:
                    for head in heads_of[tail]:
                        arrows[hub, head] = arrows[tail, hub] = arrows.pop((tail, head))

    def _heads(self, edges: list[Edge], inside_only: bool = False) -> list[tuple[Box, str]]:
        def is_drawn(mark: Mark) -> bool:
            paragraph = self.flow.paragraph_at.get(mark)
            return mark in self.boxes or bool(paragraph and not self._holds(paragraph))

        found = []
        for head, label in look_through(self.flow.edges, edges, is_drawn):
            if head in self.boxes:
                found.append((self.boxes[head], label))
            elif not inside_only:
                found.append((self._outside_box(head), label))
        return found

    def _holds(self, node: nodes.ASTNode) -> bool:
        return node is self.root or self.root in self.analysis.ancestors(node)

    def _outside_box(self, point: Point) -> Box:
        if point not in self.elsewhere:
            if paragraph := self.flow.paragraph_at.get(point):
                box = Box("outside", shorten(self.analysis.names[paragraph], 48), subject=paragraph)
            elif isinstance(point, nodes.ASTNode):
                box = Box("outside", note=self.captions.place(point), subject=point)
            else:
                box = Box("routine", "exit", group=self._group(self.flow.function))
            self.elsewhere[point] = box
        return self.elsewhere[point]

    def _style(self, point: Point, label: str) -> tuple[str, str]:
        if label not in ("true", "false"):
            kind = label if label in ("goto", "fall") else "event" if label else "plain"
            return kind, label.replace("_", " ") * (kind == "event")
        if self.boxes[point].kind == "folded" or len(self.flow.edges[point]) == 1:
            return "plain", ""
        if isinstance(point, nodes.Loop):
            return label, "repeat" if label == "true" else "done"
        return label, label


def _inner(node: nodes.ASTNode) -> list[nodes.ASTNode]:
    if isinstance(node, nodes.ExprStmt):
        return (
            list(node.expression.handlers) if isinstance(node.expression, nodes.Intrinsic) else []
        )
    return [part for part in children(node) if isinstance(part, nodes.Statement | nodes.Arm)]


def _basic_blocks(boxes: list[Box], arrows: _Arrows) -> dict[Box, Box]:
    """Moves the rows of each straight run into its first box, and maps every box to that one."""
    ways_out, ways_in = Counter(tail for tail, _ in arrows), Counter(head for _, head in arrows)
    joins = {
        tail: head
        for (tail, head), (kind, _) in arrows.items()
        if ways_out[tail] == ways_in[head] == 1
        and kind == "plain"
        and tail.kind == head.kind in ("statement", "dead")
        and tail.group == head.group
    }
    block_of = {box: box for box in boxes}
    for first in joins.keys() - joins.values():
        box = first
        while box in joins:
            box = joins[box]
            block_of[box] = first
            # One statement of the source may be several steps.
            first.rows += [row for row in box.rows if not _reads_the_same(row, first.rows[-1])]
    return block_of


def _reads_the_same(row: Row, other: Row) -> bool:
    return (row.text, row.before) == (other.text, other.before)


def _abridged(box: Box) -> Box:
    if len(box.rows) > _LONGEST_BLOCK:
        kept = _LONGEST_BLOCK // 2 - 1
        box.rows[kept:-kept] = [Row(f"… {len(box.rows) - 2 * kept:,} more", kind="quiet")]
    return box
