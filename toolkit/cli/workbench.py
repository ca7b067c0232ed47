"""The commands that show what is known about a program."""

from pathlib import Path
from typing import Any

import click

import cognir
from cognir.cli import options
from cognir.cli.console import reading


@click.command()
@options.file_argument
@click.option("--view", type=click.Choice(["ast"]), default="ast", show_default=True)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), required=True)
@options.source_options
def draw(file: Path, view: str, output: Path, **settings: Any) -> None:
    """Draw a program."""
    with reading(file, settings) as unit:
        cognir.draw(unit, output, view)


COMMANDS = [draw]
