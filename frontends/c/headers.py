"""What a project's build says about a file: where its headers are, and what is defined."""

import json
import os
import re
import shlex
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from cognir.frontends.options import Options

_DATABASE = "compile_commands.json"
_FOLDER_FLAGS = ("-I", "-iquote", "-isystem", "-idirafter")
_FLAGS = (*_FOLDER_FLAGS, "-D", "-U", "-include")


@dataclass(slots=True)
class Flags:
    """Folders to search, and directives that take effect before the file's first line."""

    folders: list[Path] = field(default_factory=list)
    directives: list[str] = field(default_factory=list)
    problem: str = ""


def flags_for(program: Path, options: Options) -> Flags:
    """The flags in the compilation database, if there is one, under those of the user."""
    flags = Flags(list(options.include_dirs))
    if options.read_files:
        source = Path(os.path.realpath(program))
        if database := _find_database(source):
            try:
                status = database.stat()
                version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
                if entry := _entries(database, version).get(source):
                    _add_command(flags, *entry)
            except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
                flags.problem = f"{database} is not a compilation database: {error!r}"
    flags.directives += map(_definition, options.defines)
    return flags


def find_in(folders: list[Path], name: str) -> Path | None:
    # Unlike the method of Path, this never raises, however odd the name.
    return next((f / name for f in folders if os.path.isfile(f / name)), None)


def _definition(setting: str) -> str:
    name, given, value = setting.partition("=")
    return f"#define {name} {value if given else 1}"


def _find_database(source: Path) -> Path | None:
    return find_in([f for parent in source.parents for f in (parent, parent / "build")], _DATABASE)


@lru_cache(maxsize=4)
def _entries(database: Path, _version: object) -> dict[Path, tuple[Path, str | list[str]]]:
    """Each file's working folder and command. The first of its entries wins."""
    entries = {}
    for entry in reversed(json.loads(database.read_bytes())):
        folder = database.parent / entry["directory"]
        command = entry.get("arguments") or entry["command"]
        entries[Path(os.path.realpath(folder / entry["file"]))] = folder, command
    return entries


def _add_command(flags: Flags, folder: Path, command: str | list[str]) -> None:
    if isinstance(command, str):
        # On Windows a backslash escapes only a quote.
        command = shlex.split(re.sub(r'\\(?!")', "/", command) if os.name == "nt" else command)
    words = iter(command)
    for word in words:
        if flag := next(filter(word.startswith, _FLAGS), None):
            value = word.removeprefix(flag) or next(words, "")
            if flag in _FOLDER_FLAGS:
                flags.folders.append(folder / value)
            elif flag == "-include":
                flags.directives.append(f'#include "{find_in([folder], value) or value}"')
            else:
                flags.directives.append(_definition(value) if flag == "-D" else f"#undef {value}")
