"""Dividing labelled programs by problem, and drawing samples and pairs from them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count
from random import Random
from statistics import median_high
from typing import TypeVar

Item = TypeVar("Item")
Problems = dict[str, list[Item]]
"""The programs of each problem. Those of one problem are clones."""

HELD_OUT = 0.1


def by_problem(programs: Iterable[tuple[str, Item]]) -> Problems[Item]:
    """Without the problems that have one program, for those give no pair of clones."""
    problems: Problems[Item] = {}
    for label, program in programs:
        problems.setdefault(label, []).append(program)
    return {label: problems[label] for label in sorted(problems) if len(problems[label]) > 1}


def divide(
    problems: Problems[Item],
    seed: int,
    *,
    validation: float,
    test: float = 0,
    r: int = 1,
    reserved: Collection[str] = (),
) -> tuple[Problems[Item], Problems[Item], Problems[Item]]:
    """Training, validation and test sets with no problem in common. The sizes are shares.

    The test set takes all the `reserved` problems, then those with more than `r` programs first.
    """

    def share(fraction: float) -> int:
        # It takes two problems to make a pair that is not a clone.
        return max(2, round(fraction * len(problems))) if fraction else 0

    labels = _shuffled(problems, seed)
    likeliest = sorted(labels, key=lambda label: (label not in reserved, len(problems[label]) <= r))
    tested = {*likeliest[: share(test)], *reserved}
    rest = [label for label in labels if label not in tested]
    cut = share(validation)
    return (
        {label: problems[label] for label in sorted(rest[cut:])},
        {label: problems[label] for label in sorted(rest[:cut])},
        {label: problems[label] for label in problems if label in tested},
    )


def some_problems(problems: Problems[Item], most: int | None, seed: int) -> Problems[Item]:
    return {label: problems[label] for label in sorted(_shuffled(problems, seed)[:most])}


def _shuffled(labels: Iterable[str], seed: int) -> list[str]:
    return sorted(labels, key=lambda label: Random(f"{seed} {label}").random())


def fitting_r(problems: Problems[Item], most: int) -> int:
    """The largest R, up to `most`, for which half of the problems have R + 1 programs."""
    return min(most, median_high(map(len, problems.values())) - 1) if problems else most


def sample_for_map(problems: Problems[Item], r: int, seed: int) -> Problems[Item]:
    """R + 1 programs of each problem that has as many."""
    return {
        label: Random(f"{seed} {label}").sample(programs, r + 1)
        for label, programs in problems.items()
        if len(programs) > r
    }


def draw_pairs(
    problems: Mapping[str, Sequence[Item]], random: Random
) -> Iterator[tuple[Item, Item, bool]]:
    """Pairs without end, by turns clones and not. Each problem is as likely as any other."""
    groups = list(problems.values())
    for turn in count(random.randrange(2)):
        if turn % 2:
            first, second = (random.choice(group) for group in random.sample(groups, 2))
        else:
            first, second = random.sample(random.choice(groups), 2)
        yield first, second, not turn % 2


def draw_clones(
    problems: Mapping[str, Sequence[Item]], most: int, random: Random
) -> list[tuple[Item, Item, bool]]:
    """A pair of clones from each of up to `most` problems, so that no two pairs are clones."""
    groups = random.sample(list(problems.values()), min(most, len(problems)))
    drawn = (random.sample(group, 2) for group in groups)
    return [(first, second, True) for first, second in drawn]
