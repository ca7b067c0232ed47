"""Output files that appear whole or not at all."""

import gzip
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from cognir.corpus.languages import INCLUDED_ENDINGS, program_language_of
from cognir.frontends.options import Options
from cognir.metamodel.diagnostics import CognirError
from cognir.settings import AnyPath


@contextmanager
def whole_file(path: AnyPath, *, inputs: Iterable[AnyPath] = ()) -> Iterator[BufferedIOBase]:
    """A file that takes its name once the block ends well. The ending `.gz` compresses it."""
    with _replacing(Path(path), inputs) as file:
        if Path(path).suffix.lower() == ".gz":
            # With no name or time in its header, equal content gives an equal file.
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as compressed:
                yield compressed
        else:
            yield file


def _holds(given: Path, file: Path) -> bool:
    """Whether an input is this file, or a folder in which the file is source."""
    if given.is_dir():
        is_source = file.suffix.lower() in INCLUDED_ENDINGS or program_language_of(file, Options())
        return bool(is_source) and file.resolve().is_relative_to(given.resolve())
    return given.exists() and given.samefile(file)


@contextmanager
def _replacing(path: Path, inputs: Iterable[AnyPath]) -> Iterator[BufferedIOBase]:
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    if path.exists() and any(_holds(Path(given), path) for given in inputs):
        raise CognirError(f"{path}: this is an input, and is not to be overwritten")
    target = path.resolve()
    partial = target.with_name(f".{target.name[:100]}.{os.getpid()}.partial")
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
