"""Makes sense of names that nothing declares, so that a missing header does not sink a file.

Such a name is taken for a type, or skipped as a macro, only where no C could go on otherwise.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from pycparser import c_ast
from pycparser.c_parser import _DECL_START

from cognir.frontends.c.cursor import NAMES, Cursor
from cognir.frontends.c.library import DECLARATIONS
from cognir.frontends.c.syntax import Malformed, Node
from cognir.frontends.c.tokens import Token, tokenize

QUALIFIERS = {"CONST", "VOLATILE", "RESTRICT"}
_SPECIFIER_KEYWORDS = _DECL_START - QUALIFIERS - {"TYPEID"}
_MAY_FOLLOW_TYPE = {*NAMES, *QUALIFIERS, "TIMES", "RPAREN"}
_ONLY_START_OPERANDS = {"ID", "NUMBER", "CHARACTER", "STRING_LITERAL", "NOT", "LNOT", "SIZEOF"}
_END_DECLARATOR = {"SEMI", "EQUALS", "COMMA", "RPAREN", "LBRACE", "COLON", "ATTRIBUTE"}
_FOLLOW_NAME = {*_END_DECLARATOR, "LBRACKET", "LPAREN", "ID"}
_POINTER_TO_FUNCTION = ["LPAREN", "TIMES", "ID", "RPAREN", "LPAREN"]
_MACRO_LIKE = re.compile(r"__|.*[A-Z]{2}")
_LOOKAHEAD = 8
_LONGEST_USE = 400


class Guesser(Cursor):
    def _is_undeclared(self, token: Token) -> bool:
        return token.type == "ID" and not any(token.value in s for s in self._scope_stack)

    def _may_be_macro(self, token: Token) -> bool:
        return self._ambience.lenient and (
            token.value in self._guessed_types or self._is_undeclared(token)
        )

    def _starts_type(self, in_cast: bool) -> bool:
        kind = self._token.type
        if kind != "ID":
            return kind in _DECL_START
        if self._following.type in _MAY_FOLLOW_TYPE:
            return self._guess_type(in_cast)
        return self._following.type in _SPECIFIER_KEYWORDS and self._may_be_macro(self._token)

    def _guess_type(self, in_cast: bool = False) -> bool:
        """Takes an undeclared name for a type if what follows could not follow a value."""
        if not self._is_undeclared(self._token):
            return False
        ahead = [token.type for token in islice(self._ahead(), _LOOKAHEAD)] + ["EOF", "EOF"]
        stars = next(at for at, kind in enumerate(ahead) if kind != "TIMES")
        first, second = ahead[stars : stars + 2]
        if first in QUALIFIERS or (stars and first in ("RPAREN", "COMMA")):
            is_type = True
        elif in_cast and first == "RPAREN":
            is_type = second in _ONLY_START_OPERANDS or second == "LBRACE"
        elif first in NAMES:
            is_type = not stars or (second in _FOLLOW_NAME and not in_cast)
        else:
            is_type = ahead[stars : stars + 5] == _POINTER_TO_FUNCTION
        if is_type:
            self._assume_type(self._token)
        return is_type

    def _assume_type(self, token: Token) -> None:
        self._guessed_types[token.value] = True
        self._watched.add(token.value)
        token.type = "TYPEID"

    def _is_type_macro(self) -> bool:
        """Whether this is like `LIST(int)` in `LIST(int) *all;`."""
        if not (self._may_be_macro(self._token) and self._following.type == "LPAREN"):
            return False
        after = _after_arguments(self._ahead())
        return after.type in (*NAMES, "TIMES") and bool(_MACRO_LIKE.match(self._token.value))

    def _guess_type_macro(self) -> list[Node]:
        if not self._is_type_macro():
            return []
        name = self._advance()
        self._skip_brackets()
        return [c_ast.IdentifierType([name.value], name.span)]

    def _skip_macro(self) -> None:
        token = self._advance()
        problem = f"`{token.value}` is left out, as a macro from a missing header"
        self._reporter.warning(token.span, problem)
        if self._token.type == "LPAREN":
            self._skip_brackets()

    def _skip_decorations(self) -> None:
        """Skips `API` in `API int f();`."""
        while self._may_be_macro(self._token):
            if self._following.type == "LPAREN" and not _MACRO_LIKE.match(self._token.value):
                return  # the start of a K&R definition
            after = _after_arguments(t for t in self._ahead() if t.type not in QUALIFIERS)
            is_type = after.type in NAMES and self._is_type_in_scope(after.value)
            if after.type not in _SPECIFIER_KEYWORDS and (not is_type or self._may_be_macro(after)):
                return
            self._skip_macro()

    def _skip_calling_convention(self) -> None:
        """Skips `WINAPI` in `int WINAPI f()` and `FAR` in `char FAR *p`."""
        while self._may_be_macro(self._token) and self._following.type in (*NAMES, "TIMES"):
            is_name = _MACRO_LIKE.match(self._following.value) and not _MACRO_LIKE.match(
                self._token.value
            )
            if is_name and _after_arguments(islice(self._ahead(), 1, None)).type != "ID":
                return
            self._skip_macro()

    def _skip_trailing_macros(self) -> None:
        """Skips `NORETURN` in `void f(void) NORETURN;`."""
        while self._may_be_macro(self._token) and _MACRO_LIKE.match(self._token.value):
            after = _after_arguments(self._ahead())
            if after.type not in _END_DECLARATOR and not _MACRO_LIKE.match(after.value):
                return
            self._skip_macro()

    def _skip_macro_among_strings(self) -> bool:
        """Skips `FORMAT` in `"%" FORMAT "\\n"`."""
        adjoins = self._following.type in ("STRING_LITERAL", "COMMA", "RPAREN", "SEMI", "ID")
        if found := adjoins and self._may_be_macro(self._token):
            self._skip_macro()
        return found

    def _complain(self, fault: Malformed) -> None:
        """A fault is only a warning in a statement that seems to use a missing header's macro."""
        if self._ambience.lenient and self._follows_unknown_macro():
            excuse = "a macro from a missing header may be the cause"
            self._reporter.warning(fault.span, f"{fault.message}; {excuse}")
        else:
            super()._complain(fault)

    def _follows_unknown_macro(self) -> bool:
        text = self._reporter.sources.text
        if text(self._token.span) != self._token.value:
            return True  # what a macro expands to has left no text to look at
        start = max(self._statement_start, self._token.start - _LONGEST_USE)
        tokens = tokenize(text((start, self._token.end)))
        return any(
            (following.type == "LPAREN" or _MACRO_LIKE.match(token.value))
            and not (token.value in DECLARATIONS or token.value in self._ambience.macros)
            and self._may_be_macro(token)
            for token, following in pairwise([*tokens, self._following])
        )


def _after_arguments(tokens: Iterator[Token]) -> Token:
    """The first token, or if that opens brackets, the one after them."""
    token = next(tokens, None) or Token("EOF", "", 0, 0, False)
    depth = int(token.type == "LPAREN")
    for later in islice(tokens, _LONGEST_USE if depth else 0):
        if not depth:
            return later
        depth += (later.type == "LPAREN") - (later.type == "RPAREN")
    return token
