"""Lining up the statements of two pieces of code."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from operator import eq
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from cognir.clones.statements import Keys, Step, StepReader
from cognir.metamodel.headroom import headroom
from cognir.metamodel.nodes import Function
from cognir.metamodel.source import Location, SourceFile
from cognir.metamodel.unit import CompilationUnit

Link = tuple[int, int]
"""The positions of two statements that stand for each other."""

_LEVELS = len(Keys._fields)
_MOST_CELLS = 16_000_000  # pairs of statements in one table, which then takes 50 MB


class Relation(StrEnum):
    SAME = "same"
    RENAMED = "renamed"  # only names differ, and each as it does elsewhere
    DIFFERENT = "different"


class Row(NamedTuple):
    """Positions in the two lists of steps. A statement that one side lacks is `DIFFERENT`."""

    left: int | None
    right: int | None
    relation: Relation


@dataclass(slots=True, frozen=True)
class Excerpt:
    """A simple statement, or the head of a branch or a loop."""

    location: Location
    text: str


@dataclass(slots=True, frozen=True)
class AlignedPair:
    left: Excerpt | None
    right: Excerpt | None
    relation: Relation


@headroom()
def align_units(left: CompilationUnit, right: CompilationUnit) -> list[AlignedPair]:
    """The statements in two programs' own files, side by side. Each is there once, in order."""
    steps = _steps_of(left), _steps_of(right)
    files = left.sources.files[0], right.sources.files[0]
    return [
        AlignedPair(
            None if row.left is None else _excerpt(files[0], steps[0][row.left]),
            None if row.right is None else _excerpt(files[1], steps[1][row.right]),
            row.relation,
        )
        for row in Alignment(*steps).rows()
    ]


def _steps_of(unit: CompilationUnit) -> list[Step]:
    reader = StepReader(unit.sources.files[0])
    for function in unit.ast.body:
        if type(function) is Function:
            reader.read(function.body)
    return [step for step in reader.steps if not step.only_declares]


def _excerpt(file: SourceFile, step: Step) -> Excerpt:
    location = Location(file.path, *file.position(step.start), *file.position(step.end))
    return Excerpt(location, "else" if step.is_else else file.text[step.start : step.end])


class Alignment:
    """`links` pairs statements of one role, in order. `renaming` takes left names to right ones."""

    def __init__(self, left: Sequence[Step], right: Sequence[Step]) -> None:
        self.left, self.right = left, right
        self.links = list(_link(left, right))
        self.renaming = self._likeliest_renaming()

    def _likeliest_renaming(self) -> dict[str, str]:
        """One to one. The names that face each other most often go first, then equal ones."""
        facing: list[tuple[str, str]] = []
        for i, j in self.links:
            one, other = self.left[i], self.right[j]
            if one.keys.shape == other.keys.shape:
                facing += zip(one.names, other.names, strict=False)
        renaming: dict[str, str] = {}
        taken = set()
        for (old, new), _ in sorted(Counter(facing).items(), key=_strongest_first):
            if old not in renaming and new not in taken:
                renaming[old] = new
                taken.add(new)
        return renaming

    def relation(self, one: Step, other: Step) -> Relation:
        if one.keys.worded == other.keys.worded:
            return Relation.SAME
        if one.keys.valued == other.keys.valued and self.names_agree(one, other):
            return Relation.RENAMED
        return Relation.DIFFERENT

    def names_agree(self, one: Step, other: Step) -> bool:
        """The same names in another order are no renaming: `a = b` is the reverse of `b = a`."""
        if one.names != other.names and set(one.names) == set(other.names):
            return False
        return all(map(eq, map(self.renaming.get, one.names), other.names))

    def rows(self) -> list[Row]:
        rows: list[Row] = []
        done_left = done_right = 0
        shift = None
        for i, j in [*self.links, (len(self.left), len(self.right))]:
            rows += (Row(k, None, Relation.DIFFERENT) for k in range(done_left, i))
            rows += (Row(None, k, Relation.DIFFERENT) for k in range(done_right, j))
            if i < len(self.left):
                one, other = self.left[i], self.right[j]
                # With no statement added or lost before it, a change of depth is its own.
                follows = shift is not None and (i, j) == (done_left, done_right)
                is_shifted = follows and 0 != one.depth - other.depth != shift
                rows.append(
                    Row(i, j, Relation.DIFFERENT if is_shifted else self.relation(one, other))
                )
                shift = one.depth - other.depth
            done_left, done_right = i + 1, j + 1
        return rows


def _strongest_first(item: tuple[tuple[str, str], int]) -> tuple[int, bool]:
    (old, new), count = item
    return -count, old != new


def _link(left: Sequence[Step], right: Sequence[Step]) -> Iterator[Link]:
    """The pairing that keeps both orders and makes the most keys agree."""
    if len(left) == len(right) and all(
        one.keys.typed == other.keys.typed for one, other in zip(left, right, strict=True)
    ):
        yield from ((i, i) for i in range(len(left)))
    elif len(left) * len(right) > _MOST_CELLS:
        i, j = _anchor(left, right)
        yield from _link(left[:i], right[:j])
        yield from ((i + a, j + b) for a, b in _link(left[i:], right[j:]))
    else:
        yield from _one_to_one(left, right)


def _anchor(left: Sequence[Step], right: Sequence[Step]) -> Link:
    """Where to halve a long job: at the most central statement that each side has once."""
    keys = [step.keys.valued for step in left]
    counts = Counter(keys), Counter(step.keys.valued for step in right)
    places = {step.keys.valued: j for j, step in enumerate(right)}
    middle = len(left) // 2
    central = range(middle // 2 + 1, middle + middle // 2)
    unique = (i for i in central if counts[0][keys[i]] == counts[1][keys[i]] == 1)
    found = min(unique, key=lambda i: abs(i - middle), default=None)
    return (middle, len(right) // 2) if found is None else (found, places[keys[found]])


def _one_to_one(left: Sequence[Step], right: Sequence[Step]) -> list[Link]:
    """Where one statement's keys went to two, the closer of them is kept."""

    def closeness(i: int, j: int) -> int:
        return sum(map(eq, left[i].keys, right[j].keys))

    links: list[Link] = []
    last_i = last_j = -1
    for i, j in _sharing_keys(left, right):
        if i != last_i and j != last_j:
            links.append((i, j))
        elif (i == last_i and j == last_j) or closeness(i, j) <= closeness(last_i, last_j):
            continue
        else:
            links[-1] = i, j
        last_i, last_j = i, j
    # Of equally close partners, the one that leaves no gap is likelier.
    for at in range(1, len(links)):
        (i, j), (last_i, last_j) = links[at], links[at - 1]
        after = last_i + 1, last_j + 1
        if (i == after[0]) != (j == after[1]) and closeness(*after) >= closeness(i, j):
            links[at] = after
    return links


def _sharing_keys(left: Sequence[Step], right: Sequence[Step]) -> Iterator[Link]:
    """Each statement is spelled as its keys, so a longest common subsequence favours twins."""
    spellings = ([*chain.from_iterable([step.keys for step in side])] for side in (left, right))
    for a, b, size in LCSseq.editops(*spellings).as_matching_blocks()[:-1]:
        ones, others = (range(at // _LEVELS, (at + size - 1) // _LEVELS + 1) for at in (a, b))
        yield from zip(ones, others, strict=False)
