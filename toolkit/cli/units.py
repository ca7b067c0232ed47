"""The commands that print one program's IR."""

from pathlib import Path
from typing import Any

import click

import cognir
from cognir.cli import options
from cognir.cli.console import emit, files_read, reading


@click.command()
@options.file_argument
@options.format_option("tree", "json", "xmi")
@options.output_option
@options.source_options
def ir(file: Path, format: Any, output: Path | None, **settings: Any) -> None:
    """Print a program's IR.

    Every command that takes a source file also takes the stored IR.

    \b
    cognir ir pay.cbl
    cognir ir pay.cbl -o pay.json
    """
    with reading(file, settings) as unit:
        emit([cognir.ir(unit, format)], output, files_read(file, unit))


@click.command()
@options.file_argument
@options.output_option
@options.sbt_options
@options.source_options
def sbt(
    file: Path,
    output: Path | None,
    exact: bool,
    compact: bool,
    anonymise: bool,
    token_map: Path | None,
    no_token_map: bool,
    **settings: Any,
) -> None:
    """Print a program's structure-based traversal, on one line.

    \b
    cognir sbt pay.cbl
    cognir sbt pay.cbl --compact
    cognir sbt pay.c --exact --no-anonymise --no-token-map
    """
    with reading(file, settings) as unit:
        chosen_map = False if no_token_map else token_map or True
        tokens = cognir.sbt(
            unit, exact=exact, compact=compact, anonymise=anonymise, token_map=chosen_map
        )
        emit([" ".join(tokens)], output, [*files_read(file, unit), *filter(None, [token_map])])


COMMANDS = [ir, sbt]
