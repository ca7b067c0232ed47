"""Source text, and places in it."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

Span: TypeAlias = tuple[int, int]
"""Start and end offsets in a `SourceMap`, both in one file. The end is exclusive."""


class Location(NamedTuple):
    """A span as people read it. Lines and columns count characters from 1."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(slots=True, eq=False)
class SourceFile:
    """The text of a program, a copybook or a header."""

    path: str
    text: str
    base: int
    _line_starts: list[int] = field(default_factory=list, init=False, repr=False)

    @property
    def end(self) -> int:
        return self.base + len(self.text)

    @property
    def line_starts(self) -> list[int]:
        if not self._line_starts:
            breaks = re.finditer("\n", self.text)
            self._line_starts = [self.base, *(self.base + found.end() for found in breaks)]
        return self._line_starts

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset."""
        starts = self.line_starts
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        return self.line_starts[line - 1] + column - 1


@dataclass(slots=True, eq=False)
class SourceMap:
    """A unit's files laid end to end, the program's own first, so that one number is a place.

    `given` is the text that the front end was given, and `lookups` what it then asked of the disk,
    with the answers. Neither is stored.
    """

    files: list[SourceFile] = field(default_factory=list)
    given: str = field(default="", init=False, repr=False)
    lookups: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def add(self, path: str, text: str) -> SourceFile:
        # The gap keeps the end of one file apart from the start of the next.
        base = self.files[-1].end + 1 if self.files else 0
        self.files.append(SourceFile(path, text, base))
        return self.files[-1]

    def index_at(self, offset: int) -> int:
        return bisect_right(self.files, offset, key=lambda file: file.base) - 1

    def file_at(self, offset: int) -> SourceFile:
        main = self.files[0]
        return main if offset <= len(main.text) else self.files[self.index_at(offset)]

    def locate(self, span: Span) -> Location:
        file = self.file_at(span[0])
        return Location(file.path, *file.position(span[0]), *file.position(span[1]))

    def text(self, span: Span) -> str:
        file = self.file_at(span[0])
        return file.text[span[0] - file.base : span[1] - file.base]

    def join(self, first: Span, last: Span) -> Span:
        """The span that covers both, or only the first if the last lies in another file."""
        if len(self.files) > 1 and self.file_at(first[0]) is not self.file_at(last[0]):
            return first
        return min(first[0], last[0]), max(first[1], last[1])
