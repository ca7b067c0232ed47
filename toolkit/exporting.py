"""Exporting many programs as rows for machine learning.

A file is made in two passes. The first puts each program's rows in a journal, where a killed run
leaves them for the next. The second, which knows every index and label, writes the file.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import fields
from itertools import chain, islice, tee
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO, Unpack, get_args

import cognir
from cognir.backends.row_files import KeyColumn, compact_json, write_parquet
from cognir.corpus.fingerprints import Needs, are_met, digest
from cognir.corpus.journal import DigestSet, Entry, Journal, open_journal
from cognir.export_rows import Granularity, RowMaker, Rows
from cognir.export_summary import Exported
from cognir.files import check_output, hidden_beside, is_device, whole_file
from cognir.metamodel.diagnostics import CognirError, Diagnostic, Severity
from cognir.ml.texts import load_layout
from cognir.processing import Batch, BatchSettings, Outcome
from cognir.rendering import TokenMap, as_token_map
from cognir.settings import AnyPath, Paths, as_paths

# `datasets` takes a column's type from the first 10 MiB of JSON Lines.
_BYTES_THAT_SET_THE_TYPES = 9 * 2**20

Done = Outcome[Rows]

_as_tuple = attrgetter(*(field.name for field in fields(Diagnostic)))  # astuple copies deeply


def export(
    paths: Paths,
    output: AnyPath | BinaryIO,
    *,
    unit: Granularity = "program",
    exact: bool = False,
    compact: bool = False,
    anonymise: bool = True,
    token_map: TokenMap = True,
    code: bool = False,
    tokenizer: AnyPath | None = None,
    max_tokens: int = 512,
    graph: bool = False,
    deduplicate: bool = False,
    summary: AnyPath | None = None,
    scheduler: str | None = None,
    **settings: Unpack[BatchSettings],
) -> Exported:
    """Write a row of `index`, `label`, `language` and `sbt` for each program that has no error.

    With `code`, a row also has its source, and the output is a corpus that `train` takes. With
    `unit="function"`, each function and paragraph gets a row, with no code. A `tokenizer`, by hub
    name or folder, adds `max_tokens` ids and their mask, and `graph` adds nodes and edges.
    `deduplicate` keeps the first row of each SBT. `summary` is a file for the result as JSON, and
    `scheduler` the address of a Dask cluster. An export to a file goes on from where an earlier one
    was killed.
    """
    if unit not in get_args(Granularity):
        raise CognirError(f"the unit `{unit}` is not program or function")
    paths = as_paths(paths)
    path = Path(output) if isinstance(output, str | os.PathLike) else None
    batch = Batch(paths, scheduler=scheduler, **settings)
    inputs = [
        *paths,
        *batch.options.include_dirs,
        *(Path(tokenizer).glob("*") if tokenizer else ()),
    ]
    inputs += [Path(token_map)] if isinstance(token_map, str | os.PathLike) else []
    for target in filter(None, (path, summary)):
        check_output(target, inputs)
    if path and summary and path.resolve() == Path(summary).resolve():
        raise CognirError(f"{path}: the rows and the --summary need a file each")
    layout = load_layout(os.fspath(tokenizer), max_tokens) if tokenizer else None
    chosen_map = dict(as_token_map(token_map))
    code = code and unit == "program"
    maker = RowMaker(unit, exact, compact, anonymise, chosen_map, code, layout, graph, deduplicate)
    exported = Exported(max_tokens)
    writer = _Writer(maker, exported, bool(path and path.suffix.lower() == ".parquet"))
    if path and not is_device(path):
        with open_journal(hidden_beside(path, "resume")) as journal:
            first = writer.survey(batch.watched(_journalled(batch, maker, journal, exported)))
            if first is not None:
                with whole_file(path, is_locked=True) as file:
                    writer.write(_moved_first(journal, first), file)
    else:
        with whole_file(path) if path else nullcontext(output) as stream:
            writer.write(batch.watched(batch.outcomes(maker, batch.programs())), stream)
    if not exported.rows:
        wanted = "function or paragraph" if unit == "function" else "program"
        raise CognirError(f"no {wanted} could be read, so nothing was written")
    if summary:
        with whole_file(summary) as file:
            file.write(json.dumps(exported.as_dict(), indent=2).encode() + b"\n")
    return exported


def _journalled(
    batch: Batch, maker: RowMaker, journal: Journal, exported: Exported
) -> Iterator[Done]:
    """Every outcome: from the journal for as long as it holds, and then made and added to it."""
    job = digest(batch.options, cognir.__version__, maker.settings)
    pending = ((program, digest(job, program)) for program in batch.programs())
    stale = []
    for entry, (program, fingerprint) in zip(journal, pending, strict=False):
        done = _restored(entry) if entry.fingerprint == fingerprint else None
        if not done or not are_met(done.result.needs, program, batch.options):
            stale.append((program, fingerprint))
            break
        exported.resumed += 1
        yield done
    journal.keep_first(exported.resumed)
    to_run, to_record = tee(chain(stale, pending))
    outcomes = batch.outcomes(maker, (program for program, _ in to_run))
    for done, (_, fingerprint) in zip(outcomes, to_record, strict=True):
        journal.add(_stored(fingerprint, done))
        yield done
    journal.commit()


def _stored(fingerprint: str, done: Done) -> Entry:
    diagnostics = list(map(_as_tuple, done.diagnostics))
    facts = [done.path, done.index, done.label, diagnostics, done.result[:-1]]
    return Entry(fingerprint, facts, done.result.packed)


def _restored(entry: Entry) -> Done:
    path, index, label, diagnostics, (lengths, digests, needs, size) = entry.facts
    diagnostics = [Diagnostic(Severity(severity), *rest) for severity, *rest in diagnostics]
    rows = Rows(lengths, digests, Needs(*needs), size, entry.data)
    return Outcome(path, index, label, diagnostics, rows)


def _moved_first(journal: Journal, position: int) -> Iterator[Done]:
    rest = (entry for number, entry in enumerate(journal) if number != position)
    return map(_restored, chain(islice(journal, position, position + 1), rest))


class _Writer:
    def __init__(self, maker: RowMaker, exported: Exported, is_parquet: bool) -> None:
        self.maker, self.exported, self.is_parquet = maker, exported, is_parquet
        # Parquet needs its types ahead, so what is not surveyed is text.
        self.index, self.label = KeyColumn(has_text=is_parquet), KeyColumn(has_text=is_parquet)

    def survey(self, outcomes: Iterable[Done]) -> int | None:
        """Settles the keys' types, and gives the position of the program to write first, if any.

        That is the first with a label, if it would otherwise come too late to set the label's type.
        """
        self.index, self.label = KeyColumn(), KeyColumn()
        first, unlabelled_bytes, has_label = 0, 0, False
        for position, done in enumerate(outcomes):
            if not (rows := len(done.result.lengths)):
                continue
            self.index.note(done.index)
            self.label.note(done.label)
            if has_label:
                continue
            if has_label := done.label is not None:
                is_late = unlabelled_bytes > _BYTES_THAT_SET_THE_TYPES and not self.is_parquet
                first = position if is_late else 0
            unlabelled_bytes += done.result.size + rows * len(self._keys(done))
        return first if unlabelled_bytes else None

    def write(self, outcomes: Iterable[Done], file: Any) -> None:
        lines = self._lines(outcomes)
        if self.is_parquet:
            keys = {"index": self.index, "label": self.label}
            integers = [name for name, key in keys.items() if key.has_integers and not key.has_text]
            write_parquet(file, lines, self.maker.columns, integers)
        else:
            for line in lines:
                file.write(line)

    def _lines(self, outcomes: Iterable[Done]) -> Iterator[bytes]:
        exported = self.exported
        with closing(DigestSet()) as seen:
            for done in outcomes:
                if done.failed:
                    error = next(d for d in done.diagnostics if d.severity is Severity.ERROR)
                    exported.errors.append((done.path, str(error).partition("\n")[0]))
                    continue
                rows, keys = done.result, self._keys(done)
                for line, length, key in zip(rows.lines(), rows.lengths, rows.digests, strict=True):
                    if key and not seen.add(key):
                        exported.duplicates += 1
                    else:
                        exported.lengths[length] += 1
                        yield keys + line[1:]

    def _keys(self, done: Done) -> bytes:
        """A row's JSON, up to the columns that the workers made."""
        keys = {"index": self.index.value(done.index), "label": self.label.value(done.label)}
        return f"{compact_json(keys)[:-1]},".encode()
