"""Keeping an index of fragments up to date, and searching it."""

import os
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b, file_digest
from itertools import islice
from pathlib import Path
from typing import Any, Unpack

import cognir
from cognir.clones.evidence import Evidence
from cognir.clones.fragments import identity_of
from cognir.clones.kinds import KINDS, kinds_in
from cognir.clones.lookup import Nearest, look_up
from cognir.clones.store import FORMAT_VERSION, Entry, Record, Store, opened, version_of
from cognir.clones.survey import Survey, Surveyor
from cognir.corpus.fingerprints import Needs, are_met, digest, needs_of
from cognir.corpus.journal import open_journal
from cognir.corpus.program import Program
from cognir.corpus.standard_input import DASH
from cognir.files import check_output, hidden_beside, is_device
from cognir.finding import Selection
from cognir.metamodel.diagnostics import CognirError, Diagnostic, Severity, printable
from cognir.metamodel.headroom import headroom
from cognir.metamodel.unit import CompilationUnit
from cognir.ml.models import DEFAULT_MODEL
from cognir.processing import Batch, BatchSettings, Outcome
from cognir.settings import AnyPath, Paths

_MIN_STATEMENTS = 3
_PROGRAMS_AT_ONCE = 32


@dataclass(slots=True)
class Indexed:
    """How many programs were read, left as they were and removed; and the fragments now held."""

    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    fragments: int = 0


def build_index(
    paths: Paths,
    output: AnyPath,
    *,
    evidence: Iterable[str] = KINDS,
    model: AnyPath | None = None,
    exclude: Iterable[str] = (),
    **settings: Unpack[BatchSettings],
) -> Indexed:
    """Make `output` an index of just these paths. Of an index that is there already, only what has
    changed is read again, unless the evidence, the model or the settings differ.
    """
    batch, file = Batch(paths, **settings), Path(output)
    for path in batch.paths:
        if path != DASH:
            path.stat()  # a mistyped path must not empty the index
    check_output(file, batch.paths)
    chosen = Evidence(evidence, model)
    folders = tuple(path.resolve() for path in batch.options.include_dirs)
    wanted = {
        "release": cognir.__version__,
        "evidence": sorted(chosen.kinds),
        "model": str(Path(model).resolve()) if model else None,
        "model_digest": _digest_of(Path(model or DEFAULT_MODEL)) if chosen.model else None,
        "options": repr(replace(batch.options, include_dirs=folders)),
    }
    with _draft_of(file) as draft:
        is_current = _holds(file, wanted)
        if is_current:
            shutil.copyfile(file, draft)
        with opened(draft, file, writing=True) as store:
            if not is_current:
                store.create(wanted)
            return _Update(store, batch, chosen, settings).run(Selection(batch, exclude))


def search(
    program: CompilationUnit | AnyPath,
    index: AnyPath,
    *,
    top: int = 5,
    evidence: Iterable[str] = KINDS,
    model: AnyPath | None = None,
) -> list[Nearest]:
    """For a program and each of its routines, the `top` nearest fragments in the index.

    It uses those of the kinds of `evidence` that the index has. The `model` has to be the one that
    filled it: an index never chooses files to be read.
    """
    file = Path(index)
    if top < 1:
        raise CognirError("top must be 1 or more")
    if (version := version_of(file)) != FORMAT_VERSION:
        raise _other_version(file, version)
    unit = program if isinstance(program, CompilationUnit) else cognir.parse(program)
    with opened(file, file) as store, headroom():
        chosen = _evidence_for(file, store.settings(), evidence, model)
        survey = Surveyor(chosen.describer, _MIN_STATEMENTS).survey(unit)
        chosen.embed(survey.descriptions.values())
        return look_up(store, _entries(survey)[0], chosen, top)


def _evidence_for(
    file: Path, settings: dict[str, Any], asked: Iterable[str], model: AnyPath | None
) -> Evidence:
    held = settings["evidence"]
    if not (kinds := kinds_in(asked) - (set(KINDS) - set(held))):
        raise CognirError(f"{file}: the index holds only this evidence: {', '.join(held)}")
    if "learned" in kinds and _digest_of(Path(model or DEFAULT_MODEL)) != settings.get(
        "model_digest"
    ):
        filler = settings.get("model")
        raise CognirError(
            f"{file}: another model filled this index; "
            + (f"give --model {printable(str(filler))}, or " if filler else "")
            + "run `index` again"
        )
    return Evidence(kinds, model)


def _other_version(file: Path, version: int) -> CognirError:
    advice = "run `index` again" if version < FORMAT_VERSION else "a later release made it"
    return CognirError(
        f"{file}: the index has format version {version}, and this release reads"
        f" version {FORMAT_VERSION}; {advice}"
    )


def _digest_of(model: Path) -> str:
    hashed = blake2b(digest_size=16)
    for path in sorted(
        path for path in model.glob("[!.]*") if path.is_file() and path.suffix != ".md"
    ):
        with path.open("rb") as file:
            hashed.update(file_digest(file, "sha256").digest())
    return hashed.hexdigest()


def _holds(file: Path, settings: dict[str, Any]) -> bool:
    """Whether there is an index that was made in the same way. Any other file is refused."""
    if is_device(file):
        raise CognirError(f"{file}: an index has to be a regular file")
    if not file.exists() or not file.stat().st_size:
        return False
    try:
        version = version_of(file)
    except CognirError as error:
        raise CognirError(f"{error}, and is not to be overwritten") from error
    if version > FORMAT_VERSION:
        raise _other_version(file, version)
    with opened(file, file) as store:
        return version == FORMAT_VERSION and store.settings() == settings


@contextmanager
def _draft_of(file: Path) -> Iterator[Path]:
    """An empty file that takes the index's place if the block ends well. Searches go on meanwhile,
    and a killed run leaves only this draft, which the next one takes over.
    """
    draft = hidden_beside(file, "partial")
    with open_journal(hidden_beside(file, "lock")):  # left empty: it keeps other writers out
        try:
            draft.write_bytes(b"")
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if file.exists():
                shutil.copymode(file, draft)
            draft.replace(file.resolve())
        finally:
            draft.unlink(missing_ok=True)


class _Update:
    """One pass over the programs, which holds only a few of them at a time."""

    def __init__(
        self, store: Store, batch: Batch, evidence: Evidence, settings: BatchSettings
    ) -> None:
        self.store, self.batch, self.evidence = store, batch, evidence
        self.report = settings.get("report")
        self.totals = Indexed()
        self.pending: deque[Program] = deque()

    def run(self, selection: Selection) -> Indexed:
        describer = replace(self.evidence.describer, probing=False)
        surveyor = Surveyor(describer, _MIN_STATEMENTS, selection.folders)
        changed = self._changed(selection.programs())
        outcomes = self.batch.watched(
            self.batch.outcomes(partial(_read, surveyor), changed, surveyor.effort)
        )
        while some := list(islice(outcomes, _PROGRAMS_AT_ONCE)):
            self.evidence.embed(d for each in some for d in each.result[0].descriptions.values())
            for outcome in some:
                self._put(outcome, selection)
        if not self.totals.indexed + self.totals.unchanged:
            raise CognirError("no program was found, so no index was written")
        self.totals.removed = self.store.drop_the_rest()
        self.totals.fragments = self.store.count("sketches")
        return self.totals

    def _changed(self, programs: Iterable[Program]) -> Iterator[Program]:
        for program in programs:
            if program.index is None:
                self._say([Diagnostic(Severity.ERROR, program.problem, program.path)])
                continue
            identity = identity_of(program.path)
            record = self.store.record(identity)
            if not self.store.keep(identity)[1]:
                if program.code is not None:
                    message = "an earlier row has this `index`, so this one is left out"
                    self._say([Diagnostic(Severity.ERROR, message, program.path)])
                continue
            options = self.batch.options
            if (
                record
                and record.stamp == digest(program)
                and are_met(record.needs, program, options)
            ):
                self.totals.unchanged += 1
                self._say(record.errors)
            else:
                self.pending.append(program)
                yield program

    def _say(self, errors: Iterable[Diagnostic]) -> None:
        for error in errors:
            if self.report:
                self.report(error)

    def _put(self, outcome: Outcome[tuple[Survey, Needs]], selection: Selection) -> None:
        program, (survey, needs) = self.pending.popleft(), outcome.result
        errors = [each for each in outcome.diagnostics if each.severity is Severity.ERROR]
        record = Record(digest(program), needs, errors)
        own, included = _entries(survey)
        included = [entry for entry in included if selection.holds(entry.fragment.outline.path)]
        self.store.put(identity_of(program.path), record, own, included)
        self.totals.indexed += 1


def _read(surveyor: Surveyor, program: Program, unit: CompilationUnit) -> tuple[Survey, Needs]:
    return surveyor.survey(unit), needs_of(program, unit)


def _entries(survey: Survey) -> tuple[list[Entry], list[Entry]]:
    """The program's own, and those from the files that it includes."""
    own, *included = (
        [
            Entry(fragment, survey.descriptions.get(fragment))
            for fragment in outline.fragments
            if fragment.statements >= _MIN_STATEMENTS
        ]
        for outline in survey.outlines
    )
    return own, [entry for entries in included for entry in entries]
