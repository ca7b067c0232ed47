"""Calls: of the program's functions, of the library's, and of gcc's built-ins."""

from collections.abc import Callable

from pycparser import c_ast

from cognir.frontends.c import conversions as c
from cognir.frontends.c.constants import integer_or_none
from cognir.frontends.c.context import EXPRESSIONS, Context, lowers, use
from cognir.frontends.c.declarators import library_symbol, type_of, type_or_type_of
from cognir.frontends.c.expressions import is_same_type, member
from cognir.frontends.c.operations import assignable
from cognir.frontends.c.syntax import Node
from cognir.metamodel import nodes
from cognir.metamodel.intrinsics.library import LIBRARY
from cognir.metamodel.nodes import Access, Expression, Ident, Intrinsic, Number, Operand
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.types import (
    ADDRESS,
    INT,
    UNKNOWN,
    VOID,
    ArrayType,
    FunctionType,
    PointerType,
    UnknownType,
    pointer_to,
)

_BUILTIN = "__builtin_"
_UNKNOWABLE = FunctionType(0, UNKNOWN, (), variadic=True)


@lowers(EXPRESSIONS, c_ast.FuncCall)
def _call(cx: Context, node: Node) -> Expression:
    span, arguments = node.coord, node.args
    if isinstance(node.name, c_ast.ID) and (name := node.name.name) not in cx.names:
        if special := _SPECIAL_FORMS.get(name):
            rule, arity = special
            if len(arguments) != arity:
                return cx.invalid(span, f"`{name}` takes {arity} arguments")
            return rule(cx, span, arguments)
        callee: Expression = use(node.name.coord, _undeclared(cx, node.name.coord, name))
    else:
        callee = cx.expression(node.name)
        if isinstance(callee, nodes.Deref) and isinstance(callee.type, FunctionType):
            callee = callee.pointer
    type = callee.type.target if isinstance(callee.type, PointerType) else callee.type
    if isinstance(type, UnknownType):
        type = _UNKNOWABLE
    if not isinstance(type, FunctionType):
        return cx.invalid(span, f"{c.describe(callee.type)} cannot be called")
    symbol = callee.symbol if isinstance(callee, Ident) else None
    if len(arguments) != len(type.parameters):
        _check_count(cx, span, symbol, type, len(arguments))
    if symbol and symbol.origin is Origin.LIBRARY and symbol.name in LIBRARY:
        return _intrinsic(cx, span, symbol.name, type, arguments)
    values = [cx.value(argument) for argument in arguments]
    if symbol not in cx.unprototyped:
        for at, parameter in enumerate(type.parameters[: len(values)]):
            values[at] = assignable(cx, values[at], parameter)
    return nodes.Call(span, type.result, callee, values)


def _undeclared(cx: Context, span: Span, name: str) -> Symbol:
    """The library's function, or one that is declared by this call."""
    symbol = cx.linked.get(name)
    if not symbol and name not in cx.defined:
        symbol = library_symbol(cx, name) or library_symbol(cx, name.removeprefix(_BUILTIN))
    if symbol:
        return symbol
    # It is likelier that a missing header declares it than that it returns `int`.
    if cx.lenient and name in cx.defined:
        result = type_of(cx, cx.defined[name].type.type)
    else:
        result = UNKNOWN if cx.lenient or name.startswith("__") else INT
    type = FunctionType(0, result, (), variadic=True)
    symbol = Symbol(span, name, SymbolKind.FUNCTION, type, Storage.EXTERNAL, Origin.MISSING)
    cx.linked[name] = cx.add(symbol, cx.file)
    return symbol


def _check_count(
    cx: Context, span: Span, symbol: Symbol | None, type: FunctionType, given: int
) -> None:
    wanted = len(type.parameters)
    if (given > wanted and type.variadic) or symbol in cx.unprototyped:
        return
    # gcc takes any arguments for a function whose header is not included.
    is_library = symbol and symbol.origin is Origin.LIBRARY
    callee = f"`{symbol.name}`" if symbol else "this function"
    problem = f"{callee} takes {wanted} argument{'s' * (wanted != 1)}, and is given {given}"
    (cx.reporter.warning if is_library else cx.reporter.error)(span, problem)


def _intrinsic(
    cx: Context, span: Span, name: str, type: FunctionType, arguments: list[Node]
) -> Expression:
    signature, parameters = LIBRARY[name], type.parameters
    operands = []
    for at, argument in enumerate(arguments):
        role = signature.role_at(at)
        access = signature.access[role]
        if access is not Access.READ:
            value = _place_at(cx.expression(argument))
        else:
            value = cx.value(argument)
            if at < len(parameters) and isinstance(parameters[at], c.NUMBERS):
                value = c.converted(value, parameters[at])
        operands.append(Operand(argument.coord, role, access, value))
    return Intrinsic(span, type.result, name, operands)


def _place_at(pointer: Expression) -> Expression:
    if isinstance(pointer.type, ArrayType):
        return pointer
    if not isinstance(pointer.type, (PointerType, UnknownType)):
        pointer = nodes.Convert(pointer.span, ADDRESS, c.decay(pointer))
    return c.pointee(pointer.span, pointer)


def _va_start(cx: Context, span: Span, arguments: list[Node]) -> Expression:
    operands = LIBRARY["va_start"].positional([cx.expression(arguments[0])])
    return Intrinsic(span, VOID, "va_start", operands)


def _va_arg(cx: Context, span: Span, arguments: list[Node]) -> Expression:
    operands = LIBRARY["va_arg"].positional([cx.expression(arguments[0])])
    return Intrinsic(span, type_or_type_of(cx, arguments[1]), "va_arg", operands)


def _va_end(cx: Context, span: Span, arguments: list[Node]) -> Expression:
    return nodes.Sequence(span, VOID, [], None)


def _va_copy(cx: Context, span: Span, arguments: list[Node]) -> Expression:
    return cx.expression(c_ast.Assignment("=", *arguments, span))


def _first(cx: Context, span: Span, arguments: list[Node]) -> Expression:
    return cx.value(arguments[0])


def _is_constant(cx: Context, span: Span, arguments: list[Node]) -> Expression:
    return Number(span, INT, int(integer_or_none(cx.value(arguments[0])) is not None))


def _are_compatible(cx: Context, span: Span, arguments: list[Node]) -> Expression:
    left, right = (type_or_type_of(cx, argument) for argument in arguments)
    return Number(span, INT, int(is_same_type(left, right)))


def _choose(cx: Context, span: Span, arguments: list[Node]) -> Expression:
    holds = cx.integer(cx.value(arguments[0]), "the test of `__builtin_choose_expr`")
    return cx.expression(arguments[1 if holds else 2])


def _offset(cx: Context, span: Span, arguments: list[Node]) -> Expression:
    def designated(node: Node) -> Expression:
        if isinstance(node, c_ast.ID):
            type = type_or_type_of(cx, arguments[0])
            return member(
                cx, span, nodes.Deref(span, type, Number(span, pointer_to(type), 0)), node
            )
        if isinstance(node, c_ast.StructRef):
            return member(cx, span, designated(node.name), node.field)
        if not isinstance(node, c_ast.ArrayRef):
            return cx.invalid(node.coord, "`offsetof` needs the name of a member")
        array = designated(node.name)
        element = array.type.element if isinstance(array.type, ArrayType) else UNKNOWN
        return nodes.Index(span, element, array, cx.value(node.subscript))

    place = designated(arguments[1])
    if isinstance(place.type, UnknownType):
        return cx.unsupported(span, "the offset of a member that is not known")
    address = nodes.Convert(span, c.ULONG, c.address_of(span, place))
    offset = integer_or_none(address)
    return address if offset is None else Number(span, c.ULONG, offset)


_Form = tuple[Callable[[Context, Span, list[Node]], Expression], int]
_MACROS_OF_HEADERS: dict[str, _Form] = {
    "va_start": (_va_start, 2),
    "va_arg": (_va_arg, 2),
    "va_end": (_va_end, 1),
    "va_copy": (_va_copy, 2),
    "offsetof": (_offset, 2),
}
_SPECIAL_FORMS: dict[str, _Form] = {
    **_MACROS_OF_HEADERS,
    **{_BUILTIN + name: form for name, form in _MACROS_OF_HEADERS.items()},
    "__builtin_expect": (_first, 2),
    "__builtin_assume_aligned": (_first, 2),
    "__builtin_constant_p": (_is_constant, 1),
    "__builtin_types_compatible_p": (_are_compatible, 2),
    "__builtin_choose_expr": (_choose, 3),
}
