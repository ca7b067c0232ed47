"""The pass that drops what types are for: declarations, conversions, layouts and lower bounds."""

from decimal import Decimal
from operator import attrgetter

from cognir.analysis.learner.shapes import assign, ident, is_number, number, text, variable_of
from cognir.analysis.learner.sums import plus
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Expression, Statement
from cognir.metamodel.symbols import Origin, Scope, Symbol, SymbolKind
from cognir.metamodel.traversal import Rules, rewrite
from cognir.metamodel.types import CHAR, ArrayType, RecordType, Type

_LARGEST_EXPONENT = 40


def drop_conversions(module: nodes.Module, scope: Scope) -> nodes.Module:
    """Also makes a variable of each field: `t.row[i].x` and `X OF T (I + 1)` become `x[i]`."""
    places = _Places(module, scope)
    rules: Rules = {
        **dict.fromkeys((nodes.Named, nodes.Convert, nodes.Round), attrgetter("value")),
        nodes.Number: _plain_number,
        nodes.Fill: _plain_fill,
        nodes.Unary: _signed_number,
        nodes.Index: _from_zero,
        nodes.Slice: character_of,
        nodes.Call: _without_addresses,
        nodes.Declare: places.first_value,
        nodes.Member: places.member,
        nodes.Deref: places.referent,
    }
    return rewrite(module, rules)


def _plain_number(node: nodes.Number) -> Expression:
    value = node.value
    if type(value) is Decimal:
        if not value.is_finite() or abs(value.adjusted()) > _LARGEST_EXPONENT:
            return node
        is_whole = value == int(value)
        return nodes.Number(node.span, node.type, int(value) if is_whole else value.normalize())
    return text(node.span, bytes([int(value)])) if 0 < value < 128 and node.type == CHAR else node


def _plain_fill(node: nodes.Fill) -> Expression:
    return number(node.span, 0) if node.value in (b"0", b"\0") else text(node.span, node.value)


def _signed_number(node: nodes.Unary) -> Expression:
    if node.operator == "-" and type(node.operand) is nodes.Number:
        value = node.operand.value
        return nodes.Number(node.span, node.type, -value if type(value) is int else -Decimal(value))
    return node


def _from_zero(node: nodes.Index) -> Expression:
    array = node.array.type
    if type(array) is ArrayType and array.lower_bound:
        return nodes.Index(node.span, node.type, node.array, plus(node.index, -array.lower_bound))
    return node


def character_of(node: nodes.Slice) -> Expression:
    if is_number(node.length, 1):
        return nodes.Index(node.span, node.type, node.text, plus(node.start, -1))
    return node


def _without_addresses(node: nodes.Call) -> Expression:
    if nodes.AddressOf not in map(type, node.arguments):
        return node
    arguments = [a.place if type(a) is nodes.AddressOf else a for a in node.arguments]
    return nodes.Call(node.span, node.type, node.callee, arguments)


class _Places:
    def __init__(self, module: nodes.Module, scope: Scope) -> None:
        self.scope = scope
        self.variables: dict[tuple[Symbol, Symbol], Symbol] = {}
        functions = [item for item in module.body if type(item) is nodes.Function]
        self.parameters = {symbol for function in functions for symbol in function.parameters}

    def first_value(self, node: nodes.Declare) -> list[Statement]:
        symbol = node.symbol
        if node.value is None or symbol.origin is Origin.GENERATED:
            return []
        if symbol.kind is SymbolKind.FIELD:
            symbol = self.variable(symbol.root, symbol)
        return [assign(node.span, ident(node.span, symbol), node.value)]

    def referent(self, node: nodes.Deref) -> Expression:
        """A parameter passed by reference looks the same whether or not a pointer shows."""
        return node.pointer if variable_of(node.pointer) in self.parameters else node

    def member(self, node: nodes.Member) -> Expression:
        subscripts, holder = [], node.record
        while type(holder) is nodes.Index:
            subscripts.append(holder)
            holder = holder.array
        if type(holder) is not nodes.Ident:
            return node
        owner = node.symbol.root if node.symbol.parent else holder.symbol
        place: Expression = nodes.Ident(node.span, node.type, self.variable(owner, node.symbol))
        for subscript in reversed(subscripts):
            place = nodes.Index(node.span, node.type, place, subscript.index)
        return place

    def variable(self, owner: Symbol, field: Symbol) -> Symbol:
        """A group that holds nothing but the field is the same variable."""
        while field.parent and len(_fields_of(field.parent.type)) == 1:
            field = field.parent
        if field is owner:
            return owner
        if (owner, field) not in self.variables:
            name = field.name if field.parent else f"{owner.name}.{field.name}"
            made = Symbol(field.span, name, SymbolKind.VARIABLE, field.type, owner.storage)
            made.origin = field.origin
            self.scope.symbols.append(made)
            self.variables[owner, field] = made
        return self.variables[owner, field]


def _fields_of(type_: Type) -> list[Symbol]:
    record = type_.element if isinstance(type_, ArrayType) else type_
    return record.fields if isinstance(record, RecordType) else []
