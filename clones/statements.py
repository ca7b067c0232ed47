"""A body as the list of statements that its reader sees, each with keys to compare it by."""

import re
from typing import Any, NamedTuple
from zlib import crc32

from cognir.backends.token_map import default_token_map
from cognir.metamodel import nodes
from cognir.metamodel.operators import NEGATED
from cognir.metamodel.source import SourceFile, Span
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.traversal import children, walk
from cognir.metamodel.types import PointerType, Type

_REMAINDERS = ("MOD", "REM")
_PLAIN_VALUES = {0, 1, -1, b"", b" ", b"0", b"\0", b"\n"}
_END_OF_HEAD = re.compile(r"(?:\s*\))*:?")


class Keys(NamedTuple):
    """Hashes of a statement. Each tells apart all that the one before it does, and more.

    `role` is the sort of statement, `shape` its tree with no names or literals, `valued` that with
    its literals, `typed` that with its variables' types, and `worded` has the names instead.
    """

    role: int
    shape: int
    valued: int
    typed: int
    worded: int


class Step(NamedTuple):
    """A simple statement, or the head of a branch or a loop, whose body follows one level deeper.

    `start` and `end` are offsets in its file. `last_line` is where what it opens is closed.
    `names` are those written in it, each once. It is `telling` if it has an uncommon literal.
    """

    start: int
    end: int
    line: int
    end_line: int
    last_line: int
    depth: int
    keys: Keys
    names: tuple[str, ...]
    telling: bool

    @property
    def is_else(self) -> bool:
        return self.keys.role == _ELSE

    @property
    def only_declares(self) -> bool:
        return self.keys.role == _DECLARE


def digest(*parts: object, seed: int = 0) -> int:
    return crc32(" ".join(map(str, parts)).encode("utf-8", "backslashreplace"), seed)


_ELSE, _DECLARE = digest("else"), digest("declare")


def signature(declaration: nodes.Declare) -> int:
    """A hash of a variable's name, type and first value."""
    symbol, inner = declaration.symbol, walk(declaration)
    values = (node.value for node in inner if isinstance(node, nodes.Number | nodes.Text))
    return digest(symbol.name, _sketch(symbol.type), *values)


class StepReader:
    """Collects the steps whose text is in one file.

    All that comes from one piece of text is one step: a macro's use, or a MOVE to many places.
    """

    def __init__(self, file: SourceFile) -> None:
        self.file, self.first, self.last = file, file.base, file.end
        self.steps: list[Step] = []
        self.span: Span | None = None
        self.role, self.depth, self.closed_at = "", 0, 0
        self.shape: list[str] = []
        self.values: list[Any] = []
        self.symbols: list[Symbol] = []

    def read(self, body: list[nodes.Statement]) -> None:
        self._block(body, 0)
        self._finish()

    def _block(self, body: list[nodes.Statement], depth: int) -> None:
        for node in body:
            if self.first <= node.span[0] <= self.last:
                self._statement(node, depth)

    def _statement(self, node: nodes.Statement, depth: int) -> None:
        match node:
            case nodes.ExprStmt(expression=nodes.Intrinsic(handlers=[_, *_]) as operation):
                self._handled(node.span, operation, depth)
            case nodes.ExprStmt():
                self._begin(node.span, _role_of(node.expression), depth)
                self._spell(node.expression)
            case nodes.If():
                self._branches(node, depth)
            case nodes.Loop():
                self._loop(node, depth)
            case nodes.Declare(symbol=symbol):
                if symbol.storage is Storage.AUTOMATIC and symbol.origin is not Origin.GENERATED:
                    self._begin(node.span, "=" if node.value else "declare", depth)
                    self._spell(node)
            case nodes.Label(symbol=Symbol(origin=Origin.GENERATED)):
                pass
            case nodes.Paragraph():
                self._block(node.body, depth)
            case _:
                self._begin(node.span, _ROLES.get(type(node), "jump"), depth)
                self._spell(node)

    def _handled(self, span: Span, operation: nodes.Intrinsic, depth: int) -> None:
        # Some handlers are no phrase with statements: declaratives, and the labels in an EXEC.
        phrases = (h for h in operation.handlers if h.event != "condition")
        written = [h for h in phrases if span[0] < h.span[0] < span[1]]
        inner = [operand.span for operand in operation.operands]
        inner += [s.span for h in operation.handlers if h not in written for s in h.body]
        head = self._head(span, inner) if written else span
        self._begin(head, _role_of(operation), depth, span[1])
        self.shape.append(operation.name)
        for part in (*operation.operands, *(h for h in operation.handlers if h not in written)):
            self._spell(part)
        for handler in written:
            self._begin(self._before(handler.span, handler.body), handler.event, depth + 1)
            self._block(handler.body, depth + 2)

    def _branches(self, node: nodes.If, depth: int) -> None:
        for arm in node.arms:
            closes = node if arm is node.arms[-1] and not node.otherwise else arm
            self._begin(self._head(arm.span, [arm.test.span]), "if", depth, closes.span[1])
            self.shape.append("first" if arm is node.arms[0] else "next")
            self._spell(arm.test)
            self._block(arm.body, depth + 1)
        if node.otherwise:
            start = node.otherwise[0].span[0]
            if node.span[0] < start < node.span[1]:
                self._begin((start, start), "else", depth, node.span[1])
            self._block(node.otherwise, depth + 1)

    def _loop(self, node: nodes.Loop, depth: int) -> None:
        parts: list[nodes.ASTNode] = [*filter(None, [node.test]), *node.step]
        starts = [first.span[0] for first in node.body[:1] if first.span[0] > node.span[0]]
        inside = [part.span for part in parts if part.span[1] <= min([node.span[1], *starts])]
        head = self._head(node.span, inside) if inside else self._before(node.span, node.body)
        self._begin(head, "loop", depth, node.span[1])
        self.shape.append("while" if node.test_first else "do")
        for part in parts:
            self._spell(part)
        self._block(node.body, depth + 1)

    def _head(self, whole: Span, parts: list[Span]) -> Span:
        """From the start of a statement to the end of these parts and their brackets."""
        end = max((end for _, end in parts if whole[0] < end <= whole[1]), default=whole[1])
        closers = _END_OF_HEAD.match(self.file.text, end - self.first, whole[1] - self.first)
        return whole[0], self.first + closers.end() if closers else end

    def _before(self, whole: Span, body: list[nodes.Statement]) -> Span:
        """What stands before the body, on the statement's first line."""
        end = body[0].span[0] if body and whole[0] < body[0].span[0] < whole[1] else whole[1]
        text = self.file.text[whole[0] - self.first : end - self.first]
        return whole[0], whole[0] + len(text.partition("\n")[0].rstrip())

    def _begin(self, span: Span, role: str, depth: int, closed_at: int = 0) -> None:
        if span != self.span and self.first <= span[0] <= self.last:
            self._finish()
            self.span, self.role, self.depth = span, role, depth
            self.closed_at = closed_at if span[1] < closed_at <= self.last else span[1]

    def _spell(self, node: Any) -> None:
        cls, shape = type(node), self.shape
        if cls is nodes.Ident:
            self._name(node.symbol)
        elif cls is nodes.Member and type(node.record) is nodes.Ident:
            # A field has the shape of a variable, and its record counts only if it is spelled out.
            self._name(node.symbol)
            if node.span[1] - node.span[0] > len(node.symbol.name):
                self.symbols.append(node.record.symbol)
        elif cls is nodes.Number or cls is nodes.Text or cls is nodes.Fill:
            shape.append("#")
            self.values.append(node.value)
        elif cls is nodes.Binary:
            shape.append(node.operator)
            self._spell(node.left)
            self._spell(node.right)
        elif cls is nodes.Intrinsic and node.name in _REMAINDERS:
            shape.append("%")
            for operand in node.operands:
                self._spell(operand.value)
        elif cls is nodes.Convert:
            self._spell(node.value)
        elif cls is nodes.Named:
            self._name(node.symbol)
        elif cls is nodes.Unary and (opposite := _opposite(node)):
            shape.append(opposite)
            self._spell(node.operand.left)
            self._spell(node.operand.right)
        else:
            self._spell_other(node)

    def _spell_other(self, node: Any) -> None:
        cls, shape = type(node), self.shape
        if cls is nodes.Declare and node.value:
            shape.append("=")
        elif label := _LABELS.get(cls):
            shape.append(str(getattr(node, label)))
        else:
            shape.append(cls.__name__)
        for link in _LINKS.get(cls, ()):
            self._name(getattr(node, link))
        for child in children(node):
            self._spell(child)
        if cls is not nodes.Declare:
            shape.append(")")

    def _name(self, symbol: Symbol) -> None:
        if symbol.origin is Origin.LIBRARY and symbol.kind is SymbolKind.FUNCTION:
            self.shape.append(symbol.name)
        else:
            self.shape.append("_")
            if symbol.origin is not Origin.GENERATED:
                self.symbols.append(symbol)

    def _finish(self) -> None:
        if self.span:
            self.steps.append(self._step(self.span))
        self.span, self.shape, self.values, self.symbols = None, [], [], []

    def _step(self, span: Span) -> Step:
        start, end = span[0] - self.first, span[1] - self.first
        order: dict[str, int] = {}
        pattern = [order.setdefault(symbol.name, len(order)) for symbol in self.symbols]
        role = digest(self.role)
        shape = digest(" ".join(self.shape), seed=role)
        valued = digest(self.values, pattern, seed=shape)
        typed = digest([_sketch(symbol.type) for symbol in self.symbols], seed=valued)
        keys = Keys(role, shape, valued, typed, digest(list(order), seed=valued ^ 1))
        text = self.file.text[start:end].casefold()
        names = tuple(name for name in order if name.casefold() in text) or tuple(order)[:1]
        position = self.file.position
        line, end_line = position(span[0])[0], position(span[1])[0]
        last_line = end_line if self.closed_at == span[1] else position(self.closed_at)[0]
        telling = not _PLAIN_VALUES.issuperset(self.values)
        return Step(start, end, line, end_line, last_line, self.depth, keys, names, telling)


_ROLES = {nodes.Perform: "call", nodes.Return: "return", nodes.Label: "label"}
_LABELS = {
    nodes.Chain: "operators",
    nodes.Unary: "operator",
    nodes.Intrinsic: "name",
    nodes.Operand: "role",
    nodes.Handler: "event",
    nodes.Round: "mode",
    nodes.Opaque: "text",
}
_LINKS = {
    nodes.Perform: ("first", "last"),
    **dict.fromkeys(
        (nodes.Member, nodes.Declare, nodes.Goto, nodes.Label, nodes.Entry), ("symbol",)
    ),
}


def _role_of(expression: nodes.Expression) -> str:
    if type(expression) is nodes.Intrinsic:
        return default_token_map().get(expression.name, expression.name)
    return "call" if type(expression) is nodes.Call else "="


def _opposite(node: nodes.Unary) -> str | None:
    """UNTIL negates a comparison where `while` has the opposite one."""
    is_negation = node.operator == "!" and type(node.operand) is nodes.Binary
    return NEGATED.get(getattr(node.operand, "operator", "")) if is_negation else None


def _sketch(type_: Type) -> tuple[str, int]:
    return type(type_).__name__, (type_.target if type(type_) is PointerType else type_).size
