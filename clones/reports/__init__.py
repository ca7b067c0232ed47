"""Findings for people, spreadsheets and other tools. Each format is a module with `render`."""

from importlib import import_module

from cognir.clones.findings import Findings
from cognir.metamodel.diagnostics import CognirError

_MODULES = {"text": "plain", "json": "data", "csv": "table", "sarif": "sarif", "html": "page"}


def render(findings: Findings, format: str) -> str:
    """The report, with no line end after its last line."""
    if format not in _MODULES:
        raise CognirError(f"the format `{format}` is not one of {', '.join(_MODULES)}")
    report: str = import_module(f"{__name__}.{_MODULES[format]}").render(findings)
    return report
