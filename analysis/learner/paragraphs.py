"""Makes functions of paragraphs, and calls of PERFORM."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from cognir.analysis.learner.shapes import ident, intrinsic_in
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Function, Statement
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Scope, Symbol, SymbolKind
from cognir.metamodel.traversal import rewrite, walk
from cognir.metamodel.types import VOID, FunctionType


@dataclass(slots=True, eq=False)
class _Piece:
    """Paragraphs in a row, between two points where a PERFORM starts or comes back."""

    symbol: Symbol
    body: list[Statement] = field(default_factory=list)
    returns: bool = False


def split_paragraphs(function: Function, scope: Scope) -> list[Function]:
    """The function, then one for each piece of it. Falling or going into a piece calls it."""
    everything = list(walk(function))
    performs = [node for node in everything if type(node) is nodes.Perform]
    targets = {node.symbol for node in everything if type(node) is nodes.Goto}
    firsts, lasts = {p.first for p in performs}, {p.last for p in performs}
    pieces = [_Piece(function.symbol)]
    homes: dict[Symbol, _Piece] = {}

    def lay_out(body: list[Statement]) -> None:
        for statement in body:
            if type(statement) is not nodes.Paragraph:
                pieces[-1].body.append(statement)
                continue
            label = statement.symbol
            if pieces[-1].returns or (label in firsts and (pieces[-1].body or len(pieces) == 1)):
                symbol = Symbol(label.span, label.name, SymbolKind.FUNCTION, FunctionType(0, VOID))
                scope.symbols.append(symbol)
                pieces.append(_Piece(symbol))
            homes[label] = pieces[-1]
            if label in targets:
                pieces[-1].body.append(nodes.Label(label.span, label))
            lay_out(statement.body)
            pieces[-1].returns |= label in lasts

    lay_out(function.body)
    for piece in pieces:
        homes |= {node.symbol: piece for node in walk(*piece.body) if type(node) is nodes.Label}
    for piece, following in pairwise(pieces):
        if not piece.returns and not (piece.body and _leaves(piece.body[-1])):
            piece.body.append(_call(following.symbol.span, following.symbol))
    made = [_as_function(piece, homes) for piece in pieces]
    return [replace(function, body=made[0].body), *made[1:]]


def _as_function(piece: _Piece, homes: dict[Symbol, _Piece]) -> Function:
    at_end = set()
    while piece.body and type(label := piece.body[-1]) is nodes.Label:
        at_end.add(label.symbol)
        piece.body.pop()
    reached = set()

    def perform(node: nodes.Perform) -> Statement:
        if node.first not in homes:  # an unresolved name
            return replace(node, last=node.first)
        return _call(node.span, homes[node.first].symbol)

    def goto(node: nodes.Goto) -> Statement | list[Statement]:
        home = homes.get(node.symbol, piece)
        if home is not piece:
            return [_call(node.span, home.symbol), nodes.Return(node.span)]
        reached.add(node.symbol)
        return nodes.Return(node.span) if node.symbol in at_end else node

    function = Function(piece.symbol.span, piece.symbol, [], piece.body)
    function = rewrite(function, {nodes.Perform: perform, nodes.Goto: goto})
    body = [s for s in function.body if type(s) is not nodes.Label or s.symbol in reached]
    return replace(function, body=body)


def _call(span: Span, function: Symbol) -> Statement:
    return nodes.ExprStmt(span, nodes.Call(span, VOID, ident(span, function), []))


def _leaves(statement: Statement) -> bool:
    call = intrinsic_in(statement)
    return isinstance(statement, nodes.Return | nodes.Goto) or bool(
        call and call.name == "STOP-RUN"
    )
