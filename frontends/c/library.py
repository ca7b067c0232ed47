"""The names that the standard and POSIX headers declare, as library.txt lists them.

The list is only indexed here. A header's macros are read when a program first includes it, and a
name's type when a program first uses it.
"""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cognir.frontends.c.macros import Macro, define
from cognir.frontends.c.tokens import tokenize

PREDEFINED = "(predefined)"


@dataclass(slots=True)
class Header:
    """A `partial` header declares more than we list."""

    partial: bool
    includes: list[str] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)


HEADERS: dict[str, Header] = {}
DECLARATIONS: dict[str, str] = {}
"""The type of each function, variable and typedef, and the body of each `struct tag`."""
TYPE_NAMES: dict[str, bool] = {}
HEADER_OF_CONSTANT: dict[str, str] = {}


def _index(text: str) -> None:
    header, title = Header(partial=False), ""
    for line in text.replace("\n    ", " ").splitlines():
        if line.startswith("["):
            titles = line.strip("[]").split()
            header, title = Header(partial="..." in titles), titles[0]
            HEADERS.update((name, header) for name in titles if name != "...")
        elif line.startswith("#include"):
            header.includes += line.split()[1:]
        elif line.startswith("#define"):
            header.definitions.append(line.removeprefix("#define "))
        elif line.startswith("="):
            for constant in line.split()[1:]:
                name, _, value = constant.partition("=")
                header.definitions.append(f"{name} {value}")
                HEADER_OF_CONSTANT[name] = title
        elif line and not line.startswith("//"):
            _declare(*line.split(": ", 1))


def _declare(subject: str, declared: str) -> None:
    keyword, *names = subject.split()
    if keyword == "struct":
        DECLARATIONS[subject] = f"{subject} {declared}"
    elif keyword == "typedef":
        DECLARATIONS.update(dict.fromkeys(names, declared))
        TYPE_NAMES.update(dict.fromkeys(names, True))
    elif keyword == "real":
        for suffix, real in (("", "double"), ("f", "float"), ("l", "long double")):
            DECLARATIONS.update((name + suffix, declared.replace("real", real)) for name in names)
    else:
        DECLARATIONS.update(dict.fromkeys([keyword, *names], declared))


_index(Path(__file__).with_name("library.txt").read_text(encoding="utf-8"))


@cache
def macros_of(header: str) -> dict[str, Macro]:
    macros: dict[str, Macro] = {}
    for included in HEADERS[header].includes:
        macros |= macros_of(included)
    for line in map(tokenize, HEADERS[header].definitions):
        macros[line[0].value] = define(line)
    return macros
