"""Clones that a project already knows of. A baseline is an earlier JSON report."""

import json
from collections import Counter
from pathlib import Path

from cognir.clones.findings import Group
from cognir.metamodel.diagnostics import CognirError


class Baseline:
    """Line numbers play no part. A member is known by its statements, which may have moved to
    another place, or else by its file and name, so that editing a known clone is no new one.
    """

    def __init__(self, path: Path) -> None:
        try:
            entries = {
                (member["path"], member["name"], member["extent"], member["fingerprint"], start)
                for group in json.loads(path.read_bytes())["groups"]
                for member in group["members"]
                for start in [member["start_line"]]
            }
        except json.JSONDecodeError as error:
            raise CognirError(f"{path}: this is not a baseline, nor JSON: {error}") from error
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise CognirError(
                f"{path}: this is not a baseline; `clones --format json` writes one"
            ) from error
        self.copies = Counter(entry[3] for entry in entries)
        self.by_name: dict[tuple[str, ...], list[str]] = {}
        for entry in sorted(entries, key=repr):
            self.by_name.setdefault(entry[:3], []).append(entry[3])

    def knows(self, group: Group) -> bool:
        """Each known member stands for one at most, so a further copy makes its group new."""
        used: Counter[str] = Counter()
        edited = []
        for member in group.members:
            if used[member.fingerprint] < self.copies[member.fingerprint]:
                used[member.fingerprint] += 1
            else:
                edited.append(member)
        for member in edited:
            namesakes = self.by_name.get((member.path, member.name, member.extent), ())
            if not (spare := [old for old in namesakes if used[old] < self.copies[old]]):
                return False
            used[spare[0]] += 1
        return True
