"""Diagrams of a program, a folder or the meta-model, and the page that explores a program."""

from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict, Unpack

from cognir.analysis.calls import CallGraph
from cognir.analysis.facts import Analysis
from cognir.analysis.navigation import match_name, unknown_name
from cognir.backends.access_table import AccessRow
from cognir.backends.drawing.accesses import accesses_diagram
from cognir.backends.drawing.calls import calls_diagram
from cognir.backends.drawing.captions import Captions
from cognir.backends.drawing.diagram import FORMATS, Diagram, Focus
from cognir.backends.drawing.render import render
from cognir.backends.drawing.syntax import syntax_diagram
from cognir.backends.drawing.views import View, view_diagram
from cognir.files import whole_file
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.nodes import ASTNode
from cognir.metamodel.unit import CompilationUnit
from cognir.settings import AnyPath

Subject: TypeAlias = "CompilationUnit | ASTNode | CallGraph | list[AccessRow]"


class Narrowing(TypedDict, total=False):
    """What to show: a `function` or paragraph, the statement on a `line`, or one `symbol`.

    `depth` and `max_nodes` say where folding starts. `links` adds symbols to the view `ast`.
    """

    function: str | None
    line: int | None
    symbol: str | None
    depth: int | None
    max_nodes: int
    links: bool


class Picture:
    """A diagram. A notebook shows it as it is."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram

    def render(self, format: str = "svg") -> bytes:
        """As `svg`, `png`, `pdf`, `dot` or `graphml`."""
        if format not in FORMATS:
            raise CognirError(f"the format `{format}` is not one of {', '.join(FORMATS)}")
        return render(self.diagram, format)

    def _repr_svg_(self) -> str:
        return self.render().decode()

    def __repr__(self) -> str:
        return f"<Picture: {self.diagram.title}>"


def picture(subject: Subject, view: View | None = None, **narrowing: Unpack[Narrowing]) -> Picture:
    """A view of a unit, the tree under a node, a `call_graph`, or the `symbols` rows of one name.

    The view is by default `ast`, or with a `symbol`, `dataflow`.
    """
    focus = Focus(**narrowing)
    view = view or ("dataflow" if focus.symbol else "ast")
    if isinstance(subject, list):
        return Picture(accesses_diagram(subject, focus))
    if isinstance(subject, CompilationUnit):
        analysis = Analysis(subject)
        return Picture(view_diagram(analysis, Captions(analysis), view, focus))
    if isinstance(subject, ASTNode):
        if view != "ast":
            raise CognirError(f"the view {view} needs the node's unit, with a function or a line")
        return Picture(syntax_diagram(subject, None, focus))
    where = subject.graph.get("path", "the programs")
    if focus.function:
        if not (name := match_name(focus.function, subject)):
            raise unknown_name(where, "function", focus.function, subject)
        focus = replace(focus, function=name)
    return Picture(calls_diagram(subject, f"Calls of {focus.function or where}", focus, {}))


def draw(
    subject: Subject,
    output: AnyPath,
    view: View | None = None,
    **narrowing: Unpack[Narrowing],
) -> None:
    """Write a `picture`, in the format that the file's ending gives."""
    format = Path(output).suffix[1:].lower()
    if format not in FORMATS:
        raise CognirError(f"{output}: end a diagram's name in one of .{', .'.join(FORMATS)}")
    _write(picture(subject, view, **narrowing).render(format), output, subject)


def explore(unit: CompilationUnit, output: AnyPath) -> None:
    """Write one offline page with the source, the IR, the symbols, the SBT and the graphs."""
    from cognir.backends.explorer import explorer_page
    from cognir.rendering import sbt

    _write(explorer_page(Analysis(unit), sbt(unit)).encode(), output, unit)


def _write(data: bytes, output: AnyPath, subject: object) -> None:
    inputs: list[AnyPath] = []
    if isinstance(subject, CompilationUnit):
        inputs += (source.path for source in subject.sources.files)
        # A unit does not know which stored file it was loaded from, so none is overwritten.
        inputs += [output] * (Path(output).resolve().suffix.lower() in (".json", ".xmi"))
    with whole_file(output, inputs=inputs) as file:
        file.write(data)


def describe_metamodel(format: Literal["ecore", "dot", "svg"] = "ecore") -> str:
    """The meta-model as the text of an `.ecore` file, or as a class diagram."""
    if format == "ecore":
        from cognir.backends.ecore import to_ecore

        return to_ecore()
    if format in ("dot", "svg"):
        from cognir.backends.drawing.classes import class_diagram

        return render(class_diagram(), format).decode()
    raise CognirError(f"the format `{format}` is not ecore, dot or svg")
