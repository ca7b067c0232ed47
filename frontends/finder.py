"""Finds copybooks and headers under a folder, with no set-up."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from operator import eq
from pathlib import Path


def files_under(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Every file under a folder, in a fixed order. Hidden names and linked folders are left out."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


@lru_cache(maxsize=16)
def _listing(root: Path) -> dict[str, list[Path]]:
    by_name = defaultdict(list)
    for path in files_under(root):
        by_name[path.name.casefold()].append(path)
    return by_name


def forget_listings() -> None:
    """Folders are listed once for a batch of programs. Call this before the next batch."""
    _listing.cache_clear()


def find_nearest(names: Iterable[str], root: Path, includer: Path) -> Path | None:
    """The file under `root` that is nearest to `includer` and has one of the names, in any case.

    A name may have folders before it. At equal distance, the earlier name wins.
    """
    home = includer.absolute().parent.parts
    found = []
    for preference, name in enumerate(names):
        tail = Path(name.casefold()).parts
        for path in _listing(root).get(tail[-1], ()) if tail else ():
            parts = path.absolute().parts
            if tuple(part.casefold() for part in parts[-len(tail) :]) == tail:
                shared = sum(takewhile(bool, map(eq, home, parts[:-1])))
                found.append((-shared, len(parts), preference, path))
    # Unlike the method of Path, this does not raise in a folder that cannot be entered.
    return next(filter(os.path.isfile, (path for *_, path in sorted(found))), None)
