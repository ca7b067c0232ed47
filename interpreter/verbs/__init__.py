"""The intrinsics that come from COBOL, behaving as GnuCOBOL 3.1 does by default."""

from cognir.interpreter.verbs import (
    dates,
    display,
    file_verbs,
    inspect,
    numbers,
    programs,
    sorting,
    strings,
    tables,
    texts,
)
from cognir.interpreter.verbs.operands import Verb

_MODULES = (dates, display, file_verbs, inspect, numbers, programs, sorting, strings, tables, texts)

VERBS: dict[str, Verb] = {name: verb for module in _MODULES for name, verb in module.VERBS.items()}
