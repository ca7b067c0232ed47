"""The view `dataflow` when it is folded: which variables' values move to which."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cognir.analysis.facts import Analysis
from cognir.analysis.pointers import variable_of
from cognir.analysis.regions import Access
from cognir.analysis.summaries import local_variables
from cognir.backends.drawing.diagram import Box, Diagram, Focus, shorten
from cognir.backends.drawing.network import thin_out
from cognir.backends.notation import describe_type, name_of
from cognir.metamodel import nodes
from cognir.metamodel.diagnostics import plural
from cognir.metamodel.symbols import Origin, Symbol, SymbolKind
from cognir.metamodel.traversal import walk

_MOST_TARGETS = 20


class _End(NamedTuple):
    """What a move comes from or goes to, and the variable that holds it."""

    symbol: Symbol
    variable: Symbol


def draw_moves(
    diagram: Diagram, analysis: Analysis, focus: Focus, steps: list[nodes.ASTNode]
) -> None:
    """Fields are folded into their records, and then variables into their functions, to fit."""
    moves = Counter(move for step in steps for move in _moves(analysis, step))
    is_wide = len({analysis.function_of(step) for step in steps}) > 1
    holders = {v: f.symbol for f in analysis.flows for v in local_variables(f)} if is_wide else {}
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
    boxes = {symbol: diagram.add(variable_box(symbol)) for symbol in ends}
    for (tail, head), count in flows.most_common():
        diagram.connect(boxes[tail], boxes[head], "data", f"{count:,}" * (count > 1))
    diagram.arrangement = "right"
    diagram.notes += [
        f"{plural(len(steps), 'step')} folded into the flows between variables. A number counts"
        " the moves along an arrow.",
        "See def-use chains with --symbol NAME, --function NAME or --line N.",
    ]
    thin_out(diagram, focus.max_nodes, focus.depth, "Open them with a larger --max-nodes.")


def _moves(analysis: Analysis, step: nodes.ASTNode) -> Iterator[tuple[_End, _End]]:
    """What a step's values come from and go to. A call's go to its parameters."""
    effects = analysis.own_effects[step]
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


def variable_box(symbol: Symbol) -> Box:
    if symbol.kind is SymbolKind.FUNCTION:
        return Box("routine", shorten(name_of(symbol), 48), subject=symbol)
    return Box(
        "data",
        shorten(name_of(symbol), 48),
        shorten(describe_type(symbol.type, names=False), 20),
        subject=symbol,
    )
