"""Calls: of a known function, through a pointer, or by a name in a text."""

from typing import TYPE_CHECKING, Any

from cognir.interpreter.outcome import Fault
from cognir.interpreter.routines import coercion, passed_type
from cognir.interpreter.thunks import Thunk, evaluator
from cognir.metamodel import nodes
from cognir.metamodel.symbols import SymbolKind
from cognir.metamodel.types import ArrayType, FunctionType, PointerType, VoidType

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler
    from cognir.interpreter.linker import Target


def call(compiler: "Compiler", node: nodes.Call, *, used: bool = True) -> Thunk:
    compiler.calls_compiled += 1
    compiler.weigh(2)
    callee, linker = node.callee, compiler.linker
    if type(callee) is nodes.Ident and callee.symbol.kind is SymbolKind.FUNCTION:
        target = linker.target(callee.symbol)
        run = _direct(compiler, node, target)
        is_expected = target.result == node.type
    else:
        run, is_expected = _indirect(compiler, node), False
    if not used or isinstance(node.type, VoidType):
        return run
    coerce = coercion(node.type)

    def with_value() -> Any:
        if (result := run()) is None:
            raise Fault("the function ended without returning the value that is used here")
        return result if is_expected else coerce(result)

    return with_value


def argument(compiler: "Compiler", node: nodes.Expression) -> Thunk:
    """An argument in its own type."""
    return compiler.number(node) if isinstance(node.type, ArrayType) else compiler.value(node)


def _direct(compiler: "Compiler", node: nodes.Call, target: "Target") -> Thunk:
    types = [passed_type(parameter) for parameter in target.parameters]
    arguments = [compiler.converted(*pair) for pair in zip(node.arguments, types, strict=False)]
    arguments += [argument(compiler, further) for further in node.arguments[len(types) :]]
    run, values = target.callee, evaluator(arguments)
    return lambda: run(values())


def _indirect(compiler: "Compiler", node: nodes.Call) -> Thunk:
    values, linker = evaluator([argument(compiler, a) for a in node.arguments]), compiler.linker
    if isinstance(node.callee.type, PointerType | FunctionType):
        address = compiler.value(node.callee)
        return lambda: linker.at(address()).call_with_any(values())
    name = program_name(compiler, node.callee)
    return lambda: linker.named(name()).call_with_any(values())


def program_name(compiler: "Compiler", node: nodes.Expression) -> Thunk:
    if type(node) is nodes.Ident and node.symbol.kind is SymbolKind.FUNCTION:
        return lambda: node.symbol.name
    compiler.linker.link_everything()
    text = compiler.text(node)
    return lambda: text().decode("utf-8", "surrogateescape").strip(" \0")
