"""Finding each program's likeliest clones in a pool, by all the evidence chosen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import exp
from typing import NamedTuple

import numpy as np

from cognir.clones.behaviour.profile import Profile, agreement
from cognir.clones.behaviour.subject import TRIAL_BUDGET, Subject
from cognir.clones.evidence import Description, Evidence
from cognir.clones.fusion import log_odds
from cognir.clones.similarity import Pool, Positions, Scores, bag_of, best
from cognir.metamodel.unit import CompilationUnit

Challenges = Mapping[Description, Sequence[Description]]
"""For some programs, the others on whose probes each is to be run."""

CrossRun = Callable[[Challenges], Mapping[Description, Sequence[float]]]
"""Gives `agreements` for each, which needs the programs again."""

CANDIDATES = 24
"""How many of a query's best are run against it. Slow programs meet only the first few."""

_SLOW_CANDIDATES = 3

VAST = 10_000
"""In a larger pool, scoring every pair takes several times as long as shortlisting."""

_SCORES_AT_ONCE, _SHORTLISTS_AT_ONCE = 2_000_000, 32
# Odds this long are not turned by a run.
_HOPELESS = -9.0


@dataclass(slots=True)
class Match:
    """A member of the pool, by position, and the evidence for it. `score` is the log odds."""

    position: int
    score: float
    signals: dict[str, float]

    @property
    def probability(self) -> float:
        return 1 / (1 + exp(-max(self.score, -500)))


@dataclass(slots=True)
class Answers:
    """A query's best `matches`, in order. Of those after them, only positions and scores."""

    matches: list[Match]
    further: Positions
    further_scores: Scores

    def in_order(self) -> tuple[Positions, Scores]:
        """A run may have put a match below some that were not run."""
        positions = np.append([match.position for match in self.matches], self.further)
        scores = np.append([match.score for match in self.matches], self.further_scores)
        order = np.argsort(-scores, kind="stable")
        return positions[order].astype(np.int32), scores[order]


_Signals = dict[str, Scores]


class _Scored(NamedTuple):
    """One query against the members at some positions."""

    among: Positions
    scores: Scores
    signals: _Signals


def agreements(unit: CompilationUnit, own: Profile, others: Sequence[Profile]) -> list[float]:
    subject = Subject(unit, own.steps)
    return [agreement(subject, other) for other in others]


def _is_worth_running(first: Profile, second: Profile, place: int, match: Match) -> bool:
    is_slow = max(first.steps, second.steps) > TRIAL_BUDGET.max_steps
    is_likely = place < _SLOW_CANDIDATES if is_slow else match.score > _HOPELESS
    return is_likely and bool(first.probes and second.probes)


class Ranker:
    """Every pair is scored, unless it `may_shortlist` and the pool is vast. A query then meets only
    the members that share rare features or outputs with it, or with the queries beside it.
    """

    def __init__(
        self, evidence: Evidence, pool: Sequence[Description], *, may_shortlist: bool = False
    ) -> None:
        self.evidence, self.pool = evidence, pool
        self.is_vast = may_shortlist and len(pool) > VAST and "structure" in evidence.kinds
        self.structure = (
            Pool([d.features for d in pool if d.features])
            if "structure" in evidence.kinds
            else None
        )
        evidence.embed(pool)
        self.vectors = np.array([d.vector for d in pool]) if evidence.model else None
        self.outputs = (
            Pool([bag_of(d.profile.fingerprint) for d in pool], [1])
            if "behaviour" in evidence.kinds
            else None
        )
        self.has_outputs = np.array([bool(d.profile.fingerprint) for d in pool])

    def search(
        self,
        queries: Sequence[Description],
        cross_run: CrossRun | None = None,
        *,
        count: int = CANDIDATES,
        themselves: Sequence[int | None] = (),
        wanted: Sequence[int] = (),
        all_clones: bool = False,
    ) -> list[Answers]:
        """For each query, `count` matches or more, and never its own position.

        Further answers make up the number `wanted`, and with `all_clones`, all that pass.
        """
        found, count = [], max(count, CANDIDATES)
        for number, scored in enumerate(self._scored(queries)):
            among, scores, _ = scored
            passing = int((scores >= 0).sum()) if all_clones else 0
            in_all = max(count, wanted[number] if wanted else 0, passing)
            chosen = best(scores, in_all + 1)
            chosen = chosen[among[chosen] != (themselves[number] if themselves else None)]
            matches = self._matches(queries[number], scored, chosen[:count])
            further = chosen[count:in_all]
            found.append(Answers(matches, among[further], scores[further]))
        if cross_run and self.outputs:
            self._run_candidates(queries, [answers.matches for answers in found], cross_run)
        return found

    def _scored(self, queries: Sequence[Description]) -> Iterator[_Scored]:
        size = (
            _SHORTLISTS_AT_ONCE if self.is_vast else _SCORES_AT_ONCE // max(len(self.pool), 1) + 1
        )
        everyone = np.arange(len(self.pool), dtype=np.int32)
        self.evidence.embed(queries)
        for start in range(0, len(queries), size):
            among, scores, signals = self._block(queries[start : start + size])
            for row, of_query in enumerate(scores):
                rows = {name: values[row] for name, values in signals.items()}
                yield _Scored(everyone if among is None else among, of_query, rows)

    def _block(self, block: Sequence[Description]) -> tuple[Positions | None, Scores, _Signals]:
        features = [d.features for d in block if d.features]
        outputs = [bag_of(d.profile.fingerprint) for d in block]
        among, signals = None, {}
        if self.structure and self.is_vast:
            by_outputs = self.outputs.shortlist(outputs) if self.outputs else ()
            among = np.unique(np.concatenate([*self.structure.shortlist(features), *by_outputs]))
        members = slice(None) if among is None else among
        if self.structure:
            signals["structure"] = self.structure.scores(features, among)
        if self.vectors is not None:
            cosines = np.array([d.vector for d in block]) @ self.vectors[members].T
            signals["learned"] = self.evidence.margin(cosines)
        has_outputs = self.has_outputs[members]
        scores = np.zeros((len(block), len(has_outputs)), np.float32) + log_odds(signals)
        if self.outputs:
            signals["fingerprint"] = self.outputs.scores(outputs, among)
            both = np.array([[bool(d.profile.fingerprint)] for d in block]) & has_outputs
            # Parts get their values in order of declaration, which clones need not share, so
            # outputs that differ say nothing against them.
            of_parts = np.array([[not d.profile.probes] for d in block])
            judged = log_odds(signals)
            in_favour = scores + judged - log_odds(signals | {"fingerprint": 0})
            scores = np.where(both, np.where(of_parts, in_favour, judged), scores)
        return among, scores, signals

    def _matches(self, query: Description, scored: _Scored, chosen: Positions) -> list[Match]:
        among, scores, signals = scored
        columns = (row[chosen].tolist() for row in (among, scores, *signals.values()))
        matches = []
        for position, score, *values in zip(*columns, strict=True):
            matches.append(Match(position, score, dict(zip(signals, values, strict=True))))
            if not (query.profile.fingerprint and self.pool[position].profile.fingerprint):
                matches[-1].signals.pop("fingerprint", None)
        return matches

    def _run_candidates(
        self, queries: Sequence[Description], found: list[list[Match]], cross_run: CrossRun
    ) -> None:
        pairs = [
            (query, self.pool[match.position], match)
            for query, matches in zip(queries, found, strict=True)
            for place, match in enumerate(matches[:CANDIDATES])
            if _is_worth_running(query.profile, self.pool[match.position].profile, place, match)
        ]
        opponents: dict[Description, dict[Description, None]] = {}
        for query, member, _ in pairs:
            opponents.setdefault(query, {})[member] = None
            opponents.setdefault(member, {})[query] = None
        results = cross_run({runner: list(others) for runner, others in opponents.items()})
        agreed = {
            runner: dict(zip(others, results[runner], strict=False))
            for runner, others in opponents.items()
        }
        for query, member, match in pairs:
            worse, better = sorted((agreed[query].get(member, 0), agreed[member].get(query, 0)))
            match.signals |= {"best_agreement": better, "worst_agreement": worse}
            match.score = log_odds(match.signals)
        for matches in found:
            matches.sort(key=lambda match: -match.score)
