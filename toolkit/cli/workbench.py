"""The commands that show what is known about a program."""

import os
from pathlib import Path
from typing import Any

import click

import cognir
from cognir.backends.drawing.diagram import FORMATS, MAX_NODES
from cognir.cli import options
from cognir.cli.command import command
from cognir.cli.console import emit, reading, reporting

_NARROWING = ("function", "line", "symbol", "depth", "max_nodes", "links")
_FILE = click.Path(dir_okay=False, path_type=Path)


@command
@options.paths_argument
@click.option("--symbol", metavar="NAME", help="List the statements that write or read this.")
@click.option("--writes", is_flag=True, help="With --symbol, list only the writes.")
@options.format_option("table", "json", "csv")
@click.option("--all", "everything", is_flag=True, help="Add the unused symbols of headers.")
@options.output_option
@options.batch_options
def symbols(
    paths: tuple[Path, ...], format: Any, output: Path | None, jobs: int | None, **settings: Any
) -> None:
    """List the symbols of programs, or the statements that write and read one of them.

    Each symbol has its scope, type, offset, size, reads and writes. With --symbol, what is done to
    a field's group, record or overlay counts too.

    \b
    cognir symbols pay.cbl
    cognir symbols pay.cbl -o pay.csv
    cognir symbols estate/ --symbol ACCT-BALANCE --writes
    """
    query = {name: settings.pop(name) for name in ("symbol", "writes", "everything")}
    if query["writes"] and query["symbol"] is None:
        raise click.UsageError("--writes needs --symbol.")
    if len(paths) == 1 and _is_one_program(paths[0]):
        with reading(paths[0], settings) as unit:
            text = cognir.describe_symbols(unit, format, **query)
            emit([text], output, unit)
        return
    with reporting() as report:
        settings |= {"jobs": jobs, "progress": True, "report": report}
        text = cognir.describe_symbols(paths, format, output=output, **query, **settings)
        if not output:
            emit([text], None)


def _is_one_program(path: Path) -> bool:
    from cognir.corpus.rows import is_corpus

    return not (os.path.isdir(path) or is_corpus(path))


@command
@options.format_option("ecore", "dot", "svg")
@options.output_option
def metamodel(format: Any, output: Path | None) -> None:
    """Print the meta-model, as an Ecore package or a class diagram.

    \b
    cognir metamodel -o cognir.ecore
    cognir metamodel -o classes.svg
    """
    emit([cognir.describe_metamodel(format).rstrip("\n")], output)


def _known_ending(_: click.Context, __: click.Parameter, path: Path) -> Path:
    if path.suffix[1:].lower() not in FORMATS:
        raise click.BadParameter(f"end its name in one of .{', .'.join(FORMATS)}")
    return path


@command
@options.file_argument
@click.option(
    "--view",
    type=click.Choice(["ast", "cfg", "dataflow", "calls", "layout"]),
    help="[ast; for a folder, calls; with --symbol, dataflow]",
)
@click.option(
    "-o",
    "--output",
    type=_FILE,
    required=True,
    callback=_known_ending,
    help=f"Its ending gives the format: .{', .'.join(FORMATS)}.",
)
@click.option("--function", metavar="NAME", help="Only this function, section or paragraph.")
@click.option(
    "--line", type=options.COUNT, metavar="N", help="Only the statement that starts here."
)
@click.option("--symbol", metavar="NAME", help="Only this variable, in dataflow and layout.")
@click.option("--depth", type=click.IntRange(min=0), metavar="N", help="Fold below this level.")
@options.limit_option("max_nodes", MAX_NODES, "Fold what has more nodes than about this.")
@click.option("--links", is_flag=True, help="Add the links to symbols, in ast.")
@options.batch_options
def draw(file: Path, view: Any, output: Path, jobs: int | None, **settings: Any) -> None:
    """Draw a program, or for a folder, its calls or what writes and reads a field.

    \b
    cognir draw pay.cbl -o tree.svg
    cognir draw pay.cbl --view cfg --function MAIN -o main.png
    cognir draw src/ --view calls -o calls.pdf
    cognir draw estate/ --symbol ACCT-BALANCE -o balance.svg
    """
    narrowing = {name: settings.pop(name) for name in _NARROWING}
    symbol = narrowing["symbol"]
    view = view or ("dataflow" if symbol else "ast" if _is_one_program(file) else "calls")
    if symbol and view not in ("dataflow", "layout"):
        raise click.UsageError("--symbol needs --view dataflow or --view layout.")
    if narrowing["links"] and view != "ast":
        raise click.UsageError("--links needs --view ast.")
    if _is_one_program(file):
        with reading(file, settings) as unit:
            cognir.draw(unit, output, view, **narrowing)
        return
    if view != ("dataflow" if symbol else "calls") or narrowing["line"]:
        raise click.UsageError("A folder has only --view calls, or --symbol, and no --line.")
    if symbol and narrowing["function"]:
        raise click.UsageError("For a folder, give either --symbol or --function.")
    with reporting() as report:
        settings |= {"jobs": jobs, "progress": True, "report": report}
        if symbol:
            cognir.draw(cognir.symbols(file, symbol=symbol, **settings), output, **narrowing)
        elif (graph := cognir.call_graph(file, **settings)) or not report.any_error:
            cognir.draw(graph, output, "calls", **narrowing)


@command
@options.file_argument
@click.option("-o", "--output", type=_FILE, required=True, help="The page, such as pay.html.")
@options.source_options
def explore(file: Path, output: Path, **settings: Any) -> None:
    """Write one offline page that links a program's source, IR, symbols and graphs.

    \b
    cognir explore pay.cbl -o pay.html
    """
    with reading(file, settings) as unit:
        cognir.explore(unit, output)
