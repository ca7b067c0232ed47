"""Collects what a front end has to say about its input."""

from cognir.metamodel.diagnostics import Diagnostic, Severity
from cognir.metamodel.source import SourceMap, Span


class LimitExceeded(Exception):
    """Ends the reading of a file. The message names the limit and its option."""

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(span, message)
        self.span, self.message = span, message


class Reporter:
    """Diagnostics in the order found, each once. `said` has the offset and message of each."""

    def __init__(self, sources: SourceMap) -> None:
        self.sources = sources
        self.diagnostics: list[Diagnostic] = []
        self.said: dict[tuple[int, str], Severity] = {}

    def error(self, span: Span, message: str) -> None:
        self._report(span, Severity.ERROR, message)

    def warning(self, span: Span, message: str) -> None:
        self._report(span, Severity.WARNING, message)

    def start_again(self) -> None:
        """Forgets all but the program's own text."""
        del self.sources.files[1:], self.diagnostics[:]
        self.said.clear()

    def _report(self, span: Span, severity: Severity, message: str) -> None:
        if (span[0], message) not in self.said:
            self.said[span[0], message] = severity
            self.diagnostics.append(Diagnostic.at(self.sources, span, severity, message))
