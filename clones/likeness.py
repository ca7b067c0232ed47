"""Whether two fragments are copies of each other, judged by their statements alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import compress
from operator import eq

from cognir.clones.alignment import Alignment, Relation
from cognir.clones.fragments import Fragment
from cognir.clones.statements import Step

THRESHOLD = 0.7
VARIED = 4
"""With fewer shapes of statement than this, code is a list or a table."""

_CLOSE, _LOOSE = 0.85, 0.78

# What a pair of statements adds to the score, where equal ones add 1.
_RENAMED = 0.95
_OTHER_LITERAL = 0.75
_OTHER_NAMES = 0.45
_ONLY_THE_ROLE = 0.15
_MOVED = 0.8

# Substance is counted in points, and each kind of agreement counts only once. The
# further a score is from close, the more it takes.
_LEAST_SUBSTANCE = 12
_SUBSTANCE_FOR_LOOSENESS = 50
_TYPES_IN_A_PATTERN = 4


class Kind(StrEnum):
    """From the closest to the most distant."""

    EXACT = "exact"
    RENAMED = "renamed"
    NEAR = "near"
    SEMANTIC = "semantic"


@dataclass(slots=True, frozen=True)
class Likeness:
    """`score` is from 0 to 1. `shared` statements have a twin, perhaps with another literal."""

    kind: Kind
    score: float
    shared: int
    reason: str


def credit(alignment: Alignment, one: Step, other: Step) -> float:
    ours, theirs = one.keys, other.keys
    if ours.worded == theirs.worded:
        return 1
    if ours.shape != theirs.shape:
        return _ONLY_THE_ROLE
    if alignment.names_agree(one, other):
        return _RENAMED if ours.valued == theirs.valued else _OTHER_LITERAL
    return _OTHER_NAMES if ours.valued == theirs.valued else _OTHER_NAMES * _OTHER_LITERAL


class Tally:
    """How often a fragment has each shape of statement, and each shape with its literals."""

    def __init__(self, fragment: Fragment) -> None:
        self.size, self.shapes = fragment.size, fragment.shapes()
        self.valued = Counter([step.keys.valued for step in fragment.steps])

    def could_score(self, other: "Tally", least: float = THRESHOLD) -> bool:
        """A quick bound on what `judge` gives."""
        most, needed = min(self.size, other.size), least * (self.size + other.size) / 2 - 1e-9
        if most < needed:
            return False
        shaped = _in_common(self.shapes, other.shapes)
        rest = (most - shaped) * _ONLY_THE_ROLE
        if shaped + rest < needed:
            return False
        valued = _in_common(self.valued, other.valued)
        return valued + (shaped - valued) * _OTHER_LITERAL + rest >= needed


def _in_common(one: Counter[int], other: Counter[int]) -> int:
    return sum([min(one[key], other[key]) for key in one.keys() & other.keys()])


def judge(left: Fragment, right: Fragment, *, trivial_too: bool = False) -> Likeness | None:
    """None unless they are mostly alike, in ways that chance and habit do not explain."""
    alignment = Alignment(left.steps, right.steps)
    ones, others = alignment.left, alignment.right
    credits = {(i, j): credit(alignment, ones[i], others[j]) for i, j in alignment.links}
    twins = [link for link, earned in credits.items() if earned >= _OTHER_LITERAL]
    moved = list(_moved(alignment, twins))
    left_moved, right_moved = {i for i, _ in moved}, {j for _, j in moved}
    earned = len(moved) * _MOVED + sum(
        earned for (i, j), earned in credits.items() if i not in left_moved and j not in right_moved
    )
    score = 2 * earned / (len(ones) + len(others))
    if score < THRESHOLD:
        return None
    pairs = [(ones[i], others[j]) for i, j in twins + moved if not ones[i].is_else]
    needed = _LEAST_SUBSTANCE + _SUBSTANCE_FOR_LOOSENESS * max(_CLOSE - score, 0)
    literals = sum(earned == _OTHER_LITERAL for earned in credits.values())
    kind, reason = _classify(alignment, len(pairs), len(moved), literals)
    if not (trivial_too and kind is Kind.EXACT) and _substance(pairs, score) < needed:
        return None
    if kind is Kind.EXACT and left.data != right.data:
        kind, reason = Kind.RENAMED, f"{reason}, on data that is declared differently"
    return Likeness(kind, score, len(pairs), reason)


def _moved(alignment: Alignment, twins: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Twins that are out of order."""
    ones, others = alignment.left, alignment.right
    if len(twins) == min(len(ones), len(others)):
        return
    taken_left, taken_right = {i for i, _ in twins}, {j for _, j in twins}
    spare = defaultdict(list)
    for j, step in reversed(list(enumerate(others))):
        if j not in taken_right and not step.is_else:
            spare[step.keys.valued, step.names].append(j)
    for i, step in enumerate(ones):
        if i not in taken_left:
            names = tuple([alignment.renaming.get(name, name) for name in step.names])
            if places := spare.get((step.keys.valued, names)):
                yield i, places.pop()


def _substance(pairs: Sequence[tuple[Step, Step]], score: float) -> float:
    """How much the twins say. Any two runs of MOVEs line up, but agree on nothing of their own."""
    shapes: dict[int, int] = {}
    literals, types, kept = set(), set(), set()
    used: list[str] = []
    idle = typed = 0
    for one, other in pairs:
        if score < _CLOSE and one.only_declares:
            continue
        ours, theirs = one.keys, other.keys
        names = [*compress(one.names, map(eq, one.names, other.names))]
        has_literal = one.telling and ours.valued == theirs.valued
        if has_literal:
            literals.add(ours.valued)
        if ours.typed == theirs.typed:
            types.add(ours.typed)
            typed += 1
        elif not names and not has_literal:
            idle += ours.shape in shapes
        shapes[ours.shape] = 1 if len(one.names) < 3 else 2
        kept.update(names)
        used += one.names
    recurring = sum(count > 1 for count in Counter(used).values())
    # The routines of one project share its names anyway, so a loose pair gets little for them.
    named = len(kept) * min(max((score - _LOOSE) / (_CLOSE - _LOOSE), 0), 1)
    distinct = sum(shapes.values()) + 1.5 * (len(literals) + len(types)) + named + recurring
    # Repeats count for a little once they make a pattern.
    repeats = 0.5 * (typed - len(types)) * (len(types) >= _TYPES_IN_A_PATTERN)
    return distinct + repeats - idle * (1 if len(shapes) >= VARIED else 3)


def _classify(alignment: Alignment, shared: int, moved: int, literals: int) -> tuple[Kind, str]:
    is_paired = len(alignment.links) == len(alignment.left) == len(alignment.right)
    relations = {row.relation for row in alignment.rows()} if is_paired else {Relation.DIFFERENT}
    if relations == {Relation.SAME}:
        return Kind.EXACT, f"the same {shared} statements"
    renamed = [(old, new) for old, new in alignment.renaming.items() if old != new]
    names = ""
    if renamed:
        count = "1 name" if len(renamed) == 1 else f"{len(renamed)} names"
        names = f", with {count} changed ({renamed[0][0]} to {renamed[0][1]})"
    if Relation.DIFFERENT not in relations:
        return Kind.RENAMED, f"the same {shared} statements{names}"
    most = max(sum(not step.is_else for step in side) for side in (alignment.left, alignment.right))
    alike = f"all {most}" if shared == most else f"{shared} of {most}"
    notes = [f", {literals} with other literals" * bool(literals), f", {moved} moved" * bool(moved)]
    return Kind.NEAR, f"{alike} statements match{''.join(notes)}{names}"
