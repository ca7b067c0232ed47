"""The arithmetic of `#if`, in which every integer has 64 bits and every name is 0."""

from dataclasses import replace
from typing import cast

from pycparser import c_ast

from cognir.frontends.c import literals
from cognir.frontends.c.constants import CALCULATE, UNARY
from cognir.frontends.c.conversions import INT128, ULONG, is_signed, wrap
from cognir.frontends.c.parser import Parser
from cognir.frontends.c.syntax import Ambience, Choice, Malformed, Node, left_spine
from cognir.frontends.c.tokens import Token, is_name
from cognir.frontends.options import Options
from cognir.frontends.reporter import Reporter
from cognir.metamodel.operators import COMPARISONS
from cognir.metamodel.types import LONG, IntType, Type


def holds(tokens: list[Token], reporter: Reporter, options: Options, lenient: bool) -> bool:
    """Whether an expanded condition is true. If `lenient`, a call of an unknown macro is 0."""
    named = [replace(t, type="ID", value="0") if is_name(t) else t for t in tokens]
    tree = Parser(named, reporter, options, Ambience(), tokens[-1].end).parse_condition()
    return _Evaluator(lenient).value(tree, live=True)[0] != 0


def _common(left: Type, right: Type) -> Type:
    return LONG if left is right is LONG else ULONG


class _Evaluator:
    def __init__(self, lenient: bool) -> None:
        self._lenient = lenient

    def value(self, node: Node, live: bool) -> tuple[int, Type]:
        """An operand that is not `live` gives its type, and may divide by zero."""
        if isinstance(node, c_ast.Constant):
            return self._constant(node)
        if isinstance(node, c_ast.ID) or (isinstance(node, c_ast.FuncCall) and self._lenient):
            return 0, LONG
        if isinstance(node, c_ast.UnaryOp) and node.op in UNARY:
            value, type = self.value(node.expr, live)
            type = LONG if node.op == "!" else type
            return wrap(int(UNARY[node.op](value)), type), type
        if isinstance(node, c_ast.BinaryOp):
            first, steps = left_spine(node)
            result = self.value(first, live)
            for step in steps:
                result = self._binary(step, *result, live)
            return result
        if isinstance(node, c_ast.ExprList):
            return [self.value(part, live) for part in node.exprs][-1]
        if isinstance(node, Choice):
            return self._choice(node, live)
        raise Malformed(node.coord, "`#if` takes only integers, macros and operators")

    def _constant(self, node: Node) -> tuple[int, Type]:
        try:
            type, value = literals.constant(node.value)
        except ValueError as error:
            raise Malformed(node.coord, str(error)) from None
        if not isinstance(type, IntType):
            raise Malformed(node.coord, "`#if` cannot compute with floating-point numbers")
        unsigned = "u" in node.value.lower() and not is_signed(type)
        return int(value), ULONG if unsigned or type is INT128 or value >= 2**63 else LONG

    def _binary(self, node: Node, left: int, type: Type, live: bool) -> tuple[int, Type]:
        if node.op in ("&&", "||"):
            decided = bool(left) == (node.op == "||")
            right = self.value(node.right, live and not decided)[0]
            return int(bool(left if decided else right)), LONG
        right, right_type = self.value(node.right, live)
        if node.op not in ("<<", ">>"):
            type = _common(type, right_type)
            left, right = wrap(left, type), wrap(right, type)
        if node.op in COMPARISONS:
            return int(COMPARISONS[node.op](left, right)), LONG
        if node.op in "/%" and not right:
            if live:
                raise Malformed(node.coord, "division by zero in `#if`")
            return 0, type
        return wrap(CALCULATE[node.op](left, right), type), type

    def _choice(self, node: Choice, live: bool) -> tuple[int, Type]:
        chosen, type = None, cast(Type, LONG)
        for test, consequence, _ in [*node.arms, (None, node.otherwise, None)]:
            undecided = live and chosen is None
            taken = test is None or self.value(test, undecided)[0] != 0
            value, own = self.value(consequence or test, undecided and taken)
            type = _common(type, own)
            if taken and chosen is None:
                chosen = value
        return wrap(chosen or 0, type), type
