"""What is wrong with an input, and where."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePath
from typing import Self

from cognir.metamodel.source import SourceMap, Span

_EXCERPT_REACH = 100


class CognirError(Exception):
    """A fault in what the user gave, with a message that is fit to show as it is."""


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(slots=True, frozen=True)
class Diagnostic:
    """A message about a place. `excerpt` is the text around it, and `caret` an index into that."""

    severity: Severity
    message: str
    path: str
    line: int = 1
    column: int = 1
    excerpt: str = ""
    caret: int = 0

    @classmethod
    def at(cls, sources: SourceMap, span: Span, severity: Severity, message: str) -> Self:
        file = sources.file_at(span[0])
        line, column = file.position(span[0])
        caret = min(column - 1, _EXCERPT_REACH)
        here = span[0] - file.base
        excerpt = file.text[here - caret : here + _EXCERPT_REACH].partition("\n")[0]
        return cls(severity, message, file.path, line, column, excerpt.rstrip(), caret)

    def __str__(self) -> str:
        is_of_the_file = not self.excerpt and self.line == self.column == 1
        place = self.path if is_of_the_file else f"{self.path}:{self.line}:{self.column}"
        heading = f"{place}: {self.severity}: {self.message}"
        if not self.excerpt:
            return printable(heading)
        indent = len(self.excerpt[: self.caret].expandtabs())
        return f"{printable(heading)}\n  {printable(self.excerpt.expandtabs())}\n  {' ' * indent}^"


def printable(text: str) -> str:
    """Text that no terminal, XML parser or encoder can trip on, with as many characters."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def own_fault(error: Exception) -> str:
    """One line for an error that nothing expected, with the place where it was raised."""
    from traceback import extract_tb

    last = extract_tb(error.__traceback__)[-1]
    return f"a fault in cognir: {error!r} at {PurePath(last.filename).name}:{last.lineno}"
