"""The keyword arguments of every call that reads source."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, get_args

from cognir.corpus.languages import LANGUAGES
from cognir.frontends.options import Language, Options, SourceFormat
from cognir.metamodel.diagnostics import CognirError

AnyPath = str | PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


class Settings(TypedDict, total=False):
    """See `Options` for their meanings and defaults."""

    include_dirs: Paths
    defines: Iterable[str]
    source_format: SourceFormat
    encoding: str
    max_source_bytes: int
    max_nesting: int
    max_include_depth: int
    max_macro_tokens: int
    max_file_tokens: int


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def as_language(name: str | None) -> Language | None:
    if name is not None and name.lower() not in LANGUAGES:
        raise CognirError(f"the language `{name}` is not c or cobol")
    return LANGUAGES[name.lower()] if name else None


def as_options(settings: Settings) -> Options:
    given: dict[str, Any] = dict(settings)
    defines = settings.get("defines", ())
    given["defines"] = (defines,) if isinstance(defines, str) else tuple(defines)
    given["include_dirs"] = tuple(as_paths(settings.get("include_dirs", ())))
    options = Options(**given)
    if options.source_format not in get_args(SourceFormat):
        raise CognirError(f"the source format `{options.source_format}` is not auto, fixed or free")
    try:
        "".encode(options.encoding)
    except LookupError as error:
        raise CognirError(f"`{options.encoding}` is not the name of a text encoding") from error
    return options
