"""Names, literals, places, casts and the unary operators."""

from pycparser import c_ast

from cognir.frontends.c import conversions as c
from cognir.frontends.c import library, literals
from cognir.frontends.c.context import EXPRESSIONS, Body, Context, lowers, use
from cognir.frontends.c.declarators import (
    alignment_of,
    is_incomplete,
    library_symbol,
    library_syntax,
    type_of,
    type_or_type_of,
)
from cognir.frontends.c.jumps import label_address
from cognir.frontends.c.operations import assignable, is_place, step, test
from cognir.frontends.c.syntax import Node, Strings, Unparsed
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Convert, Expression, ExprStmt, Number, Sequence, Text
from cognir.metamodel.operators import combine
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import SymbolKind
from cognir.metamodel.traversal import walk
from cognir.metamodel.types import (
    ADDRESS,
    BOOL,
    CHAR,
    UNKNOWN,
    VOID,
    ArrayType,
    BitFieldType,
    FunctionType,
    PointerType,
    RecordType,
    Type,
    UnknownType,
    array_of,
)

_FUNCTION_NAMES = {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"}
_STEPS = {"++", "--", "p++", "p--"}


@lowers(EXPRESSIONS, c_ast.ID)
def _name(cx: Context, node: Node) -> Expression:
    name, span = node.name, node.coord
    symbol = cx.names.get(name) or cx.linked.get(name) or library_symbol(cx, name)
    if symbol:
        if symbol.kind is SymbolKind.CONSTANT:
            value: Expression = Number(span, symbol.type, cx.values[symbol])
            return nodes.Named(span, symbol.type, symbol, value)
        if symbol.kind is SymbolKind.TYPE:
            return cx.invalid(span, f"`{name}` is a type, not a value")
        return nodes.Ident(span, symbol.type, symbol)
    if name in _FUNCTION_NAMES:
        spelled = cx.routine.symbol.name.encode() if cx.routine else b""
        return Text(span, array_of(CHAR, len(spelled) + 1), spelled)
    if name in library.HEADER_OF_CONSTANT:
        value = cx.expression(library_syntax(name))
        for part in walk(value):
            part.span = span
        return value
    return use(span, cx.unresolved(span, name, SymbolKind.VARIABLE, f"`{name}` is not declared"))


@lowers(EXPRESSIONS, c_ast.Constant)
def _constant(cx: Context, node: Node) -> Expression:
    try:
        type, value = literals.constant(node.value)
    except ValueError as error:
        return cx.invalid(node.coord, str(error))
    if isinstance(type, UnknownType):
        return cx.unsupported(node.coord, "an imaginary number", type)
    return Number(node.coord, type, value)


@lowers(EXPRESSIONS, Strings)
def _strings(cx: Context, node: Strings) -> Expression:
    try:
        element, length, value = literals.string(node.parts)
    except ValueError as error:
        return cx.invalid(node.coord, str(error))
    return Text(node.coord, array_of(element, length + 1), value)


@lowers(EXPRESSIONS, Unparsed)
def _unparsed(cx: Context, node: Unparsed) -> Expression:
    return cx.opaque(node.coord)


@lowers(EXPRESSIONS, c_ast.Typename)
def _type_as_value(cx: Context, node: Node) -> Expression:
    cx.doubt(node.coord, "a type stands where a value should, as if in the use of a macro")
    return cx.opaque(node.coord)


@lowers(EXPRESSIONS, c_ast.ArrayRef)
def _index(cx: Context, node: Node) -> Expression:
    array, index = cx.expression(node.name), cx.expression(node.subscript)
    if isinstance(index.type, (ArrayType, PointerType)):
        array, index = index, array
    type = array.type
    if not isinstance(type, (ArrayType, PointerType, UnknownType)):
        if isinstance(index.type, UnknownType):
            return nodes.Index(node.coord, UNKNOWN, index, array)
        return cx.invalid(node.coord, f"{c.describe(type)} cannot be subscripted")
    if not isinstance(index.type, c.INTEGERS) and not isinstance(index.type, UnknownType):
        return cx.invalid(node.coord, f"a subscript cannot be {c.describe(index.type)}")
    if isinstance(type, ArrayType):
        return nodes.Index(node.coord, type.element, array, index)
    element = type.target if isinstance(type, PointerType) else UNKNOWN
    return nodes.Index(node.coord, element, array, index)


@lowers(EXPRESSIONS, c_ast.StructRef)
def _member(cx: Context, node: Node) -> Expression:
    if node.type == "->":
        record = _dereference(cx, node.name.coord, cx.value(node.name))
    else:
        record = cx.expression(node.name)
    return member(cx, node.coord, record, node.field)


def member(cx: Context, span: Span, record: Expression, field: Node) -> Expression:
    type, name = record.type, field.name
    path = cx.members.get(type, {}).get(name) if isinstance(type, RecordType) else None
    if not path:
        if isinstance(type, PointerType):
            return cx.invalid(span, f"a pointer has no member `{name}`; use `->`")
        problem = f"{c.describe(type)} has no member `{name}`"
        if isinstance(type, UnknownType):
            problem = ""
        elif not isinstance(type, RecordType):
            return cx.invalid(span, problem)
        elif is_incomplete(cx, type):
            problem = f"`{type.name}` is not defined, so its member `{name}` is unknown"
        path = [cx.unresolved(field.coord, name, SymbolKind.FIELD, problem)]
    for symbol in path:
        record = nodes.Member(span, symbol.type, record, symbol)
    return record


def _dereference(cx: Context, span: Span, pointer: Expression) -> Expression:
    if isinstance(pointer.type, (PointerType, UnknownType)):
        return c.pointee(span, pointer)
    return cx.invalid(span, f"{c.describe(pointer.type)} is not a pointer")


@lowers(EXPRESSIONS, c_ast.UnaryOp)
def _unary(cx: Context, node: Node) -> Expression:
    name, span = node.op, node.coord
    if name == "&":
        place = cx.expression(node.expr)
        is_literal = isinstance(place, Text) or isinstance(node.expr, c_ast.CompoundLiteral)
        if isinstance(place.type, BitFieldType) or not (is_place(place) or is_literal):
            return cx.invalid(span, "this has no address for `&` to take")
        return c.address_of(span, place)
    if name in _STEPS:
        return step(cx, node)
    if name == "!":
        return nodes.Unary(span, BOOL, name, test(cx, node.expr))
    if name == "&&":
        return label_address(cx, span, node.expr.name)
    if name in ("sizeof", "alignof"):
        return _measure(cx, node)
    operand = cx.value(node.expr)
    if name == "*":
        return _dereference(cx, span, operand)
    type = c.promote(operand.type)
    if name.startswith("__") or (isinstance(type, UnknownType) and type.size):
        return cx.unsupported(span, "complex or vector arithmetic")
    if not isinstance(type, (UnknownType, *(c.INTEGERS if name == "~" else c.NUMBERS))):
        return cx.invalid(span, f"`{name}` cannot take {c.describe(type)}")
    return c.converted(operand, type) if name == "+" else nodes.Unary(span, type, name, operand)


def local_type(cx: Context, node: Node) -> tuple[Type, Body]:
    """The type that an expression names or has, and the counts that it needs declared first."""
    outer, counts = cx.counts, list[nodes.Statement]()
    cx.counts = counts if cx.routine else None
    type = type_or_type_of(cx, node)
    cx.counts = outer
    return type, counts


def _measure(cx: Context, node: Node) -> Expression:
    span = node.coord
    type, counts = local_type(cx, node.expr)
    if type is not VOID and is_incomplete(cx, type):
        cx.doubt(span, f"{c.describe(type)} is not defined, so it has no size")
        return cx.opaque(span)
    if node.op == "alignof":
        return Number(span, c.ULONG, alignment_of(cx, type))
    size = _size(span, type)
    if size is None:
        return cx.unsupported(span, "the size of a type that is not known")
    return Sequence(span, c.ULONG, counts, size) if counts else size


def _size(span: Span, type: Type) -> Expression | None:
    if type.size or isinstance(type, RecordType):
        return Number(span, c.ULONG, type.size)
    if not isinstance(type, ArrayType):
        return None if isinstance(type, UnknownType) else Number(span, c.ULONG, 1)
    element = _size(span, type.element)
    if element is None or (type.length is None and not type.count):
        return None
    count = use(span, type.count) if type.count else Number(span, c.ULONG, type.length or 0)
    return combine(span, c.ULONG, "*", element, count)


@lowers(EXPRESSIONS, c_ast.Cast)
def _cast(cx: Context, node: Node) -> Expression:
    span = node.coord
    type, before = local_type(cx, node.to_type)
    if type is VOID:
        effects(cx, node.expr, before)
        return Sequence(span, VOID, before, None)
    value = cx.expression(node.expr)
    if not (isinstance(value.type, ArrayType) and isinstance(type, PointerType)):
        value = c.decay(value)
        if isinstance(type, RecordType) and type in cx.unions and value.type is not type:
            return nodes.Aggregate(span, type, [0], [value])
        value = assignable(cx, value, type)
    if type == ADDRESS and isinstance(value, Number) and value.value == 0:
        return Number(span, ADDRESS, 0)
    result = Convert(span, type, value)
    return Sequence(span, type, before, result) if before else result


@lowers(EXPRESSIONS, c_ast.ExprList)
def _comma(cx: Context, node: Node) -> Expression:
    body: Body = []
    for part in node.exprs[:-1]:
        effects(cx, part, body)
    value = cx.value(node.exprs[-1])
    return Sequence(node.coord, value.type, body, value)


def effects(cx: Context, node: Node, body: Body, span: Span | None = None) -> None:
    """Adds the statements for an expression whose value is not used."""
    kind = type(node)
    if kind is c_ast.ExprList:
        for part in node.exprs:
            effects(cx, part, body)
        return
    if kind is c_ast.UnaryOp and node.op in _STEPS:
        value = step(cx, node, is_used=False)
    else:
        value = EXPRESSIONS[kind](cx, node)
    is_unwrapped = kind is c_ast.Cast or kind is c_ast.Compound or kind is c_ast.FuncCall
    if is_unwrapped and isinstance(value, Sequence):
        body += value.body
        if not value.value:
            return
        value = value.value
    body.append(ExprStmt(span or value.span, value))


def is_same_type(left: Type, right: Type) -> bool:
    """Unlike equality, this tells `long` from `long long`, and `char` from `signed char`."""
    if isinstance(left, PointerType) and isinstance(right, PointerType):
        return is_same_type(left.target, right.target)
    if isinstance(left, ArrayType) and isinstance(right, ArrayType):
        lengths = {left.length, right.length} - {None}
        return len(lengths) < 2 and is_same_type(left.element, right.element)
    return left == right if isinstance(left, (FunctionType, UnknownType)) else left is right


@lowers(EXPRESSIONS, c_ast.GenericSelection)
def _generic(cx: Context, node: Node) -> Expression:
    subject = c.decayed(type_or_type_of(cx, node.expr))
    typed = [each for each in node.associations if each.type]
    # We keep no qualifiers, and a choice that has none is the likelier.
    typed.sort(key=lambda each: bool(each.type.quals or getattr(each.type.type, "quals", None)))
    chosen = [each.expr for each in typed if is_same_type(type_of(cx, each.type), subject)]
    chosen += [each.expr for each in node.associations if not each.type]
    if chosen:
        return cx.expression(chosen[0])
    cx.doubt(node.coord, f"this `_Generic` has no choice for {c.describe(subject)}")
    return cx.opaque(node.coord)
