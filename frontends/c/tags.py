"""Structures, unions and enumerations."""

from pycparser import c_ast

from cognir.frontends.c import conversions as c
from cognir.frontends.c.context import SPECIFIERS, Context, lowers
from cognir.frontends.c.declarators import (
    alignment_of,
    demanded_alignment,
    is_incomplete,
    library_symbol,
    name_span,
    type_of,
)
from cognir.frontends.c.layout import Slot, lay_out
from cognir.frontends.c.syntax import Node
from cognir.metamodel import types
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Symbol, SymbolKind
from cognir.metamodel.types import (
    INT,
    UNKNOWN,
    FunctionType,
    IntType,
    RecordType,
    Type,
    UnknownType,
)

_ENUM_TYPES = [c.UCHAR, c.SCHAR, c.USHORT, c.SHORT, c.UINT, INT, c.ULONG, types.LONG]


def _is_packed(attributes: list[Node] | None) -> bool:
    return any(attribute.name == "packed" for attribute in attributes or ())


def _tag(cx: Context, span: Span, name: str, type: Type) -> Symbol:
    symbol = cx.add(Symbol(span, name, SymbolKind.TYPE, type))
    cx.bind(name, symbol)
    return symbol


@lowers(SPECIFIERS, c_ast.Struct, c_ast.Union)
def _record(cx: Context, node: Node) -> Type:
    keyword = "union" if isinstance(node, c_ast.Union) else "struct"
    name = f"{keyword} {node.name}" if node.name else keyword
    if node.decls is None:
        tag = cx.names.get(name)
        if not tag and cx.leaves_to_library(name):
            tag = library_symbol(cx, name)
        return (tag or _tag(cx, node.coord, name, RecordType(0, name, []))).type
    tag = cx.local(name)
    if tag and tag.type in cx.members:
        cx.reporter.error(node.coord, f"`{name}` is already defined in this scope")
    if tag and isinstance(tag.type, RecordType) and tag.type not in cx.members:
        record = tag.type
    else:
        record = RecordType(0, name, [])
        if node.name:
            _tag(cx, node.coord, name, record)
    counts, cx.counts = cx.counts, None
    slots = [slot for member in node.decls if (slot := _slot(cx, member, node))]
    cx.counts = counts
    if record in cx.members:
        cx.reporter.error(node.coord, f"`{name}` is defined inside itself")
        return record
    truths = [slot.field for slot in slots if slot.field.type is types.BOOL]
    cap = next((each.arguments for each in node.attributes if each.name == "pack"), 0)
    lay_out(record, slots, keyword == "union", demanded_alignment(cx, node.attributes), cap)
    cx.truth_bits |= {id(field.type): field for field in truths if field.type is not types.BOOL}
    _enter_members(cx, record)
    if keyword == "union":
        cx.unions.add(record)
    return record


def _slot(cx: Context, member: Node, record: Node) -> Slot | None:
    if isinstance(member, c_ast.StaticAssert):
        cx.statement(member, [])
        return None
    type, span, width = type_of(cx, member), name_span(member), None
    if member.bitsize:
        width = cx.integer(cx.value(member.bitsize), "the width of a bit-field")
        if isinstance(type, UnknownType):
            width = None
        elif not isinstance(type, c.INTEGERS) or not 0 <= (width or 0) <= 8 * type.size:
            cx.reporter.error(span, "a bit-field needs an integer type that can hold its width")
            width = None
    elif not member.name and not (isinstance(type, RecordType) and " " not in type.name):
        return None
    if is_incomplete(cx, type) or isinstance(type, FunctionType):
        which = f"the member `{member.name}`" if member.name else "this member"
        cx.doubt(span, f"{which} is {c.describe(type)}, which has no size")
        type = UNKNOWN
    field = Symbol(span, member.name or "", SymbolKind.FIELD, type)
    demanded = demanded_alignment(cx, member.attributes, member.align)
    packed = _is_packed(record.attributes) or _is_packed(member.attributes)
    return Slot(field, alignment_of(cx, type), demanded, packed, width)


def _enter_members(cx: Context, record: RecordType) -> None:
    """Gives each member's name its path, which leads through any anonymous members."""
    cx.enter(record.name)
    paths: dict[str, list[Symbol]] = {}
    for field in record.fields:
        cx.add(field)
        if field.name in paths:
            cx.reporter.error(field.span, f"`{field.name}` is already a member of `{record.name}`")
        if field.name:
            paths[field.name] = [field]
        else:
            paths |= {name: [field, *path] for name, path in cx.members.get(field.type, {}).items()}
    cx.leave()
    cx.members[record] = paths


@lowers(SPECIFIERS, c_ast.Enum)
def _enum(cx: Context, node: Node) -> Type:
    name = f"enum {node.name}"
    if not node.values:
        return cx.names[name].type if name in cx.names else c.UINT
    values, following = [], 0
    for item in node.values.enumerators:
        given = item.value and cx.integer(cx.value(item.value), "the value of an enumerator")
        values.append(following if given is None else given)
        following = values[-1] + 1
        own = _narrowest([INT, c.UINT, types.LONG, c.ULONG], values[-1:])
        cx.values[cx.declare(Symbol(item.coord, item.name, SymbolKind.CONSTANT, own))] = values[-1]
    if node.underlying_type:
        type = type_of(cx, node.underlying_type)
    else:
        type = _narrowest(_ENUM_TYPES[0 if _is_packed(node.attributes) else 4 :], values)
    if node.name:
        _tag(cx, node.coord, name, type)
    return type


def _narrowest(candidates: list[IntType], values: list[int]) -> IntType:
    extremes = min(values), max(values)
    fitting = (type for type in candidates if all(c.wrap(v, type) == v for v in extremes))
    return next(fitting, candidates[-1])
