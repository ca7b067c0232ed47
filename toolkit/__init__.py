"""Read C and COBOL into one intermediate representation; inspect it, run it, and find clones."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from cognir.batches import check as check
    from cognir.comparing import compare as compare
    from cognir.exporting import export as export
    from cognir.finding import clone_report as clone_report
    from cognir.finding import find_clones as find_clones
    from cognir.indexing import build_index as build_index
    from cognir.indexing import search as search
    from cognir.inspection import analyse as analyse
    from cognir.inspection import call_graph as call_graph
    from cognir.inspection import describe_symbols as describe_symbols
    from cognir.inspection import symbols as symbols
    from cognir.learning import train as train
    from cognir.metamodel.diagnostics import CognirError as CognirError
    from cognir.metamodel.traversal import rewrite as rewrite
    from cognir.metamodel.traversal import walk as walk
    from cognir.metamodel.unit import CompilationUnit as CompilationUnit
    from cognir.metamodel.verify import verify as verify
    from cognir.parsing import parse as parse
    from cognir.parsing import parse_text as parse_text
    from cognir.pictures import describe_metamodel as describe_metamodel
    from cognir.pictures import draw as draw
    from cognir.pictures import explore as explore
    from cognir.pictures import picture as picture
    from cognir.ranking import evaluate as evaluate
    from cognir.ranking import rank as rank
    from cognir.rendering import ir as ir
    from cognir.rendering import sbt as sbt
    from cognir.result_table import results as results
    from cognir.running import prepare as prepare
    from cognir.running import run as run
    from cognir.splitting import split as split

# Each module is imported when one of its names is first used, so that a command starts quickly.
_EXPORTS = {
    "batches": "check",
    "comparing": "compare",
    "exporting": "export",
    "finding": "clone_report find_clones",
    "indexing": "build_index search",
    "inspection": "analyse call_graph describe_symbols symbols",
    "learning": "train",
    "metamodel.diagnostics": "CognirError",
    "metamodel.traversal": "rewrite walk",
    "metamodel.unit": "CompilationUnit",
    "metamodel.verify": "verify",
    "parsing": "parse parse_text",
    "pictures": "describe_metamodel draw explore picture",
    "ranking": "evaluate rank",
    "rendering": "ir sbt",
    "result_table": "results",
    "running": "prepare run",
    "splitting": "split",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}


def __dir__() -> list[str]:
    return sorted(_HOMES)


if not TYPE_CHECKING:
    __all__ = __dir__()

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]
