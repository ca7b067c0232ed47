"""The learner's form: the IR without what only tells one language from the other.

These passes lose meaning, so their result does not run. In it, a C statement and its COBOL twin
are the same tree. Types are left on the nodes, but no longer describe them.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from cognir.analysis.learner.conversions import drop_conversions
from cognir.analysis.learner.formats import drop_formats
from cognir.analysis.learner.loops import unify_loops
from cognir.analysis.learner.operations import unify_operations
from cognir.analysis.learner.procedures import unify_procedures
from cognir.metamodel.headroom import headroom
from cognir.metamodel.nodes import Module
from cognir.metamodel.symbols import Scope, SymbolTable
from cognir.metamodel.unit import CompilationUnit

Pass = Callable[[Module, Scope], Module]
"""A pass leaves its input as it was, and adds the symbols that it makes to the scope."""

PASSES: tuple[Pass, ...] = (
    drop_conversions,
    unify_operations,
    drop_formats,
    unify_loops,
    unify_procedures,
)


@headroom()
def learner_form(unit: CompilationUnit, passes: Iterable[Pass] = PASSES) -> CompilationUnit:
    symbols = SymbolTable(unit.symbols.scopes.copy())
    scope = symbols.open("learner")
    ast = replace(unit.ast, included=[])
    for apply in passes:
        ast = apply(ast, scope)
    return replace(unit, symbols=symbols, ast=ast)
