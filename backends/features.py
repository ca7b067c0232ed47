"""Structure evidence: a program as bags of features, taken from its normal form.

Variables have no names here. Each is described by where its value came from, so that the same
calculation gives the same features however it is split over statements and temporaries.
"""

from array import array
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

from cognir.analysis.learner import Pass
from cognir.analysis.learner.shapes import assignment_in, is_number, variable_of
from cognir.analysis.normal import NORMALISATIONS, normal_form
from cognir.backends.notation import spell_number
from cognir.backends.token_map import default_token_map
from cognir.metamodel import nodes
from cognir.metamodel.headroom import headroom
from cognir.metamodel.operators import terms
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import children
from cognir.metamodel.types import ArrayType, PointerType, TextType
from cognir.metamodel.unit import CompilationUnit

# Chosen on C programs alone, by benchmarks/fit_structure.py.
FAMILY_WEIGHTS = {
    "text": 1.0,
    "number": 0.5,
    "operation": 1.5,
    "formula": 1.0,
    "control": 0.5,
    "input": 1.0,
    "output": 1.0,
}

_FAMILY_NUMBERS = {family: number << 32 for number, family in enumerate(FAMILY_WEIGHTS)}
_SYMMETRIC = {"+", "*", "&", "|", "^", "==", "logic", "MAX", "MIN"}
# A test and its opposite differ only in the order of two branches.
_UNSIGNED = {"!=": "==", "<=": "<", ">": "<", ">=": "<", "&&": "logic", "||": "logic"}
_DEEPEST_CALL = 20


class Features(NamedTuple):
    """Each key is a family's number and a feature's hash."""

    keys: "array[int]"
    counts: "array[int]"


class _Value(NamedTuple):
    """A value in three degrees of detail: its operator, that with its operands' operators, and the
    whole formula back to the input.
    """

    kind: str
    operation: str
    formula: str


@headroom()
def structure_features(unit: CompilationUnit, passes: Iterable[Pass] = NORMALISATIONS) -> Features:
    found = _Reader(normal_form(unit, passes).ast).read()
    counts: Counter[int] = Counter()
    for (family, feature), count in found.items():
        counts[_FAMILY_NUMBERS[family] | stable_hash(feature)] += count
    return Features(array("Q", counts), array("I", counts.values()))


def stable_hash(text: str) -> int:
    return crc32(text.encode("utf-8", "backslashreplace"))


def _atom(kind: str, formula: str = "") -> _Value:
    return _Value(kind, kind, formula or kind)


def _derived(kind: str, source: _Value) -> _Value:
    return _Value(kind, f"{kind} {source.operation}", f"{kind} {source.formula}")


def _updated_by(assignment: nodes.Binary) -> Symbol | None:
    """The variable, if the assignment calculates its new value starting from its old one."""
    variable, source = variable_of(assignment.left), assignment.right
    is_update = (
        isinstance(source, nodes.Binary | nodes.Chain)
        and variable_of(terms(source)[1][0]) is variable
    )
    return variable if is_update else None


_UNKNOWN = _atom("var")


class _Reader:
    """Reads a program once, in the order in which it would run, going into each call."""

    def __init__(self, module: nodes.Module) -> None:
        self.module = module
        self.unread = {f.symbol: f for f in module.body if type(f) is nodes.Function}
        self.results: dict[Symbol, _Value] = {}
        self.values: dict[Symbol, _Value] = {}
        self.found: Counter[tuple[str, str]] = Counter({("control", "program"): 1})
        self.context: list[str] = [""]
        self.loops = 0
        self.guard = _atom("always")
        self.calls: list[Symbol] = []
        self.inputs: list[str] = []

    def read(self) -> Counter[tuple[str, str]]:
        self.block([item for item in self.module.body if type(item) is not nodes.Function])
        if self.module.entry:
            self.enter(self.module.entry, [])
        # A program that reads no input is taken for a library, all of whose functions count.
        if not self.inputs:
            for symbol in list(self.unread):
                self.enter(symbol, [])
        self.note("input", " ".join(self.inputs))
        self.note("input", " ".join(shape[:-1] for shape in self.inputs))
        return self.found

    def note(self, family: str, feature: str) -> None:
        self.found[family, feature] += 1

    def enter(self, symbol: Symbol, arguments: list[_Value]) -> _Value:
        if symbol in self.calls:
            self.note("control", "recursion")
        elif len(self.calls) < _DEEPEST_CALL and (function := self.unread.pop(symbol, None)):
            self.values |= zip(function.parameters, arguments, strict=False)
            self.calls.append(symbol)
            self.block(function.body)
            self.calls.pop()
        return self.results.get(symbol, _UNKNOWN)

    def block(self, body: list[nodes.Statement], context: str = "") -> None:
        self.context.append(self.context[-1][-2:] + context)
        for statement in body:
            self.statement(statement)
        self.context.pop()

    def statement(self, node: nodes.ASTNode) -> None:
        match node:
            case nodes.ExprStmt():
                self.value(node.expression)
            case nodes.If():
                outer = self.guard
                for arm in node.arms:
                    self.guard = self.value(arm.test)
                    self.act(f"if {self.guard.kind}")
                    self.block(arm.body, "?")
                self.block(node.otherwise, "?")
                self.guard = outer
            case nodes.Loop():
                self.loop(node)
            case nodes.Return() if node.value and self.calls:
                self.results[self.calls[-1]] = self.value(node.value)
            case nodes.Break() | nodes.Continue() | nodes.Return() | nodes.Goto():
                self.act("leave")

    def act(self, action: str) -> None:
        self.note("control", f"{self.context[-1]} {action}")
        self.note("control", f"{self.loops} {action}")

    def loop(self, node: nodes.Loop) -> None:
        body = node.body + node.step
        step = assignment_in(body[-1]) if body else None
        counter = step and _updated_by(step)
        if (
            step
            and counter
            and isinstance(step.right, nodes.Binary)
            and is_number(step.right.right, 1)
        ):
            self.values[counter] = _atom("i", f"i{self.loops}")
            body.pop()
            self.act("count")
        else:
            self.act("loop")
        if node.test:
            self.value(node.test)
        self.loops += 1
        self.block(body, "*")
        self.loops -= 1

    def value(self, node: nodes.Expression) -> _Value:
        match node:
            case nodes.Ident():
                if node.symbol in self.unread:
                    self.enter(node.symbol, [])
                return self.values.get(node.symbol, _UNKNOWN)
            case nodes.Number():
                self.note("number", spelling := spell_number(node.value))
                return _atom(spelling)
            case nodes.Text():
                text = node.value.decode("utf-8", "replace").strip()
                if text:
                    self.note("text", text)
                return _atom("text", f'"{text}"')
            case nodes.Binary(operator="="):
                return self.assign(node)
            case nodes.Binary() | nodes.Chain():
                operators, operands = terms(node)
                result = self.value(operands[0])
                for operator, operand in zip(operators, operands[1:], strict=True):
                    result = self.apply(operator, [result, self.value(operand)])
                return result
            case nodes.Unary():
                return self.apply(f"unary{node.operator}", [self.value(node.operand)])
            case nodes.Index():
                array, index = self.value(node.array), self.value(node.index)
                self.note("operation", f"at({index.operation})")
                place = index.formula if type(node.index) is nodes.Number else ""
                return _atom("at", f"{array.formula}[{place}]"[-40:])
            case nodes.Call(callee=nodes.Ident(symbol=callee)):
                return self.enter(callee, [self.value(argument) for argument in node.arguments])
            case nodes.Intrinsic():
                return self.intrinsic(node)
            case nodes.Conditional():
                for option in node.options:
                    self.act(f"if {self.value(option.test).kind}")
                    self.value(option.value)
                return self.value(node.otherwise)
        result = _UNKNOWN
        for child in children(node):
            if isinstance(child, nodes.Expression):
                result = self.value(child)
            else:
                self.statement(child)
        return result

    def apply(self, operator: str, operands: list[_Value]) -> _Value:
        if operator in (">", "<="):
            operands.reverse()
        kind = _UNSIGNED.get(operator, operator)
        kinds, formulas = [v.kind for v in operands], [v.formula for v in operands]
        if kind in _SYMMETRIC:
            kinds, formulas = sorted(kinds), sorted(formulas)
        operation = f"{kind}({','.join(kinds)})"
        formula = str(stable_hash(f"{kind}({','.join(formulas)})"))
        self.note("operation", operation)
        self.note("formula", formula)
        for operand in operands:
            self.note("operation", f"{kind} of {operand.kind}")
            self.note("formula", f"{kind} of {operand.operation}")
        return _Value(kind, operation, formula)

    def assign(self, node: nodes.Binary) -> _Value:
        if self.loops and (total := _updated_by(node)):
            self.values[total] = _atom("self")
            update = self.value(node.right)
            self.act(update.operation)
            self.values[total] = _derived("total", update)
            return update
        value = self.value(node.right)
        if not (variable := variable_of(node.left)):
            self.value(node.left)
            self.act(f"store {value.kind}")
        elif self.context[-1].endswith("?"):
            self.act(f"choose {self.guard.kind}")
            self.values[variable] = _derived("choice", self.guard)
        else:
            self.values[variable] = value
        return value

    def intrinsic(self, node: nodes.Intrinsic) -> _Value:
        name = default_token_map().get(node.name, node.name)
        given = [operand.value for operand in node.operands if operand.value]
        if name == "ACCEPT":
            for place in given or [node]:
                self.read_into(place)
            return _atom("in")
        values = [self.value(operand) for operand in given]
        if name == "DISPLAY":
            self.act("write")
            self.note("output", f"{bool(self.loops)} {len(values)}")
            for value in values:
                self.note("output", value.kind)
                self.note("output", value.operation)
                self.note("output", value.formula)
                self.note("output", f"{value.kind} if {self.guard.operation}")
            return _UNKNOWN
        result = self.apply(name, values[:3])
        for handler in node.handlers:
            self.block(handler.body, "?")
        return result

    def read_into(self, place: nodes.Expression) -> None:
        is_text = isinstance(place.type, TextType | ArrayType | PointerType)
        shape = "*" * self.loops + ("t" if is_text else "n")
        value = _atom("in", f"in{len(self.inputs)}")
        self.inputs.append(shape)
        self.note("input", shape)
        self.note("input", f"{len(self.inputs)} {shape}")
        while type(place) is nodes.Index:
            place = place.array
        if type(place) is nodes.Ident:
            self.values[place.symbol] = value
