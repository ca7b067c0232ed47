"""Source text in, `CompilationUnit` out.

Each language is a subpackage with one function, `lower(reporter, options)`. It reads the first
file of `reporter.sources`, adds those that it includes, and returns the tree and the symbols.
One that includes files notes its requests in `sources.lookups`, and has `look_up` to repeat them.
"""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from cognir.frontends.options import Language, Options
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel.headroom import headroom
from cognir.metamodel.nodes import Module
from cognir.metamodel.source import SourceMap
from cognir.metamodel.symbols import SymbolTable
from cognir.metamodel.unit import CompilationUnit


def build_unit(text: str, path: str, language: Language, options: Options) -> CompilationUnit:
    """The IR of clean text. Faults in the text become diagnostics, and are never raised."""
    front_end = import_module(f"{__name__}.{language}")
    sources = SourceMap()
    sources.given = text
    sources.add(path, text)
    reporter = Reporter(sources)
    ast, symbols = Module((0, len(text)), [], [], None), SymbolTable()
    try:
        with headroom():
            ast, symbols = front_end.lower(reporter, options)
    except LimitExceeded as limit:
        reporter.error(limit.span, limit.message)
    except RecursionError:
        reporter.error((0, 0), "the program is nested too deeply to read; lower --max-nesting")
    return CompilationUnit(language, sources, symbols, ast, reporter.diagnostics)


def look_up(
    requests: Iterable[Any], program: Path, language: Language, options: Options
) -> list[object]:
    """Today's answers to what the front end asked when it read a program."""
    return list(import_module(f"{__name__}.{language}").look_up(requests, program, options))
