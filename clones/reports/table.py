"""CSV, with a row for each member."""

from cognir.backends.tables import as_csv
from cognir.clones.findings import Findings

_OF_GROUP = ("kind", "score", "saved_lines", "reason")
_OF_MEMBER = ("path", "name", "start_line", "end_line", "extent", "language", "statements", "known")


def render(findings: Findings) -> str:
    rows = (
        {"group": number}
        | {name: getattr(group, name) for name in _OF_GROUP}
        | {name: getattr(member, name) for name in _OF_MEMBER}
        for number, group in enumerate(findings.groups, 1)
        for member in group.members
    )
    return as_csv(("group", *_OF_GROUP, *_OF_MEMBER), rows)
