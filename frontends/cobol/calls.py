"""The verbs between programs, and those that get and free storage."""

from cognir.frontends.cobol.building import (
    PLACES,
    Operation,
    again,
    apply,
    assign,
    assignment,
    by_content,
    use,
)
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.literals import number
from cognir.frontends.cobol.moves import undeclared_values
from cognir.frontends.cobol.parser import Parser, Verb
from cognir.frontends.cobol.terminal import EXCEPTION
from cognir.metamodel.nodes import (
    AddressOf,
    Call,
    Deref,
    Entry,
    Expression,
    ExprStmt,
    Number,
    Slice,
    Statement,
)
from cognir.metamodel.symbols import Storage, Symbol, SymbolKind
from cognir.metamodel.types import ADDRESS, INT, TEXT, VOID, PointerType

_CONVENTIONS = ("STATIC", "STDCALL", "EXTERN")
_MODES = ("REFERENCE", "CONTENT", "VALUE")


def _call(p: Parser, first: int, out: list[Statement]) -> None:
    """CALL program [USING {[BY mode] argument}...] [RETURNING place] [phrases]"""
    is_convention = p.word in _CONVENTIONS or p.word in p.program.special.devices
    if is_convention and p.peek() not in p.keywords:
        p.at += 1
    callee = p.entry_point()
    arguments: list[Expression] = []
    if p.accept("USING"):
        mode = "REFERENCE"
        while not arguments or p.at_operand() or p.word in ("BY", *_MODES):
            mode = _mode(p) or mode
            arguments.append(_argument(p, mode))
    span = p.span(first)
    result: Expression | None = None
    if not p.accept_any("RETURNING", "GIVING"):
        result = p.register(span, "RETURN-CODE")
    elif not p.accept_any("OMITTED", "NOTHING", "NULL"):
        p.accept("INTO")
        result = p.value()
        result = result if isinstance(result, AddressOf) else p.changeable(result)
    span = p.span(first)
    type_ = result.type if result and isinstance(result.type, PointerType) else INT
    call: Expression = Call(span, type_, callee, arguments)
    if result:
        call = assignment(span, result, call)
    if handlers := p.phrases(EXCEPTION, "END-CALL"):
        attempt = Operation("TRY-CALL")
        attempt.add("call", call)
        out.append(attempt.statement(p.span(first), handlers))
    else:
        out.append(ExprStmt(p.span(first), call))


def _mode(p: Parser) -> str:
    """[[BY] {REFERENCE | CONTENT | VALUE}] [[UNSIGNED] SIZE [IS] size]"""
    mode = p.expect(*_MODES) if p.accept("BY") else p.accept_any(*_MODES)
    if p.accept_phrase("UNSIGNED", "SIZE") or p.accept("SIZE"):
        p.accept("IS")
        p.name("a size")
    return mode


def _argument(p: Parser, mode: str) -> Expression:
    first = p.at
    if p.accept("OMITTED"):
        return Number(p.spans[first], ADDRESS, 0)
    items = p.program.names.get(p.word)
    if items and items[0].symbol.kind is SymbolKind.FILE:
        value: Expression = use(p.spans[first], p.item().symbol)
    elif items and mode == "REFERENCE":
        value = p.place_or_table()
    else:
        value = p.arithmetic(listed=True)
    if mode == "VALUE" or (isinstance(value, Number) and value.type is ADDRESS):
        return value
    if mode == "REFERENCE" and isinstance(value, PLACES):
        return AddressOf(value.span, ADDRESS, value)
    return by_content(value)


def read_parameters(p: Parser) -> list[Symbol]:
    """[USING {[BY mode] [OPTIONAL] name}...]"""
    parameters: list[Symbol] = []
    if not p.accept_any("USING", "CHAINING"):
        return parameters
    mode = "REFERENCE"
    while not parameters or p.at_operand() or p.word in ("BY", *_MODES):
        mode = _mode(p) or mode
        p.accept("OPTIONAL")
        first = p.at
        symbol = p.item().symbol
        if symbol.kind is not SymbolKind.VARIABLE:
            raise Mistake(p.span(first), "a parameter must be an item of level 01 or 77")
        symbol = symbol.overlays or symbol
        if mode == "VALUE" and symbol.storage is Storage.BASED:
            symbol.storage = Storage.AUTOMATIC
        parameters.append(symbol)
    return parameters


def _entry(p: Parser, first: int, out: list[Statement]) -> None:
    """ENTRY literal [USING ...]"""
    span, name = p.spans[p.at], p.constant_text()
    parameters = read_parameters(p)
    out.append(Entry(p.span(first), p.program.group.define(name.strip(), span), parameters))


def _cancel(p: Parser, first: int, out: list[Statement]) -> None:
    """CANCEL program..."""
    cancel = Operation("CANCEL")
    while not cancel.operands or p.at_operand():
        cancel.add("program", p.entry_point())
    out.append(cancel.statement(p.span(first)))


def _allocate(p: Parser, first: int, out: list[Statement]) -> None:
    """ALLOCATE {item | expression CHARACTERS} [INITIALIZED [TO value]] [RETURNING place]"""
    subject = p.arithmetic()
    is_count = p.accept("CHARACTERS")
    initialized = p.accept_any("INITIALIZED", "INITIALISED")
    filling = p.text_value() if initialized and is_count and p.accept("TO") else None
    if p.accept("LOC"):
        p.integer()
    pointers = [p.place()] if p.accept("RETURNING") else []
    span = p.span(first)
    if not is_count:
        pointers.insert(0, AddressOf(subject.span, ADDRESS, p.changeable(subject)))
    if not pointers:
        raise p.expected("RETURNING")
    size = subject if is_count else number(span, subject.type.size)
    out.append(assign(span, pointers[0], apply(span, ADDRESS, "calloc", number(span, 1), size)))
    out += [assign(span, pointer, again(pointers[0])) for pointer in pointers[1:]]
    if filling:
        area = Deref(span, TEXT, again(pointers[0]))
        out.append(assign(span, Slice(span, TEXT, area, number(span, 1), again(size)), filling))
    elif initialized and not is_count:
        initialize = Operation("INITIALIZE")
        initialize.add("target", again(subject))
        for flag in ("with_filler", "to_value", "to_default"):
            initialize.flag(flag, span)
        out += [initialize.statement(span), *undeclared_values(p, span, subject)]


def _free(p: Parser, first: int, out: list[Statement]) -> None:
    """FREE {pointer | [ADDRESS OF] item}..."""
    operands = p.values()
    span = p.span(first)
    for operand in operands:
        is_address = isinstance(operand, AddressOf)
        if not (is_address or isinstance(p.changeable(operand).type, PointerType)):
            operand = AddressOf(operand.span, ADDRESS, operand)
        out.append(ExprStmt(span, apply(span, VOID, "free", again(operand))))
        out.append(assign(span, operand, Number(span, ADDRESS, 0)))


VERBS: dict[str, Verb] = {
    "CALL": _call,
    "ENTRY": _entry,
    "CANCEL": _cancel,
    "ALLOCATE": _allocate,
    "FREE": _free,
}
