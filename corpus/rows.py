"""Corpora in JSON Lines."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from cognir.corpus.languages import LANGUAGES
from cognir.corpus.program import Program
from cognir.frontends.options import Language, Options

# A corpus up to this size is counted in about a second.
_MOST_BYTES_TO_COUNT = 32 * 2**20
_UNREADABLE = (OSError, EOFError, zlib.error, UnicodeError)


def is_json_lines(path: Path) -> bool:
    return path.name.lower().endswith((".jsonl", ".ndjson", ".gz"))


def read_rows(path: Path, language: Language | None, options: Options) -> Iterator[Program]:
    """A program for each row. One that is not a proper row comes with its problem."""
    number = 0
    try:
        with _open(path, "rt", encoding=options.encoding, errors="surrogateescape") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip(" \t\n\x1a"):
                    yield _program(line, path, number, language)
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or error
        after = f" after line {number}" if number else ""
        yield Program(str(path), None, problem=f"cannot read the corpus{after}: {cause}")


def count_rows(path: Path) -> int | None:
    """The lines that are not blank, or None for a corpus that is large, unreadable or a pipe."""
    try:
        if not path.is_file() or path.stat().st_size > _MOST_BYTES_TO_COUNT:
            return None
        with _open(path, "rb") as lines:
            return sum(not line.isspace() for line in lines)
    except _UNREADABLE:
        return None


def _open(path: Path, mode: str, **decoding: str) -> IO[Any]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    file: IO[Any] = opener(path, mode, **decoding)
    return file


def _program(line: str, path: Path, number: int, language: Language | None) -> Program:
    place = f"{path}[line {number}]"
    try:
        row = json.loads(line, parse_float=_whole_if_it_is)
    except (ValueError, RecursionError) as error:
        hint = "check --encoding" if "\0" in line else getattr(error, "msg", error)
        return Program(place, None, problem=f"the row is not JSON: {hint}")
    if not isinstance(row, dict):
        return Program(place, None, problem="the row is not a JSON object")
    index, label, stated = row.get("index"), row.get("label"), row.get("language")
    language = LANGUAGES.get(str(stated).strip().lower()) if stated else language
    if not isinstance(index, str | int):
        return Program(place, None, problem="the row needs an `index`: a string or an integer")
    if not isinstance(label, str | int | None):
        return Program(place, index, problem="the row's `label` is not a string or an integer")
    if not isinstance(row.get("code"), str):
        return Program(place, index, label=label, problem="the row needs `code`: a string")
    if stated and not language:
        return Program(place, index, label=label, problem=f"`{stated}` is not c or cobol")
    return Program(f"{path}[{index}]", index, language, label, row["code"])


def _whole_if_it_is(text: str) -> float:
    """A data frame writes an integer column as 1.0 once it has a gap."""
    return int(text[:-2]) if text.endswith(".0") else float(text)
