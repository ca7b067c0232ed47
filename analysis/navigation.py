"""Finding one's way in a unit: nodes by class, parents, source text, and routines by name."""

from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from cognir.metamodel import nodes
from cognir.metamodel.diagnostics import CognirError, printable
from cognir.metamodel.source import Location
from cognir.metamodel.symbols import Origin, Storage, Symbol
from cognir.metamodel.traversal import Node, children, linked_symbols, walk
from cognir.metamodel.unit import CompilationUnit

Routine: TypeAlias = nodes.Function | nodes.Paragraph


class Navigator:
    """Side tables over a unit's own tree. What headers define is left out of its searches."""

    def __init__(self, unit: CompilationUnit) -> None:
        self.unit = unit

    @cached_property
    def contents(self) -> list[nodes.ASTNode]:
        """The nodes under the module, each before its children."""
        return list(walk(*self.unit.ast.body))

    def find(self, kind: type[Node]) -> list[Node]:
        """The nodes of one class, or of its subclasses."""
        return [node for node in self.contents if isinstance(node, kind)]

    def parent(self, node: nodes.ASTNode) -> nodes.ASTNode | None:
        return self._parents.get(node)

    def ancestors(self, node: nodes.ASTNode) -> Iterator[nodes.ASTNode]:
        """The nodes that hold this one, innermost first."""
        while parent := self._parents.get(node):
            yield parent
            node = parent

    def enclosing(self, node: nodes.ASTNode, kind: type[Node]) -> Node | None:
        """The node itself if it is of this class, or else the nearest such that holds it."""
        return next((n for n in chain([node], self.ancestors(node)) if isinstance(n, kind)), None)

    def function_of(self, node: nodes.ASTNode) -> nodes.Function:
        if not (function := self.enclosing(node, nodes.Function)):
            raise CognirError(f"{self.place(node)}: this is in no function")
        return function

    def routine_of(self, node: nodes.ASTNode) -> Routine | None:
        return self.enclosing(node, nodes.Paragraph) or self.enclosing(node, nodes.Function)

    def text(self, element: nodes.ASTNode | Symbol) -> str:
        """The source text, exactly as the file has it."""
        return self.unit.sources.text(element.span)

    def place(self, element: nodes.ASTNode | Symbol) -> Location:
        return self.unit.sources.locate(element.span)

    @cached_property
    def routines(self) -> dict[str, Routine]:
        """Functions and paragraphs. A name that several have is qualified, as `OUTER.NAME`."""
        by_name: dict[str, list[Routine]] = {}
        found = [node for node in self.contents if isinstance(node, Routine)]
        for routine in found:
            by_name.setdefault(routine.symbol.name, []).append(routine)
        named: dict[str, Routine] = {}
        for routine in found:
            name = routine.symbol.name
            if len(by_name[name]) > 1 and isinstance(routine, nodes.Paragraph):
                outer = next(n for n in self.ancestors(routine) if isinstance(n, Routine))
                name = f"{outer.symbol.name}.{name}"
            named[f"{name}#{len(named)}" if name in named else name] = routine
        return named

    @cached_property
    def names(self) -> dict[Routine, str]:
        return {routine: name for name, routine in self.routines.items()}

    def routine(self, name: str) -> Routine:
        """The function or paragraph of this name, in another letter case if none has it exactly."""
        if not (found := match_name(name, self.routines)):
            raise unknown_name(self.unit.path, "function or paragraph", name, self.routines)
        return self.routines[found]

    def symbols(self, name: str) -> list[Symbol]:
        """The symbols of this name, matched as `routine` matches."""
        names = [symbol.name for symbol in self.unit.symbols]
        if not (found := match_name(name, names)):
            raise unknown_name(self.unit.path, "name", name, names)
        return self.unit.symbols.find(found)

    def at_line(self, line: int) -> nodes.ASTNode:
        """The outermost statement or branch that starts on a line of the unit's own file."""
        for node in self.contents:
            if isinstance(node, nodes.Statement | nodes.Arm | nodes.Handler):
                place = self.place(node)
                if place.line == line and place.path == self.unit.path:
                    return node
        raise CognirError(f"{self.unit.path}: no statement starts on line {line}")

    @cached_property
    def declared(self) -> set[Symbol]:
        """The variables and fields that the unit's own tree defines."""
        return {node.symbol for node in self.find(nodes.Declare)}

    @cached_property
    def own_symbols(self) -> list[Symbol]:
        """The symbols, but for unused ones that only a header or the library declares."""
        used = {symbol for node in self.contents for symbol in linked_symbols(node)}
        roots = {symbol.root for symbol in used}
        end = self.unit.sources.files[0].end

        def is_own(symbol: Symbol) -> bool:
            if symbol.origin is not Origin.DECLARED:
                return symbol in used or symbol in roots
            root = symbol.root
            if root in roots or root.span[0] <= end:
                return True
            return root.storage is Storage.BASED or root.overlays in roots

        return [symbol for symbol in self.unit.symbols if is_own(symbol)]

    @cached_property
    def _parents(self) -> dict[nodes.ASTNode, nodes.ASTNode]:
        return {child: node for node in walk(self.unit.ast) for child in children(node)}


def match_name(name: str, names: Collection[str]) -> str | None:
    """The name if it is among the names, or else one that differs only in letter case."""
    return name if name in names else {n.casefold(): n for n in names}.get(name.casefold())


def unknown_name(where: str, noun: str, name: str, names: Iterable[str]) -> CognirError:
    folded = {each.casefold(): each for each in names}
    near = get_close_matches(name.casefold(), list(folded), n=3)
    hint = f"; did you mean {' or '.join(folded[each] for each in near)}?" if near else ""
    return CognirError(printable(f"{where}: there is no {noun} `{name}`{hint}"))
