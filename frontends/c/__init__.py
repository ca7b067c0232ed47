"""The C front end: preprocess, parse with pycparser, and lower to the IR. See docs/c.md."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from cognir.frontends.c import calls, tags  # noqa: F401 (they enter their rules in the tables)
from cognir.frontends.c.context import Context
from cognir.frontends.c.declarations import defined_by, lower_file
from cognir.frontends.c.headers import flags_for
from cognir.frontends.c.includes import Request, Search
from cognir.frontends.c.parser import Parser
from cognir.frontends.c.precompiled import FirstHeader
from cognir.frontends.c.preprocessor import Preprocessor
from cognir.frontends.options import Options
from cognir.frontends.reporter import Reporter
from cognir.metamodel.nodes import Module
from cognir.metamodel.symbols import SymbolTable


def lower(reporter: Reporter, options: Options, reuse: bool = True) -> tuple[Module, SymbolTable]:
    """With `reuse`, a header that an earlier program began with need not be read again."""
    preprocessor, first = Preprocessor.of_program(reporter, options), FirstHeader(reporter, options)
    preprocessor.shortcut = first.skip if reuse else None
    state, end = preprocessor.state, reporter.sources.files[0].end
    parser = Parser(chain.from_iterable(preprocessor), reporter, options, state, end)
    first.teach(parser)
    items = parser.parse_file()
    defined = defined_by(parser, items)
    if first.conflicts_with(defined):
        reporter.start_again()
        return lower(reporter, options, reuse=False)
    cx = Context(reporter, options, state.lenient)
    cx.defined = defined
    lower_file(cx, items, first.declare(cx))
    return cx.module, cx.symbols


def look_up(requests: Iterable[Any], program: Path, options: Options) -> Iterator[object]:
    """The empty request is for the flags."""
    flags = flags_for(program, options)
    search = Search(flags.folders, options)
    return (search.answer(Request(*request)) if request else flags for request in requests)
