"""From the paths that a user gives to the programs in them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cognir.corpus.codenet import is_codenet, read_codenet
from cognir.corpus.languages import PROGRAM_ENDINGS, language_of, program_language_of
from cognir.corpus.program import Program
from cognir.corpus.rows import count_rows, is_corpus, read_rows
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
        if path.is_dir():
            endings = ", ".join(e for e, of in PROGRAM_ENDINGS.items() if language in (None, of))
            problem = f"the folder holds no program ({endings})"
            in_codenet = is_codenet(path)
            programs = (
                read_codenet(path, language) if in_codenet else _under(path, language, options)
            )
        elif is_corpus(path):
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
        if path.is_dir():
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
    problem = "" if path.exists() else "there is no such file"
    language = language or language_of(path, options)
    return Program(str(path), path.as_posix(), language, problem=problem)


def _under(folder: Path, language: Language | None, options: Options) -> Iterator[Program]:
    for path in files_under(folder):
        found = program_language_of(path, options)
        if found and language in (None, found):
            is_special = path.exists() and not path.is_file()
            problem = "it is not a regular file" if is_special else ""
            *above, _ = path.parts[len(folder.parts) :]
            label = above[0] if above else None
            yield Program(str(path), path.as_posix(), found, label, root=folder, problem=problem)
