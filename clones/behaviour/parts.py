"""The behaviour of a function or paragraph: what it writes, given values for what it reads."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cognir.backends.features import stable_hash
from cognir.clones.behaviour.fields import Field
from cognir.clones.behaviour.sources import COMMON_STYLES, Style, styled_source
from cognir.clones.behaviour.subject import TRIAL_BUDGET, plain_token
from cognir.clones.fragments import Routine
from cognir.interpreter.executable import Executable
from cognir.interpreter.outcome import Result
from cognir.interpreter.values import is_characters
from cognir.interpreter.variables import enclosing
from cognir.metamodel import nodes, types
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.operators import COMPARISONS
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.traversal import children, walk
from cognir.metamodel.unit import CompilationUnit


class Effort(NamedTuple):
    """The most steps for one run of a part, and for all of its runs."""

    a_run: int
    in_all: int


FOR_A_PROGRAM = Effort(TRIAL_BUDGET.max_steps, TRIAL_BUDGET.max_steps * len(COMMON_STYLES))
# An estate has many routines, and the few that loop for long would take most of the time.
FOR_A_ROUTINE = Effort(4000, 20_000)

_FIRST_TRIES, _ELEMENTS = 3, 8
_MOST_INPUTS, _DEEPEST_CALL = 64, 20
_NUMBERS = (types.DecimalType, types.IntType, types.FloatType, types.EditedType, types.BoolType)


def fingerprints(
    unit: CompilationUnit, parts: Sequence[Routine], effort: Effort
) -> list[list[int]]:
    """For each part, a hash of each telling value that it gives on each common input.

    A value tells nothing if it is its variable's usual one, or is only a copy of an input.
    """
    if unit.errors or not parts:
        return [[] for _ in parts]
    everything = list(walk(*unit.ast.body))
    bodies = {n.symbol: n for n in everything if isinstance(n, nodes.Function | nodes.Paragraph)}
    constants = {n.symbol for n in everything if type(n) is nodes.Declare and _is_filled(n)}
    inputs = {part.symbol: _Inputs(part, bodies, constants) for part in parts}
    # Given nothing, a part does the same each time.
    entries = [entry for entry, its in inputs.items() if _values(its, 0, COMMON_STYLES[0])]
    found = {}
    if entries:
        executable = Executable([unit], TRIAL_BUDGET, entries)
        found = {e: _fingerprint(executable, e, inputs[e], effort) for e in entries}
    return [found.get(part.symbol, []) for part in parts]


def _is_filled(node: nodes.Declare) -> bool:
    """Whether a variable starts with something, which it is then taken to keep."""
    value = node.value
    return (
        value is not None and type(value) is not nodes.Fill and getattr(value, "value", True) != 0
    )


class _Inputs:
    """The variables that a part reads before it writes them, and what it compares each with."""

    def __init__(
        self, part: Routine, bodies: dict[Symbol, Routine], constants: set[Symbol]
    ) -> None:
        self.bodies, self.entered, self.depth = bodies, {part.symbol}, 0
        self.written = set(constants)
        self.read = dict.fromkeys(part.parameters if type(part) is nodes.Function else ())
        parameters = len(self.read)
        self.compared: dict[Symbol | None, list[Any]] = {}
        self.visit(part)
        symbols = list(self.read)
        others = sorted(symbols[parameters:], key=lambda symbol: symbol.span)
        # What is also written is mostly a counter or a total, which is meant to start blank.
        others[1:] = [symbol for symbol in others[1:] if symbol not in self.written]
        self.symbols = [*symbols[:parameters], *others][:_MOST_INPUTS]

    def visit(self, node: nodes.ASTNode) -> None:
        if type(node) is nodes.Binary and node.operator == "=":
            self.visit(node.right)
            self.write(node.left)
        elif type(node) is nodes.Operand and node.value and node.access is nodes.Access.WRITE:
            self.write(node.value)
        elif type(node) is nodes.Perform:
            self.enter(node.first)
        elif isinstance(node, nodes.Ident | nodes.Member):
            self.note(node.symbol)
            self.visit_subscripts(node)
        else:
            if (
                type(node) is nodes.Binary
                and node.operator in COMPARISONS
                and isinstance(node.right, nodes.Number | nodes.Text)
            ):
                self.compared.setdefault(_symbol_of(node.left), []).append(node.right.value)
            for child in children(node):
                self.visit(child)

    def visit_subscripts(self, place: nodes.Expression) -> None:
        while isinstance(place, nodes.Member | nodes.Index | nodes.Slice):
            place, *subscripts = children(place)  # type: ignore[assignment]
            for subscript in subscripts:
                self.visit(subscript)

    def write(self, place: nodes.Expression) -> None:
        self.visit_subscripts(place)
        if symbol := _symbol_of(place):
            self.written.add(symbol)

    def note(self, symbol: Symbol) -> None:
        symbol = next((outer.overlays for outer in enclosing(symbol) if outer.overlays), symbol)
        root = symbol.root
        if symbol.kind is SymbolKind.FUNCTION:
            self.enter(symbol)
        elif (
            root.kind is SymbolKind.VARIABLE
            and root.origin is Origin.DECLARED
            and root.storage is not Storage.AUTOMATIC
            and self.written.isdisjoint(enclosing(symbol))
        ):
            self.read.setdefault(symbol)

    def enter(self, symbol: Symbol) -> None:
        if symbol in self.bodies and symbol not in self.entered and self.depth < _DEEPEST_CALL:
            self.entered.add(symbol)
            self.depth += 1
            self.visit(self.bodies[symbol])
            self.depth -= 1


def _symbol_of(place: nodes.Expression) -> Symbol | None:
    while isinstance(place, nodes.Index | nodes.Slice):
        place = place.array if isinstance(place, nodes.Index) else place.text
    return place.symbol if isinstance(place, nodes.Ident | nodes.Member) else None


def _values(inputs: _Inputs, seed: int, style: Style) -> dict[Symbol, Any]:
    source, rng = styled_source(style, seed), random.Random(seed)
    tokens: list[str] = []

    def value(type_: types.Type, compared: list[Any]) -> Any:
        element = (
            type_.element if isinstance(type_, types.ArrayType) else getattr(type_, "target", None)
        )
        if element and not is_characters(element):
            count = min(getattr(type_, "length", None) or _ELEMENTS, _ELEMENTS)
            items = [value(element, compared) for _ in range(count)]
            return None if None in items else items
        if isinstance(type_, _NUMBERS):
            tokens.append(source(Field("number"), False, tokens))
        elif element or isinstance(type_, types.TextType):
            tokens.append(source(Field("word"), False, tokens))
        else:
            return None
        if compared and rng.random() < 0.5:
            return rng.choice(compared)
        return int(tokens[-1]) if isinstance(type_, _NUMBERS) else tokens[-1]

    def in_tables(symbol: Symbol, tables: list[int]) -> Any:
        if not tables:
            return value(symbol.type, inputs.compared.get(symbol, []))
        items = [in_tables(symbol, tables[:-1]) for _ in range(min(tables[-1], _ELEMENTS))]
        return None if None in items else items

    found = {}
    for symbol in inputs.symbols:
        tables = [
            o.type.length or 0
            for o in enclosing(symbol)
            if o is not symbol and isinstance(o.type, types.ArrayType)
        ]
        if len(tables) < 3 and (given := in_tables(symbol, tables)) is not None:
            found[symbol] = given
    return found


def _spelled(value: Any) -> str:
    if isinstance(value, list | dict):
        items = list(value.values() if isinstance(value, dict) else value)
        return " ".join(map(_spelled, items[: 2 * _ELEMENTS]))
    text = value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)
    return " ".join(map(plain_token, text.split()))


def _results(result: Result) -> Iterator[tuple[str, Any]]:
    yield from result.values.items()
    yield from (("<output>", result.stdout), ("<result>", result.returned))


def _fingerprint(
    executable: Executable, entry: Symbol, inputs: _Inputs, effort: Effort
) -> list[int]:
    written: dict[str, dict[int, str]] = {}
    any_finished, spent = False, 0
    for seed, style in enumerate(COMMON_STYLES):
        if (seed == _FIRST_TRIES and not any_finished) or spent >= effort.in_all:
            break
        values = _values(inputs, seed, style)
        try:
            result = executable.run(entry=entry, values=values, max_steps=effort.a_run)
        except CognirError:
            continue
        spent += result.steps
        if result.outcome == "finished":
            any_finished = True
            copies = set(map(_spelled, values.values()))
            for name, value in _results(result):
                if value is not None and (text := _spelled(value)) and text not in copies:
                    written.setdefault(name, {})[seed] = text
    found = set()
    for by_seed in written.values():
        ((usual, count),) = Counter(by_seed.values()).most_common(1)
        telling = (pair for pair in by_seed.items() if count == 1 or pair[1] != usual)
        found |= {stable_hash(f"part {seed} {text}") for seed, text in telling if len(by_seed) > 1}
    return sorted(found)
