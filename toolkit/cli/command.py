"""What every command has: help in sections, and an early check of where it is to write."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click

_RANGE = re.compile(r"  \[[\d.<=>]*x[\d.<=>]*\]$")


class Option(click.Option):
    """One that the help lists under a heading of its own."""

    def __init__(self, *arguments: Any, section: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.section = section


class Command(click.Command):
    """Its docstring is a summary, perhaps more, and then after `\\b` some examples."""

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        text, _, examples = (self.help or "").partition("\b")
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(re.sub(r"\n +", "\n", text).strip())
        with formatter.section("Examples"):
            formatter.write("".join(f"  {line.strip()}\n" for line in examples.strip().split("\n")))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                rows = sections.setdefault(getattr(option, "section", "Options"), [])
                rows.append((record[0], _RANGE.sub("", record[1])))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows, col_max=24)

    def invoke(self, ctx: click.Context) -> Any:
        """No work is spent on a file that cannot be written, or that is an input."""
        output = next((option for option in self.params if option.name == "output"), None)
        if ctx.params.get("output") and getattr(output and output.type, "file_okay", False):
            from cognir.files import check_output

            given = (value for name, value in ctx.params.items() if name != "output")
            check_output(ctx.params["output"], _paths_in(given))
        return super().invoke(ctx)


def _paths_in(values: Iterable[object]) -> Iterator[Path]:
    for value in values:
        if isinstance(value, tuple):
            yield from _paths_in(value)
        elif isinstance(value, Path):
            yield value
            if os.path.isdir(value) and any(value.glob("cognir-*.json")):
                from cognir.learning import MODEL
                from cognir.splitting import SPLIT

                yield from (*MODEL.files_in(value), *SPLIT.files_in(value))


def command(function: Callable[..., None]) -> Command:
    return click.command(cls=Command)(function)
