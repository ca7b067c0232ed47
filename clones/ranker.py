"""Finding each program's likeliest clones in a pool, by all the evidence chosen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import exp

import numpy as np

from cognir.clones.behaviour.profile import Profile, agreement
from cognir.clones.behaviour.subject import TRIAL_BUDGET, Subject
from cognir.clones.evidence import Description, Evidence
from cognir.clones.fusion import log_odds
from cognir.clones.similarity import Pool, Positions, Scores, bag_of, best
from cognir.metamodel.unit import CompilationUnit
from cognir.ml.models import Vectors

Challenges = Mapping[Description, Sequence[Description]]
"""For some programs, the others on whose probes each is to be run."""

CrossRun = Callable[[Challenges], Mapping[Description, Sequence[float]]]
"""Gives `agreements` for each, which needs the programs again."""

CANDIDATES = 24
"""How many of a query's best are run against it. Slow programs meet only the first few."""

_SLOW_CANDIDATES = 3

_SCORES_AT_ONCE = 2_000_000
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


def agreements(unit: CompilationUnit, own: Profile, others: Sequence[Profile]) -> list[float]:
    subject = Subject(unit, own.steps)
    return [agreement(subject, other) for other in others]


def _is_worth_running(first: Profile, second: Profile, place: int, match: Match) -> bool:
    is_slow = max(first.steps, second.steps) > TRIAL_BUDGET.max_steps
    is_likely = place < _SLOW_CANDIDATES if is_slow else match.score > _HOPELESS
    return is_likely and bool(first.probes and second.probes)


class Ranker:
    def __init__(self, evidence: Evidence, pool: Sequence[Description]) -> None:
        self.evidence, self.pool = evidence, pool
        self.structure = (
            Pool([d.features for d in pool if d.features])
            if "structure" in evidence.kinds
            else None
        )
        self.vectors = self._vectors_of(pool)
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
        for number, (scores, signals) in enumerate(self._scored(queries)):
            passing = int((scores >= 0).sum()) if all_clones else 0
            in_all = max(count, wanted[number] if wanted else 0, passing)
            positions = best(scores, in_all + 1)
            positions = positions[positions != (themselves[number] if themselves else None)]
            matches = self._matches(queries[number], positions[:count], scores, signals)
            further = positions[count:in_all].copy()
            found.append(Answers(matches, further, scores[further]))
        if cross_run and self.outputs:
            self._run_candidates(queries, [answers.matches for answers in found], cross_run)
        return found

    def _scored(self, queries: Sequence[Description]) -> Iterator[tuple[Scores, dict[str, Scores]]]:
        vectors = self._vectors_of(queries)
        size = max(_SCORES_AT_ONCE // max(len(self.pool), 1), 1)
        for start in range(0, len(queries), size):
            block, signals = queries[start : start + size], {}
            if self.structure:
                signals["structure"] = self.structure.scores(
                    [d.features for d in block if d.features]
                )
            if self.evidence.model and vectors is not None and self.vectors is not None:
                signals["learned"] = self.evidence.margin(
                    vectors[start : start + size] @ self.vectors.T
                )
            scores = np.zeros((len(block), len(self.pool)), np.float32) + log_odds(signals)
            if self.outputs:
                signals["fingerprint"] = self.outputs.scores(
                    [bag_of(d.profile.fingerprint) for d in block]
                )
                both = np.array([[bool(d.profile.fingerprint)] for d in block]) & self.has_outputs
                # Parts get their values in order of declaration, which clones need not share, so
                # outputs that differ say nothing against them.
                of_parts = np.array([[not d.profile.probes] for d in block])
                judged = log_odds(signals)
                in_favour = scores + judged - log_odds(signals | {"fingerprint": 0})
                scores = np.where(both, np.where(of_parts, in_favour, judged), scores)
            for row, of_query in enumerate(scores):
                yield of_query, {name: values[row] for name, values in signals.items()}

    def _vectors_of(self, descriptions: Sequence[Description]) -> Vectors | None:
        self.evidence.embed(descriptions)
        return np.array([d.vector for d in descriptions]) if self.evidence.model else None

    def _matches(
        self, query: Description, positions: Positions, scores: Scores, signals: dict[str, Scores]
    ) -> list[Match]:
        columns = (row[positions].tolist() for row in (scores, *signals.values()))
        matches = []
        for position, score, *values in zip(positions.tolist(), *columns, strict=True):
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
