"""Project CodeNet, as it is distributed."""

import csv
from collections.abc import Iterator
from pathlib import Path

from cognir.corpus.languages import LANGUAGES
from cognir.corpus.program import Program
from cognir.frontends.options import Language
from cognir.metamodel.diagnostics import CognirError


def is_codenet(folder: Path) -> bool:
    return (folder / "data").is_dir() and any(folder.glob("metadata/p[0-9]*.csv"))


def read_codenet(folder: Path, language: Language | None) -> Iterator[Program]:
    """The accepted C and COBOL submissions, labelled by problem."""
    for table in sorted(folder.glob("metadata/p[0-9]*.csv")):
        accepted = _accepted(table)
        for file in sorted((folder / "data" / table.stem).glob("[Cc]*/*")):
            found = LANGUAGES.get(file.parent.name.lower())
            if found and language in (None, found) and file.stem in accepted:
                yield Program(str(file), f"{table.stem}/{file.stem}", found, table.stem)


def _accepted(table: Path) -> set[str]:
    with table.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as lines:
        try:
            rows = csv.DictReader(lines)
            return {row["submission_id"] for row in rows if row["status"] == "Accepted"}
        except (KeyError, csv.Error) as error:
            raise CognirError(
                f"{table}: not a CodeNet table of submission_id and status"
            ) from error
