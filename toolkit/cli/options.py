"""The arguments and options that commands share, so that each has one meaning."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from cognir.frontends.options import Options

Command = TypeVar("Command", bound=Callable[..., Any])

_DEFAULTS = Options()
_OTHER_ENDINGS = {"jsonl": "json", "ndjson": "json", "htm": "html", "gv": "dot"}
_LIMITS = {
    "max_source_bytes": "The largest source file.",
    "max_nesting": "The deepest nesting of statements or expressions.",
    "max_include_depth": "The deepest nesting of COPY or #include.",
    "max_macro_tokens": "The most tokens that one use of a macro expands to.",
    "max_file_tokens": "The most tokens that a file expands to.",
}


def stack(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def limit_option(name: str, default: int, meaning: str) -> Callable[[Command], Command]:
    flag = "--" + name.replace("_", "-")
    count = click.IntRange(min=1)
    return click.option(
        flag, type=count, default=default, metavar="N", help=f"{meaning} [{default}]"
    )


def format_option(*formats: str) -> Callable[[Command], Command]:
    def by_ending(context: click.Context, _: click.Parameter, given: str | None) -> str:
        name = Path(context.params.get("output") or "").name.lower().removesuffix(".gz")
        ending = name.rpartition(".")[2]
        ending = _OTHER_ENDINGS.get(ending, ending)
        return given or (ending if ending in formats else formats[0])

    return click.option(
        "--format",
        type=click.Choice(formats, case_sensitive=False),
        callback=by_ending,
        help=f"[as the ending of -o says, or else {formats[0]}]",
    )


def _known_encoding(_: click.Context, __: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except LookupError as error:
        raise click.BadParameter(f"{name} is not the name of a text encoding") from error
    return name


file_argument = click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
paths_argument = click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    callback=lambda _, __, path: None if path == Path("-") else path,
    is_eager=True,  # --format looks at it
    help="Write to this file, whole or not at all.",
)
source_options = stack(
    click.option(
        "-I",
        "include_dirs",
        multiple=True,
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Look here first for copybooks and headers.",
    ),
    click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro."),
    click.option(
        "--language",
        type=click.Choice(["c", "cobol"], case_sensitive=False),
        help="The language of a file, or of rows that state none. In a folder, read only this one.",
    ),
    click.option(
        "--source-format",
        type=click.Choice(["auto", "fixed", "free"]),
        default=_DEFAULTS.source_format,
        help="COBOL's reference format. By default the text tells.",
    ),
    click.option(
        "--encoding",
        default=_DEFAULTS.encoding,
        callback=_known_encoding,
        show_default=True,
        help="Such as cp037 for EBCDIC.",
    ),
    *(limit_option(name, getattr(_DEFAULTS, name), text) for name, text in _LIMITS.items()),
)
batch_options = stack(
    click.option(
        "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Processes. [one a core]"
    ),
    source_options,
)
sbt_options = stack(
    click.option("--exact", is_flag=True, help="Use the exact IR, not the learner's form."),
    click.option("--compact", is_flag=True, help="Spell the same tree in far fewer tokens."),
    click.option("--anonymise/--no-anonymise", default=True, help="Call names VAR1, FUNC1, ..."),
    click.option(
        "--token-map",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Use this file as the C-to-COBOL token map.",
    ),
    click.option("--no-token-map", is_flag=True, help="Keep C's library names."),
)
