"""Feeds pycparser our tokens, and gives it spans, a nesting limit and a way past errors."""

from collections.abc import Iterable, Iterator
from itertools import chain, compress, tee
from types import SimpleNamespace
from typing import NoReturn, TypeAlias

from pycparser import c_ast
from pycparser.c_parser import CParser

from cognir.frontends.c.library import TYPE_NAMES
from cognir.frontends.c.syntax import Ambience, Malformed, Node, Unparsed
from cognir.frontends.c.tokens import PUNCTUATORS, Token, is_name
from cognir.frontends.options import Options
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel.source import Span

Mark: TypeAlias = tuple[Token, Token, Token, Iterator[Token], list[Node]]
Names: TypeAlias = tuple[dict[str, bool], dict[str, bool]]
"""The guessed types, and the file's names with whether each is a type."""

NAMES = ("ID", "TYPEID")
_WANTED = {kind: f"`{text}`" for text, kind in reversed(PUNCTUATORS.items())} | {"ID": "a name"}
_ATTRIBUTE_WORDS = ("__attribute__", "__attribute")
_LAYOUT_ATTRIBUTES = {"packed", "aligned", "mode", "vector_size"}
_LOST_ATTRIBUTES = {"cleanup", "constructor", "destructor", "alias", "ifunc"}
_STATEMENT_KEYWORDS = {"IF", "FOR", "WHILE", "DO", "SWITCH", "RETURN", "BREAK", "CONTINUE", "GOTO"}
_EXPECTED_BY_PYCPARSER = {
    "Invalid declarator": "a name",
    "Invalid abstract declarator": "a type",
    "Invalid specifier list": "a type",
    "Invalid declaration": "a declaration",
    "Expected identifier": "a name",
}
_LONGEST_QUOTE = 40


class Cursor(CParser):  # type: ignore[misc]
    """`_token` is the next token to take. `_open` names the constructs that we are inside."""

    # pycparser cites its lexer in errors, and we have none.
    clex = SimpleNamespace(filename=None)
    _dialect = "c23"

    def __init__(
        self,
        tokens: Iterable[Token],
        reporter: Reporter,
        options: Options,
        ambience: Ambience,
        end: int,
    ) -> None:
        self._reporter, self._ambience = reporter, ambience
        self._max_nesting = options.max_nesting
        self._main_end = reporter.sources.files[0].end
        self._guessed_types: dict[str, bool] = {}
        self._scope_stack = [TYPE_NAMES, self._guessed_types, {}]
        self._watched = {*TYPE_NAMES, *_ATTRIBUTE_WORDS}
        self._attributes: list[Node] = []
        self._open: list[str] = []
        self._statement_start = 0
        self._skipped_to_end = False
        self.defined_tags: dict[str, Token] = {}
        last = Token("EOF", "", end, end, False)
        self._stream: Iterator[Token] = chain(tokens, (last, last))
        self._previous = self._token = Token("START", "", 0, 0, False)
        self._following = next(self._stream)

    def names(self) -> Names:
        return self._guessed_types, self._scope_stack[-1]

    def learn(self, names: Names) -> None:
        """Goes on from where another parser ended."""
        for own, theirs in zip(self.names(), names, strict=True):
            own.update(theirs)
            self._watched.update(compress(theirs, theirs.values()))

    def is_unfinished(self) -> bool:
        """Whether more text would have changed the meaning of what was parsed."""
        return self._skipped_to_end or bool(self._attributes)

    def _advance(self) -> Token:
        token = self._token
        current = self._following
        try:
            self._following = next(self._stream)
        except StopIteration:
            self._expected("more text")
        self._previous = token
        self._token = current
        if current.value in self._watched:
            if current.type == "ATTRIBUTE":
                self._try_attribute()
                self._previous = token
            else:
                self._classify(current)
        return token

    def _classify(self, token: Token) -> None:
        if token.value in self._watched and token.type in NAMES:
            token.type = "TYPEID" if self._is_type_in_scope(token.value) else "ID"

    def _peek(self, k: int = 1) -> Token:
        if k == 1:
            return self._token
        self._classify(self._following)
        return self._following

    def _peek_type(self, k: int = 1) -> str:
        return self._token.type if k == 1 else self._peek(k).type

    def _accept(self, token_type: str) -> Token | None:
        return self._advance() if self._token.type == token_type else None

    def _expect(self, token_type: str) -> Token:
        if self._token.type != token_type:
            self._expected(_WANTED.get(token_type) or f"`{token_type.lower()}`")
        return self._advance()

    def _expect_name(self) -> Token:
        return self._advance() if self._token.type in NAMES else self._expected("a name")

    def _mark(self) -> Mark:
        self._stream, saved = tee(self._stream)
        return self._previous, self._token, self._following, saved, self._attributes.copy()

    def _reset(self, mark: Mark) -> None:
        self._previous, self._token, self._following, self._stream, self._attributes = mark

    def _ahead(self) -> Iterator[Token]:
        """The tokens after `_token`, without taking them."""
        self._stream, rest = tee(self._stream)
        return chain((self._following,), rest)

    def _add_typedef_name(self, name: str, coord: Span) -> None:
        self._watched.add(name)
        self._scope_stack[-1][name] = True

    def _add_identifier(self, name: str, coord: Span) -> None:
        self._scope_stack[-1][name] = False

    def _push_scope(self) -> None:
        self._scope_stack.append({})

    def _pop_scope(self) -> None:
        self._scope_stack.pop()
        self._classify(self._token)

    def _tok_coord(self, tok: Token) -> Span:
        return tok.start, tok.end

    def _since(self, start: int) -> Span:
        """The span from an offset to the last token taken, cut short if that is in another file."""
        end = self._previous.end
        if start <= end and (end <= self._main_end or end <= self._file_end(start)):
            return start, end
        return start, start

    def _file_end(self, offset: int) -> int:
        return self._reporter.sources.file_at(offset).end

    def _enter(self, construct: str) -> None:
        self._open.append(construct)
        if len(self._open) > self._max_nesting:
            self._refuse_depth()

    def _refuse_depth(self) -> NoReturn:
        problem = f"the program is nested more than {self._max_nesting} deep (--max-nesting)"
        raise LimitExceeded(self._token.span, problem)

    def _expected(self, wanted: str) -> NoReturn:
        token = self._token
        if token.type == "EOF":
            raise Malformed(self._previous.span, f"expected {wanted}, but the text ends here")
        if token.type != "STRAY":
            raise Malformed(
                token.span, f"expected {wanted} before `{token.value[:_LONGEST_QUOTE]}`"
            )
        if mark := next((c for c in token.value[:3] if c in "\"'"), None):
            raise Malformed(token.span, f"this literal has no closing {mark} on its line")
        raise Malformed(token.span, f"stray `{token.value}` (U+{ord(token.value):04X})")

    def _parse_error(self, msg: str, coord: Span | str | None) -> NoReturn:
        if msg in _EXPECTED_BY_PYCPARSER:
            self._expected(_EXPECTED_BY_PYCPARSER[msg])
        span = coord if isinstance(coord, tuple) else self._token.span
        raise Malformed(span, msg[0].lower() + msg[1:])

    def _starts_line(self) -> bool:
        span = self._previous.end, self._token.start
        return "\n" in self._reporter.sources.text(span)

    def _end_statement(self) -> None:
        """Takes the `;`. One that is missing at the end of a line is reported and assumed."""
        if self._token.type == "SEMI":
            self._advance()
        elif self._token.type in ("LBRACE", "RBRACE", "EOF") or self._starts_line():
            end = self._previous.end
            self._complain(Malformed((end, end), f"expected `;` after `{self._previous.value}`"))
        else:
            self._expected("`;`")

    def _complain(self, fault: Malformed) -> None:
        self._reporter.error(fault.span, fault.message)

    def _skip_brackets(self, opening: str = "LPAREN", closing: str = "RPAREN") -> None:
        self._expect(opening)
        depth = 1
        while depth:
            if self._token.type in ("SEMI", "EOF"):
                self._expected(_WANTED[closing])
            kind = self._advance().type
            depth += (kind == opening) - (kind == closing)

    def _recover(self, fault: Malformed, first: Token, depth: int, scopes: int) -> Unparsed:
        """Reports a fault, and skips the rest of the statement or declaration at `first`."""
        self._complain(fault)
        braces = self._open[depth:].count("{")
        is_data = bool(braces)
        del self._open[depth:], self._scope_stack[scopes:]
        while (kind := self._token.type) != "EOF":
            is_next = kind in _STATEMENT_KEYWORDS or kind == "RBRACE"
            if is_next and not braces and self._token is not first:
                break
            is_data |= kind == "LBRACE" and not braces and self._previous.type == "EQUALS"
            self._advance()
            braces += (kind == "LBRACE") - (kind == "RBRACE")
            if braces <= 0 and (kind == "SEMI" or (kind == "RBRACE" and not is_data)):
                break
        else:
            self._skipped_to_end = True
        self._attributes = []
        return Unparsed(self._since(first.start))

    def _recover_in_brackets(self, fault: Malformed, start: int, depth: int) -> Unparsed:
        """Reports a fault, and skips to the end of the brackets after `if`, `for` and the like."""
        self._complain(fault)
        brackets, in_for = 1 + self._open[depth:].count("("), "for" in self._open[depth:]
        del self._open[depth:]
        while brackets and (kind := self._token.type) not in ("EOF", "LBRACE", "RBRACE"):
            if kind in _STATEMENT_KEYWORDS or (kind == "SEMI" and not in_for):
                break
            brackets += (kind == "LPAREN") - (kind == "RPAREN")
            self._advance()
        return Unparsed(self._since(start))

    def _try_attribute(self) -> None:
        """An attribute is met while looking ahead, so a fault in it spoils nothing around it."""
        depth, scopes = len(self._open), len(self._scope_stack)
        self._enter("attribute")
        try:
            self._parse_attribute()
        except Malformed as fault:
            self._reporter.error(fault.span, fault.message)
        del self._open[depth:], self._scope_stack[scopes:]

    # attribute : '__attribute__' '(' '(' (name ('(' argument, ... ')')?), ... ')' ')'
    def _parse_attribute(self) -> None:
        """Takes an attribute wherever it stands, and keeps it if it bears on layout."""
        self._advance()
        self._expect("LPAREN")
        self._expect("LPAREN")
        while is_name(self._token) or self._token.type == "COMMA":
            token = self._advance()
            name, argument = token.value.strip("_"), None
            if name in _LAYOUT_ATTRIBUTES:
                if self._accept("LPAREN"):
                    argument = self._parse_constant_expression()
                    self._expect("RPAREN")
                self._attributes.append(c_ast.Attribute(name, None, argument, token.span))
            elif self._token.type == "LPAREN":
                self._skip_brackets()
            if name in _LOST_ATTRIBUTES:
                self._reporter.warning(
                    token.span, f"the attribute `{name}` has no effect on the IR"
                )
        self._expect("RPAREN")
        self._expect("RPAREN")

    def _take_attributes(self) -> list[Node]:
        taken, self._attributes = self._attributes, []
        return taken

    def _parse_attribute_specifier_sequence(self) -> list[Node]:
        """pycparser looks for C23's attributes everywhere. Ours have been taken already."""
        return []

    def _parse_pppragma_directive_list(self) -> list[Node]:
        """The preprocessor has taken the pragmas."""
        return []
