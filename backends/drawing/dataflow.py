"""The view `dataflow`: def-use chains between steps, or folded, flows between variables."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cognir.analysis.facts import Analysis
from cognir.analysis.pointers import variable_of
from cognir.analysis.regions import OUTSIDE, Access
from cognir.analysis.summaries import local_variables
from cognir.backends.drawing.captions import Captions
from cognir.backends.drawing.diagram import Box, Diagram, Focus, Row, counted, shorten
from cognir.backends.drawing.network import thin_out
from cognir.backends.notation import describe_type, name_of
from cognir.metamodel import nodes
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.traversal import walk

_NAMES_LISTED = 3
_WIDTH = 44
_MOST_ABREAST = 5
_MOST_TARGETS = 20

_Chains = dict[tuple[nodes.ASTNode, nodes.ASTNode], dict[str, None]]


class _End(NamedTuple):
    """What a move comes from or goes to, and the variable that holds it."""

    symbol: Symbol
    variable: Symbol


def dataflow_diagram(analysis: Analysis, captions: Captions, focus: Focus) -> Diagram:
    root = captions.root(focus)
    roots = root.body if isinstance(root, nodes.Module) else [root]
    steps = [node for node in walk(*roots) if node in analysis.steps]
    diagram = Diagram(captions.title("Data flow", focus))
    chart = _ChainChart(analysis, captions, focus, steps)
    if len(chart.steps) <= focus.max_nodes and len(chains := chart.chains()) <= focus.max_nodes:
        chart.draw_chains(diagram, chains)
    elif focus.symbol:
        chart.draw_routines(diagram)
    else:
        _draw_variables(diagram, analysis, focus, chart.steps)
    if not diagram.boxes:
        diagram.notes.append("No value that is written is read here.")
    return diagram


class _ChainChart:
    def __init__(
        self, analysis: Analysis, captions: Captions, focus: Focus, steps: list[nodes.ASTNode]
    ) -> None:
        self.analysis, self.captions, self.focus = analysis, captions, focus
        symbols = analysis.symbols(focus.symbol) if focus.symbol else []
        self.symbols, self.regions = symbols, [analysis.pointers.owner.region(s) for s in symbols]
        self.inside = set(steps)
        self.steps = [
            step
            for step in steps
            if any(map(self._matters, analysis.effects[step].reads + analysis.effects[step].writes))
        ]

    def draw_chains(self, diagram: Diagram, chains: _Chains) -> None:
        ends = sorted(dict.fromkeys(end for pair in chains for end in pair), key=lambda n: n.span)
        boxes = {end: diagram.add(self._box(end)) for end in ends}
        for (writer, reader), names in chains.items():
            names = {} if [*names] == [name_of(s) for s in self.symbols[:1]] else names
            listed = [shorten(name, 30) for name in names][:_NAMES_LISTED]
            listed += [f"+{len(names) - _NAMES_LISTED:,}"] * (len(names) > _NAMES_LISTED)
            diagram.connect(boxes[writer], boxes[reader], "data", "\n".join(listed))
        if chains:
            diagram.notes.append("An arrow goes from a write to a step that may read it.")
        if _breadth(chains) > _MOST_ABREAST:
            diagram.arrangement = "right"
            diagram.boxes.reverse()  # separate chains are stacked from the bottom up

    def draw_routines(self, diagram: Diagram) -> None:
        """One symbol, between the routines that write it and those that read it."""
        centre = diagram.add(_variable_box(self.symbols[0]))
        diagram.arrangement = "right"
        for is_write in (True, False):
            counts = Counter(
                self.analysis.routine_of(step) or step
                for step in self.steps
                for effects in [self.analysis.effects[step]]
                if any(map(self._matters, effects.writes if is_write else effects.reads))
            )
            shown = list(counts.items())[: self.focus.max_nodes // 2]
            boxes = [replace(self._box(routine), note=counted(n, "step")) for routine, n in shown]
            if len(shown) < len(counts):
                boxes.append(Box("folded", f"{len(counts) - len(shown):,} more"))
            for box in map(diagram.add, boxes):
                diagram.connect(*((box, centre) if is_write else (centre, box)), kind="data")
        diagram.notes.append(
            f"{counted(len(self.steps), 'step')} folded into the routines that write it (left) and"
            " read it (right). Open one by adding --function NAME, or all with --max-nodes."
        )

    def _matters(self, access: Access) -> bool:
        if not self.symbols:
            return access.region.variable is not OUTSIDE
        return access.symbol in self.symbols or any(map(access.region.overlaps, self.regions))

    def chains(self) -> _Chains:
        """A write outside the picture stands for its routine, and a first value for the entry."""
        chains: _Chains = {}
        for step in self.steps:
            for read in filter(self._matters, self.analysis.effects[step].reads):
                for writer in self._writers(step, read):
                    if writer not in self.inside and writer in self.analysis.steps:
                        writer = self.analysis.routine_of(writer) or writer
                    elif writer not in self.inside and (self.focus.function or self.focus.line):
                        writer = self.analysis.function_of(step)
                    if writer is not step:
                        chains.setdefault((writer, step), {})[name_of(read.symbol)] = None
        return chains

    def _writers(self, step: nodes.ASTNode, read: Access) -> Iterator[nodes.ASTNode]:
        """The entry shows as the first value if there is one, and not at all for a blank one."""
        function = self.analysis.function_of(step)
        for writer, write in self.analysis.reaching(function).definitions(step, read.region):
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
        row = Row(self.captions.step(node, _WIDTH), self.captions.line(node))
        return Box(kind, rows=[row], subject=node)


def _breadth(chains: _Chains) -> int:
    """About how many boxes would stand side by side."""
    levels: dict[nodes.ASTNode, int] = {}
    for writer, reader in chains:
        levels[reader] = max(levels.get(reader, 0), levels.setdefault(writer, 0) + 1)
    return max(Counter(levels.values()).values(), default=0)


def _draw_variables(
    diagram: Diagram, analysis: Analysis, focus: Focus, steps: list[nodes.ASTNode]
) -> None:
    """Fields are folded into their records, and then variables into their functions, to fit."""
    moves = Counter(move for step in steps for move in _moves(analysis, step))
    is_wide = len({analysis.function_of(step) for step in steps}) > 1
    holders = {v: f.symbol for f in analysis.flows if is_wide for v in local_variables(f)}
    levels: list[Callable[[_End], Symbol]] = [lambda end: end.symbol, lambda end: end.variable]
    levels += [lambda end: holders.get(end.variable, end.variable)] * is_wide
    for fold in levels:
        flows: Counter[tuple[Symbol, Symbol]] = Counter()
        for (source, target), count in moves.items():
            if fold(source) is not fold(target):
                flows[fold(source), fold(target)] += count
        ends = dict.fromkeys(end for pair, _ in flows.most_common() for end in pair)
        if len(ends) <= focus.max_nodes:
            break
    boxes = {symbol: diagram.add(_variable_box(symbol)) for symbol in ends}
    for (tail, head), count in flows.most_common():
        diagram.connect(boxes[tail], boxes[head], "data", f"{count:,}" * (count > 1))
    diagram.arrangement = "right"
    diagram.notes += [
        f"{counted(len(steps), 'step')} folded into the flows between variables. A number counts"
        " the moves along an arrow.",
        "See def-use chains with --symbol NAME, --function NAME or --line N.",
    ]
    thin_out(diagram, focus.max_nodes, focus.depth, "Open them with a larger --max-nodes.")


def _moves(analysis: Analysis, step: nodes.ASTNode) -> Iterator[tuple[_End, _End]]:
    """What a step's values come from and go to. A call's go to its parameters."""
    effects = analysis.effects[step]
    reads = [read for read in effects.reads if _is_shown(read)]
    sources = list(dict.fromkeys(map(_end, reads)))
    targets = list(dict.fromkeys(map(_end, filter(_is_shown, effects.writes))))
    yield from ((source, target) for source in sources for target in targets[:_MOST_TARGETS])
    for call, callee in effects.calls:
        if (
            isinstance(call, nodes.Call)
            and callee in analysis.names
            and variable_of(call.callee) is callee.symbol
        ):
            for parameter, argument in zip(callee.parameters, call.arguments, strict=False):
                parts = set(walk(argument))
                target = _End(parameter, parameter)
                yield from ((_end(read), target) for read in reads if read.node in parts)


def _end(access: Access) -> _End:
    root = access.symbol.root
    return _End(access.symbol, access.region.variable if root.kind is SymbolKind.FIELD else root)


def _is_shown(access: Access) -> bool:
    is_spelled = access.named or isinstance(access.node, nodes.Declare)
    return is_spelled and access.direct and access.symbol.origin is not Origin.GENERATED


def _variable_box(symbol: Symbol) -> Box:
    if symbol.kind is SymbolKind.FUNCTION:
        return Box("routine", shorten(name_of(symbol), 48), subject=symbol)
    return Box(
        "data",
        shorten(name_of(symbol), 48),
        shorten(describe_type(symbol.type, names=False), 20),
        subject=symbol,
    )
