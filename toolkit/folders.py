"""Output folders that appear whole or not at all."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cognir.files import hidden_beside, refuse_a_loop
from cognir.metamodel.diagnostics import CognirError


@dataclass(slots=True, frozen=True)
class FolderKind:
    """A folder is a `noun` if it holds `marker`. A newer one takes the place of its `files`."""

    noun: str
    marker: str
    files: Collection[str]

    def is_at(self, folder: Path) -> bool:
        return (folder / self.marker).is_file()

    def files_in(self, folder: Path) -> list[Path]:
        return [folder / name for name in (self.marker, *self.files)] * self.is_at(folder)

    def check(self, folder: Path, inputs: Iterable[Path] = ()) -> None:
        """Refuse a place that cannot be written, before any work is spent on it."""
        refuse_a_loop(folder)
        target = folder.resolve()
        is_free = not target.exists() or (target.is_dir() and not any(target.iterdir()))
        if any(Path(os.path.realpath(given)).is_relative_to(target) for given in inputs):
            raise CognirError(f"{folder}: this holds an input, and is not to be replaced")
        if not is_free and not self.is_at(target):
            raise CognirError(f"{folder}: this is not a {self.noun}, and is not to be replaced")
        if target == Path.cwd() or os.path.ismount(target):
            raise CognirError(
                f"{folder}: the working folder or a mount point cannot be replaced;"
                " name a new folder in it"
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(target.parent, os.W_OK):
            raise CognirError(f"{folder}: the folder above it cannot be written")

    @contextmanager
    def writing(self, folder: Path) -> Iterator[Path]:
        """An empty folder that takes the name once the block ends well. Other files are kept."""
        target = folder.resolve()
        partial, old = (hidden_beside(target, f"{os.getpid()}.{end}") for end in ("partial", "old"))
        partial.mkdir(parents=True)
        try:
            yield partial
            self.check(folder)
            if target.exists():
                shutil.copymode(target, partial)
                target.rename(old)
            partial.rename(target)
        except OSError as error:
            error.filename = error.filename or str(folder)
            raise
        finally:
            if old.exists():
                self._retire(old, target)
            shutil.rmtree(partial, ignore_errors=True)

    def _retire(self, old: Path, target: Path) -> None:
        if not target.exists():
            old.rename(target)
            return
        for entry in old.iterdir():
            if entry.name not in self.files and not (target / entry.name).exists():
                entry.rename(target / entry.name)
        shutil.rmtree(old)
