"""The command that runs the IR."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

import cognir
from cognir.cli import options
from cognir.cli.command import command
from cognir.cli.console import reporting
from cognir.interpreter.outcome import Budget, Result

# Where this name exists, it leads to the file that standard input is redirected from.
_STANDARD_INPUT = "/dev/stdin"
_BUDGETS = {
    "max_steps": "The most steps to run.",
    "max_memory": "The most bytes of memory to touch.",
    "max_output": "The most bytes to write.",
}


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair[1:] for pair in given):
        raise click.BadParameter(f"write it as {option.metavar}")
    pairs = dict(pair.split("=", 1) for pair in given)
    if len(pairs) < len(given):
        raise click.BadParameter("a NAME is given twice")
    return pairs


def _pairs_option(
    flag: str, name: str, metavar: str, meaning: str
) -> Callable[[options.Command], options.Command]:
    return click.option(flag, name, multiple=True, metavar=metavar, callback=_pairs, help=meaning)


def _value(text: str) -> Any:
    try:
        return json.loads(text, parse_float=Decimal)
    except ValueError:
        return text


@command
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@_pairs_option("--load", "loads", "NAME=PATH", "Give the program the file NAME, read from PATH.")
@_pairs_option("--save", "saves", "NAME=PATH", "Write the program's file NAME to PATH afterwards.")
@click.option("--entry", metavar="NAME", help="Run this function or paragraph alone.")
@_pairs_option("--set", "values", "NAME=VALUE", "Give a variable of --entry a value: JSON or text.")
@click.option("--trace", is_flag=True, help="Show each step, and what it wrote, on standard error.")
@options.seed_option
@click.option(
    "--now",
    type=click.DateTime(),
    default="2000-01-01",
    metavar="TIME",
    help="What the clock shows. [2000-01-01]",
)
@options.stack(
    *(options.limit_option(n, v, _BUDGETS[n], "Limits") for n, v in asdict(Budget()).items())
)
@options.source_options
def run(
    files: tuple[Path, ...],
    loads: dict[str, str],
    saves: dict[str, str],
    entry: str | None,
    values: dict[str, str],
    trace: bool,
    seed: int,
    now: datetime,
    **settings: Any,
) -> None:
    """Run the first file's IR on standard input. It may call the others.

    The program reaches no file but those given with --load and --save. The exit status is the
    program's own, or 1 if it could not finish.

    \b
    echo 3 4 | cognir run add.cbl
    cognir run report.cbl --load ACCOUNTS=accounts.txt --save REPORT=report.txt
    cognir run pay.cbl --entry OVERTIME --set HOURS=45 --set RATE=12.5
    """
    budgets = {name: settings.pop(name) for name in _BUDGETS}
    units = [cognir.parse(file, **settings) for file in files]
    with reporting() as report:
        for unit in units:
            for diagnostic in unit.diagnostics:
                report(diagnostic)
    sources = [*files, *(Path(source.path) for unit in units for source in unit.sources.files)]
    if saves:
        _check_saves(list(saves.values()), [*sources, *loads.values(), _STANDARD_INPUT])
    result = cognir.run(
        units,
        sys.stdin.buffer if sys.stdin else b"",
        files={name: _load(path, budgets["max_memory"]) for name, path in loads.items()},
        entry=entry,
        values={name: _value(text) for name, text in values.items()},
        trace=(lambda step: click.echo(step, err=True)) if trace else None,
        seed=seed,
        now=now,
        **budgets,
    )
    # The files go first, so that a closed pipe does not cost them.
    unsaved = _save(result, saves) if saves and not result.diagnostic else []
    sys.stdout.buffer.write(result.stdout.encode("utf-8", "surrogateescape"))
    sys.stdout.flush()
    sys.stderr.buffer.write(result.stderr.encode("utf-8", "surrogateescape"))
    if result.diagnostic:
        click.echo(result.diagnostic, err=True)
        sys.exit(1)
    if entry:
        _print_values(result)
    if unsaved:
        raise cognir.CognirError("; ".join(unsaved))
    sys.exit(result.status)


def _print_values(result: Result) -> None:
    returned = {} if result.returned is None else {"return": result.returned}
    for name, value in (result.values | returned).items():
        shown = value if isinstance(value, Decimal) else json.dumps(value, default=str)
        click.echo(f"{name} = {shown}")


def _load(path: str, most: int) -> bytes:
    data = bytearray()
    with Path(path).open("rb") as file:
        while len(data) <= most and (chunk := file.read(2**20)):
            data += chunk
    if len(data) > most:
        raise cognir.CognirError(f"{path}: it has more than {most:,} bytes (--max-memory)")
    return bytes(data)


def _check_saves(paths: list[str], inputs: list[str | Path]) -> None:
    from cognir.files import check_output, is_device

    taken = set()
    for path in map(Path, paths):
        check_output(path, inputs)
        if path.is_dir():
            raise cognir.CognirError(f"{path}: this is a folder, and --save needs a file")
        if path.resolve() in taken and not is_device(path):
            raise cognir.CognirError(f"{path}: two files cannot both be saved here")
        taken.add(path.resolve())


def _save(result: Result, saves: dict[str, str]) -> list[str]:
    """Writes each file that it can, and says why for each that it cannot."""
    from cognir.files import whole_file

    failures = []
    for name, path in saves.items():
        if name not in result.files:
            others = f" (it has {', '.join(map(ascii, result.files))})" * bool(result.files)
            failures.append(f"the program has no file {name!a} to save{others}")
            continue
        try:
            with whole_file(path) as file:
                file.write(result.files[name])
        except OSError as error:
            failures.append(f"{path}: {error.strerror or error}")
    return failures
