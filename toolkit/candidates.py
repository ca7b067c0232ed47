"""The programs under some paths, described for ranking, and at hand to be run again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from typing import Unpack

from cognir.clones.evidence import Describer, Description, Evidence
from cognir.clones.ranker import Challenges
from cognir.corpus.program import Key, Program
from cognir.cross_running import cross_run
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.processing import Batch, BatchSettings
from cognir.settings import Paths


@dataclass(slots=True)
class Candidate:
    index: Key
    digest: bytes
    program: Program
    description: Description

    @property
    def label(self) -> str | None:
        return None if self.program.label is None else str(self.program.label)


class Candidates(list[Candidate]):
    """Every row that has an index. One with errors is described by what could be recovered."""

    def __init__(self, paths: Paths, evidence: Evidence, **settings: Unpack[BatchSettings]) -> None:
        self.batch = Batch(paths, **settings)
        programs = list(self.batch.programs())
        describer = evidence.describer
        outcomes = self.batch.outcomes(partial(_describe, describer), programs, describer.effort)
        any_readable = False
        for program, outcome in zip(programs, self.batch.watched(outcomes), strict=True):
            any_readable |= not outcome.failed
            if program.index is not None:
                digest, description = outcome.result
                self.append(Candidate(program.index, digest, program, description))
        if not any_readable:
            raise CognirError("no program could be read without errors")
        index, count = Counter(candidate.index for candidate in self).most_common(1)[0]
        if count > 1:
            raise CognirError(
                f"{count} programs have the index `{index}`, so answers would be unclear"
            )

    def cross_run(self, challenges: Challenges) -> dict[Description, Sequence[float]]:
        return cross_run(self.batch, {c.description: c.program for c in self}, challenges)


def _describe(describer: Describer, _: Program, unit: CompilationUnit) -> tuple[bytes, Description]:
    text = unit.sources.files[0].text.encode("utf-8", "backslashreplace")
    return blake2b(text, digest_size=8).digest(), describer.program(unit)
