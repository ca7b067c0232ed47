"""Labels, and the statements that go to them: `goto`, `switch`, `break` and `continue`."""

from functools import reduce

from pycparser import c_ast

from cognir.frontends.c import conversions as c
from cognir.frontends.c.context import (
    STATEMENTS,
    Body,
    Context,
    Routine,
    Switch,
    lowers,
    store,
    use,
)
from cognir.frontends.c.operations import kept
from cognir.frontends.c.syntax import ComputedGoto, LocalLabels, Node
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Arm, Binary, Expression, ExprStmt, Goto, If, Label, Number
from cognir.metamodel.operators import combine
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Symbol, SymbolKind
from cognir.metamodel.traversal import clone, find
from cognir.metamodel.types import ADDRESS, BOOL, INT, VOID, UnknownType

_NEVER_RETURN = {"exit", "_exit", "_Exit", "abort"}
_MOST_DISPATCH_ARMS = 20_000


def routine_of(cx: Context) -> Routine:
    assert cx.routine, "statements are lowered only inside functions"
    return cx.routine


def _label(cx: Context, span: Span, name: str) -> Symbol:
    routine = routine_of(cx)
    if local := cx.names.get(f"{name}:"):
        return local
    if name not in routine.labels:
        routine.labels[name] = cx.add(Symbol(span, name, SymbolKind.LABEL, VOID), routine.block)
    return routine.labels[name]


@lowers(STATEMENTS, LocalLabels)
def _local_labels(cx: Context, node: LocalLabels, body: Body) -> None:
    for name in node.names:
        cx.bind(f"{name}:", cx.add(Symbol(node.coord, name, SymbolKind.LABEL, VOID)))


@lowers(STATEMENTS, c_ast.Label)
def _labelled(cx: Context, node: Node, body: Body) -> None:
    symbol = _label(cx, node.coord, node.name)
    if symbol in cx.placed_labels:
        cx.reporter.error(node.coord, f"the label `{node.name}` is already defined")
        return
    symbol.span = node.coord
    cx.placed_labels.add(symbol)
    body.append(Label(node.coord, symbol))


@lowers(STATEMENTS, c_ast.Goto)
def _goto(cx: Context, node: Node, body: Body) -> None:
    symbol = _label(cx, node.coord, node.name)
    routine_of(cx).jumps.setdefault(symbol, node.coord)
    body.append(Goto(node.coord, symbol))


def label_address(cx: Context, span: Span, name: str) -> Expression:
    if not cx.routine:
        return cx.invalid(span, "a label has an address only inside its function")
    symbol, addresses = _label(cx, span, name), cx.routine.addresses
    cx.routine.jumps.setdefault(symbol, span)
    return Number(span, ADDRESS, addresses.setdefault(symbol, len(addresses) + 1))


@lowers(STATEMENTS, ComputedGoto)
def _computed_goto(cx: Context, node: ComputedGoto, body: Body) -> None:
    span, target = node.coord, cx.value(node.target)
    if not isinstance(target, nodes.Ident):
        target = kept(cx, target, body)
    body.append(_computed_dispatch(routine_of(cx), span, target))


def _computed_dispatch(routine: Routine, span: Span, target: Expression) -> If:
    """It gets its arms once the function's labels are known."""
    dispatch = If(span, [], [ExprStmt(span, nodes.Intrinsic(span, VOID, "abort", []))])
    routine.computed_gotos.append((dispatch, target))
    return dispatch


def _share_dispatch(cx: Context, routine: Routine, function: nodes.Function) -> None:
    """Sends every computed `goto` through one test of the labels, as each would need them all."""
    span = routine.symbol.span
    label, address = cx.add(cx.label(span, "dispatch")), cx.temporary(span, ADDRESS)
    for dispatch, target in routine.computed_gotos:
        jump = [store(address, target), Goto(dispatch.span, label)]
        dispatch.arms, dispatch.otherwise = [Arm(dispatch.span, Number(span, INT, 1), jump)], []
    routine.computed_gotos.clear()
    shared: Body = [Label(span, label), _computed_dispatch(routine, span, use(span, address))]
    function.body.insert(0, If(span, [Arm(span, Number(span, INT, 0), shared)], []))


def resolve_labels(cx: Context, routine: Routine, function: nodes.Function) -> None:
    """Finishes the jumps of a function, now that all its labels are known."""
    if len(routine.computed_gotos) * len(routine.addresses) > _MOST_DISPATCH_ARMS:
        _share_dispatch(cx, routine, function)
    for dispatch, target in routine.computed_gotos:
        span = dispatch.span
        for label, address in routine.addresses.items():
            matches = Binary(span, BOOL, "==", clone(target), Number(span, ADDRESS, address))
            dispatch.arms.append(Arm(span, matches, [Goto(span, label)]))
        if not dispatch.arms:
            problem = "this function takes the address of no label"
            dispatch.arms.append(Arm(span, cx.invalid(span, problem), []))
    if routine.jumps:
        # A label may have been in an operand that is not evaluated, or that had an error.
        present = {label.symbol for label in find(function, Label)}
        for symbol, span in routine.jumps.items():
            if symbol not in present:
                symbol.origin = Origin.MISSING
                cx.doubt(span, f"this function has no label `{symbol.name}`")


@lowers(STATEMENTS, c_ast.Break)
def _break(cx: Context, node: Node, body: Body) -> None:
    span, enclosing = node.coord, routine_of(cx).enclosing
    if not enclosing:
        _misplaced(cx, span, "`break` is outside any loop or `switch`", body)
    elif switch := enclosing[-1]:
        switch.breaks += 1
        body.append(Goto(span, switch.exit))
    else:
        body.append(nodes.Break(span))


@lowers(STATEMENTS, c_ast.Continue)
def _continue(cx: Context, node: Node, body: Body) -> None:
    if None in routine_of(cx).enclosing:
        body.append(nodes.Continue(node.coord))
    else:
        _misplaced(cx, node.coord, "`continue` is outside any loop", body)


def _misplaced(cx: Context, span: Span, problem: str, body: Body) -> None:
    cx.doubt(span, problem)
    body.append(ExprStmt(span, cx.opaque(span)))


@lowers(STATEMENTS, c_ast.Case)
def _case(cx: Context, node: Node, body: Body) -> None:
    switch = routine_of(cx).switch
    if not switch:
        _misplaced(cx, node.coord, "this label is outside any `switch`", body)
        return
    ends = [end for end in (node.expr.first, node.expr.last) if end] if node.expr else []
    values = []
    for end in ends:
        value = cx.value(end)
        number = cx.integer(value, "the value of a `case`")
        if number is None:
            value = value if not c.has_effects(value) else cx.opaque(value.span)
        elif not isinstance(switch.type, UnknownType) and c.wrap(number, switch.type) != number:
            value = Number(value.span, switch.type, number := c.wrap(number, switch.type))
        if number is not None and len(ends) == 1:
            _claim(cx, switch, node.coord, number)
        values.append(value)
    if not ends:
        _claim(cx, switch, node.coord, None)
    label = Label(node.coord, cx.label(node.coord, "case"))
    switch.cases[label] = values
    body.append(label)


def _claim(cx: Context, switch: Switch, span: Span, value: int | None) -> None:
    if value in switch.seen:
        which = "a `default`" if value is None else f"a `case` for {value}"
        cx.doubt(span, f"this `switch` already has {which}")
    switch.seen.add(value)


@lowers(STATEMENTS, c_ast.Switch)
def _switch(cx: Context, node: Node, body: Body) -> None:
    span, routine, subject = node.coord, routine_of(cx), cx.value(node.cond)
    if not isinstance(subject.type, (*c.INTEGERS, UnknownType)):
        subject = cx.invalid(subject.span, f"`switch` cannot take {c.describe(subject.type)}")
    if not c.is_repeatable(subject):
        subject = kept(cx, subject, body)
    switch = Switch(cx.label(span, "end"), c.promote(subject.type))
    outer, routine.switch = routine.switch, switch
    routine.enclosing.append(switch)
    inner: Body = []
    cx.statement(node.stmt, inner)
    routine.enclosing.pop()
    routine.switch = outer

    declarations, groups = _split(switch, inner)
    is_structured = (
        sum(len(labels) for labels, _ in groups) == len(switch.cases)
        and all(isinstance(each, nodes.Declare) and not each.value for each in declarations)
        and all(_never_ends(statements) for _, statements in groups[:-1])
    )
    if is_structured:
        body += declarations
        _add_arms(cx, span, switch, subject, groups, body)
    else:
        _add_dispatch(cx, span, switch, subject, body)
        body += inner
    if switch.breaks:
        body.append(Label(span, cx.add(switch.exit)))


def _split(switch: Switch, body: Body) -> tuple[Body, list[tuple[list[Label], Body]]]:
    """What comes before the first case, and then each run of cases with its statements."""
    preamble: Body = []
    groups: list[tuple[list[Label], Body]] = []
    for statement in body:
        if isinstance(statement, Label) and statement in switch.cases:
            if not groups or groups[-1][1]:
                groups.append(([], []))
            groups[-1][0].append(statement)
        else:
            (groups[-1][1] if groups else preamble).append(statement)
    return preamble, groups


def _never_ends(body: Body) -> bool:
    last = body[-1] if body else None
    if isinstance(last, If):
        return _never_ends(last.otherwise) and all(_never_ends(arm.body) for arm in last.arms)
    if isinstance(last, ExprStmt):
        call = last.expression
        return isinstance(call, nodes.Intrinsic) and call.name in _NEVER_RETURN
    return isinstance(last, (Goto, nodes.Return, nodes.Continue))


def _drop_last_breaks(switch: Switch, body: Body) -> None:
    while body and isinstance(last := body[-1], Goto) and last.symbol is switch.exit:
        body.pop()
        switch.breaks -= 1
    if body and isinstance(last := body[-1], If):
        for branch in (*(arm.body for arm in last.arms), last.otherwise):
            _drop_last_breaks(switch, branch)


def _matches(label: Label, subject: Expression, values: list[Expression]) -> Expression:
    span = label.span
    if len(values) == 1:
        return Binary(span, BOOL, "==", clone(subject), values[0])
    above = Binary(span, BOOL, ">=", clone(subject), values[0])
    return Binary(span, BOOL, "&&", above, Binary(span, BOOL, "<=", clone(subject), values[1]))


def _add_arms(
    cx: Context,
    span: Span,
    switch: Switch,
    subject: Expression,
    groups: list[tuple[list[Label], Body]],
    body: Body,
) -> None:
    join, choice = cx.reporter.sources.join, If(span, [], [])
    for labels, statements in groups:
        extent = join(labels[0].span, (statements or labels)[-1].span)
        _drop_last_breaks(switch, statements)
        if all(switch.cases[label] for label in labels):
            tests = (_matches(label, subject, switch.cases[label]) for label in labels)
            test = reduce(lambda a, b: combine(join(a.span, b.span), BOOL, "||", a, b), tests)
            choice.arms.append(Arm(extent, test, statements))
        else:
            choice.otherwise += statements
    body += [choice] if choice.arms else choice.otherwise


def _add_dispatch(cx: Context, span: Span, switch: Switch, subject: Expression, body: Body) -> None:
    dispatch = If(span, [], [])
    for label, values in switch.cases.items():
        jump: Body = [Goto(label.span, cx.add(label.symbol))]
        if values:
            dispatch.arms.append(Arm(label.span, _matches(label, subject, values), jump))
        else:
            dispatch.otherwise = jump
    if not dispatch.otherwise:
        switch.breaks += 1
        dispatch.otherwise = [Goto(span, switch.exit)]
    body += [dispatch] if dispatch.arms else dispatch.otherwise
