"""The IR of one source file."""

from dataclasses import dataclass

from cognir.metamodel.diagnostics import Diagnostic, Severity
from cognir.metamodel.nodes import Module
from cognir.metamodel.source import SourceMap
from cognir.metamodel.symbols import SymbolTable


@dataclass(slots=True, eq=False, repr=False)
class CompilationUnit:
    """A syntax tree, the symbols that it links to, and the text that it came from."""

    language: str
    sources: SourceMap
    symbols: SymbolTable
    ast: Module
    diagnostics: list[Diagnostic]

    @property
    def path(self) -> str:
        return self.sources.files[0].path

    @property
    def errors(self) -> list[Diagnostic]:
        return [found for found in self.diagnostics if found.severity is Severity.ERROR]

    def __eq__(self, other: object) -> bool:
        # The schema is read from this class, so it cannot be imported before it.
        from cognir.metamodel.equality import equal

        return equal(self, other)

    def __repr__(self) -> str:
        return f"<CompilationUnit {self.path}>"
