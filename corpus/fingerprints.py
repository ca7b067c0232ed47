"""Telling, without parsing a program, whether work that was done on it earlier still holds.

A front end notes all that it asks of the disk. The work holds while the answers stay the same.
Contents count and times do not, so a fresh checkout changes nothing.
"""

import os
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from cognir.corpus.program import Program
from cognir.frontends import look_up
from cognir.frontends.options import Options
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit


def digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


class Needs(NamedTuple):
    """The `requests` that reading a file made, fit for JSON, and a digest of their `answers`."""

    requests: list[Any]
    answers: str


def needs_of(program: Program, unit: CompilationUnit) -> Needs:
    """A row needs nothing: all of it is in the `Program`."""
    if program.is_whole:
        return Needs([], "")
    sources = unit.sources
    return Needs([*sources.lookups], digest(sources.given, *sources.lookups.values()))


def are_met(needs: Needs, program: Program, options: Options) -> bool:
    if program.is_whole:
        return True
    # A pipe never gives the same text again, and a stored IR has no front end to ask.
    if not (program.language and os.path.isfile(program.path)):
        return False
    try:
        text, options = program.read(options)
        answers = look_up(needs.requests, Path(program.path), program.language, options)
        return digest(text, *answers) == needs.answers
    except (CognirError, TypeError, ValueError):  # unreadable, or the requests are damaged
        return False
