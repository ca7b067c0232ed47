"""The cross-reference as rows, and those as a table."""

from functools import cache
from pathlib import PurePath
from typing import TypedDict

from cognir.analysis.facts import Analysis
from cognir.analysis.references import References, cross_reference
from cognir.backends.notation import describe_type, name_of
from cognir.backends.tables import aligned
from cognir.metamodel.nodes import ASTNode
from cognir.metamodel.symbols import Symbol, SymbolKind

_STORED = {SymbolKind.VARIABLE, SymbolKind.FIELD}
_ACCESSES = ("reads", "writes", "uses")


class Place(TypedDict):
    path: str
    line: int
    column: int


class SymbolRow(TypedDict):
    """`offset` is a field's, from the start of its variable or record type."""

    name: str
    kind: str
    scope: str
    parent: str | None
    level: int
    type: str
    storage: str
    origin: str
    offset: int | None
    size: int | None
    overlays: str | None
    declared: Place
    reads: list[Place]
    writes: list[Place]
    uses: list[Place]


def symbol_rows(analysis: Analysis, symbols: list[Symbol]) -> list[SymbolRow]:
    return [symbol_row(analysis, entry) for entry in cross_reference(analysis, symbols)]


def symbol_row(analysis: Analysis, entry: References) -> SymbolRow:
    def place(element: ASTNode | Symbol) -> Place:
        path, line, column, *_ = analysis.place(element)
        return {"path": path, "line": line, "column": column}

    symbol, lineage = entry.symbol, [entry.symbol]
    while lineage[-1].parent:
        lineage.append(lineage[-1].parent)
    return {
        "name": symbol.name,
        "kind": symbol.kind.value,
        "scope": entry.scope.name,
        "parent": symbol.parent.name if symbol.parent else None,
        "level": len(lineage) - 1,
        "type": "" if symbol.kind is SymbolKind.LABEL else describe_type(symbol.type),
        "storage": symbol.storage.value,
        "origin": symbol.origin.value,
        "offset": sum(s.offset for s in lineage) if symbol.kind is SymbolKind.FIELD else None,
        "size": symbol.type.size if symbol.kind in _STORED and symbol.type.size else None,
        "overlays": name_of(symbol.overlays) if symbol.overlays else None,
        "declared": place(symbol),
        "reads": list(map(place, entry.reads)),
        "writes": list(map(place, entry.writes)),
        "uses": list(map(place, entry.uses)),
    }


def symbol_table(rows: list[SymbolRow], path: str) -> str:
    """Places are line numbers, with a file's name if it is not `path`."""

    @cache
    def prefix(file: str) -> str:
        return "" if file == path else f"{PurePath(file).name}:"

    def lines(places: list[Place]) -> str:
        return ",".join({f"{prefix(place['path'])}{place['line']}": None for place in places})

    table = [["name", "kind", "scope", "type", "offset", "size", "line", "references"]]
    for row in rows:
        accesses = zip(_ACCESSES, (row["reads"], row["writes"], row["uses"]), strict=True)
        cells = [
            "  " * row["level"] + (row["name"] or "FILLER"),
            row["kind"],
            row["scope"],
            row["type"] + (f" over {row['overlays']}" if row["overlays"] else ""),
            *("" if number is None else str(number) for number in (row["offset"], row["size"])),
            lines([row["declared"]]),
            "; ".join(f"{name} {lines(places)}" for name, places in accesses if places),
        ]
        table.append(cells)
    return aligned(table, ("offset", "size"))
