"""Small builders and questions about nodes that the verbs share."""

from collections.abc import Iterator

from cognir.frontends.cobol.literals import ZERO_TYPE, as_text, suited
from cognir.metamodel.intrinsics import INTRINSICS
from cognir.metamodel.nodes import (
    Access,
    AddressOf,
    Binary,
    Call,
    Convert,
    Expression,
    ExprStmt,
    Fill,
    Handler,
    Ident,
    Index,
    Intrinsic,
    Member,
    Number,
    Operand,
    Slice,
    Text,
    Unary,
)
from cognir.metamodel.operators import combine
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import clone, walk
from cognir.metamodel.types import (
    ADDRESS,
    BOOL,
    VOID,
    ArrayType,
    EditedType,
    RecordType,
    TextType,
    Type,
)

PLACES = (Ident, Member, Index, Slice)
CHARACTERS = (TextType, RecordType, EditedType)


class Operation:
    """An intrinsic while its operands are gathered."""

    __slots__ = ("_access", "name", "operands")

    def __init__(self, name: str) -> None:
        self.name, self._access = name, INTRINSICS[name].access
        self.operands: list[Operand] = []

    def add(self, role: str, value: Expression, access: Access = Access.READ) -> None:
        """`access` is for the roles of an open intrinsic that its signature does not list."""
        self.operands.append(Operand(value.span, role, self._access.get(role, access), value))

    def flag(self, role: str, span: Span) -> None:
        self.operands.append(Operand(span, role, Access.READ, None))

    def expression(self, span: Span, type: Type) -> Intrinsic:
        return Intrinsic(span, type, self.name, self.operands, [])

    def statement(self, span: Span, handlers: list[Handler] | None = None) -> ExprStmt:
        handlers = [] if handlers is None else handlers
        return ExprStmt(span, Intrinsic(span, VOID, self.name, self.operands, handlers))


def apply(span: Span, type: Type, name: str, *values: Expression) -> Intrinsic:
    return Intrinsic(span, type, name, INTRINSICS[name].positional(values), [])


def use(span: Span, symbol: Symbol) -> Ident:
    return Ident(span, symbol.type, symbol)


def again(node: Expression) -> Expression:
    """A copy, for a second place in the tree. The usual operands are copied the quick way."""
    if type(node) is Member:
        return Member(node.span, node.type, again(node.record), node.symbol)
    if type(node) is Ident:
        return Ident(node.span, node.type, node.symbol)
    return clone(node)


def assignment(span: Span, target: Expression, value: Expression) -> Binary:
    return Binary(span, target.type, "=", target, suited(value, target.type))


def assign(span: Span, target: Expression, value: Expression) -> ExprStmt:
    return ExprStmt(span, assignment(span, target, value))


def compare(span: Span, operator: str, left: Expression, right: Expression) -> Binary:
    if right.type is ZERO_TYPE and isinstance(left.type, CHARACTERS):
        right = as_text(right)
    elif left.type is ZERO_TYPE and isinstance(right.type, CHARACTERS):
        left = as_text(left)
    return Binary(span, BOOL, operator, left, right)


def negate(test: Expression) -> Unary:
    return Unary(test.span, BOOL, "!", test)


def join(span: Span, operator: str, tests: list[Expression]) -> Expression:
    result = tests[0]
    for test in tests[1:]:
        result = combine(span, BOOL, operator, result, test)
    return result


def within(span: Span, subject: Expression, low: Expression, high: Expression | None) -> Expression:
    """Whether a copy of `subject` is `low`, or lies from `low` to `high`."""
    if high is None:
        return compare(span, "==", again(subject), low)
    above, below = (
        compare(span, ">=", again(subject), low),
        compare(span, "<=", again(subject), high),
    )
    return Binary(span, BOOL, "&&", above, below)


def by_content(value: Expression) -> AddressOf:
    return AddressOf(value.span, ADDRESS, Convert(value.span, value.type, value))


def symbol_of(place: Expression) -> Symbol | None:
    """The variable or field that a place is, or is an element or a part of."""
    while isinstance(place, Index | Slice):
        place = place.array if isinstance(place, Index) else place.text
    return place.symbol if isinstance(place, Ident | Member) else None


def disturbs(targets: list[Expression], value: Expression) -> bool:
    """Whether `value` may be different if it is worked out again after these are assigned."""
    if not targets or isinstance(value, Number | Text | Fill):
        return False
    written: dict[Symbol, list[tuple[int, int]]] = {}
    for record, start, stop in map(_extent, filter(None, map(symbol_of, targets))):
        written.setdefault(record, []).append((start, stop))
    for symbol in _reads(value):
        if symbol is None:
            return True
        record, start, stop = _extent(symbol)
        if any(start < end and begin < stop for begin, end in written.get(record, ())):
            return True
    return False


def _reads(value: Expression) -> Iterator[Symbol | None]:
    """The items that a value reads, and None for each call whose result may change."""
    holders = set()
    for node in walk(value):
        if isinstance(node, Call) or (isinstance(node, Intrinsic) and node.name == "RANDOM"):
            yield None
        elif isinstance(node, Ident | Member):
            if isinstance(node, Member):
                holders.add(node.record)
            if node not in holders:
                yield node.symbol
        elif isinstance(node, Index) and node in holders:
            holders.add(node.array)


def _extent(symbol: Symbol) -> tuple[Symbol, int, int]:
    """The record that holds an item, and the bytes that it may lie in, whatever its subscripts."""
    start, size = symbol.offset, symbol.type.size or 1
    while symbol.parent:
        symbol = symbol.parent
        if isinstance(symbol.type, ArrayType):
            start, size = 0, symbol.type.size
        start += symbol.offset
    return symbol.overlays or symbol, start, start + size
