"""Project CodeNet, as it is distributed."""

import csv
import os
from collections.abc import Iterator
from pathlib import Path

from cognir.corpus.languages import LANGUAGES
from cognir.corpus.program import Program
from cognir.frontends.options import Language
from cognir.metamodel.diagnostics import CognirError


def is_codenet(folder: Path) -> bool:
    return os.path.isdir(folder / "data") and any(folder.glob("metadata/p[0-9]*.csv"))


def read_codenet(folder: Path, language: Language | None) -> Iterator[Program]:
    """The accepted C and COBOL submissions to the problems that are described, by problem."""
    for table in sorted(folder.glob("metadata/p[0-9]*.csv")):
        problem = table.stem
        if not _is_described(folder / "problem_descriptions", problem):
            continue
        accepted = _accepted(table)
        for submissions in sorted((folder / "data" / problem).glob("*/")):
            found = LANGUAGES.get(submissions.name.lower())
            if found and language in (None, found):
                for file in sorted(submissions.iterdir()):
                    if file.stem in accepted:
                        yield Program(str(file), f"{problem}/{file.stem}", found, problem)


def _is_described(descriptions: Path, problem: str) -> bool:
    """A copy of CodeNet that leaves out all the descriptions loses no problem by that."""
    page = descriptions / f"{problem}.html"
    return not descriptions.is_dir() or (page.is_file() and bool(page.read_bytes().strip()))


def _accepted(table: Path) -> set[str]:
    with table.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as lines:
        try:
            rows = csv.DictReader(lines)
            statuses = ((row["submission_id"], row["status"] or "") for row in rows)
            return {name for name, status in statuses if status.strip().lower() == "accepted"}
        except (KeyError, csv.Error) as error:
            raise CognirError(
                f"{table}: not a CodeNet table of submission_id and status"
            ) from error
