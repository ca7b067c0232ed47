"""The pass that reduces input and output to which values are read and written."""

import re
from dataclasses import replace

from cognir.analysis.learner.shapes import assignment_in, intrinsic_in, text, variable_of
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Access, Expression, Intrinsic, Operand, Statement
from cognir.metamodel.symbols import Scope
from cognir.metamodel.traversal import rewrite
from cognir.metamodel.types import EditedType, FileType

_CONVERSION = re.compile(rb"%[-+ #0']*([\d*.]*)(?:I64|[hlLqjzt]*)([A-Za-z%])")
WRITERS = {"DISPLAY", "printf", "fprintf", "puts", "fputs", "putchar", "putchar_unlocked"}
READERS = {
    "ACCEPT",
    "scanf",
    "fscanf",
    "gets",
    "fgets",
    "getchar",
    "getchar_unlocked",
    "fgetc",
    "getc",
}
_PARSERS = {"TRIM", "NUMVAL", "atoi", "atol", "atoll", "atof"}
SPLITTERS = {"UNSTRING", "sscanf"}


def drop_formats(module: nodes.Module, scope: Scope) -> nodes.Module:
    """Drops conversions, spacing, editing, and the buffers that a line is split from."""
    return rewrite(
        module, {Intrinsic: _intrinsic, nodes.ExprStmt: _one_read_each}, _without_buffers
    )


def _intrinsic(node: Intrinsic) -> Expression:
    if node.name in _PARSERS and node.operands and node.operands[0].value:
        return node.operands[0].value
    if node.name in WRITERS:
        return with_values(node, _written(node))
    if node.name in READERS:
        kept = [o for o in node.operands if o.role in ("into", "source")]
        return Intrinsic(node.span, node.type, node.name, kept, node.handlers)
    if node.name == "READ" and _is_on_standard_input(node):
        target = [operand for operand in node.operands if operand.access is Access.WRITE][-1:]
        return Intrinsic(node.span, node.type, "ACCEPT", [replace(o, role="into") for o in target])
    return node


def _is_on_standard_input(node: Intrinsic) -> bool:
    file = variable_of(node.operands[0].value) if node.operands else None
    return file is not None and isinstance(file.type, FileType) and file.type.path == "<stdin>"


def _written(node: Intrinsic) -> list[Expression]:
    values = [o.value for o in node.operands if o.value and o.role in ("format", "value")]
    if node.name.endswith("printf") and values and type(values[0]) is nodes.Text:
        return _interleave(values[0], values[1:])
    return values


def _interleave(format: nodes.Text, arguments: list[Expression]) -> list[Expression]:
    pieces: list[Expression] = []
    pending, position = arguments[::-1], 0
    for conversion in _CONVERSION.finditer(format.value):
        pieces.append(text(format.span, format.value[position : conversion.start()]))
        position = conversion.end()
        del pending[max(len(pending) - conversion[1].count(b"*"), 0) :]
        if conversion[2] == b"%":
            pieces.append(text(format.span, b"%"))
        elif pending:
            pieces.append(pending.pop())
    return [*pieces, text(format.span, format.value[position:]), *pending[::-1]]


def with_values(node: Intrinsic, values: list[Expression]) -> Intrinsic:
    """The intrinsic with these operands: neighbouring texts joined, and no blanks around them."""
    joined: list[Expression] = []
    for value in values:
        if joined and type(value) is nodes.Text and type(last := joined[-1]) is nodes.Text:
            joined[-1] = text(last.span, last.value + value.value)
        else:
            joined.append(value)
    trimmed = [text(v.span, v.value.strip()) if type(v) is nodes.Text else v for v in joined]
    shown = [value for value in trimmed if type(value) is not nodes.Text or value.value]
    operands = [Operand(value.span, "value", Access.READ, value) for value in shown]
    return Intrinsic(node.span, node.type, node.name, operands, node.handlers)


def _one_read_each(node: nodes.ExprStmt) -> Statement | list[Statement]:
    if not (call := intrinsic_in(node)):
        return node
    if call.name in ("OPEN", "CLOSE") and _is_on_standard_input(call):
        return []
    if call.name in READERS and len(call.operands) > 1 and call.operands[-1].role == "into":
        return _reads(call, call.operands)
    return node


def _reads(model: Intrinsic, operands: list[Operand]) -> list[Statement]:
    return [
        nodes.ExprStmt(model.span, Intrinsic(model.span, model.type, model.name, [operand]))
        for operand in operands
        if operand.role == "into"
    ]


def _without_buffers(body: list[Statement]) -> list[Statement]:
    kept: list[Statement] = []
    for statement in body:
        if kept and (call := intrinsic_in(statement)):
            if call.name in SPLITTERS and (read := _read_split_by(kept[-1], call)):
                kept[-1:] = _reads(read, call.operands)
                continue
            if call.name in WRITERS and (shown := _unedited(kept, call)):
                statement = nodes.ExprStmt(statement.span, shown)
        kept.append(statement)
    return kept


def _read_split_by(previous: Statement, split: Intrinsic) -> Intrinsic | None:
    read = intrinsic_in(previous)
    if read and read.name in READERS and len(read.operands) == 1 and split.operands:
        buffer = variable_of(read.operands[0].value)
        if buffer and buffer is variable_of(split.operands[0].value):
            return read
    return None


def _unedited(before: list[Statement], write: Intrinsic) -> Intrinsic | None:
    """Takes the assignments to edited fields off the end of `before`, and writes their values."""
    values = [operand.value for operand in write.operands if operand.value]
    changed = False
    while before and (move := assignment_in(before[-1])) and type(move.left.type) is EditedType:
        field = variable_of(move.left)
        uses = [position for position, value in enumerate(values) if variable_of(value) is field]
        if not field or len(uses) != 1:
            break
        values[uses[0]], changed = move.right, True
        before.pop()
    return with_values(write, values) if changed else None
