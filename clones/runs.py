"""Runs of statements that two routines share, though the routines as a whole differ."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import eq

from cognir.clones.alignment import Alignment, Link
from cognir.clones.fragments import Fragment
from cognir.clones.likeness import credit
from cognir.clones.seeds import Hit
from cognir.clones.statements import Step

_DRIFT = 4  # statements added or lost between two hits of one chain
_GAP = 8
_MARGIN = 6
_LEAST_WEIGHT = 1.0
_LEAST_HITS = 3
_COST_OF_A_STRAY = 0.4
_BREAK_EVEN = 0.55
_LOOSE_END = 3
_LONGEST_PERIOD = 60


@dataclass(slots=True)
class _Chain:
    """Hits that follow each other on both sides."""

    first: Hit
    last: Hit
    weight: float = 0
    length: int = 1


def shared_runs(
    left: Fragment, right: Fragment, hits: list[Hit], shortest: int
) -> Iterator[tuple[Fragment, Fragment]]:
    """Likely copies, strongest first. Hits count from each routine's start. The two may be one."""
    seen: list[tuple[range, range]] = []
    if left is right:
        for stretch, period in _repeats(left.steps):
            seen.append((stretch, stretch))
            if period >= shortest:
                yield from pairwise(_blocks(left, stretch, period))
    for chain in sorted(_chains(hits), key=lambda chain: -chain.weight):
        if chain.weight < _LEAST_WEIGHT:
            break
        start, end = chain.first, chain.last
        if chain.length < _LEAST_HITS or any(
            start.left in ones and start.right in others for ones, others in seen
        ):
            continue
        if links := _grow(left, right, start, end):
            (i, j), (last_i, last_j) = links[0], links[-1]
            seen.append((range(i - 2, last_i + 1), range(j - 2, last_j + 1)))
            if len(links) >= shortest and (runs := _whole_statements(left, right, links)):
                yield runs


def _repeats(steps: list[Step]) -> Iterator[tuple[range, int]]:
    """Each stretch in which the shapes go round three times or more, and its shortest period."""
    shapes = [step.keys.shape for step in steps]
    taken: set[int] = set()
    for period in range(1, min(len(shapes) // 3, _LONGEST_PERIOD) + 1):
        agreements = bytes(map(eq, shapes, shapes[period:]))
        for found in re.finditer(b"\1{%d,}" % max(2 * period, _GAP), agreements):
            stretch = range(found.start(), found.end() + period)
            if not taken.issuperset(stretch):
                taken.update(stretch)
                yield stretch, period


def _blocks(routine: Fragment, stretch: range, period: int) -> list[Fragment]:
    """The rounds of a repeat, each starting at its outermost statement."""
    steps, start = routine.outline.steps, routine.first + stretch.start
    first = min(range(start, start + period), key=lambda at: (steps[at].depth, steps[at].is_else))
    starts = range(first, routine.first + stretch.stop - period + 1, period)
    return [routine.run(at, at + period) for at in starts]


def _chains(hits: list[Hit]) -> list[_Chain]:
    chains: list[_Chain] = []
    by_diagonal: dict[int, _Chain] = {}
    drifts = sorted(range(-_DRIFT, _DRIFT + 1), key=abs)
    for hit in sorted(hits):
        diagonal = hit.right - hit.left
        for drift in drifts:
            chain = by_diagonal.get(diagonal + drift)
            if chain and hit.left - chain.last.left <= _GAP and hit.right >= chain.last.right - 1:
                chain.length += hit.left != chain.last.left
                chain.last = hit
                break
        else:
            chains.append(chain := _Chain(hit, hit))
        chain.weight += hit.weight
        by_diagonal[diagonal] = chain
    return chains


def _grow(left: Fragment, right: Fragment, start: Hit, end: Hit) -> list[Link]:
    """The best stretch of links around a chain. The window widens until that ends inside it."""
    margin = _MARGIN
    while True:
        ones = range(max(start.left - margin, 0), min(end.left + 3 + margin, left.size))
        others = range(max(start.right - margin, 0), min(end.right + 3 + margin, right.size))
        is_squeezed = left is right and ones.stop > others.start
        if is_squeezed:
            border = start.right if end.left >= start.right else (end.left + start.right + 2) // 2
            ones, others = range(ones.start, border), range(border, others.stop)
        alignment = Alignment(_steps(left, ones), _steps(right, others))
        links = [(ones[i], others[j]) for i, j in _best_stretch(alignment)]
        if not links or is_squeezed:
            return links
        (i, j), (last_i, last_j) = links[0], links[-1]
        before = min(i - ones.start, j - others.start) < 3 <= min(i, j)
        after = min(ones.stop - last_i, others.stop - last_j) <= 3
        after &= min(left.size - last_i, right.size - last_j) > 3
        if not (before or after) or margin > left.size:
            return links
        margin *= 3


def _steps(routine: Fragment, window: range) -> list[Step]:
    return routine.outline.steps[routine.first + window.start : routine.first + window.stop]


def _best_stretch(alignment: Alignment) -> list[Link]:
    """The consecutive links whose credit most outweighs the statements between them."""
    best, total, begins = (0.0, 0, 0), 0.0, 0
    last_i = last_j = -1
    for position, (i, j) in enumerate(alignment.links):
        total -= _COST_OF_A_STRAY * (i - last_i + j - last_j - 2)
        if total <= 0:
            total, begins = 0, position
        earned = credit(alignment, alignment.left[i], alignment.right[j])
        total += (earned - _BREAK_EVEN) / (1 - _BREAK_EVEN)
        if total > best[0]:
            best = total, begins, position + 1
        last_i, last_j = i, j
    return alignment.links[best[1] : best[2]]


def _whole_statements(
    left: Fragment, right: Fragment, links: list[Link]
) -> tuple[Fragment, Fragment] | None:
    """Trimmed until neither side starts or ends in the middle of a branch or a loop."""
    sides = left, right
    for _ in range(2):
        spans = []
        for side, routine in enumerate(sides):
            first, last = routine.first + links[0][side], routine.first + links[-1][side]
            spans.append(span := _siblings(routine.outline.steps, first, last + 1, routine.stop))
            links = [link for link in links if routine.first + link[side] in span]
            if not links:
                return None
    one, other = left.run(spans[0].start, spans[0].stop), right.run(spans[1].start, spans[1].stop)
    return None if one.overlap(other) else (one, other)


def _siblings(steps: Sequence[Step], first: int, stop: int, limit: int) -> range:
    """The longest row of whole statements in a range. The last may end a little way past it."""
    limit = min(limit, (reach := stop + _LOOSE_END) + 1)
    best = range(0)
    while stop - first > len(best):
        depth, end = steps[first].depth, first
        for at in range(first + 1, limit + 1):
            if at <= reach and (at == limit or steps[at].depth <= depth):
                end = at
                if at >= stop or steps[at].depth < depth:
                    break
        if not steps[first].is_else:
            best = max(best, range(first, end), key=len)
        first = first + 1 if steps[first].is_else else max(end, first + 1)
    return best
