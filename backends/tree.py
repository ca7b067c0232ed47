"""The IR as an indented outline."""

from collections.abc import Iterator

from cognir.backends.notation import (
    FIELDS_NAMED,
    describe_node,
    describe_type,
    shown_children,
    type_shown_with,
)
from cognir.metamodel.diagnostics import printable
from cognir.metamodel.nodes import ASTNode, Statement
from cognir.metamodel.unit import CompilationUnit


def tree_lines(unit: CompilationUnit) -> Iterator[str]:
    """A line a node. Statements end with their line, and their file if it is an included one."""
    pending: list[tuple[int, str, ASTNode]] = [(0, "", unit.ast)]
    while pending:
        depth, field, node = pending.pop()
        parts = [f"{field}:" * (field in FIELDS_NAMED), type(node).__name__, describe_node(node)]
        if shown := type_shown_with(node):
            parts.append(f"<{printable(describe_type(shown))}>")
        if isinstance(node, Statement):
            place = unit.sources.locate(node.span)
            file = "" if place.path == unit.path else f"{printable(place.path)}:"
            parts.append(f"@{file}{place.line}")
        yield "  " * depth + " ".join(filter(None, parts))
        pending += reversed([(depth + 1, *child) for child in shown_children(node)])
