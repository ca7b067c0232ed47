"""Settings of the Python runtime that suit building and descending large trees."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Within what the C stack holds too, for the libraries that recurse there.
_FRAMES = 12_000

_lock = threading.Lock()
_users = 0
_saved = (0, False)


@contextmanager
def headroom(frames: int = _FRAMES) -> Iterator[None]:
    """Allow deep recursion, and pause the cycle collector, until the last user leaves.

    The nesting limit bounds a tree's depth, but above what Python allows by default. The collector
    would scan a growing tree again and again, and find nothing.
    """
    global _users, _saved
    with _lock:
        if not _users:
            _saved = sys.getrecursionlimit(), gc.isenabled()
            gc.disable()
        sys.setrecursionlimit(max(sys.getrecursionlimit(), frames))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                sys.setrecursionlimit(_saved[0])
                if _saved[1]:
                    gc.enable()
