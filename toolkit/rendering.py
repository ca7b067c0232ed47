"""One program's IR as text."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from cognir.analysis.learner import learner_form
from cognir.backends.compact_sbt import compact_tokens
from cognir.backends.sbt import sbt_tokens
from cognir.backends.token_map import default_token_map, read_token_map
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.settings import AnyPath

TokenMap = bool | Mapping[str, str] | AnyPath


def ir(unit: CompilationUnit, format: Literal["tree", "json", "xmi"] = "tree") -> str:
    """The IR as an outline, or in a stored form that `parse` loads again."""
    if format == "tree":
        from cognir.backends.tree import tree_lines

        return "\n".join(tree_lines(unit))
    if format == "json":
        from cognir.backends.json_ir import to_json

        return to_json(unit)
    if format == "xmi":
        from cognir.backends.xmi import to_xmi

        return to_xmi(unit)
    raise CognirError(f"the format `{format}` is not tree, json or xmi")


def sbt(
    unit: CompilationUnit,
    *,
    exact: bool = False,
    compact: bool = False,
    anonymise: bool = True,
    token_map: TokenMap = True,
) -> list[str]:
    """The SBT of the learner's form, or of the `exact` IR with its types.

    `compact` spells the same tree in far fewer tokens. `token_map` is True for the built-in map,
    False for none, or a map or its file.
    """
    root = (unit if exact else learner_form(unit)).ast
    tokens = sbt_tokens(root, typed=exact, anonymise=anonymise, token_map=as_token_map(token_map))
    return compact_tokens(tokens) if compact else tokens


def as_token_map(token_map: TokenMap) -> Mapping[str, str]:
    if isinstance(token_map, bool):
        return default_token_map() if token_map else {}
    return token_map if isinstance(token_map, Mapping) else read_token_map(Path(token_map))
