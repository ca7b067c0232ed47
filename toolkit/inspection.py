"""Facts about programs: analyses, symbols and call graphs."""

import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from cognir.analysis.calls import CallGraph, join_call_graphs
from cognir.analysis.facts import Analysis
from cognir.analysis.navigation import match_name, unknown_name
from cognir.backends.access_table import AccessRow, access_rows, access_table
from cognir.backends.symbol_table import SymbolRow, symbol_rows, symbol_table
from cognir.backends.tables import as_csv, as_json
from cognir.corpus.program import Program
from cognir.files import check_output, whole_file
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.headroom import headroom
from cognir.metamodel.unit import CompilationUnit
from cognir.processing import BatchSettings, process
from cognir.settings import AnyPath, Paths, as_paths


def analyse(unit: CompilationUnit) -> Analysis:
    """Searches, graphs, def-use, slices and unreachable code, each worked out when asked for."""
    return Analysis(unit)


@overload
def symbols(
    subject: CompilationUnit | Paths, *, everything: bool = False, **settings: Unpack[BatchSettings]
) -> list[SymbolRow]: ...


@overload
def symbols(
    subject: CompilationUnit | Paths,
    *,
    symbol: str,
    writes: bool = False,
    **settings: Unpack[BatchSettings],
) -> list[AccessRow]: ...


def symbols(
    subject: CompilationUnit | Paths,
    *,
    symbol: str | None = None,
    writes: bool = False,
    everything: bool = False,
    **settings: Unpack[BatchSettings],
) -> list[Any]:
    """A dictionary for each symbol of a unit, or of the programs under some paths.

    `everything` adds the unused ones of headers and libraries. With a `symbol`, there is one for
    each statement that touches its storage, or only for those that `writes` asks for.
    """
    return _listing(subject, _Query(symbol, writes, everything), settings).rows


def describe_symbols(
    subject: CompilationUnit | Paths,
    format: Literal["table", "json", "csv"] = "table",
    *,
    symbol: str | None = None,
    writes: bool = False,
    everything: bool = False,
    output: AnyPath | None = None,
    **settings: Unpack[BatchSettings],
) -> str:
    """The rows of `symbols` as text, which is also written to `output` if that is given."""
    if format not in ("table", "json", "csv"):
        raise CognirError(f"the format `{format}` is not table, json or csv")
    is_one = isinstance(subject, CompilationUnit)
    if not isinstance(subject, CompilationUnit):
        subject = as_paths(subject)
        if output:
            check_output(output, subject)
    listing = _listing(subject, _Query(symbol, writes, everything), settings)
    if format == "json":
        text = as_json(listing.rows)
    elif format == "csv":
        text = as_csv((SymbolRow if symbol is None else AccessRow).__annotations__, listing.rows)
    elif symbol is None:
        text = symbol_table(listing.rows, next(iter(listing.files)) if is_one else "")
    else:
        text = access_table(listing.rows)
    if output:
        with whole_file(output, inputs=listing.files) as file:
            file.write(f"{text}\n".encode())
    return text


@dataclass(slots=True, frozen=True)
class _Query:
    symbol: str | None
    writes: bool
    everything: bool


@dataclass(slots=True)
class _Listing:
    """`other_names` are there only if the symbol is not, to suggest some."""

    rows: list[Any] = field(default_factory=list)
    files: dict[str, None] = field(default_factory=dict)
    other_names: set[str] | None = None


def _listing(subject: CompilationUnit | Paths, query: _Query, settings: BatchSettings) -> _Listing:
    if query.writes and query.symbol is None:
        raise CognirError("--writes needs --symbol")
    if isinstance(subject, CompilationUnit):
        where, found = subject.path, _listed(query, None, subject)
    else:
        paths = as_paths(subject)
        where, found = ", ".join(map(str, paths)), _Listing(other_names=set())
        for outcome in process(paths, partial(_listed, query), **settings):
            found.rows += outcome.result.rows
            found.files |= outcome.result.files
            if found.other_names is None or outcome.result.other_names is None:
                found.other_names = None
            else:
                found.other_names |= outcome.result.other_names
    if query.symbol is not None:
        if found.other_names is not None:
            raise unknown_name(where, "name", query.symbol, sorted(found.other_names))
        found.rows.sort(key=lambda row: (row["access"] != "write", bool(row["through"])))
    return found


@headroom()
def _listed(query: _Query, _: Program | None, unit: CompilationUnit) -> _Listing:
    analysis = Analysis(unit)
    found = _Listing(files={file.path: None for file in unit.sources.files})
    names = {symbol.name for symbol in unit.symbols if symbol.name}
    if query.symbol is None:
        chosen = list(unit.symbols) if query.everything else analysis.own_symbols
        found.rows = symbol_rows(analysis, chosen)
    elif match_name(query.symbol, names):
        rows = access_rows(analysis, query.symbol)
        found.rows = [row for row in rows if row["access"] == "write" or not query.writes]
    else:
        found.other_names = names
    return found


def call_graph(paths: Paths, **settings: Unpack[BatchSettings]) -> CallGraph:
    """The calls, LINKs and XCTLs between all the functions and programs under some paths."""
    paths = as_paths(paths)
    graph = join_call_graphs(outcome.result for outcome in process(paths, _calls, **settings))
    graph.graph["path"] = ", ".join(Path(os.path.realpath(path)).name for path in paths)
    return graph


def _calls(_: Program, unit: CompilationUnit) -> CallGraph:
    return Analysis(unit).call_graph()
