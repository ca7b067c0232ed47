"""Obeys the directives, and hands on the text that is left with its macros expanded."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from cognir.frontends.c import library
from cognir.frontends.c.conditions import holds
from cognir.frontends.c.headers import find_in, flags_for
from cognir.frontends.c.macros import Expander, Macro, define, quote
from cognir.frontends.c.syntax import Ambience, Malformed
from cognir.frontends.c.tokens import Token, is_name, scan, spell, tokenize
from cognir.frontends.finder import find_nearest
from cognir.frontends.options import Options
from cognir.frontends.reading import read_source
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.source import SourceFile

_COMMAND_LINE = "<command line>"
_COST_OF_INCLUDE = 200  # in tokens, so that headers that only include each other meet the limit
_PACKINGS = {"1", "2", "4", "8", "16"}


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
    line_shift: int = 0
    conditionals: list[_Conditional] = field(default_factory=list)
    outer_lines: int = 0
    guard: str | None = None


class Preprocessor:
    def __init__(self, reporter: Reporter, options: Options) -> None:
        self._reporter, self._options = reporter, options
        self._flags = flags_for(reporter, options)
        counter = count()
        self._macros = library.macros_of(library.PREDEFINED) | {
            "__LINE__": Macro([], compute=self._line_number),
            "__FILE__": Macro([], compute=lambda *_: quote(self._reading.shown_path)),
            "__COUNTER__": Macro([], compute=lambda *_: str(next(counter))),
            "_Pragma": Macro([], arity=1, compute=self._pragma_operator),
        }
        self.ambience = Ambience(macros=self._macros)
        self._expander = Expander(self._macros, reporter, options)
        self._stack: list[_Reading] = []
        self._files: dict[str, SourceFile] = {}
        self._once: set[SourceFile] = set()
        self._guards: dict[SourceFile, str] = {}
        self._pushed_macros: dict[str, list[Macro | None]] = {}
        self._pushed_packings: list[int] = []
        self._main = self._reading = self._open(reporter.sources.files[0])
        if self._flags.directives:
            self._open(reporter.sources.add(_COMMAND_LINE, "\n".join(self._flags.directives)))

    def __iter__(self) -> Iterator[list[Token]]:
        lines, expand = self._text_lines(), self._expander.expand
        for line in lines:
            yield expand(line, lines)

    def _open(self, file: SourceFile) -> _Reading:
        self._stack.append(_Reading(file, scan(file.text, file.base), file.path))
        return self._stack[-1]

    def _text_lines(self) -> Iterator[list[Token]]:
        stack, charge = self._stack, self._expander.charge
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
        if reading.guard and reading.outer_lines == 1:
            self._guards[reading.file] = reading.guard
        if reading is self._main and not reading.outer_lines:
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
            self._reading.guard = None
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
        return holds(tokens, self._reporter, self._options, self.ambience.lenient)

    def _answer(self, condition: list[Token]) -> list[Token]:
        """The condition with 1 or 0 in place of each `defined` and `__has_include`."""
        answered = []
        tokens = iter(condition)
        for token in tokens:
            if token.value == "defined":
                answer = _macro_name(token, _operand(token, tokens)) in self._macros
            elif token.value in ("__has_include", "__has_include_next"):
                answer = self._locate(token, _operand(token, tokens))[1] is not None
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
        if found is None:
            self.ambience.lenient = True
            advice = "; give its folder with -I" if self._options.read_files else ""
            self._reporter.warning(span, f"cannot find the header {header}{advice}")
        elif isinstance(found, library.Header):
            self.ambience.lenient |= found.partial
            unchecked = header == "assert.h" and "NDEBUG" in self._macros
            self._macros.update(library.macros_of("(assert.h,NDEBUG)" if unchecked else header))
        else:
            self._expander.charge(span, _COST_OF_INCLUDE)
            try:
                file = self._load(found)
            except CognirError as error:
                self.ambience.lenient = True
                raise Malformed(span, f"{found}: {error}") from None
            if file in self._once or self._guards.get(file) in self._macros:
                return
            if len(self._stack) > (limit := self._options.max_include_depth):
                problem = f"headers are included more than {limit} deep (--max-include-depth)"
                raise LimitExceeded(span, problem)
            if name.value == "import":
                self._once.add(file)
            self._open(file)

    def _load(self, path: Path) -> SourceFile:
        identity = os.path.realpath(path)
        if identity not in self._files:
            text = read_source(path, self._options)
            self._files[identity] = self._reporter.sources.add(str(path), text)
        return self._files[identity]

    def _locate(
        self, name: Token, operands: list[Token]
    ) -> tuple[str, Path | library.Header | None]:
        """The header's name, and the file or the part of the library that it means."""
        if operands and operands[0].type not in ("STRING_LITERAL", "LT"):
            operands = self._expander.expand(operands)
        spelled = spell(operands)
        header, closed, _ = spelled[1:].partition(">" if spelled.startswith("<") else '"')
        if not (spelled.startswith(("<", '"')) and header and closed):
            raise Malformed(name.span, f'`{name.value}` needs "a file" or <a file>')
        standard = library.HEADERS.get(header)
        if not self._options.read_files:
            return header, standard
        includer, folders = Path(self._reading.file.path), self._flags.folders
        relative, onward = header.replace("\\", "/"), name.value.endswith("_next")
        if onward:
            passed = [at for at, folder in enumerate(folders) if folder / relative == includer]
            folders = folders[passed[0] + 1 :] if passed else folders
        elif spelled.startswith('"'):
            folders = [includer.parent, *folders]
        found = find_in(folders, relative) or standard
        if not found and not onward and self._options.root:
            found = find_nearest([relative], self._options.root, includer)
        return header, found

    def _line(self, name: Token, operands: list[Token]) -> None:
        number, *rest = self._expander.expand(operands) or [name]
        if not (number.value.isascii() and number.value.isdigit() and len(number.value) <= 10):
            raise Malformed(name.span, "`#line` needs a line number")
        reading = self._reading
        reading.line_shift = int(number.value) - reading.file.position(name.start)[0] - 1
        if rest and rest[0].type == "STRING_LITERAL":
            reading.shown_path = rest[0].value[1:-1]

    def _line_number(self, name: Token, _: list[list[Token]]) -> str:
        line = self._reporter.sources.locate(name.span).line
        return str(line + self._reading.line_shift)

    def _message(self, name: Token, operands: list[Token]) -> None:
        # A missing header is the likely cause of an `#error` that follows it.
        fatal = name.value == "error" and not self.ambience.lenient
        report = self._reporter.error if fatal else self._reporter.warning
        report(name.span, f"#{name.value} {spell(operands)}")

    def _pragma_operator(self, name: Token, arguments: list[list[Token]]) -> str:
        text = spell(self._expander.expand(arguments[0]))
        self._pragma(name, tokenize(text[1:-1].replace('\\"', '"')))
        return ""

    def _pragma(self, _: Token, operands: list[Token]) -> None:
        match [token.value for token in operands]:
            case ["once"]:
                self._once.add(self._reading.file)
            case ["push_macro", "(", quoted, ")"]:
                self._pushed_macros.setdefault(quoted, []).append(self._macros.get(quoted[1:-1]))
            case ["pop_macro", "(", quoted, ")"] if self._pushed_macros.get(quoted):
                self._macros.pop(quoted[1:-1], None)
                if macro := self._pushed_macros[quoted].pop():
                    self._macros[quoted[1:-1]] = macro
            case ["pack", "(", "pop", *_rest]:
                self.ambience.packing = self._pushed_packings.pop() if self._pushed_packings else 0
            case ["pack", "(", *words, ")"]:
                if words[:1] == ["push"]:
                    self._pushed_packings.append(self.ambience.packing)
                if not words or words[-1] in _PACKINGS:
                    self.ambience.packing = int(words[-1]) if words else 0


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
