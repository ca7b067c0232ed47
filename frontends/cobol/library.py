"""Finds the text that a COPY statement names."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from cognir.frontends.finder import files_under, find_nearest
from cognir.frontends.options import Options
from cognir.frontends.reading import read_source
from cognir.metamodel.diagnostics import CognirError

_BUILT_IN = Path(__file__).with_name("copybooks")
_COPYBOOK_ENDINGS = (".cpy", ".copy", ".cpb", ".cbk", ".dcl", ".inc")
_ENDINGS = [(*_COPYBOOK_ENDINGS, ""), (".cbl", ".cob", ".cobol")]
_USUAL_FOLDER = re.compile(r"cpy|copy|cpb|dcl|inc(lude)?s?$|cobcopy|.*[-_.](cpy|copy)", re.I)
_NO_COPYBOOK = re.compile(r"\A\s*//|^\S* +DFHM(?:SD|DI) |^.{0,6}[ \t]*PROGRAM-ID\b", re.M | re.I)


@cache
def built_in() -> dict[str, str]:
    """The text of the members that compilers and their translators supply, by name."""
    return {path.stem: path.read_text("utf-8") for path in _BUILT_IN.glob("*.cpy")}


def find_member(
    name: str, library: str, includer: Path, program: Path, options: Options
) -> tuple[Path, str] | None:
    """A member's file and text. Raises `CognirError` if the file is there but cannot be read."""
    if not options.read_files or not name.isprintable() or not library.isprintable():
        return None
    for path in _candidates(name, library, includer, program, options):
        # On a mainframe a program, its job and its map often have the name of its copybook.
        if path.resolve() == program.resolve():
            continue
        is_named = path.suffix.lower() in _COPYBOOK_ENDINGS or (path.suffix and "." in name)
        try:
            text = read_source(path, options)
        except CognirError:
            if is_named:
                raise
            continue  # such as a compiled program
        if is_named or not _NO_COPYBOOK.search(text):
            return path, text
    return None


def _candidates(
    name: str, library: str, includer: Path, program: Path, options: Options
) -> Iterator[Path]:
    stems = [f"{library}/{name}", name] if library else [name]
    if "/" in name:
        for folder in (*options.include_dirs, includer.parent):
            yield from filter(_is_file, (folder / (name + ending) for ending in _ENDINGS[0]))
        stems.append(name.rpartition("/")[2])
    for root in _roots(program, options):
        for stem in stems:
            for endings in _ENDINGS:
                names = [stem + ending for ending in endings]
                if nearest := find_nearest(names, root, includer):
                    yield nearest
                    wanted = {Path(each).name.casefold() for each in names}
                    others = (path for path in files_under(root) if path.name.casefold() in wanted)
                    yield from filter(_is_file, others)


def _roots(program: Path, options: Options) -> Iterator[Path]:
    home = program.parent
    yield from options.include_dirs
    yield options.root or home
    if options.root is None or options.root.resolve() == home.resolve():
        try:
            siblings = sorted(home.resolve().parent.iterdir())
        except OSError:
            return
        yield from (folder for folder in siblings if _USUAL_FOLDER.match(folder.name))


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
