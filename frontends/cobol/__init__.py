"""The COBOL front end: one pass from tokens to resolved IR, with no tree between them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from cognir.frontends.cobol.divisions import Source
from cognir.frontends.cobol.library import find_member
from cognir.frontends.options import Options
from cognir.frontends.reporter import Reporter
from cognir.metamodel.nodes import Module
from cognir.metamodel.symbols import SymbolTable


def lower(reporter: Reporter, options: Options) -> tuple[Module, SymbolTable]:
    source = Source(reporter, options)
    return source.read(), source.table


def look_up(requests: Iterable[Any], program: Path, options: Options) -> Iterator[object]:
    for name, library, includer in requests:
        yield find_member(name, library, Path(includer), program, options)
