"""C's rules for types on x86-64: promotions, the usual conversions and decay."""

from decimal import Decimal
from itertools import islice

from cognir.metamodel.nodes import (
    AddressOf,
    Binary,
    Call,
    Chain,
    Convert,
    Deref,
    Expression,
    Ident,
    Intrinsic,
    Number,
    Opaque,
    Sequence,
    Unary,
)
from cognir.metamodel.source import Span
from cognir.metamodel.traversal import walk
from cognir.metamodel.types import (
    BOOL,
    CHAR,
    INT,
    LONG,
    UNKNOWN,
    ArrayType,
    BitFieldType,
    BoolType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    RecordType,
    Type,
    pointer_to,
)

# `long long` equals `long`, and `signed char` equals `char`. `_Generic` tells them by identity.
SCHAR, UCHAR = IntType(1, signed=True), IntType(1, signed=False)
SHORT, USHORT = IntType(2, signed=True), IntType(2, signed=False)
UINT, ULONG = IntType(4, signed=False), IntType(8, signed=False)
LLONG, ULLONG = IntType(8, signed=True), IntType(8, signed=False)
INT128, UINT128 = IntType(16, signed=True), IntType(16, signed=False)
LONG_DOUBLE = FloatType(16)

INTEGERS = (IntType, BoolType, BitFieldType)
NUMBERS = (*INTEGERS, FloatType)
SCALARS = (*NUMBERS, PointerType)
AGGREGATES = (ArrayType, RecordType)

_MOST_NODES_REPEATED = 100


def promote(type: Type) -> Type:
    if isinstance(type, IntType):
        return type if type.size >= INT.size else INT
    if isinstance(type, BitFieldType) and type.width >= 32:
        return (UINT, INT)[type.signed] if type.width == 32 else (ULONG, LONG)[type.signed]
    return INT if isinstance(type, INTEGERS) else type


def common(left: Type, right: Type) -> Type:
    """The type that the usual arithmetic conversions bring two numbers to."""
    left, right = promote(left), promote(right)
    if left is right:
        return left
    if isinstance(left, IntType) and isinstance(right, IntType):
        if left.size == right.size:
            signed = left.signed and right.signed
            if any(type is LLONG or type is ULLONG for type in (left, right)):
                return LLONG if signed else ULLONG
            return left if left.signed == signed else right
    elif isinstance(left, IntType) or isinstance(right, IntType):
        return right if isinstance(left, IntType) else left
    return left if left.size > right.size else right


def is_signed(type: Type) -> bool:
    return isinstance(type, (IntType, BitFieldType)) and type.signed


def wrap(value: int, type: Type) -> int:
    """What an integer or a pointer of this type holds once it is given the value."""
    if isinstance(type, BoolType):
        return int(value != 0)
    modulus = 1 << (type.width if isinstance(type, BitFieldType) else 8 * type.size)
    value %= modulus
    return value - modulus if 2 * value >= modulus and is_signed(type) else value


def type_in_c(value: Expression) -> Type:
    """The type that `sizeof` sees. The IR has narrower ones for characters and truth values."""
    if isinstance(value, Sequence) and value.value:
        return type_in_c(value.value)
    if isinstance(value, Number) and value.type is CHAR:
        return INT
    is_test = isinstance(value, (Unary, Chain)) or (
        isinstance(value, Binary) and value.operator != "="
    )
    return INT if is_test and value.type is BOOL else value.type


def decay(value: Expression) -> Expression:
    """An array or a function as the pointer that stands for it. Anything else as it is."""
    type = value.type
    if isinstance(type, ArrayType):
        return Convert(value.span, pointer_to(type.element), value)
    return address_of(value.span, value) if isinstance(type, FunctionType) else value


def decayed(type: Type) -> Type:
    if isinstance(type, ArrayType):
        return pointer_to(type.element)
    return pointer_to(type) if isinstance(type, FunctionType) else type


def address_of(span: Span, place: Expression) -> Expression:
    if isinstance(place, Deref):
        return place.pointer
    return AddressOf(span, pointer_to(place.type), place)


def pointee(span: Span, pointer: Expression) -> Expression:
    if isinstance(pointer, AddressOf):
        return pointer.place
    type = pointer.type
    return Deref(span, type.target if isinstance(type, PointerType) else UNKNOWN, pointer)


def converted(value: Expression, type: Type) -> Expression:
    """The value in exactly this type. An integer constant is simply retyped."""
    if value.type == type:
        return value
    if isinstance(value, Number) and isinstance(value.value, int):
        if isinstance(type, FloatType):
            return Number(value.span, type, Decimal(value.value))
        if isinstance(type, INTEGERS) or (isinstance(type, PointerType) and not value.value):
            return Number(value.span, type, wrap(value.value, type))
    return Convert(value.span, type, value)


def has_effects(value: Expression) -> bool:
    return not isinstance(value, (Ident, Number)) and any(
        isinstance(node, (Call, Intrinsic, Sequence, Opaque))
        or (isinstance(node, Binary) and node.operator == "=")
        for node in walk(value)
    )


def is_repeatable(value: Expression) -> bool:
    """Whether it may be written out again. Copies of a large one would outgrow the source."""
    return not has_effects(value) and not any(islice(walk(value), _MOST_NODES_REPEATED, None))


def describe(type: Type) -> str:
    """A type's kind, for messages."""
    if isinstance(type, RecordType):
        return f"`{type.name}`"
    if isinstance(type, NUMBERS):
        return "a floating-point number" if isinstance(type, FloatType) else "an integer"
    kinds = {PointerType: "a pointer", ArrayType: "an array", FunctionType: "a function"}
    return kinds.get(type.__class__, "void")
