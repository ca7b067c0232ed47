"""Telling, without parsing it, whether a program would still give the same IR."""

import os
import re
import time
from dataclasses import replace
from hashlib import blake2b, file_digest
from pathlib import Path
from typing import NamedTuple

from cognir.corpus.program import Program
from cognir.frontends.c.headers import find_in, flags_for
from cognir.frontends.cobol.library import find_member
from cognir.frontends.finder import find_nearest
from cognir.frontends.options import Options
from cognir.frontends.reporter import Reporter
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.source import SourceMap
from cognir.metamodel.unit import CompilationUnit

_MISSING = re.compile(r"(?:copybook|cannot find the header) (.+?)(?: was not found)?; give")
_HEADER = re.compile(r'include\w*[ \t(]*[<"]([^>"\n]+)')


class Needs(NamedTuple):
    """The files that a program included, and the names that it asked for, found or not."""

    files: list[str]
    names: list[str]


def needs_of(program: Program, unit: CompilationUnit) -> Needs:
    if program.code is not None:
        return Needs([], [])
    included = [Path(file.path) for file in unit.sources.files[1:]]
    files = {str(path.absolute()) for path in included if os.path.isfile(str(path))}
    names = {found[1] for each in unit.diagnostics if (found := _MISSING.match(each.message))}
    if program.language == "c":
        names.update(Path(file).name for file in files)
        names.update(name for file in unit.sources.files for name in _HEADER.findall(file.text))
    else:
        names.update(path.stem.strip("<>") for path in included)
    return Needs(sorted(files), sorted(names))


class Stamper:
    """Hashes of contents, never times, so that a fresh checkout changes nothing."""

    def __init__(self, options: Options) -> None:
        self.options, self.started = options, time.time_ns()
        self._contents: dict[str, str] = {}
        self._members: dict[tuple[str, Path, Path | None], Path | None] = {}

    def of_text(self, program: Program) -> str:
        text = self._read(Path(program.path)) if program.code is None else program.code
        return _hash(text, program.language, program.problem)

    def of_needs(self, program: Program, needs: Needs) -> str:
        """It changes when an included file does, or when a name leads to another file."""
        if program.code is not None:
            return ""
        for name in needs.files:
            if name not in self._contents:
                self._contents[name] = self._read(Path(name))
        file = Path(program.path)
        options = replace(self.options, root=program.root or file.parent)
        if program.language == "c":
            found, flags = _headers(file, needs.names, options)
        else:
            found, flags = [self._member(name, file, options) for name in needs.names], []
        places = [path and path.resolve() for path in found]
        return _hash([self._contents[name] for name in needs.files], places, flags)

    def _member(self, name: str, program: Path, options: Options) -> Path | None:
        key = name, program.parent, options.root
        if key not in self._members:
            try:
                # With no program to leave out, the answer serves all those in a folder.
                found = find_member(name, "", program, program.with_name("\x01"), options)
            except CognirError:
                found = None
            self._members[key] = found[0] if found else None
        return self._members[key]

    def _read(self, path: Path) -> str:
        """A file that is saved during the run may not be as it was parsed, and matches nothing."""
        try:
            if not path.is_file() or path.stat().st_size > self.options.max_source_bytes:
                return ""
            with path.open("rb") as file:
                contents = file_digest(file, "blake2b").hexdigest()
            is_fresh = self.started < path.stat().st_mtime_ns <= time.time_ns()
        except (OSError, ValueError):
            return ""
        return f"{contents} {self.started}" if is_fresh else contents


def _headers(
    program: Path, names: list[str], options: Options
) -> tuple[list[Path | None], list[str]]:
    sources = SourceMap()
    sources.add(str(program), "")
    flags = flags_for(Reporter(sources), options)
    folders, root = [program.parent, *flags.folders], options.root or program.parent
    found = [find_in(folders, name) or find_nearest([name], root, program) for name in names]
    return found, flags.directives


def _hash(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=16).hexdigest()
