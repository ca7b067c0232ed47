"""The pass that puts functions and paragraphs in the place of their calls."""

from collections import Counter
from dataclasses import replace

from cognir.analysis.learner.formats import READERS
from cognir.analysis.learner.procedures import functions_reached
from cognir.analysis.learner.shapes import assign, ident, variable_of
from cognir.analysis.normal.uses import is_within, substitute
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Expression, Function, Statement
from cognir.metamodel.symbols import Scope, Symbol
from cognir.metamodel.traversal import Rules, clone, rewrite, walk

# In nodes. A small body is copied to every call, and one that is used once is moved.
_SMALL, _LARGEST = 40, 600
_JUMPS = (nodes.Return, nodes.Label, nodes.Goto, nodes.Entry)


def inline_calls(module: nodes.Module, scope: Scope) -> nodes.Module:
    """Also drops the functions that the entry no longer leads to, if it leads to any input."""
    functions = [item for item in module.body if type(item) is Function]
    if len(functions) < 2:
        return module
    reached = functions_reached(functions, module.entry)
    is_program = any(type(n) is nodes.Intrinsic and n.name in READERS for n in walk(*reached))
    kept = reached if is_program else functions
    uses = Counter(node.symbol for node in walk(*kept) if type(node) is nodes.Ident)
    formulas: dict[Symbol, tuple[Function, Expression]] = {}
    bodies: dict[Symbol, Function] = {}

    def formula(call: nodes.Call) -> Expression:
        callee = variable_of(call.callee)
        if callee not in formulas or not is_within(_SMALL, *call.arguments):
            return call
        function, value = formulas[callee]
        uses[callee] -= 1
        return substitute(
            clone(value), dict(zip(function.parameters, call.arguments, strict=False))
        )

    def statement(node: nodes.ExprStmt) -> Statement | list[Statement]:
        call = node.expression
        if type(call) is not nodes.Call or (callee := variable_of(call.callee)) not in bodies:
            return node
        uses[callee] -= 1
        return _spliced(bodies[callee], call)

    rules: Rules = {nodes.Call: formula, nodes.ExprStmt: statement}
    done = []
    for function in reversed(kept):  # callees mostly follow their callers
        done.append(function := rewrite(function, rules))
        if is_within(_SMALL, function) and (value := _returned(function.body)):
            formulas[function.symbol] = function, value
        elif is_within(_LARGEST if uses[function.symbol] == 1 else _SMALL, function) and not any(
            isinstance(node, _JUMPS) for node in walk(function)
        ):
            bodies[function.symbol] = function
    others = [item for item in module.body if type(item) is not Function]
    left = (
        f
        for f in reversed(done)
        if f.symbol is module.entry or f.symbol not in uses or uses[f.symbol] > 0
    )
    return replace(module, body=[*others, *left])


def _returned(body: list[Statement]) -> Expression | None:
    """The one expression that a body comes to, if all that it does is choose what to return."""
    match body:
        case [nodes.Return(value=value)]:
            return value
        case [nodes.If() as choice, *rest] if not (choice.otherwise and rest):
            values = [_returned(arm.body) for arm in choice.arms]
            otherwise = _returned(choice.otherwise or rest)
            options = [
                nodes.Option(arm.span, arm.test, v)
                for arm, v in zip(choice.arms, values, strict=True)
                if v
            ]
            if otherwise and len(options) == len(values):
                return nodes.Conditional(choice.span, otherwise.type, options, otherwise)
    return None


def _spliced(function: Function, call: nodes.Call) -> list[Statement]:
    pairs = list(zip(function.parameters, call.arguments, strict=False))
    places = {
        p: a for p, a in pairs if isinstance(a, nodes.Ident | nodes.Index) and is_within(_SMALL, a)
    }
    first = [assign(a.span, ident(a.span, p), a) for p, a in pairs if p not in places]
    return [*first, *(substitute(clone(statement), places) for statement in function.body)]
