"""The views of a unit, by name."""

from typing import Literal

from cognir.analysis.facts import Analysis
from cognir.backends.drawing.captions import Captions
from cognir.backends.drawing.dataflow import dataflow_diagram
from cognir.backends.drawing.diagram import Diagram, Focus
from cognir.backends.drawing.flow import flow_diagram
from cognir.backends.drawing.layout import layout_diagram
from cognir.backends.drawing.outline import outline_diagram
from cognir.backends.drawing.syntax import syntax_diagram
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.headroom import headroom

View = Literal["ast", "cfg", "dataflow", "calls", "layout"]


@headroom()
def view_diagram(analysis: Analysis, captions: Captions, view: View, focus: Focus) -> Diagram:
    if focus.symbol and view not in ("dataflow", "layout"):
        raise CognirError("--symbol is for the views dataflow and layout")
    if focus.links and view != "ast":
        raise CognirError("--links is for the view ast")
    match view:
        case "ast":
            return syntax_diagram(captions.root(focus), captions, focus)
        case "cfg":
            return flow_diagram(analysis, captions, focus)
        case "dataflow":
            return dataflow_diagram(analysis, captions, focus)
        case "calls":
            return outline_diagram(analysis, captions, focus, "Calls", outside=True)
        case "layout":
            return layout_diagram(captions, focus)
    raise CognirError(f"the view `{view}` is not ast, cfg, dataflow, calls or layout")
