"""Running a task on the IR of every program under some paths."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar, Unpack

from cognir.corpus.discovery import count_programs, find_programs
from cognir.corpus.jobs import run_job
from cognir.corpus.program import Key, Program
from cognir.corpus.rows import is_corpus
from cognir.corpus.standard_input import DASH
from cognir.frontends.finder import forget_listings
from cognir.frontends.options import Options
from cognir.metamodel.diagnostics import CognirError, Diagnostic, Severity, own_fault
from cognir.metamodel.headroom import headroom
from cognir.metamodel.unit import CompilationUnit
from cognir.parsing import load
from cognir.settings import Paths, Settings, as_language, as_options, as_paths

Result = TypeVar("Result")
Task = Callable[[Program, CompilationUnit], Result]


class BatchSettings(Settings, total=False):
    """`jobs` is the number of processes, by default one a core. `progress` shows a bar in a
    terminal. `report` gets each diagnostic as it is found.
    """

    language: str | None
    jobs: int | None
    progress: bool
    report: Callable[[Diagnostic], None]


@dataclass(slots=True)
class Outcome(Generic[Result]):
    path: str
    index: Key | None
    label: Key | None
    diagnostics: list[Diagnostic]
    result: Result

    @property
    def failed(self) -> bool:
        return any(found.severity is Severity.ERROR for found in self.diagnostics)


def process(
    paths: Paths, task: Task[Result], **settings: Unpack[BatchSettings]
) -> Iterator[Outcome[Result]]:
    """The task's outcome for each program, in order. An unreadable one has an empty unit."""
    batch = Batch(paths, **settings)
    yield from batch.watched(batch.outcomes(task, batch.programs()))


class Batch:
    """The stages of `process`, for a caller that has work of its own between them."""

    def __init__(
        self, paths: Paths, *, scheduler: str | None = None, **settings: Unpack[BatchSettings]
    ) -> None:
        self.paths, self._scheduler = as_paths(paths), scheduler
        self._language = as_language(settings.pop("language", None))
        self._jobs = settings.pop("jobs", None)
        self._progress = settings.pop("progress", False)
        self._report = settings.pop("report", None)
        self.options = as_options(settings)

    def programs(self, *, despite_damage: bool = False) -> Iterator[Program]:
        """What is made from a part of a corpus must not pass for what is made from all of it, so a
        corpus that breaks off is raised. So is what is wrong with the only path.
        """
        forget_listings()
        vital = {str(p) for p in self.paths if is_corpus(p) or p == DASH or len(self.paths) == 1}
        for program in find_programs(self.paths, self._language, self.options):
            if program.problem and program.path in vital and not despite_damage:
                raise CognirError(f"{program.path}: {program.problem}")
            yield program

    def outcomes(
        self, task: Task[Result], programs: Iterable[Program], effort: int = 1
    ) -> Iterator[Outcome[Result]]:
        """`effort` is about how many times as long as parsing the task takes."""
        job = partial(_outcome, task, self.options)
        if self._scheduler:
            from cognir.corpus.cluster import run_on_cluster

            return run_on_cluster(job, programs, self._scheduler)
        return run_job(job, programs, self._jobs, effort)

    def watched(self, outcomes: Iterator[Outcome[Result]]) -> Iterator[Outcome[Result]]:
        """The same outcomes, with their diagnostics reported and their progress shown."""
        for outcome in self.with_bar(outcomes):
            if self._report:
                for diagnostic in outcome.diagnostics:
                    self._report(diagnostic)
            yield outcome

    def with_bar(
        self, outcomes: Iterator[Outcome[Result]], doing: str = "", total: int | None = None
    ) -> Iterator[Outcome[Result]]:
        """By default the `total` is all the programs."""
        if not (self._progress and sys.stderr and sys.stderr.isatty()):
            yield from outcomes
            return
        from tqdm import tqdm

        total = total or count_programs(self.paths, self._language, self.options)
        with tqdm(desc=doing, total=total, unit=" programs", leave=False) as bar:
            for outcome in outcomes:
                if outcome.diagnostics:
                    bar.clear()
                yield outcome
                bar.update()


@headroom()
def _outcome(task: Task[Result], options: Options, program: Program) -> Outcome[Result]:
    try:
        unit = load(program, options)
        result = task(program, unit)
    except Exception as error:  # whatever stops one program must not stop the rest
        is_ours = not isinstance(error, CognirError | OSError)
        unit = program.failure(own_fault(error) if is_ours else str(error))
        result = task(program, unit)
    return Outcome(program.path, program.index, program.label, unit.diagnostics, result)
