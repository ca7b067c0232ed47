"""How source is to be read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Language = Literal["c", "cobol"]
SourceFormat = Literal["auto", "fixed", "free"]


@dataclass(slots=True, frozen=True)
class Options:
    """The settings that the front ends share.

    A `defines` entry is `NAME` or `NAME=VALUE`. `root` is the folder that the user gave: copybooks
    and headers are also looked for anywhere under it. Without `read_files`, nothing but the given
    text is read. Each `max_` limit has the command-line option of the same name.
    """

    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    source_format: SourceFormat = "auto"
    encoding: str = "utf-8-sig"
    root: Path | None = None
    read_files: bool = True
    max_source_bytes: int = 64 * 2**20
    max_nesting: int = 100
    max_include_depth: int = 50
    max_macro_tokens: int = 200_000
    max_file_tokens: int = 20_000_000
