"""The pass that sees through hand-written splitting of input, and building of output."""

from dataclasses import replace

from cognir.analysis.learner.formats import READERS, SPLITTERS, WRITERS, with_values
from cognir.analysis.learner.shapes import (
    assign,
    assignment_in,
    intrinsic_in,
    is_number,
    number,
    variable_of,
)
from cognir.analysis.normal.uses import holder_of
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Access, Expression, Intrinsic, Statement
from cognir.metamodel.symbols import Scope, Symbol
from cognir.metamodel.traversal import Rules, clone, rewrite, walk
from cognir.metamodel.types import VOID, EditedType

_LONGEST_NUMBER = 19


def lift_input_and_output(module: nodes.Module, scope: Scope) -> nodes.Module:
    """Each piece cut from a line becomes a read, and each value put in a line a write."""
    read, split = set(), set()
    for node in walk(module):
        if type(node) is Intrinsic and node.operands:
            if node.name in READERS:
                read.add(variable_of(node.operands[0].value))
            elif node.name in SPLITTERS or node.name == "strtok":
                split.add(variable_of(node.operands[0].value))
        elif type(node) is nodes.Loop:
            split.add(searched_for_a_blank(node))
    lines = {symbol for symbol in read & split if symbol}
    rules: Rules = {
        nodes.Slice: _untrimmed,
        nodes.Loop: lambda loop: [] if searched_for_a_blank(loop) in lines else loop,
        nodes.ExprStmt: lambda statement: _lifted(statement, lines),
    }
    return rewrite(module, rules, _written_directly)


def searched_for_a_blank(loop: nodes.Loop) -> Symbol | None:
    """The text in a loop that does nothing but move on to its next blank."""
    match loop:
        case nodes.Loop(
            test=nodes.Binary(operator="!=", right=nodes.Text(value=b" ")) as test, body=[_] | []
        ):
            return holder_of(test.left)
    return None


def _untrimmed(node: nodes.Slice) -> Expression:
    is_trimmed = type(node.length) is Intrinsic and node.length.name == "STORED-CHAR-LENGTH"
    return node.text if is_trimmed and is_number(node.start, 1) else node


def _read(place: Expression) -> Statement:
    operand = nodes.Operand(place.span, "into", Access.WRITE, place)
    return nodes.ExprStmt(place.span, Intrinsic(place.span, VOID, "ACCEPT", [operand]))


def _lifted(statement: nodes.ExprStmt, lines: set[Symbol]) -> Statement | list[Statement]:
    if move := assignment_in(statement):
        source = move.right
        is_piece = type(source) is nodes.Slice and holder_of(source) in lines
        is_token = lines and type(source) is Intrinsic and source.name == "strtok"
        return _read(move.left) if is_piece or is_token else statement
    if not (call := intrinsic_in(statement)):
        return statement
    if call.name in WRITERS:
        return _writes(statement, call)
    first = call.operands[0].value if call.operands else None
    targets = [
        operand.value for operand in call.operands if operand.value and operand.role == "into"
    ]
    if variable_of(first) in lines and call.name in READERS | SPLITTERS:
        return [_read(target) for target in targets if call.name in SPLITTERS]
    if call.name == "UNSTRING" and first and isinstance(first.type, EditedType) and targets:
        return assign(statement.span, targets[-1], first)  # which only strips its blanks
    return statement


def _writes(statement: nodes.ExprStmt, call: Intrinsic) -> Statement | list[Statement]:
    """Numbers as numbers, and a choice between two outputs as an If."""
    values = [_as_number(operand.value) for operand in call.operands if operand.value]
    match values:
        case []:
            return []
        case [nodes.Conditional() as choice]:
            arms = [nodes.Arm(o.span, o.test, _write(call, o.value)) for o in choice.options]
            return nodes.If(choice.span, arms, _write(call, choice.otherwise))
    return replace(statement, expression=with_values(call, values))


def _write(model: Intrinsic, *values: Expression) -> list[Statement]:
    shown = with_values(model, list(values))
    shown = with_values(shown, [_as_number(o.value) for o in shown.operands if o.value])
    return [nodes.ExprStmt(model.span, replace(shown, handlers=[]))] if shown.operands else []


def _as_number(value: Expression) -> Expression:
    if (
        type(value) is nodes.Text
        and len(value.value) <= _LONGEST_NUMBER
        and value.value.removeprefix(b"-").isdigit()
    ):
        return number(value.span, int(value.value))
    return value


def _written_directly(body: list[Statement]) -> list[Statement]:
    """Moves the writing of a variable back to where it has just been put together or chosen."""
    kept: list[Statement] = []
    for statement in body:
        call = intrinsic_in(statement)
        is_write = call and call.name in WRITERS and len(call.operands) == 1
        shown = variable_of(call.operands[0].value) if call and is_write else None
        if call and shown and (direct := _ending_in_write(kept[-1:], shown, call)) is not None:
            kept[-1:] = direct
        else:
            kept.append(statement)
    return kept


def _ending_in_write(
    body: list[Statement], shown: Symbol, write: Intrinsic
) -> list[Statement] | None:
    if not body:
        return None
    *before, last = body
    if (move := assignment_in(last)) and variable_of(move.left) is shown:
        return [
            *body,
            *_write(
                write, clone(move.right) if type(move.right) is nodes.Text else clone(move.left)
            ),
        ]
    if (call := intrinsic_in(last)) and call.name == "STRING":
        if any(o.role == "into" and variable_of(o.value) is shown for o in call.operands):
            return [
                *before,
                *_write(write, *(o.value for o in call.operands if o.value and o.role == "value")),
            ]
    elif type(last) is nodes.If:
        branches = [
            _ending_in_write(b, shown, write)
            for b in (*(a.body for a in last.arms), last.otherwise)
        ]
        if None not in branches:
            arms = [
                replace(arm, body=new or []) for arm, new in zip(last.arms, branches, strict=False)
            ]
            return [*before, nodes.If(last.span, arms, branches[-1] or [])]
    return None
