"""How types, literals and nodes are spelled for people."""

import re
from collections.abc import Iterator
from decimal import Decimal

from cognir.metamodel import nodes, types
from cognir.metamodel.diagnostics import printable
from cognir.metamodel.schema import features, values_of
from cognir.metamodel.symbols import Symbol

# The fields that a tree names. Others are plain from the child's class or position.
FIELDS_NAMED = {"test", "step", "otherwise"}

_NEEDS_ESCAPE = re.compile(r'[\\"\x00-\x1f\x7f-\x9f\udc80-\udcff]')
_ESCAPES = {"\n": r"\n", "\t": r"\t", "\\": "\\\\", '"': r"\""}


def describe_type(type_: types.Type, *, names: bool = True) -> str:
    """A type in a few characters, such as `i32`, `packed s5.2` or `text 8[1..10]`."""
    match type_:
        case types.IntType():
            return f"{'i' if type_.signed else 'u'}{type_.size * 8}"
        case types.BitFieldType():
            return f"{'i' if type_.signed else 'u'}{type_.width} at bit {type_.shift}"
        case types.FloatType():
            return f"f{type_.size * 8}"
        case types.DecimalType():
            usage = "decimal" if type_.usage is types.Usage.DISPLAY else type_.usage
            fraction = f".{type_.scale}" if type_.scale else ""
            sign = " leading" * type_.sign_leading + " separate" * type_.sign_separate
            return f"{usage} {'s' * type_.signed}{type_.digits - type_.scale}{fraction}{sign}"
        case types.EditedType():
            return f"edited {type_.picture}"
        case types.TextType():
            return f"text {type_.picture or type_.size or ''}".strip() + " right" * type_.justified
        case types.PointerType():
            return f"{describe_type(type_.target, names=names)}*"
        case types.ArrayType():
            bounds, element = _bounds(type_), type_.element
            while isinstance(element, types.ArrayType):
                bounds, element = bounds + _bounds(element), element.element
            return describe_type(element, names=names) + bounds
        case types.RecordType():
            return f"record {type_.name}" if names and type_.name else f"record {type_.size}"
        case types.FunctionType():
            parameters = [describe_type(parameter, names=names) for parameter in type_.parameters]
            result = describe_type(type_.result, names=names)
            return f"{result}({', '.join(parameters + ['...'] * type_.variadic)})"
        case types.FileType():
            return f"{type_.organization} file"
    return type(type_).__name__.removesuffix("Type").lower()


def _bounds(array: types.ArrayType) -> str:
    if array.length is None:
        return "[*]" if array.count else "[]"
    if array.lower_bound:
        return f"[{array.lower_bound}..{array.lower_bound + array.length - 1}]"
    return f"[{array.length}]"


def quote(value: bytes) -> str:
    text = value.decode("utf-8", "surrogateescape")
    escaped = _NEEDS_ESCAPE.sub(lambda c: _ESCAPES.get(c[0]) or f"\\x{ord(c[0]) & 0xFF:02x}", text)
    return f'"{printable(escaped)}"'


def spell_number(value: int | Decimal) -> str:
    # By way of Decimal, because Python refuses to print an int of thousands of digits.
    return str(Decimal(value))


def name_of(symbol: Symbol) -> str:
    return printable(symbol.name) or "FILLER"


def describe_node(node: nodes.ASTNode) -> str:
    """What a node says besides its class, its type and its children."""
    match node:
        case nodes.Number():
            return spell_number(node.value)
        case nodes.Text() | nodes.Fill():
            return quote(node.value)
        case nodes.Opaque():
            return printable(" ".join(node.text.split()))
        case nodes.Chain():
            return " ".join(node.operators)
        case nodes.Operand():
            access = "" if node.access is nodes.Access.READ else f" ({node.access})"
            return printable(node.role) + access
        case nodes.Function() | nodes.Entry():
            return f"{name_of(node.symbol)}({', '.join(map(name_of, node.parameters))})"
        case nodes.Perform() if node.first is not node.last:
            return f"{name_of(node.first)} through {name_of(node.last)}"
        case nodes.Perform():
            return name_of(node.first)
        case nodes.Loop():
            return "" if node.test_first else "test last"
        case nodes.Module() | nodes.Aggregate():
            return ""
    own = (
        f for f in features(type(node)) if not f.is_containment and f.name not in ("span", "type")
    )
    values = (value for feature in own for value in values_of(node, feature))
    return " ".join(name_of(v) if isinstance(v, Symbol) else printable(str(v)) for v in values)


def type_shown_with(node: nodes.ASTNode) -> types.Type | None:
    if isinstance(node, nodes.Declare):
        return node.symbol.type
    return node.type if isinstance(node, nodes.Expression) and node.type != types.VOID else None


def shown_children(node: nodes.ASTNode) -> Iterator[tuple[str, nodes.ASTNode]]:
    """Each child with the name of its field. What headers define is left out."""
    for feature in features(type(node)):
        if feature.is_containment and feature.name != "included":
            yield from ((feature.name, child) for child in values_of(node, feature))
