"""A program as the text that an encoder reads. Workers import this, so it needs no torch."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from cognir.analysis.learner import learner_form
from cognir.backends.compact_sbt import compact_tokens
from cognir.backends.sbt import sbt_tokens
from cognir.backends.token_map import default_token_map
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.ml.extra import ml_extra

if TYPE_CHECKING:
    from cognir.ml.tokenizing import Layout

_PROGRAM_NAME = re.compile(r"\b(PROGRAM-ID\b\.?|END PROGRAM\b) ?[^ .]+", re.IGNORECASE)


def source_text(unit: CompilationUnit) -> str:
    """The source on one line, less the program's name, which often spells its problem."""
    line = " ".join(unit.sources.files[0].text.split())
    return _PROGRAM_NAME.sub(r"\1", line).encode("utf-8", "replace").decode()


def sbt_text(unit: CompilationUnit) -> str:
    return " ".join(_sbt(unit))


def compact_text(unit: CompilationUnit) -> str:
    return " ".join(compact_tokens(_sbt(unit)))


def _sbt(unit: CompilationUnit) -> list[str]:
    root = learner_form(unit).ast
    return sbt_tokens(root, typed=False, anonymise=True, token_map=default_token_map())


READERS: dict[str, Callable[[CompilationUnit], str]] = {
    "source": source_text,
    "sbt": sbt_text,
    "compact": compact_text,
}


def load_layout(name: str, max_tokens: int) -> "Layout":
    """The layout of the tokenizer with this name on the Hugging Face hub, or in this folder."""
    with ml_extra("--tokenizer"):
        from cognir.ml.encoder import layout_of
    layout = layout_of(name, max_tokens)
    if layout.room < 1:
        raise CognirError(f"--max-tokens {max_tokens} leaves no room beside the special tokens")
    return layout
