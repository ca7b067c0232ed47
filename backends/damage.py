"""Refusing a stored IR that no front end can have made, in one line.

`verify` checks a unit's shape. Beyond that, its readers trust its types and their numbers.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from itertools import chain

from cognir.metamodel import nodes, types
from cognir.metamodel.diagnostics import CognirError, printable
from cognir.metamodel.headroom import headroom
from cognir.metamodel.symbols import SymbolKind
from cognir.metamodel.traversal import children
from cognir.metamodel.unit import CompilationUnit
from cognir.metamodel.verify import verify

_DEEPEST = 1_000
_LONGEST_MESSAGE = 300
_MOST_DIGITS = 10_000
_WORDS = (types.IntType, types.FloatType, types.BoolType, types.PointerType, types.BitFieldType)
_NUMBERS = (*_WORDS[:3], types.DecimalType, types.ExactType)
_TEXTS = (types.TextType, types.EditedType, types.RecordType, types.FileType)
_CALCULATIONS = (nodes.Number, nodes.Unary, nodes.Binary, nodes.Chain, nodes.Round, nodes.AddressOf)


@contextmanager
def loading() -> Iterator[None]:
    """Whatever goes wrong in the block is put down to the file."""
    try:
        with headroom():
            yield
    except CognirError as error:
        raise CognirError(_one_line(str(error))) from error
    except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError) as error:
        message = f"the IR is damaged: {type(error).__name__}: {error}"
        raise CognirError(_one_line(message)) from error


def _one_line(message: str) -> str:
    return printable(message[:_LONGEST_MESSAGE]) + "…" * (len(message) > _LONGEST_MESSAGE)


def checked(unit: CompilationUnit, all_types: list[types.Type]) -> CompilationUnit:
    problems = chain(verify(unit), _type_problems(unit, all_types), _tree_problems(unit))
    if problem := next(problems, None):
        raise CognirError(f"the IR is damaged: {problem}")
    return unit


def _type_problems(unit: CompilationUnit, all_types: list[types.Type]) -> Iterator[str]:
    most_digits = _MOST_DIGITS + unit.sources.files[-1].end  # a literal may be that long
    holds: dict[int, list[int]] = {}
    for type_ in all_types:
        if type_.size < 0 or not _is_possible(type_, most_digits):
            yield f"a {type(type_).__name__} of {type_.size} bytes is impossible"
        if isinstance(type_, types.RecordType):
            holds[id(type_)] = [id(field.type) for field in type_.fields]
        elif isinstance(type_, types.ArrayType):
            holds[id(type_)] = [id(type_.element)]
    try:
        TopologicalSorter(holds).prepare()
    except CycleError:
        yield "a record holds itself"


def _is_possible(type_: types.Type, most_digits: int) -> bool:
    match type_:
        case types.BitFieldType():
            return type_.size <= 32 and 0 <= type_.shift <= type_.shift + type_.width <= 256
        case _ if isinstance(type_, _WORDS):
            return 1 <= type_.size <= 32
        case types.DecimalType():
            is_stored = bool(type_.digits) == bool(type_.size) and type_.size <= type_.digits + 16
            return is_stored and 0 <= type_.digits <= most_digits >= abs(type_.scale)
        case types.EditedType():
            return bool(type_.picture) and 0 <= type_.digits <= most_digits >= abs(type_.scale)
        case types.ArrayType():
            return (type_.length or 0) >= 0
        case types.RecordType():
            return all(f.kind is SymbolKind.FIELD and f.offset >= 0 for f in type_.fields)
    return True


def _tree_problems(unit: CompilationUnit) -> Iterator[str]:
    level: list[nodes.ASTNode] = [unit.ast]
    undefined = {unit.ast.entry}
    for depth in range(_DEEPEST):
        for node in level:
            if isinstance(node, nodes.Function):
                undefined.discard(node.symbol)
            if problem := _node_problem(node, depth):
                yield f"{unit.sources.locate(node.span)}: {type(node).__name__} {problem}"
        if not (level := [child for node in level for child in children(node)]):
            break
    else:
        yield f"its tree is more than {_DEEPEST:,} levels deep"
    if undefined - {None}:
        yield "its entry is not one of its functions"


def _node_problem(node: nodes.ASTNode, depth: int) -> str | None:
    match node:
        case nodes.Number(value=Decimal() as value) if not (
            abs(value.adjusted()) <= _MOST_DIGITS + len(value.as_tuple().digits)
            and (value.is_finite() or isinstance(node.type, types.FloatType))
        ):
            return f"cannot be {value}"
        case nodes.Function() if depth > 1:
            return "stands inside a statement"
        case nodes.Function() if node.symbol.kind is not SymbolKind.FUNCTION:
            return f"defines {node.symbol}"
        case nodes.Function() if len(node.collation) not in (0, 256):
            return "needs a rank for each byte in its collation"
        case nodes.Expression() if isinstance(node.type, _impossible_types(node)):
            return f"cannot have a {type(node.type).__name__}"
    return None


def _impossible_types(node: nodes.Expression) -> tuple[type, ...]:
    """Text is never taken for a number, nor a number for text."""
    match node:
        case nodes.Text() | nodes.Fill():
            return _NUMBERS
        case nodes.Ident() | nodes.Member() if isinstance(node.symbol.type, _NUMBERS):
            return _TEXTS
        case nodes.Binary(operator="="):
            return ()
    return _TEXTS if isinstance(node, _CALCULATIONS) else ()
