"""Checking and exporting many programs."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import Any, BinaryIO, Unpack

from cognir.corpus.program import Program
from cognir.files import whole_file
from cognir.metamodel.census import Census, take_census
from cognir.metamodel.diagnostics import CognirError, Diagnostic, Severity
from cognir.metamodel.unit import CompilationUnit
from cognir.processing import BatchSettings, process
from cognir.rendering import TokenMap, as_token_map, sbt
from cognir.settings import AnyPath, Paths, as_paths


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
    return (outcome.result for outcome in process(paths, _report, **settings))


def _report(program: Program, unit: CompilationUnit) -> Report:
    return Report(program.path, unit.language, take_census(unit), unit.diagnostics)


@dataclass(slots=True)
class Exported:
    """How many rows `export` wrote, and the programs that it left out for their errors."""

    rows: int
    failed: list[str]


def export(
    paths: Paths,
    output: AnyPath | BinaryIO,
    *,
    exact: bool = False,
    compact: bool = False,
    anonymise: bool = True,
    token_map: TokenMap = True,
    **settings: Unpack[BatchSettings],
) -> Exported:
    """Write a row of `index`, `label`, `language` and `sbt` for each program that has no error."""
    paths = as_paths(paths)
    task = partial(_row, exact, compact, anonymise, dict(as_token_map(token_map)))
    exported = Exported(0, [])
    if str(output).lower().endswith(".parquet"):
        raise CognirError(f"{output}: an export is JSON Lines; end its name in .jsonl or .jsonl.gz")
    with ExitStack() as stack:
        file: Any = output
        if isinstance(output, str | PathLike):
            file = stack.enter_context(whole_file(output, inputs=paths))
        for outcome in process(paths, task, **settings):
            if outcome.failed:
                exported.failed.append(outcome.path)
            else:
                file.write(outcome.result)
                exported.rows += 1
        if not exported.rows:
            raise CognirError("no program could be read, so nothing was written")
    return exported


def _row(
    exact: bool,
    compact: bool,
    anonymise: bool,
    token_map: Mapping[str, str],
    program: Program,
    unit: CompilationUnit,
) -> bytes:
    row = {
        "index": program.index,
        "label": program.label,
        "language": unit.language,
        "sbt": sbt(unit, exact=exact, compact=compact, anonymise=anonymise, token_map=token_map),
    }
    return json.dumps(row, separators=(",", ":")).encode() + b"\n"
