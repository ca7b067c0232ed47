"""From lines to tokens. Margins and comments become spaces, so that offsets stay as they are."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from operator import itemgetter

from cognir.frontends.cobol.directives import Directives
from cognir.frontends.cobol.formats import INDICATOR, MARGIN, ends_in_literal, without_comment
from cognir.frontends.cobol.tokens import JOINT, Tokens, lex
from cognir.metamodel.source import SourceFile, Span

_MARGINS = {"FIXED": MARGIN, "VARIABLE": 250}
_LEFT = " " * (INDICATOR + 1)
_TAG = re.compile(r"(?:(?<=\s)[\w.-]{0,7}|[\w.-]{7})\w\s*")
_OPTION_CARD = re.compile(r"(?:[0-9]{6})? *(?:CBL|PROCESS)(?: +(?!SECTION)[A-Z].*)?", re.IGNORECASE)
_DIRECTIVE = re.compile(r"\s*(?:>>|\$(?=(?:SET|IF|ELSE|ELIF|END|DISPLAY)\b))(.*)", re.IGNORECASE)
_USES_DEFINITIONS = re.compile(r".{0,6}\s*(?:>>|\$) *(?:IF|ELIF|EVALUATE|DEFINE|SET)\b", re.I)
_COPY = re.compile(r"\bCOPY\s", re.IGNORECASE)
_DEBUGGING_MODE = re.compile(r"\bDEBUGGING\s+MODE\b", re.IGNORECASE)


class Lines:
    """Reads one file, whose directives may change its format as it goes."""

    def __init__(self, file: SourceFile, format: str, directives: Directives) -> None:
        self.file, self.format, self.directives = file, format, directives
        self._code: list[str] = []
        self._first, self._base = 0, file.base  # the line and the offset where the passage starts
        self._joints: list[tuple[int, int, int, int, int]] = []
        self._resumes = (-1, 0)  # the last continuation line, and where its own text starts
        self._columns: dict[int, int] = {}  # how many columns each line with tabs really fills
        self._begun = False

    def passages(self, limit: int) -> Iterator[Tokens]:
        """The file's tokens, with a pause wherever a directive has to wait for a member."""
        text, code = self.file.text, self._code
        plain = "\t" not in text and ">>" not in text and "*>" not in text and "$" not in text
        cards, searched = False, 0
        for line in text.split("\n"):
            if cards and line[6:7] == " " and (plain or _is_plain(line)):
                code.append((_LEFT + line[7:72]).ljust(len(line)))
            elif cards and line[6:7] == "*" and "\t" not in line:
                code.append(" " * len(line))
            else:
                if (">>" in line or "$" in line) and _USES_DEFINITIONS.match(line):
                    if _has_whole_copy("\n".join(code[searched:])):
                        yield self._passage(limit)
                    searched = len(code)
                code.append(self._line(line).ljust(len(line)))
                cards = self.format == "FIXED" and self._begun and self.directives.active
        yield self._passage(limit)

    def _passage(self, limit: int) -> Tokens:
        text, base = "\n".join(self._code[self._first :]), self._base
        tokens = self._continued(text, base, limit) if self._joints else lex(text, base, limit)
        self._first, self._base, self._joints = len(self._code), base + len(text) + 1, []
        return tokens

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
            code = without_comment(code)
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
        start, stop = INDICATOR + 1, _MARGINS[self.format]
        if "\t" in line:
            ends = list(accumulate(line[:stop], _next_column, initial=0))
            start, stop = bisect_right(ends, INDICATOR), bisect_right(ends, stop) - 1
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
        earlier = range(here - 1, self._first - 1, -1) if rest else ()
        if (above := next((n for n in earlier if self._code[n].strip()), None)) is None:
            return
        before = self._code[above][: _MARGINS[self.format]]
        own = before[self._resumes[1] :] if self._resumes[0] == above else before
        resume, padding = start + len(code) - len(rest), 0
        self._resumes = here, resume
        if ends_in_literal(own):
            padding = max(MARGIN - self._columns.get(above, len(before)), 0)
            resume += rest[0] in "\"'"
        else:
            before = before.rstrip()
            if before[-1:] == rest[0] and rest[0] in "\"'":
                if rest[1:2] != rest[0]:
                    return
                resume += 1  # the margin splits a doubled quote
                self._resumes = here, resume
        self._joints.append((above, len(before), here, resume, padding))

    def _continued(self, text: str, base: int, limit: int) -> Tokens:
        starts = self.file.line_starts
        pieces, done, paddings = [], 0, {}
        for above, end, here, resume, padding in self._joints:
            cut, stop = max(starts[above] - base + end, done), starts[here] - base + resume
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
        tails = []  # set aside, so that fusing does not move them each time
        for at in reversed(joined):
            if at < len(tokens):
                start = tokens.fuse(at)
                tails.append(tokens[start:])
                tokens[start:] = Tokens()
        for tail in reversed(tails):
            tokens.extend(tail)
        return tokens


def join_floating_continuations(tokens: Tokens) -> None:
    """Read a hyphen that ends a line straight after a literal as `&`, if another follows."""
    words = tokens.words
    for at in tokens.positions("-"):
        if 0 < at < len(words) - 1 and not tokens.gaps[at] and tokens.starts_line(at + 1):
            ends = {words[at - 1][-1], words[at + 1][0]}
            words[at] = "&" if ends <= {"'", '"'} else "-"


def _has_whole_copy(code: str) -> bool:
    *before, last = _COPY.split(code)
    return bool(before) and "." in last and last.count("==") % 2 == 0


def _is_plain(line: str) -> bool:
    return not ("\t" in line or ">" in line or "$" in line)


def _next_column(column: int, character: str) -> int:
    return column + 8 - column % 8 if character == "\t" else column + 1
