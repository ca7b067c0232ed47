"""Each function and paragraph as a unit of its own."""

from collections.abc import Iterator
from dataclasses import replace

from cognir.analysis.control import is_executed
from cognir.analysis.learner.shapes import ident
from cognir.analysis.navigation import Routine
from cognir.metamodel import nodes
from cognir.metamodel.symbols import Symbol, SymbolKind
from cognir.metamodel.traversal import rewrite
from cognir.metamodel.types import VOID, FunctionType
from cognir.metamodel.unit import CompilationUnit


def routines_in(body: list[nodes.Statement]) -> Iterator[Routine]:
    """Those that do something, each without the paragraphs that it holds, so that none overlap."""
    for routine in body:
        if isinstance(routine, Routine):
            own = [item for item in routine.body if type(item) is not nodes.Paragraph]
            if any(type(item) is not nodes.Declare or is_executed(item) for item in own):
                yield routine if len(own) == len(routine.body) else replace(routine, body=own)
            yield from routines_in(routine.body)


def alone(unit: CompilationUnit, routine: Routine) -> CompilationUnit:
    entry = unit.ast.entry if unit.ast.entry is routine.symbol else None
    return replace(unit, ast=nodes.Module(routine.span, [routine], [], entry))


def as_function(routine: Routine) -> nodes.Function:
    """The routine as the learner's form has it: a function, which calls what it performs."""
    functions: dict[Symbol, Symbol] = {}

    def function_for(label: Symbol) -> Symbol:
        made = Symbol(label.span, label.name, SymbolKind.FUNCTION, FunctionType(0, VOID))
        return functions.setdefault(label, made)

    def call(node: nodes.Perform) -> nodes.Statement:
        callee = ident(node.span, function_for(node.first))
        return nodes.ExprStmt(node.span, nodes.Call(node.span, VOID, callee, []))

    if isinstance(routine, nodes.Paragraph):
        routine = nodes.Function(routine.span, function_for(routine.symbol), [], routine.body)
    return rewrite(routine, {nodes.Perform: call})
