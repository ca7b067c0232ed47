"""One variable, between the programs that write it and those that read it."""

from pathlib import PurePath

from cognir.backends.access_table import AccessRow
from cognir.backends.drawing.diagram import Box, Diagram, Focus, Row, shorten
from cognir.metamodel.diagnostics import plural

_WIDTH = 56
_LEAST_ROWS = 4


def accesses_diagram(rows: list[AccessRow], focus: Focus) -> Diagram:
    """The later rows are the first to be folded."""
    name = rows[0]["symbol"] if rows else focus.symbol or "the variable"
    diagram = Diagram(f"Writes and reads of {name}", "right")
    centre = diagram.add(Box("routine", shorten(name, 48)))
    is_folded = False
    for is_write in (True, False):
        programs: dict[str, list[AccessRow]] = {}
        for row in rows:
            if (row["access"] == "write") == is_write:
                programs.setdefault(row["program"], []).append(row)
        ranked = list(programs.values())
        shown = ranked[: max(focus.max_nodes // _LEAST_ROWS, 1)]
        room = max(focus.max_nodes // max(len(shown), 1), _LEAST_ROWS)
        boxes = [_box(found, room, is_write) for found in shown]
        if len(shown) < len(ranked):
            boxes.append(Box("folded", plural(len(ranked) - len(shown), "more program")))
        is_folded |= len(shown) < len(ranked) or any(len(found) > room for found in shown)
        for box in map(diagram.add, boxes):
            diagram.connect(*((box, centre) if is_write else (centre, box)), kind="data")
    diagram.notes.append(
        "Writes are on the left and reads on the right. A grey name is the group or overlay used."
        if rows
        else "Nothing writes or reads it."
    )
    if is_folded:
        diagram.notes.append("Some statements are folded. Open them with a larger --max-nodes.")
    return diagram


def _box(found: list[AccessRow], room: int, is_write: bool) -> Box:
    rows = list(map(_row, found[:room]))
    rows += [Row(f"… {len(found) - room:,} more", kind="quiet")] * (len(found) > room)
    title = shorten(PurePath(found[0]["program"]).name, 48)
    return Box("data" if is_write else "statement", title, rows=rows)


def _row(row: AccessRow) -> Row:
    file = f"{PurePath(row['path']).name}:" * (row["path"] != row["program"])
    return Row(shorten(row["statement"], _WIDTH), f"{file}{row['line']}", row["through"])
