"""A diagram in Graphviz's language. Every colour and font is chosen here."""

from collections.abc import Callable, Iterator
from html import escape

from cognir.backends.drawing.diagram import Box, Diagram, Row
from cognir.metamodel.diagnostics import printable

Link = Callable[[object], str | None]
"""The address that a box or a row leads to, given its subject."""

_SANS = "Helvetica,Arial,sans-serif"
_MONO = "DejaVu Sans Mono,Menlo,Consolas,monospace"
_INK, _QUIET, _RULE = "#1f2933", "#66727f", "#c5ccd3"
_BLUE, _GREEN, _RED, _AMBER, _VIOLET = "#3b6fb6", "#2f855a", "#c0504d", "#b7791f", "#7a5bb5"
_BAR_WIDTH = 120
_ROWS_ACROSS = 18

# Fill, outline and line style.
_BOXES = {
    "routine": ("#dfeafa", _BLUE, "solid"),
    "statement": ("#ffffff", "#8794a1", "solid"),
    "branch": ("#fff4d9", _AMBER, "solid"),
    "expression": ("#f3f5f7", _RULE, "solid"),
    "data": ("#e6f4ea", _GREEN, "solid"),
    "literal": ("#f1ecfa", _VIOLET, "solid"),
    "table": ("#ffffff", _GREEN, "solid"),
    "outside": ("#f3f5f7", "#8794a1", "solid"),
    "folded": ("#f3f5f7", _QUIET, "dashed"),
    "dead": ("#fdecea", _RED, "dashed"),
}
_ARROWS = {
    "plain": {},
    "child": {"arrowhead": "none", "color": "#a3adb8"},
    "link": {"color": f"{_GREEN}80", "style": "dashed", "arrowhead": "none"},
    "true": {"color": _GREEN, "fontcolor": _GREEN},
    "false": {"color": _RED, "fontcolor": _RED},
    "event": {"color": _AMBER, "fontcolor": _AMBER},
    "goto": {"color": _AMBER, "fontcolor": _AMBER, "style": "dashed"},
    "fall": {"style": "dotted", "penwidth": "1.4"},
    "call": {"color": _BLUE, "fontcolor": _BLUE},
    "perform": {"color": _BLUE, "fontcolor": _BLUE, "style": "dashed"},
    "transfer": {"color": _VIOLET, "fontcolor": _VIOLET},
    "data": {"color": _GREEN, "fontcolor": _GREEN},
    "inherits": {"dir": "back", "arrowtail": "empty", "arrowsize": "1.1", "tailport": "e"},
    "contains": {"dir": "both", "arrowtail": "diamond", "arrowhead": "vee", "color": _BLUE},
}
_ARRANGEMENTS = {
    "down": {"nodesep": "0.3", "ranksep": "0.32", "compound": "true"},
    "right": {"rankdir": "LR", "nodesep": "0.14", "ranksep": "0.6"},
    "tree": {"rankdir": "LR", "nodesep": "0.1", "ranksep": "0.35"},
    "tiles": {},
}
_INKS = {"quiet": _QUIET, "padding": _QUIET, "overlay": _AMBER, "chosen": _BLUE}
_BARS = {"": _GREEN, "group": "#9cc9ad", "overlay": _AMBER, "padding": _RULE, "chosen": _BLUE}


def to_dot(diagram: Diagram, link: Link = lambda _: None) -> str:
    return "\n".join(_lines(diagram, link)) + "\n"


def _lines(diagram: Diagram, link: Link) -> Iterator[str]:
    heading = [_font(diagram.title, size=15, bold=True)]
    heading += [_font(note, _QUIET, size=10) for note in diagram.notes]
    cells = "".join(f'<TR><TD ALIGN="LEFT">{line}</TD></TR>' for line in heading)
    graph = {"fontname": _SANS, "labelloc": "t", "labeljust": "l", "pad": "0.25"}
    # Bounds on the effort that goes into placing a tangled graph.
    graph |= {"nslimit": "8", "mclimit": "0.7", **_ARRANGEMENTS[diagram.arrangement]}
    node = {"shape": "box", "margin": "0.1,0.04", "height": "0.25", "width": "0.3"}
    edge = {"color": _QUIET, "fontcolor": _QUIET, "fontsize": "10", "arrowsize": "0.65"}
    yield "digraph cognir {"
    yield f"graph [{_attributes(graph)} label=<{_table(cells + '<TR><TD> </TD></TR>')}>]"
    yield f"node [{_attributes(node | {'fontname': _SANS})}]"
    yield f"edge [{_attributes(edge | {'fontname': _SANS})}]"
    if diagram.arrangement != "tiles":
        yield from _network(diagram, link)
    elif diagram.boxes:
        yield f"tiles [shape=plain label=<{_tiles(diagram.boxes, link)}>]"
    yield "}"


def _network(diagram: Diagram, link: Link) -> Iterator[str]:
    names = {box: f"n{position}" for position, box in enumerate(diagram.boxes)}
    groups: dict[str, list[Box]] = {}
    for box in diagram.boxes:
        groups.setdefault(box.group, []).append(box)
    frames = {group: f"cluster_{position}" for position, group in enumerate(groups)}
    for group, boxes in groups.items():
        if group:
            frame = {"style": "rounded,filled", "fillcolor": "#f8fafc", "color": _RULE}
            yield f"subgraph {frames[group]} {{"
            yield f"graph [{_attributes(frame)} label=<{_font(group, _BLUE, 12, bold=True)}>]"
        yield from (f"{names[box]} [{_box(box, link)}]" for box in boxes)
        if group:
            yield "}"
    for arrow in diagram.arrows:
        style = _ARROWS[arrow.kind]
        if arrow.kind == "child":
            style = style | {"tailport": "e", "headport": "w", "weight": "4"}
        elif arrow.kind == "perform" and arrow.head.group not in ("", arrow.tail.group):
            style = style | {"lhead": frames[arrow.head.group]}
        label = f" label=<{_label(arrow.label)}>" if arrow.label else ""
        yield f"{names[arrow.tail]} -> {names[arrow.head]} [{_attributes(style)}{label}]"


def _tiles(boxes: list[Box], link: Link) -> str:
    """One label that holds all the boxes, in columns that together fill a landscape page."""
    heights = [len(box.rows) + 3 for box in boxes]
    count = max(round((sum(heights) / _ROWS_ACROSS) ** 0.5), 1)
    columns: list[list[str]] = [[] for _ in range(count)]
    above = 0
    for box, height in zip(boxes, heights, strict=True):
        fill, outline, _ = _BOXES[box.kind]
        frame = f'BORDER="1" STYLE="rounded" COLOR="{outline}" BGCOLOR="{fill}" CELLPADDING="6"'
        tile = f"<TR><TD {frame}>{_contents(box, link)}</TD></TR><TR><TD> </TD></TR>"
        columns[(2 * above + height) * count // (2 * sum(heights))].append(tile)
        above += height
    cells = (_table("\n".join(column)) for column in columns if column)
    return _table("<TR>" + "".join(f'<TD VALIGN="TOP">{c}</TD>' for c in cells) + "</TR>", 8)


def _box(box: Box, link: Link) -> str:
    fill, outline, line = _BOXES[box.kind]
    style = {"fillcolor": fill, "color": outline, "style": f"rounded,filled,{line}"}
    if address := link(box.subject):
        style["href"] = address
    return f"{_attributes(style)} label=<{_contents(box, link)}>"


def _contents(box: Box, link: Link) -> str:
    columns = [any(getattr(row, part) for row in box.rows) for part in ("before", "after", "bar")]
    # Graphviz shares a wide title's room among all the columns, which would indent the rows.
    width = len(box.title) + len(box.note) * 3 // 4 if columns[0] else 0
    cells = []
    if box.title or box.note:
        note = _font("  " * bool(box.title) + box.note, _QUIET, 9) if box.note else ""
        title = _font(box.title, size=11, bold=True) if box.title else ""
        cells.append(f'<TR><TD ALIGN="LEFT" COLSPAN="{1 + sum(columns)}">{title}{note}</TD></TR>')
    cells += [_row(row, columns, width, link) for row in box.rows]
    return _table("\n".join(cells)) if cells else " "


def _row(row: Row, columns: list[bool], width: int, link: Link) -> str:
    before, after, bar = columns
    address = link(row.subject)
    target = f' HREF="{address}"' if address else ""
    colour = _INKS.get(row.kind, _INK)
    text = row.text if after else row.text.ljust(width)
    cells = [
        f'<TD ALIGN="RIGHT">{_font(row.before + " ", _QUIET, 9, _MONO)}</TD>' * before,
        f'<TD ALIGN="LEFT"{target}>{_font(text, colour, 10, _MONO)}</TD>',
        f'<TD ALIGN="LEFT">{_font(" " + row.after + " ", _QUIET, 9, _MONO)}</TD>' * after,
        f"<TD>{_bar(row)}</TD>" * bar,
    ]
    return f"<TR>{''.join(cells)}</TR>"


def _bar(row: Row) -> str:
    if not row.bar:
        return ""
    start = min(round(row.bar[0] * _BAR_WIDTH), _BAR_WIDTH - 2)
    end = min(max(round(row.bar[1] * _BAR_WIDTH), start + 2), _BAR_WIDTH)
    parts = ((start, "#eef1f4"), (end - start, _BARS[row.kind]), (_BAR_WIDTH - end, "#eef1f4"))
    cells = "".join(
        f'<TD FIXEDSIZE="TRUE" WIDTH="{width}" HEIGHT="7" BGCOLOR="{colour}"></TD>'
        for width, colour in parts
        if width
    )
    size = f' FIXEDSIZE="TRUE" WIDTH="{_BAR_WIDTH}" HEIGHT="7"'
    return _table(f"<TR>{cells}</TR>", 0, size)


def _table(rows: str, padding: int = 1, size: str = "") -> str:
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="{padding}"{size}>{rows}</TABLE>'


def _font(
    text: str, colour: str = _INK, size: int = 10, face: str = "", *, bold: bool = False
) -> str:
    content = f"<B>{_text(text)}</B>" if bold else _text(text)
    family = f' FACE="{face}"' if face else ""
    return f'<FONT COLOR="{colour}" POINT-SIZE="{size}"{family}>{content}</FONT>'


def _label(text: str) -> str:
    return "<BR/>".join(_text(f" {line} ") for line in text.split("\n"))


def _text(text: str) -> str:
    # Graphviz reads `\N` and its like as variables, even in a label of markup.
    return escape(printable(text or " ")).replace("\\", "\\\\").replace("]", "&#93;")


def _attributes(values: dict[str, str]) -> str:
    return " ".join(f'{name}="{value}"' for name, value in values.items())
