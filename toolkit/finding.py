"""Finding the clones under some paths."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Literal, Unpack

from cognir.clones.baseline import Baseline
from cognir.clones.copies import Copies
from cognir.clones.findings import Findings, groups_of
from cognir.clones.fragments import Fragment, Outline
from cognir.clones.grouping import Family, gather, largest_once
from cognir.clones.kinds import KINDS, kinds_in
from cognir.clones.reports import render
from cognir.clones.survey import Survey, Surveyor
from cognir.corpus.program import Program
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.headroom import headroom
from cognir.metamodel.unit import CompilationUnit
from cognir.processing import Batch, BatchSettings
from cognir.settings import AnyPath, Paths

if TYPE_CHECKING:
    from cognir.clones.evidence import Description, Evidence

MIN_STATEMENTS = 5


def find_clones(
    paths: Paths,
    *,
    evidence: Iterable[str] = KINDS,
    model: AnyPath | None = None,
    min_statements: int = MIN_STATEMENTS,
    exclude: Iterable[str] = (),
    baseline: AnyPath | None = None,
    **settings: Unpack[BatchSettings],
) -> Findings:
    """The groups of clones, in order of the lines that merging them would save.

    `exclude` has patterns for files and folders. Groups that are in the `baseline`, an earlier
    JSON report, are left out. A program with errors is searched as far as it could be read.
    """
    if min_statements < 1:
        raise CognirError("min_statements must be 1 or more")
    known = Baseline(Path(baseline)) if baseline else None
    kinds = kinds_in(evidence)
    others = None
    # Copies need no normal form, model or interpreter, and those take long to import.
    if kinds != {"structure"} or model:
        from cognir.clones.evidence import Evidence

        others = Evidence(kinds, model)
    batch = Batch(paths, **settings)
    estate = _Estate(batch, Selection(batch, exclude), others, min_statements)
    if not estate.programs:
        raise CognirError("no program could be read, so nothing was searched")
    families = _copies(estate.outlines, min_statements) if "structure" in kinds else []
    if others:
        from cognir.clones.semantic import semantic_families
        from cognir.cross_running import cross_run

        run = partial(cross_run, batch, estate.runnable)
        families += semantic_families(estate.described, others, run, families)
    groups = groups_of(largest_once(families))
    new = [*filter(None, map(known.news_in, groups))] if known else groups
    new.sort(key=lambda group: -group.saved_lines)
    lines = sum(len(outline.text.splitlines()) for outline in estate.outlines)
    return Findings(new, estate.programs, lines, len(groups) - len(new))


def clone_report(
    findings: Findings, format: Literal["text", "json", "csv", "sarif", "html"] = "text"
) -> str:
    """What `find_clones` found, as the `clones` command prints it."""
    return render(findings, format)


@headroom()
def _copies(outlines: list[Outline], min_statements: int) -> list[Family]:
    copies = Copies(outlines, min_statements)
    return gather(copies.matches, copies.compare)


class Selection:
    """A batch's programs, less those that match a pattern.

    A pattern is tried on the path as given, and on every run of names below the folder given.
    """

    def __init__(self, batch: Batch, exclude: Iterable[str]) -> None:
        self.batch = batch
        self.folders = tuple(path.resolve() for path in batch.paths if os.path.isdir(path))
        patterns = [exclude] if isinstance(exclude, str) else exclude
        self.patterns = [PurePath(pattern).as_posix().removeprefix("**/") for pattern in patterns]

    def programs(self) -> Iterator[Program]:
        return (program for program in self.batch.programs() if self.holds(program.path))

    def holds(self, path: str) -> bool:
        if not self.patterns:
            return True
        given = PurePath(path)
        roots = (root for root in self.batch.paths if root in given.parents)
        root = next(roots, given.parent if given.is_absolute() else PurePath())
        names = given.relative_to(root).parts
        tails = [given.as_posix(), *("/".join(names[at:]) for at in range(len(names)))]
        return not any(
            fnmatchcase(tail, pattern) or fnmatchcase(tail, f"{pattern}/*")
            for tail in tails
            for pattern in self.patterns
        )


def _survey(surveyor: Surveyor, _: Program, unit: CompilationUnit) -> Survey:
    return surveyor.survey(unit)


class _Estate:
    """Each file's outline once, however many programs include it or paths lead to it."""

    def __init__(
        self, batch: Batch, selection: Selection, evidence: "Evidence | None", min_statements: int
    ) -> None:
        self.described: dict[Fragment, Description] = {}
        self.runnable: dict[Description, Program] = {}
        describer = evidence.describer if evidence else None
        surveyor = Surveyor(describer, min_statements, selection.folders)
        programs = list(selection.programs())
        outcomes = batch.watched(
            batch.outcomes(partial(_survey, surveyor), programs, surveyor.effort)
        )
        own: dict[tuple[str, str], Outline] = {}
        included: dict[tuple[str, str], Outline] = {}
        for program, outcome in zip(programs, outcomes, strict=True):
            first, *others = outcome.result.outlines
            if first.text and own.setdefault((first.identity, first.text), first) is first:
                descriptions = outcome.result.descriptions
                self.described |= descriptions
                self.runnable |= {d: program for d in descriptions.values() if d.profile.probes}
            for outline in others:
                if selection.holds(outline.path):
                    included.setdefault((outline.identity, outline.text), outline)
        self.programs = len(own)
        self.outlines = sorted((included | own).values(), key=lambda outline: outline.path)
        self.described = dict(sorted(self.described.items(), key=lambda item: item[0].place))
