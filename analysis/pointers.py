"""What each pointer may point to, and so what each call may call.

This is Andersen's analysis: one set for each variable or allocation, whatever the order of the
statements, the field, or the caller. To keep the sets small, the members of one that grows too
large are pooled: from then on, they count as part of the outside memory. A call that may reach the
pooled functions hands its arguments to them all at once, so that it costs what any other call does.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from cognir.analysis.regions import OUTSIDE, Owners, unnamed_storage
from cognir.metamodel import nodes, types
from cognir.metamodel.intrinsics.library import LIBRARY
from cognir.metamodel.symbols import Storage, Symbol, SymbolKind
from cognir.metamodel.traversal import walk

Targets = frozenset[Symbol]

_LARGEST_SET = 32
_NOTHING: Targets = frozenset()
_ALLOCATORS = {"malloc", "calloc", "realloc", "alloca", "strdup", "strndup", "getline"}
_KEEP_THEIR_OPERAND = {"strtok"}


class Callee(NamedTuple):
    function: nodes.Function
    parameters: list[Symbol]


class Pointers:
    def __init__(self, module: nodes.Module, owner: Owners) -> None:
        self.owner = owner
        self.callees: dict[Symbol, Callee] = {}
        self._held: defaultdict[Symbol, set[Symbol]] = defaultdict(set, {OUTSIDE: {OUTSIDE}})
        self._bases: defaultdict[Symbol, set[Symbol]] = defaultdict(set)
        self._blocks: dict[object, Symbol] = {}
        self._carriers: dict[int, bool] = {}
        # Addresses that went into integers, or into the unnamed arguments of a call.
        self._loose = self._held[unnamed_storage("integers")] = {OUTSIDE}
        self.pooled: set[Symbol] = set()
        self.pooled_callees: list[Callee] = []
        self._pool_arguments: defaultdict[int, set[Symbol]] = defaultdict(set)
        self._pool_results: set[Symbol] = set()
        self._is_pool_called = self._changed = False
        rules = list(self._rules(module))
        while True:
            self._changed = False
            for rule in rules:
                rule()
            self._call_the_pool()
            self._settle_pool()
            if not self._changed:
                break
            rules.reverse()

    def homes(self, place: nodes.Expression) -> Targets:
        """The storage that a place may lie in."""
        match place:
            case nodes.Ident():
                owner = self.owner(place.symbol)
                bases = self._bases.get(owner, ())
                is_pooled = owner in self.pooled and owner.kind is not SymbolKind.FUNCTION
                return frozenset((owner, OUTSIDE, *bases) if is_pooled else (owner, *bases))
            case nodes.Member():
                return self.homes(place.record)
            case nodes.Slice():
                return self.homes(place.text)
            case nodes.Index() if not isinstance(place.array.type, types.PointerType):
                return self.homes(place.array)
            case nodes.Index():
                return self.targets(place.array)
            case nodes.Deref():
                return self.targets(place.pointer)
        return _NOTHING

    def targets(self, value: nodes.Expression) -> Targets:
        """The storage and functions whose addresses a value may hold. An array gives its own."""
        if isinstance(value, nodes.Aggregate):
            return self._union(value.values)
        if isinstance(value.type, types.ArrayType | types.FunctionType):
            return self.homes(value)
        if not self.carries(value.type):
            return _NOTHING
        match value:
            case nodes.Member() | nodes.Index() | nodes.Ident() | nodes.Deref() | nodes.Slice():
                return self.loaded(self.homes(value)) | self._from_temporary(value)
            case nodes.AddressOf():
                return self.homes(value.place)
            case nodes.Convert() | nodes.Named():
                return self._converted(value.value, value.type)
            case nodes.Binary(operator="="):
                return self._converted(value.right, value.type)
            case nodes.Binary():
                return self._union((value.left, value.right))
            case nodes.Chain():
                return self._union(value.operands)
            case nodes.Conditional():
                return self._union((*(o.value for o in value.options), value.otherwise))
            case nodes.Sequence() if value.value:
                return self.targets(value.value)
            case nodes.Call():
                known, is_open = self.called(value)
                returned = self.loaded(callee.function.symbol for callee in known)
                if is_open and self.calls_the_pool(value):
                    returned |= self._pool_results
                return returned | self._union(value.arguments) | {OUTSIDE} if is_open else returned
            case nodes.Intrinsic():
                return self._result(value)
            case nodes.Opaque():
                return frozenset({OUTSIDE})
        return _NOTHING

    def loaded(self, homes: Iterable[Symbol]) -> Targets:
        return _NOTHING.union(*(self._held[home] for home in homes if home in self._held))

    def reachable(self, start: Targets) -> Targets:
        found, frontier = start, start
        while frontier := self.loaded(frontier) - found:
            found |= frontier
        return found

    def called(self, call: nodes.Call) -> tuple[list[Callee], bool]:
        """The unit's functions that a call may reach, and whether it may reach others.

        The others are those of other units, and the pooled ones if it `calls_the_pool`.
        """
        callee = call.callee
        if isinstance(callee.type, types.TextType | types.RecordType):
            return list(self.callees.values()), True
        symbols = self.targets(callee)
        known = self.functions_among(symbols)
        return known, not known or not all(symbol in self.callees for symbol in symbols)

    def calls_the_pool(self, call: nodes.Call) -> bool:
        return bool(self.pooled_callees) and OUTSIDE in self.targets(call.callee)

    def functions_among(self, symbols: Iterable[Symbol]) -> list[Callee]:
        found = [symbol for symbol in symbols if symbol in self.callees]
        return [self.callees[symbol] for symbol in sorted(found, key=in_source_order)]

    def handed_to(self, call: nodes.Intrinsic) -> Targets:
        """The storage that an intrinsic is given the address of, or makes, or has kept."""
        return self._union(o.value for o in call.operands if o.value) | self.own_storage(call)

    def own_storage(self, call: nodes.Intrinsic) -> Targets:
        """The block that an intrinsic allocates, or what it was given in earlier calls."""
        if call.name in _ALLOCATORS:
            block = self._block(call, f"{call.name} block", call)
            return frozenset({OUTSIDE if block in self.pooled else block})
        if call.name in _KEEP_THEIR_OPERAND:
            return self.loaded([self._block(call.name, call.name, call)])
        return _NOTHING

    def carries(self, type_: types.Type) -> bool:
        """Whether a value of this type can hold an address."""
        if isinstance(type_, types.ArrayType):
            return self.carries(type_.element)
        if not isinstance(type_, types.RecordType):
            return isinstance(type_, types.PointerType | types.UnknownType)
        if id(type_) not in self._carriers:
            self._carriers[id(type_)] = False  # faulty source may have a record hold itself
            self._carriers[id(type_)] = any(self.carries(field.type) for field in type_.fields)
        return self._carriers[id(type_)]

    def _union(self, values: Iterable[nodes.Expression]) -> Targets:
        return _NOTHING.union(*map(self.targets, values))

    def _from_temporary(self, place: nodes.Expression) -> Targets:
        """What a field of a returned or literal record holds."""
        while isinstance(place, nodes.Member):
            place = place.record
        is_value = isinstance(place, nodes.Call | nodes.Aggregate | nodes.Conditional)
        return self.targets(place) if is_value else _NOTHING

    def _converted(self, value: nodes.Expression, type_: types.Type) -> Targets:
        if isinstance(value.type, types.IntType) and not isinstance(value, nodes.Number):
            return frozenset(self._loose) if self.carries(type_) else _NOTHING
        return self.targets(value)

    def _result(self, call: nodes.Intrinsic) -> Targets:
        found = self.handed_to(call) | self._written_by(call)
        return found | self._loose if call.name == "va_arg" else found

    def _written_by(self, call: nodes.Intrinsic) -> Targets:
        places = (o.value for o in call.operands if o.value and o.access is not nodes.Access.READ)
        return _NOTHING.union(*map(self.homes, places))

    def _block(self, key: object, name: str, node: nodes.ASTNode) -> Symbol:
        if key not in self._blocks:
            self._blocks[key] = unnamed_storage(name, node)
        return self._blocks[key]

    def _rules(self, module: nodes.Module) -> Iterator[Callable[[], None]]:
        """Each place where an address may move. It also notes what comes from other units."""
        called: set[Symbol] = set()
        declared: set[Symbol] = set()
        for top in (*module.body, *module.included):
            for node in walk(top):
                if isinstance(node, nodes.Ident):
                    self.owner(node.symbol)
                elif isinstance(node, nodes.Function | nodes.Entry):
                    holder = node if isinstance(node, nodes.Function) else top
                    if isinstance(holder, nodes.Function):
                        self.callees[node.symbol] = Callee(holder, node.parameters)
                elif isinstance(node, nodes.Call) and isinstance(node.callee, nodes.Ident):
                    called.add(node.callee.symbol)
                elif isinstance(node, nodes.Declare):
                    declared.add(self.owner(node.symbol))
                if rule := self._rule(node, top):
                    yield rule
        for variable in self.owner.external.values():
            if not module.entry or variable not in declared:
                self._held[variable].add(OUTSIDE)
        for symbol, callee in self.callees.items():
            is_exported = not module.entry and symbol.storage is Storage.EXTERNAL
            if is_exported or symbol is module.entry or not (module.entry or symbol in called):
                for parameter in callee.parameters:
                    self._held[parameter].add(OUTSIDE)

    def _rule(self, node: nodes.ASTNode, top: nodes.Statement) -> Callable[[], None] | None:
        match node:
            case nodes.Binary(operator="=") if self._moves_address(node.left.type, node.right):
                return partial(self._assign, node.left, node.right)
            case nodes.Declare() if node.value and self._moves_address(
                node.symbol.type, node.value
            ):
                home = [self.owner(node.symbol.root)]
                return partial(self._store, home, node.symbol.type, node.value)
            case nodes.Return() if node.value and isinstance(top, nodes.Function):
                result: Any = getattr(top.symbol.type, "result", types.UNKNOWN)
                return partial(self._store, [top.symbol], result, node.value)
            case nodes.Convert() if isinstance(node.type, types.IntType):
                if self._moves_address(node.type, node.value):
                    return partial(self._store, [], node.type, node.value)
            case nodes.Call():
                return partial(self._call, node)
            case nodes.Intrinsic() if node.name in LIBRARY or node.name.startswith("EXEC-"):
                return partial(self._intrinsic, node)
        return None

    def _moves_address(self, type_: types.Type, value: nodes.Expression) -> bool:
        return self.carries(type_) or isinstance(value.type, types.PointerType | types.ArrayType)

    def _add(self, into: set[Symbol], targets: Targets) -> None:
        if not self.pooled.isdisjoint(targets):
            targets = targets - self.pooled | {OUTSIDE}
        if not targets <= into:
            into |= targets
            self._changed = True
            if len(into) > _LARGEST_SET:
                self.pooled |= into - {OUTSIDE}
                into.clear()
                into.add(OUTSIDE)

    def _settle_pool(self) -> None:
        """Takes what was pooled out of every set, and adds what it holds to the outside memory."""
        sets = (*self._held.values(), *self._bases.values(), *self._pool_arguments.values())
        for targets in (*sets, self._pool_results) if self.pooled else ():
            if not self.pooled.isdisjoint(targets):
                targets -= self.pooled
                targets.add(OUTSIDE)
                self._changed = True
        stored = (symbol for symbol in self.pooled if symbol.kind is not SymbolKind.FUNCTION)
        self._add(self._held[OUTSIDE], self.loaded(stored))

    def _call_the_pool(self) -> None:
        callees = self.functions_among(self.pooled)
        self._changed |= len(callees) > len(self.pooled_callees)
        self.pooled_callees = callees
        for function, parameters in callees if self._is_pool_called else ():
            for position, given in self._pool_arguments.items():
                parameter = parameters[position] if position < len(parameters) else None
                if parameter and parameter.storage is Storage.BASED:
                    self._add(self._bases[self.owner(parameter)], frozenset(given))
                elif parameter and not isinstance(parameter.type, types.IntType):
                    self._add(self._held[parameter], frozenset(given))
                else:
                    self._add(self._loose, frozenset(given))
            self._add(self._pool_results, self.loaded([function.symbol]))

    def _store(self, homes: Iterable[Symbol], type_: types.Type, value: nodes.Expression) -> None:
        targets = self._converted(value, type_)
        if isinstance(type_, types.IntType):
            self._add(self._loose, targets)
        elif targets:
            for home in homes:
                self._add(self._held[home], targets)

    def _assign(self, place: nodes.Expression, value: nodes.Expression) -> None:
        if isinstance(place, nodes.AddressOf) and (variable := variable_of(place.place)):
            self._add(self._bases[self.owner(variable)], self.targets(value))
        else:
            self._store(self.homes(place), place.type, value)

    def _call(self, call: nodes.Call) -> None:
        known, is_open = self.called(call)
        for callee in known:
            for parameter, argument in zip(callee.parameters, call.arguments, strict=False):
                if parameter.storage is Storage.BASED:
                    self._add(self._bases[self.owner(parameter)], self.targets(argument))
                else:
                    self._store([parameter], parameter.type, argument)
            self._add(self._loose, self._union(call.arguments[len(callee.parameters) :]))
        if is_open:
            if self.calls_the_pool(call):
                self._is_pool_called = True
                for position, argument in enumerate(call.arguments):
                    passed = self._converted(argument, types.ADDRESS)
                    self._add(self._pool_arguments[position], passed)
            given = self._union(call.arguments)
            self._call_back(given, given | {OUTSIDE})
            for home in given:
                if home.kind is not SymbolKind.FUNCTION and self.carries(home.type):
                    self._add(self._held[home], frozenset({OUTSIDE}))

    def _intrinsic(self, call: nodes.Intrinsic) -> None:
        given, written = self.handed_to(call), self._written_by(call)
        self._call_back(given, given | written)
        if call.name in _KEEP_THEIR_OPERAND:
            self._add(self._held[self._block(call.name, call.name, call)], written)
        for operand in call.operands:
            if operand.value and operand.access is not nodes.Access.READ:
                is_pointer = isinstance(operand.value.type, types.PointerType)
                stored = self.loaded(given) | (given if is_pointer else _NOTHING)
                for home in self.homes(operand.value):
                    if self.carries(home.type):
                        self._add(self._held[home], stored)

    def _call_back(self, given: Targets, arguments: Targets) -> None:
        for callee in self.functions_among(given):
            for parameter in callee.parameters:
                self._add(self._held[parameter], arguments)


def variable_of(place: nodes.Expression) -> Symbol | None:
    while isinstance(place, nodes.Member):
        place = place.record
    return place.symbol if isinstance(place, nodes.Ident) else None


def in_source_order(symbol: Symbol) -> tuple[int, str]:
    return symbol.span[0], symbol.name
