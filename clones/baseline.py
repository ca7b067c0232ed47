"""Clones that a project already knows of. A baseline is an earlier JSON report."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from cognir.clones.findings import Group, Member
from cognir.metamodel.diagnostics import CognirError

_Trail = tuple[str, ...]


class Baseline:
    """Line numbers play no part. A member is known by its statements, which may have moved to
    another place, or else by its file and name, so that editing a known clone is no new one.
    """

    def __init__(self, path: Path) -> None:
        try:
            entries = {
                (m["name"], m["extent"], _trail(m["path"]), m["fingerprint"], m["start_line"]): 1
                for group in json.loads(path.read_bytes())["groups"]
                for m in group["members"]
            }
        except json.JSONDecodeError as error:
            raise CognirError(f"{path}: this is not a baseline, nor JSON: {error}") from error
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise CognirError(
                f"{path}: this is not a baseline; `clones --format json` writes one"
            ) from error
        self._copies: Counter[str] = Counter()
        self._by_name: dict[tuple[object, ...], list[tuple[_Trail, str]]] = defaultdict(list)
        for name, extent, trail, fingerprint, _ in entries:
            self._copies[fingerprint] += 1
            self._by_name[name, extent, trail[:1]].append((trail, fingerprint))

    def news_in(self, group: Group) -> Group | None:
        """The group with its known members marked, and only the lines that the others add.

        Each known member stands for one at most, so a further copy is new.
        """
        used: Counter[str] = Counter()
        new = dict(enumerate(group.members))
        for claims in (self._as_it_was, self._moved, self._edited):
            for position, member in list(new.items()):
                spare = (old for old in claims(member) if used[old] < self._copies[old])
                if (old := next(spare, None)) is not None:
                    used[old] += 1
                    del new[position]
        if not new:
            return None
        members = [replace(m, known=at not in new) for at, m in enumerate(group.members)]
        added = sum(member.fragment.lines for member in new.values())
        return replace(group, members=members, saved_lines=min(group.saved_lines, added))

    def _as_it_was(self, member: Member) -> Iterator[str]:
        return (old for old in self._edited(member) if old == member.fingerprint)

    def _moved(self, member: Member) -> Iterator[str]:
        yield member.fingerprint

    def _edited(self, member: Member) -> Iterator[str]:
        ours = _trail(member.path)
        for theirs, fingerprint in self._by_name.get((member.name, member.extent, ours[:1]), ()):
            if ours[: len(theirs)] == theirs[: len(ours)]:
                yield fingerprint


def _trail(path: str) -> _Trail:
    """A path's names from the last. A baseline may come from another folder or system, so one
    trail need only begin the other.
    """
    return tuple(name for name in reversed(PureWindowsPath(path).parts) if name != "..")
