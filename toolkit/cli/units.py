"""The commands that print one program's IR."""

from pathlib import Path
from typing import Any

import cognir
from cognir.cli import options
from cognir.cli.command import command
from cognir.cli.console import emit, reading


@command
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
        emit([cognir.ir(unit, format)], output, unit)


@command
@options.file_argument
@options.output_option
@options.sbt_options
@options.source_options
def sbt(file: Path, output: Path | None, **settings: Any) -> None:
    """Print a program's structure-based traversal, on one line.

    \b
    cognir sbt pay.cbl
    cognir sbt pay.cbl --compact
    cognir sbt pay.c --exact --no-anonymise --no-token-map
    """
    spelling = {name: settings.pop(name) for name in ("exact", "compact", "anonymise", "token_map")}
    with reading(file, settings) as unit:
        emit([" ".join(cognir.sbt(unit, **spelling))], output, unit)
