"""Structure evidence: which fragments are exact, renamed or edited copies of which."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from heapq import nlargest
from typing import NamedTuple

from cognir.clones.fragments import Extent, Fragment, Outline
from cognir.clones.likeness import THRESHOLD, VARIED, Likeness, Tally, judge
from cognir.clones.runs import shared_runs
from cognir.clones.seeds import Hit, find_hits

Pair = tuple[Fragment, Fragment]

# Each fragment is compared with its likeliest partners only: groups bring the others together.
_PARTNERS = 5
_STATEMENTS_A_PARTNER = 10
_LONGER_FOR_A_RUN = 2
_SAME_RUN = 0.75
_LEAST_FOR_A_CONTAINER = 0.8
_LEAST_FOR_THE_REST = 0.5


class Match(NamedTuple):
    left: Fragment
    right: Fragment
    likeness: Likeness


class Copies:
    """`matches` connects the copies among the outlines' fragments, and runs inside them."""

    def __init__(self, outlines: Iterable[Outline], min_statements: int) -> None:
        self.shortest = min_statements
        self.matches: list[Match] = []
        self._verdicts: dict[Pair, Likeness | None] = {}
        self._tally = cache(Tally)
        self._runs: dict[Fragment, list[Fragment]] = defaultdict(list)
        self._duplicates: dict[Fragment, list[Fragment]] = defaultdict(list)
        self._original: dict[Fragment, Fragment] = {}
        fragments = [fragment for outline in outlines for fragment in outline.fragments]
        by_size = sorted(fragments, key=lambda fragment: fragment.size)
        parents = self._largest_part = {part.parent: part for part in by_size}
        leaves = [f for f in fragments if f not in parents]
        self._set_duplicates_aside(leaves)
        for extent in Extent:
            self._set_duplicates_aside(
                [f for f in fragments if f in parents and f.extent is extent]
            )
        hits = _hits_between([f for f in leaves if f not in self._original])
        votes = {pair: sum(hit.weight for hit in found) for pair, found in hits.items()}
        self._match_wholes(votes)
        self._match_runs(hits, votes)
        self._match_containers(leaves, votes)

    def compare(self, left: Fragment, right: Fragment) -> Likeness | None:
        if (left, right) not in self._verdicts:
            self._verdicts[left, right] = None if left.overlap(right) else self._judge(left, right)
        return self._verdicts[left, right]

    def _judge(self, one: Fragment, other: Fragment) -> Likeness | None:
        """Where a program is a copy only in part, the parts say more than the whole."""
        parts = self._largest_part.get(one, one), self._largest_part.get(other, other)
        size, inner_size = one.size + other.size, parts[0].size + parts[1].size
        has_more = size > inner_size
        if not has_more and (parts[0] is one) != (parts[1] is other):
            return None  # its only part is the better match
        least = _LEAST_FOR_A_CONTAINER if has_more else THRESHOLD
        if not self._tally(one).could_score(self._tally(other), least):
            return None
        likeness = judge(one, other)
        if not likeness or likeness.score < least or likeness.shared < self.shortest:
            return None
        if has_more and (inner := self.compare(*parts)):
            rest = (likeness.score * size - inner.score * inner_size) / (size - inner_size)
            return likeness if rest >= _LEAST_FOR_THE_REST else None
        return likeness

    def _match(self, left: Fragment, right: Fragment) -> Likeness | None:
        if likeness := self.compare(left, right):
            self.matches.append(Match(left, right, likeness))
        return likeness

    def _set_duplicates_aside(self, fragments: list[Fragment]) -> None:
        """Only the first of some equal fragments is searched. The others share what it finds."""
        firsts: dict[str, Fragment] = {}
        for fragment in fragments:
            if fragment.size >= self.shortest:
                first = firsts.setdefault(fragment.fingerprint, fragment)
                if not first.overlap(fragment):
                    self._original[fragment] = first
                    self._duplicates[first].append(fragment)
                    self._match(first, fragment)

    def _match_wholes(self, votes: dict[Pair, float]) -> None:
        shares = {
            (left, right): vote / (left.size + right.size)
            for (left, right), vote in votes.items()
            if left is not right and min(left.size, right.size) >= self.shortest
            if left.size < 2 * right.size and right.size < 2 * left.size
        }
        for left, right in _likeliest(shares, 0):
            self._match(left, right)

    def _match_runs(self, hits: dict[Pair, list[Hit]], votes: dict[Pair, float]) -> None:
        shortest = self.shortest + _LONGER_FOR_A_RUN
        open_votes = {
            pair: vote
            for pair, vote in votes.items()
            if min(pair[0].size, pair[1].size) >= shortest and not self._verdicts.get(pair)
        }
        for left, right in _likeliest(open_votes, 1):
            for one, other in shared_runs(left, right, hits[left, right], shortest - 1):
                if left is right and len(one.shapes()) < VARIED:
                    continue  # the rows of a table are not copies of each other
                known = self._known(one), self._known(other)
                # Runs that are almost one that is known take its bounds, and so join its group.
                for pair in (known, (known[0], other), (one, known[1]), (one, other)):
                    if (likeness := self.compare(*pair)) and likeness.shared >= shortest:
                        self.matches.append(Match(*pair, likeness))
                        self._remember(pair[0], left)
                        self._remember(pair[1], right)
                        break

    def _known(self, run: Fragment) -> Fragment:
        routine = run.parent or run
        nearest = max((routine, *self._runs[routine]), key=lambda other: _sameness(run, other))
        return nearest if _sameness(run, nearest) >= _SAME_RUN else run

    def _remember(self, run: Fragment, routine: Fragment) -> None:
        known = self._runs[routine]
        if run is not routine and run not in known:
            known.append(run)
            for duplicate in self._duplicates.get(routine, ()):
                shift = duplicate.first - routine.first
                self._match(run, duplicate.run(run.first + shift, run.stop + shift))

    def _match_containers(self, leaves: list[Fragment], votes: dict[Pair, float]) -> None:
        """Sections and programs are likely copies if their parts are."""
        shared: dict[Pair, float] = defaultdict(float)
        around = cache(_containers)
        equal = ((self._original[f], f) for f in leaves if f in self._original)
        for (left, right), vote in (*votes.items(), *((pair, pair[0].size) for pair in equal)):
            for one, size in around(left):
                for other, other_size in around(right):
                    is_new = one is not left or other is not right
                    if is_new and size < 2 * other_size < 4 * size and not one.overlap(other):
                        shared[one, other] += vote / (size + other_size)
        for one, other in _likeliest(shared, 0):
            self._match(one, other)


def _hits_between(routines: list[Fragment]) -> dict[Pair, list[Hit]]:
    owners = [routine for routine in routines for _ in range(routine.size)]
    offsets = [offset for routine in routines for offset in range(routine.size)]
    hits: dict[Pair, list[Hit]] = defaultdict(list)
    for left, right, weight in find_hits([routine.steps for routine in routines]):
        hits[owners[left], owners[right]].append(Hit(offsets[left], offsets[right], weight))
    return hits


def _likeliest(votes: dict[Pair, float], for_size: int) -> list[Pair]:
    """The pairs that are among the best of either fragment, best first."""
    offers = defaultdict(list)
    for pair in votes:
        for fragment in pair:
            offers[fragment].append(pair)
    chosen: dict[Pair, None] = {}
    for fragment, pairs in offers.items():
        count = _PARTNERS + for_size * fragment.size // _STATEMENTS_A_PARTNER
        chosen |= dict.fromkeys(nlargest(count, pairs, key=votes.__getitem__))
    return sorted(chosen, key=votes.__getitem__, reverse=True)


def _containers(fragment: Fragment | None) -> list[tuple[Fragment, int]]:
    """The fragment and those around it, with their sizes."""
    return [(fragment, fragment.size), *_containers(fragment.parent)] if fragment else []


def _sameness(one: Fragment, other: Fragment) -> float:
    shared = one.overlap(other)
    return shared / (one.size + other.size - shared)
