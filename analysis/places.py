"""The storage that an expression names."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from cognir.analysis.pointers import Pointers, in_source_order
from cognir.analysis.regions import UNBOUNDED, Extent, Region, size_of
from cognir.metamodel import nodes, types
from cognir.metamodel.symbols import Symbol, SymbolKind

PLACES = (nodes.Ident, nodes.Member, nodes.Index, nodes.Slice, nodes.Deref)


@dataclass(slots=True)
class Place:
    """Where an expression lies: at `extent` in `variable`, or anywhere in one of `others`.

    It is `exact` if it fills that extent. `array` is the outermost one that it is an element of.
    `inputs` are evaluated to find it, and `symbol` is the last name that it spells.
    """

    variable: Symbol | None
    extent: Extent
    others: list[Symbol]
    symbol: Symbol | None = None
    exact: bool = True
    array: Region | None = None
    inputs: list[nodes.Expression] = field(default_factory=list)


def locate(node: nodes.Expression, pointers: Pointers) -> Place:
    match node:
        case nodes.Ident():
            owner = pointers.owner(node.symbol)
            others = in_order(pointers.homes(node) - {owner})
            variable = None if owner.kind is SymbolKind.FUNCTION else owner
            return Place(variable, Extent(size_of(node.type)), others, node.symbol)
        case nodes.Member():
            place = locate(node.record, pointers)
            _narrow(place, node.symbol.displacement, node.type.size)
            place.symbol = node.symbol
            place.exact &= not isinstance(node.type, types.BitFieldType)
            return place
        case nodes.Slice():
            return _slice(node, locate(node.text, pointers))
        case nodes.Index() if not isinstance(node.array.type, types.PointerType):
            return _element(node, locate(node.array, pointers))
        case nodes.Index():
            inputs = [node.array, node.index]
        case nodes.Deref():
            inputs = [node.pointer]
        case _:
            inputs = [node]
    return Place(None, Extent(UNBOUNDED), in_order(pointers.homes(node)), inputs=inputs)


def in_order(targets: frozenset[Symbol]) -> list[Symbol]:
    """The storage among the targets, in an order that does not change from run to run."""
    return sorted((t for t in targets if t.kind is not SymbolKind.FUNCTION), key=in_source_order)


def _narrow(place: Place, offset: int, size: int) -> None:
    place.extent.start += offset
    place.extent.size = size or UNBOUNDED
    place.exact &= bool(size)


def _element(node: nodes.Index, place: Place) -> Place:
    array, index = node.array.type, _constant(node.index)
    place.inputs.append(node.index)
    if not isinstance(array, types.ArrayType):
        place.exact = False
        return place
    if place.variable and not place.array:
        place.array = place.extent.region(place.variable)
    size = array.element.size
    if index is None or not size or index < array.lower_bound:
        place.extent.repeat(array)
        place.exact, index = False, array.lower_bound
    _narrow(place, (index - array.lower_bound) * size, size)
    return place


def _slice(node: nodes.Slice, place: Place) -> Place:
    place.inputs += [node.start, node.length] if node.length else [node.start]
    start, length = _constant(node.start), node.length and _constant(node.length)
    if start is None or start < 1:
        place.exact = False
    else:
        rest = max(place.extent.size - start + 1, 0)
        _narrow(place, start - 1, length if length and length > 0 else rest)
        place.exact &= bool(length or not node.length)
    return place


def _constant(node: nodes.Expression) -> int | None:
    while isinstance(node, nodes.Named | nodes.Convert):
        node = node.value
    return node.value if isinstance(node, nodes.Number) and isinstance(node.value, int) else None


def initialised_parts(type_: types.Type, start: int) -> Iterator[tuple[int, int]]:
    """The bytes that a plain INITIALIZE is sure to set: not fillers, overlays or pointers."""
    if isinstance(type_, types.RecordType):
        for member in type_.fields:
            is_filler = not member.name and not isinstance(member.type, types.RecordType)
            if not is_filler and not member.overlays:
                yield from initialised_parts(member.type, start + member.offset)
    elif isinstance(type_, types.ArrayType):
        covered = sum(stop - at for at, stop in initialised_parts(type_.element, 0))
        if covered == type_.element.size and not type_.count:
            yield start, start + type_.size
    elif isinstance(type_, types.TextType | types.DecimalType | types.EditedType):
        yield start, start + type_.size
