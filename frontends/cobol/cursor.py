"""A place in the tokens, and the steps that every part of the grammar takes from it."""

from collections.abc import Container

from cognir.frontends.cobol.tokens import Tokens, is_word
from cognir.frontends.cobol.words import UNBRACKETED
from cognir.frontends.reporter import Reporter
from cognir.metamodel.source import Span

END = ""
"""The word at the end of the text."""

_LOOKAHEAD = 8
_SHOWN = 40


class Mistake(Exception):
    """Abandons a statement or an entry. Whoever catches it reports it, and reads on."""

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(span, message)
        self.span, self.message = span, message


def close(tokens: Tokens, offset: int) -> Tokens:
    """Mark the end of the tokens, often enough for any look ahead."""
    end = tokens.spans[-1][1] if tokens else offset
    ends = [END] * _LOOKAHEAD
    tokens.extend(Tokens(ends, ends, ["\n"] * _LOOKAHEAD, [(end, end)] * _LOOKAHEAD))
    return tokens


class Cursor:
    """Reads closed tokens. `at` never passes their first `END`."""

    def __init__(self, tokens: Tokens, reporter: Reporter, at: int = 0) -> None:
        self.tokens, self.reporter, self.at = tokens, reporter, at
        self.words, self.texts, self.spans = tokens.words, tokens.texts, tokens.spans
        self._main_end = reporter.sources.files[0].end
        # What scans have found, so that no token is scanned again and again.
        self._closings: dict[int, int] = {}
        self._last_in_file: dict[int, tuple[int, int]] = {}

    @property
    def word(self) -> str:
        return self.words[self.at]

    def peek(self, ahead: int = 1) -> str:
        return self.words[self.at + ahead]

    def accept(self, word: str) -> bool:
        if self.words[self.at] == word:
            self.at += 1
            return True
        return False

    def accept_any(self, *words: str) -> str:
        """Pass one of the words and give it, or else give nothing."""
        word = self.words[self.at]
        if word in words:
            self.at += 1
            return word
        return ""

    def accept_phrase(self, *words: str) -> bool:
        if tuple(self.words[self.at : self.at + len(words)]) == words:
            self.at += len(words)
            return True
        return False

    def skip(self, *noise: str) -> None:
        """Pass any of these optional words, in any order."""
        while self.words[self.at] in noise:
            self.at += 1

    def skip_to(self, stops: Container[str]) -> None:
        while (word := self.words[self.at]) and word not in stops:
            self.at += 1

    def expect(self, *words: str) -> str:
        word = self.words[self.at]
        if word not in words:
            raise self.expected(" or ".join("a period" if w == "." else w for w in words))
        self.at += 1
        return word

    def name(self, what: str = "a name") -> str:
        word = self.words[self.at]
        if not is_word(word):
            raise self.expected(what)
        self.at += 1
        return word

    def unbroken(self) -> str:
        """The text up to the next space or closing period, whatever tokens it makes."""
        start, gaps = self.at, self.tokens.gaps
        while self.word and not (self.word == "." and gaps[self.at + 1]):
            self.at += 1
            if gaps[self.at]:
                break
        if self.at == start:
            raise self.expected("a name")
        return "".join(self.texts[start : self.at])

    def closing(self, opening: int) -> int:
        """The place of the `)` that matches a `(`, or of the statement's end if there is none."""
        words, closings, at, open_ = self.words, self._closings, opening, [opening]
        while opening not in closings:
            if (word := words[at := at + 1]) == "(":
                open_.append(at)
            elif word == ")":
                closings[open_.pop()] = at
            elif word in UNBRACKETED:
                closings |= dict.fromkeys(open_, at)
        return closings[opening]

    def span(self, first: int) -> Span:
        """From a token to the last one passed, or to the last of those in the same file."""
        start, end = self.spans[first][0], self.spans[self.at - 1][1]
        if start <= end <= self._main_end:
            return start, end
        limit = self.reporter.sources.file_at(start).end
        if start < end <= limit:
            return start, end
        scanned, last = self._last_in_file.get(first, (first, first))
        if scanned >= self.at:
            scanned = last = first
        places = range(self.at - 1, scanned, -1)
        last = next((at for at in places if start <= self.spans[at][1] <= limit), last)
        self._last_in_file[first] = max(self.at - 1, first), last
        return start, self.spans[last][1]

    def expected(self, what: str) -> Mistake:
        found = self.texts[self.at]
        shown = f"'{found[:_SHOWN]}'" if found else "the end of the file"
        return Mistake(self.spans[self.at], f"expected {what}, found {shown}")

    def report(self, mistake: Mistake) -> None:
        self.reporter.error(mistake.span, mistake.message)
