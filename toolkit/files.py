"""Output files that appear whole or not at all."""

import errno
import gzip
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path

from cognir.corpus.languages import INCLUDED_ENDINGS, PROGRAM_ENDINGS, program_language_of
from cognir.frontends.options import Options
from cognir.metamodel.diagnostics import CognirError
from cognir.settings import AnyPath

_LONGEST_STEM = 200  # a name has at most 255 bytes


@contextmanager
def whole_file(
    path: AnyPath, *, inputs: Iterable[AnyPath] = (), is_locked: bool = False
) -> Iterator[BufferedIOBase]:
    """A file that takes its name once the block ends well. The ending `.gz` compresses it.

    A caller that `is_locked` against other writers takes over what a killed one left half written.
    """
    check_output(path, inputs)
    with _replacing(Path(path), "partial" if is_locked else f"{os.getpid()}.partial") as file:
        if Path(path).suffix.lower() == ".gz":
            # With no name or time in its header, equal content gives an equal file.
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as compressed:
                yield compressed
        else:
            yield file


def check_output(path: AnyPath, inputs: Iterable[AnyPath]) -> None:
    """Refuse a file that must not or cannot be written. Long work calls this before it starts."""
    refuse_a_loop(file := Path(path))
    if is_device(file):
        return
    if file.exists() and any(_holds(Path(given), file) for given in inputs):
        raise CognirError(f"{path}: this is an input, and is not to be overwritten")
    # It may be one that an input includes, which is not known yet. No output is source.
    if file.exists() and file.suffix.lower() in PROGRAM_ENDINGS | INCLUDED_ENDINGS:
        raise CognirError(f"{path}: this is source, and is not to be overwritten")
    if not os.access(folder := file.resolve().parent, os.W_OK):
        cause = errno.EACCES if folder.exists() else errno.ENOENT
        raise OSError(cause, os.strerror(cause), str(path))


def refuse_a_loop(path: Path) -> None:
    """Raises the `OSError` of links that go round, which `exists` would hide."""
    with suppress(FileNotFoundError):
        path.stat()


def is_device(path: Path) -> bool:
    """Whether it is a pipe or the like, which is written in place."""
    return path.exists() and not path.is_file()


def hidden_beside(path: Path, ending: str) -> Path:
    """A name for work on this file, in the folder where the file really is."""
    target = path.resolve()
    name = os.fsencode(target.name)
    if len(name) > _LONGEST_STEM:
        name = b"%x" % zlib.crc32(name)
    return target.with_name(f".{os.fsdecode(name)}.{ending}")


def _holds(given: Path, file: Path) -> bool:
    """Whether an input is this file, or a folder in which the file is source."""
    if os.path.isdir(given):
        is_source = file.suffix.lower() in INCLUDED_ENDINGS or program_language_of(file, Options())
        return bool(is_source) and file.resolve().is_relative_to(given.resolve())
    return os.path.exists(given) and given.samefile(file)


@contextmanager
def _replacing(path: Path, ending: str) -> Iterator[BufferedIOBase]:
    if is_device(path):
        with path.open("wb") as device:
            yield device
        return
    target, partial = path.resolve(), hidden_beside(path, ending)
    try:
        with partial.open("wb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
