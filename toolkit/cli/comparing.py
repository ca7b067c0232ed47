"""The command that compares two programs."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import cognir
from cognir.cli import options
from cognir.cli.command import command
from cognir.cli.console import emit, reading
from cognir.metamodel.diagnostics import plural, printable

if TYPE_CHECKING:
    from cognir.clones.alignment import Excerpt
    from cognir.comparing import Comparison

_WIDTH = 46
_MARKS = {"same": "=", "renamed": "~", "different": "|"}


@command
@click.argument("a", type=options.PATH)
@click.argument("b", type=options.PATH)
@click.option(
    "--inputs",
    type=options.COUNT,
    default=1000,
    metavar="N",
    help="The most inputs to try. [1000]",
)
@options.seed_option
@options.format_option("text", "json")
@options.output_option
@options.source_options
def compare(
    a: Path, b: Path, inputs: int, seed: int, format: str, output: Path | None, **settings: Any
) -> None:
    """Line two programs up, and look for an input that tells them apart.

    The exit status is 1 if one is found.

    \b
    cognir compare pay.cbl pay.c
    cognir compare old.cbl new.cbl --format json
    """
    with reading(a, settings) as first, reading(b, settings) as second:
        found = cognir.compare(first, second, inputs=inputs, seed=seed)
        lines = [json.dumps(found.as_dict())] if format == "json" else _lines(found)
        emit(lines, output, first, second)
    sys.exit(1 if found.behaviour.difference else 0)


def _cell(excerpt: "Excerpt | None") -> str:
    text = (
        f"{excerpt.location.line:4} {printable(' '.join(excerpt.text.split()))}" if excerpt else ""
    )
    return text.ljust(_WIDTH) if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"


def _lines(found: "Comparison") -> Iterator[str]:
    names, behaviour = [printable(found.first), printable(found.second)], found.behaviour
    yield f"{names[0]:{_WIDTH}}   {names[1]}"
    for pair in found.alignment:
        mark = _MARKS[pair.relation] if pair.left and pair.right else "<" if pair.left else ">"
        yield f"{_cell(pair.left)} {mark} {_cell(pair.right)}".rstrip()
    yield ""
    if not behaviour.coverage:
        yield "They could not be run, so nothing is known of their behaviour:"
        yield f"  {printable(behaviour.obstacle or '')}"
        return
    reach = (
        f"{c.reached} of {c.branches} in {name}"
        for c, name in zip(behaviour.coverage, names, strict=True)
    )
    yield f"They agreed on {behaviour.agreed} of {plural(behaviour.inputs, 'input')}."
    yield f"Branches reached: {', '.join(reach)}."
    if not (difference := behaviour.difference):
        yield "No difference was found, which does not prove that there is none."
        return
    yield f"They differ on the input {difference.input!a}:"
    for name, answer in zip(names, (difference.first, difference.second), strict=True):
        ending = f"status {answer.status}" if answer.outcome == "finished" else answer.outcome
        yield f"  {name} printed {answer.stdout!a} and ended with {ending}"
