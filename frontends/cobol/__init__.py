"""The COBOL front end: one pass from tokens to resolved IR, with no tree between them."""

from cognir.frontends.cobol.divisions import Source
from cognir.frontends.options import Options
from cognir.frontends.reporter import Reporter
from cognir.metamodel.nodes import Module
from cognir.metamodel.symbols import SymbolTable


def lower(reporter: Reporter, options: Options) -> tuple[Module, SymbolTable]:
    source = Source(reporter, options)
    return source.read(), source.table
