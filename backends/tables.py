"""Rows as JSON, CSV or aligned columns."""

import csv
import io
import json
from collections.abc import Collection, Iterable, Mapping

from cognir.metamodel.diagnostics import printable

Rows = Iterable[Mapping[str, object]]

_FORMULA_STARTS = ("=", "+", "-", "@")
_WIDEST_COLUMN = 40


def as_json(rows: Rows) -> str:
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]"


def as_csv(columns: Iterable[str], rows: Rows) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue().removesuffix("\n")


def _cell(value: object) -> str:
    if isinstance(value, list | dict):
        places = value if isinstance(value, list) else [value]
        value = "; ".join("{path}:{line}:{column}".format(**place) for place in places)
    text = "" if value is None else printable(str(value))
    # The quote keeps a spreadsheet from taking the text for a formula.
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def aligned(table: list[list[str]], numbers: Collection[str] = ()) -> str:
    """The first row names the columns. Those named in `numbers` are set to the right."""
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*table, strict=True)]
    lines = []
    for row in table:
        cells = zip(table[0], map(printable, row), widths, strict=True)
        padded = (c.rjust(w) if name in numbers else c.ljust(w) for name, c, w in cells)
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)
