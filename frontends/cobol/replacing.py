"""What REPLACE and COPY's REPLACING phrase do to tokens."""

from dataclasses import dataclass

from cognir.frontends.cobol.cursor import Cursor, Mistake
from cognir.frontends.cobol.tokens import Tokens, is_word, is_word_part, lex
from cognir.frontends.reporter import LimitExceeded
from cognir.metamodel.source import Span


@dataclass(slots=True)
class Replacement:
    """`end` is LEADING or TRAILING if only that end of a word is replaced."""

    old: Tokens
    new: Tokens
    end: str

    def at(self, tokens: Tokens, at: int) -> Tokens | None:
        """What replaces the text at this place, if it matches."""
        old = self.old
        if self.end:
            return self._partial(tokens.texts[at])
        stop = at + len(old)
        if tokens.words[at:stop] != old.words:
            return None
        pairs = zip(tokens.texts[at:stop], old.texts, strict=True)
        return None if any(a != b and a[0] in "\"'" for a, b in pairs) else self.new[:]

    def may_change(self, word: str) -> bool:
        has = word.startswith if self.end == "LEADING" else word.endswith
        return has("".join(self.old.words)) and bool(is_word(word))

    def _partial(self, text: str) -> Tokens:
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


def replace(tokens: Tokens, replacements: list[Replacement], limit: int) -> Tokens:
    """The tokens after replacement. New ones take the span of those that they replace."""
    if not replacements:
        return tokens
    # For each word of the text, the replacements that can start there, in the order written.
    starting: dict[str, list[Replacement]] = {}
    vocabulary = set(tokens.words)
    for each in replacements:
        for word in filter(each.may_change, vocabulary) if each.end else each.old.words[:1]:
            starting.setdefault(word, []).append(each)
    result, done, gap = Tokens(), 0, ""
    for at in [at for at, word in enumerate(tokens.words) if word in starting]:
        for each in starting[tokens.words[at]] if at >= done else ():
            if (new := each.at(tokens, at)) is not None:
                gap = _append(result, tokens[done:at], gap)
                done = at + (1 if each.end else len(each.old))
                new.spans = [_extent(tokens, at, done)] * len(new)
                new.gaps[:1] = [""] if new else []
                gap = _append(result, new, gap + tokens.gaps[at])
                check_size(len(result), limit, tokens.spans[at])
                break
    _append(result, tokens[done:], gap)
    return result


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
