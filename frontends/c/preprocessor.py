"""Obeys the directives, and hands on the text that is left with its macros expanded."""

from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from cognir.frontends.c import library
from cognir.frontends.c.conditions import holds
from cognir.frontends.c.headers import flags_for
from cognir.frontends.c.includes import Answer, HeaderFile, Missing, Request, Search
from cognir.frontends.c.macros import Expander, Macro, define, quote
from cognir.frontends.c.syntax import Ambience, Malformed
from cognir.frontends.c.tokens import Token, is_name, scan, spell, tokenize
from cognir.frontends.options import Options
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel.source import SourceFile, SourceMap, Span

_COMMAND_LINE = "<command line>"
_COST_OF_INCLUDE = 200  # in tokens, so that headers that only include each other meet the limit
_PACKINGS = {"1", "2", "4", "8", "16"}
_COMPUTED = {
    **dict.fromkeys(["__LINE__", "__FILE__", "__COUNTER__"], Macro([], computed=True)),
    "_Pragma": Macro([], arity=1, computed=True),
}


@dataclass(slots=True, frozen=True)
class Included:
    """A header that has been opened. It is not read again if `once`, or if `guard` is defined."""

    header: HeaderFile
    file: SourceFile = field(compare=False)
    once: bool = False
    guard: str = ""


@dataclass(slots=True, kw_only=True)
class State(Ambience):
    """All that the directives so far have done. `tokens` counts those that were read or made."""

    macros: MutableMapping[str, Macro]
    search: Search
    included: MutableMapping[str, Included] = field(default_factory=dict)
    counter: int = 0
    tokens: int = 0
    pushed_macros: dict[str, list[Macro | None]] = field(default_factory=dict)
    pushed_packings: list[int] = field(default_factory=list)

    def include(self, header: HeaderFile, sources: SourceMap) -> Included:
        if header.identity not in self.included:
            self.included[header.identity] = Included(header, sources.add(header.path, header.text))
        return self.included[header.identity]

    def is_plain(self) -> bool:
        """Whether no pragma is in force."""
        return not (self.packing or self.pushed_packings or any(self.pushed_macros.values()))


@dataclass(slots=True)
class _Conditional:
    """An open `#if`. It is `settled` once no later branch can be taken."""

    opening: Token
    taking: bool
    settled: bool
    has_else: bool = False


@dataclass(slots=True)
class _Reading:
    """A file that is being read. `guard` is the macro of an `#ifndef` that holds all of it."""

    file: SourceFile
    lines: Iterator[list[Token]]
    shown_path: str
    identity: str
    line_shift: int = 0
    conditionals: list[_Conditional] = field(default_factory=list)
    outer_lines: int = 0
    guard: str = ""


class Preprocessor:
    """Until there is any text, `shortcut` is offered each header, and may do the reading of it."""

    def __init__(self, reporter: Reporter, options: Options, state: State) -> None:
        self._reporter, self._options = reporter, options
        self.state, self._macros = state, state.macros
        self.shortcut: Callable[[State, HeaderFile, int], bool] | None = None
        self._expander = Expander(self._macros, reporter, options, self._compute, self._charge)
        self._stack: list[_Reading] = []

    @classmethod
    def of_program(cls, reporter: Reporter, options: Options) -> Self:
        sources = reporter.sources
        flags = sources.lookups[()] = flags_for(Path(sources.files[0].path), options)
        if flags.problem:
            reporter.warning((0, 0), flags.problem)
        search = Search(flags.folders, options)
        search.answers = sources.lookups
        macros = library.macros_of(library.PREDEFINED) | _COMPUTED
        self = cls(reporter, options, State(macros=macros, search=search))
        self._open(reporter.sources.files[0])
        if flags.directives:
            self._open(reporter.sources.add(_COMMAND_LINE, "\n".join(flags.directives)))
        return self

    def __iter__(self) -> Iterator[list[Token]]:
        lines, expand = self._text_lines(), self._expander.expand
        for line in lines:
            self.shortcut = None
            yield expand(line, lines)

    def enter(self, header: HeaderFile) -> None:
        self._open(self.state.include(header, self._reporter.sources).file, header.identity)

    def _open(self, file: SourceFile, identity: str = "") -> None:
        self._reading = _Reading(file, scan(file.text, file.base), file.path, identity)
        self._stack.append(self._reading)

    def _charge(self, span: Span, tokens: int) -> None:
        self.state.tokens += tokens
        if self.state.tokens > (limit := self._options.max_file_tokens):
            problem = f"the file expands to more than {limit:,} tokens (--max-file-tokens)"
            raise LimitExceeded(span, problem)

    def _text_lines(self) -> Iterator[list[Token]]:
        stack, charge = self._stack, self._charge
        while stack:
            reading = self._reading = stack[-1]
            conditionals = reading.conditionals
            for line in reading.lines:
                last = line[-1]
                charge((last.start, last.end), len(line))
                if last.type == "OPEN_COMMENT":
                    self._reporter.error(line.pop().span, "this comment never ends")
                    if not line:
                        continue
                if not conditionals:
                    reading.outer_lines += 1
                if line[0].type == "HASH":
                    self._obey(line)
                    if stack[-1] is not reading:
                        break
                elif not conditionals or conditionals[-1].taking:
                    yield line
            else:
                self._close(stack.pop())

    def _close(self, reading: _Reading) -> None:
        for conditional in reading.conditionals:
            opening = conditional.opening
            self._reporter.error(opening.span, f"this `#{opening.value}` has no `#endif`")
        if reading.identity and reading.guard and reading.outer_lines == 1:
            included = self.state.included
            included[reading.identity] = replace(included[reading.identity], guard=reading.guard)
        if reading.file is self._reporter.sources.files[0] and not reading.outer_lines:
            self._reporter.error((0, 0), "there is no C program in this file")

    def _obey(self, line: list[Token]) -> None:
        if len(line) == 1:
            return
        name, operands = line[1], line[2:]
        conditionals = self._reading.conditionals
        taking = not conditionals or conditionals[-1].taking
        try:
            if name.value in ("if", "ifdef", "ifndef"):
                self._begin_conditional(name, operands, taking)
            elif name.value in ("elif", "elifdef", "elifndef", "else", "endif"):
                self._continue_conditional(name, operands)
            elif taking and name.type == "NUMBER":
                self._line(name, line[1:])
            elif taking and name.value not in _IGNORED:
                if name.value not in _DIRECTIVES:
                    raise Malformed(name.span, f"`#{name.value}` is not a directive")
                _DIRECTIVES[name.value](self, name, operands)
        except Malformed as fault:
            self._reporter.error(fault.span, fault.message)

    def _begin_conditional(self, name: Token, operands: list[Token], taking: bool) -> None:
        reading = self._reading
        if name.value == "ifndef" and operands and not reading.conditionals:
            reading.guard = operands[0].value
        opened = _Conditional(name, taking=False, settled=not taking)
        reading.conditionals.append(opened)
        if taking:
            opened.taking = opened.settled = self._test(name, operands)

    def _continue_conditional(self, name: Token, operands: list[Token]) -> None:
        conditionals = self._reading.conditionals
        if not conditionals:
            raise Malformed(name.span, f"this `#{name.value}` has no `#if`")
        if name.value == "endif":
            conditionals.pop()
            return
        if len(conditionals) == 1:
            self._reading.guard = ""
        current = conditionals[-1]
        current.taking = False
        if current.has_else:
            raise Malformed(name.span, f"`#{name.value}` cannot follow `#else`")
        current.has_else = name.value == "else"
        if not current.settled:
            current.taking = current.settled = current.has_else or self._test(name, operands)

    def _test(self, name: Token, operands: list[Token]) -> bool:
        if name.value.endswith("def"):
            return (_macro_name(name, operands) in self._macros) != name.value.endswith("ndef")
        tokens = self._answer(self._expander.expand(self._answer(operands), condition=True))
        if not tokens:
            raise Malformed(name.span, f"`#{name.value}` needs a condition")
        return holds(tokens, self._reporter, self._options, self.state.lenient)

    def _answer(self, condition: list[Token]) -> list[Token]:
        """The condition with 1 or 0 in place of each `defined` and `__has_include`."""
        answered = []
        tokens = iter(condition)
        for token in tokens:
            if token.value == "defined":
                answer = _macro_name(token, _operand(token, tokens)) in self._macros
            elif token.value in ("__has_include", "__has_include_next"):
                answer = not isinstance(self._locate(token, _operand(token, tokens))[1], Missing)
            else:
                answered.append(token)
                continue
            answered.append(replace(token, type="NUMBER", value=str(int(answer))))
        return answered

    def _define(self, name: Token, operands: list[Token]) -> None:
        defined = _macro_name(name, operands)
        self._macros[defined] = define(operands)

    def _undefine(self, name: Token, operands: list[Token]) -> None:
        self._macros.pop(_macro_name(name, operands), None)

    def _include(self, name: Token, operands: list[Token]) -> None:
        header, found = self._locate(name, operands)
        span = operands[0].start, operands[-1].end
        if isinstance(found, Missing):
            self.state.lenient = True
            self._reporter.warning(span, f"cannot find the header {header}{found.advice}")
        elif isinstance(found, library.Header):
            self.state.lenient |= found.partial
            unchecked = header == "assert.h" and "NDEBUG" in self._macros
            self._macros.update(library.macros_of("(assert.h,NDEBUG)" if unchecked else header))
        elif found.problem:
            self.state.lenient = True
            raise Malformed(span, f"{found.path}: {found.problem}")
        else:
            self._include_file(span, found, once=name.value == "import")

    def _include_file(self, span: Span, header: HeaderFile, once: bool) -> None:
        self._charge(span, _COST_OF_INCLUDE)
        known = self.state.included.get(header.identity)
        if known and (known.once or known.guard in self._macros):
            return
        if (depth := len(self._stack)) > (limit := self._options.max_include_depth):
            problem = f"headers are included more than {limit} deep (--max-include-depth)"
            raise LimitExceeded(span, problem)
        if once or not (self.shortcut and self.shortcut(self.state, header, depth)):
            self.enter(header)
        if once:
            self._never_again()

    def _never_again(self) -> None:
        if identity := self._reading.identity:
            self.state.included[identity] = replace(self.state.included[identity], once=True)

    def _locate(self, name: Token, operands: list[Token]) -> tuple[str, Answer]:
        """The header's name, and what it means."""
        if operands and operands[0].type not in ("STRING_LITERAL", "LT"):
            operands = self._expander.expand(operands)
        spelled = spell(operands)
        header, closed, _ = spelled[1:].partition(">" if spelled.startswith("<") else '"')
        if not (spelled.startswith(("<", '"')) and header and closed):
            raise Malformed(name.span, f'`{name.value}` needs "a file" or <a file>')
        quoted, onward = spelled.startswith('"'), name.value.endswith("_next")
        request = Request(header, self._reading.file.path, quoted, onward)
        return header, self.state.search.answer(request)

    def _line(self, name: Token, operands: list[Token]) -> None:
        number, *rest = self._expander.expand(operands) or [name]
        if not (number.value.isascii() and number.value.isdigit() and len(number.value) <= 10):
            raise Malformed(name.span, "`#line` needs a line number")
        reading = self._reading
        reading.line_shift = int(number.value) - reading.file.position(name.start)[0] - 1
        if rest and rest[0].type == "STRING_LITERAL":
            reading.shown_path = rest[0].value[1:-1]

    def _compute(self, name: Token, arguments: list[list[Token]]) -> str:
        if name.value == "__LINE__":
            return str(self._reporter.sources.locate(name.span).line + self._reading.line_shift)
        if name.value == "__FILE__":
            return quote(self._reading.shown_path)
        if name.value == "__COUNTER__":
            self.state.counter += 1
            return str(self.state.counter - 1)
        text = spell(self._expander.expand(arguments[0]))
        self._pragma(name, tokenize(text[1:-1].replace('\\"', '"')))
        return ""

    def _message(self, name: Token, operands: list[Token]) -> None:
        # A missing header is the likely cause of an `#error` that follows it.
        fatal = name.value == "error" and not self.state.lenient
        report = self._reporter.error if fatal else self._reporter.warning
        report(name.span, f"#{name.value} {spell(operands)}")

    def _pragma(self, _: Token, operands: list[Token]) -> None:
        state = self.state
        match [token.value for token in operands]:
            case ["once"]:
                self._never_again()
            case ["push_macro", "(", quoted, ")"]:
                state.pushed_macros.setdefault(quoted, []).append(self._macros.get(quoted[1:-1]))
            case ["pop_macro", "(", quoted, ")"] if state.pushed_macros.get(quoted):
                self._macros.pop(quoted[1:-1], None)
                if macro := state.pushed_macros[quoted].pop():
                    self._macros[quoted[1:-1]] = macro
            case ["pack", "(", "pop", *_rest]:
                state.packing = state.pushed_packings.pop() if state.pushed_packings else 0
            case ["pack", "(", *words, ")"]:
                if words[:1] == ["push"]:
                    state.pushed_packings.append(state.packing)
                if not words or words[-1] in _PACKINGS:
                    state.packing = int(words[-1]) if words else 0


def _macro_name(directive: Token, operands: list[Token]) -> str:
    if not operands or not is_name(operands[0]):
        raise Malformed(directive.span, f"`{directive.value}` needs the name of a macro")
    return operands[0].value


def _operand(operator: Token, tokens: Iterator[Token]) -> list[Token]:
    """The next token, or what is in the brackets that it opens."""
    first = next(tokens, None)
    if not first or first.type != "LPAREN":
        return [first] if first else []
    inside: list[Token] = []
    for token in tokens:
        if token.type == "RPAREN":
            return inside
        inside.append(token)
    raise Malformed(operator.span, f"expected `)` after the operand of `{operator.value}`")


_IGNORED = {"ident", "sccs", "assert", "unassert"}
_DIRECTIVES: dict[str, Callable[[Preprocessor, Token, list[Token]], None]] = {
    "define": Preprocessor._define,
    "undef": Preprocessor._undefine,
    "include": Preprocessor._include,
    "include_next": Preprocessor._include,
    "import": Preprocessor._include,
    "line": Preprocessor._line,
    "error": Preprocessor._message,
    "warning": Preprocessor._message,
    "pragma": Preprocessor._pragma,
}
