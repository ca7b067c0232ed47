"""Ranking programs by how likely they are to be clones, and scoring that ranking."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from statistics import fmean
from typing import Unpack

from cognir.backends.features import Features, structure_features
from cognir.clones.similarity import Pool, best
from cognir.corpus.program import Key, Program
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.ml.metrics import average_precision_at_r
from cognir.processing import BatchSettings, process
from cognir.settings import Paths

EVIDENCE = ("structure",)


@dataclass(slots=True)
class Ranking:
    """A program, and the others that are most like it, best first."""

    index: Key
    answers: list[Key]


@dataclass(slots=True)
class Evaluation:
    """`map_at_r` is out of 100, over the `queries` that have a clone in the `pool`."""

    map_at_r: float
    queries: int
    pool: int


@dataclass(slots=True)
class _Entry:
    index: Key
    label: str | None
    digest: bytes
    features: Features


def rank(
    corpus: Paths,
    against: Paths | None = None,
    *,
    top: int = 10,
    evidence: Iterable[str] = EVIDENCE,
    **settings: Unpack[BatchSettings],
) -> list[Ranking]:
    """For each program, the `top` others most like it: in `against`, or else in its own corpus."""
    queries, pool = _read_both(corpus, against, evidence, settings)
    found = _search(queries, pool, lambda _: top)
    return [Ranking(query.index, [answer.index for answer in answers]) for query, answers in found]


def evaluate(
    corpus: Paths,
    against: Paths | None = None,
    *,
    evidence: Iterable[str] = EVIDENCE,
    **settings: Unpack[BatchSettings],
) -> Evaluation:
    """The MAP@R of that ranking, where programs with one label are clones."""
    queries, pool = _read_both(corpus, against, evidence, settings)
    members = Counter(entry.label for entry in pool)
    themselves = {(entry.index, entry.digest, entry.label) for entry in pool}

    def clones_of(query: _Entry) -> int:
        return members[query.label] - ((query.index, query.digest, query.label) in themselves)

    scored = [query for query in queries if query.label is not None and clones_of(query) > 0]
    if not scored:
        raise CognirError(
            "no program shares its `label` with another, so there is nothing to score"
        )
    precisions = [
        average_precision_at_r(
            [answer.label == query.label for answer in answers], clones_of(query)
        )
        for query, answers in _search(scored, pool, clones_of)
    ]
    return Evaluation(100 * fmean(precisions), len(scored), len(pool))


def _search(
    queries: list[_Entry], pool: list[_Entry], wanted: Callable[[_Entry], int]
) -> Iterator[tuple[_Entry, list[_Entry]]]:
    # Corpora are often sorted by label, so ties are settled by content, not by position.
    pool = sorted(pool, key=lambda entry: entry.digest)
    all_scores = Pool([entry.features for entry in pool]).scores([q.features for q in queries])
    for query, scores in zip(queries, all_scores, strict=True):
        nearest = (pool[position] for position in best(scores, wanted(query) + 1))
        others = [e for e in nearest if (e.index, e.digest) != (query.index, query.digest)]
        yield query, others[: wanted(query)]


def _read_both(
    corpus: Paths, against: Paths | None, evidence: Iterable[str], settings: BatchSettings
) -> tuple[list[_Entry], list[_Entry]]:
    kinds = set(evidence.split(",") if isinstance(evidence, str) else evidence)
    if not kinds or not kinds <= set(EVIDENCE):
        raise CognirError(f"the evidence in this release is: {', '.join(EVIDENCE)}")
    queries = _read(corpus, settings)
    return queries, queries if against is None else _read(against, settings)


def _read(corpus: Paths, settings: BatchSettings) -> list[_Entry]:
    """Every row that has an index. One with errors is ranked on what could be recovered."""
    entries, any_readable = [], False
    for outcome in process(corpus, _describe, **settings):
        any_readable |= not outcome.failed
        if outcome.index is not None:
            label = None if outcome.label is None else str(outcome.label)
            entries.append(_Entry(outcome.index, label, *outcome.result))
    if not any_readable:
        raise CognirError("no program could be read without errors")
    index, count = Counter(entry.index for entry in entries).most_common(1)[0]
    if count > 1:
        raise CognirError(f"{count} programs have the index `{index}`, so answers would be unclear")
    return entries


def _describe(program: Program, unit: CompilationUnit) -> tuple[bytes, Features]:
    text = unit.sources.files[0].text.encode("utf-8", "backslashreplace")
    return blake2b(text, digest_size=8).digest(), structure_features(unit)
