"""The index of short sequences of statements, which says what is worth comparing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cognir.clones.statements import Step

# A seed that is in more places than this pairs each with the next few, so that work stays linear.
_ALL_PAIRS_UP_TO = 8
_NEIGHBOURS = 2
_SEED_BITS = (1 << 62) - 1


class Hit(NamedTuple):
    """Two places that start alike. The rarer the seed, the greater the weight."""

    left: int
    right: int
    weight: float


def seeds_of(steps: Sequence[Step]) -> Iterator[tuple[int, int]]:
    """Each seed, and where it starts. The less a key tells, the more statements it takes."""
    keys = [step.keys for step in steps]
    for at, step in enumerate(steps):
        if step.telling or len(step.names) > 1:
            yield step.keys.typed, at
            yield step.keys.worded, at
    for at, (one, two) in enumerate(pairwise(keys)):
        yield (one.valued << 30 ^ two.valued) & _SEED_BITS, at
    for at, (one, two, three) in enumerate(zip(keys, keys[1:], keys[2:], strict=False)):
        yield (one.shape << 30 ^ two.shape << 15 ^ three.shape) & _SEED_BITS, at


def find_hits(bodies: Sequence[Sequence[Step]]) -> Iterator[Hit]:
    """Places count the steps of all the bodies, laid end to end."""
    places = defaultdict(list)
    following: list[int] = []
    for steps in bodies:
        for seed, at in seeds_of(steps):
            places[seed].append(len(following) + at)
        following += (step.keys.valued for step in steps)
    for found in places.values():
        if len(found) < 2:
            continue
        reach, weight = len(found), (len(found) - 1) ** -0.5
        if len(found) > _ALL_PAIRS_UP_TO:
            # Sorted by what follows, as suffixes are, so that the neighbours are the likeliest.
            found.sort(key=lambda at: following[at : at + 8])
            reach = _NEIGHBOURS
        for position, one in enumerate(found, 1):
            for other in found[position : position + reach]:
                yield Hit(one, other, weight) if one < other else Hit(other, one, weight)
