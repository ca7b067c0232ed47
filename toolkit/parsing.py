"""Getting one program's IR."""

import stat
import sys
from pathlib import Path
from typing import Unpack

from cognir.corpus.discovery import file_program
from cognir.corpus.program import Program
from cognir.corpus.rows import is_corpus
from cognir.corpus.standard_input import DASH, first_byte, piped_program
from cognir.frontends.finder import forget_listings
from cognir.frontends.options import Options
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.notebook import show_as_pictures
from cognir.settings import AnyPath, Settings, as_language, as_options

_STORED_AS = {b"{": ".json", b"<": ".xmi"}

show_as_pictures()


def parse(
    path: AnyPath, language: str | None = None, **settings: Unpack[Settings]
) -> CompilationUnit:
    """The IR of a source file, or the IR stored in a `.json` or `.xmi` file. `-` is standard input.

    Faults in the source are in the unit's `diagnostics`. A file that is not there raises `OSError`,
    and a stored IR that cannot be loaded raises `CognirError`.
    """
    file, options = Path(path), as_options(settings)
    if file == DASH and first_byte() in _STORED_AS:
        return _stored(_STORED_AS[first_byte()], sys.stdin.buffer.read())
    forget_listings()
    if file == DASH:
        return piped_program(as_language(language), options).parse(options)
    if stat.S_ISDIR(file.stat().st_mode) or is_corpus(file):
        raise CognirError(f"{file}: this is a folder or a corpus, where one program is needed")
    try:
        return load(file_program(file, as_language(language), options), options)
    except CognirError as error:
        raise CognirError(f"{file}: {error}") from error


def parse_text(
    code: str, language: str, *, path: str = "<text>", **settings: Unpack[Settings]
) -> CompilationUnit:
    """The IR of source text. It includes no file, unless `include_dirs` are given."""
    forget_listings()
    program = Program(path, path, as_language(language), code=code, may_include=True)
    return program.parse(as_options(settings))


def load(program: Program, options: Options) -> CompilationUnit:
    if program.code is None and not program.problem:
        file = Path(program.path)
        if (ending := file.suffix.lower()) in _STORED_AS.values():
            return _stored(ending, file.read_bytes())
    return program.parse(options)


def _stored(ending: str, data: bytes) -> CompilationUnit:
    if ending == ".json":
        from cognir.backends.json_ir import from_json

        return from_json(data)
    from cognir.backends.xmi import from_xmi

    return from_xmi(data)
