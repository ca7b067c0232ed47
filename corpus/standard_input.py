"""The path `-`."""

import sys
from pathlib import Path

from cognir.corpus.program import Program
from cognir.frontends.options import Language, Options
from cognir.frontends.reading import decode
from cognir.metamodel.diagnostics import CognirError

DASH = Path("-")
NAME = "<stdin>"


def first_byte() -> bytes:
    """It is left unread. No program begins with `{`, as JSON does, or with `<`, as XMI does."""
    waiting: bytes = sys.stdin.buffer.peek()  # type: ignore[union-attr]
    return waiting.removeprefix(b"\xef\xbb\xbf").lstrip()[:1]


def piped_program(language: Language | None, options: Options) -> Program:
    try:
        code = decode(sys.stdin.buffer.read(options.max_source_bytes + 1), options)
    except CognirError as error:
        return Program(NAME, NAME, language, problem=str(error))
    return Program(NAME, NAME, language, code=code, may_include=True)
