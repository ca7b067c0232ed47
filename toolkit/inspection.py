"""Facts about programs: analyses, symbols and call graphs."""

from typing import Literal, Unpack

from cognir.analysis.calls import CallGraph, join_call_graphs
from cognir.analysis.facts import Analysis
from cognir.backends.symbol_table import SymbolRow, as_csv, as_json, as_table, symbol_rows
from cognir.corpus.program import Program
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.processing import BatchSettings, process
from cognir.settings import Paths, as_paths


def analyse(unit: CompilationUnit) -> Analysis:
    """Searches, graphs, def-use, slices and unreachable code, each worked out when asked for."""
    return Analysis(unit)


def symbols(unit: CompilationUnit, *, everything: bool = False) -> list[SymbolRow]:
    """A dictionary for each symbol. `everything` adds the unused ones of headers and libraries."""
    analysis = Analysis(unit)
    return symbol_rows(analysis, list(unit.symbols) if everything else analysis.own_symbols)


def describe_symbols(
    unit: CompilationUnit,
    format: Literal["table", "json", "csv"] = "table",
    *,
    everything: bool = False,
) -> str:
    """The rows of `symbols` as text."""
    if format not in ("table", "json", "csv"):
        raise CognirError(f"the format `{format}` is not table, json or csv")
    rows = symbols(unit, everything=everything)
    return (
        as_table(rows, unit.path)
        if format == "table"
        else {"json": as_json, "csv": as_csv}[format](rows)
    )


def call_graph(paths: Paths, **settings: Unpack[BatchSettings]) -> CallGraph:
    """The calls, LINKs and XCTLs between all the functions and programs under some paths."""
    paths = as_paths(paths)
    graph = join_call_graphs(outcome.result for outcome in process(paths, _calls, **settings))
    graph.graph["path"] = ", ".join(path.resolve().name for path in paths)
    return graph


def _calls(_: Program, unit: CompilationUnit) -> CallGraph:
    return Analysis(unit).call_graph()
