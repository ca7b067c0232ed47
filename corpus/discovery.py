"""From the paths that a user gives to the programs in them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from cognir.corpus.codenet import is_codenet, read_codenet
from cognir.corpus.languages import PROGRAM_ENDINGS, language_of, program_language_of
from cognir.corpus.program import Program
from cognir.corpus.rows import count_rows, is_corpus, read_rows
from cognir.corpus.standard_input import DASH, first_byte, piped_program
from cognir.frontends.finder import files_under
from cognir.frontends.options import Language, Options


def find_programs(
    paths: Iterable[Path], language: Language | None, options: Options
) -> Iterator[Program]:
    """The programs in files, folders and corpora, one at a time and in a fixed order.

    `language` is that of a named file, and of rows that state none. In a folder it selects.
    A file's label is the subfolder that it is under, since people keep one for each problem.
    """
    for path in paths:
        problem = "the corpus has no rows"
        programs: Iterable[Program]
        if path == DASH and first_byte() != b"{":
            programs = [piped_program(language, options)]
        elif path != DASH and os.path.isdir(path):
            endings = ", ".join(e for e, of in PROGRAM_ENDINGS.items() if language in (None, of))
            problem = f"the folder holds no program ({endings})"
            in_codenet = is_codenet(path)
            programs = (
                read_codenet(path, language) if in_codenet else _under(path, language, options)
            )
        elif is_corpus(path) or path == DASH:
            programs = read_rows(path, language, options)
        else:
            programs = [file_program(path, language, options)]
        for program in programs:
            problem = ""
            yield program
        if problem:
            yield Program(str(path), None, problem=problem)


def count_programs(paths: list[Path], language: Language | None, options: Options) -> int | None:
    """About how many `find_programs` gives, if that is quick to tell and uses up no pipe."""
    total = 0
    for path in paths:
        if path == DASH:
            return None
        if os.path.isdir(path):
            if is_codenet(path):
                return None
            total += sum(1 for _ in _under(path, language, options))
        elif not is_corpus(path):
            total += 1
        elif (rows := count_rows(path)) is None:
            return None
        else:
            total += rows
    return total


def file_program(path: Path, language: Language | None, options: Options) -> Program:
    try:
        path.stat()
    except OSError as error:
        problem = f"cannot read the file: {error.strerror}"
        return Program(str(path), path.as_posix(), language, problem=problem)
    return Program(str(path), path.as_posix(), language or language_of(path, options))


def _under(folder: Path, language: Language | None, options: Options) -> Iterator[Program]:
    closed: list[OSError] = []
    for path in files_under(folder, closed.append):
        found = program_language_of(path, options)
        if found and language in (None, found):
            is_special = os.path.exists(path) and not os.path.isfile(path)
            problem = "it is not a regular file" if is_special else ""
            *above, _ = path.parts[len(folder.parts) :]
            label = above[0] if above else None
            yield Program(str(path), path.as_posix(), found, label, root=folder, problem=problem)
    for error in closed:
        yield Program(error.filename, None, problem=f"cannot read the folder: {error.strerror}")
