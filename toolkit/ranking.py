"""Ranking programs by how likely they are to be clones, and scoring that ranking."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Unpack

import numpy as np

from cognir.candidates import Candidate, Candidates
from cognir.clones.evidence import Description, Evidence
from cognir.clones.kinds import KINDS
from cognir.clones.ranker import Answers, Challenges, Ranker
from cognir.corpus.program import Key
from cognir.metamodel.diagnostics import CognirError
from cognir.ml.metrics import average_precision_at_r, bootstrap_interval, random_precision_at_r
from cognir.processing import BatchSettings
from cognir.settings import AnyPath, Paths


@dataclass(slots=True)
class Ranking:
    """A program, and the others that are most like it, best first."""

    index: Key
    answers: list[Key]


@dataclass(slots=True)
class Evaluation:
    """Scores out of 100, over the `queries` that have a clone in the `pool`.

    `interval` holds MAP@R with 95% confidence, and `random_map_at_r` is what a random order gets.
    `pair_f1` is for calling a query and a member of the pool clones when they pass the threshold.
    """

    map_at_r: float
    interval: tuple[float, float]
    random_map_at_r: float
    pair_f1: float
    queries: int
    pool: int


def rank(
    corpus: Paths,
    against: Paths | None = None,
    *,
    top: int = 10,
    evidence: Iterable[str] = KINDS,
    model: AnyPath | None = None,
    **settings: Unpack[BatchSettings],
) -> list[Ranking]:
    """For each program, the `top` others most like it: in `against`, or else in its own corpus."""
    if top < 1:
        raise CognirError("top must be 1 or more")
    search = Search(corpus, against, Evidence(evidence, model), settings)
    found = search.answers(search.queries, wanted=[top] * len(search.queries))
    return [
        Ranking(query.index, [search.pool[at].index for at in answers.in_order()[0][:top]])
        for query, answers in zip(search.queries, found, strict=True)
    ]


def evaluate(
    corpus: Paths,
    against: Paths | None = None,
    *,
    evidence: Iterable[str] = KINDS,
    model: AnyPath | None = None,
    **settings: Unpack[BatchSettings],
) -> Evaluation:
    """How good that ranking is, where programs with one label are clones."""
    search = Search(corpus, against, Evidence(evidence, model), settings)
    pool, members = search.pool, Counter(member.label for member in search.pool)

    def clones_of(query: Candidate) -> int:
        own = search.own_position(query)
        return members[query.label] - (own is not None and pool[own].label == query.label)

    scored = [query for query in search.queries if query.label is not None and clones_of(query)]
    if not scored:
        raise CognirError(
            "no program shares its `label` with another, so there is nothing to score"
        )
    relevant = list(map(clones_of, scored))
    precisions: dict[str | None, list[float]] = defaultdict(list)
    called = right = 0
    labels = np.array([member.label for member in pool], object)
    found = search.answers(scored, wanted=relevant, all_clones=True)
    for query, clones, answers in zip(scored, relevant, found, strict=True):
        positions, scores = answers.in_order()
        hits = (labels[positions] == query.label).tolist()
        precisions[query.label].append(100 * average_precision_at_r(hits, clones))
        passing = int((scores >= 0).sum())
        called, right = called + passing, right + sum(hits[:passing])
    others = len(pool) - (against is None)
    return Evaluation(
        map_at_r=fmean(precision for group in precisions.values() for precision in group),
        interval=bootstrap_interval(list(precisions.values())),
        random_map_at_r=100 * fmean(random_precision_at_r(clones, others) for clones in relevant),
        pair_f1=200 * right / (called + sum(relevant)),
        queries=len(scored),
        pool=len(pool),
    )


class Search:
    """A corpus of queries, and the pool that they are looked for in."""

    def __init__(
        self, corpus: Paths, against: Paths | None, evidence: Evidence, settings: BatchSettings
    ) -> None:
        self.queries = Candidates(corpus, evidence, **settings)
        self._others = None if against is None else Candidates(against, evidence, **settings)
        # Corpora are often sorted by label, so ties are settled by content, not by position.
        self.pool = sorted(self._others or self.queries, key=lambda member: member.digest)
        self._positions = {(m.index, m.digest): position for position, m in enumerate(self.pool)}
        self._ranker = Ranker(evidence, [member.description for member in self.pool])

    def own_position(self, query: Candidate) -> int | None:
        return self._positions.get((query.index, query.digest))

    def answers(self, queries: Sequence[Candidate], **how_many: Any) -> list[Answers]:
        """See `Ranker.search` for how many."""
        descriptions = [query.description for query in queries]
        themselves = list(map(self.own_position, queries))
        return self._ranker.search(descriptions, self._cross_run, themselves=themselves, **how_many)

    def _cross_run(self, challenges: Challenges) -> dict[Description, Sequence[float]]:
        theirs = self._others.cross_run(challenges) if self._others else {}
        return self.queries.cross_run(challenges) | theirs
