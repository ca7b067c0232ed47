"""Diagrams of a program."""

from pathlib import Path

from cognir.analysis.navigation import Navigator
from cognir.backends.drawing.captions import Captions
from cognir.backends.drawing.diagram import Focus
from cognir.backends.drawing.render import render
from cognir.backends.drawing.syntax import syntax_diagram
from cognir.files import whole_file
from cognir.metamodel.unit import CompilationUnit
from cognir.settings import AnyPath


def draw(unit: CompilationUnit, output: AnyPath, view: str = "ast") -> None:
    """Write a diagram, in the format that the name's ending gives."""
    diagram = syntax_diagram(unit.ast, Captions(Navigator(unit)), Focus())
    with whole_file(output, inputs=[file.path for file in unit.sources.files]) as file:
        file.write(render(diagram, Path(output).suffix[1:].lower()))
