"""The index file: SQLite that holds only numbers, text and JSON, so that loading runs nothing."""

import json
import sqlite3
import zlib
from array import array
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cognir.backends.features import Features
from cognir.clones import sketches
from cognir.clones.behaviour.profile import Profile
from cognir.clones.evidence import Description
from cognir.clones.fragments import Extent, Fragment, Outline
from cognir.clones.kinds import KINDS
from cognir.clones.statements import Keys, Step
from cognir.corpus.fingerprints import Needs
from cognir.metamodel.diagnostics import CognirError, Diagnostic, Severity

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"cgnr")

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE settings (json TEXT NOT NULL);
CREATE TABLE programs (
    id INTEGER PRIMARY KEY, identity UNIQUE, text_stamp, needs_stamp, needs, errors);
CREATE TABLE fragments (
    id INTEGER PRIMARY KEY, shared_as UNIQUE, place, steps, feature_keys, feature_counts, vector,
    outputs);
CREATE TABLE sketches (fragment INTEGER PRIMARY KEY, structure, learned, behaviour);
CREATE TABLE uses (program, fragment, PRIMARY KEY (program, fragment)) WITHOUT ROWID;
"""


class Record(NamedTuple):
    """What is kept of a program to tell whether it has changed, and its errors to say again."""

    stamp: str
    needs: Needs
    errors: list[Diagnostic]


@dataclass(slots=True)
class Entry:
    """A fragment as it is kept."""

    fragment: Fragment
    description: Description | None

    def sketch(self, kind: str) -> bytes | None:
        description = self.description
        if kind == "structure":
            return sketches.of_statements(self.fragment)
        if description and kind == "learned" and description.vector is not None:
            return sketches.of_vector(description.vector)
        if description and kind == "behaviour" and description.profile.fingerprint:
            return sketches.of_set(description.profile.fingerprint)
        return None


def version_of(path: Path) -> int:
    """Read from the header alone, so that SQLite never touches a file that is no index."""
    with path.open("rb") as file:
        header = file.read(72)
    if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:]) != APPLICATION_ID:
        raise CognirError(f"{path}: this is not a cognir index")
    return int.from_bytes(header[60:64])


@contextmanager
def opened(file: Path, name: Path, *, writing: bool = False) -> "Iterator[Store]":
    """Messages call it `name`. Writing has no journal, and so is for a copy."""
    address = f"{file.absolute().as_uri()}?mode={'rw' if writing else 'ro'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            if writing:
                connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
                connection.execute("CREATE TEMP TABLE seen (program INTEGER PRIMARY KEY)")
            yield Store(connection)
            connection.commit()
    except (sqlite3.Error, _Damage) as error:
        is_full = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))
        advice = "" if is_full else "the index is damaged, so delete it and make it again: "
        raise CognirError(f"{name}: {advice}{error}") from error


class _Damage(Exception):
    """A row that this module did not write."""


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, zlib.error) as error:
        raise _Damage(error) from error


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._run = connection, connection.execute

    def create(self, settings: dict[str, Any]) -> None:
        self._connection.executescript(_SCHEMA)
        self._run("INSERT INTO settings VALUES (?)", [json.dumps(settings)])

    @_decoding()
    def settings(self) -> dict[str, Any]:
        settings = dict(json.loads(self._run("SELECT json FROM settings").fetchone()[0]))
        if not {*settings["evidence"]} <= {*KINDS}:
            raise ValueError("it names an unknown kind of evidence")
        return settings

    def count(self, table: str) -> int:
        return int(self._run(f"SELECT count(*) FROM {table}").fetchone()[0])

    @_decoding()
    def record(self, identity: str) -> Record | None:
        query = "SELECT text_stamp, needs_stamp, needs, errors FROM programs WHERE identity = ?"
        row = self._run(query, [ascii(identity)]).fetchone()
        if not row:
            return None
        errors = [Diagnostic(Severity.ERROR, *error) for error in json.loads(row[3])]
        return Record(row[0], Needs(json.loads(row[2]), row[1]), errors)

    def keep(self, identity: str) -> tuple[int, bool]:
        """Marks a program as still there. Gives its number, and whether it was not yet marked."""
        key = ascii(identity)
        self._run("INSERT OR IGNORE INTO programs VALUES (NULL, ?, '', '', '[]', '[]')", [key])
        (program,) = self._run("SELECT id FROM programs WHERE identity = ?", [key]).fetchone()
        return program, bool(self._run("INSERT OR IGNORE INTO seen VALUES (?)", [program]).rowcount)

    def put(self, identity: str, record: Record, own: list[Entry], included: list[Entry]) -> None:
        """A routine in a copybook or header is kept once, for all the programs that use it."""
        program, _ = self.keep(identity)
        requests, answers = record.needs
        errors = json.dumps([astuple(error)[1:] for error in record.errors])
        row = [program, ascii(identity), record.stamp, answers, json.dumps(requests), errors]
        self._run("REPLACE INTO programs VALUES (?, ?, ?, ?, ?, ?)", row)
        self._run("DELETE FROM uses WHERE program = ?", [program])
        numbers = [self._insert(entry, None) for entry in own]
        for entry in included:
            shared_as = f"{_place(entry.fragment)} {entry.fragment.fingerprint}"
            row = self._run("SELECT id FROM fragments WHERE shared_as = ?", [shared_as]).fetchone()
            numbers.append(row[0] if row else self._insert(entry, shared_as))
        for number in numbers:
            self._run("INSERT OR IGNORE INTO uses VALUES (?, ?)", [program, number])

    def _insert(self, entry: Entry, shared_as: str | None) -> int | None:
        fragment, description = entry.fragment, entry.description
        steps = [(step.depth, step.keys, step.names, step.telling) for step in fragment.steps]
        features, vector = description and description.features, description and description.vector
        place = _place(fragment)
        evidence = [
            features and _packed(features.keys, "<u8"),
            features and _packed(features.counts, "<u4"),
            None if vector is None else _packed(vector, "<f2"),
            description and _packed(description.profile.fingerprint, "<u8"),
        ]
        sealed = zlib.compress(json.dumps(steps).encode(), 1) + _checksum(place, evidence)
        row = [shared_as, place, sealed, *evidence]
        number = self._run("INSERT INTO fragments VALUES (NULL,?,?,?,?,?,?,?)", row).lastrowid
        bits = map(entry.sketch, KINDS)
        self._run("INSERT INTO sketches VALUES (?, ?, ?, ?)", [number, *bits])
        return number

    def drop_the_rest(self) -> int:
        """Removes the programs that were not kept, and counts them."""
        removed = self._run("DELETE FROM programs WHERE id NOT IN seen").rowcount
        self._run("DELETE FROM uses WHERE program NOT IN seen")
        unused = "SELECT fragment FROM sketches WHERE fragment NOT IN (SELECT fragment FROM uses)"
        self._run(f"DELETE FROM fragments WHERE id IN ({unused})")
        self._run(f"DELETE FROM sketches WHERE fragment IN ({unused})")
        return removed

    @_decoding()
    def nearest(self, kind: str, queries: list[bytes], count: int) -> list[list[int]]:
        """The numbers of the fragments whose sketches of one kind are nearest to each query."""
        rows = self._run(f"SELECT fragment, {kind} FROM sketches WHERE {kind} NOT NULL").fetchall()
        found = sketches.nearest(queries, [row[1] for row in rows], count)
        return [[rows[position][0] for position in positions] for positions in found]

    def sample(self, count: int) -> list[int]:
        """The numbers of some fragments, evenly spread."""
        stride = self.count("sketches") // count + 1
        rows = self._run("SELECT fragment FROM sketches WHERE fragment % ? = 0", [stride])
        return [number for (number,) in rows]

    @_decoding()
    def entry(self, number: int) -> Entry:
        """Its steps have no places, and its outline no text."""
        row = self._run("SELECT * FROM fragments WHERE id = ?", [number]).fetchone()
        _, _, place, sealed, *evidence = row
        stream = zlib.decompressobj()
        spelled = stream.decompress(sealed)
        if not stream.eof or stream.unused_data not in (b"", _checksum(place, evidence)):
            raise ValueError("a fragment fails its checksum")
        keys, counts, vector, outputs = evidence
        path, identity, language, extent, name, start_line, end_line, data = json.loads(place)
        steps = [
            Step(0, 0, 0, 0, 0, depth, Keys(*hashes), tuple(names), telling)
            for depth, hashes, names, telling in json.loads(spelled)
        ]
        outline = Outline(path, identity, language, "", steps)
        fragment = Fragment(outline, Extent(extent), name, 0, len(steps), start_line, end_line)
        fragment.data = data
        if outputs is None:
            return Entry(fragment, None)
        description = Description(profile=Profile(np.frombuffer(outputs, "<u8").tolist()))
        if keys is not None:
            description.features = Features(_unpacked(keys, "Q"), _unpacked(counts, "I"))
        if vector is not None:
            description.vector = np.frombuffer(vector, "<f2").astype(np.float32)
        return Entry(fragment, description)


def _place(fragment: Fragment) -> str:
    outline = fragment.outline
    file = outline.path, outline.identity, outline.language
    lines = fragment.start_line, fragment.end_line
    return json.dumps([*file, fragment.extent, fragment.name, *lines, fragment.data])


def _checksum(place: str, evidence: list[Any]) -> bytes:
    """It may follow a fragment's compressed steps, which have their own."""
    parts = [str.encode(place), *(b"-" if part is None else part for part in evidence)]
    return zlib.crc32(b"|".join(parts)).to_bytes(4)


def _packed(values: Any, layout: str) -> bytes:
    return np.asarray(values, layout).tobytes()


def _unpacked(data: bytes, code: str) -> "array[int]":
    return array(code, np.frombuffer(data, f"<{code}").astype(code).tobytes())
