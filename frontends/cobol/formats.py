"""Fixed and free format. Margins and comments become spaces, so that offsets stay as they are."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import accumulate, islice, starmap
from operator import itemgetter

from cognir.frontends.cobol.directives import Directives
from cognir.frontends.cobol.tokens import JOINT, Tokens, lex
from cognir.metamodel.source import SourceFile, Span

_INDICATOR, _MARGIN, _CARD = 6, 72, 80
_MARGINS = {"FIXED": _MARGIN, "VARIABLE": 250}
_SAMPLE = 12_000
_LEFT = " " * (_INDICATOR + 1)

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
_TAG = re.compile(r"(?:(?<=\s)[\w.-]{0,7}|[\w.-]{7})\w\s*")
_BEFORE_COMMENT = re.compile(r"""(?:[^"'*]++|"[^"]*+"?|'[^']*+'?|\*(?!>))*+""")
_CLOSED = re.compile(r"""(?:[^"']++|"[^"]*+"|'[^']*+')*+""")
_OPTION_CARD = re.compile(r"(?:[0-9]{6})? *(?:CBL|PROCESS)(?: +(?!SECTION)[A-Z].*)?", re.IGNORECASE)
_DIRECTIVE = re.compile(r"\s*(?:>>|\$(?=(?:SET|IF|ELSE|ELIF|END|DISPLAY)\b))(.*)", re.IGNORECASE)
_DEBUGGING_MODE = re.compile(r"\bDEBUGGING\s+MODE\b", re.IGNORECASE)


def split_cards(text: str) -> str:
    """A deck of cards with no line ends, as a mainframe stores it, split into lines."""
    deck = text.rstrip("\n")
    if len(deck) <= _CARD or len(deck) % _CARD or "\n" in deck:
        return text
    cards = [deck[at : at + _CARD] for at in range(0, len(deck), _CARD)]
    if sum(card[_INDICATOR] in " */-Dd" for card in cards) < 0.9 * len(cards):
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
    code = (found[1][: _matched(_BEFORE_COMMENT, found[1])] for found in long_lines)
    overhangs = Counter(filter(None, (line[_MARGIN:].rstrip() for line in code)))
    return "FIXED" if all(starmap(_is_tag, overhangs.items())) else "FREE"


def _is_tag(overhang: str, count: int) -> bool:
    fits = len(overhang) <= _CARD - _MARGIN and not overhang.endswith(".")
    return fits and (count > 2 or overhang[-4:].isdigit())


def _runs_past_margin(text: str) -> bool:
    """Whether cards have no tags, and the margin would cut a word or a literal that ends later."""
    return not _TAGGED_CARD.search(text) and any(
        _matched(_CLOSED, card) < len(card) or (card[-1].isalnum() and after.isalnum())
        for card, after in _UNCONTINUED_OVERRUN.findall(text)
        if "*>" not in card
    )


class Lines:
    """Reads one file, whose directives may change its format as it goes."""

    def __init__(self, file: SourceFile, format: str, directives: Directives) -> None:
        self.file, self.format, self.directives = file, format, directives
        self._code: list[str] = []
        self._joints: list[tuple[int, int, int, int, int]] = []
        self._resumes = (-1, 0)  # the last continuation line, and where its own text starts
        self._columns: dict[int, int] = {}  # how many columns each line with tabs really fills
        self._begun = False

    def tokens(self, limit: int) -> Tokens:
        text, code = self.file.text, self._code
        plain = "\t" not in text and ">>" not in text and "*>" not in text and "$" not in text
        cards = False
        for line in text.split("\n"):
            if cards and line[6:7] == " " and (plain or _is_plain(line)):
                code.append((_LEFT + line[7:72]).ljust(len(line)))
            elif cards and line[6:7] == "*" and "\t" not in line:
                code.append(" " * len(line))
            else:
                code.append(self._line(line).ljust(len(line)))
                cards = self.format == "FIXED" and self._begun and self.directives.active
        if self._joints:
            return self._continued(limit)
        return lex("\n".join(code), self.file.base, limit)

    def _line(self, line: str) -> str:
        """A line's code, at its own columns."""
        if not self._begun and _OPTION_CARD.fullmatch(line.rstrip()):
            return ""
        indicator, start, code = " ", 0, line
        if self.format != "FREE" and not line.lstrip().startswith(("*>", ">>")):
            indicator, start, code = self._card(line)
            if indicator in "*/":
                return ""
        if "*>" in code:
            code = code[: _matched(_BEFORE_COMMENT, code)]
        if directive := _DIRECTIVE.match(indicator + code):
            if directive[1][:2].upper() != "D ":
                self._obey(directive[1], line)
                return ""
            indicator, code = "D", directive[1][2:].rjust(len(code))
        if not self.directives.active or (indicator in "Dd" and not self._debugging()):
            return ""
        if indicator == "-":
            self._continue(start, code)
        elif indicator not in " Dd":
            message = f"column 7 cannot hold {indicator!r} in fixed format; see --source-format"
            self.directives.reporter.error(self._span(start - 1, start), message)
        self._begun = self._begun or bool(code.strip())
        return " " * start + code if code else ""

    def _card(self, line: str) -> tuple[str, int, str]:
        """A fixed line's indicator, and its code with the place where that starts."""
        start, stop = _INDICATOR + 1, _MARGINS[self.format]
        if "\t" in line:
            ends = list(accumulate(line[:stop], _next_column, initial=0))
            start, stop = bisect_right(ends, _INDICATOR), bisect_right(ends, stop) - 1
            self._columns[len(self._code)] = ends[stop]
            # Its author's tabs may have been narrower than ours, so only a tag is cut off.
            if not _TAG.fullmatch(line, stop):
                stop = len(line)
        return line[start - 1 : start].strip() or " ", start, line[start:stop]

    def _obey(self, directive: str, line: str) -> None:
        span = self._span(len(line) - len(line.lstrip()), len(line))
        self.format = self.directives.obey(directive, span) or self.format

    def _span(self, start: int, stop: int) -> Span:
        offset = self.file.line_starts[len(self._code)]
        return offset + start, offset + stop

    def _debugging(self) -> bool:
        if self.directives.debugging is None:
            lines = self.directives.reporter.sources.files[0].text.split("\n")
            code = (line.partition("*>")[0] for line in lines if line[6:7] != "*")
            self.directives.debugging = any(map(_DEBUGGING_MODE.search, code))
        return self.directives.debugging

    def _continue(self, start: int, code: str) -> None:
        """Note where this line's text joins that of the last line with any."""
        here, rest = len(self._code), code.lstrip()
        above = (
            next((n for n in range(here - 1, -1, -1) if self._code[n].strip()), -1) if rest else -1
        )
        if above < 0:
            return
        before = self._code[above][: _MARGINS[self.format]]
        own = before[self._resumes[1] :] if self._resumes[0] == above else before
        resume, padding = start + len(code) - len(rest), 0
        self._resumes = here, resume
        if _matched(_CLOSED, own) < len(own):
            padding = max(_MARGIN - self._columns.get(above, len(before)), 0)
            resume += rest[0] in "\"'"
        else:
            before = before.rstrip()
            if before[-1:] == rest[0] and rest[0] in "\"'":
                if rest[1:2] != rest[0]:
                    return
                resume += 1  # the margin splits a doubled quote
                self._resumes = here, resume
        self._joints.append((above, len(before), here, resume, padding))

    def _continued(self, limit: int) -> Tokens:
        text, base = "\n".join(self._code), self.file.base
        starts = list(accumulate((len(line) + 1 for line in self._code), initial=0))
        pieces, done, paddings = [], 0, {}
        for above, end, here, resume, padding in self._joints:
            cut, stop = max(starts[above] + end, done), starts[here] + resume
            pieces += [text[done:cut], JOINT * (stop - cut)]
            paddings[base + cut] = stop - cut, padding
            done = stop
        tokens = lex("".join(pieces) + text[done:], base, limit)
        joined: dict[int, list[tuple[int, int, int]]] = {}
        for offset, (width, padding) in paddings.items():
            at = bisect_right(tokens.spans, offset, key=itemgetter(0)) - 1
            joined.setdefault(at, []).append((offset - tokens.spans[at][0], width, padding))
        for at, joints in joined.items():
            pieces, done = [], 0
            for cut, width, padding in joints:
                pieces += [tokens.texts[at][done:cut], " " * padding]
                done = cut + width
            tokens.texts[at] = "".join(pieces) + tokens.texts[at][done:]
        fused = len(tokens)
        for at in reversed(joined):
            if at < fused:
                fused = tokens.fuse(at)
        return tokens


def join_floating_continuations(tokens: Tokens) -> None:
    """Read a hyphen that ends a line straight after a literal as `&`, if another follows."""
    words = tokens.words
    for at in tokens.positions("-"):
        if 0 < at < len(words) - 1 and not tokens.gaps[at] and tokens.starts_line(at + 1):
            ends = {words[at - 1][-1], words[at + 1][0]}
            words[at] = "&" if ends <= {"'", '"'} else "-"


def _is_plain(line: str) -> bool:
    return not ("\t" in line or ">" in line or "$" in line)


def _next_column(column: int, character: str) -> int:
    return column + 8 - column % 8 if character == "\t" else column + 1


def _matched(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.match(text)
    return found.end() if found else 0
