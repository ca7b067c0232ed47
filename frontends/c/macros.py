"""Macro definitions and their expansion."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from cognir.frontends.c.syntax import Malformed
from cognir.frontends.c.tokens import Token, is_name, spell, tokenize
from cognir.frontends.options import Options
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel.source import Span

Compute: TypeAlias = Callable[[Token, list[list[Token]]], str]

# Rescanning handles a token several times, and some expansions work hard to give nothing.
_WORK_PER_TOKEN = 8
_NO_LINES: Iterator[list[Token]] = iter(())


@dataclass(slots=True)
class Part:
    """A token of a macro's body, or the argument or `__VA_OPT__` group that it stands for."""

    token: Token
    argument: int | None = None
    group: "list[Part] | None" = None
    quoted: bool = False  # after `#`
    pasted: bool = False  # after `##`
    raw: bool = False  # an operand of either, and so not expanded first


@dataclass(slots=True)
class Macro:
    """`arity` is None if it takes no brackets. One like `__LINE__` is `computed` at each use."""

    body: list[Part]
    arity: int | None = None
    variadic: bool = False
    computed: bool = False


def define(line: list[Token]) -> Macro:
    """The macro that `name body` or `name(parameters) body` defines."""
    if len(line) < 2 or line[1].type != "LPAREN" or line[1].spaced:
        return Macro(_parts(line[1:], None, variadic=False))
    close = next((at for at, token in enumerate(line) if token.type == "RPAREN"), 0)
    listed = line[2:close]
    if variadic := bool(listed) and listed[-1].type == "ELLIPSIS":
        dots = listed.pop()
        if not listed or listed[-1].type == "COMMA":
            listed.append(replace(dots, type="ID", value="__VA_ARGS__"))
    names = {token.value: at for at, token in enumerate(listed[::2]) if is_name(token)}
    separated = all(token.type == "COMMA" for token in listed[1::2])
    if not close or not separated or len(listed) != max(0, 2 * len(names) - 1):
        raise Malformed(line[1].span, "a macro's parameters are distinct names between commas")
    return Macro(_parts(line[close + 1 :], names, variadic), len(names), variadic)


def _parts(body: list[Token], parameters: dict[str, int] | None, variadic: bool) -> list[Part]:
    parts: list[Part] = []
    tokens = iter(body)
    pasted = False
    for token in tokens:
        if token.type == "PASTE":
            if not parts or token is body[-1]:
                raise Malformed(token.span, "`##` needs a token on each side")
            pasted = parts[-1].raw = True
            continue
        part = Part(token, pasted=pasted, raw=pasted)
        parts.append(part)
        pasted = False
        if parameters is None:
            continue
        if token.type == "HASH":
            part.quoted = part.raw = True
            token = next(tokens, token)
        part.argument = parameters.get(token.value)
        if variadic and token.value == "__VA_OPT__":
            part.group = _parts(_bracketed(token, tokens), parameters, variadic=False)
        elif part.quoted and part.argument is None:
            raise Malformed(part.token.span, "`#` must be followed by a macro parameter")
    return parts


def _bracketed(keyword: Token, tokens: Iterator[Token]) -> list[Token]:
    taken, depth = list[Token](), 0
    for token in tokens:
        depth += (token.type == "LPAREN") - (token.type == "RPAREN")
        if depth <= 0:
            if not taken:
                break
            return taken[1:]
        taken.append(token)
    raise Malformed(keyword.span, "`__VA_OPT__` needs its text in brackets")


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _stringify(tokens: list[Token]) -> str:
    escaped = [
        replace(token, value=quote(token.value)[1:-1]) if token.value[-1] in "\"'" else token
        for token in tokens
    ]
    return f'"{spell(escaped)}"'


class Expander:
    """Replaces macros, and rescans what they give along with the rest of the text.

    A macro is active until the scan passes the END token that follows its replacement. A use of it
    that is met meanwhile is frozen for good.
    """

    def __init__(
        self,
        macros: Mapping[str, Macro],
        reporter: Reporter,
        options: Options,
        compute: Compute = lambda *_: "",
        charge: Callable[[Span, int], None] = lambda *_: None,
    ) -> None:
        self._macros, self._compute, self._charge = macros, compute, charge
        self._reporter, self._options = reporter, options
        self._active: set[str] = set()
        self._depth = 0
        self._use = Token("ID", "", 0, 0, False)
        self._work_for_use = 0

    def expand(
        self, tokens: list[Token], more: Iterator[list[Token]] = _NO_LINES, condition: bool = False
    ) -> list[Token]:
        """The tokens with no macro left. Arguments may run on into `more` lines."""
        macros, active = self._macros, self._active
        for token in tokens:
            if token.value in macros:
                break
        else:
            return tokens
        pending, output = tokens[::-1], list[Token]()
        use_begins = 0
        while pending:
            token = pending.pop()
            macro = macros.get(token.value)
            if macro is None or token.frozen or (condition and _follows_defined(output, token)):
                output.append(token)
            elif token.type == "END":
                active.remove(token.value)
                self._check_size(len(output) - use_begins)
            elif token.value in active:
                output.append(replace(token, frozen=True))
            else:
                if not active and not self._depth:
                    self._use, self._work_for_use, use_begins = token, 0, len(output)
                if not self._replace(macro, token, pending, more):
                    output.append(token)
        return output

    def _work(self, tokens: int) -> None:
        self._work_for_use += tokens
        self._check_size(self._work_for_use // _WORK_PER_TOKEN)
        self._charge(self._use.span, tokens)

    def _check_size(self, tokens: int) -> None:
        if tokens > (limit := self._options.max_macro_tokens):
            raise LimitExceeded(
                self._use.span,
                f"`{self._use.value}` expands to more than {limit:,} tokens (--max-macro-tokens)",
            )

    def _replace(
        self, macro: Macro, name: Token, pending: list[Token], more: Iterator[list[Token]]
    ) -> bool:
        """Puts the replacement in front of what is pending, if this is a whole use of the macro."""
        start, end = name.start, name.end
        arguments: list[list[Token]] = []
        if macro.arity is not None:
            if not (opening := self._take(pending, more)):
                return False
            if opening.type != "LPAREN":
                pending.append(opening)
                return False
            if not (closing := self._collect(macro, name, arguments, pending, more)):
                return False
            start, end = self._reporter.sources.join(name.span, closing.span)
        if macro.computed:
            result = tokenize(self._compute(name, arguments))
        else:
            result = self._substitute(macro, macro.body, arguments, {})
        self._work(len(result) + 1)
        self._active.add(name.value)
        pending.append(Token("END", name.value, start, end, False))
        pending += [Token(t.type, t.value, start, end, t.spaced, t.frozen) for t in result[::-1]]
        if result:
            pending[-1].spaced = name.spaced
        return True

    def _take(self, pending: list[Token], more: Iterator[list[Token]]) -> Token | None:
        while True:
            if not pending:
                pending += next(more, [])[::-1]
                if not pending:
                    return None
            token = pending.pop()
            if token.type != "END":
                return replace(token, frozen=True) if token.value in self._active else token
            self._active.remove(token.value)

    def _collect(
        self,
        macro: Macro,
        name: Token,
        arguments: list[list[Token]],
        pending: list[Token],
        more: Iterator[list[Token]],
    ) -> Token | None:
        """Fills `arguments`, and gives the closing bracket if they suit the macro."""
        arguments.append([])
        depth = 0
        while token := self._take(pending, more):
            kind = token.type
            if kind == "RPAREN" and not depth:
                break
            if kind == "COMMA" and not (
                depth or (macro.variadic and len(arguments) == macro.arity)
            ):
                arguments.append([])
            else:
                depth += (kind == "LPAREN") - (kind == "RPAREN")
                arguments[-1].append(token)
        else:
            self._reporter.error(name.span, f"the arguments of the macro `{name.value}` never end")
            return None
        if arguments == [[]] and macro.arity == macro.variadic:
            arguments.clear()
        if macro.arity not in (len(arguments), len(arguments) + macro.variadic):
            problem = f"takes {macro.arity} arguments, and is given {len(arguments)}"
            self._reporter.error(name.span, f"the macro `{name.value}` {problem}")
            return None
        return token

    def _substitute(
        self,
        macro: Macro,
        body: list[Part],
        arguments: list[list[Token]],
        expanded: dict[int, list[Token]],
    ) -> list[Token]:
        result: list[Token] = []
        left_is_empty = True
        last = (macro.arity or 0) - 1
        for part in body:
            if part.group is not None:
                present = self._expanded(last, arguments, expanded)
                piece = self._substitute(macro, part.group, arguments, expanded) if present else []
            elif part.argument is None:
                piece = [part.token]
            elif part.raw:
                piece = arguments[part.argument] if part.argument < len(arguments) else []
            else:
                piece = self._expanded(part.argument, arguments, expanded)
            if part.quoted:
                piece = [replace(part.token, type="STRING_LITERAL", value=_stringify(piece))]
                self._work(len(piece[0].value))
            if not part.pasted or left_is_empty:
                left_is_empty = not piece
                if piece and piece[0].spaced != part.token.spaced:
                    piece = [replace(piece[0], spaced=part.token.spaced), *piece[1:]]
            elif macro.variadic and part.argument == last and result[-1].type == "COMMA":
                # GNU C: `, ## __VA_ARGS__` pastes nothing, and drops the comma if they are absent.
                if last == len(arguments):
                    result.pop()
                    left_is_empty = True
            elif piece:
                piece = self._paste(result.pop(), piece[0]) + piece[1:]
            result += piece
            if len(piece) > 1:
                self._check_size(len(result))
        return result

    def _expanded(
        self, index: int, arguments: list[list[Token]], expanded: dict[int, list[Token]]
    ) -> list[Token]:
        if index not in expanded:
            argument = arguments[index] if index < len(arguments) else []
            self._depth += 1
            if self._depth > (limit := self._options.max_nesting):
                problem = f"macro arguments are nested more than {limit} deep (--max-nesting)"
                raise LimitExceeded(self._use.span, problem)
            self._work(len(argument))
            expanded[index] = self.expand(argument)
            self._depth -= 1
        return expanded[index]

    def _paste(self, left: Token, right: Token) -> list[Token]:
        self._work(len(left.value) + len(right.value))
        joined = tokenize(left.value + right.value)
        if len(joined) == 1 and joined[0].type != "OPEN_COMMENT":
            joined[0].spaced = left.spaced
            return joined
        problem = f"pasting `{left.value}` and `{right.value}` does not give one token"
        self._reporter.error(self._use.span, problem)
        return [left, right]


def _follows_defined(output: list[Token], token: Token) -> bool:
    before = [earlier.value for earlier in output[-2:]]
    return token.type != "END" and (before[-1:] == ["defined"] or before == ["defined", "("])
