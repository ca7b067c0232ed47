"""The commands that rank a corpus by likeness, and score that ranking."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import cognir
from cognir.cli import options
from cognir.cli.command import command
from cognir.cli.console import emit, reporting
from cognir.clones.kinds import KINDS
from cognir.metamodel.diagnostics import plural


def _evidence(_: click.Context, __: click.Parameter, given: str) -> list[str]:
    kinds = [kind.strip().lower() for kind in given.split(",")]
    if unknown := set(kinds) - set(KINDS):
        raise click.BadParameter(f"`{min(unknown)}` is not one of {', '.join(KINDS)}")
    return kinds


evidence_options = options.stack(
    click.option(
        "--evidence",
        default=",".join(KINDS),
        callback=_evidence,
        metavar="KINDS",
        help=f"A comma list of the kinds of evidence to use. [{','.join(KINDS)}]",
    ),
    click.option(
        "--model",
        type=options.EXISTING_FOLDER,
        help="The model for learned evidence, in place of the built-in one.",
    ),
)
_ranking_options = options.stack(
    click.argument("corpus", type=options.PATH),
    click.option(
        "--against",
        type=options.PATH,
        metavar="CORPUS",
        help="Search this corpus for the clones, and not CORPUS itself.",
    ),
    evidence_options,
    options.output_option,
)


@command
@_ranking_options
@click.option("--top", type=options.COUNT, default=10, metavar="K", help="Answers for each. [10]")
@options.batch_options
def rank(corpus: Path, against: Path | None, output: Path | None, **settings: Any) -> None:
    """List each program's likeliest clones, as CodeXGLUE predictions.

    \b
    cognir rank corpus.jsonl --top 2 -o predictions.jsonl
    cognir rank cobol/ --against c/ --top 1
    """
    with reporting() as report:
        rankings = cognir.rank(corpus, against, progress=True, report=report, **settings)
        rows = (json.dumps(asdict(ranking)) for ranking in rankings)
        emit(rows, output)


@command
@_ranking_options
@options.format_option("text", "json")
@options.batch_options
def evaluate(
    corpus: Path, against: Path | None, output: Path | None, format: str, **settings: Any
) -> None:
    """Score the ranking of a labelled corpus by MAP@R.

    A program with no clone stays in the pool and is not scored.

    \b
    cognir evaluate corpus.jsonl
    cognir evaluate cobol.jsonl --against c.jsonl --format json
    """
    with reporting() as report:
        score = cognir.evaluate(corpus, against, progress=True, report=report, **settings)
        low, high = score.interval
        text = (
            f"MAP@R {score.map_at_r:.2f}"
            f" (95% interval {low:.1f} to {high:.1f};"
            f" a random order gets {score.random_map_at_r:.2f})\n"
            f"pair F1 {score.pair_f1:.2f}\n"
            f"{plural(score.queries, 'program')} scored, in a pool of {score.pool:,}"
        )
        line = json.dumps(asdict(score)) if format == "json" else text
        emit([line], output)
