"""Choosing how much of a tree to show."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def unfold(
    root: Item, parts: Callable[[Item], Sequence[Item]], room: int, depth: int | None
) -> dict[Item, int]:
    """How many parts of each item to show, opening the tree level by level while there is room.

    An item is opened whole or not at all, unless it would be too wide for the picture by itself.
    """
    shown: dict[Item, int] = {}
    widest = room
    pending = deque([(root, 0)])
    while pending and room > 0:
        item, level = pending.popleft()
        inner = parts(item)
        if level == depth or (len(inner) > room and room * 2 < widest):
            continue
        shown[item] = min(len(inner), room)
        room -= shown[item]
        pending += ((part, level + 1) for part in inner[: shown[item]])
    return shown
