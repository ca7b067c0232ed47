"""One program of a batch, before it is parsed."""

from dataclasses import dataclass, replace
from pathlib import Path

from cognir.frontends import build_unit
from cognir.frontends.options import Language, Options
from cognir.frontends.reading import clean, read_source
from cognir.metamodel.diagnostics import CognirError, Diagnostic, Severity
from cognir.metamodel.nodes import Module
from cognir.metamodel.source import SourceMap
from cognir.metamodel.symbols import SymbolTable
from cognir.metamodel.unit import CompilationUnit

Key = str | int


@dataclass(slots=True, frozen=True)
class Program:
    """A file, or with `code`, a corpus row. `path` is what diagnostics call it.

    `root` is the folder that the file was found under. `problem` says why it cannot be read, and
    with no `index` it only stands for that problem. Code includes no file, unless it
    `may_include` from the folders given with -I.
    """

    path: str
    index: Key | None
    language: Language | None = None
    label: Key | None = None
    code: str | None = None
    root: Path | None = None
    problem: str = ""
    may_include: bool = False

    @property
    def is_whole(self) -> bool:
        """Whether its IR depends on no file."""
        return bool(self.problem) or (self.code is not None and not self.may_include)

    def parse(self, options: Options) -> CompilationUnit:
        """The program's IR. If it cannot be read, that is empty and has the cause as an error."""
        if self.problem or not self.language:
            return self.failure(self.problem or "its language is not known; give --language")
        try:
            text, options = self.read(options)
        except CognirError as error:
            return self.failure(str(error))
        return build_unit(text, self.path, self.language, options)

    def read(self, options: Options) -> tuple[str, Options]:
        """Its text, and the options that say where it may include from."""
        if self.code is not None:
            may_read = self.may_include and bool(options.include_dirs)
            return clean(self.code, options), replace(options, read_files=may_read)
        file = Path(self.path)
        root = options.root or self.root or file.parent
        return read_source(file, options), replace(options, root=root)

    def failure(self, message: str) -> CompilationUnit:
        sources = SourceMap()
        sources.add(self.path, "")
        error = Diagnostic(Severity.ERROR, message, self.path)
        empty = Module((0, 0), [], [], None)
        return CompilationUnit(self.language or "", sources, SymbolTable(), empty, [error])
