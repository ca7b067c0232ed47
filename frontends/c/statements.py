"""Blocks, choices and loops."""

from pycparser import c_ast

from cognir.frontends.c.context import EXPRESSIONS, STATEMENTS, Body, Context, lowers
from cognir.frontends.c.expressions import effects
from cognir.frontends.c.jumps import routine_of
from cognir.frontends.c.operations import assignable, test
from cognir.frontends.c.syntax import ExpressionStatement, IfChain, Node, Unparsed
from cognir.metamodel.nodes import Arm, Expression, ExprStmt, If, Loop, Return, Sequence
from cognir.metamodel.types import VOID, FunctionType


def lower_all(cx: Context, items: list[Node], body: Body) -> None:
    """Empties `items` as it goes, so that the two trees are never both whole in memory."""
    items.reverse()
    while items:
        item = items.pop()
        STATEMENTS[type(item)](cx, item, body)


def _body(cx: Context, node: Node) -> Body:
    body: Body = []
    STATEMENTS[type(node)](cx, node, body)
    return body


@lowers(STATEMENTS, c_ast.Compound)
def _block(cx: Context, node: Node, body: Body) -> None:
    cx.enter()
    lower_all(cx, node.block_items, body)
    cx.leave()


@lowers(EXPRESSIONS, c_ast.Compound)
def _block_as_value(cx: Context, node: Node) -> Expression:
    routine, items = cx.routine, node.block_items
    if not routine:
        return cx.invalid(node.coord, "a statement expression must be inside a function")
    last = items.pop() if items and isinstance(items[-1], ExpressionStatement) else None
    switch, routine.switch = routine.switch, None
    body: Body = []
    cx.enter()
    lower_all(cx, items, body)
    value = cx.value(last.expression) if last else None
    cx.leave()
    routine.switch = switch
    return Sequence(node.coord, value.type if value else VOID, body, value)


@lowers(STATEMENTS, ExpressionStatement)
def _expression(cx: Context, node: ExpressionStatement, body: Body) -> None:
    effects(cx, node.expression, body, node.coord)


@lowers(STATEMENTS, Unparsed)
def _unparsed(cx: Context, node: Unparsed, body: Body) -> None:
    body.append(ExprStmt(node.coord, cx.opaque(node.coord)))


@lowers(STATEMENTS, IfChain)
def _if(cx: Context, node: IfChain, body: Body) -> None:
    arms = [Arm(span, test(cx, tested), _body(cx, then)) for tested, then, span in node.arms]
    otherwise = _body(cx, node.otherwise) if node.otherwise else []
    if len(otherwise) == 1 and isinstance(inner := otherwise[0], If) and inner.arms:
        arms, otherwise = arms + inner.arms, inner.otherwise
    body.append(If(node.coord, arms, otherwise))


def _loop_body(cx: Context, node: Node) -> Body:
    enclosing = routine_of(cx).enclosing
    enclosing.append(None)
    body = _body(cx, node)
    enclosing.pop()
    return body


@lowers(STATEMENTS, c_ast.While)
def _while(cx: Context, node: Node, body: Body) -> None:
    body.append(Loop(node.coord, test(cx, node.cond), _loop_body(cx, node.stmt), []))


@lowers(STATEMENTS, c_ast.DoWhile)
def _do(cx: Context, node: Node, body: Body) -> None:
    repeated = _loop_body(cx, node.stmt)
    body.append(Loop(node.coord, test(cx, node.cond), repeated, [], test_first=False))


@lowers(STATEMENTS, c_ast.For)
def _for(cx: Context, node: Node, body: Body) -> None:
    cx.enter()
    lower_all(cx, node.init, body)
    loop = Loop(node.coord, test(cx, node.cond) if node.cond else None, [], [])
    if node.next:
        effects(cx, node.next, loop.step)
    loop.body = _loop_body(cx, node.stmt)
    body.append(loop)
    cx.leave()


@lowers(STATEMENTS, c_ast.Return)
def _return(cx: Context, node: Node, body: Body) -> None:
    type, value = routine_of(cx).symbol.type, None
    if node.expr and isinstance(type, FunctionType) and type.result is not VOID:
        value = assignable(cx, cx.value(node.expr), type.result)
    elif node.expr:
        effects(cx, node.expr, body)
    body.append(Return(node.coord, value))
