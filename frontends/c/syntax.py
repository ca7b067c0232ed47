"""The nodes that we add to pycparser's tree. In all of that tree, `coord` is a whole span."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any, TypeAlias

from pycparser import c_ast

from cognir.metamodel.source import Span

Node: TypeAlias = Any
"""A node of `pycparser.c_ast`, or of this module."""


def left_spine(node: Node) -> tuple[Node, list[Node]]:
    """The first operand of `a + b - c ...`, and each operation in turn, without recursion."""
    steps = []
    while isinstance(node, c_ast.BinaryOp):
        steps.append(node)
        node = node.left
    return node, steps[::-1]


class Malformed(Exception):
    """Text that breaks a rule. Whoever can carry on reports it."""

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(span, message)
        self.span, self.message = span, message


@dataclass(slots=True)
class Ambience:
    """What the directives so far mean for the text that follows.

    `lenient` says that a header is missing or only partly known, so any name may be declared there.
    """

    lenient: bool = False
    packing: int = 0
    macros: Container[str] = ()


@dataclass(slots=True, eq=False)
class Unparsed:
    """Text that was skipped, and has been reported."""

    coord: Span


@dataclass(slots=True, eq=False)
class Branches:
    """A chain of `else if`, or of `?:`. Each arm is a test, its consequence and their span."""

    arms: list[tuple[Node, Node, Span]]
    otherwise: Node
    coord: Span


class IfChain(Branches):
    __slots__ = ()


class Choice(Branches):
    """In `a ?: b`, the consequence is None."""

    __slots__ = ()


@dataclass(slots=True, eq=False)
class Range:
    """`first ... last`, in a case label or an array designator."""

    first: Node
    last: Node
    coord: Span


@dataclass(slots=True, eq=False)
class Strings:
    """Adjacent string literals, as they are spelled."""

    parts: list[str]
    coord: Span


@dataclass(slots=True, eq=False)
class ExpressionStatement:
    expression: Node
    coord: Span


@dataclass(slots=True, eq=False)
class ComputedGoto:
    target: Node
    coord: Span


@dataclass(slots=True, eq=False)
class LocalLabels:
    """`__label__ a, b;`"""

    names: list[str]
    coord: Span
