"""Output files that appear whole or not at all."""

import gzip
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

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


@contextmanager
def _replacing(path: Path, inputs: Iterable[AnyPath]) -> Iterator[BufferedIOBase]:
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    if path.exists() and any(Path(i).is_file() and path.samefile(i) for i in inputs):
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
