"""The C front end: preprocess, parse with pycparser, and lower to the IR. See docs/c.md."""

from itertools import chain

from cognir.frontends.c import calls as calls  # for the rules that it enters in the tables
from cognir.frontends.c.context import Context
from cognir.frontends.c.declarations import lower_file
from cognir.frontends.c.parser import Parser
from cognir.frontends.c.preprocessor import Preprocessor
from cognir.frontends.options import Options
from cognir.frontends.reporter import Reporter
from cognir.metamodel.nodes import Module
from cognir.metamodel.symbols import SymbolTable


def lower(reporter: Reporter, options: Options) -> tuple[Module, SymbolTable]:
    preprocessor = Preprocessor(reporter, options)
    ambience, end = preprocessor.ambience, reporter.sources.files[0].end
    parser = Parser(chain.from_iterable(preprocessor), reporter, options, ambience, end)
    items = parser.parse_file()
    cx = Context(reporter, options, ambience.lenient)
    cx.defined |= dict.fromkeys(parser.defined_tags)
    lower_file(cx, items)
    return cx.module, cx.symbols
