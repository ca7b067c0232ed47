"""The view `ast`: the tree, and optionally its links to symbols."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice

from cognir.backends.drawing.captions import Captions
from cognir.backends.drawing.diagram import Box, Diagram, Focus, Row, shorten
from cognir.backends.drawing.folding import unfold
from cognir.backends.notation import (
    FIELDS_NAMED,
    describe_node,
    describe_type,
    name_of,
    shown_children,
    type_shown_with,
)
from cognir.metamodel import nodes
from cognir.metamodel.diagnostics import plural
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import linked_symbols, walk

_KINDS = (
    ((nodes.Module, nodes.Function, nodes.Paragraph, nodes.Entry), "routine"),
    ((nodes.If, nodes.Arm, nodes.Loop, nodes.Handler), "branch"),
    ((nodes.Ident, nodes.Member, nodes.Named, nodes.Declare), "data"),
    ((nodes.Number, nodes.Text, nodes.Fill), "literal"),
    ((nodes.Opaque,), "dead"),
    ((nodes.Statement,), "statement"),
    ((nodes.ASTNode,), "expression"),
)
_FEW_DECLARATIONS = 3


@dataclass(slots=True, eq=False)
class _Branch:
    """A node under the name of its field, or a run of them that is never opened."""

    field: str
    nodes: list[nodes.ASTNode]


def syntax_diagram(root: nodes.ASTNode, captions: Captions | None, focus: Focus) -> Diagram:
    """With no `captions`, the boxes have no source text."""
    title = captions.title("Syntax tree", focus) if captions else type(root).__name__
    diagram = Diagram(title, "tree")
    own = root.body if isinstance(root, nodes.Module) else [root]
    is_large = any(islice(walk(*own), 2 * focus.max_nodes, None))

    @cache
    def parts(branch: _Branch) -> list[_Branch]:
        return _branches(branch.nodes[0], is_large) if len(branch.nodes) == 1 else []

    top = _Branch("", [root])
    shown = unfold(top, parts, focus.max_nodes, focus.depth)
    hidden = 0
    pending: list[tuple[Box | None, _Branch]] = [(None, top)]
    while pending:
        parent, branch = pending.pop()
        inner, count = parts(branch), shown.get(branch, 0)
        rest = [node for part in inner[count:] for node in part.nodes]
        if len(branch.nodes) > 1:
            box = _run_box(branch.nodes, captions)
            hidden += _size(branch.nodes)
        else:
            box = _box(branch.nodes[0], captions, is_closed=bool(rest) and not count)
            if rest and not count:
                box.note += f"  +{_size(rest):,}"
                hidden += _size(rest)
        diagram.add(box)
        if parent:
            diagram.connect(parent, box, "child", branch.field * (branch.field in FIELDS_NAMED))
        if count:
            pending += [(box, part) for part in [*inner[:count], _Branch("", rest)] if part.nodes][
                ::-1
            ]
    if hidden:
        diagram.notes.append(
            f"{plural(hidden, 'node')} folded, counted after each +."
            " Open them with --function NAME, --line N, or a larger --depth or --max-nodes."
        )
    if focus.links:
        _link_symbols(diagram)
    return diagram


def _branches(node: nodes.ASTNode, is_large: bool) -> list[_Branch]:
    branches = []
    for is_data, run in groupby(shown_children(node), lambda c: isinstance(c[1], nodes.Declare)):
        found = list(run)
        if is_large and is_data and len(found) > _FEW_DECLARATIONS:
            branches.append(_Branch("", [child for _, child in found]))
        else:
            branches += [_Branch(field, [child]) for field, child in found]
    return branches


def _size(roots: list[nodes.ASTNode]) -> int:
    return sum(1 for _ in walk(*roots))


def _box(node: nodes.ASTNode, captions: Captions | None, is_closed: bool) -> Box:
    kind = next(kind for classes, kind in _KINDS if isinstance(node, classes))
    title = shorten(f"{type(node).__name__} {describe_node(node)}".rstrip(), 48)
    shown = type_shown_with(node)
    box = Box(kind, title, shorten(describe_type(shown), 28) if shown else "", subject=node)
    if not captions or isinstance(node, nodes.Module):
        return box
    if kind == "routine":
        box.note = captions.lines(node)
    elif kind == "branch":
        box.rows.append(Row(captions.opening(node, 44), captions.line(node)))
    elif isinstance(node, nodes.Statement):
        box.rows.append(Row(captions.text(node, 44), captions.line(node)))
    elif is_closed:
        box.rows.append(Row(captions.text(node, 44)))
    return box


def _run_box(run: list[nodes.ASTNode], captions: Captions | None) -> Box:
    is_data = all(isinstance(node, nodes.Declare) for node in run)
    title = plural(len(run), "declaration") if is_data else f"{len(run):,} more"
    place = captions.lines(run[0], run[-1]) if captions else ""
    return Box("folded", title, f"{place}  +{_size(run):,}", subject=run[0])


def _link_symbols(diagram: Diagram) -> None:
    boxes: dict[Symbol, Box] = {}
    for box in diagram.boxes.copy():
        if isinstance(box.subject, nodes.ASTNode) and box.kind != "folded":
            for symbol in dict.fromkeys(linked_symbols(box.subject)):
                if symbol not in boxes:
                    name = shorten(name_of(symbol), 48)
                    boxes[symbol] = Box("table", name, symbol.kind, [], symbol, "Symbols")
                    diagram.add(boxes[symbol])
                diagram.connect(box, boxes[symbol], "link")
