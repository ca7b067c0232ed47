"""The arguments and options that commands share, so that each has one meaning."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from cognir.cli.command import Option
from cognir.frontends.options import Options

Command = TypeVar("Command", bound=Callable[..., Any])

# An input that cannot be read is a fault in that input, and no wrong call.
PATH = click.Path(path_type=Path, readable=False, allow_dash=True)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
COUNT = click.IntRange(min=1)

_reading_option = partial(click.option, cls=Option, section="Reading source")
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


def limit_option(
    name: str, default: int, meaning: str, section: str = "Options"
) -> Callable[[Command], Command]:
    flag, text = "--" + name.replace("_", "-"), f"{meaning} [{default}]"
    return click.option(
        flag, cls=Option, section=section, type=COUNT, default=default, metavar="N", help=text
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


def _chosen_map(context: click.Context, _: click.Parameter, file: Path | None) -> Path | bool:
    return not context.params.pop("no_token_map") and (file or True)


file_argument = click.argument("file", type=PATH)
paths_argument = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
seed_option = click.option(
    "--seed", default=0, metavar="N", help="Start the random numbers from this. [0]"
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
    _reading_option(
        "-I",
        "include_dirs",
        multiple=True,
        type=EXISTING_FOLDER,
        help="Look here first for copybooks and headers.",
    ),
    _reading_option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro."),
    _reading_option(
        "--language",
        type=click.Choice(["c", "cobol"], case_sensitive=False),
        help="The language of a file, or of rows that state none. In a folder, read only this one.",
    ),
    _reading_option(
        "--source-format",
        type=click.Choice(["auto", "fixed", "free"], case_sensitive=False),
        default=_DEFAULTS.source_format,
        help="COBOL's reference format. [as the text tells]",
    ),
    _reading_option(
        "--encoding",
        default=_DEFAULTS.encoding,
        callback=_known_encoding,
        metavar="NAME",
        help=f"Such as cp037 for EBCDIC. [{_DEFAULTS.encoding}]",
    ),
    *(limit_option(n, getattr(_DEFAULTS, n), text, "Limits") for n, text in _LIMITS.items()),
)
batch_options = stack(
    click.option("-j", "--jobs", type=COUNT, metavar="N", help="Processes. [one a core]"),
    source_options,
)
sbt_options = stack(
    click.option("--exact", is_flag=True, help="Use the exact IR, not the learner's form."),
    click.option("--compact", is_flag=True, help="Spell the same tree in far fewer tokens."),
    click.option("--anonymise/--no-anonymise", default=True, help="Call names VAR1, FUNC1, ..."),
    click.option(
        "--token-map",
        type=EXISTING_FILE,
        callback=_chosen_map,
        help="Use this file as the C-to-COBOL token map.",
    ),
    click.option("--no-token-map", is_flag=True, is_eager=True, help="Keep C's library names."),
)
