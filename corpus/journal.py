"""The finished part of a long job, kept on disk so that a killed run can go on from there."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from cognir.metamodel.diagnostics import CognirError

_SECONDS_BETWEEN_COMMITS = 0.5
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class _Damaged(sqlite3.DatabaseError):
    sqlite_errorname = "SQLITE_CORRUPT"


class Entry(NamedTuple):
    """One program's result. `facts` are any JSON value."""

    fingerprint: str
    facts: Any
    data: bytes


class Journal:
    """Entries in order. After a kill at any moment, it holds some first part of them."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._due = 0.0

    def __iter__(self) -> Iterator[Entry]:
        query = "SELECT fingerprint, facts, data, checksum FROM entries ORDER BY rowid"
        for fingerprint, facts, data, checksum in self._database.execute(query):
            if zlib.crc32(data, zlib.crc32(facts)) != checksum:
                raise _Damaged
            yield Entry(fingerprint, json.loads(facts), data)

    def keep_first(self, count: int) -> None:
        self._database.execute("DELETE FROM entries WHERE rowid > ?", (count,))

    def add(self, entry: Entry) -> None:
        facts = json.dumps(entry.facts).encode()
        values = entry.fingerprint, facts, entry.data, zlib.crc32(entry.data, zlib.crc32(facts))
        self._database.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", values)
        if time.monotonic() >= self._due:
            self.commit()

    def commit(self) -> None:
        self._database.commit()
        self._due = time.monotonic() + _SECONDS_BETWEEN_COMMITS


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """The journal in this file, for one process at a time. It is removed if the block ends well."""
    try:
        database, is_spent = _locked(path), False
        try:
            yield Journal(database)
            is_spent = True
        finally:
            with suppress(sqlite3.Error):
                database.commit()
                is_spent = is_spent or not database.execute("SELECT 1 FROM entries").fetchone()
            database.close()  # Windows removes no file that is open
            if is_spent:
                _remove(path)
    except sqlite3.Error as error:
        cause = getattr(error, "sqlite_errorname", "")
        if cause == "SQLITE_BUSY":
            raise CognirError(f"{path}: another run is writing the same output") from error
        if cause in _DAMAGED:
            _remove(path)
            raise CognirError(f"{path}: the saved work was damaged; run again") from error
        if path.is_file() and not path.stat().st_size:
            _remove(path)
        raise CognirError(f"{path}: cannot keep the work: {error}") from error


def _locked(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=0)
    try:
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
            "CREATE TABLE IF NOT EXISTS entries (fingerprint, facts, data, checksum); COMMIT"
        )
    except sqlite3.Error:
        database.close()
        raise
    return database


def _remove(path: Path) -> None:
    Path(f"{path}-journal").unlink(missing_ok=True)
    path.unlink(missing_ok=True)


class DigestSet:
    """A set that spills into a temporary file, so that memory does not grow with it."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE seen (digest PRIMARY KEY) WITHOUT ROWID")

    def add(self, digest: str) -> bool:
        """Whether it is new."""
        try:
            added = self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", (digest,))
        except sqlite3.OperationalError as error:
            raise CognirError(f"cannot write in the temporary folder: {error}") from error
        return added.rowcount > 0

    def close(self) -> None:
        self._database.close()
