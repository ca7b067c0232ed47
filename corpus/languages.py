"""Which language a file is in."""

import os
import re
from pathlib import Path

from cognir.frontends.options import Language, Options

LANGUAGES: dict[str, Language] = {"c": "c", "cobol": "cobol"}
PROGRAM_ENDINGS: dict[str, Language] = {
    ".c": "c",
    **dict.fromkeys((".cbl", ".cob", ".cobol", ".pco", ".sqb"), "cobol"),
}
INCLUDED_ENDINGS: dict[str, Language] = {
    ".h": "c",
    ".i": "c",
    **dict.fromkeys((".cpy", ".copy", ".cpb", ".dcl"), "cobol"),
}

_PROGRAM_ID = re.compile(r"^.{0,6}[ \t]*PROGRAM-ID\b", re.IGNORECASE | re.MULTILINE)
_DATA_ENTRY = re.compile(r"\b\d\d? +[\w-]+ .*\bPIC(TURE)? ", re.IGNORECASE)
_HEAD = 32_768


def language_of(path: Path, options: Options) -> Language | None:
    """The language of a file that the user named: a program, a header or a copybook."""
    ending = path.suffix.lower()
    if known := PROGRAM_ENDINGS.get(ending) or INCLUDED_ENDINGS.get(ending):
        return known
    head = _head(path, options)
    return "cobol" if _PROGRAM_ID.search(head) or _DATA_ENTRY.search(head) else None


def program_language_of(path: Path, options: Options) -> Language | None:
    """The language of a file found in a folder, if it is a program.

    Members copied from a mainframe library have no ending, so their text has to tell.
    """
    if path.suffix:
        return PROGRAM_ENDINGS.get(path.suffix.lower())
    return "cobol" if _PROGRAM_ID.search(_head(path, options)) else None


def _head(path: Path, options: Options) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with path.open("rb") as file:
            return file.read(_HEAD).decode(options.encoding, "replace").replace("\x85", "\n")
    except OSError:
        return ""
