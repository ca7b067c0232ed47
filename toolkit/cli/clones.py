"""The commands that find clones, and that keep and search an index."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import cognir
from cognir.cli import options
from cognir.cli.command import command
from cognir.cli.console import Diagnostics, emit, reading, reporting, tell
from cognir.cli.ranking import evidence_options
from cognir.metamodel.diagnostics import plural, printable

if TYPE_CHECKING:
    from cognir.clones.lookup import Nearest, Place

_exclude_option = click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="Leave out the files and folders that match, such as vendor or '*_test.c'.",
)


@command
@options.paths_argument
@options.format_option("text", "json", "csv", "sarif", "html")
@options.output_option
@evidence_options
@options.limit_option("min_statements", 5, "The fewest statements in a clone.")
@_exclude_option
@click.option(
    "--baseline",
    type=options.EXISTING_FILE,
    help="Leave out the groups in this earlier JSON report.",
)
@click.option(
    "--fail-over",
    type=click.IntRange(min=0),
    metavar="LINES",
    help="Exit with 1 if merging the groups reported would save more lines than this.",
)
@options.batch_options
def clones(
    paths: tuple[Path, ...],
    format: Any,
    output: Path | None,
    fail_over: int | None,
    **settings: Any,
) -> None:
    """Find the programs, routines and runs of statements that are clones.

    \b
    cognir clones estate/
    cognir clones estate/ -o clones.html
    cognir clones src/ --exclude vendor -o known.json
    cognir clones src/ --exclude vendor --baseline known.json --fail-over 0
    """
    report = Diagnostics()
    findings = cognir.find_clones(paths, progress=True, report=report, **settings)
    emit([cognir.clone_report(findings, format)], output)
    is_over = fail_over is not None and findings.saved_lines > fail_over
    if output:
        # A failed gate's log should show what is new, though the report went elsewhere.
        text = cognir.clone_report(findings)
        tell(text if is_over and settings["baseline"] else text.rpartition("\n")[2])
    if is_over:
        saved = plural(findings.saved_lines, "line")
        tell(f"cognir: clones repeat {saved}, and --fail-over allows {fail_over}")
    if report.failed:
        tell(f"cognir: errors in {plural(len(report.failed), 'file')}; mend or --exclude each")
    sys.exit(1 if is_over or report.failed else 0)


@command
@options.paths_argument
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The index to make, or to bring up to date.",
)
@evidence_options
@_exclude_option
@options.batch_options
def index(paths: tuple[Path, ...], output: Path, **settings: Any) -> None:
    """Keep an index of fragments for `search`. Only what has changed is read again.

    \b
    cognir index estate/ -o estate.db
    """
    with reporting() as report:
        done = cognir.build_index(paths, output, progress=True, report=report, **settings)
        tell(
            f"indexed {plural(done.indexed, 'program')}, {done.unchanged:,} unchanged,"
            f" {done.removed:,} removed; the index holds {plural(done.fragments, 'fragment')}"
        )


@command
@options.file_argument
@click.option("--index", required=True, type=options.EXISTING_FILE, help="What `index` made.")
@click.option("--top", type=options.COUNT, default=5, metavar="K", help="Answers for each. [5]")
@options.format_option("text", "json")
@options.output_option
@evidence_options
@options.source_options
def search(
    file: Path,
    index: Path,
    top: int,
    format: str,
    output: Path | None,
    evidence: list[str],
    model: Path | None,
    **settings: Any,
) -> None:
    """List the indexed fragments nearest to a program, and to each of its routines.

    \b
    cognir search pay.cbl --index estate.db
    """
    with reading(file, settings) as unit:
        found = cognir.search(unit, index, top=top, evidence=evidence, model=model)
        as_json = [json.dumps({"fragments": list(map(asdict, found))}, indent=1)]
        lines = as_json if format == "json" else map(printable, _listed(found))
        emit(lines, output, unit)


def _listed(found: "list[Nearest]") -> Iterator[str]:
    if not found:
        yield "the program has too few statements to search for"
    for fragment in found:
        yield _titled(fragment)
        for match in fragment.matches:
            yield f"  {match.kind or '-':8} {match.score:.2f}  {_titled(match)}"


def _titled(place: "Place") -> str:
    return f"{place.path}:{place.start_line}-{place.end_line}  {place.extent} {place.name}"
