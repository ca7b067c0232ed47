"""How commands read their one program, and where their results and diagnostics go."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

import cognir
from cognir.metamodel.diagnostics import Diagnostic, Severity
from cognir.metamodel.unit import CompilationUnit

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "magenta"}


def tell(text: object) -> None:
    """Write to standard error. Colour is for terminals, and then not if NO_COLOR is set."""
    click.echo(text, err=True, color=False if os.environ.get("NO_COLOR") else None)


class Diagnostics:
    """Prints diagnostics, and remembers the files that had errors."""

    def __init__(self) -> None:
        self.failed: set[str] = set()

    @property
    def any_error(self) -> bool:
        return bool(self.failed)

    def __call__(self, diagnostic: Diagnostic) -> None:
        severity = diagnostic.severity
        if severity is Severity.ERROR:
            self.failed.add(diagnostic.path)
        label = click.style(f"{severity}:", fg=_COLOURS[severity], bold=True)
        tell(str(diagnostic).replace(f": {severity}: ", f": {label} ", 1))


@contextmanager
def reporting() -> Iterator[Diagnostics]:
    """Ends the command with status 1 after the block, if an error was reported in it."""
    report = Diagnostics()
    yield report
    if report.any_error:
        sys.exit(1)


@contextmanager
def reading(file: Path, settings: dict[str, Any]) -> Iterator[CompilationUnit]:
    """A file's unit. Despite errors, the block gets whatever could be recovered, if anything."""
    unit = cognir.parse(file, **settings)
    with reporting() as report:
        for diagnostic in unit.diagnostics:
            report(diagnostic)
        if report.any_error and not unit.ast.body:
            sys.exit(1)
        yield unit


def emit(lines: Iterable[str], output: Path | None, *units: CompilationUnit) -> None:
    """Write lines in UTF-8, whatever the locale, to standard output or to a file that is not one
    that the units were read from.
    """
    encoded = (f"{line}\n".encode("utf-8", "backslashreplace") for line in lines)
    if output is None:
        sys.stdout.buffer.writelines(encoded)
    else:
        from cognir.files import whole_file

        inputs = (source.path for unit in units for source in unit.sources.files)
        with whole_file(output, inputs=inputs) as file:
            file.writelines(encoded)
