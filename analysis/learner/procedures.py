"""The pass that gives programs one outline: the entry first, and then what it calls."""

from dataclasses import replace

from cognir.analysis.learner.paragraphs import split_paragraphs
from cognir.analysis.learner.shapes import intrinsic_in, is_number, variable_of
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Expression, Function, Statement
from cognir.metamodel.symbols import Origin, Scope, Symbol
from cognir.metamodel.traversal import Rules, rewrite, walk


def unify_procedures(module: nodes.Module, scope: Scope) -> nodes.Module:
    """Also makes a plain return of every way to end well, and drops it at a function's end."""
    functions: list[Function] = []
    first_values: list[Statement] = []
    for item in module.body:
        if type(item) is not Function:
            first_values.append(item)
        elif nodes.Paragraph in map(type, item.body):
            functions += split_paragraphs(item, scope)
        else:
            functions.append(item)
    functions = [_with_plain_exits(f, f.symbol is module.entry) for f in functions]
    ordered = _in_order_of_use(functions, module.entry)
    if ordered and ordered[0].symbol is module.entry:
        ordered[0] = replace(ordered[0], body=first_values + ordered[0].body)
        first_values = []
    return replace(module, body=[*first_values, *ordered])


def _with_plain_exits(function: Function, is_entry: bool) -> Function:
    def leave(node: nodes.Return) -> Statement:
        is_plain = _is_register(node.value) or (is_entry and is_number(node.value, 0))
        return nodes.Return(node.span) if is_plain else node

    def stop(node: nodes.ExprStmt) -> Statement:
        call = intrinsic_in(node)
        if not call or call.name not in ("STOP-RUN", "exit"):
            return node
        status = call.operands[0].value if call.operands else None
        if _is_register(status) or is_number(status, 0):
            status, node = None, replace(node, expression=replace(call, operands=[]))
        return nodes.Return(node.span, status) if is_entry else node

    def when_called(node: nodes.If) -> Statement | list[Statement]:
        test = node.arms[0].test
        is_exit = type(test) is nodes.Intrinsic and test.name == "IS-CALLED"
        return node.arms[0].body if is_exit else node

    rules: Rules = {nodes.Return: leave, nodes.ExprStmt: stop, nodes.If: when_called}
    body = list(rewrite(function, rules).body)
    while body and type(last := body[-1]) is nodes.Return and not last.value:
        body.pop()
    parameters = function.parameters
    if is_entry and parameters:
        used = {node.symbol for node in walk(*body) if type(node) is nodes.Ident}
        parameters = parameters if used.intersection(parameters) else []
    return replace(function, parameters=parameters, body=body)


def _is_register(value: Expression | None) -> bool:
    symbol = variable_of(value)
    return symbol is not None and symbol.origin is Origin.LIBRARY and symbol.name == "RETURN-CODE"


def _in_order_of_use(functions: list[Function], entry: Symbol | None) -> list[Function]:
    if len(functions) == 1:
        return functions
    used = functions_reached(functions, entry)
    rest = set(functions) - set(used)
    return used + [function for function in functions if function in rest]


def functions_reached(functions: list[Function], entry: Symbol | None) -> list[Function]:
    """The entry and the functions that it leads to, breadth first."""
    unseen = {function.symbol: function for function in functions}
    reached = [unseen.pop(entry)] if entry in unseen else []
    for function in reached:
        for node in walk(function) if unseen else ():
            if type(node) is nodes.Ident and node.symbol in unseen:
                reached.append(unseen.pop(node.symbol))
    return reached
