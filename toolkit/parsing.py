"""Getting one program's IR."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from cognir.corpus.discovery import file_program
from cognir.corpus.program import Program
from cognir.corpus.rows import is_corpus
from cognir.frontends.finder import forget_listings
from cognir.frontends.options import Options
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.notebook import show_as_pictures
from cognir.settings import AnyPath, Settings, as_language, as_options

show_as_pictures()


def parse(
    path: AnyPath, language: str | None = None, **settings: Unpack[Settings]
) -> CompilationUnit:
    """The IR of a source file, or the IR stored in a `.json` or `.xmi` file.

    Faults in the source are in the unit's `diagnostics`. A file that is not there raises `OSError`,
    and a stored IR that cannot be loaded raises `CognirError`.
    """
    file, options = Path(path), as_options(settings)
    file.stat()
    if file.is_dir() or is_corpus(file):
        raise CognirError(f"{file}: this is a folder or a corpus, where one program is needed")
    forget_listings()
    try:
        return load(file_program(file, as_language(language), options), options)
    except CognirError as error:
        raise CognirError(f"{file}: {error}") from error


def parse_text(
    code: str, language: str, *, path: str = "<text>", **settings: Unpack[Settings]
) -> CompilationUnit:
    """The IR of source text. It includes no file, unless `include_dirs` are given."""
    options = as_options(settings)
    options = replace(options, read_files=bool(options.include_dirs))
    forget_listings()
    return Program(path, path, as_language(language), code=code).parse(options)


def load(program: Program, options: Options) -> CompilationUnit:
    if program.code is None and not program.problem:
        file = Path(program.path)
        if file.suffix.lower() == ".json":
            from cognir.backends.json_ir import from_json

            return from_json(file.read_bytes())
        if file.suffix.lower() == ".xmi":
            from cognir.backends.xmi import from_xmi

            return from_xmi(file.read_bytes())
    return program.parse(options)
