"""The statements that write or read one variable, as rows, and those as a table."""

from pathlib import PurePath
from typing import TypedDict

from cognir.analysis.facts import Analysis
from cognir.analysis.tracking import Kind, Tracked
from cognir.backends.drawing.captions import Captions
from cognir.backends.drawing.diagram import shorten
from cognir.backends.tables import aligned

_LONGEST_STATEMENT, _LONGEST_IN_A_TABLE = 400, 64


class AccessRow(TypedDict):
    """`through` is the group, overlay or part that the statement names instead of `symbol`.

    `program` is the file that was read, and `path` the one that holds the statement.
    """

    symbol: str
    access: Kind
    through: str
    program: str
    routine: str
    path: str
    line: int
    column: int
    statement: str


def access_rows(analysis: Analysis, name: str) -> list[AccessRow]:
    tracked, captions = Tracked(analysis, name), Captions(analysis)
    rows: list[AccessRow] = []
    for kind, statement, through in tracked.touches():
        place, routine = analysis.place(statement), analysis.routine_of(statement)
        rows.append(
            {
                "symbol": tracked.symbols[0].name,
                "access": kind,
                "through": through,
                "program": analysis.unit.path,
                "routine": analysis.names[routine] if routine else "",
                "path": place.path,
                "line": place.line,
                "column": place.column,
                "statement": captions.step(statement, _LONGEST_STATEMENT),
            }
        )
    return rows


def access_table(rows: list[AccessRow]) -> str:
    """Files go by their names alone, unless two have the same."""
    paths = {path for row in rows for path in (row["program"], row["path"])}
    names = {path: PurePath(path).name for path in paths}
    if len(set(names.values())) < len(paths):
        names = {path: path for path in paths}
    table = [["access", "place", "routine", "through", "statement"]]
    for row in rows:
        place = f"{names[row['path']]}:{row['line']}"
        place += f" in {names[row['program']]}" * (row["path"] != row["program"])
        statement = shorten(row["statement"], _LONGEST_IN_A_TABLE)
        table.append([row["access"], place, row["routine"], row["through"], statement])
    return aligned(table)
