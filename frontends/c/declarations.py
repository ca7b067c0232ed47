"""Variables, typedefs and functions, and the module that they make."""

from contextlib import suppress

from pycparser import c_ast

from cognir.frontends.c import conversions as c
from cognir.frontends.c import library
from cognir.frontends.c.constants import NotConstant, evaluate
from cognir.frontends.c.context import STATEMENTS, Body, Context, Routine, lowers
from cognir.frontends.c.declarators import (
    is_incomplete,
    library_symbol,
    name_span,
    parameter_type,
    realigned,
    type_of,
)
from cognir.frontends.c.initializers import first_value
from cognir.frontends.c.jumps import resolve_labels
from cognir.frontends.c.parser import Parser
from cognir.frontends.c.statements import lower_all
from cognir.frontends.c.syntax import Node
from cognir.metamodel.nodes import Aggregate, Convert, Declare, Expression, Function
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.types import INT, UNKNOWN, VOID, ArrayType, FunctionType, Type, array_of


def defined_by(parser: Parser, items: list[Node]) -> dict[str, Node]:
    """The declaration of each function that has a body, and the keyword of each tag that has."""
    functions = {item.decl.name: item.decl for item in items if isinstance(item, c_ast.FuncDef)}
    return parser.defined_tags | functions


def lower_file(cx: Context, items: list[Node], body: Body) -> None:
    """`body` has the nodes of what came before the items."""
    lower_all(cx, items, body)
    sources = cx.reporter.sources
    for statement in body:
        file = sources.file_at(statement.span[0])
        is_included = file is not sources.files[0] and file.path.lower().endswith(".h")
        (cx.module.included if is_included else cx.module.body).append(statement)
    for symbol in cx.linked.values():
        if symbol.origin is Origin.MISSING:
            cx.reporter.warning(symbol.span, f"the function `{symbol.name}` is not declared")
        elif isinstance(type := symbol.type, ArrayType) and type.length is None:
            is_tentative = symbol in cx.definitions and not cx.lenient
            symbol.type = array_of(type.element, 1) if is_tentative else type
    for symbol, definition in cx.definitions.items():
        if isinstance(definition, Declare) and isinstance(definition.value, Aggregate):
            symbol.type = definition.value.type  # only now, as `sizeof` omits a flexible array
    main = cx.linked.get("main")
    if main and isinstance(cx.definitions.get(main), Function):
        cx.module.entry = main


@lowers(STATEMENTS, c_ast.StaticAssert)
def _static_assert(cx: Context, node: Node, body: Body) -> None:
    if cx.integer(cx.value(node.cond), "the test of a static assertion") == 0:
        reason = f": {' '.join(node.message.parts)}" if hasattr(node.message, "parts") else ""
        cx.doubt(node.coord, f"this static assertion fails{reason}")


@lowers(STATEMENTS, c_ast.Decl)
def _declaration(cx: Context, node: Node, body: Body) -> None:
    name, storage = node.name, node.storage
    is_local = cx.block is not cx.file
    is_automatic = is_local and "static" not in storage and "extern" not in storage
    may_vary = is_automatic and not (node.init and isinstance(node.type, c_ast.ArrayDecl))
    outer, cx.counts = cx.counts, body if may_vary else None
    type = type_of(cx, node)
    cx.counts = outer
    if not name:
        return
    span = name_span(node)
    if "typedef" in storage:
        earlier = cx.local(name)
        if not earlier or earlier.kind is not SymbolKind.TYPE:
            cx.declare(Symbol(span, name, SymbolKind.TYPE, realigned(cx, type, node)))
    elif isinstance(type, FunctionType):
        _declare_function(cx, node, span, type)
    elif is_local and "extern" not in storage:
        kept = Storage.AUTOMATIC if is_automatic else Storage.STATIC
        _define(cx, node, cx.declare(Symbol(span, name, SymbolKind.VARIABLE, type, kept)), body)
    elif "extern" in storage and not node.init:
        if name in cx.linked or not _bind_library(cx, name, type):
            _link(cx, node, span, SymbolKind.VARIABLE, type)
    else:
        _define(cx, node, _link(cx, node, span, SymbolKind.VARIABLE, type), body)


def _bind_library(cx: Context, name: str, type: Type) -> bool:
    """Takes a declaration to be of the library's name, if it looks the same."""
    is_free = cx.leaves_to_library(name) and name not in library.TYPE_NAMES
    if not (own := is_free and library_symbol(cx, name)):
        return False
    if isinstance(type, FunctionType) and isinstance(own.type, FunctionType):
        agrees = len(type.parameters) == len(own.type.parameters) or (
            type.variadic and not type.parameters
        )
    else:
        agrees = isinstance(type, own.type.__class__) and type.size == own.type.size
    if agrees:
        cx.bind(name, own)
    return agrees


def _link(cx: Context, node: Node, span: Span, kind: SymbolKind, type: Type) -> Symbol:
    """The one symbol for every declaration of a file-level name."""
    name = node.name
    symbol = cx.linked.get(name)
    earlier = cx.local(name)
    if (symbol and symbol.kind is not kind) or (
        earlier and earlier is not symbol and earlier.origin is not Origin.LIBRARY
    ):
        cx.doubt(span, f"`{name}` is already declared as something else")
        symbol = None
    if not symbol:
        symbol = cx.linked[name] = cx.add(Symbol(span, name, kind, type, Storage.EXTERNAL), cx.file)
    elif symbol.origin is Origin.MISSING:
        symbol.origin, symbol.span, symbol.type = Origin.DECLARED, span, type
    elif _says_more(type, symbol.type) and not isinstance(cx.definitions.get(symbol), Function):
        symbol.type = type
    if "static" in node.storage:
        symbol.storage = Storage.STATIC
    cx.bind(name, symbol)
    return symbol


def _says_more(new: Type, old: Type) -> bool:
    if isinstance(new, FunctionType):
        return bool(new.parameters) or not new.variadic
    return not old.size


def _declare_function(cx: Context, node: Node, span: Span, type: FunctionType) -> None:
    if node.init:
        cx.reporter.error(span, f"the function `{node.name}` cannot have a first value")
    if "auto" in node.storage and cx.routine:
        cx.declare(Symbol(span, node.name, SymbolKind.FUNCTION, type, Storage.STATIC))
    elif "static" in node.storage or not _bind_library(cx, node.name, type):
        _link(cx, node, span, SymbolKind.FUNCTION, type)


def _define(cx: Context, node: Node, symbol: Symbol, body: Body) -> None:
    """Gives a variable its one `Declare`, which a later definition with a value fills in."""
    declare = cx.definitions.get(symbol)
    if not isinstance(declare, Declare):
        declare = Declare(node.coord, symbol)
        body.append(declare)
        if symbol.storage is not Storage.AUTOMATIC:
            cx.definitions[symbol], symbol.span = declare, name_span(node)
    if node.init:
        if declare.value:
            cx.reporter.error(node.coord, f"`{symbol.name}` already has a first value")
        declare.span, declare.value = node.coord, _initialize(cx, node, symbol)
    if is_incomplete(cx, symbol.type) and (cx.routine or symbol.type is VOID):
        cx.doubt(symbol.span, f"`{symbol.name}` is {c.describe(symbol.type)}, which has no size")


def _initialize(cx: Context, node: Node, symbol: Symbol) -> Expression:
    type = symbol.type
    value = first_value(cx, type, node.init)
    if isinstance(type, ArrayType):
        if type.length is None and isinstance(value.type, ArrayType):
            symbol.type = value.type
    elif type is UNKNOWN and getattr(node.type.type, "names", None) == ["__auto_type"]:
        symbol.type = c.type_in_c(value)
    elif "const" in node.quals and isinstance(type, c.INTEGERS):
        with suppress(NotConstant):
            cx.values[symbol] = int(evaluate(Convert(value.span, type, value), cx.values))
    return value


@lowers(STATEMENTS, c_ast.FuncDef)
def _function(cx: Context, node: Node, body: Body) -> None:
    declaration, outer = node.decl, cx.routine
    span, type = name_span(declaration), type_of(cx, declaration)
    assert isinstance(type, FunctionType)
    symbol = _function_symbol(cx, declaration, span, type)
    function = Function(node.coord, symbol, [], [])
    routine = cx.routine = Routine(symbol, cx.enter(symbol.name))
    counts, cx.counts = cx.counts, function.body
    function.parameters = _parameters(cx, node)
    cx.counts = counts
    if type.variadic and not type.parameters:
        if symbol.type == type:
            cx.unprototyped.add(symbol)
        type = FunctionType(0, type.result, tuple(each.type for each in function.parameters), True)
    symbol.span, symbol.type = span, type
    lower_all(cx, node.body.block_items, function.body)
    resolve_labels(cx, routine, function)
    cx.leave()
    cx.routine = outer
    cx.definitions[symbol] = function
    if outer:
        outer.nested += [*routine.nested, function]
    else:
        body += [*routine.nested, function]


def _function_symbol(cx: Context, declaration: Node, span: Span, type: FunctionType) -> Symbol:
    name = declaration.name
    if not cx.routine:
        symbol = _link(cx, declaration, span, SymbolKind.FUNCTION, type)
    elif (earlier := cx.local(name)) and earlier.kind is SymbolKind.FUNCTION:
        symbol = earlier
    else:
        return cx.declare(Symbol(span, name, SymbolKind.FUNCTION, type, Storage.STATIC))
    if symbol in cx.definitions or symbol.origin is Origin.LIBRARY:
        cx.doubt(span, f"the function `{name}` is already defined")
        symbol = cx.add(Symbol(span, name, SymbolKind.FUNCTION, type, Storage.STATIC))
    return symbol


def _parameters(cx: Context, definition: Node) -> list[Symbol]:
    listed = definition.decl.type.args
    old_style = {each.name: each for each in definition.param_decls if isinstance(each, c_ast.Decl)}
    old_style.pop(None, None)  # as in `struct s;`, which declares no parameter
    parameters = []
    for node in listed.params if listed else ():
        if isinstance(node, c_ast.EllipsisParam):
            continue
        node = old_style.pop(node.name, node) if isinstance(node, c_ast.ID) else node
        type: Type
        if isinstance(node, c_ast.ID):
            type, span = INT, node.coord
        else:
            type, span = parameter_type(cx, node), name_span(node)
        if type is not VOID:
            symbol = Symbol(span, node.name or "", SymbolKind.VARIABLE, type, Storage.AUTOMATIC)
            parameters.append(cx.declare(symbol) if node.name else cx.add(symbol))
    for node in old_style.values():
        cx.doubt(node.coord, f"`{node.name}` is not a parameter of this function")
    return parameters
