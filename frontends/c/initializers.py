"""First values. Braces, their elision and designators all come down to values at offsets."""

from bisect import bisect_left, insort
from dataclasses import dataclass, replace
from operator import add

from pycparser import c_ast

from cognir.frontends.c import conversions as c
from cognir.frontends.c.context import EXPRESSIONS, Context, lowers
from cognir.frontends.c.declarators import type_of
from cognir.frontends.c.operations import assignable
from cognir.frontends.c.syntax import Malformed, Node, Range
from cognir.frontends.reporter import LimitExceeded
from cognir.metamodel.nodes import Aggregate, Convert, Expression, Number, Text
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import clone, walk
from cognir.metamodel.types import (
    INT,
    UNKNOWN,
    ArrayType,
    BitFieldType,
    IntType,
    RecordType,
    Type,
    UnknownType,
    array_of,
)

_NODES_IN_A_VALUE = 8  # a larger one counts as several when a range repeats it


def first_value(cx: Context, type: Type, node: Node) -> Expression:
    """The value for a variable of this type.

    An array's has the length that the type may lack, and a record's has room for a flexible array.
    """
    if not isinstance(node, c_ast.InitList):
        value = cx.expression(node)
        if isinstance(value, Text) and _holds_text(type, value):
            return _fitted(cx, value, type)
        if isinstance(type, ArrayType) and isinstance(value, Aggregate):
            return value
        return assignable(cx, c.decay(value), type)
    if not isinstance(type, (*c.AGGREGATES, UnknownType)):
        if not node.exprs:
            return Number(node.coord, INT, 0)
        if len(node.exprs) > 1:
            cx.reporter.warning(node.coord, "a scalar takes one value, so the rest are left out")
        if isinstance(node.exprs[0], c_ast.NamedInitializer):
            return cx.invalid(node.coord, f"{c.describe(type)} has no parts to designate")
        return first_value(cx, type, node.exprs[0])
    filler = _Filler(cx)
    length = filler.fill(type, 0, node)
    if isinstance(type, ArrayType) and type.length is None:
        type = array_of(type.element, length)
    offsets = [offset for offset, values in filler.stored.at.items() for _ in values]
    values = [value for values in filler.stored.at.values() for value in values]
    if len(values) == 1 and isinstance(values[0], Text) and values[0].type == type:
        return values[0]
    if isinstance(type, RecordType):
        extent = max(map(add, offsets, (value.type.size for value in values)), default=0)
        type = replace(type, size=extent) if extent > type.size else type
    return Aggregate(node.coord, type, offsets, values)


@lowers(EXPRESSIONS, c_ast.CompoundLiteral)
def _compound_literal(cx: Context, node: Node) -> Expression:
    type = type_of(cx, node.type)
    value = first_value(cx, type, node.init)
    if isinstance(value, Text):
        value = Aggregate(node.coord, value.type, [0], [value])
    elif not isinstance(value, Aggregate):
        return Convert(node.coord, type, value)
    value.span = node.coord
    return value


def _holds_text(type: Type, text: Text) -> bool:
    return (
        isinstance(type, ArrayType)
        and isinstance(type.element, (IntType, UnknownType))
        and isinstance(text.type, ArrayType)
        and type.element.size in (0, text.type.element.size)
    )


def _fitted(cx: Context, text: Text, type: Type) -> Text:
    assert isinstance(type, ArrayType) and isinstance(text.type, ArrayType)
    needed = text.type.length or 0
    if type.length is None:
        return Text(text.span, array_of(type.element, needed), text.value)
    value = text.value
    if type.length < needed - 1:
        cx.reporter.warning(text.span, "this string is cut to the length of its array")
        is_wide = type.element.size > 1
        value = value.decode()[: type.length].encode() if is_wide else value[: type.length]
    return Text(text.span, type, value)


@dataclass(slots=True)
class _Position:
    """A part of the array or record that lies at `offset`. An unknown type has endless parts."""

    whole: Type
    offset: int
    index: int = 0

    def is_past_end(self) -> bool:
        whole = self.whole
        if isinstance(whole, RecordType):
            return self.index >= len(whole.fields)
        return (
            isinstance(whole, ArrayType) and whole.length is not None and self.index >= whole.length
        )

    def part(self) -> tuple[Type, int]:
        whole = self.whole
        if isinstance(whole, RecordType):
            field = whole.fields[self.index]
            return field.type, self.offset + field.offset
        element = whole.element if isinstance(whole, ArrayType) else UNKNOWN
        return element, self.offset + self.index * element.size


class _Values:
    """The values `at` each offset, where a later one overwrites what it covers."""

    def __init__(self) -> None:
        self.at: dict[int, list[Expression]] = {}
        self._in_use: list[int] = []

    def add(self, offset: int, value: Expression) -> None:
        if not (values := self.at.setdefault(offset, [])):
            insort(self._in_use, offset)
        values.append(value)

    def erase(self, offset: int, size: int) -> None:
        """Forgets the values that lie within a part that is given anew."""
        end = offset + size
        covered = slice(bisect_left(self._in_use, offset), bisect_left(self._in_use, end))
        for at in self._in_use[covered]:
            self.at[at] = [value for value in self.at[at] if at + value.type.size > end]
        self._in_use[covered] = filter(self.at.get, self._in_use[covered])


class _Filler:
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.stored = _Values()
        self._chosen: dict[tuple[Type, int], Symbol] = {}
        self._positions: dict[Symbol, int] = {}
        self._copies = 0

    def fill(self, type: Type, offset: int, braces: Node) -> int:
        """Stores what one pair of braces holds, and returns how many elements that covers."""
        path, length = [_Position(type, offset)], 0
        for item in braces.exprs:
            try:
                if isinstance(item, c_ast.NamedInitializer):
                    path = [_Position(type, offset)]
                    self._place_designated(path, item)
                elif not self._place(path, item):
                    self.cx.reporter.warning(item.coord, "there is no room for this value")
                    continue
            except Malformed as fault:
                self.cx.doubt(fault.span, fault.message)
                continue
            length = max(length, path[0].index + 1)
            self._step(path)
        return length

    def _step(self, path: list[_Position]) -> None:
        while True:
            last = path[-1]
            last.index += 1
            if isinstance(last.whole, RecordType) and last.whole in self.cx.unions:
                last.index = len(last.whole.fields)
            if len(path) == 1 or not last.is_past_end():
                return
            path.pop()

    def _place(self, path: list[_Position], item: Node) -> bool:
        """Stores an item at the end of the path, or at the first leaf there that can take it."""
        if path[-1].is_past_end():
            return False
        type, offset = path[-1].part()
        if isinstance(item, c_ast.InitList):
            if isinstance(type, (*c.AGGREGATES, UnknownType)):
                self.fill(type, offset, item)
            else:
                self._store(type, offset, first_value(self.cx, type, item))
            return True
        value = self.cx.expression(item)
        is_first = len(path) == 1 and not path[0].index and not isinstance(type, UnknownType)
        if is_first and isinstance(value, Text) and _holds_text(path[0].whole, value):
            # `{"text"}` fills the array whose braces these are.
            text = _fitted(self.cx, value, path[0].whole)
            self.stored.add(offset, text)
            path[0].index = text.type.size // type.size - 1
            return True
        while isinstance(type, c.AGGREGATES) and value.type is not type:
            if isinstance(value, Text) and _holds_text(type, value):
                self.stored.add(offset, _fitted(self.cx, value, type))
                return True
            path.append(_Position(type, offset))
            if path[-1].is_past_end():
                path.pop()
                return False
            type, offset = path[-1].part()
        self._store(type, offset, assignable(self.cx, c.decay(value), type))
        return True

    def _store(self, type: Type, offset: int, value: Expression) -> None:
        if not isinstance(type, UnknownType):
            value = c.converted(value, type)
        self.stored.add(offset, value)

    def _place_designated(self, path: list[_Position], item: Node) -> None:
        shifts = [0]
        for number, designator in enumerate(item.name):
            if number:
                path.append(_Position(*path[-1].part()))
            if isinstance(designator, Range):
                count, stride = self._select_elements(path[-1], designator), path[-1].part()[0].size
                self._charge(designator.coord, len(shifts) * (count - 1))
                shifts = [shift - stride * back for shift in shifts for back in range(count)]
            else:
                self._select_member(path, designator)
        type, offset = path[-1].part()
        outer, self.stored = self.stored, _Values()
        try:
            self._place(path, item.expr)
        finally:
            own = [(at, value) for at, values in self.stored.at.items() for value in values]
            self.stored = outer
        if len(shifts) > 1:
            nodes = sum(1 for _ in walk(*(value for _, value in own)))
            weight = max(len(own) - 1, nodes // _NODES_IN_A_VALUE)
            self._charge(item.expr.coord, (len(shifts) - 1) * weight)
            if any(c.has_effects(value) for _, value in own):
                effect = self.cx.unsupported(item.expr.coord, "a repeated side effect", type)
                own = [(offset, effect)]
        is_whole = isinstance(item.expr, c_ast.InitList) or not isinstance(type, c.AGGREGATES)
        for shift in sorted(shifts):
            if is_whole and not isinstance(type, BitFieldType):
                self.stored.erase(offset + shift, type.size)
            for at, value in own:
                self.stored.add(at + shift, clone(value) if len(shifts) > 1 else value)

    def _charge(self, span: Span, copies: int) -> None:
        self._copies += max(copies, 0)
        if self._copies > (limit := self.cx.options.max_macro_tokens):
            problem = f"this range repeats more than {limit:,} values (--max-macro-tokens)"
            raise LimitExceeded(span, problem)

    def _select_elements(self, position: _Position, bounds: Range) -> int:
        """Moves to the last of the elements, and says how many they are."""
        if not isinstance(position.whole, (ArrayType, UnknownType)):
            raise Malformed(bounds.coord, f"{c.describe(position.whole)} has no elements")
        ends = [
            self.cx.integer(self.cx.value(end), "an array designator") or 0
            for end in (bounds.first, bounds.last)
            if end
        ]
        position.index = ends[-1]
        if not 0 <= ends[0] <= ends[-1] or position.is_past_end():
            raise Malformed(bounds.coord, "this designator is outside its array")
        return ends[-1] - ends[0] + 1

    def _select_member(self, path: list[_Position], name: Node) -> None:
        whole = path[-1].whole
        if isinstance(whole, UnknownType):
            return
        fields = self.cx.members.get(whole, {}).get(name.name)
        if not fields:
            raise Malformed(name.coord, f"{c.describe(whole)} has no member `{name.name}`")
        for number, field in enumerate(fields):
            if number:
                path.append(_Position(*path[-1].part()))
            record = path[-1].whole
            assert isinstance(record, RecordType)
            if field not in self._positions:
                self._positions |= {each: at for at, each in enumerate(record.fields)}
            path[-1].index = self._positions[field]
            union = record, path[-1].offset
            if record in self.cx.unions and self._chosen.get(union, record.fields[0]) is not field:
                self._chosen[union] = field
                self.stored.erase(path[-1].offset, record.size)
