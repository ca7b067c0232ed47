"""From matches between two fragments to groups, with each clone reported once."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from cognir.clones.copies import Match
from cognir.clones.fragments import Extent, Fragment, Outline
from cognir.clones.likeness import Kind, Likeness

Compare = Callable[[Fragment, Fragment], Likeness | None]

_CLOSENESS = {kind: rank for rank, kind in enumerate(Kind)}
_INSIDE = 0.7


class Kin(NamedTuple):
    """A member of a group, and how it is like an earlier one. The first is like nothing."""

    fragment: Fragment
    like: int | None
    likeness: Likeness | None


@dataclass(slots=True, eq=False)
class Family:
    members: list[Kin]
    saved_lines: int = 0

    @property
    def weakest(self) -> Likeness:
        found = (member.likeness for member in self.members if member.likeness)
        return max(found, key=_distance)


def _distance(likeness: Likeness) -> tuple[int, float]:
    return _CLOSENESS[likeness.kind], -likeness.score


def gather(matches: Iterable[Match], compare: Compare) -> list[Family]:
    """Closest matches first. A fragment joins its best match, and two groups join only if their
    founders match too, so that a chain of small differences does not make one group of everything.
    """
    trees: dict[Fragment, _Tree] = {}
    for match in sorted(matches, key=lambda match: _distance(match.likeness)):
        one = trees.get(match.left) or trees.setdefault(match.left, _Tree(match.left))
        other = trees.get(match.right) or trees.setdefault(match.right, _Tree(match.right))
        if one.size < other.size:
            one, other = other, one
        if one is other or one.overlaps(other):
            continue
        host = match.left if trees[match.left] is one else match.right
        is_welcome = (
            other.is_uniform
            or compare(one.founder, other.founder)
            or (other.size == 2 and all(compare(host, guest) for guest in other.fragments))
        )
        if not is_welcome:
            continue
        one.absorb(other, match)
        trees |= dict.fromkeys(other.fragments, one)
    return [tree.family() for tree in dict.fromkeys(trees.values()) if tree.matches]


class _Tree:
    def __init__(self, founder: Fragment) -> None:
        self.founder, self.size, self.is_uniform = founder, 1, True
        self.by_outline = {founder.outline: [founder]}
        self.matches: list[Match] = []

    @property
    def fragments(self) -> list[Fragment]:
        return [fragment for some in self.by_outline.values() for fragment in some]

    def overlaps(self, other: "_Tree") -> bool:
        return any(
            ours.overlap(theirs)
            for theirs in other.fragments
            for ours in self.by_outline.get(theirs.outline, ())
        )

    def absorb(self, other: "_Tree", match: Match) -> None:
        for fragment in other.fragments:
            self.by_outline.setdefault(fragment.outline, []).append(fragment)
        self.matches += [*other.matches, match]
        self.size += other.size
        self.is_uniform &= other.is_uniform and match.likeness.kind is Kind.EXACT

    def family(self) -> Family:
        neighbours = defaultdict(list)
        for left, right, likeness in self.matches:
            neighbours[left].append((right, likeness))
            neighbours[right].append((left, likeness))
        members = [Kin(min(neighbours, key=lambda fragment: fragment.place), None, None)]
        placed = {members[0].fragment}
        for position, member in enumerate(members):
            for fragment, likeness in sorted(neighbours[member.fragment], key=lambda n: n[0].place):
                if fragment not in placed:
                    placed.add(fragment)
                    members.append(Kin(fragment, position, likeness))
        return Family(members)


def largest_once(families: Iterable[Family]) -> list[Family]:
    """Leaves out what larger groups already say, and orders the rest by the lines to be saved.

    Members that lie in different members of one larger group are merged along with those, and so
    count as one.
    """
    reported: dict[Outline, list[tuple[Fragment, Family]]] = defaultdict(list)
    kept = []
    for family in sorted(families, key=_largest_first):
        if (apart := _still_apart(family, reported)) and not _is_recut(family, reported):
            family.saved_lines = round(sum(apart))
            kept.append(family)
            for member in family.members:
                reported[member.fragment.outline].append((member.fragment, family))
    return sorted(kept, key=lambda family: (-family.saved_lines, family.members[0].fragment.place))


def _largest_first(family: Family) -> tuple[object, ...]:
    """Copies come before the rest: two programs that do the same may also share some text."""
    first = family.members[0].fragment
    size = sum(member.fragment.size for member in family.members) / len(family.members)
    return (
        family.weakest.kind is Kind.SEMANTIC,
        -size,
        list(Extent).index(first.extent),
        first.place,
    )


def _still_apart(
    family: Family, reported: dict[Outline, list[tuple[Fragment, Family]]]
) -> list[float]:
    """The lines saved by each member but the first, unless a larger group saves them already."""
    hosts: dict[Family, set[Fragment]] = defaultdict(set)
    apart = []
    for fragment, like, likeness in family.members:
        around = [
            (host, larger)
            for host, larger in reported[fragment.outline]
            if host.overlap(fragment) >= _INSIDE * fragment.size
        ]
        is_merged = any(hosts[larger] and host not in hosts[larger] for host, larger in around)
        for host, larger in around:
            hosts[larger].add(host)
        if like is not None and likeness and not is_merged:
            apart.append(likeness.score * min(fragment.lines, family.members[like].fragment.lines))
    return apart


def _is_recut(family: Family, reported: dict[Outline, list[tuple[Fragment, Family]]]) -> bool:
    """Code that repeats itself can be cut into like runs in many ways, and one is enough."""

    def is_mostly_reported(run: Fragment) -> bool:
        others = (other for other, _ in reported[run.outline] if other.parent is run.parent)
        return 2 * sum(map(run.overlap, others)) >= run.size

    runs = [member.fragment for member in family.members]
    is_one_routine = all(r.parent is runs[0].parent and r.extent is Extent.STATEMENTS for r in runs)
    return is_one_routine and all(map(is_mostly_reported, runs))
