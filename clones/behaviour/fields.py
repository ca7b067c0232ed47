"""The items of input that one statement reads."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from cognir.analysis.learner.shapes import ident, variable_of
from cognir.analysis.normal.idioms import searched_for_a_blank
from cognir.analysis.normal.uses import holder_of
from cognir.metamodel import nodes, types
from cognir.metamodel.nodes import Expression, Intrinsic
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import walk

Kind = Literal["number", "real", "word", "character", "line"]

_LINE_READERS = {"ACCEPT", "READ", "gets", "fgets", "getline"}
_CHARACTER_READERS = {"getchar", "getchar_unlocked", "getc", "fgetc"}
_SCANNERS = {"scanf", "fscanf"}
_PARSERS = {"NUMVAL", "atoi", "atol", "atoll", "atof", "strtol", "strtoll"}
_NUMBERS = (types.DecimalType, types.IntType, types.FloatType, types.EditedType)
_CONVERSION = re.compile(r"([^%]*)%(\*?)(\d{0,3})[hlLqjzt]*(\[\^?\]?[^\]]*\]|[a-zA-Z])", re.DOTALL)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys("diuxo", "number"),
    **dict.fromkeys("feg", "real"),
    **dict.fromkeys("s[", "word"),
    "c": "character",
}


@dataclass(slots=True, frozen=True)
class Field:
    """One token, or for the kind `line`, the start of a line.

    `width` is the most digits or characters that fit, or 0 if that is not known. `separator` comes
    before the token, unless a line starts there. `line` is the variable that it is cut from.
    """

    kind: Kind
    variable: Symbol | None = None
    width: int = 0
    signed: bool = True
    separator: str = " "
    line: Symbol | None = None


class FieldFinder:
    """Knows which of a program's texts are lines to be split, and which are taken as numbers."""

    def __init__(self, module: nodes.Module) -> None:
        self.is_line_based = False
        self._numeric: set[Symbol | None] = set()
        self._positions: dict[Symbol | None, set[int]] = {}
        self._declared_at: dict[Span, Symbol] = {}
        read, split, copies = set(), set(), []
        for node in walk(module):
            if type(node) is Intrinsic and node.operands:
                if line := _line_read_by(node):
                    read.add(variable_of(line))
                elif node.name in ("UNSTRING", "sscanf", "strtok"):
                    split.add(holder_of(node.operands[0].value))
                elif node.name in _PARSERS:
                    self._numeric.add(_whole_text(node.operands[0].value))
            elif type(node) is nodes.Binary and node.operator == "=":
                copies.append((variable_of(node.left), _whole_text(node.right)))
                if isinstance(node.left.type, types.DecimalType):
                    self._numeric.add(_whole_text(node.right))
            elif type(node) is nodes.Index and type(node.index) is nodes.Number:
                self._positions.setdefault(variable_of(node.array), set()).add(
                    int(node.index.value)
                )
            elif type(node) is nodes.Loop:
                split.add(searched_for_a_blank(node))
            elif type(node) is nodes.Ident:
                self._declared_at[node.symbol.span] = node.symbol
        for target, source in copies:
            if target and source and target in split and source in read:
                read.add(target)
                split.add(source)
        self._lines = (read & split) - {None}
        self._numeric.discard(None)

    def fields(self, node: nodes.ASTNode) -> list[Field]:
        """Those that this node itself reads."""
        if type(node) is nodes.Binary and node.operator == "=":
            source = node.right
            if type(source) is Intrinsic and source.name in _PARSERS and source.operands[0].value:
                source = source.operands[0].value
            is_piece = type(source) is nodes.Slice and holder_of(source) in self._lines
            is_token = self._lines and type(source) is Intrinsic and source.name == "strtok"
            is_whole = isinstance(node.left.type, _NUMBERS) and _whole_text(source) in self._lines
            field = replace(self._field(node.left), line=holder_of(source) or _whole_text(source))
            return [field] if is_piece or is_token or is_whole else []
        if type(node) is not Intrinsic:
            return []
        if line := _line_read_by(node):
            self.is_line_based = True
            return [Field("line", variable_of(line)), *self._whole_line(line)]
        if node.name in _CHARACTER_READERS:
            return [Field("character", separator="")]
        values = {
            role: [o.value for o in node.operands if o.role.endswith(role) and o.value]
            for role in ("into", "format", "delimiter", "text")
        }
        is_of_a_line = any(holder_of(text) in self._lines for text in values["text"])
        if node.name in _SCANNERS or (node.name == "sscanf" and is_of_a_line):
            return self._scanned(values["format"], values["into"])
        if node.name == "UNSTRING" and is_of_a_line:
            marks = [
                d.value.decode("ascii", "ignore")
                for d in values["delimiter"]
                if type(d) is nodes.Text
            ]
            cut, separator = holder_of(values["text"][0]), marks[0] if marks else " "
            return [replace(self._field(target, separator), line=cut) for target in values["into"]]
        return []

    def _whole_line(self, target: Expression) -> list[Field]:
        variable, type_ = variable_of(target), target.type
        if variable in self._lines:
            return []
        if isinstance(type_, types.RecordType):
            named = [field for field in type_.fields if field.name and not field.overlays]
            if 1 < len(named) < len(type_.fields):  # fillers stand for the blanks between
                variables = (self._declared_at.get(field.span, field) for field in named)
                return [self._field(ident(variable.span, variable)) for variable in variables]
        positions = sorted(self._positions.get(variable, ()))
        if (
            len(positions) > 2
            and positions == [*range(0, 2 * len(positions), 2)]
            and type_.size <= 2 * len(positions)
        ):
            return [Field("character", width=1)] * len(positions)
        return [self._field(target)]

    def _field(self, target: Expression, separator: str = " ", kind: Kind | None = None) -> Field:
        type_, variable = target.type, variable_of(target)
        if isinstance(type_, types.DecimalType):
            is_real = type_.scale > 0
            return Field(
                "real" if is_real else "number",
                variable,
                type_.digits - type_.scale,
                type_.signed,
                separator,
            )
        if kind == "character" or (not kind and isinstance(type_, _NUMBERS)):
            return Field(kind or "number", variable, 0, True, separator)
        width = type_.size - isinstance(type_, types.ArrayType)
        if holder_of(target) in self._numeric and kind in (None, "word"):
            return Field("number", variable, width, False, separator)
        return Field(
            kind or "word", variable, max(width, 0) * (kind in (None, "word")), True, separator
        )

    def _scanned(self, formats: list[Expression], targets: list[Expression]) -> list[Field]:
        if not (formats and type(formats[0]) is nodes.Text):
            return []
        found: list[Field] = []
        supply, glued = iter(targets), False
        for before, skipped, width, letter in _CONVERSION.findall(
            formats[0].value.decode("ascii", "ignore")
        ):
            if (kind := _KINDS.get(letter[0])) and not (skipped and kind == "character"):
                is_glued = not before and (glued or kind == "character")
                separator = before.strip() or ("" if is_glued else " ")
                target = None if skipped else next(supply, None)
                field = (
                    self._field(target, separator, kind)
                    if target
                    else Field(kind, separator=separator)
                )
                found.append(replace(field, width=int(width)) if width else field)
                glued = bool(width) and kind == "number"
        return found


def may_read(module: nodes.Module) -> bool:
    """Quick to tell, unlike the shape of what it reads."""
    return any(
        type(node) is Intrinsic
        and (node.name in _CHARACTER_READERS or node.name in _SCANNERS or _line_read_by(node))
        for node in walk(*module.body, *module.included)
    )


def _line_read_by(node: Intrinsic) -> Expression | None:
    """The place that gets a line of standard input, if this is such a read."""
    if node.name not in _LINE_READERS or any(operand.role == "source" for operand in node.operands):
        return None
    file = node.operands[0].value if node.operands else None
    if file and isinstance(file.type, types.FileType) and file.type.path != "<stdin>":
        return None
    places = [operand.value for operand in node.operands if operand.role in ("record", "into")]
    return places[-1] if places else None


def _whole_text(node: Expression | None) -> Symbol | None:
    """The text variable that is taken whole, but for its blanks."""
    match node:
        case Intrinsic(name="TRIM", operands=[operand, *_]):
            return _whole_text(operand.value)
        case nodes.Slice(start=nodes.Number(value=1), length=Intrinsic()):
            return _whole_text(node.text)
        case nodes.Ident(type=types.TextType() | types.ArrayType() | types.RecordType()):
            return node.symbol
    return None
