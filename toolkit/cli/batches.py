"""The commands that check and export many programs."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import cognir
from cognir.cli import options
from cognir.cli.console import emit, plural, reporting
from cognir.metamodel.diagnostics import Severity


@click.command()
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
                    click.echo(diagnostic, err=True)
        if format == "text":
            yield ", ".join(plural(count, noun) for noun, count in totals.items())

    emit(lines(), output, paths)
    sys.exit(1 if totals["error"] else 0)


@click.command()
@options.paths_argument
@options.output_option
@options.sbt_options
@options.batch_options
def export(
    paths: tuple[Path, ...],
    output: Path | None,
    token_map: Path | None,
    no_token_map: bool,
    **settings: Any,
) -> None:
    """Write the SBT of every program as JSON Lines.

    A program with an error is reported and left out.

    \b
    cognir export src/ -o sbt.jsonl
    cognir export corpus.jsonl --language c -o sbt.jsonl.gz
    """
    chosen_map = False if no_token_map else token_map or True
    with reporting() as report:
        settings |= {"token_map": chosen_map, "progress": True, "report": report}
        exported = cognir.export(paths, output or sys.stdout.buffer, **settings)
        left_out = f"; left out {plural(len(exported.failed), 'program')} with errors"
        click.echo(
            f"wrote {plural(exported.rows, 'row')}{left_out * bool(exported.failed)}", err=True
        )


COMMANDS = [check, export]
