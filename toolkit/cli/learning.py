"""The commands that split a corpus, train on it, and compare models."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

import cognir
from cognir.cli import options
from cognir.cli.command import Option, command
from cognir.cli.console import emit, reporting, tell
from cognir.ml.recipes import BAG_PRESETS, CHOICES, MAX_TOKENS, MINIMUMS, PRESETS, UNIXCODER, flag
from cognir.ml.splits import HELD_OUT

_ABOVE_ZERO = click.FloatRange(0, min_open=True)
_CHOICE_MEANINGS = {
    "input": "What the encoder reads of a program. [the preset's]",
    "loss": "What it learns from. [the preset's]",
    "precision": "bf16 mixes in bfloat16, in training and afterwards. [fp32]",
}
_COUNT_MEANINGS = {
    "max_tokens": f"The longest window, if the encoder takes as many. [{MAX_TOKENS}]",
    "batch_size": "Pairs in a step, in each process. [the preset's]",
    "validate_every": "Steps between validations. [1000]",
    "validation_size": "The most programs to validate on. [2000]",
}

_folder_option = click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="Write to this folder, whole or not at all.",
)
_recipe_option = partial(click.option, cls=Option, section="Training a transformer")
_recipe_options = options.stack(
    _recipe_option(
        "--encoder",
        metavar="NAME",
        help=f"The transformer to start from: a hub name or a folder. [{UNIXCODER}]",
    ),
    *(
        _recipe_option(flag(name), type=click.Choice(CHOICES[name]), help=meaning)
        for name, meaning in _CHOICE_MEANINGS.items()
    ),
    _recipe_option(
        "--whole/--truncate",
        default=None,
        help="Read all of a long program, or one window. [the preset's]",
    ),
    _recipe_option(
        "--only-short", is_flag=True, default=None, help="Train on what fits one window."
    ),
    *(
        _recipe_option(
            flag(name), type=click.IntRange(min=MINIMUMS[name]), metavar="N", help=meaning
        )
        for name, meaning in _COUNT_MEANINGS.items()
    ),
    _recipe_option("--epochs", type=_ABOVE_ZERO, metavar="N", help="Pairs for each program. [2]"),
    _recipe_option(
        "--learning-rate",
        type=_ABOVE_ZERO,
        metavar="RATE",
        help="The rate at its peak. [the preset's]",
    ),
    _recipe_option(
        "--dropout",
        type=click.FloatRange(0, 1, max_open=True),
        metavar="P",
        help="The share that is dropped. 0 is much faster on a CPU. [the encoder's]",
    ),
)


def _share_option(name: str) -> Callable[[options.Command], options.Command]:
    meaning = f"The {name} set's share of the C problems. [{HELD_OUT}]"
    share = click.FloatRange(0, 1)
    return click.option(flag(name), type=share, default=HELD_OUT, metavar="SHARE", help=meaning)


@command
@options.paths_argument
@_folder_option
@options.seed_option
@_share_option("validation")
@_share_option("test")
@click.option(
    "--problems", type=options.COUNT, metavar="N", help="Use only this many C problems. [all]"
)
@click.option(
    "-r",
    type=options.COUNT,
    metavar="R",
    help="Test on R + 1 programs of each C problem. [the paper's]",
)
@options.limit_option("max_tokens", MAX_TOKENS, "The longest SBT in the short sets.")
@click.option("--tokenizer", metavar="NAME", help="Count token ids, by this hub name or folder.")
@options.batch_options
def split(paths: tuple[Path, ...], output: Path, **settings: Any) -> None:
    """Divide a labelled corpus by problem into training, validation and test sets.

    COBOL is only ever tested on.

    \b
    cognir split Project_CodeNet/ -o sets/
    cognir split corpus.jsonl --validation 0 --test 1 -r 4 -o sample/
    """
    from cognir.labelled import describe_left_out

    with reporting() as report:
        done = cognir.split(paths, output, progress=True, report=report, **settings)
        for name, sizes in done.sets.items():
            tell(f"{name}: " + ", ".join(f"{what} {count:,}" for what, count in sizes.items()))
        if done.left_out:
            tell(describe_left_out(done.left_out))


@command
@options.paths_argument
@_folder_option
@click.option(
    "--preset",
    type=click.Choice([*BAG_PRESETS, *PRESETS]),
    help="The first two train the small model that cognir ships, and take only --steps and --seed."
    " The rest train a transformer, and source to vanilla are the paper's."
    " [default, or with --encoder, contrastive]",
)
@click.option(
    "--steps",
    type=click.IntRange(min=MINIMUMS["steps"]),
    metavar="N",
    help="Train for this many steps, whatever --epochs is. [the preset's]",
)
@_recipe_options
@options.seed_option
@click.option("--restart", is_flag=True, help="Drop an unfinished training, and do not resume it.")
@options.batch_options
def train(paths: tuple[Path, ...], output: Path, **settings: Any) -> None:
    """Train a model on the C programs of a split or a labelled corpus.

    A corpus may be what `export --code` wrote, or a folder with a folder for each problem. By
    default the built-in model is trained further, which takes seconds on a CPU. If a transformer's
    training is stopped, the same command resumes it.

    \b
    cognir train corpus.jsonl -o model
    cognir train problems/ --encoder FacebookAI/roberta-base -o model
    cognir train sets/ --preset sbt -o models/sbt
    """
    with reporting() as report:
        cognir.train(paths, output, tell=tell, progress=True, report=report, **settings)


@command
@click.argument("corpora", metavar="CORPUS...", nargs=-1, type=options.PATH)
@click.option(
    "--cross",
    type=(options.PATH, options.PATH),
    multiple=True,
    metavar="QUERIES POOL",
    help="Add a column in which one corpus searches another.",
)
@click.option(
    "--model",
    "models",
    type=options.PATH,
    multiple=True,
    metavar="DIRECTORY",
    help="Add a row for this model.",
)
@click.option(
    "--untuned", multiple=True, metavar="NAME", help="Add a row for this encoder, as published."
)
@options.format_option("text", "json")
@options.output_option
@options.batch_options
def results(
    corpora: tuple[Path, ...],
    cross: tuple[tuple[Path, Path], ...],
    output: Path | None,
    format: str,
    **settings: Any,
) -> None:
    """Print the paper's table: the MAP@R of each model on each corpus, below that of chance.

    A split stands for its test sets.

    \b
    cognir results sets/ --untuned microsoft/unixcoder-base --model models/sbt
    cognir results cobol.jsonl --cross cobol.jsonl c.jsonl --model models/sbt
    """
    if not (corpora or cross) or not (settings["models"] or settings["untuned"]):
        raise click.UsageError("Give a CORPUS or --cross, and a --model or --untuned.")
    with reporting() as report:
        table = cognir.results([*corpora, *cross], progress=True, report=report, **settings)
        text = json.dumps(asdict(table)) if format == "json" else str(table)
        emit([text], output)
