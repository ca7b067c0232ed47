"""Compares architectures for the default model, on a labelled C corpus alone.

python benchmarks/choose_model.py CORPUS

Each is trained on three quarters of the problems, and scored on pools drawn from the rest.
"""

import random
from collections import defaultdict
from pathlib import Path

import click
import numpy as np
from judging import read_rows

import cognir
from cognir.clones.similarity import Pool
from cognir.ml import bag
from cognir.ml.bag_training import Recipe, by_problem, fit
from cognir.ml.metrics import map_at_r

PROGRAMS_A_PROBLEM, LONGEST, POOLS, PROBLEMS_A_POOL = 40, 1500, 12, 90
RECIPES = {
    "random vectors, weighted by rarity": Recipe(steps=1, vector_rate=0, weight_rate=0),
    "random vectors, learned weights": Recipe(vector_rate=0),
    "learned vectors (the default)": Recipe(),
    "learned vectors, 128 wide": Recipe(width=128),
    "learned vectors and a hidden layer": Recipe(hidden=512),
}


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
def main(corpus: Path) -> None:
    codes = defaultdict(list)
    for row in read_rows(corpus):
        codes[row["label"]].append(row["code"])
    rng, problems = random.Random(0), list(codes.values())
    rng.shuffle(problems)
    cut = len(problems) // 4
    training = by_problem(
        (label, bag.read(cognir.parse_text(code, "c")))
        for label, problem in enumerate(problems[cut:])
        for code in problem[:PROGRAMS_A_PROBLEM]
    )
    short = ([code for code in problem if len(code) <= LONGEST] for problem in problems[:cut])
    held_out = [
        [bag.read(cognir.parse_text(c, "c")) for c in p[:PROGRAMS_A_PROBLEM]]
        for p in short
        if len(p) > 2
    ]
    pools = [
        [
            features
            for problem in rng.sample(held_out, PROBLEMS_A_POOL)
            for features in rng.sample(problem, 3)
        ]
        for _ in range(POOLS)
    ]
    labels = np.arange(3 * PROBLEMS_A_POOL) // 3
    untrained = np.mean([map_at_r(Pool(pool).scores(pool), labels) for pool in pools])
    print(f"{untrained:.1f}  TF-IDF of the same features")
    for name, recipe in RECIPES.items():
        vectors = map(bag.BagModel(fit(training, recipe, seed=0), 0).embed, pools)
        print(f"{np.mean([map_at_r(v @ v.T, labels) for v in vectors]):.1f}  {name}")


if __name__ == "__main__":
    main()
