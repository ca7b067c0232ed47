"""The shape of a program's input: its reads, with just the code that decides how often they run."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from cognir.analysis.learner import PASSES, learner_form
from cognir.analysis.learner.formats import WRITERS, drop_formats
from cognir.analysis.learner.shapes import variable_of
from cognir.analysis.normal.uses import mentioned
from cognir.clones.behaviour.fields import Field, FieldFinder
from cognir.clones.behaviour.formulas import Known, evaluate, remember
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Expression
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import children, walk
from cognir.metamodel.unit import CompilationUnit

Source = Callable[[Field, bool, list[str]], str]
"""From a field, whether it decides how much is read, and the tokens so far, to the next token."""

_MOST_TOKENS, _MOST_ROUNDS, _MOST_ITEMS = 150, 400, 5000
_DEEPEST_CALL = 12


@dataclass(slots=True)
class _Choice:
    arms: list[tuple[Expression | None, "list[_Item]"]]


@dataclass(slots=True)
class _Repeat:
    """`reading` is what the test itself reads. With no count, it goes round `open_rounds` times."""

    test: Expression | None
    reading: "list[_Item]"
    body: "list[_Item]"
    test_first: bool
    open_rounds: int


@dataclass(slots=True)
class _Leave:
    pass


_Item = Field | nodes.Binary | _Choice | _Repeat | _Leave


@dataclass(slots=True)
class Input:
    tokens: list[str] = field(default_factory=list)
    text: str = ""


class Shape:
    def __init__(self, unit: CompilationUnit) -> None:
        self.module = module = learner_form(unit, [p for p in PASSES if p is not drop_formats]).ast
        self._finder = FieldFinder(module)
        self._functions = {f.symbol: f for f in module.body if type(f) is nodes.Function}
        self._calls: list[Symbol] = []
        self._room = _MOST_ITEMS
        items = self._called(module.entry, []) if module.entry else []
        self._counts = _deciding(items)
        self._items = _pruned(items, self._counts, in_loop=False)
        self.reads = _reads(self._items)
        self.is_line_based = self._finder.is_line_based

    def generate(self, source: Source) -> Input:
        writer = _Writer(source, self._counts)
        writer.items(self._items)
        writer.end_line()
        return Input(writer.tokens, "".join(writer.text) + "\n")

    def _called(self, symbol: Symbol, arguments: list[Expression]) -> list[_Item]:
        function = self._functions.get(symbol)
        if not function or symbol in self._calls or len(self._calls) > _DEEPEST_CALL:
            return []
        self._calls.append(symbol)
        bound: list[_Item] = [
            nodes.Binary(value.span, value.type, "=", nodes.Ident(value.span, p.type, p), value)
            for p, value in zip(function.parameters, arguments, strict=False)
        ]
        body = self._block(function.body)
        self._calls.pop()
        return bound + body

    def _block(self, body: list[nodes.Statement]) -> list[_Item]:
        return [item for statement in body for item in self._items_of(statement)]

    def _items_of(self, node: nodes.ASTNode | None) -> list[_Item]:
        self._room -= type(node) is nodes.Call
        if node is None or self._room < 0:
            return []
        match node:
            case nodes.If():
                arms = [(arm.test, self._block(arm.body)) for arm in node.arms]
                return [
                    *self._items_of(node.arms[0].test),
                    _Choice([*arms, (None, self._block(node.otherwise))]),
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
                return [_Repeat(node.test, reading, body, node.test_first, 1 if answers else 3)]
            case nodes.Break() | nodes.Return():
                return [*self._items_of(getattr(node, "value", None)), _Leave()]
            case nodes.Call(callee=nodes.Ident(symbol=callee)):
                given = [item for argument in node.arguments for item in self._items_of(argument)]
                return given + [
                    i for i in self._called(callee, node.arguments) if type(i) is not _Leave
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


def _bodies(item: _Item) -> list[list[_Item]]:
    if type(item) is _Choice:
        return [body for _, body in item.arms]
    return [item.reading, item.body] if type(item) is _Repeat else []


def _reads(items: list[_Item]) -> bool:
    return any(type(item) is Field or any(map(_reads, _bodies(item))) for item in items)


def _deciding(items: list[_Item]) -> set[Symbol]:
    """The variables on which the tests of loops that read depend."""
    wanted: list[Symbol] = []
    sources: dict[Symbol | None, set[Symbol]] = {}
    pending = list(items)
    while pending:
        item = pending.pop()
        pending += (inner for body in _bodies(item) for inner in body)
        if type(item) is nodes.Binary:
            sources.setdefault(variable_of(item.left), set()).update(mentioned(item.right))
        elif type(item) is _Repeat and item.test and _reads([item]):
            targets = {f.variable for f in item.reading + item.body if type(f) is Field}
            wanted += mentioned(item.test) - targets
    found = set()
    while wanted:
        if (symbol := wanted.pop()) not in found:
            found.add(symbol)
            wanted += sources.get(symbol, ())
    return found


def _pruned(items: list[_Item], counts: set[Symbol], *, in_loop: bool) -> list[_Item]:
    kept: list[_Item] = []
    for item in items:
        if type(item) is _Choice:
            item = _Choice(
                [(test, _pruned(body, counts, in_loop=in_loop)) for test, body in item.arms]
            )
            is_needed = any(_bodies(item))
        elif type(item) is _Repeat:
            is_needed = _reads([item])
            item = replace(item, body=_pruned(item.body, counts, in_loop=True))
        elif type(item) is nodes.Binary:
            is_needed = variable_of(item.left) in counts
        else:
            is_needed = type(item) is Field or in_loop
        kept += [item] * is_needed
    return kept


class _Writer:
    """Follows a shape, drawing a token for each field."""

    def __init__(self, source: Source, counts: set[Symbol]) -> None:
        self.source, self.counts = source, counts
        self.known: Known = dict.fromkeys(counts, 0)
        self.tokens: list[str] = []
        self.text: list[str] = []
        self.starts_line, self.is_closing, self.rounds = False, False, 0

    def items(self, items: list[_Item]) -> bool:
        """False if a loop is left."""
        for item in items:
            if type(item) is Field:
                self.field(item)
            elif type(item) is nodes.Binary:
                evaluate(item, self.known)
            elif type(item) is _Repeat:
                self.repeat(item)
            elif type(item) is _Leave or (type(item) is _Choice and not self.choose(item)):
                return False
        return True

    def end_line(self) -> None:
        if self.starts_line:
            self.field(Field("word"))

    def field(self, field: Field) -> None:
        if field.kind == "line":
            self.end_line()
            self.starts_line = True
            return
        token = (
            "0"
            if self.is_closing
            else self.source(field, field.variable in self.counts, self.tokens)
        )
        follows_number = bool(self.tokens) and self.tokens[-1].isdigit() and not field.width
        separator = field.separator or "\n" * (
            follows_number and field.kind == "character" and self.text[-2] != ""
        )
        self.text += ("\n" if self.starts_line else separator) * bool(self.tokens), token
        self.tokens.append(token)
        self.starts_line = False
        if field.variable:
            remember(
                self.known,
                field.variable,
                int(token) if token.removeprefix("-").isdecimal() else None,
            )

    def choose(self, choice: _Choice) -> bool:
        """Where a test cannot be told, takes its arm only if that reads."""
        for test, body in choice.arms:
            holds = evaluate(test, self.known, wholly=True) if test else True
            if holds or (holds is None and _reads(body)):
                return self.items(body)
        return True

    def repeat(self, loop: _Repeat) -> None:
        """A loop that no count bounds gets a few rounds, and one of zeros if that would end it."""
        is_counted = bool(loop.test and not loop.reading and mentioned(loop.test) & self.counts)
        for done in range(_MOST_ROUNDS):
            self.rounds += 1
            if self.rounds > _MOST_ROUNDS or len(self.tokens) > _MOST_TOKENS:
                return None
            if not is_counted and done >= loop.open_rounds:
                return self.close(loop)
            self.items(loop.reading)
            holds = (
                evaluate(loop.test, self.known) if loop.test and (done or loop.test_first) else True
            )
            is_counted &= holds is not None
            if (holds is not None and not holds) or not self.items(loop.body):
                return None

    def close(self, loop: _Repeat) -> None:
        tests = [
            loop.test,
            *(
                test
                for i in loop.body
                if type(i) is _Choice
                for test, body in i.arms
                if _Leave() in body
            ),
        ]
        read = {f.variable for f in loop.reading + loop.body if type(f) is Field}
        if any(
            type(n) is nodes.Binary
            and n.operator in ("==", "!=", ">")
            and variable_of(n.left) in read - {None}
            for n in walk(*filter(None, tests))
        ):
            self.is_closing = True
            self.items(loop.reading or loop.body)
            self.is_closing = False
