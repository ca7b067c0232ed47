"""The commands that check and export many programs."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import cognir
from cognir.cli import options
from cognir.cli.command import command
from cognir.cli.console import Diagnostics, emit, reporting, tell
from cognir.metamodel.diagnostics import Severity, plural

if TYPE_CHECKING:
    from cognir.export_summary import Exported


@command
@options.paths_argument
@options.format_option("text", "json")
@options.output_option
@options.batch_options
def check(paths: tuple[Path, ...], format: str, output: Path | None, **settings: Any) -> None:
    """Report what is wrong with the programs in files, folders and corpora.

    \b
    cognir check estate/
    cognir check corpus.jsonl.gz --format json
    """
    totals: Counter[str] = Counter()
    show = Diagnostics()

    def lines() -> Iterator[str]:
        for report in cognir.check(paths, progress=True, **settings):
            totals.update(
                program=1,
                line=report.census.lines,
                error=report.count(Severity.ERROR),
                warning=report.count(Severity.WARNING),
            )
            if format == "json":
                yield json.dumps(report.as_dict())
            else:
                for diagnostic in report.diagnostics:
                    show(diagnostic)
        if format == "text":
            yield ", ".join(plural(count, noun) for noun, count in totals.items())

    emit(lines(), output)
    sys.exit(1 if totals["error"] else 0)


@command
@options.paths_argument
@options.output_option
@click.option(
    "--unit",
    type=click.Choice(["program", "function"]),
    default="program",
    help="A row for each program, or for each function and paragraph. [program]",
)
@options.sbt_options
@click.option("--code", is_flag=True, help="Add each program's source, which `train` needs.")
@click.option(
    "--tokenizer", metavar="NAME", help="Add token ids and masks, by this hub name or folder."
)
@options.limit_option("max_tokens", 512, "Cut and pad ids to this, and count the longer rows.")
@click.option("--graph", is_flag=True, help="Add the nodes, and tree, flow and def-use edges.")
@click.option("--deduplicate", is_flag=True, help="Keep only the first row of each SBT.")
@click.option(
    "--summary",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the counts, lengths and failed programs to this file, as JSON.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.batch_options
def export(paths: tuple[Path, ...], output: Path | None, **settings: Any) -> None:
    """Write the SBT of every program, as .jsonl, .jsonl.gz or .parquet.

    A file's label is the subfolder that it is under. A program with an error is reported and left
    out. If an export to a file is stopped, the same command goes on from there.

    \b
    cognir export src/ -o sbt.jsonl
    cognir export problems/ --code -o corpus.jsonl
    cognir export src/ --unit function --graph --deduplicate -o graphs.jsonl.gz
    cognir export corpus.jsonl --compact --tokenizer microsoft/unixcoder-base -o ids.parquet
    """
    with reporting() as report:
        target = output or sys.stdout.buffer
        exported = cognir.export(paths, target, progress=True, report=report, **settings)
        tell(_account(exported, bool(settings["tokenizer"])))


def _account(exported: "Exported", has_ids: bool) -> str:
    notes = {
        f"left out {plural(len(exported.errors), 'program')} with errors": exported.errors,
        f"left out {plural(exported.duplicates, 'duplicate')}": exported.duplicates,
        f"resumed after {plural(exported.resumed, 'program')}": exported.resumed,
    }
    counts = [f"wrote {plural(exported.rows, 'row')}", *filter(notes.get, notes)]
    return (
        f"{'; '.join(counts)}\n{'ids' if has_ids else 'tokens'} a row:"
        f" median {exported.percentile(50):,}, most {exported.percentile(100):,};"
        f" {plural(exported.too_long, 'row')} {'cut to' if has_ids else 'over'}"
        f" {exported.max_tokens:,}"
    )
