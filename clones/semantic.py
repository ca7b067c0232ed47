"""Fragments that are written differently and seem to do the same, by all the evidence chosen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from cognir.clones import ranker
from cognir.clones.copies import Match
from cognir.clones.evidence import Description, Evidence
from cognir.clones.fragments import Extent, Fragment, Outline
from cognir.clones.grouping import Family, gather
from cognir.clones.likeness import Kind, Likeness

_MOSTLY = 0.5

# Chosen on C projects.
_AGREEING = {"fingerprint": 0.8, "best_agreement": 0.3}
_PARTLY_AGREEING = {"fingerprint": 0.4, "structure": 0.5}
_SMALL_PROGRAM = 60
_FAR_MORE_ALIKE = {"structure": 0.8, "learned": 0.6}
_LEAST_VARIETY = 7


def semantic_families(
    described: Mapping[Fragment, Description],
    evidence: Evidence,
    cross_run: ranker.CrossRun,
    copies: Iterable[Family],
) -> list[Family]:
    """Pairs that the `copies` mostly explain are left to them."""
    fragments, pool = list(described), list(described.values())
    if len(pool) < 2:
        return []
    search = ranker.Ranker(evidence, pool, may_shortlist=True).search
    found = search(pool, cross_run, themselves=range(len(pool)))
    shared = _SharedText(copies)
    verdicts: dict[tuple[Fragment, Fragment], Likeness] = {}
    for one, answers in zip(fragments, found, strict=True):
        for match in answers.matches:
            other = fragments[match.position]
            is_open = (other, one) not in verdicts and not one.overlap(other)
            if is_open and is_clone(one, other, match) and not shared.explains(one, other):
                verdicts[one, other] = likeness_of(match)
    return gather(
        (Match(*pair, likeness) for pair, likeness in verdicts.items()),
        lambda one, other: verdicts.get((one, other)) or verdicts.get((other, one)),
    )


def is_clone(one: Fragment, other: Fragment, match: ranker.Match) -> bool:
    """The threshold is fitted on small whole programs that solve different problems. The routines
    of one project share idioms and helpers whatever they do, so unless their outputs agree they
    have to be far more alike than that, and more than a list of like statements.
    """
    signals, sizes = match.signals, sorted((one.size, other.size))
    if match.score < 0:
        return False
    if any(signals.get(name, 0) >= least for name, least in _AGREEING.items()):
        return True
    if signals.keys() & _AGREEING.keys():
        # Routines that only set flags agree in part by chance, so the code has to be alike too.
        return all(signals.get(name, 0) >= least for name, least in _PARTLY_AGREEING.items())
    if one.extent is other.extent is Extent.PROGRAM and sizes[1] <= _SMALL_PROGRAM:
        return True
    is_varied = min(len(one.shapes()), len(other.shapes())) >= _LEAST_VARIETY
    is_alike = all(signals.get(name, 1) >= least for name, least in _FAR_MORE_ALIKE.items())
    return is_varied and is_alike and sizes[1] < 2 * sizes[0]


def likeness_of(match: ranker.Match) -> Likeness:
    signals = match.signals
    reasons = []
    if "worst_agreement" in signals:
        reasons.append(f"agreement {signals['worst_agreement']:.2f} on each other's inputs")
    if "fingerprint" in signals:
        reasons.append(f"outputs {signals['fingerprint']:.2f} alike on common inputs")
    if "structure" in signals:
        reasons.append(f"structure {signals['structure']:.2f} alike")
    if "learned" in signals:
        reasons.append(f"{'above' if signals['learned'] >= 0 else 'below'} the model's threshold")
    if not signals.keys() & {"fingerprint", "worst_agreement"}:
        reasons.append("no evidence from running them")
    return Likeness(Kind.SEMANTIC, match.probability, 0, ", ".join(reasons))


class _SharedText:
    def __init__(self, copies: Iterable[Family]) -> None:
        self.members: dict[Outline, list[tuple[Fragment, Family]]] = defaultdict(list)
        for family in copies:
            for member in family.members:
                self.members[member.fragment.outline].append((member.fragment, family))

    def explains(self, one: Fragment, other: Fragment) -> bool:
        theirs = {family for part, family in self.members[other.outline] if part.overlap(other)}
        ours = (part for part, family in self.members[one.outline] if family in theirs)
        return sum(part.overlap(one) for part in ours) >= _MOSTLY * min(one.size, other.size)
