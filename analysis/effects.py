"""What one step reads, writes and calls. What the code that it calls does is in `summaries`."""

from dataclasses import dataclass, field
from functools import cached_property

from cognir.analysis.places import PLACES, Place, in_order, initialised_parts, locate
from cognir.analysis.pointers import Pointers, Targets, variable_of
from cognir.analysis.regions import OUTSIDE, Access, Region
from cognir.metamodel import nodes, types
from cognir.metamodel.intrinsics.library import LIBRARY
from cognir.metamodel.operators import terms
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import children, walk

_SETS_STATUS = {"OPEN", "CLOSE", "READ", "WRITE", "REWRITE", "DELETE", "START"}
_FILLS_THE_RECORD = {"READ", "RETURN", "SORT", "MERGE"}
_EMPTIES_THE_RECORD = {"WRITE", "REWRITE", "RELEASE", "SORT", "MERGE"}
_LOOKS_UP_A_KEY = {"READ", "START", "DELETE"}
_IGNORES_THE_TARGET = {"free"}
_SHORT_CIRCUITS = {"&&", "||"}


@dataclass(slots=True)
class Effects:
    """A step that is `plain` reads everything before it writes anything.

    `open_calls` may leave the unit, or reach a function that a pooled pointer leads to.
    """

    reads: list[Access] = field(default_factory=list)
    writes: list[Access] = field(default_factory=list)
    calls: list[tuple[nodes.Expression, nodes.Function]] = field(default_factory=list)
    open_calls: list[nodes.Call] = field(default_factory=list)
    plain: bool = True


class EffectFinder:
    def __init__(self, pointers: Pointers) -> None:
        self.pointers = pointers
        self._found = Effects()
        self._counts: dict[int, list[Symbol]] = {}

    @cached_property
    def shared(self) -> Targets:
        """The storage that other units can reach without being handed it."""
        return self.pointers.reachable(frozenset({OUTSIDE, *self.pointers.owner.external.values()}))

    def effects(self, step: nodes.ASTNode) -> Effects:
        self._found = found = Effects()
        match step:
            case nodes.Arm() | nodes.Loop():
                self._visit(step.test, True)
            case _:
                self._visit(step, True)
        found.plain &= not found.calls
        return found

    def _visit(self, node: nodes.ASTNode | None, always: bool) -> None:
        """`always` says that the node is evaluated whenever the step is."""
        match node:
            case None | nodes.Number() | nodes.Text() | nodes.Fill():
                pass
            case nodes.Expression() if isinstance(node, PLACES):
                self._touch(self._found.reads, node, self._locate(node, always))
            case nodes.Binary(operator="="):
                self._assignment(node, always)
            case nodes.Binary() | nodes.Chain():
                operators, operands = terms(node)
                for operand in operands:
                    self._visit(operand, always)
                    always &= operators[0] not in _SHORT_CIRCUITS
            case nodes.AddressOf():
                self._locate(node.place, always)
            case nodes.Convert() if isinstance(node.value.type, types.ArrayType):
                self._locate(node.value, always)
            case nodes.Declare():
                self._declaration(node, always)
            case nodes.Call():
                self._call(node, always)
            case nodes.Intrinsic():
                self._intrinsic(node, always)
            case _:
                always &= not isinstance(node, nodes.Conditional | nodes.Sequence)
                self._found.plain &= not isinstance(node, nodes.Sequence)
                for child in children(node):
                    self._visit(child, always)

    def _locate(self, node: nodes.Expression, always: bool) -> Place:
        place = locate(node, self.pointers)
        for value in place.inputs:
            self._visit(value, always)
        return place

    def _touch(
        self, into: list[Access], node: nodes.Expression, place: Place, certain: bool = False
    ) -> None:
        if counts := self._counts_in(node.type):
            self._imply(self._found.reads, node, *counts)
        self._found.plain &= not self._found.writes
        if place.variable and place.symbol:
            region = place.extent.region(place.variable)
            certain &= place.exact and not counts
            into.append(
                Access(region, place.symbol, node, named=True, direct=True, certain=certain)
            )
        named = place.symbol if not place.variable else None
        into += [Access(Region(home), named or home, node, bool(named)) for home in place.others]

    def _counts_in(self, type_: types.Type) -> list[Symbol]:
        """The variables that say how much of a value of this type is in use."""
        if id(type_) not in self._counts:
            counts = self._counts[id(type_)] = []  # faulty source may have a record hold itself
            if isinstance(type_, types.ArrayType):
                counts = [*filter(None, [type_.count]), *self._counts_in(type_.element)]
            elif isinstance(type_, types.RecordType):
                counts = [c for member in type_.fields for c in self._counts_in(member.type)]
            self._counts[id(type_)] = list(dict.fromkeys(counts))
        return self._counts[id(type_)]

    def _imply(
        self,
        into: list[Access],
        node: nodes.ASTNode,
        *symbols: Symbol | None,
        certain: bool = False,
    ) -> None:
        """Accesses that a declaration asks for, and the statement does not spell."""
        for symbol in filter(None, symbols):
            into.append(
                Access(
                    self.pointers.owner.region(symbol), symbol, node, direct=True, certain=certain
                )
            )
            root = nodes.Ident(node.span, symbol.root.type, symbol.root)
            self._anywhere(into, node, frozenset(locate(root, self.pointers).others))

    def _anywhere(self, into: list[Access], node: nodes.ASTNode, homes: Targets) -> None:
        into += [Access(Region(home), home, node) for home in in_order(homes)]

    def _assignment(self, node: nodes.Binary, always: bool) -> None:
        self._visit(node.right, always)
        if isinstance(node.left, nodes.AddressOf):
            self._imply(self._found.writes, node.left, variable_of(node.left.place))
            return
        place = self._locate(node.left, always)
        self._touch(self._found.writes, node.left, place, always and not _may_fail(node.right))
        if isinstance(node.left.type, types.BitFieldType):
            self._touch(self._found.reads, node.left, place)

    def _declaration(self, node: nodes.Declare, always: bool) -> None:
        self._visit(node.value, always)
        self._imply(self._found.reads, node, *self._counts_in(node.symbol.type))
        self._imply(self._found.writes, node, node.symbol, certain=always)

    def _call(self, call: nodes.Call, always: bool) -> None:
        found, pointers = self._found, self.pointers
        known, is_open = pointers.called(call)
        self._visit(call.callee, always)
        lent: set[Symbol] = set()
        for argument in call.arguments:
            node = _addressed(argument)
            if node and is_open and not known:
                place = self._wide(node, always)
                self._touch(found.reads, node, place)
                self._touch(found.writes, node, place)
                lent |= pointers.loaded(pointers.homes(node))
            else:
                self._visit(argument, always)
                lent |= pointers.targets(argument)
        if is_open:
            reached = pointers.reachable(frozenset(lent)) - self.shared
            self._anywhere(found.reads, call, reached)
            self._anywhere(found.writes, call, reached)
            known += pointers.functions_among(lent)
            found.open_calls.append(call)
            found.plain = False
        found.calls += [(call, callee.function) for callee in known]

    def _wide(self, node: nodes.Expression, always: bool) -> Place:
        """A place whose address is handed on, and with it the rest of the array that it is in."""
        place = self._locate(node, always)
        if place.array:
            place.extent.start, place.extent.reach = place.array.start, 0
            place.extent.size = place.array.stop - place.array.start
        return place

    def _intrinsic(self, call: nodes.Intrinsic, always: bool) -> None:
        found, is_library = self._found, call.name in LIBRARY
        was_plain, written = found.plain, len(found.writes)
        for operand in call.operands:
            if not (node := operand.value):
                continue
            if operand.access is nodes.Access.READ:
                if is_library and (addressed := _addressed(node)):
                    self._touch(found.reads, addressed, self._wide(addressed, always))
                else:
                    self._visit(node, always and call.name not in ("CHECKED", "TRY-CALL"))
                continue
            place = (self._wide if is_library else self._locate)(node, always)
            if operand.access is nodes.Access.UPDATE:
                self._touch(found.reads, node, place)
            self._touch(found.writes, node, place, always and _replaces_its_target(call))
            if isinstance(node.type, types.FileType):
                self._file(call, node, node.type)
            elif call.name == "INITIALIZE" and all(o.role == "target" for o in call.operands):
                self._initialise(node, place)
        if is_library and call.name not in _IGNORES_THE_TARGET:
            self._through_pointers(call)
        is_simple = call.name in ("ACCEPT", "CHECKED") and len(call.operands) == 1
        found.plain &= was_plain and (is_simple or len(found.writes) == written)

    def _through_pointers(self, call: nodes.Intrinsic) -> None:
        found, given = self._found, self.pointers.handed_to(call)
        found.calls += [(call, c.function) for c in self.pointers.functions_among(given)]
        values = (o.value for o in call.operands if o.value and o.access is nodes.Access.READ)
        own = self.pointers.own_storage(call)
        pointed = own.union(*(self.pointers.targets(v) for v in values if not _addressed(v)))
        self._anywhere(found.reads, call, pointed)
        self._anywhere(found.writes, call, own)

    def _file(self, call: nodes.Intrinsic, node: nodes.Expression, file: types.FileType) -> None:
        reads, writes = self._found.reads, self._found.writes
        number = file.keys if file.organization is types.Organization.RELATIVE else ()
        self._imply(reads, node, file.path_variable, file.length, file.line_counter, *file.keys)
        self._imply(writes, node, file.length, file.line_counter, *number)
        self._imply(writes, node, file.status, certain=call.name in _SETS_STATUS)
        if not file.record:
            return
        # The area is as long as the file says, which may be more than any of its records.
        area = Access(Region(self.pointers.owner(file.record)), file.record, node, direct=True)
        has_target = any(operand.role == "into" for operand in call.operands)
        if call.name in _FILLS_THE_RECORD:
            writes.append(area)
        is_keyed = file.organization is types.Organization.INDEXED and call.name in _LOOKS_UP_A_KEY
        if is_keyed or has_target or call.name in _EMPTIES_THE_RECORD:
            reads.append(area)

    def _initialise(self, node: nodes.Expression, place: Place) -> None:
        if place.exact and place.variable and place.symbol:
            parts: list[list[int]] = []
            for start, stop in initialised_parts(node.type, place.extent.start):
                if parts and parts[-1][1] == start:
                    parts[-1][1] = stop
                else:
                    parts.append([start, stop])
            regions = (Region(place.variable, start, stop) for start, stop in parts)
            self._found.writes += [
                Access(r, place.symbol, node, direct=True, certain=True) for r in regions
            ]


def _addressed(value: nodes.Expression) -> nodes.Expression | None:
    """The place whose address a value plainly is."""
    while isinstance(value, nodes.Convert) and isinstance(value.type, types.PointerType):
        value = value.value
    if isinstance(value, nodes.AddressOf):
        return value.place
    return value if isinstance(value.type, types.ArrayType) else None


def _replaces_its_target(call: nodes.Intrinsic) -> bool:
    return call.name == "ACCEPT" and not call.handlers


def _may_fail(value: nodes.Expression) -> bool:
    """Whether a value holds an exact division by what may be zero, and so may not be assigned."""
    if isinstance(value, (nodes.Number, nodes.Text, nodes.Fill, *PLACES)):
        return False
    for node in walk(value):
        if isinstance(node, nodes.Binary | nodes.Chain) and isinstance(node.type, types.ExactType):
            operators, operands = terms(node)
            for operator, divisor in zip(operators, operands[1:], strict=True):
                if operator in "/%" and not (isinstance(divisor, nodes.Number) and divisor.value):
                    return True
    return False
