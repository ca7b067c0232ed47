"""Binary operators, assignment and `?:`, typed as C types them."""

from pycparser import c_ast

from cognir.frontends.c import conversions as c
from cognir.frontends.c.constants import integer_or_none
from cognir.frontends.c.context import EXPRESSIONS, Body, Context, lowers, store, use
from cognir.frontends.c.syntax import Choice, Node, left_spine
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Binary, Convert, Expression, Number, Sequence
from cognir.metamodel.operators import COMPARISONS, combine
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Storage, Symbol, SymbolKind
from cognir.metamodel.traversal import clone, find, walk
from cognir.metamodel.types import (
    BOOL,
    INT,
    LONG,
    UNKNOWN,
    VOID,
    ArrayType,
    BitFieldType,
    BoolType,
    FloatType,
    FunctionType,
    PointerType,
    RecordType,
    Type,
    UnknownType,
)

_ON_ANY_NUMBER = {"+", "-", "*", "/"}
_TESTABLE = (*c.SCALARS, UnknownType)
_PLACES = (nodes.Ident, nodes.Member, nodes.Index, nodes.Deref)
_EXACT_IN_ANY_FLOAT = 2**24


def test(cx: Context, node: Node) -> Expression:
    value = cx.value(node)
    if isinstance(value.type, _TESTABLE):
        return value
    return cx.invalid(value.span, f"{c.describe(value.type)} cannot be tested")


@lowers(EXPRESSIONS, c_ast.BinaryOp)
def _binary(cx: Context, node: Node) -> Expression:
    first, steps = left_spine(node)
    result = cx.value(first)
    for step in steps:
        result = operate(cx, step.coord, step.op, result, cx.value(step.right))
    return result


def operate(cx: Context, span: Span, name: str, left: Expression, right: Expression) -> Expression:
    first, second = left.type, right.type
    if name == "&&" or name == "||":
        if isinstance(first, _TESTABLE) and isinstance(second, _TESTABLE):
            return combine(span, BOOL, name, left, right)
    elif first is INT and second is INT:
        if name in COMPARISONS:
            return Binary(span, BOOL, name, left, right)
        return combine(span, INT, name, left, right)
    elif isinstance(first, c.NUMBERS) and isinstance(second, c.NUMBERS):
        type = c.common(first, second)
        if name in COMPARISONS:
            return Binary(span, BOOL, name, _comparable(left, type), _comparable(right, type))
        if name in _ON_ANY_NUMBER or not isinstance(type, FloatType):
            if isinstance(left, Binary) and isinstance(left.left.type, PointerType):
                return Binary(span, type, name, left, right)  # a count starts no chain
            return combine(
                span, c.promote(first) if name in ("<<", ">>") else type, name, left, right
            )
    elif isinstance(first, UnknownType) or isinstance(second, UnknownType):
        return _operate_on_unknown(cx, span, name, left, right)
    elif name in COMPARISONS:
        if all(isinstance(type, (PointerType, *c.INTEGERS)) for type in (first, second)):
            return Binary(span, BOOL, name, left, right)
    elif isinstance(first, PointerType):
        if name in ("+", "-") and isinstance(second, c.INTEGERS):
            return combine(span, first, name, left, right)
        if name == "-" and isinstance(second, PointerType):
            return Binary(span, LONG, name, left, right)
    elif name == "+" and isinstance(first, c.INTEGERS) and isinstance(second, PointerType):
        return combine(span, second, name, right, left)
    return cx.invalid(span, f"`{name}` cannot take {c.describe(first)} and {c.describe(second)}")


def _operate_on_unknown(
    cx: Context, span: Span, name: str, left: Expression, right: Expression
) -> Expression:
    for type in (left.type, right.type):
        if isinstance(type, UnknownType) and type.size:
            result = BOOL if name in COMPARISONS else type
            return cx.unsupported(span, "complex or vector arithmetic", result)
    if name in COMPARISONS:
        return Binary(span, BOOL, name, left, right)
    moves_pointer = name == "+" and isinstance(left.type, PointerType)
    return combine(span, left.type if moves_pointer else UNKNOWN, name, left, right)


def _comparable(operand: Expression, type: Type) -> Expression:
    """The operand, converted if that could change its value."""
    if isinstance(type, FloatType):
        if isinstance(operand.type, FloatType):
            return operand
        least, most = -_EXACT_IN_ANY_FLOAT, _EXACT_IN_ANY_FLOAT
    elif c.is_signed(operand.type) and not c.is_signed(type):
        least, most = 0, 256**type.size
    else:
        return operand
    value = integer_or_none(operand)
    if value is not None and least <= value <= most:
        return operand
    return Convert(operand.span, type, operand)


def assignable(cx: Context, value: Expression, target: Type) -> Expression:
    """The value, if assignment can convert it. Like gcc, this mixes pointers and integers."""
    source = value.type
    if source is target or isinstance(source, UnknownType) or isinstance(target, UnknownType):
        return value
    if id(target) in cx.truth_bits:
        return c.converted(assignable(cx, value, BOOL), BOOL)
    are_scalars = isinstance(source, c.SCALARS) and isinstance(target, c.SCALARS)
    if are_scalars and {type(source), type(target)} != {FloatType, PointerType}:
        return value
    return cx.invalid(value.span, f"cannot convert {c.describe(source)} to {c.describe(target)}")


def is_place(value: Expression) -> bool:
    return isinstance(value, (*_PLACES, nodes.Aggregate)) or isinstance(value.type, UnknownType)


def _target(cx: Context, node: Node) -> Expression:
    target = cx.expression(node)
    if isinstance(target.type, (ArrayType, FunctionType)):
        return cx.invalid(target.span, f"{c.describe(target.type)} cannot be assigned to")
    if not is_place(target):
        return cx.invalid(target.span, "this is a value, not a place that can be assigned to")
    return target


@lowers(EXPRESSIONS, c_ast.Assignment)
def _assignment(cx: Context, node: Node) -> Expression:
    span, target, value = node.coord, _target(cx, node.lvalue), cx.value(node.rvalue)
    if node.op == "=":
        return Binary(span, target.type, "=", target, assignable(cx, value, target.type))
    before: Body = []
    if _may_change(cx, value, target):
        # gcc reads the target after it evaluates the right side: `a ^= b ^= a ^= b` swaps.
        value = kept(cx, value, before)
    target = _stable(cx, target, before)
    return _after(before, _update(cx, span, node.op[:-1], target, value))


def _root(place: Expression) -> Symbol | None:
    """The variable that a place lies in, or is reached through."""
    return next((name.symbol for name in find(place, nodes.Ident)), None)


def _may_change(cx: Context, value: Expression, target: Expression) -> bool:
    """Whether the value assigns to the target's variable, itself or by recursion."""
    if isinstance(value, (Number, nodes.Ident)):
        return False
    is_shared = isinstance(target, nodes.Ident) and target.symbol.storage is not Storage.AUTOMATIC
    for part in walk(value):
        if isinstance(part, Binary) and part.operator == "=":
            if _root(part.left) is _root(target):
                return True
        elif is_shared and isinstance(part, nodes.Call) and _may_write(cx, part, _root(target)):
            return True
    return False


def _may_write(cx: Context, call: nodes.Call, variable: Symbol | None) -> bool:
    """False only for a function, already lowered, that calls no other and never names it."""
    callee = call.callee.symbol if isinstance(call.callee, nodes.Ident) else None
    if not callee or not isinstance(cx.definitions.get(callee), nodes.Function):
        return True
    if callee not in cx.mentions:
        named = {name.symbol for name in find(cx.definitions[callee], nodes.Ident)} - {callee}
        calls_others = any(symbol.kind is SymbolKind.FUNCTION for symbol in named)
        cx.mentions[callee] = None if calls_others else named
    mentioned = cx.mentions[callee]
    return mentioned is None or variable in mentioned


def kept(cx: Context, value: Expression, before: Body) -> Expression:
    """A temporary that is given the value, once, by a statement added to `before`."""
    type = c.promote(value.type) if isinstance(value.type, BitFieldType) else value.type
    temporary = cx.temporary(value.span, type)
    before.append(store(temporary, value))
    return use(value.span, temporary)


def _stable(cx: Context, place: Expression, before: Body) -> Expression:
    """The same place, in a form that can be evaluated twice."""
    if not c.has_effects(place):
        return place
    if isinstance(place, nodes.Member) and isinstance(place.type, BitFieldType):
        place.record = _stable(cx, place.record, before)
        return place
    pointer = kept(cx, c.address_of(place.span, place), before)
    return nodes.Deref(place.span, place.type, pointer)


def _update(cx: Context, span: Span, name: str, target: Expression, value: Expression) -> Binary:
    result = assignable(cx, operate(cx, span, name, clone(target), value), target.type)
    return Binary(span, target.type, "=", target, result)


def _after(before: Body, value: Expression) -> Expression:
    return Sequence(value.span, value.type, before, value) if before else value


def step(cx: Context, node: Node, is_used: bool = True) -> Expression:
    """`++` or `--`, before or after its operand."""
    span, name = node.coord, node.op[-1]
    before: Body = []
    target = _stable(cx, _target(cx, node.expr), before)
    type = target.type
    update = _update(cx, span, name, target, Number(span, INT, 1))
    if not is_used or not node.op.startswith("p"):
        return _after(before, update)
    if isinstance(type, (FloatType, BoolType, BitFieldType)):
        old = kept(cx, clone(target), before)
        return _after([*before, nodes.ExprStmt(span, update)], old)
    old = operate(cx, span, "-" if name == "+" else "+", update, Number(span, INT, 1))
    return _after(before, old if old.type == type else Convert(span, type, old))


@lowers(EXPRESSIONS, Choice)
def _choice(cx: Context, node: Choice) -> Expression:
    options = []
    for condition, consequence, span in node.arms:
        tested = test(cx, condition)
        if consequence is not None:
            value = cx.value(consequence)
        elif not c.is_repeatable(tested):
            value = use(tested.span, cx.temporary(tested.span, c.promote(tested.type)))
            tested = Binary(tested.span, value.type, "=", clone(value), tested)
        else:
            value = clone(tested)
        options.append(nodes.Option(span, tested, value))
    result = nodes.Conditional(node.coord, VOID, options, cx.value(node.otherwise))
    type = result.otherwise.type
    for at in reversed(range(len(options))):
        wider = _either(options[at].value, type)
        if wider is None:
            kinds = f"{c.describe(options[at].value.type)} and {c.describe(type)}"
            return cx.invalid(node.coord, f"`?:` cannot choose between {kinds}")
        changes_values = isinstance(type, c.NUMBERS) and not c.is_signed(type)
        if changes_values and wider != type and wider is not VOID and at + 1 < len(options):
            # The inner choices meet in their own type first.
            result.otherwise = c.converted(result.otherwise, type)
            for inner in options[at + 1 :]:
                inner.value = c.converted(inner.value, type)
        type = wider
    result.type = type
    return result


def _either(value: Expression, other: Type) -> Type | None:
    own = value.type
    if isinstance(own, c.NUMBERS) and isinstance(other, c.NUMBERS):
        return c.common(own, other)
    if own is VOID or other is VOID:
        return VOID
    if isinstance(own, UnknownType) or isinstance(other, UnknownType):
        return own if isinstance(own, UnknownType) else other
    if isinstance(own, PointerType) and isinstance(other, PointerType):
        return other if own.target is VOID else own
    if isinstance(own, RecordType) or isinstance(other, RecordType):
        return own if own is other else None
    if isinstance(own, FloatType) or isinstance(other, FloatType):
        return None
    return own if isinstance(own, PointerType) else other
