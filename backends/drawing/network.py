"""Thinning a graph of named things until it can be read."""

from collections import Counter, deque

from cognir.backends.drawing.diagram import Arrow, Box, Diagram, Row, shorten
from cognir.metamodel.diagnostics import plural

_ARROWS_A_BOX = 1.4
_NAMES_LISTED = 3
_MOST_LEVELS_ACROSS = 14


def thin_out(diagram: Diagram, room: int, depth: int | None, how_to_open: str) -> None:
    """Keeps the boxes nearest the roots, and one way into each; then other arrows while they fit.

    A box lists the heads of the arrows that it lost.
    """
    out: dict[Box, list[Arrow]] = {box: [] for box in diagram.boxes}
    for arrow in diagram.arrows:
        out[arrow.tail].append(arrow)
    entered = Counter(arrow.head for arrow in diagram.arrows if arrow.head is not arrow.tail)
    # What is defined elsewhere is the first to go.
    is_crowded = len(diagram.boxes) > room or len(diagram.arrows) > room * _ARROWS_A_BOX
    drawn = dict.fromkeys(box for box in out if box.kind != "outside" or not is_crowded)
    inner = {box: [arrow for arrow in out[box] if arrow.head in drawn] for box in drawn}
    ways_in = _spanning_forest(inner, entered, room, depth)

    if _height(ways_in) > _MOST_LEVELS_ACROSS:
        diagram.arrangement = "down"

    kept = {arrow for arrow in ways_in.values() if arrow}
    spare = max(room + 10 if is_crowded else len(diagram.arrows), len(kept)) - len(kept)
    others = [a for a in diagram.arrows if a not in kept and {a.tail, a.head} <= ways_in.keys()]
    kept.update(sorted(others, key=lambda arrow: entered[arrow.head])[:spare])
    for box in ways_in:
        lost = list(dict.fromkeys(arrow.head.title for arrow in out[box] if arrow not in kept))
        if lost:
            more = f" +{len(lost) - _NAMES_LISTED:,}" * (len(lost) > _NAMES_LISTED)
            box.rows.append(
                Row(f"→ {shorten(', '.join(lost[:_NAMES_LISTED]), 40)}{more}", kind="quiet")
            )
    hidden = len(diagram.boxes) - len(ways_in), len(diagram.arrows) - len(kept)
    diagram.boxes = [box for box in diagram.boxes if box in ways_in]
    diagram.arrows = [arrow for arrow in diagram.arrows if arrow in kept]
    if any(hidden):
        nodes = f"{plural(hidden[0], 'node')} and " * bool(hidden[0])
        diagram.notes.append(
            f"{nodes}{plural(hidden[1], 'arrow')} folded, listed after each →. {how_to_open}"
        )


def _height(ways_in: dict[Box, Arrow | None]) -> int:
    levels: dict[Box, int] = {}
    for box, arrow in ways_in.items():
        levels[box] = levels[arrow.tail] + 1 if arrow else 0
    return max(levels.values(), default=0)


def _spanning_forest(
    out: dict[Box, list[Arrow]], entered: Counter[Box], room: int, depth: int | None
) -> dict[Box, Arrow | None]:
    """Breadth first from the boxes that nothing enters, and then from any that those miss."""
    ways_in: dict[Box, tuple[int, Arrow | None]] = {}
    roots = [box for box in out if not entered[box] and out[box] and box.kind != "dead"]
    rest = sorted(out, key=lambda box: box.kind == "dead")
    for starts in (roots[: room // 2 + 1], *([box] for box in rest)):
        pending = deque(box for box in starts if box not in ways_in)
        ways_in |= dict.fromkeys(pending, (0, None))
        while pending:
            box = pending.popleft()
            for arrow in out[box]:
                if arrow.head not in ways_in:
                    ways_in[arrow.head] = ways_in[box][0] + 1, arrow
                    pending.append(arrow.head)
    near = [
        (box, arrow) for box, (level, arrow) in ways_in.items() if depth is None or level <= depth
    ]
    return dict(near[:room])
