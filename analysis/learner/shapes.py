"""Small trees that the passes build and look for."""

from cognir.metamodel import nodes
from cognir.metamodel.nodes import Expression, Statement
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.types import INT, TEXT


def number(span: Span, value: int) -> nodes.Number:
    return nodes.Number(span, INT, value)


def text(span: Span, value: bytes) -> nodes.Text:
    return nodes.Text(span, TEXT, value)


def ident(span: Span, symbol: Symbol) -> nodes.Ident:
    return nodes.Ident(span, symbol.type, symbol)


def assign(span: Span, target: Expression, value: Expression) -> nodes.ExprStmt:
    return nodes.ExprStmt(span, nodes.Binary(span, target.type, "=", target, value))


def is_number(node: Expression | None, value: int) -> bool:
    return type(node) is nodes.Number and node.value == value


def variable_of(node: Expression | None) -> Symbol | None:
    return node.symbol if type(node) is nodes.Ident else None


def assignment_in(statement: Statement) -> nodes.Binary | None:
    if type(statement) is nodes.ExprStmt:
        expression = statement.expression
        if type(expression) is nodes.Binary and expression.operator == "=":
            return expression
    return None


def intrinsic_in(statement: Statement) -> nodes.Intrinsic | None:
    if type(statement) is nodes.ExprStmt and type(statement.expression) is nodes.Intrinsic:
        return statement.expression
    return None
