"""A picture before it has a format or a geometry."""

from dataclasses import dataclass, field
from typing import Literal

from cognir.metamodel.nodes import ASTNode
from cognir.metamodel.symbols import Symbol

FORMATS = ("svg", "png", "pdf", "dot", "graphml")
MAX_NODES = 100


@dataclass(slots=True, frozen=True)
class Focus:
    """What part of a unit to show, and how much of it. Each has an option of the same name."""

    function: str | None = None
    line: int | None = None
    symbol: str | None = None
    depth: int | None = None
    max_nodes: int = MAX_NODES
    links: bool = False


@dataclass(slots=True)
class Row:
    """A line of a box, with a quiet note on each side. `bar` is a stretch of the range 0 to 1."""

    text: str
    before: str = ""
    after: str = ""
    bar: tuple[float, float] | None = None
    kind: str = ""
    subject: ASTNode | Symbol | None = None


@dataclass(slots=True, eq=False)
class Box:
    """`kind` picks the style, and `subject` is what the box stands for."""

    kind: str
    title: str = ""
    note: str = ""
    rows: list[Row] = field(default_factory=list)
    subject: ASTNode | Symbol | None = None
    group: str = ""


@dataclass(slots=True, frozen=True)
class Arrow:
    tail: Box
    head: Box
    kind: str = "plain"
    label: str = ""


@dataclass(slots=True)
class Diagram:
    """`notes` say how to read it, what is folded, and how to open that."""

    title: str
    arrangement: Literal["down", "right", "tree", "tiles"] = "down"
    boxes: list[Box] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, box: Box) -> Box:
        self.boxes.append(box)
        return box

    def connect(self, tail: Box, head: Box, kind: str = "plain", label: str = "") -> None:
        self.arrows.append(Arrow(tail, head, kind, label))


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"
