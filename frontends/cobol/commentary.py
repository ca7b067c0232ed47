"""Text that is for people alone, and that only its place among the tokens gives away."""

from collections.abc import Iterator

from cognir.frontends.cobol.tokens import AREA_A, Tokens

_ENTRIES = {"AUTHOR", "INSTALLATION", "DATE-WRITTEN", "DATE-COMPILED", "DATE-MODIFIED"}
_ENTRIES |= {"SECURITY", "REMARKS"}
_LISTING = {"EJECT", "SKIP1", "SKIP2", "SKIP3", "TITLE"}
_AFTER_ENTRY = {"PROGRAM-ID", "COPY", "REPLACE", "01", "77"}
_HEADERS = {"DIVISION", "SECTION"}


def strip_commentary(tokens: Tokens, vocabulary: set[str]) -> Tokens:
    """The tokens without comment entries, such as AUTHOR's, and listing controls, such as EJECT."""
    ranges = [
        found
        for word in _LISTING & vocabulary
        for at in tokens.positions(word)
        if (found := _listing_control(tokens, at))
    ]
    if _ENTRIES & vocabulary:
        ranges += _comment_entries(tokens)
    return tokens.without(ranges)


def _listing_control(tokens: Tokens, at: int) -> tuple[int, int] | None:
    stop = at + 1
    if tokens.words[at] == "TITLE":
        if stop == len(tokens) or tokens.words[stop][0] not in "\"'":
            return None
        stop += 1
    if tokens.words[stop : stop + 1] == ["."] and not tokens.starts_line(stop):
        stop += 1
    return (at, stop) if tokens.starts_line(at) and tokens.starts_line(stop) else None


def _comment_entries(tokens: Tokens) -> Iterator[tuple[int, int]]:
    words, at = tokens.words, 0
    openers = tokens.positions("PROGRAM-ID") + tokens.positions("FUNCTION-ID")
    openers += [n for n in tokens.positions("DIVISION") if words[n - 1] in ("ID", "IDENTIFICATION")]
    for opener in sorted(openers):
        if opener < at:
            continue
        at = opener + 1
        while at < len(words) and words[at] not in _HEADERS:
            if words[at] in _ENTRIES and (words[at - 1] == "." or tokens.starts_line(at)):
                start, at = at, _entry_end(tokens, at)
                if words[start - 2 : start] != ["PROGRAM-ID", "."]:
                    yield start, at
            else:
                at += 1


def _entry_end(tokens: Tokens, start: int) -> int:
    """An entry runs to the next header that is in area A, or no further in than its own."""
    words, reach = tokens.words, max(AREA_A[-1], tokens.column(start))
    for at in range(start + 1, len(words) - 1):
        is_header = words[at + 1] in _HEADERS or words[at : at + 2] == ["END", "PROGRAM"]
        if (
            (is_header or words[at] in _AFTER_ENTRY)
            and tokens.starts_line(at)
            and tokens.column(at) <= reach
        ):
            return at
    return len(words)
