"""Tells a file's format from its text."""

import re
from collections import Counter
from itertools import islice, starmap

INDICATOR, MARGIN, _CARD = 6, 72, 80
_SAMPLE = 12_000

_FIXED_SIGN = re.compile(r"\n(?:[0-9]{6}|[^\n*]{6}(?:\*(?!>)|- +[\"'])| {6}(?:[-/]|[Dd] ))")
_FREE_SIGN = re.compile(
    r"""\n(?![0-9]{6}|[^\n*]{6}\*|[ ]*(?:\*>|>>|\$|CBL\b|PROCESS\b))(?:
        .{6}[^-/D$ \n]
      | [ ]{0,5}(?:[0-9][0-9]?[ ]{1,3}[A-Z]|(?:ID|DATA|IF|MOVE|ADD|STOP|COPY|EXEC|CALL|SET|GO)[ ])
      | [ ]{0,5}[A-Z][A-Z0-9-]{6}
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_WORD_IN_MARGIN = re.compile(r"\s*\n {0,5}[A-Za-z]")
_LONG_LINE = re.compile(r"\n(.{72} *\S.*)")
_TAGGED_CARD = re.compile(r"\n.{71} [\w.-]{7}\w *\n")
_UNCONTINUED_OVERRUN = re.compile(r"\n.{6} (.{65})(?= *\S)(.).*+(?!\n.{6}-)")
_BEFORE_COMMENT = re.compile(r"""(?:[^"'*]++|"[^"]*+"?|'[^']*+'?|\*(?!>))*+""")
_CLOSED = re.compile(r"""(?:[^"']++|"[^"]*+"|'[^']*+')*+""")


def split_cards(text: str) -> str:
    """A deck of cards with no line ends, as a mainframe stores it, split into lines."""
    deck = text.rstrip("\n")
    if len(deck) <= _CARD or len(deck) % _CARD or "\n" in deck:
        return text
    cards = [deck[at : at + _CARD] for at in range(0, len(deck), _CARD)]
    if sum(card[INDICATOR] in " */-Dd" for card in cards) < 0.9 * len(cards):
        return text
    return "\n".join(cards) + "\n"


def guess_format(text: str, includer: str | None) -> str:
    """FIXED, FREE or VARIABLE, by which more lines can only be in."""
    sample = "\n" + text[:_SAMPLE].expandtabs()
    fixed, free = len(_FIXED_SIGN.findall(sample)), len(_FREE_SIGN.findall(sample))
    if fixed > free:
        return "VARIABLE" if _runs_past_margin(text) else "FIXED"
    if free:
        return "FREE"
    if includer:
        return includer
    if _WORD_IN_MARGIN.match(sample) and "DIVISION" not in sample.upper():
        return "FREE"
    # Only what stands past the margin can tell: a card's tag, or more code.
    long_lines = islice(_LONG_LINE.finditer("\n" + text.expandtabs()), 100)
    code = (without_comment(found[1]) for found in long_lines)
    overhangs = Counter(filter(None, (line[MARGIN:].rstrip() for line in code)))
    return "FIXED" if all(starmap(_is_tag, overhangs.items())) else "FREE"


def _is_tag(overhang: str, count: int) -> bool:
    fits = len(overhang) <= _CARD - MARGIN and not overhang.endswith(".")
    return fits and (count > 2 or overhang[-4:].isdigit())


def _runs_past_margin(text: str) -> bool:
    """Whether cards have no tags, and the margin would cut a word or a literal that ends later."""
    return not _TAGGED_CARD.search(text) and any(
        ends_in_literal(card) or (card[-1].isalnum() and after.isalnum())
        for card, after in _UNCONTINUED_OVERRUN.findall(text)
        if "*>" not in card
    )


def without_comment(code: str) -> str:
    found = _BEFORE_COMMENT.match(code)
    return found[0] if found else code


def ends_in_literal(code: str) -> bool:
    return not _CLOSED.fullmatch(code)
