"""Program text to tokens, kept as parallel lists so that no Python code runs for each one."""

import re
from dataclasses import dataclass, field
from itertools import accumulate

from cognir.metamodel.source import Span

JOINT = "\0"
"""Stands for each character between a continued line and its continuation."""

AREA_A = range(8, 12)
"""The columns in which fixed format's headers start."""

_SPACE = r"\x01-\x20\xa0\u3000"
_PUNCTUATION = r"""!"%-,./:-?\[-^`{-\x7f"""
_WORD_PART = rf"[^{_SPACE}{_PUNCTUATION}]"
_QUOTED = r"""(?:"[^"\n]*+(?:""[^"\n]*+)*+"?|'[^'\n]*+(?:''[^'\n]*+)*+'?)"""
_TOKEN = re.compile(
    rf"""([{_SPACE},;]*+)(
        [BGHNUXZbghnuxz][Xx]?{_QUOTED}
      | [^{_SPACE}{_PUNCTUATION}0-9-]{_WORD_PART}*(?<!-)
      | \.(?![0-9])
      | {_QUOTED}
      | (?:(?<!{_WORD_PART}|\))[-+])?[0-9]*+\.[0-9]++(?:[Ee][-+]?[0-9]++)?
      | [0-9]{_WORD_PART}*(?<!-)
      | (?<![^{_SPACE}{_PUNCTUATION}-]|\))[-+][0-9]++
      | \*\* | [<>=]= | <> | . | \Z
    )""",
    re.VERBOSE,
)
is_word_part = re.compile(_WORD_PART).match
is_word = re.compile(rf"(?!-){_WORD_PART}+").fullmatch


@dataclass(slots=True)
class Tokens:
    """`texts` are as written, and `words` in upper case. A gap is the separators before a token."""

    words: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, part: slice) -> "Tokens":
        return Tokens(self.words[part], self.texts[part], self.gaps[part], self.spans[part])

    def __setitem__(self, part: slice, other: "Tokens") -> None:
        self.words[part], self.texts[part] = other.words, other.texts
        self.gaps[part], self.spans[part] = other.gaps, other.spans

    def extend(self, other: "Tokens") -> None:
        self[len(self) :] = other

    def positions(self, word: str) -> list[int]:
        found = [-1]
        try:
            while True:
                found.append(self.words.index(word, found[-1] + 1))
        except ValueError:
            return found[1:]

    def without(self, ranges: list[tuple[int, int]]) -> "Tokens":
        if not ranges:
            return self
        kept, done = Tokens(), 0
        for start, stop in sorted(ranges):
            kept.extend(self[done:start])
            done = max(done, stop)
        kept.extend(self[done:])
        return kept

    def starts_line(self, at: int) -> bool:
        return not 0 < at < len(self.words) or "\n" in self.gaps[at]

    def column(self, at: int) -> int:
        """Where a token stands that starts its line."""
        return len(self.gaps[at].rpartition("\n")[2].expandtabs()) + 1

    def spelling(self, start: int, stop: int) -> str:
        """The text of some tokens on one line, with single spaces."""
        pieces = zip(self.gaps[start:stop], self.texts[start:stop], strict=True)
        return "".join(tidy_gap(gap) + text for gap, text in pieces).lstrip(",; ")

    def fuse(self, at: int) -> int:
        """Read again, as one text, the tokens that touch this one. Gives the first one's place."""
        start, stop = at, at + 1
        while start and not self.gaps[start] and self.words[start - 1] not in "()":
            start -= 1
        while stop < len(self) and not self.gaps[stop] and self.words[stop] not in "()":
            stop += 1
        stop -= stop > at + 1 and self.words[stop - 1] == "."
        first, last = self.spans[start], self.spans[stop - 1]
        fused = lex(self.gaps[start] + "".join(self.texts[start:stop]))
        # Tokens that touch are in one file, but a replacement may have put them out of order.
        fused.spans = [(first[0], max(first[1], last[1]))] * len(fused)
        self[start:stop] = fused
        return start


def tidy_gap(gap: str) -> str:
    marks = "".join(gap.split())
    return gap if gap == marks else f"{marks} "


def lex(text: str, base: int = 0, limit: int = 0) -> Tokens:
    """The tokens of text that has no comments. With a `limit`, no more than that many."""
    parts = _TOKEN.split(text, limit)
    parts.pop()
    while parts and not parts[-1]:
        del parts[-3:]
    del parts[::3]
    offsets = accumulate(map(len, parts), initial=base)
    next(offsets)
    spans = list(zip(offsets, offsets, strict=True))
    # Equal tokens share one string, which saves memory and is hashed only once.
    texts, shared = parts[1::2], dict[str, str]()
    texts = list(map(shared.setdefault, texts, texts))
    uppers = {written: shared.get(upper := written.upper(), upper) for written in shared}
    words = list(map(uppers.__getitem__, texts))
    return Tokens(words, texts, parts[::2], spans)
