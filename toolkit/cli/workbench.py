"""The commands that show what is known about a program."""

from pathlib import Path
from typing import Any

import click

import cognir
from cognir.backends.drawing.diagram import FORMATS, MAX_NODES
from cognir.cli import options
from cognir.cli.console import emit, files_read, reading, reporting

_NARROWING = ("function", "line", "symbol", "depth", "max_nodes", "links")
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@options.file_argument
@options.format_option("table", "json", "csv")
@click.option("--all", "everything", is_flag=True, help="Add the unused symbols of headers.")
@options.output_option
@options.source_options
def symbols(
    file: Path, format: Any, everything: bool, output: Path | None, **settings: Any
) -> None:
    """List a program's symbols: scope, type, offset, size, reads and writes.

    \b
    cognir symbols pay.cbl
    cognir symbols pay.cbl --format csv -o pay.csv
    """
    with reading(file, settings) as unit:
        text = cognir.describe_symbols(unit, format, everything=everything)
        emit([text], output, files_read(file, unit))


@click.command()
@options.format_option("ecore", "dot", "svg")
@options.output_option
def metamodel(format: Any, output: Path | None) -> None:
    """Print the meta-model, as an Ecore package or a class diagram.

    \b
    cognir metamodel -o cognir.ecore
    cognir metamodel --format svg -o classes.svg
    """
    emit([cognir.describe_metamodel(format).rstrip("\n")], output)


def _known_ending(_: click.Context, __: click.Parameter, path: Path) -> Path:
    if path.suffix[1:].lower() not in FORMATS:
        raise click.BadParameter(f"end its name in one of .{', .'.join(FORMATS)}")
    return path


@click.command()
@options.file_argument
@click.option(
    "--view",
    type=click.Choice(["ast", "cfg", "dataflow", "calls", "layout"]),
    help="[ast; for a folder, calls]",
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
    "--line", type=click.IntRange(min=1), metavar="N", help="Only the statement that starts here."
)
@click.option("--symbol", metavar="NAME", help="Only this variable, in dataflow and layout.")
@click.option("--depth", type=click.IntRange(min=0), metavar="N", help="Fold below this level.")
@options.limit_option("max_nodes", MAX_NODES, "Fold what has more nodes than about this.")
@click.option("--links", is_flag=True, help="Add the links to symbols, in ast.")
@options.batch_options
def draw(file: Path, view: Any, output: Path, jobs: int | None, **settings: Any) -> None:
    """Draw a program, or the calls between the programs in a folder.

    \b
    cognir draw pay.cbl -o tree.svg
    cognir draw pay.cbl --view cfg --function MAIN -o main.png
    cognir draw src/ --view calls -o calls.pdf
    """
    narrowing = {name: settings.pop(name) for name in _NARROWING}
    if narrowing["symbol"] and view not in ("dataflow", "layout"):
        raise click.UsageError("--symbol needs --view dataflow or --view layout.")
    if narrowing["links"] and view not in ("ast", None):
        raise click.UsageError("--links needs --view ast.")
    if not file.is_dir():
        with reading(file, settings) as unit:
            cognir.draw(unit, output, view or "ast", **narrowing)
        return
    if view not in ("calls", None) or narrowing["line"] or narrowing["links"]:
        raise click.UsageError("A folder has only --view calls, with no --line or --links.")
    with reporting() as report:
        graph = cognir.call_graph(file, jobs=jobs, progress=True, report=report, **settings)
        if graph or not report.any_error:
            cognir.draw(graph, output, "calls", **narrowing)


@click.command()
@options.file_argument
@click.option("-o", "--output", type=_FILE, required=True, help="The page, such as pay.html.")
@options.source_options
def explore(file: Path, output: Path, **settings: Any) -> None:
    """Write one offline page that links a program's source, IR, symbols and graphs.

    \b
    cognir explore pay.cbl -o pay.html
    """
    if file.is_file() and output.exists() and output.samefile(file):
        raise cognir.CognirError(f"{output}: this is an input, and is not to be overwritten")
    with reading(file, settings) as unit:
        cognir.explore(unit, output)


COMMANDS = [symbols, metamodel, draw, explore]
