"""The shape of a program's input: its reads, with just the code that decides how often they run."""

from dataclasses import replace

from cognir.analysis.learner import PASSES, learner_form
from cognir.analysis.learner.formats import WRITERS, drop_formats
from cognir.analysis.learner.shapes import variable_of
from cognir.analysis.normal.uses import mentioned
from cognir.clones.behaviour.fields import Field, FieldFinder
from cognir.clones.behaviour.plans import (
    Choice,
    Input,
    Item,
    Leave,
    Repeat,
    Source,
    Writer,
    bodies,
    reads,
)
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Expression
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import children, walk
from cognir.metamodel.unit import CompilationUnit

_MOST_CALLS = 5000
_DEEPEST_CALL = 12


class Shape:
    def __init__(self, unit: CompilationUnit) -> None:
        self.module = module = learner_form(unit, [p for p in PASSES if p is not drop_formats]).ast
        self._finder = FieldFinder(module)
        self._functions = {f.symbol: f for f in module.body if type(f) is nodes.Function}
        self._calls: list[Symbol] = []
        self._room = _MOST_CALLS
        items = self._called(module.entry, []) if module.entry else []
        self._counts = _deciding(items)
        self._items = _pruned(items, self._counts, in_loop=False)
        self.reads = reads(self._items)
        self.is_line_based = self._finder.is_line_based

    def generate(self, source: Source) -> Input:
        return Writer(source, self._counts).write(self._items)

    def _called(self, symbol: Symbol, arguments: list[Expression]) -> list[Item]:
        function = self._functions.get(symbol)
        if not function or symbol in self._calls or len(self._calls) > _DEEPEST_CALL:
            return []
        self._calls.append(symbol)
        bound: list[Item] = [
            nodes.Binary(value.span, value.type, "=", nodes.Ident(value.span, p.type, p), value)
            for p, value in zip(function.parameters, arguments, strict=False)
        ]
        body = self._block(function.body)
        self._calls.pop()
        return bound + body

    def _block(self, body: list[nodes.Statement]) -> list[Item]:
        return [item for statement in body for item in self._items_of(statement)]

    def _items_of(self, node: nodes.ASTNode | None) -> list[Item]:
        self._room -= type(node) is nodes.Call
        if node is None or self._room < 0:
            return []
        match node:
            case nodes.If():
                arms = [(arm.test, self._block(arm.body)) for arm in node.arms]
                return [
                    *self._items_of(node.arms[0].test),
                    Choice([*arms, (None, self._block(node.otherwise))]),
                ]
            case nodes.Loop():
                reading = [
                    item for item in self._items_of(node.test) if type(item) is not nodes.Binary
                ]
                body = self._block(node.body + node.step)
                if any(
                    type(i) is Field and i.kind == "character" and not i.separator
                    for i in reading + body
                ) and not _is_counted(node):
                    return [Field("word")]  # a token or a line, read a character at a time
                answers = any(
                    type(n) is nodes.Intrinsic and n.name in WRITERS for n in walk(*node.body)
                )
                return [Repeat(node.test, reading, body, node.test_first, 1 if answers else 3)]
            case nodes.Break() | nodes.Return():
                return [*self._items_of(getattr(node, "value", None)), Leave()]
            case nodes.Call(callee=nodes.Ident(symbol=callee)):
                given = [item for argument in node.arguments for item in self._items_of(argument)]
                return given + [
                    i for i in self._called(callee, node.arguments) if type(i) is not Leave
                ]
        if fields := self._finder.fields(node):
            return list(fields)
        inner = [item for child in children(node) for item in self._items_of(child)]
        if (
            type(node) is nodes.Binary
            and node.operator == "="
            and (target := variable_of(node.left))
        ):
            if type(node.right) is nodes.Call and sum(type(item) is Field for item in inner) == 1:
                return [Field("number", target)]  # a function that reads a number and gives it
            return [*(item for item in inner if type(item) is not nodes.Binary), node]
        return inner


def _is_counted(loop: nodes.Loop) -> bool:
    return (
        type(loop.test) is nodes.Binary
        and loop.test.operator in ("<", "<=")
        and bool(variable_of(loop.test.left))
    )


def _deciding(items: list[Item]) -> set[Symbol]:
    """The variables on which the tests of loops that read depend."""
    wanted: list[Symbol] = []
    sources: dict[Symbol | None, set[Symbol]] = {}
    pending = list(items)
    while pending:
        item = pending.pop()
        pending += (inner for body in bodies(item) for inner in body)
        if type(item) is nodes.Binary:
            sources.setdefault(variable_of(item.left), set()).update(mentioned(item.right))
        elif type(item) is Repeat and item.test and reads([item]):
            targets = {f.variable for f in item.reading + item.body if type(f) is Field}
            wanted += mentioned(item.test) - targets
    found = set()
    while wanted:
        if (symbol := wanted.pop()) not in found:
            found.add(symbol)
            wanted += sources.get(symbol, ())
    return found


def _pruned(items: list[Item], counts: set[Symbol], *, in_loop: bool) -> list[Item]:
    kept: list[Item] = []
    for item in items:
        if type(item) is Choice:
            item = Choice(
                [(test, _pruned(body, counts, in_loop=in_loop)) for test, body in item.arms]
            )
            is_needed = any(bodies(item))
        elif type(item) is Repeat:
            is_needed = reads([item])
            item = replace(item, body=_pruned(item.body, counts, in_loop=True))
        elif type(item) is nodes.Binary:
            is_needed = variable_of(item.left) in counts
        else:
            is_needed = type(item) is Field or in_loop
        kept += [item] * is_needed
    return kept
