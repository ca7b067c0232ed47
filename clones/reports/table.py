"""CSV, with a row for each member."""

import csv
import io

from cognir.clones.findings import Findings
from cognir.metamodel.diagnostics import printable

_OF_GROUP = ("kind", "score", "saved_lines", "reason")
_OF_MEMBER = ("path", "name", "start_line", "end_line", "extent", "language", "statements", "known")


def render(findings: Findings) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(("group", *_OF_GROUP, *_OF_MEMBER))
    for number, group in enumerate(findings.groups, 1):
        shared = [number, *(getattr(group, name) for name in _OF_GROUP)]
        for member in group.members:
            table.writerow(map(_inert, shared + [getattr(member, name) for name in _OF_MEMBER]))
    return text.getvalue().removesuffix("\n")


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
