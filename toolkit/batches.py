"""Checking many programs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Unpack

from cognir.corpus.program import Program
from cognir.metamodel.census import Census, take_census
from cognir.metamodel.diagnostics import Diagnostic, Severity
from cognir.metamodel.unit import CompilationUnit
from cognir.processing import Batch, BatchSettings
from cognir.settings import Paths


@dataclass(slots=True)
class Report:
    """What `check` found in one program."""

    path: str
    language: str
    census: Census
    diagnostics: list[Diagnostic]

    def count(self, severity: Severity) -> int:
        return sum(found.severity is severity for found in self.diagnostics)

    def as_dict(self) -> dict[str, Any]:
        keys = ("severity", "message", "path", "line", "column")
        return {
            "path": self.path,
            "language": self.language or None,
            "lines": self.census.lines,
            "statements": self.census.statements,
            "opaque": self.census.opaque,
            "names": self.census.names,
            "unresolved": self.census.unresolved,
            "diagnostics": [{key: getattr(d, key) for key in keys} for d in self.diagnostics],
        }


def check(paths: Paths, **settings: Unpack[BatchSettings]) -> Iterator[Report]:
    """A report on each program in the files, folders and corpora, as soon as it is ready."""
    batch = Batch(paths, **settings)
    outcomes = batch.outcomes(_report, batch.programs(despite_damage=True))
    return (outcome.result for outcome in batch.watched(outcomes))


def _report(program: Program, unit: CompilationUnit) -> Report:
    return Report(program.path, unit.language, take_census(unit), unit.diagnostics)
