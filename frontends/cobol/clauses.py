"""The clauses of a data description entry. Each reader starts after the clause's first word."""

import re
from collections.abc import Callable

from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.literals import Literal, number, place_literal
from cognir.frontends.cobol.parser import Parser
from cognir.frontends.cobol.pictures import BINARY_SIZES, INDEX, PICTURED_USAGES, PLAIN_USAGES
from cognir.frontends.cobol.program import Choices, Item, Name, Occurs
from cognir.frontends.cobol.tokens import is_word
from cognir.metamodel.nodes import Declare
from cognir.metamodel.symbols import Storage, SymbolKind
from cognir.metamodel.types import UNKNOWN

LEVELS = {
    text: level for level in (*range(1, 50), 66, 77, 78, 88) for text in (f"{level}", f"{level:02}")
}

_NAMED_COUNT = re.compile(r"\((?=[^()]*[A-Z])([^()]*)\)")


def _picture(p: Parser, item: Item) -> None:
    """PICTURE [IS] string"""
    words, gaps = p.words, p.tokens.gaps
    first = at = p.at + (words[p.at] == "IS")
    if not words[at] or (words[at] == "." and gaps[at + 1]):
        raise p.expected("a picture")
    picture = p.texts[at]
    if gaps[at][-1:] == ",":
        picture = gaps[at].split()[-1] + picture
    # The string is every token up to the next space, with the commas between them.
    while not (gap := gaps[at := at + 1]).strip(","):
        if words[at] == "." and gaps[at + 1]:
            picture += gap
            break
        if words[at - 1] == ")" and words[at] in CLAUSES:
            break
        picture += gap + p.texts[at]
    else:
        if gap[0] == ",":
            picture += gap[: len(gap) - len(gap.lstrip(",")) - 1]
    p.at = at
    item.picture = picture.upper()
    if not p.program.names.keys().isdisjoint(words[first + 2 : at]):
        item.picture = _NAMED_COUNT.sub(lambda found: _count(p, first, found[1]), item.picture)


def _count(p: Parser, at: int, word: str) -> str:
    constant = p.resolve(Name(p.span(at), word))
    if not constant.literal:
        raise Mistake(p.span(at), f"{word} is not a constant")
    return f"({constant.literal[2]})"


def _usage(p: Parser, item: Item) -> None:
    """USAGE [IS] {usage | type-name}"""
    p.accept("IS")
    if p.word in USAGES:
        p.at += 1
        _bare_usage(p, item)
    elif p.word in p.program.names:
        _like(p, item)
    else:
        raise p.expected("a usage")


def _bare_usage(p: Parser, item: Item) -> None:
    usage = item.usage = p.words[p.at - 1]
    if usage in BINARY_SIZES and p.accept_any("SIGNED", "UNSIGNED") == "UNSIGNED":
        item.usage = f"{usage} UNSIGNED"
    elif usage in ("OBJECT", "SQL"):
        p.skip_to((".",))


def _value(p: Parser, item: Item) -> None:
    """VALUE [IS] literal"""
    p.skip("IS", "ARE")
    first = p.at
    literal = p.constant()
    if literal[1] is not UNKNOWN:
        item.value = place_literal(p.span(first), literal)


def _redefines(p: Parser, item: Item) -> None:
    """REDEFINES name"""
    name = p.qualified_name()
    for other in reversed(p.program.names.get(name.word, ())):
        is_data = other.symbol.kind is item.symbol.kind
        if other is not item and is_data and other.symbol.parent is item.symbol.parent:
            item.symbol.overlays = other.symbol.overlays or other.symbol
            return
    if not p.program.group.incomplete:
        p.reporter.error(name.span, f"there is no {name.word} before this entry, at its level")


def _occurs(p: Parser, item: Item) -> None:
    """OCCURS [n TO] n [DEPENDING ON name] [direction KEY name...]... [INDEXED BY name...]"""
    occurs = item.occurs = item.occurs or Occurs(1)
    if item not in item.tables:
        item.tables = (*item.tables, item)
    if p.accept("DYNAMIC"):
        raise Mistake(p.spans[p.at - 1], "OCCURS DYNAMIC is not supported")
    occurs.length = None if p.accept("UNBOUNDED") else p.integer()
    if p.accept("TO"):
        occurs.least = occurs.length or 0
        occurs.length = None if p.accept("UNBOUNDED") else p.integer()
    p.accept("TIMES")
    while word := p.accept_any("DEPENDING", "ASCENDING", "DESCENDING", "INDEXED"):
        p.skip("ON", "KEY", "IS", "BY")
        if word == "DEPENDING":
            occurs.depending = p.qualified_name()
            p.program.counted.append(item)
            continue
        names = [p.qualified_name()]
        while _at_name(p):
            names.append(p.qualified_name())
        for name in names:
            if word == "INDEXED":
                _declare_index(p, item, occurs, name)
            else:
                occurs.keys.append((word.lower(), name))


def _at_name(p: Parser) -> bool:
    return (
        p.at_operand() and p.word not in CLAUSES and p.word not in LEVELS and bool(is_word(p.word))
    )


def _declare_index(p: Parser, table: Item, occurs: Occurs, name: Name) -> None:
    index = p.program.declare(name.span, name.word, INDEX)
    index.parent = table
    occurs.indexes.append(index.symbol)
    p.program.declares.append(Declare(name.span, index.symbol, number(name.span, 1)))


def _sign(p: Parser, item: Item) -> None:
    """[SIGN [IS]] {LEADING | TRAILING} [SEPARATE [CHARACTER]]"""
    p.at -= 1
    p.skip("SIGN", "IS")
    item.sign = p.expect("LEADING", "TRAILING")
    if p.accept("SEPARATE"):
        item.sign += " SEPARATE"
        p.accept("CHARACTER")


def _justified(p: Parser, item: Item) -> None:
    p.accept("RIGHT")
    item.justified = True


def _synchronized(p: Parser, item: Item) -> None:
    p.accept_any("LEFT", "RIGHT")
    item.synchronized = True


def _blank(p: Parser, item: Item) -> None:
    p.accept("WHEN")
    p.expect("ZERO", "ZEROS", "ZEROES")
    item.blank_when_zero = True


def _global(p: Parser, item: Item) -> None:
    item.is_global = True


def _external(p: Parser, item: Item) -> None:
    if p.accept("AS"):
        p.constant()
    if not item.symbol.parent:
        item.symbol.storage = Storage.EXTERNAL


def _based(p: Parser, item: Item) -> None:
    if not item.symbol.parent:
        item.symbol.storage = Storage.BASED


def _typedef(p: Parser, item: Item) -> None:
    p.accept("STRONG")
    if not item.symbol.parent and not item.file:
        item.symbol.kind, item.symbol.storage = SymbolKind.TYPE, Storage.NONE


def _like(p: Parser, item: Item) -> None:
    """{TYPE [TO] | SAME AS | LIKE} name"""
    p.skip("TO", "AS")
    first = p.at
    model = p.item()
    if (
        model is item
        or model in item.lineage()
        or not (model.picture or model.usage or model.children)
    ):
        raise Mistake(p.span(first), "this is not an earlier item or type")
    item.model = model


def _any(p: Parser, item: Item) -> None:
    """ANY {LENGTH | NUMERIC}: the size is the caller's to choose."""
    p.expect("LENGTH", "NUMERIC")
    item.usage = "ANY"


def _without_effect(p: Parser, item: Item) -> None:
    if p.words[p.at - 1] == "GROUP-USAGE":
        p.accept("IS")
        p.expect("NATIONAL", "UTF-8", "BIT")


def read_choices(p: Parser) -> Choices:
    """VALUES [ARE] {literal [THRU literal]}... [[WHEN SET TO] FALSE [IS] literal]"""
    p.expect("VALUE", "VALUES")
    p.skip("IS", "ARE")
    ranges: list[tuple[Literal, Literal | None]] = []
    while not ranges or p.at_operand():
        low = p.constant()
        ranges.append((low, p.constant() if p.accept_any("THRU", "THROUGH") else None))
    p.skip("WHEN", "SET", "TO")
    if not p.accept("FALSE"):
        return Choices(ranges)
    p.accept("IS")
    return Choices(ranges, p.constant())


USAGES = frozenset({*PICTURED_USAGES, *PLAIN_USAGES} - {"ANY"})
CLAUSES: dict[str, Callable[[Parser, Item], None]] = {
    **dict.fromkeys(USAGES - {"OBJECT", "SQL"}, _bare_usage),
    **dict.fromkeys(("PIC", "PICTURE"), _picture),
    **dict.fromkeys(("VALUE", "VALUES"), _value),
    **dict.fromkeys(("SIGN", "LEADING", "TRAILING"), _sign),
    **dict.fromkeys(("JUST", "JUSTIFIED"), _justified),
    **dict.fromkeys(("SYNC", "SYNCHRONIZED", "SYNCHRONISED"), _synchronized),
    **dict.fromkeys(("TYPE", "SAME", "LIKE"), _like),
    **dict.fromkeys(("IS", "VOLATILE", "GROUP-USAGE"), _without_effect),
    "USAGE": _usage,
    "REDEFINES": _redefines,
    "OCCURS": _occurs,
    "BLANK": _blank,
    "GLOBAL": _global,
    "EXTERNAL": _external,
    "BASED": _based,
    "TYPEDEF": _typedef,
    "ANY": _any,
}
