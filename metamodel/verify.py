"""The rules that every unit obeys, whoever built it."""

from collections.abc import Iterator

from cognir.metamodel import nodes, operators
from cognir.metamodel.intrinsics import INTRINSICS
from cognir.metamodel.schema import features, values_of
from cognir.metamodel.source import SourceMap, Span
from cognir.metamodel.symbols import Origin, Symbol, SymbolKind
from cognir.metamodel.traversal import children, linked_symbols
from cognir.metamodel.types import Type
from cognir.metamodel.unit import CompilationUnit

_UNUSABLE_AS_VALUE = {SymbolKind.LABEL, SymbolKind.TYPE, SymbolKind.CONSTANT, SymbolKind.CONDITION}


def verify(unit: CompilationUnit) -> list[str]:
    """Every broken rule of containment, links, spans and shape. A sound unit gives none."""
    known = set(unit.symbols)
    problems = list(_table_problems(unit, known))
    seen: set[nodes.ASTNode] = set()
    used_types: dict[int, Type] = {id(symbol.type): symbol.type for symbol in known}
    labels: dict[Symbol, nodes.Function | None] = {}
    jumps: list[tuple[nodes.ASTNode, nodes.Function | None]] = []

    def report(node: nodes.ASTNode, problem: str) -> None:
        place = unit.sources.locate(node.span) if _is_sound(unit.sources, node.span) else unit.path
        problems.append(f"{place}: {type(node).__name__} {problem}")

    pending: list[tuple[nodes.ASTNode, nodes.Function | None, bool]] = [(unit.ast, None, False)]
    while pending:
        node, function, in_loop = pending.pop()
        if node in seen:
            report(node, "has two parents")
            continue
        seen.add(node)
        if misfit := _misfit(node):
            report(node, misfit)
            continue
        if not _is_sound(unit.sources, node.span):
            report(node, f"has the span {node.span}, which is not within one file")
        for symbol in linked_symbols(node):
            if symbol not in known:
                report(node, f"links to {symbol}, which is not in the symbol table")
        if problem := _shape_problem(node):
            report(node, problem)
        match node:
            case nodes.Expression():
                used_types[id(node.type)] = node.type
            case nodes.Function():
                function, in_loop = node, False
            case nodes.Loop():
                in_loop = True
            case nodes.Break() | nodes.Continue() if not in_loop:
                report(node, "is outside any loop")
            case nodes.Label() | nodes.Paragraph():
                if node.symbol in labels:
                    report(node, f"defines {node.symbol} again")
                labels[node.symbol] = function
            case nodes.Goto() | nodes.Perform():
                jumps.append((node, function))
        pending += [(child, function, in_loop) for child in children(node)]

    for jump, function in jumps:
        for target in linked_symbols(jump):
            if target.origin is not Origin.MISSING and labels.get(target) is not function:
                report(jump, f"goes to {target}, which is not in its function")
    return problems + list(_type_problems(unit, used_types, known))


def _is_sound(sources: SourceMap, span: Span) -> bool:
    return 0 <= span[0] <= span[1] <= sources.file_at(max(span[0], 0)).end


def _misfit(element: object) -> str | None:
    """Says which link or containment holds something of the wrong class."""
    for feature in features(type(element)):
        if feature.is_link or feature.is_containment:
            values = values_of(element, feature)
            absent = not (values or feature.optional or feature.collection)
            if absent or not all(isinstance(value, feature.target) for value in values):
                return f"needs {feature.target.__name__} in `{feature.name}`"
    return None


def _shape_problem(node: nodes.ASTNode) -> str | None:
    match node:
        case nodes.Ident() if node.symbol.kind in _UNUSABLE_AS_VALUE:
            return f"uses {node.symbol} as a variable"
        case nodes.Member() if node.symbol.kind is not SymbolKind.FIELD:
            return f"uses {node.symbol} as a field"
        case nodes.Binary() if node.operator not in operators.BINARY:
            return f"has the unknown operator {node.operator}"
        case nodes.Unary() if node.operator not in operators.UNARY:
            return f"has the unknown operator {node.operator}"
        case nodes.Chain():
            groups = set(map(operators.PRECEDENCE_GROUP.get, node.operators))
            if len(groups) != 1 or None in groups:
                return "mixes operators that do not chain"
            if not 2 <= len(node.operators) == len(node.operands) - 1:
                return "needs three or more operands, with an operator between each two"
        case nodes.Aggregate() if len(node.offsets) != len(node.values):
            return "needs an offset for each value"
        case nodes.If() if not node.arms:
            return "has no arm"
        case nodes.Intrinsic():
            return _intrinsic_problem(node)
    return None


def _intrinsic_problem(node: nodes.Intrinsic) -> str | None:
    if not (signature := INTRINSICS.get(node.name)):
        return f"{node.name} is not in the table of intrinsics"
    for operand in node.operands:
        if signature.access.get(operand.role) is not operand.access and not signature.open:
            return f"{node.name} does not {operand.access} an operand `{operand.role}`"
    for handler in node.handlers:
        if handler.event not in signature.events:
            return f"{node.name} has no event `{handler.event}`"
    return None


def _table_problems(unit: CompilationUnit, known: set[Symbol]) -> Iterator[str]:
    if len(known) != len(unit.symbols):
        yield f"{unit.path}: a symbol is in the table twice"
    earlier: set[object] = {None}
    for scope in unit.symbols.scopes:
        if scope.parent not in earlier:
            yield f"{unit.path}: the scope {scope.name} does not follow its parent"
        earlier.add(scope)
    for symbol in unit.symbols:
        if not _is_sound(unit.sources, symbol.span):
            yield f"{unit.path}: {symbol} has the span {symbol.span}, which is not within one file"
        for name in ("parent", "overlays"):
            trail, link = {symbol}, getattr(symbol, name)
            while link in known and link not in trail:
                trail.add(link)
                link = getattr(link, name)
            if link:
                yield f"{unit.path}: `{name}` of {symbol} leads out of the table, or round a circle"


def _type_problems(
    unit: CompilationUnit, used: dict[int, Type], known: set[Symbol]
) -> Iterator[str]:
    pending = list(used.values())
    while pending:
        current = pending.pop()
        if misfit := _misfit(current):
            yield f"{unit.path}: {type(current).__name__} {misfit}"
            continue
        for feature in features(type(current)):
            for value in values_of(current, feature) if feature.is_link else ():
                if isinstance(value, Symbol):
                    if value not in known:
                        yield f"{unit.path}: a type links to {value}, which is not in the table"
                elif id(value) not in used:
                    used[id(value)] = value
                    pending.append(value)
