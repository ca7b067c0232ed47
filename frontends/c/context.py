"""The state of one file's lowering: its scopes, and the tables that pick a rule for each node."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

from cognir.frontends.c.constants import NotConstant, evaluate
from cognir.frontends.c.conversions import decay
from cognir.frontends.c.library import DECLARATIONS
from cognir.frontends.c.syntax import Node
from cognir.frontends.options import Options
from cognir.frontends.reporter import Reporter
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Expression, Statement
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Scope, Storage, Symbol, SymbolKind, SymbolTable
from cognir.metamodel.types import UNKNOWN, VOID, ArrayType, FunctionType, Type, UnknownType

Body: TypeAlias = list[Statement]
ExpressionRule: TypeAlias = Callable[["Context", Node], Expression]
StatementRule: TypeAlias = Callable[["Context", Node, Body], None]
Rule = TypeVar("Rule")

EXPRESSIONS: dict[type, ExpressionRule] = {}
STATEMENTS: dict[type, StatementRule] = {}
SPECIFIERS: dict[type, Callable[["Context", Node], Type]] = {}
_OF_PROGRAM = {"reporter", "options", "lenient", "module", "defined", "specified", "depths"}


def lowers(table: dict[type, Rule], *classes: type) -> Callable[[Rule], Rule]:
    """Enters a function in a table, as the rule for these classes of node."""

    def enter(rule: Rule) -> Rule:
        table.update(dict.fromkeys(classes, rule))
        return rule

    return enter


@dataclass(slots=True)
class Block:
    """An open scope. `shadowed` has what each name that it declares meant outside it."""

    name: str
    outer: "Block | None"
    scope: Scope | None = None
    shadowed: dict[str, Symbol | None] = field(default_factory=dict)


@dataclass(slots=True)
class Switch:
    """`cases` has each case's label with its first and last value, which `default` lacks."""

    exit: Symbol
    type: Type
    cases: dict[nodes.Label, list[Expression]] = field(default_factory=dict)
    seen: set[int | None] = field(default_factory=set)
    breaks: int = 0


@dataclass(slots=True)
class Routine:
    """A function whose body is being lowered. In `enclosing`, None stands for a loop."""

    symbol: Symbol
    block: Block
    enclosing: list[Switch | None] = field(default_factory=list)
    switch: Switch | None = None
    labels: dict[str, Symbol] = field(default_factory=dict)
    jumps: dict[Symbol, Span] = field(default_factory=dict)
    addresses: dict[Symbol, int] = field(default_factory=dict)
    computed_gotos: list[tuple[nodes.If, Expression]] = field(default_factory=list)
    nested: Body = field(default_factory=list)


class Context:
    """`names` has what is visible now, with tags as `struct tag` and local labels as `name:`."""

    def __init__(self, reporter: Reporter, options: Options, lenient: bool) -> None:
        self.reporter, self.options, self.lenient = reporter, options, lenient
        self.symbols = SymbolTable()
        self.module = nodes.Module((0, reporter.sources.files[0].end), [], [], None)
        self.library = Block("library", None)
        self.file = self.block = Block("file", None, self.symbols.open("file"))
        self.names: dict[str, Symbol] = {}
        self.library_names: dict[str, Symbol] = {}
        self.routine: Routine | None = None
        # The functions and tags that the file defines, which the library's give way to.
        self.defined: Mapping[str, Node] = {}
        self.linked: dict[str, Symbol] = {}
        self.definitions: dict[Symbol, Statement] = {}
        self.mentions: dict[Symbol, set[Symbol] | None] = {}
        self.placed_labels: set[Symbol] = set()
        self.unprototyped: set[Symbol] = set()
        self.missing: dict[tuple[str, SymbolKind], Symbol] = {}
        self.values: dict[Symbol, int] = {}
        self.specified: WeakKeyDictionary[Node, Type] = WeakKeyDictionary()
        self.depths: dict[int, tuple[Type, int]] = {}
        self.members: dict[Type, dict[str, list[Symbol]]] = {}
        # What the IR's types do not say. Equal types may differ in it, hence the ids.
        self.truth_bits: dict[int, Symbol] = {}
        self.unions: set[Type] = set()
        self.alignments: dict[int, tuple[Type, int]] = {}
        # Where the counts of variable-length arrays are declared; None in a prototype or a record.
        self.counts: Body | None = None
        self._generated = 0

    def declared(self) -> dict[str, Any]:
        """What has been declared so far, apart from the program that it was declared for."""
        return {name: value for name, value in vars(self).items() if name not in _OF_PROGRAM}

    def resume(self, declared: dict[str, Any]) -> None:
        """Goes on from a copy of what another context had declared."""
        vars(self).update(declared)
        self.truth_bits = {id(field.type): field for field in self.truth_bits.values()}
        self.alignments = {id(entry[0]): entry for entry in self.alignments.values()}

    def leaves_to_library(self, name: str) -> bool:
        return name in DECLARATIONS and name not in self.defined

    def expression(self, node: Node) -> Expression:
        return EXPRESSIONS[type(node)](self, node)

    def value(self, node: Node) -> Expression:
        """An expression, with arrays and functions turned into pointers."""
        value = EXPRESSIONS[type(node)](self, node)
        return decay(value) if isinstance(value.type, (ArrayType, FunctionType)) else value

    def statement(self, node: Node, body: Body) -> None:
        STATEMENTS[type(node)](self, node, body)

    def integer(self, value: Expression, role: str) -> int | None:
        """A constant that the language demands. None is reported, or is a missing header's."""
        try:
            result = evaluate(value, self.values)
        except NotConstant as failure:
            if not isinstance(failure.node.type, UnknownType):
                self.reporter.error(failure.node.span, f"{role} must be a constant")
            return None
        if isinstance(result, float):
            self.reporter.error(value.span, f"{role} must be an integer")
            return None
        return result

    def enter(self, name: str = "block") -> Block:
        self.block = Block(name, self.block)
        return self.block

    def leave(self) -> None:
        for name, outer in self.block.shadowed.items():
            if outer:
                self.names[name] = outer
            else:
                del self.names[name]
        self.block = self.block.outer or self.file

    def bind(self, name: str, symbol: Symbol) -> None:
        self.block.shadowed.setdefault(name, self.names.get(name))
        self.names[name] = symbol

    def local(self, name: str) -> Symbol | None:
        """What the innermost block has declared under this name."""
        return self.names[name] if name in self.block.shadowed else None

    def scope(self, block: Block) -> Scope:
        """A block's place in the symbol table, which it gets only once it declares something."""
        if not block.scope:
            outer = self.scope(block.outer) if block.outer else None
            block.scope = self.symbols.open(block.name, outer)
        return block.scope

    def add(self, symbol: Symbol, block: Block | None = None) -> Symbol:
        if self.names is self.library_names:
            symbol.origin, symbol.span = Origin.LIBRARY, (0, 0)
        self.scope(block or self.block).symbols.append(symbol)
        return symbol

    def declare(self, symbol: Symbol) -> Symbol:
        if self.local(symbol.name):
            self.reporter.error(symbol.span, f"`{symbol.name}` is already declared in this scope")
        self.bind(symbol.name, symbol)
        return self.add(symbol)

    def temporary(self, span: Span, type: Type, purpose: str = "temporary") -> Symbol:
        symbol = self.label(span, purpose)
        symbol.kind, symbol.type, symbol.storage = SymbolKind.VARIABLE, type, Storage.AUTOMATIC
        return self.add(symbol)

    def label(self, span: Span, purpose: str) -> Symbol:
        """A new label, which is not yet in the symbol table."""
        self._generated += 1
        name = f"{purpose}.{self._generated}"
        return Symbol(span, name, SymbolKind.LABEL, VOID, origin=Origin.GENERATED)

    def unresolved(self, span: Span, name: str, kind: SymbolKind, problem: str) -> Symbol:
        """The one symbol for all the uses of a name that nothing declares."""
        if (name, kind) not in self.missing:
            if problem:
                self.doubt(span, problem)
            symbol = Symbol(span, name, kind, UNKNOWN, origin=Origin.MISSING)
            self.missing[name, kind] = self.add(symbol, self.file)
        return self.missing[name, kind]

    def doubt(self, span: Span, problem: str) -> None:
        """An error, or a warning if a missing header could account for it."""
        (self.reporter.warning if self.lenient else self.reporter.error)(span, problem)

    def opaque(self, span: Span, type: Type = UNKNOWN) -> Expression:
        return nodes.Opaque(span, type, self.reporter.sources.text(span))

    def invalid(self, span: Span, problem: str) -> Expression:
        self.reporter.error(span, problem)
        return self.opaque(span)

    def unsupported(self, span: Span, what: str, type: Type = UNKNOWN) -> Expression:
        self.reporter.warning(span, f"{what} is kept only as text")
        return self.opaque(span, type)


def use(span: Span, symbol: Symbol) -> nodes.Ident:
    return nodes.Ident(span, symbol.type, symbol)


def store(symbol: Symbol, value: Expression) -> Statement:
    span = value.span
    return nodes.ExprStmt(span, nodes.Binary(span, symbol.type, "=", use(span, symbol), value))
