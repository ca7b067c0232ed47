"""Corpora in JSON Lines or Parquet."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from cognir.corpus.languages import LANGUAGES
from cognir.corpus.program import Program
from cognir.corpus.standard_input import DASH
from cognir.frontends.options import Language, Options

# A corpus up to this size is counted in about a second.
_MOST_BYTES_TO_COUNT = 32 * 2**20
_MOST_WORTH_LISTING = 10
_UNREADABLE = (OSError, EOFError, zlib.error, UnicodeError)
_COLUMNS = ("index", "label", "language", "code")
_EXPORTED_WITHOUT_CODE = "the row has no `code`; export whole programs, with --code"
_decode = json.JSONDecoder(parse_float=lambda text: _whole_if_it_is(float(text))).decode


def is_corpus(path: Path) -> bool:
    return path.name.lower().endswith((".jsonl", ".ndjson", ".gz", ".parquet"))


def read_rows(path: Path, language: Language | None, options: Options) -> Iterator[Program]:
    """A program for each row. One that is not a proper row comes with its problem.

    If the file breaks off, or holds many such rows and no other, the problem is the file's own.
    """
    is_table = path.suffix.lower() == ".parquet"
    programs = _in_table(path, language) if is_table else _in_lines(path, language, options)
    improper: list[Program] = []
    count = 0
    try:
        for count, program in enumerate(programs, 1):
            if program.problem and len(improper) == count - 1:  # as are all before it
                improper.append(program)
            else:
                yield from improper
                improper.clear()
                yield program
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        after = f" after row {count:,}" if count else ""
        yield Program(str(path), None, problem=f"cannot read the corpus{after}: {cause}")
        return
    if len(improper) > _MOST_WORTH_LISTING:
        problem = f"none of its {count:,} rows can be read; {improper[0].problem}"
        improper = [Program(str(path), None, problem=problem)]
    yield from improper


def count_rows(path: Path) -> int | None:
    """The lines that are not blank, or None where that is not quick to tell."""
    try:
        is_text = path.is_file() and path.suffix.lower() != ".parquet"
        if not is_text or path.stat().st_size > _MOST_BYTES_TO_COUNT:
            return None
        with _open(path, "rb") as lines:
            return sum(not line.isspace() for line in lines)
    except _UNREADABLE:
        return None


def _open(path: Path, mode: str, **decoding: Any) -> IO[Any]:
    if path == DASH:
        return io.TextIOWrapper(sys.stdin.buffer, **decoding)
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    file: IO[Any] = opener(path, mode, **decoding)
    return file


def _in_lines(path: Path, language: Language | None, options: Options) -> Iterator[Program]:
    with _open(path, "rt", encoding=options.encoding, errors="surrogateescape") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip(" \t\n\x1a"):
                continue
            place = f"{path}[line {number}]"
            try:
                row = _decode(line)
            except (ValueError, RecursionError) as error:
                if number > 1 and line.startswith("{") and not line.endswith("\n"):
                    raise EOFError("it ends in the middle of a row") from error
                hint = "check --encoding" if "\0" in line else getattr(error, "msg", error)
                yield Program(place, None, problem=f"the row is not JSON: {hint}")
            else:
                yield _program(row, path, place, language)


def _in_table(path: Path, language: Language | None) -> Iterator[Program]:
    from pyarrow import ArrowException, parquet

    try:
        with path.open("rb") as file:
            table = parquet.ParquetFile(file, pre_buffer=False)
            names = table.schema_arrow.names
            columns = [name for name in names if name in _COLUMNS] if "code" in names else None
            batches = table.iter_batches(1024, columns=columns, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                cells = {name: _whole_if_it_is(cell) for name, cell in row.items()}
                yield _program(cells, path, f"{path}[row {number}]", language)
    except ArrowException as error:
        raise OSError(error) from error


def _program(row: object, path: Path, place: str, language: Language | None) -> Program:
    if not isinstance(row, dict):
        return Program(place, None, problem="the row is not a JSON object")
    index, label, stated = row.get("index"), row.get("label"), row.get("language")
    language = LANGUAGES.get(str(stated).strip().lower()) if stated else language
    if not isinstance(index, str | int):
        return Program(place, None, problem="the row needs an `index`: a string or an integer")
    if not isinstance(label, str | int | None):
        return Program(place, index, problem="the row's `label` is not a string or an integer")
    if not isinstance(row.get("code"), str):
        problem = "the row needs `code`: a string" if "sbt" not in row else _EXPORTED_WITHOUT_CODE
        return Program(place, index, label=label, problem=problem)
    if stated and not language:
        return Program(place, index, label=label, problem=f"`{stated}` is not c or cobol")
    return Program(f"{path}[{index}]", index, language, label, row["code"])


def _whole_if_it_is(value: object) -> object:
    """A data frame writes an integer column as 1.0 once it has a gap."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
