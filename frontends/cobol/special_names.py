"""The SPECIAL-NAMES paragraph: devices, switches, alphabets, classes and the style of numbers."""

from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.literals import FIGURATIVES, decode, number_literal
from cognir.frontends.cobol.parser import Parser
from cognir.frontends.cobol.program import Choices, Name
from cognir.frontends.cobol.tokens import Tokens
from cognir.metamodel.nodes import Fill, Number
from cognir.metamodel.symbols import SymbolKind
from cognir.metamodel.types import BOOL, TEXT, DecimalType

_NATIVE = bytes(range(256))
_NATIVE_NAMES = ("NATIVE", "STANDARD-1", "STANDARD-2", "ASCII")
SWITCH = DecimalType(1, 1)


def read_special_name(p: Parser) -> None:
    if reader := _READERS.get(p.word):
        p.at += 1
        reader(p)
    else:
        _mnemonic(p)


def _mnemonic(p: Parser) -> None:
    """system-name [[IS] name] [{ON | OFF} [STATUS] [IS] condition-name]..."""
    program, span, system = p.program, p.spans[p.at], p.name()
    if system in ("SWITCH", "CALL-CONVENTION"):
        system = f"{system}-{p.unbroken()}"
    p.accept("IS")
    name = "" if p.word in ("ON", "OFF") else p.name()
    if name:
        program.special.devices[name] = system
    if p.word not in ("ON", "OFF") and not system.startswith(("SW", "UPSI")):
        return
    switch = program.generated_item(span, system, SWITCH)
    if name:
        program.special.switches[name] = switch.symbol
    while state := p.accept_any("ON", "OFF"):
        p.skip("STATUS", "IS")
        condition = program.declare(p.spans[p.at], p.name(), BOOL, kind=SymbolKind.CONDITION)
        condition.parent, condition.symbol.parent, condition.is_global = switch, switch.symbol, True
        condition.choices = Choices([(number_literal(int(state == "ON")), None)])


def _alphabet(p: Parser) -> None:
    """ALPHABET name [IS] {standard | {characters [ALSO characters]...}...}"""
    name = p.name()
    p.skip("FOR", "ALPHANUMERIC", "IS")
    if p.accept("EBCDIC"):
        ranks = _NATIVE.decode("latin-1").encode("cp037")
    elif p.accept_any(*_NATIVE_NAMES):
        ranks = _NATIVE
    else:
        listed: dict[int, int] = {}
        rank = -1
        while rank < 0 or _at_characters(p):
            for character in _characters(p):
                if character not in listed:
                    listed[character] = rank = rank + 1
            while p.accept("ALSO"):
                for character in _characters(p):
                    listed.setdefault(character, rank)
        rest = (character for character in _NATIVE if character not in listed)
        listed |= {character: rank + n for n, character in enumerate(list(rest), 1)}
        ranks = bytes(listed[character] for character in _NATIVE)
    p.program.special.alphabets[name] = ranks


def _at_characters(p: Parser) -> bool:
    return p.word in FIGURATIVES or p.word.isdigit() or p.word[-1:] in ("'", '"')


def _characters(p: Parser) -> bytes:
    """literal [THRU literal], where a number is a character's position from 1"""
    low = _character_literal(p)
    if not p.accept_any("THRU", "THROUGH"):
        return low
    start, end = low[0], _character_literal(p)[0]
    return _NATIVE[start : end + 1] if start <= end else _NATIVE[end : start + 1][::-1]


def _character_literal(p: Parser) -> bytes:
    first = p.at
    if not _at_characters(p):
        raise p.expected("a literal")
    kind, _, value = p.constant()
    if p.words[first].startswith("ZERO"):
        return b"0"
    if kind is Number and not 1 <= value <= len(_NATIVE):
        raise Mistake(p.span(first), "a character's position is from 1 to 256")
    return bytes([int(value) - 1]) if kind is Number else bytes(value) or b" "


def _class(p: Parser) -> None:
    """CLASS name [IS] characters..."""
    name = p.name()
    p.skip("FOR", "ALPHANUMERIC", "IS")
    members = set(_characters(p))
    while _at_characters(p):
        members.update(_characters(p))
    p.program.special.classes[name] = bytes(sorted(members))


def _symbolic(p: Parser) -> None:
    """SYMBOLIC [CHARACTERS] {name... [IS | ARE] position...}... [IN alphabet]"""
    p.skip("FOR", "ALPHANUMERIC", "CHARACTERS", "CHARACTER")
    found: list[tuple[Name, int]] = []
    while not found or _at_symbolic_names(p):
        names = [Name(p.spans[p.at], p.name())]
        while not p.accept_any("IS", "ARE") and not p.word.isdigit():
            names.append(Name(p.spans[p.at], p.name()))
        found += [(name, _character_literal(p)[0]) for name in names]
    ranks = alphabet_named(p, Name(p.spans[p.at], p.name())) if p.accept("IN") else _NATIVE
    for name, rank in found:
        character = bytes([max(ranks.find(rank), 0)])
        p.program.constant(name.span, name.word, (Fill, TEXT, character), is_global=True)


def _at_symbolic_names(p: Parser) -> bool:
    at, ends = p.at, {"", ".", "IN", "IS", "ARE", *_READERS}
    while (word := p.words[at]) not in ends and not word.isdigit():
        at += 1
    return at > p.at and p.words[at + (word in ("IS", "ARE"))].isdigit()


def _currency(p: Parser) -> None:
    """CURRENCY [SIGN] [IS] literal [[WITH] PICTURE SYMBOL literal]"""
    p.skip("SIGN", "IS")
    symbol = sign = decode(_character_literal(p))
    p.accept("WITH")
    if p.accept_phrase("PICTURE", "SYMBOL"):
        symbol = decode(_character_literal(p))
    special = p.program.special
    special.style = special.style._replace(currency_symbol=symbol.upper(), currency=sign)


def _decimal_point(p: Parser) -> None:
    """DECIMAL-POINT [IS] COMMA"""
    p.accept("IS")
    p.expect("COMMA")
    special = p.program.special
    if not special.style.decimal_comma:
        special.style = special.style._replace(decimal_comma=True)
        p.at = _join_decimals(p.tokens, p.at)


def _join_decimals(tokens: Tokens, start: int) -> int:
    """Make one token of each `1,5`, from here to the end of this program and those in it.

    Gives the new place of `start`. Later tokens stay where they are, and the one before fills in.
    """
    words, gaps = tokens.words, tokens.gaps
    joined, done, depth, at = Tokens(), start, 1, start
    while depth and (word := words[at]):
        if word in ("PROGRAM-ID", "FUNCTION-ID", "END"):
            depth += 1 if word != "END" else -(words[at + 1] in ("PROGRAM", "FUNCTION"))
        elif gaps[at][-1:] == "," and word.partition("E")[0].isdigit():
            whole = words[at - 1]
            takes_whole = gaps[at] == "," and at > done and (whole.lstrip("+-") or "0").isdigit()
            if takes_whole or gaps[at] != "," or whole in ("(", "*", "/", "**", "=", "<", ">"):
                first = at - takes_whole
                whole, gap = (whole, gaps[first]) if takes_whole else ("", gaps[at][:-1])
                span = tokens.spans[first][0], max(tokens.spans[first][1], tokens.spans[at][1])
                joined.extend(tokens[done:first])
                joined.extend(Tokens([f"{whole}.{word}"], [f"{whole},{word}"], [gap], [span]))
                done = at + 1
        at += 1
    moved = done - len(joined)
    tokens[moved:done] = joined
    for at in range(start, moved):
        tokens[at : at + 1] = tokens[start - 1 : start]
    return moved


def _screen_item(p: Parser) -> None:
    """{CURSOR | CRT STATUS | SCREEN CONTROL | EVENT STATUS} [IS] name"""
    p.skip("STATUS", "CONTROL", "IS")
    p.qualified_name()


def alphabet_named(p: Parser, name: Name) -> bytes:
    """Each byte's rank."""
    if name.word not in p.program.special.alphabets and name.word not in _NATIVE_NAMES:
        p.undeclared(name)
    return p.program.special.alphabets.get(name.word, _NATIVE)


def collate(p: Parser, alphabet: Name) -> None:
    """Make an alphabet the program's collating sequence, which also moves LOW- and HIGH-VALUE."""
    special, ranks = p.program.special, alphabet_named(p, alphabet)
    if ranks == _NATIVE:
        return
    special.collation = ranks
    for word, character in (("LOW", ranks.find(0)), ("HIGH", ranks.rfind(max(ranks)))):
        for ending in ("-VALUE", "-VALUES"):
            special.figuratives[word + ending] = Fill, TEXT, bytes([character])
    p.known_literals.clear()


_READERS = {
    "ALPHABET": _alphabet,
    "CLASS": _class,
    "SYMBOLIC": _symbolic,
    "CURRENCY": _currency,
    "DECIMAL-POINT": _decimal_point,
    **dict.fromkeys(("CURSOR", "CRT", "SCREEN", "EVENT"), _screen_item),
}
