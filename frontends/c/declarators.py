"""From specifiers and declarators to types, and from the library's names to symbols."""

from copy import copy
from dataclasses import replace
from functools import cache

from pycparser import c_ast

from cognir.frontends.c import conversions as c
from cognir.frontends.c import library
from cognir.frontends.c.constants import integer_or_none
from cognir.frontends.c.context import SPECIFIERS, Context, lowers
from cognir.frontends.c.macros import Expander
from cognir.frontends.c.parser import Parser
from cognir.frontends.c.syntax import Ambience, Node
from cognir.frontends.c.tokens import tokenize
from cognir.frontends.options import Options
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel import types
from cognir.metamodel.nodes import Declare
from cognir.metamodel.source import SourceMap, Span
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.types import (
    INT,
    UNKNOWN,
    VOID,
    ArrayType,
    FunctionType,
    IntType,
    PointerType,
    RecordType,
    Type,
    UnknownType,
    array_of,
    pointer_to,
)

_SPELLINGS: list[tuple[str, Type]] = [
    ("void", VOID),
    ("_Bool", types.BOOL),
    ("char", types.CHAR),
    ("signed char", c.SCHAR),
    ("unsigned char", c.UCHAR),
    ("float", types.FLOAT),
    ("double", types.DOUBLE),
    ("long double", c.LONG_DOUBLE),
    ("__int128", c.INT128),
    ("signed __int128", c.INT128),
    ("unsigned __int128", c.UINT128),
    ("__auto_type", UNKNOWN),
    *(
        (f"{sign} {size} {word}", unsigned if sign == "unsigned" else signed)
        for size, signed, unsigned in [
            ("short", c.SHORT, c.USHORT),
            ("", INT, c.UINT),
            ("long", types.LONG, c.ULONG),
            ("long long", c.LLONG, c.ULLONG),
        ]
        for sign in ("", "signed", "unsigned")
        for word in ("", "int")
    ),
]
_BASIC = {tuple(sorted(spelling.split())): type for spelling, type in _SPELLINGS}
_STANDARD_WORDS = {
    **dict.fromkeys(["__signed", "__signed__"], "signed"),
    **dict.fromkeys(["__complex", "__complex__"], "_Complex"),
}
_SIZE_OF_MODE = {"QI": 1, "byte": 1, "HI": 2, "SI": 4, "DI": 8, "word": 8, "pointer": 8, "TI": 16}
_BIGGEST_ALIGNMENT = 16
_BIGGEST_OBJECT = 2**63 - 1


def type_of(cx: Context, declarator: Node) -> Type:
    """The type of a `Decl`, a `Typename` or a bare declarator."""
    layers = []
    node = declarator
    while not isinstance(node, c_ast.TypeDecl):
        layers.append(node)
        node = node.type
    type = _specified(cx, node.type)
    for layer in reversed(layers):
        if isinstance(layer, c_ast.PtrDecl):
            type = pointer_to(type)
        elif isinstance(layer, c_ast.ArrayDecl):
            type = _array(cx, type, layer.dim)
        elif isinstance(layer, c_ast.FuncDecl):
            type = _function(cx, type, layer)
        elif layer.attributes:
            type = _resized(cx, type, layer.attributes)
    if len(layers) > 1 and _depth(cx, type) > (limit := cx.options.max_nesting):
        problem = f"this type is nested more than {limit} deep (--max-nesting)"
        raise LimitExceeded(declarator.coord or node.type.coord, problem)
    return type


def _depth(cx: Context, type: Type) -> int:
    depth = 0
    while isinstance(type, (ArrayType, PointerType)):
        depth, type = depth + 1, type.element if isinstance(type, ArrayType) else type.target
    if not isinstance(type, FunctionType):
        return depth
    if id(type) not in cx.depths:
        parts = [_depth(cx, part) for part in (type.result, *type.parameters)]
        cx.depths[id(type)] = type, 1 + max(parts)
    return depth + cx.depths[id(type)][1]


def name_span(declaration: Node) -> Span:
    node = declaration
    while not isinstance(node, c_ast.TypeDecl):
        node = node.type
    span: Span = node.coord or declaration.coord
    return span


def parameter_type(cx: Context, parameter: Node) -> Type:
    """The length of an array parameter means nothing, so it is not lowered."""
    if isinstance(parameter.type, c_ast.ArrayDecl):
        return pointer_to(type_of(cx, parameter.type.type))
    return c.decayed(type_of(cx, parameter))


def is_incomplete(cx: Context, type: Type) -> bool:
    return type is VOID or (isinstance(type, RecordType) and type not in cx.members)


def alignment_of(cx: Context, type: Type) -> int:
    if id(type) in cx.alignments:
        return cx.alignments[id(type)][1]
    if isinstance(type, ArrayType):
        return alignment_of(cx, type.element)
    if isinstance(type, RecordType):
        return type.alignment
    return 1 if isinstance(type, FunctionType) else min(type.size or 1, _BIGGEST_ALIGNMENT)


def realigned(cx: Context, type: Type, typedef: Node) -> Type:
    """An equal type that has the alignment, if any, that a typedef demands."""
    if isinstance(type, RecordType) or not (demanded := demanded_alignment(cx, typedef.attributes)):
        return type
    return _with_alignment(cx, copy(type), demanded)


def _with_alignment(cx: Context, type: Type, alignment: int) -> Type:
    cx.alignments[id(type)] = type, alignment
    return type


def _specified(cx: Context, node: Node) -> Type:
    is_named = isinstance(node, c_ast.IdentifierType)
    if is_named and (basic := _BASIC.get(tuple(sorted(node.names)))):
        return basic
    # The declarators of one declaration share its specifier, which must be lowered only once.
    if node not in cx.specified:
        cx.specified[node] = SPECIFIERS[type(node)](cx, node)
    return cx.specified[node]


@lowers(SPECIFIERS, c_ast.TypeOf)
def _typeof(cx: Context, node: Node) -> Type:
    return type_or_type_of(cx, node.expr)


def type_or_type_of(cx: Context, node: Node) -> Type:
    if isinstance(node, c_ast.Typename):
        return type_of(cx, node)
    type = c.type_in_c(cx.expression(node))
    return c.promote(type) if isinstance(type, types.BitFieldType) else type


@lowers(SPECIFIERS, c_ast.IdentifierType)
def _named(cx: Context, node: Node) -> Type:
    name, *others = words = sorted(_STANDARD_WORDS.get(word, word) for word in node.names)
    if basic := _BASIC.get(tuple(words)):
        return basic
    if "_Complex" in words:
        words.remove("_Complex")
        part = _BASIC.get(tuple(words or ["double"]), types.DOUBLE)
        return _with_alignment(cx, UnknownType(2 * part.size), part.size or 1)
    if others:
        cx.doubt(node.coord, f"`{' '.join(node.names)}` is not a type")
        return UNKNOWN
    symbol = cx.names.get(name) or library_symbol(cx, name)
    if not symbol or symbol.kind is not SymbolKind.TYPE:
        symbol = cx.unresolved(node.coord, name, SymbolKind.TYPE, f"unknown type name `{name}`")
    return symbol.type


def _array(cx: Context, element: Type, dimension: Node) -> Type:
    if dimension is None:
        return array_of(element, None)
    if is_incomplete(cx, element) or isinstance(element, FunctionType):
        cx.doubt(dimension.coord, f"an array cannot hold {c.describe(element)}, which has no size")
    value = cx.value(dimension)
    length = integer_or_none(value)
    if length is None and cx.counts is not None and isinstance(value.type, c.INTEGERS):
        count = cx.temporary(value.span, types.LONG, "count")
        cx.counts.append(Declare(value.span, count, value))
        return array_of(element, None, count=count)
    if length is None and cx.block.name != "(prototype)":
        length = cx.integer(value, "the length of this array")
    if length is not None and not 0 <= length * (element.size or 1) <= _BIGGEST_OBJECT:
        problem = "negative" if length < 0 else "too large"
        cx.doubt(value.span, f"the length of this array is {problem}")
        length = None
    return array_of(element, length)


def _function(cx: Context, result: Type, node: Node) -> Type:
    """A function with no prototype takes any arguments."""
    listed = node.args.params if node.args else []
    if not listed or isinstance(listed[0], c_ast.ID):
        return FunctionType(0, result, (), variadic=True)
    block, counts, cx.counts = cx.enter("(prototype)"), cx.counts, None
    block.scope = cx.scope(block.outer or cx.file)
    parameters = []
    for parameter in listed:
        if not isinstance(parameter, c_ast.EllipsisParam):
            parameters.append(parameter_type(cx, parameter))
            if name := parameter.name:
                cx.bind(name, Symbol(parameter.coord, name, SymbolKind.VARIABLE, parameters[-1]))
    cx.leave()
    cx.counts = counts
    variadic = len(parameters) < len(listed)
    return FunctionType(0, result, () if parameters == [VOID] else tuple(parameters), variadic)


def _resized(cx: Context, type: Type, attributes: list[Node]) -> Type:
    """As in gcc, the vector is what a function returns, a pointer leads to or an array holds."""
    if any(attribute.name == "vector_size" for attribute in attributes):
        if isinstance(type, FunctionType):
            return replace(type, result=_resized(cx, type.result, attributes))
        if isinstance(type, PointerType):
            return pointer_to(_resized(cx, type.target, attributes))
        if isinstance(type, ArrayType):
            return array_of(_resized(cx, type.element, attributes), type.length, count=type.count)
    for attribute in attributes:
        argument = attribute.arguments
        if attribute.name == "vector_size" and argument:
            type = UnknownType(max(0, cx.integer(cx.value(argument), "a vector's size") or 0))
        elif (
            attribute.name == "mode"
            and isinstance(argument, c_ast.ID)
            and isinstance(type, IntType)
        ):
            type = IntType(_SIZE_OF_MODE.get(argument.name.strip("_"), type.size), type.signed)
    return type


def demanded_alignment(
    cx: Context, attributes: list[Node], specifiers: list[Node] | None = None
) -> int:
    """The alignment that `aligned` and `_Alignas` ask for, or 0."""
    demands = [attribute.arguments for attribute in attributes if attribute.name == "aligned"]
    most = 0
    for demand in demands + [specifier.alignment for specifier in specifiers or ()]:
        if demand is None:
            most = max(most, _BIGGEST_ALIGNMENT)
        elif isinstance(demand, c_ast.Typename):
            most = max(most, alignment_of(cx, type_of(cx, demand)))
        else:
            most = max(most, cx.integer(cx.value(demand), "an alignment") or 0)
    return most


def library_symbol(cx: Context, name: str) -> Symbol | None:
    """The library's function, variable, typedef or tag, which joins the unit on its first use."""
    if name in cx.library_names or name not in library.DECLARATIONS:
        return cx.library_names.get(name)
    outside = cx.names, cx.block, cx.defined
    cx.names, cx.block, cx.defined = cx.library_names, cx.library, {}
    type = type_of(cx, library_syntax(name))
    if name not in cx.library_names:
        if name in library.TYPE_NAMES:
            kind, storage = SymbolKind.TYPE, Storage.NONE
        else:
            kind = SymbolKind.FUNCTION if isinstance(type, FunctionType) else SymbolKind.VARIABLE
            storage = Storage.EXTERNAL
        cx.declare(Symbol((0, 0), name, kind, type, storage, Origin.LIBRARY))
    cx.names, cx.block, cx.defined = outside
    return cx.library_names[name]


@cache
def library_syntax(name: str) -> Node:
    """The type of one of the library's names, or the value of one of its constants."""
    reporter, options = Reporter(SourceMap()), Options()
    reporter.sources.add(name, "")
    header = library.HEADER_OF_CONSTANT.get(name)
    tokens = tokenize(name if header else library.DECLARATIONS[name])
    if header:
        tokens = Expander(library.macros_of(header), reporter, options).expand(tokens)
    for token in tokens:
        token.start = token.end = 0
    parser = Parser(tokens, reporter, options, Ambience(), 0)
    return parser.parse_condition() if header else parser.parse_type()
