"""Fits the weights that join the kinds of evidence, on a labelled C corpus alone.

python benchmarks/fit_fusion.py CORPUS

A model is trained on half of the problems. Pools of short programs are drawn from the rest, so that
the learned signal is as weak as it is on new problems. The weights go to clones/fusion.json.
"""

import json
import random
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import Any

import click
import numpy as np
from judging import read_rows
from scipy.optimize import minimize
from scipy.special import expit

import cognir
from cognir.clones import fusion
from cognir.clones.evidence import Evidence
from cognir.ml import bag
from cognir.ml.bag_training import train_bag
from cognir.ranking import Search

LONGEST, TRAINING_PROGRAMS = 1000, 20
TRIPLES, SINGLES = 60, 90
PENALTY = 0.02

Pair = tuple[dict[str, float], bool]


def pairs_of(rows: list[dict[str, Any]], model: Path) -> list[Pair]:
    path = model / "pool.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    search = Search(path, None, Evidence(model=model), {"language": "c"})
    found = search.answers(search.queries, count=len(rows))
    return [
        (match.signals, search.pool[match.position].label == query.label)
        for query, answers in zip(search.queries, found, strict=True)
        for match in answers.matches
    ]


def fit(pairs: list[Pair], names: list[str]) -> dict[str, float]:
    """Logistic regression in which no evidence counts against a pair."""
    usable = [pair for pair in pairs if all(name in pair[0] for name in names)]
    inputs = np.array([[1, *(signals[name] for name in names)] for signals, _ in usable])
    truth = np.array([is_clone for _, is_clone in usable])

    def loss(weights: Any) -> tuple[float, Any]:
        odds = inputs @ weights
        value = (np.logaddexp(0, odds) - truth * odds).sum() + PENALTY * (weights[1:] ** 2).sum()
        return value, inputs.T @ (expit(odds) - truth) + 2 * PENALTY * np.append(0, weights[1:])

    bounds = [(None, None), *[(0, None)] * len(names)]
    weights = minimize(loss, np.zeros(len(names) + 1), jac=True, bounds=bounds).x
    return dict(zip(["bias", *names], weights.round(3).tolist(), strict=True))


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--pools", default=6)
def main(corpus: Path, pools: int) -> None:
    by_label = defaultdict(list)
    for row in read_rows(corpus):
        by_label[row["label"]].append(row)
    rng, problems = random.Random(0), list(by_label.values())
    rng.shuffle(problems)
    training = [row for rows in problems[::2] for row in rows[:TRAINING_PROGRAMS]]
    short = [[row for row in rows if len(row["code"]) <= LONGEST] for rows in problems[1::2]]
    short = [rows for rows in short if len(rows) >= 3]
    pairs: list[Pair] = []
    with tempfile.TemporaryDirectory() as folder:
        train_bag(
            [(r["label"], bag.read(cognir.parse_text(r["code"], "c"))) for r in training],
            Path(folder),
        )
        for _ in range(pools):
            chosen = enumerate(rng.sample(short, TRIPLES + SINGLES))
            rows = [
                row
                for number, rows in chosen
                for row in rng.sample(rows, 3 if number < TRIPLES else 1)
            ]
            pairs += pairs_of(rows, Path(folder))
    models = {}
    for choice in product(*[([], [name]) for name in fusion.SIGNALS[:3]], ([], fusion.SIGNALS[3:])):
        names = [name for part in choice for name in part]
        models[" ".join(names)] = fit(pairs, names)
    # Alone, a model is to be judged at its own threshold.
    models["learned"]["bias"] = 0.0
    fusion.WEIGHTS.write_text(json.dumps(models, indent=1) + "\n")
    print(f"fitted on {len(pairs):,} pairs:", models[" ".join(fusion.SIGNALS)])


if __name__ == "__main__":
    main()
