"""Structure-based traversal: a tree as the sequence `( A ( B ) B ) A`."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from cognir.backends.notation import describe_type, name_of, spell_number
from cognir.metamodel import nodes
from cognir.metamodel.headroom import headroom
from cognir.metamodel.schema import NODE_CLASSES, features
from cognir.metamodel.symbols import Origin, Symbol, SymbolKind
from cognir.metamodel.types import Type

_NEEDS_ESCAPE = re.compile(rb'[^!-~]|[()\[\]{}\\"]')
_PREFIXES = {SymbolKind.FUNCTION: "FUNC", SymbolKind.LABEL: "LABEL"}
_BRACKETED_FIELDS = {"step", "otherwise"}
_PARTS = {
    cls: [
        (f.name, f.name in _BRACKETED_FIELDS)
        for f in features(cls)
        if (f.is_containment or f.target is Symbol) and f.name not in ("included", "entry")
    ]
    for cls in NODE_CLASSES
}


@headroom()
def sbt_tokens(
    root: nodes.ASTNode, *, typed: bool, anonymise: bool, token_map: Mapping[str, str]
) -> list[str]:
    """The tokens for a tree. If `typed`, declarations and operations are followed by their type."""
    traversal = _Traversal(typed, anonymise, token_map)
    traversal.visit(root)
    return traversal.tokens


@headroom()
def placed_tokens(
    root: nodes.ASTNode, *, anonymise: bool, token_map: Mapping[str, str]
) -> tuple[list[str], dict[nodes.ASTNode, int]]:
    """The tokens for a tree, without types, and the index of the bracket that opens each node."""
    traversal = _PlacingTraversal(anonymise, token_map)
    traversal.visit(root)
    return traversal.tokens, traversal.places


class _Traversal:
    def __init__(self, typed: bool, anonymise: bool, token_map: Mapping[str, str]) -> None:
        self.typed, self.anonymise, self.token_map = typed, anonymise, token_map
        self.tokens: list[str] = []
        self.names: dict[Symbol, str] = {}
        self.numbered: Counter[str] = Counter()

    def visit(self, node: Any) -> None:
        cls = type(node)
        if cls is nodes.Ident:
            self.leaf(self.names.get(node.symbol) or self.name(node.symbol))
        elif cls is Symbol:
            self.leaf(self.names.get(node) or self.name(node))
        elif spell := _LITERALS.get(cls):
            self.leaf(spell(node.value))
        elif cls is nodes.Operand and node.role == "value" and node.value:
            self.visit(node.value)
        else:
            label = _LABELS[cls](self, node) if cls in _LABELS else cls.__name__
            self.tokens += ("(", label)
            if self.typed:
                self.types(node)
            if cls is nodes.Chain:
                self.chain(node)
            else:
                self.parts(node)
            self.tokens += (")", label)

    def parts(self, node: nodes.ASTNode) -> None:
        for field, bracketed in _PARTS[type(node)]:
            if not (value := getattr(node, field)):
                continue
            if bracketed:
                self.tokens += ("(", field)
            if type(value) is list:
                for item in value:
                    self.visit(item)
            else:
                self.visit(value)
            if bracketed:
                self.tokens += (")", field)

    def chain(self, node: nodes.Chain) -> None:
        self.visit(node.operands[0])
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            self.leaf(operator)
            self.visit(operand)

    def types(self, node: nodes.ASTNode) -> None:
        if isinstance(node, nodes.Declare):
            self.leaf(_type_token(node.symbol.type))
        elif isinstance(node, nodes.Expression):
            self.leaf(_type_token(node.type))

    def leaf(self, token: str) -> None:
        self.tokens += ("(", token, ")", token)

    def name(self, symbol: Symbol) -> str:
        if symbol.origin is Origin.LIBRARY:
            token = self.mapped(symbol.name)
        elif self.anonymise:
            prefix = _PREFIXES.get(symbol.kind, "VAR")
            self.numbered[prefix] += 1
            token = f"{prefix}{self.numbered[prefix]}"
        else:
            token = _word(name_of(symbol))
        self.names[symbol] = token
        return token

    def mapped(self, name: str) -> str:
        return _word(self.token_map.get(name, name))


class _PlacingTraversal(_Traversal):
    def __init__(self, anonymise: bool, token_map: Mapping[str, str]) -> None:
        super().__init__(False, anonymise, token_map)
        self.places: dict[nodes.ASTNode, int] = {}

    def visit(self, node: Any) -> None:
        if type(node) is not Symbol:
            self.places[node] = len(self.tokens)
        super().visit(node)


def _escape(text: bytes) -> str:
    return _NEEDS_ESCAPE.sub(lambda byte: b"\\x%02x" % byte[0][0], text).decode("ascii")


@lru_cache(maxsize=1024)
def _word(text: str) -> str:
    return _escape(text.encode("utf-8", "backslashreplace"))


def _type_token(type_: Type) -> str:
    spelling = describe_type(type_, names=False).translate(str.maketrans(" ()[]", "_<><>"))
    return _word(f":{spelling}")


_LITERALS: dict[type, Callable[[Any], str]] = {
    nodes.Number: spell_number,
    nodes.Text: lambda value: f'"{_escape(value)}"',
    nodes.Fill: lambda value: f'ALL"{_escape(value)}"',
}
_LABELS: dict[type, Callable[[_Traversal, Any], str]] = {
    nodes.Binary: lambda _, node: f"Binary:{node.operator}",
    nodes.Unary: lambda _, node: f"Unary:{node.operator}",
    nodes.Round: lambda _, node: f"Round:{node.scale}:{node.mode}",
    nodes.Loop: lambda _, node: "Loop" if node.test_first else "Loop:test_last",
    nodes.Intrinsic: lambda traversal, node: traversal.mapped(node.name),
    nodes.Operand: lambda _, node: _word(node.role) or "Operand",
    nodes.Handler: lambda _, node: f"Handler:{node.event}",
}
