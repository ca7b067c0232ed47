"""Training the default model, by in-batch contrast between programs of one problem."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from torch.nn import functional
from tqdm import trange

from cognir.backends.features import Features
from cognir.metamodel.diagnostics import CognirError
from cognir.ml.bag import FAMILIES, WEIGHTS, BagModel, Batch, Keys, joined, make_batch, rows_of
from cognir.ml.metrics import best_threshold, map_at_r
from cognir.ml.models import DEFAULT_MODEL, load_model, write_manifest
from cognir.ml.splits import HELD_OUT

Problems = list[list[Features]]

_FEWEST_PROBLEMS = 4
_MOST_HELD_OUT = 500
_PROGRAMS_A_PROBLEM = 3
_POOL = 270
# As in such a pool. Among a few problems clones are common, which would set the threshold too low.
_OTHERS_A_CLONE = (_POOL - _PROGRAMS_A_PROBLEM) / (_PROGRAMS_A_PROBLEM - 1)


@dataclass(slots=True, frozen=True)
class Recipe:
    """The defaults were chosen by benchmarks/choose_model.py.

    A feature gets a vector of its own if programs of `least_problems` problems have it. With
    `hidden` units, a residual layer follows the pooling. One that goes on `from_built_in` keeps
    that model's features, and needs its `width` and `spare_rows`.
    """

    width: int = 384
    hidden: int = 0
    least_problems: int = 3
    most_features: int = 16_000
    spare_rows: int = 1024
    steps: int = 250
    problems_a_step: int = 256
    vector_rate: float = 0.07
    weight_rate: float = 0.02
    dropout: float = 0.2
    temperature: float = 0.07
    from_built_in: bool = False


RECIPES = {"default": Recipe(from_built_in=True, steps=100, vector_rate=0.02), "scratch": Recipe()}


class _Network(torch.nn.Module):
    def __init__(self, rarity: NDArray[np.float64], recipe: Recipe) -> None:
        super().__init__()
        self.known, self.dropout = len(rarity), recipe.dropout
        rows = self.known + FAMILIES * recipe.spare_rows
        self.vectors = torch.nn.Parameter(torch.randn(rows, recipe.width))
        # A weight for each known feature, at first its rarity, and one for each family's rest.
        first_weights = np.log(np.concatenate([rarity, np.full(FAMILIES, rarity.max())]))
        self.log_weights = torch.nn.Parameter(torch.tensor(first_weights, dtype=torch.float32))
        spare_families = torch.arange(FAMILIES).repeat_interleave(recipe.spare_rows)
        self.weight_of_row = torch.cat([torch.arange(self.known), self.known + spare_families])
        self.shares = torch.nn.Parameter(torch.ones(FAMILIES))
        self.layers = torch.nn.ParameterDict()
        if recipe.hidden:
            self.layers["inner"] = torch.randn(recipe.hidden, recipe.width) / recipe.width**0.5
            self.layers["outer"] = torch.zeros(recipe.width, recipe.hidden)

    def start_from(self, tensors: dict[str, NDArray[Any]], vocabulary: Keys) -> None:
        """Give the vectors that this model does. A feature new to it begins as its spare row."""
        theirs, total = tensors["vocabulary"], len(tensors["vectors"])
        known = rows_of(vocabulary, theirs, (total - len(theirs)) // FAMILIES)
        rows = np.concatenate([known, np.arange(len(theirs), total)])
        table = torch.from_numpy(tensors["vectors"][rows] * tensors["scales"][rows, None])
        sizes = table.square().mean(1).sqrt()
        weights = torch.cat([sizes[: self.known], sizes[self.known :].view(FAMILIES, -1).mean(1)])
        self.vectors.data = table / weights[self.weight_of_row, None]
        self.log_weights.data, self.shares.data = weights.log(), torch.tensor(tensors["shares"])

    def forward(self, batch: Batch) -> torch.Tensor:
        rows, starts = torch.from_numpy(batch.rows), torch.from_numpy(batch.starts)
        weights = (
            torch.from_numpy(batch.strengths) * self.log_weights[self.weight_of_row[rows]].exp()
        )
        weights = functional.dropout(weights, self.dropout)
        pooled = functional.embedding_bag(
            rows, self.vectors, starts, mode="sum", per_sample_weights=weights
        )
        families = functional.normalize(pooled).reshape(-1, FAMILIES, pooled.shape[1])
        result = torch.einsum("pfw,f->pw", families, self.shares)
        if self.layers:
            result = result + (result @ self.layers["inner"].T).relu() @ self.layers["outer"].T
        return functional.normalize(result)

    def tensors(self) -> dict[str, NDArray[Any]]:
        with torch.no_grad():
            steps = self.vectors.abs().amax(dim=1) / 127
            parts = {
                "vectors": (self.vectors / steps[:, None]).round().to(torch.int8),
                "scales": steps * self.log_weights[self.weight_of_row].exp(),
                "shares": self.shares,
                **self.layers,
            }
        return {name: part.detach().numpy() for name, part in parts.items()}


def _vocabulary(problems: Problems, recipe: Recipe) -> tuple[Keys, NDArray[np.float64]]:
    """The commonest features, in order of key, and how rare each is among problems."""
    keys, spread = np.unique(
        np.concatenate([np.unique(joined(p)[0]) for p in problems]), return_counts=True
    )
    commonest = np.argsort(-spread, kind="stable")[: recipe.most_features]
    kept = np.sort(commonest[spread[commonest] >= min(recipe.least_problems, spread.max())])
    return keys[kept], np.log((len(problems) + 1) / (spread[kept] + 0.5)) + 0.5


def _untrained(problems: Problems, recipe: Recipe) -> tuple[Keys, _Network]:
    vocabulary, rarity = _vocabulary(problems, recipe)
    if not recipe.from_built_in:
        return vocabulary, _Network(rarity, recipe)
    built_in = load_file(DEFAULT_MODEL / WEIGHTS)
    vocabulary = np.union1d(vocabulary, built_in["vocabulary"])
    network = _Network(np.ones(len(vocabulary)), recipe)
    network.start_from(built_in, vocabulary)
    return vocabulary, network


def fit(
    problems: Problems, recipe: Recipe, seed: int, progress: bool = False
) -> dict[str, NDArray[Any]]:
    """The tensors of a model trained on problems that each have two programs or more."""
    torch.manual_seed(seed)
    rng, (vocabulary, network) = random.Random(seed), _untrained(problems, recipe)
    optimizer = torch.optim.Adam(
        [
            {"params": [network.vectors], "lr": recipe.vector_rate},
            {"params": [network.log_weights, network.shares], "lr": recipe.weight_rate},
            {"params": list(network.layers.values()), "lr": 1e-3},
        ],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, recipe.steps)
    for _ in trange(recipe.steps, unit=" steps", leave=False, disable=None if progress else True):
        chosen = rng.sample(problems, min(recipe.problems_a_step, len(problems)))
        bags = [bag for problem in chosen for bag in rng.sample(problem, 2)]
        vectors = network(make_batch(bags, vocabulary, recipe.spare_rows))
        scores = (vectors @ vectors.T / recipe.temperature).fill_diagonal_(-torch.inf)
        optimizer.zero_grad()
        torch.autograd.backward(functional.cross_entropy(scores, torch.arange(len(bags)) ^ 1))
        if network.vectors.grad is not None:
            network.vectors.grad[network.known :] = 0  # the spare rows stay random
        optimizer.step()
        schedule.step()
    return network.tensors() | {"vocabulary": vocabulary}


def by_problem(programs: Iterable[tuple[Hashable, Features]]) -> Problems:
    """Programs with equal features count once, and a problem needs two."""
    groups: dict[Hashable, dict[bytes, Features]] = defaultdict(dict)
    for label, bag in programs:
        groups[label][bag.keys.tobytes()] = bag
    return [list(group.values()) for group in groups.values() if len(group) > 1]


@dataclass(slots=True)
class Outcome:
    """What was trained on, and two models' MAP@R on the problems that were held out."""

    programs: int
    problems: int
    held_out: int
    score: float
    built_in_score: float

    def __str__(self) -> str:
        return (
            f"trained on {self.programs:,} programs of {self.problems:,} problems\n"
            f"MAP@R on {self.held_out:,} other problems: {self.score:.1f},"
            f" where the built-in model has {self.built_in_score:.1f}"
        )


def train_bag(
    programs: Sequence[tuple[Hashable, Features]],
    folder: Path,
    recipe: Recipe = Recipe(),
    seed: int = 0,
    progress: bool = False,
) -> Outcome:
    """Writes a model to the folder. Some problems are held out, to set its threshold."""
    problems = by_problem(programs)
    if len(problems) < _FEWEST_PROBLEMS:
        raise CognirError(
            f"training needs {_FEWEST_PROBLEMS} labels that each have two C programs that differ,"
            f" and has {len(problems)}"
        )
    random.Random(seed).shuffle(problems)
    count = min(max(round(len(problems) * HELD_OUT), 2), _MOST_HELD_OUT)
    tensors = fit(problems[count:], recipe, seed, progress)

    each = max(_PROGRAMS_A_PROBLEM, _POOL // count)
    held_out = [problem[:each] for problem in problems[:count]]
    labels = np.repeat(np.arange(count), [len(problem) for problem in held_out])
    bags = [bag for problem in held_out for bag in problem]
    ours, built_in = (model.embed(bags) for model in (BagModel(tensors, 0), load_model()))
    scores, pairs = ours @ ours.T, np.triu_indices(len(labels), 1)
    threshold = best_threshold(scores[pairs], (labels[:, None] == labels)[pairs], _OTHERS_A_CLONE)

    (folder / WEIGHTS).write_bytes(save(tensors))
    trained_on = {"problems": len(problems) - count, "programs": sum(map(len, problems[count:]))}
    write_manifest(
        folder, "bag", threshold=round(threshold, 4), recipe=asdict(recipe), trained_on=trained_on
    )
    return Outcome(
        **trained_on,
        held_out=count,
        score=map_at_r(scores, labels),
        built_in_score=map_at_r(built_in @ built_in.T, labels),
    )
