"""What REPLACE and COPY's REPLACING phrase do to tokens."""

from dataclasses import dataclass
from operator import itemgetter
from typing import TypeAlias

from cognir.frontends.cobol.cursor import Cursor, Mistake
from cognir.frontends.cobol.tokens import Tokens, is_word, is_word_part, lex
from cognir.frontends.reporter import LimitExceeded
from cognir.metamodel.source import Span

_Key: TypeAlias = tuple[str, ...]


@dataclass(slots=True)
class Replacement:
    """`end` is LEADING or TRAILING if only that end of a word is replaced."""

    old: Tokens
    new: Tokens
    end: str

    @property
    def key(self) -> _Key:
        return (self.end, "".join(self.old.words)) if self.end else _key(self.old, 0, len(self.old))

    def instead_of(self, text: str) -> Tokens:
        """The new tokens, for a match that starts with this text."""
        if not self.end:
            return self.new[:]
        size, new = len("".join(self.old.words)), "".join(self.new.texts)
        return lex(new + text[size:] if self.end == "LEADING" else text[:-size] + new)


def read_replacements(cursor: Cursor) -> list[Replacement]:
    """{[LEADING | TRAILING] operand BY operand}..."""
    found: list[Replacement] = []
    while not found or cursor.word not in (".", ""):
        first = cursor.at
        end = cursor.accept_any("LEADING", "TRAILING")
        if not (old := _operand(cursor)):
            raise Mistake(cursor.span(first), "the text to be replaced is empty")
        cursor.expect("BY")
        found.append(Replacement(old, _operand(cursor), end))
    return found


def _operand(cursor: Cursor) -> Tokens:
    """== text == | literal | word [{OF | IN} word]... [( text )]..."""
    first = cursor.at
    if cursor.accept("=="):
        cursor.skip_to(("==",))
        if not cursor.accept("=="):
            cursor.at = first
            raise Mistake(cursor.spans[first], "this pseudo-text has no closing ==")
        return cursor.tokens[first + 1 : cursor.at - 1]
    cursor.unbroken()
    while cursor.accept_any("OF", "IN"):
        cursor.unbroken()
    if "(" in (written := cursor.words[first : cursor.at]):
        cursor.at = first + written.index("(")
    while cursor.word == "(":
        cursor.at = cursor.closing(cursor.at)
        cursor.expect(")")
    return cursor.tokens[first : cursor.at]


class Replacer:
    """A stack of phrases. The newest is tried first, and its replacements in the order written."""

    def __init__(self) -> None:
        self._phrases: list[list[Replacement]] = []
        self._ranked: dict[_Key, list[tuple[int, Replacement]]] = {}
        self._rank = 0
        # The sizes that are worth looking up: in tokens by first word, and in characters by end.
        self._lengths: dict[str, set[int]] = {}
        self._ends: set[tuple[str, int]] = set()

    def push(self, phrase: list[Replacement]) -> None:
        self._phrases.append(phrase)
        for each in reversed(phrase):
            self._rank += 1
            self._ranked.setdefault(key := each.key, []).append((self._rank, each))
            if each.end:
                self._ends.add((each.end, len(key[1])))
            else:
                self._lengths.setdefault(each.old.words[0], set()).add(len(each.old))

    def pop(self) -> None:
        for each in self._phrases.pop() if self._phrases else ():
            self._ranked[key := each.key].pop()
            if not self._ranked[key]:
                del self._ranked[key]

    def replace(self, tokens: Tokens, limit: int) -> Tokens:
        """The tokens after replacement. New ones take the span of those that they replace."""
        if not self._ranked:
            return tokens
        words = tokens.words
        starters = {word for word in set(words) if word in self._lengths or self._partial(word)}
        result, done, gap = Tokens(), 0, ""
        for at in [at for at, word in enumerate(words) if word in starters]:
            if at >= done and (each := self._match(tokens, at)):
                gap = _append(result, tokens[done:at], gap)
                done = at + (1 if each.end else len(each.old))
                new = each.instead_of(tokens.texts[at])
                new.spans = [_extent(tokens, at, done)] * len(new)
                new.gaps[:1] = [""] if new else []
                gap = _append(result, new, gap + tokens.gaps[at])
                check_size(len(result), limit, tokens.spans[at])
        _append(result, tokens[done:], gap)
        return result

    def _partial(self, word: str) -> list[_Key]:
        keys = ((end, word[:n] if end == "LEADING" else word[-n:]) for end, n in self._ends)
        return [key for key in keys if key in self._ranked and is_word(word)]

    def _match(self, tokens: Tokens, at: int) -> Replacement | None:
        word = tokens.words[at]
        keys = [_key(tokens, at, at + n) for n in self._lengths.get(word, ())] + self._partial(word)
        found = [self._ranked[key][-1] for key in keys if key in self._ranked]
        return max(found, key=itemgetter(0))[1] if found else None


def _key(tokens: Tokens, start: int, stop: int) -> _Key:
    """Letter case counts only in literals."""
    pairs = zip(tokens.words[start:stop], tokens.texts[start:stop], strict=True)
    return ("", *(text if word[0] in "\"'" else word for word, text in pairs))


def check_size(count: int, limit: int, span: Span) -> None:
    if count > limit:
        raise LimitExceeded(span, f"the program has more than {limit:,} tokens (--max-file-tokens)")


def _extent(tokens: Tokens, start: int, stop: int) -> Span:
    """The span of tokens that touch, as those of `:TAG:` do, or else that of the first."""
    first, last = tokens.spans[start], tokens.spans[stop - 1]
    return first if any(tokens.gaps[start + 1 : stop]) else (first[0], max(first[1], last[1]))


def _append(result: Tokens, more: Tokens, gap: str) -> str:
    """Add tokens after a gap, and join parts of a word. Gives the gap if it is still to be used."""
    if not more:
        return gap
    seam = len(result)
    more.gaps[0] = gap + more.gaps[0]
    result.extend(more)
    touches = seam and not more.gaps[0]
    if touches and is_word_part(more.words[0]) and is_word_part(result.words[seam - 1][-1]):
        result.fuse(seam)
    return ""
