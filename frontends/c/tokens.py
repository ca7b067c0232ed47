"""Cuts text into preprocessing tokens, whose types are the ones that pycparser knows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from sys import intern

from cognir.metamodel.source import Span


@dataclass(slots=True)
class Token:
    """`spaced` says that white space comes before it. A `frozen` name is never expanded again."""

    type: str
    value: str
    start: int = field(compare=False)
    end: int = field(compare=False)
    spaced: bool
    frozen: bool = False

    @property
    def span(self) -> Span:
        return self.start, self.end


_PUNCTUATORS = """
    ... ELLIPSIS  <<= LSHIFTEQUAL  >>= RSHIFTEQUAL  ++ PLUSPLUS  -- MINUSMINUS  -> ARROW  && LAND
    || LOR  << LSHIFT  >> RSHIFT  <= LE  >= GE  == EQ  != NE  *= TIMESEQUAL  /= DIVEQUAL
    %= MODEQUAL  += PLUSEQUAL  -= MINUSEQUAL  &= ANDEQUAL  |= OREQUAL  ^= XOREQUAL  = EQUALS
    + PLUS  - MINUS  * TIMES  / DIVIDE  % MOD  | OR  & AND  ~ NOT  ^ XOR  ! LNOT  < LT  > GT
    ? CONDOP  ( LPAREN  ) RPAREN  [ LBRACKET  ] RBRACKET  { LBRACE  } RBRACE  , COMMA  . PERIOD
    ; SEMI  : COLON  # HASH  ## PASTE
    <: LBRACKET  :> RBRACKET  <% LBRACE  %> RBRACE  %: HASH  %:%: PASTE
"""
_KEYWORDS = """
    auto break case char const continue default do double else enum extern float for goto if inline
    int long register restrict return short signed sizeof static struct switch typedef union
    unsigned void volatile while _Alignas _Alignof _Atomic _Bool _Complex _Generic _Noreturn
    _Static_assert _Thread_local asm typeof __int128 __label__
"""
# pycparser reads a simple type specifier by its spelling, so the type of any of them will do.
_GNU_KEYWORDS = """
    asm ASM  alignof _ALIGNOF  attribute ATTRIBUTE  complex _COMPLEX  const CONST  imag PART
    inline INLINE  real PART  restrict RESTRICT  signed SIGNED  thread _THREAD_LOCAL
    typeof TYPEOF  volatile VOLATILE  auto_type INT
"""


def _pairs(table: str) -> dict[str, str]:
    words = table.split()
    return dict(zip(words[::2], words[1::2], strict=True))


PUNCTUATORS = _pairs(_PUNCTUATORS)
_FIXED = {
    **PUNCTUATORS,
    **{word: word.upper() for word in _KEYWORDS.split()},
    **{
        f"__{word}{end}": kind for word, kind in _pairs(_GNU_KEYWORDS).items() for end in ("", "__")
    },
}

_TOKEN = re.compile(
    r"""
    [ \t\f\v\0]*+ (?: (?: /\*(?s:.*?)\*/ | //.* ) [ \t\f\v\0]*+ )*+
    (?: (\n|\Z)
      | ( (?!(?:u8|[uUL])["']) (?:[^\W\d]|\$) [\w$]*+ )
      | ( \.?[0-9] (?:[eEpP][+-]|[\w.])*+ )
      | ( /\*(?s:.*) )
      | ( [(),;{}\[\]?~] | \.\.\. | <<=? | >>=? | \+\+ | -- | -> | && | \|\| | \#\#
        | <: | :> | <% | %> | %:(?:%:)? | [-+*/%&|^<>=!]=? | [.:\#] )
      | ( (?:u8|[uUL])? "(?:[^"\\\n]|\\.)*+" )
      | ( (?:u8|[uUL])? '(?:[^'\\\n]|\\.)*+' )
      | ( (?:u8|[uUL])? ["'].* | . )
    )""",
    re.VERBOSE,
)
_TYPE_OF_GROUP = (
    "",
    "",
    "ID",
    "NUMBER",
    "OPEN_COMMENT",
    "",
    "STRING_LITERAL",
    "CHARACTER",
    "STRAY",
)
_SPLICE = re.compile(r"\\[ \t]*\n")


def scan(text: str, base: int = 0) -> Iterator[list[Token]]:
    """The tokens of each logical line that has any, at their offsets from `base`."""
    splices = [found.span() for found in _SPLICE.finditer(text)] if "\\" in text else []
    if not splices:
        return _scan_joined(text, base)
    return _restore_offsets(_scan_joined(_SPLICE.sub("", text), base), splices, base)


def _scan_joined(text: str, base: int) -> Iterator[list[Token]]:
    line: list[Token] = []
    end = -1
    for found in _TOKEN.finditer(text):
        group = found.lastindex or 1
        if group > 1:
            # Names and offsets are most of a tree's memory, so equal ones share an object.
            value, start = intern(found[group]), base + found.start(group)
            spaced = start != end
            start, end = start if spaced else end, start + len(value)
            line.append(
                Token(_FIXED.get(value) or _TYPE_OF_GROUP[group], value, start, end, spaced)
            )
        elif line:
            yield line
            line = []


def _restore_offsets(
    lines: Iterator[list[Token]], splices: list[Span], base: int
) -> Iterator[list[Token]]:
    removed = [0, *accumulate(end - start for start, end in splices)]
    joints = [base + start - before for (start, _), before in zip(splices, removed, strict=False)]
    for line in lines:
        for token in line:
            token.start += removed[bisect_right(joints, token.start)]
            token.end += removed[bisect_left(joints, token.end)]
        yield line


def tokenize(text: str) -> list[Token]:
    return [token for line in scan(text) for token in line]


def is_name(token: Token) -> bool:
    """Keywords too are names to the preprocessor."""
    return token.type == "ID" or token.value.isidentifier()


def spell(tokens: list[Token]) -> str:
    return "".join(" " * token.spaced + token.value for token in tokens).lstrip()
