"""The view `dataflow`: def-use chains between steps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cognir.analysis.facts import Analysis
from cognir.analysis.reaching import ReachingDefinitions
from cognir.analysis.regions import OUTSIDE, Access
from cognir.analysis.summaries import StepEffects
from cognir.analysis.tracking import Tracked
from cognir.backends.drawing.captions import WIDTH, Captions
from cognir.backends.drawing.diagram import Box, Diagram, Focus, Row, shorten
from cognir.backends.drawing.moves import draw_moves, variable_box
from cognir.backends.notation import name_of
from cognir.metamodel import nodes
from cognir.metamodel.diagnostics import plural
from cognir.metamodel.symbols import Storage, Symbol
from cognir.metamodel.traversal import walk

_NAMES_LISTED = 3
_WIDTH = 44
_MOST_ABREAST, _MOST_WIDE_ABREAST = 5, 3

_Chains = dict[tuple[nodes.ASTNode, nodes.ASTNode], dict[str, None]]


def dataflow_diagram(analysis: Analysis, captions: Captions, focus: Focus) -> Diagram:
    root = captions.root(focus)
    roots = root.body if isinstance(root, nodes.Module) else [root]
    steps = [node for node in walk(*roots) if node in analysis.steps]
    diagram = Diagram(captions.title("Data flow", focus))
    chart = _ChainChart(analysis, captions, focus, steps)
    if (chains := chart.chains()) is not None:
        chart.draw_chains(diagram, chains)
    elif chart.tracked:
        chart.draw_routines(diagram, chart.tracked.symbols[0])
    else:
        draw_moves(diagram, analysis, focus, chart.steps)
    if not diagram.boxes:
        diagram.notes.append("No value that is written is read here.")
    return diagram


class _ChainChart:
    def __init__(
        self, analysis: Analysis, captions: Captions, focus: Focus, steps: list[nodes.ASTNode]
    ) -> None:
        self.analysis, self.captions, self.focus = analysis, captions, focus
        self.inside = set(steps)
        self.tracked = Tracked(analysis, focus.symbol) if focus.symbol else None
        self.only = self.tracked.variables() if self.tracked else None
        self.effects = StepEffects(analysis.summaries, self.only or frozenset())
        self.outside_bits = analysis.summaries.mask(frozenset({OUTSIDE}))
        self.steps = list(filter(self._is_shown, steps))

    def draw_chains(self, diagram: Diagram, chains: _Chains) -> None:
        writers = set(self._touching(is_write=True)) if self.tracked else set()
        ends = dict.fromkeys(end for pair in chains for end in pair)
        ends |= dict.fromkeys(step for step in self.steps if step in writers)
        boxes = {end: diagram.add(self._box(end)) for end in sorted(ends, key=lambda n: n.span)}
        for writer in writers:
            boxes[writer].kind = "data"
        own_name = [name_of(self.tracked.symbols[0])] if self.tracked else []
        for (writer, reader), names in chains.items():
            names = {} if [*names] == own_name else names
            listed = [shorten(name, 30) for name in names][:_NAMES_LISTED]
            listed += [f"+{len(names) - _NAMES_LISTED:,}"] * (len(names) > _NAMES_LISTED)
            diagram.connect(boxes[writer], boxes[reader], "data", "\n".join(listed))
        if chains:
            diagram.notes.append("An arrow goes from a write to a step that may read it.")
        if writers:
            diagram.notes.append("Green steps write it, or a group or an overlay that holds it.")
        functions = set(map(self.analysis.function_of, self.steps))
        if not self.tracked and any(map(self.analysis.followed, functions)):
            diagram.notes.append("Calls are followed only for variables that are used here.")
        if _breadth(chains) > (_MOST_WIDE_ABREAST if self.tracked else _MOST_ABREAST):
            diagram.arrangement = "right"
            diagram.boxes.reverse()  # separate chains are stacked from the bottom up

    def draw_routines(self, diagram: Diagram, symbol: Symbol) -> None:
        """One symbol, between the routines that write it and those that read it."""
        centre = diagram.add(variable_box(symbol))
        diagram.arrangement = "right"
        for is_write in (True, False):
            counts = Counter(self.analysis.routine_of(s) or s for s in self._touching(is_write))
            shown = list(counts.items())[: self.focus.max_nodes // 2]
            boxes = [replace(self._box(routine), note=plural(n, "step")) for routine, n in shown]
            if len(shown) < len(counts):
                boxes.append(Box("folded", f"{len(counts) - len(shown):,} more"))
            for box in map(diagram.add, boxes):
                diagram.connect(*((box, centre) if is_write else (centre, box)), kind="data")
        diagram.notes.append(
            f"{plural(len(self.steps), 'step')} folded into the routines that write it (left) and"
            " read it (right). Open one by adding --function NAME, or all with --max-nodes."
        )

    def _matters(self, access: Access) -> bool:
        if self.tracked:
            return self.tracked.is_touched_by(access)
        return access.region.variable is not OUTSIDE

    def _is_shown(self, step: nodes.ASTNode) -> bool:
        found = self.effects[step]
        if any(map(self._matters, found.reads + found.writes)):
            return True
        inherited = () if self.tracked else self.analysis.summaries.inherited(step)
        return any(bits & ~self.outside_bits for _, bits in inherited)

    def _touching(self, is_write: bool) -> Iterator[nodes.ASTNode]:
        for step in self.steps:
            found = self.effects[step]
            if any(map(self._matters, found.writes if is_write else found.reads)):
                yield step

    def chains(self) -> _Chains | None:
        """None if they are too many to draw.

        A write outside the picture stands for its routine, and a first value for the entry.
        """
        if len(self.steps) > self.focus.max_nodes:
            return None
        chains: _Chains = {}
        for step in self.steps:
            function = self.analysis.function_of(step)
            only = self.only or self.analysis.followed(function)
            reaching = self.analysis.reaching(function, only)
            for read in filter(self._matters, reaching.effects[step].reads):
                for writer in self._writers(reaching, step, read):
                    if writer not in self.inside and writer in self.analysis.steps:
                        writer = self.analysis.routine_of(writer) or writer
                    elif writer not in self.inside and (self.focus.function or self.focus.line):
                        writer = function
                    if writer is not step:
                        chains.setdefault((writer, step), {})[name_of(read.symbol)] = None
                    if len(chains) > self.focus.max_nodes:
                        return None
        return chains

    def _writers(
        self, reaching: ReachingDefinitions, step: nodes.ASTNode, read: Access
    ) -> Iterator[nodes.ASTNode]:
        """The entry shows as the first value if there is one, and not at all for a blank one."""
        function = reaching.flow.function
        for writer, write in reaching.definitions(step, read.region):
            if isinstance(writer, nodes.ASTNode):
                if write and self._matters(write):
                    yield writer
            elif first := self.analysis.first_values(read.region):
                yield from first
            elif read.region.variable in function.parameters or self._is_from_caller(
                read, function
            ):
                yield function

    def _is_from_caller(self, read: Access, function: nodes.Function) -> bool:
        is_called = function.symbol is not self.analysis.unit.ast.entry
        return is_called and (
            not read.direct or read.region.variable.storage is not Storage.AUTOMATIC
        )

    def _box(self, node: nodes.ASTNode) -> Box:
        if isinstance(node, nodes.Function | nodes.Paragraph):
            note = "entry" if isinstance(node, nodes.Function) else self.captions.lines(node)
            return Box("routine", shorten(self.analysis.names[node], 48), note, subject=node)
        is_first_value = node not in self.analysis.steps
        is_test = isinstance(node, nodes.Arm | nodes.Loop)
        kind = "data" if is_first_value else "branch" if is_test else "statement"
        text = self.captions.step(node, WIDTH if self.tracked else _WIDTH)
        row = Row(text, self.captions.line(node))
        return Box(kind, rows=[row], subject=node)


def _breadth(chains: _Chains) -> int:
    """About how many boxes would stand side by side."""
    levels: dict[nodes.ASTNode, int] = {}
    for writer, reader in chains:
        levels[reader] = max(levels.get(reader, 0), levels.setdefault(writer, 0) + 1)
    return max(Counter(levels.values()).values(), default=0)
