"""Chooses the weights of the structure features, on a labelled C corpus alone.

python benchmarks/fit_structure.py CORPUS

The problems are split in two. Weights are fitted on pools of short programs drawn from one half,
and scored on pools drawn from the other.
"""

import random
from collections import defaultdict
from pathlib import Path

import click
import numpy as np
from judging import read_rows
from numpy.typing import NDArray

import cognir
from cognir.backends.features import FAMILY_WEIGHTS, Features, structure_features
from cognir.clones.similarity import Pool
from cognir.ml.metrics import average_precision_at_r

PROBLEMS_A_POOL, PROGRAMS_A_PROBLEM, POOLS, LONGEST = 90, 3, 20, 1500
CHOICES = (0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0)

Matrix = NDArray[np.float32]


def family_scores(members: list[Features]) -> Matrix:
    """For each family alone, every member's score against every other."""
    alone = np.eye(len(FAMILY_WEIGHTS))
    return np.array([Pool(members, list(weights)).scores(members) for weights in alone])


def draw_pools(problems: list[list[str]], rng: random.Random) -> list[Matrix]:
    pools = []
    for _ in range(POOLS):
        chosen = rng.sample(problems, min(PROBLEMS_A_POOL, len(problems)))
        codes = [code for problem in chosen for code in rng.sample(problem, PROGRAMS_A_PROBLEM)]
        pools.append(family_scores([structure_features(cognir.parse_text(c, "c")) for c in codes]))
    return pools


def mean_precision(pools: list[Matrix], weights: list[float]) -> float:
    precisions, clones = [], PROGRAMS_A_PROBLEM - 1
    for pool in pools:
        scores = np.tensordot(weights, pool, 1)
        np.fill_diagonal(scores, -1)
        labels = np.arange(len(scores)) // PROGRAMS_A_PROBLEM
        hits = labels[np.argpartition(-scores, range(clones))[:, :clones]] == labels[:, None]
        precisions += [average_precision_at_r(row, clones) for row in hits.tolist()]
    return 100 * float(np.mean(precisions))


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
def main(corpus: Path) -> None:
    by_label = defaultdict(set)
    for row in read_rows(corpus):
        if len(row["code"]) <= LONGEST:
            by_label[row["label"]].add(row["code"])
    problems = [sorted(codes) for codes in by_label.values() if len(codes) >= PROGRAMS_A_PROBLEM]
    rng = random.Random(0)
    rng.shuffle(problems)
    fitting, held_out = draw_pools(problems[::2], rng), draw_pools(problems[1::2], rng)
    weights = [1.0] * len(FAMILY_WEIGHTS)
    print(f"equal weights, held out: MAP@2 {mean_precision(held_out, weights):.1f}")
    for family in [*range(len(weights))] * 2:
        trials = ([*weights[:family], choice, *weights[family + 1 :]] for choice in CHOICES)
        weights = max(trials, key=lambda trial: mean_precision(fitting, trial))
    print(f"fitted weights, held out: MAP@2 {mean_precision(held_out, weights):.1f}")
    print(dict(zip(FAMILY_WEIGHTS, weights, strict=True)))


if __name__ == "__main__":
    main()
