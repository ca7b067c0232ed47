"""The fragments in an index that are nearest to those of one program."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from cognir.clones import ranker
from cognir.clones.evidence import Description, Evidence
from cognir.clones.fragments import Extent, Fragment
from cognir.clones.likeness import Kind, Likeness, Tally, judge
from cognir.clones.semantic import is_clone, likeness_of
from cognir.clones.store import Entry, Store

# Of each kind of sketch. A file with many fragments shares a smaller number among them.
_MOST_CANDIDATES, _FEWEST_CANDIDATES, _CANDIDATES_IN_ALL = 100, 10, 600
# Features are weighted by their rarity, which the candidates alone would misjudge.
_BYSTANDERS = 300


@dataclass(slots=True, frozen=True)
class Place:
    path: str
    name: str
    start_line: int
    end_line: int
    extent: Extent


@dataclass(slots=True, frozen=True)
class Neighbour(Place):
    """With no `kind`, it is among the nearest but is not taken for a clone."""

    kind: Kind | None
    score: float
    reason: str


@dataclass(slots=True, frozen=True)
class Nearest(Place):
    """A fragment of the program. Its copies come first, then the rest by all the evidence."""

    matches: list[Neighbour]


def look_up(store: Store, queries: Sequence[Entry], evidence: Evidence, top: int) -> list[Nearest]:
    candidates = _candidates(store, queries, evidence, top)
    numbers = sorted({*store.sample(_BYSTANDERS), *(n for some in candidates for n in some)})
    entries = {number: store.entry(number) for number in numbers}
    ranked = _ranked(queries, list(entries.values()), evidence, top)
    found = []
    for query, its_candidates, matches in zip(queries, candidates, ranked, strict=True):
        fragment = query.fragment
        others = [entries[number].fragment for number in its_candidates]
        verdicts: list[tuple[Fragment, Likeness, Kind | None]] = []
        if "structure" in evidence.kinds:
            verdicts += _copies(fragment, others)
        for other, match in matches:
            kind = Kind.SEMANTIC if is_clone(fragment, other, match) else None
            verdicts.append((other, likeness_of(match), kind))
        found.append(Nearest(*_place(fragment), _best(fragment, verdicts, top)))
    return found


def _candidates(
    store: Store, queries: Sequence[Entry], evidence: Evidence, top: int
) -> list[list[int]]:
    share = _CANDIDATES_IN_ALL // max(len(queries), 1)
    count = 2 * top + min(max(share, _FEWEST_CANDIDATES), _MOST_CANDIDATES)
    found: list[set[int]] = [set() for _ in queries]
    for kind in evidence.kinds:
        bits = {at: sketch for at, query in enumerate(queries) if (sketch := query.sketch(kind))}
        for at, numbers in zip(bits, store.nearest(kind, [*bits.values()], count), strict=True):
            found[at].update(numbers)
    return list(map(sorted, found))


def _ranked(
    queries: Sequence[Entry], entries: list[Entry], evidence: Evidence, top: int
) -> list[list[tuple[Fragment, ranker.Match]]]:
    pool = {entry.description: entry.fragment for entry in entries if entry.description}
    asked = [query.description for query in queries if query.description]
    if not pool or not asked:
        return [[] for _ in queries]
    found = ranker.Ranker(evidence, list(pool)).search(asked, count=3 * top + 3)
    fragments = list(pool.values())
    answers: dict[Description | None, list[ranker.Match]] = {
        query: its.matches for query, its in zip(asked, found, strict=True)
    }
    return [[(fragments[m.position], m) for m in answers.get(q.description, ())] for q in queries]


def _copies(fragment: Fragment, others: list[Fragment]) -> list[tuple[Fragment, Likeness, Kind]]:
    tally = Tally(fragment)
    found = [
        (other, likeness, likeness.kind)
        for other in others
        if tally.could_score(Tally(other))
        and (likeness := judge(fragment, other, trivial_too=True))
    ]
    return sorted(found, key=lambda each: (-each[1].score, each[0].extent != fragment.extent))


def _best(
    query: Fragment, verdicts: list[tuple[Fragment, Likeness, Kind | None]], top: int
) -> list[Neighbour]:
    """Never the query itself, though it has been edited since, nor a part of an earlier answer."""
    shown = [query]
    neighbours: list[Neighbour] = []
    for other, likeness, kind in verdicts:
        if len(neighbours) < top and not any(_is_same_code(other, earlier) for earlier in shown):
            shown.append(other)
            neighbours.append(
                Neighbour(*_place(other), kind, round(likeness.score, 3), likeness.reason)
            )
    return neighbours


def _is_same_code(one: Fragment, other: Fragment) -> bool:
    overlap = one.start_line <= other.end_line and other.start_line <= one.end_line
    return one.outline.identity == other.outline.identity and (overlap or one.name == other.name)


def _place(fragment: Fragment) -> tuple[str, str, int, int, Extent]:
    """The path as it was given, unless from here that would lead somewhere else."""
    outline = fragment.outline
    is_elsewhere = os.path.abspath(outline.path) != outline.identity  # noqa: PTH100 (no disk)
    path = outline.identity if is_elsewhere else outline.path
    return path, fragment.name, fragment.start_line, fragment.end_line, fragment.extent
