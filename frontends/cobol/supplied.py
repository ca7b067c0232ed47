"""Names that a program may use without declaring them, and that are declared on first use."""

from contextlib import suppress

from cognir.frontends.cobol.copying import Copier
from cognir.frontends.cobol.entries import Records
from cognir.frontends.cobol.library import built_in
from cognir.frontends.cobol.literals import encode, read_literal, text, text_literal, text_type
from cognir.frontends.cobol.parser import Parser
from cognir.frontends.cobol.program import Name, Program
from cognir.metamodel.nodes import Declare
from cognir.metamodel.symbols import Origin, Storage

_PATH = text_type(1023)

# The built-in copybook that may hold a name, by how the name starts.
_RECORDS = {
    "EIB": "DFHEIBLK",
    "DFHEIB": "DFHEIBLK",
    "SQL": "SQLCA",
    "DIB": "DLIDIB",
    "DEBUG-": "DEBUG-ITEM",
}


def supply(copier: Copier, program: Program, name: Name) -> None:
    """Declare a name if a directive, an ASSIGN clause or a built-in record has it."""
    word = name.word
    if (value := copier.directives.values.get(word)) is not None:
        literal = text_literal(encode(value))
        with suppress(ValueError):
            literal = read_literal(value.upper(), value) or literal
        program.constant(name.span, word, literal)
    elif file := program.paths.get(word):
        # GnuCOBOL makes a variable of the word after ASSIGN.
        variable = file.type.path_variable = program.declare(name.span, word, _PATH).symbol
        program.declares.insert(0, Declare(name.span, variable, text(name.span, file.type.path)))
    for start, member in _RECORDS.items():
        is_due = word.startswith(start) and member not in program.names
        if is_due and word in built_in()[member].replace(".", " ").split():
            p = Parser(copier.built_in(member), copier.reporter, 0, program, {})
            Records(p, Storage.STATIC, origin=Origin.LIBRARY).read()
