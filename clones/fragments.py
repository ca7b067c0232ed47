"""The pieces of a program that can be clones."""

import os
from collections import Counter
from dataclasses import dataclass, field, replace
from enum import StrEnum
from hashlib import blake2b
from pathlib import PurePath

from cognir.clones.statements import Step, StepReader, digest, signature
from cognir.metamodel import nodes
from cognir.metamodel.source import SourceFile
from cognir.metamodel.symbols import Origin, Storage
from cognir.metamodel.unit import CompilationUnit

Routine = nodes.Function | nodes.Paragraph


class Extent(StrEnum):
    PROGRAM = "program"
    FUNCTION = "function"
    SECTION = "section"
    PARAGRAPH = "paragraph"
    STATEMENTS = "statements"


@dataclass(slots=True, eq=False)
class Outline:
    """The steps whose text is in one file, and its fragments, each before those inside it.

    `identity` is the same however the file was reached.
    """

    path: str
    identity: str
    language: str
    text: str = field(repr=False)
    steps: list[Step] = field(repr=False)
    fragments: "list[Fragment]" = field(default_factory=list, repr=False)


@dataclass(slots=True, eq=False)
class Fragment:
    """The outline's steps from `first` up to `stop`. `data` is a hash of what it declares."""

    outline: Outline
    extent: Extent
    name: str
    first: int
    stop: int
    start_line: int
    end_line: int
    parent: "Fragment | None" = field(default=None, repr=False)
    data: int = 0

    @property
    def steps(self) -> list[Step]:
        return self.outline.steps[self.first : self.stop]

    @property
    def statements(self) -> int:
        return sum(not step.is_else for step in self.steps)

    @property
    def lines(self) -> int:
        return self.end_line - self.start_line + 1

    @property
    def place(self) -> tuple[str, int, int]:
        return self.outline.path, self.start_line, -self.end_line

    @property
    def size(self) -> int:
        return self.stop - self.first

    @property
    def fingerprint(self) -> str:
        """The same for the same statements, wherever they are and however they are laid out."""
        steps = self.steps
        wording = [(step.keys.worded, step.depth - steps[0].depth) for step in steps]
        return blake2b(repr(wording).encode(), digest_size=10).hexdigest()

    def shapes(self) -> Counter[int]:
        return Counter([step.keys.shape for step in self.steps])

    def overlap(self, other: "Fragment") -> int:
        """The number of steps that are in both."""
        shared = min(self.stop, other.stop) - max(self.first, other.first)
        return max(shared, 0) if self.outline is other.outline else 0

    def run(self, first: int, stop: int) -> "Fragment":
        """Some of its steps, counted from the outline's first."""
        steps = self.outline.steps[first:stop]
        lines = min(step.line for step in steps), max(step.last_line for step in steps)
        return Fragment(self.outline, Extent.STATEMENTS, self.name, first, stop, *lines, self)


@dataclass(slots=True)
class Dissection:
    """A unit's own outline, then one for each copybook or header that gives it whole routines.

    `routines` has the node of each fragment that is one. The own outline's first fragment is the
    whole program, if that has any statement.
    """

    outlines: list[Outline]
    routines: dict[Fragment, Routine]


def dissect(unit: CompilationUnit) -> Dissection:
    cutter = _Cutter(unit)
    body = [*unit.ast.body, *unit.ast.included]
    for function in sorted(body, key=lambda node: node.span):
        if type(function) is nodes.Function:
            cutter.cut(function, None)
    cutter.add_whole()
    own, *included = cutter.outlines.values()
    return Dissection([own, *(outline for outline in included if outline.fragments)], cutter.nodes)


def identity_of(path: str) -> str:
    """A corpus row's path holds its index, which may be any text."""
    try:
        return os.path.realpath(path)
    except ValueError:
        return path


class _Cutter:
    def __init__(self, unit: CompilationUnit) -> None:
        self.unit = unit
        self.readers: dict[SourceFile, StepReader] = {}
        self.outlines: dict[SourceFile, Outline] = {}
        self.nodes: dict[Fragment, Routine] = {}
        self.own = self._outline(unit.sources.files[0])

    def _outline(self, file: SourceFile) -> Outline:
        if file not in self.outlines:
            reader = self.readers[file] = StepReader(file)
            identity = identity_of(file.path)
            outline = Outline(file.path, identity, self.unit.language, file.text, reader.steps)
            self.outlines[file] = outline
        return self.outlines[file]

    def cut(self, node: Routine, parent: Fragment | None) -> None:
        file = self.unit.sources.file_at(node.span[0])
        outline, reader = self._outline(file), self.readers[file]
        inner = [part for part in node.body if type(part) is nodes.Paragraph]
        if type(node) is nodes.Function:
            extent = Extent.PROGRAM if inner else Extent.FUNCTION
        else:
            extent = Extent.SECTION if inner else Extent.PARAGRAPH
        is_named = node.symbol.origin is not Origin.GENERATED or not parent
        name = parent.name if parent and not is_named else node.symbol.name
        parent = parent if parent and parent.outline is outline else None
        lines = file.position(node.span[0])[0], file.position(node.span[1])[0]
        first, place = len(outline.steps), len(outline.fragments)
        fragment = Fragment(outline, extent, name, first, first, *lines, parent)
        fragment.data = _declared(node.body, file)
        reader.read(node.body[: node.body.index(inner[0])] if inner else node.body)
        if inner and len(outline.steps) > first:
            outline.fragments.append(fragment.run(first, len(outline.steps)))
        for paragraph in inner:
            self.cut(paragraph, fragment)
        fragment.stop = len(outline.steps)
        if fragment.size:
            outline.fragments.insert(place, fragment)
            self.nodes[fragment] = node

    def add_whole(self) -> None:
        outline, module = self.own, self.unit.ast
        tops = [fragment for fragment in outline.fragments if not fragment.parent]
        data = _declared(module.body, self.unit.sources.files[0])
        if len(tops) == 1:
            if self.nodes[tops[0]].symbol is module.entry:
                tops[0].extent, tops[0].data = Extent.PROGRAM, digest(tops[0].data, data)
        elif tops:
            whole = replace(tops[0], extent=Extent.PROGRAM, name=PurePath(outline.path).name)
            whole.stop, whole.end_line = len(outline.steps), max(top.end_line for top in tops)
            whole.data = digest(data, *(top.data for top in tops))
            outline.fragments.insert(0, whole)
            for top in tops:
                top.parent = whole


def _declared(body: list[nodes.Statement], file: SourceFile) -> int:
    """A hash of the lasting variables, which have no steps."""
    first, last = file.base, file.end
    lasting = (
        signature(node)
        for node in body
        if type(node) is nodes.Declare
        and first <= node.span[0] <= last
        and node.symbol.storage is not Storage.AUTOMATIC
    )
    return digest(*lasting)
