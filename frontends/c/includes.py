"""Which file, or which part of the library, an `#include` means."""

import errno
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

from cognir.frontends.c import library
from cognir.frontends.c.headers import find_in
from cognir.frontends.finder import find_nearest
from cognir.frontends.options import Options
from cognir.frontends.reading import read_source
from cognir.metamodel.diagnostics import CognirError


class Request(NamedTuple):
    """`onward` is for `#include_next`."""

    name: str
    includer: str
    quoted: bool
    onward: bool


@dataclass(slots=True, frozen=True)
class HeaderFile:
    """`identity` is the same by whatever path it is reached. `problem` says why it has no text."""

    path: str
    identity: str
    text: str = ""
    problem: str = ""


@dataclass(slots=True, frozen=True)
class Missing:
    advice: str = ""


Answer: TypeAlias = HeaderFile | library.Header | Missing


class Search:
    """For one program. `answers` is all that it has learnt from the disk."""

    def __init__(self, folders: list[Path], options: Options) -> None:
        self.folders, self._options = folders, options
        self.answers: dict[Request, Answer] = {}
        self._by_path: dict[Path, HeaderFile] = {}

    def answer(self, request: Request) -> Answer:
        if request not in self.answers:
            self.answers[request] = self._find(request)
        return self.answers[request]

    def _find(self, request: Request) -> Answer:
        name = request.name.replace("\\", "/")
        standard, root = library.HEADERS.get(name), self._options.root
        if not self._options.read_files:
            return standard or Missing()
        folders = self.folders
        if request.onward:
            includer = Path(request.includer)
            passed = [at for at, folder in enumerate(folders) if folder / name == includer]
            folders = folders[passed[0] + 1 :] if passed else folders
        elif request.quoted:
            folders = [Path(request.includer).parent, *folders]
        path = find_in(folders, name)
        if not path and standard:
            return standard
        path = path or next(filter(None, (_in_any_case(each, name) for each in folders)), None)
        if not path and root and not request.onward:
            path = find_nearest([name], root, Path(request.includer))
        if not path:
            return Missing(_obstacle([folder / name for folder in folders]))
        if path not in self._by_path:
            self._by_path[path] = self._read(path)
        return self._by_path[path]

    def _read(self, path: Path) -> HeaderFile:
        identity = os.path.normcase(os.path.realpath(path))
        try:
            return HeaderFile(str(path), identity, read_source(path, self._options))
        except CognirError as error:
            return HeaderFile(str(path), identity, problem=str(error))


def _in_any_case(folder: Path, name: str) -> Path | None:
    """The file that Windows and macOS would find."""
    path = folder
    for part in Path(name).parts:
        try:
            names = os.listdir(path)  # noqa: PTH208 (a Path for each is slow)
        except (OSError, ValueError):
            return None
        wanted = part.casefold()
        if part not in names:
            part = min((other for other in names if other.casefold() == wanted), default=part)
        path /= part
    return path if os.path.isfile(path) else None


def _obstacle(candidates: list[Path]) -> str:
    """Why none of them is a file, as the end of a sentence."""
    for path in candidates:
        try:
            path.stat()
        except (OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.ELOOP):
                return f"; {path}: {error.strerror}"
    return "; give its folder with -I"
