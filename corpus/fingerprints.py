"""Telling whether work that was done on a program earlier still holds."""

import os
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from uuid import uuid4

from cognir.corpus.program import Program
from cognir.frontends.finder import files_under
from cognir.frontends.options import Options
from cognir.frontends.reading import read_source
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit

# Results and logs come and go beside the source, and no program includes them.
_NEVER_INCLUDED = {".jsonl", ".ndjson", ".json", ".gz", ".parquet", ".log", ".out", ".err"}
# A file that was named alone may lie in a vast folder, which is not worth listing for it.
_MOST_NEIGHBOURS = 20_000


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def included_texts(unit: CompilationUnit) -> dict[str, str]:
    """A digest of each copybook and header that was read. Built-in ones are named `<...>`."""
    included = unit.sources.files[1:]
    return {f.path: digest(f.text) for f in included if f.text and not f.path.startswith("<")}


class Fingerprints:
    """For one run of a job. `settings` are whatever else its results depend on."""

    def __init__(self, options: Options, settings: object) -> None:
        self._options = options
        self._job = digest(options, settings)
        self._listing = lru_cache(maxsize=256)(_listing)
        self._databases = lru_cache(maxsize=256)(_databases)
        self._text = lru_cache(maxsize=4096)(self._read)

    def of(self, program: Program) -> str:
        """Changes with the program, and with the names of the files that it could include."""
        if program.code is not None or program.problem:
            return digest(self._job, program)
        file = Path(program.path)
        folders = (program.root, None) if program.root else (file.parent, _MOST_NEIGHBOURS)
        listings = [self._listing(folder, None) for folder in self._options.include_dirs]
        surroundings = self._listing(*folders), listings, self._databases(file.parent)
        return digest(self._job, program, _state(file), surroundings)

    def are_unchanged(self, texts: dict[str, str]) -> bool:
        """Whether the files still hold what `included_texts` found."""
        return all(self._text(path) == text for path, text in texts.items())

    def _read(self, path: str) -> str:
        try:
            return digest(read_source(Path(path), self._options))
        except CognirError:
            return ""


def _state(file: Path) -> object:
    if not os.path.isfile(file):
        return uuid4()  # a pipe never gives the same text again
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _listing(folder: Path, most: int | None) -> str:
    names, count = blake2b(), 0
    for path in islice(files_under(folder), most):
        count += 1
        if path.suffix.lower() not in _NEVER_INCLUDED:
            names.update(os.fsencode(path) + b"\0")
    return str(uuid4()) if count == most else names.hexdigest()


def _databases(folder: Path) -> Iterable[object]:
    """The state of each compilation database that could speak for a file in this folder."""
    real = Path(os.path.realpath(folder))
    files = (
        parent / build / "compile_commands.json"
        for parent in (real, *real.parents)
        for build in ("", "build")
    )
    return [(file, _state(file)) for file in files if os.path.isfile(file)]
