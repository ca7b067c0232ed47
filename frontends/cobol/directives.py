"""Compiler directives: source format, and conditional compilation."""

import operator
import re
from decimal import Decimal
from typing import Any

from cognir.frontends.reporter import Reporter
from cognir.metamodel.source import Span

_WORD = re.compile(r""""[^"]*"|'[^']*'|[<>=]+|[^\s"'()<>=]+""")
_NUMBER = re.compile(r"[-+]?(?:[0-9]*+\.)?[0-9]++")
_NOISE = {"IS", "AS", "TO", "THAN", "FORMAT", "CONSTANT", "OVERRIDE"}
_RELATIONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS OR EQUAL": operator.le,
    "GREATER OR EQUAL": operator.ge,
}
_FORMATS = ("FIXED", "FREE", "VARIABLE")
_WITHOUT_EFFECT = {
    "CALL-CONVENTION",
    "CALLINTERFACE",
    "DISPLAY",
    "INLINE",
    "LISTING",
    "PAGE",
    "TURN",
}


class Directives:
    """What the directives so far have defined, and whether they let the next line through."""

    def __init__(self, reporter: Reporter, defines: tuple[str, ...]) -> None:
        self.reporter = reporter
        self.active = True
        self.version = 0  # counts the changes to `values`
        self.debugging: bool | None = None
        parts = (define.partition("=") for define in defines)
        self.values = {name.upper(): value or "1" for name, _, value in parts}
        # For each open choice: its place, whether its text is read, whether an arm was taken.
        self._open: list[tuple[Span, bool, bool]] = []
        self._subjects: list[list[str]] = []

    def obey(self, directive: str, span: Span) -> str | None:
        """Act on the text after `>>` or `$`. Gives the source format, if it sets one."""
        written = [word if word[0] in "\"'" else word.upper() for word in _WORD.findall(directive)]
        verb, *words = [word for word in written if word not in _NOISE] or [""]
        if verb in ("IF", "EVALUATE"):
            self._open.append((span, self.active, False))
            self._subjects.append(words)
            self._choose(verb == "IF" and self._holds(words, span))
        elif verb in ("ELSE", "ELIF", "ELSE-IF", "WHEN", "END", "END-IF", "END-EVALUATE"):
            self._next_arm(verb, words, span)
        elif not self.active or verb in _WITHOUT_EFFECT:
            pass
        elif len(words) == 2 and (verb == "DEFINE" or written[:2] == ["SET", "CONSTANT"]):
            self._define(*words)
        elif verb == "SOURCE" or (verb == "SET" and "SOURCE" in " ".join(words)):
            names = (word.strip("\"'.").upper() for word in words)
            return next((name for name in names if name in _FORMATS), None)
        elif verb != "SET":
            self.reporter.warning(span, "this directive is not known, and has no effect")
        return None

    def finish(self) -> None:
        for span, _, _ in self._open:
            self.reporter.error(span, "this directive has no >>END-IF or >>END-EVALUATE")

    def _define(self, name: str, value: str) -> None:
        before = self.values.get(name)
        if value == "OFF":
            self.values.pop(name, None)
        elif value != "PARAMETER":
            self.values[name] = value
        self.version += self.values.get(name) != before

    def _next_arm(self, verb: str, words: list[str], span: Span) -> None:
        if not self._open:
            self.reporter.error(span, f">>{verb} has no >>IF or >>EVALUATE before it")
        elif verb.startswith("END"):
            self.active = self._open.pop()[1]
            self._subjects.pop()
        elif verb == "ELSE" or words == ["OTHER"]:
            self._choose(True)
        elif verb != "WHEN" or (subject := self._subjects[-1]) == ["TRUE"]:
            self._choose(self._holds(words, span))
        elif len(words) == 3:
            above = self._holds([*subject, ">=", words[0]], span)
            self._choose(above and self._holds([*subject, "<=", words[2]], span))
        else:
            self._choose(self._holds([*subject, "=", *words], span))

    def _choose(self, holds: bool) -> None:
        span, outer, taken = self._open[-1]
        self.active = outer and holds and not taken
        self._open[-1] = span, outer, taken or holds

    def _holds(self, words: list[str], span: Span) -> bool:
        """[NOT] name [DEFINED | SET | relation value]"""
        negated = "NOT" in words
        match [word for word in words if word != "NOT"]:
            case [name, "DEFINED" | "SET"]:
                return (name in self.values) != negated
            case [name]:
                return (self._value(name) not in (None, 0)) != negated
            case [left, *relation, right] if compare := _RELATIONS.get(" ".join(relation)):
                one, other = self._value(left), self._value(right)
                _, is_read, taken = self._open[-1]
                if None in (one, other) and is_read and not taken:
                    name = left if one is None else right
                    self.reporter.warning(span, f"{name} is not defined; give its value with -D")
                comparable = one is not None and type(one) is type(other)
                return (comparable and compare(one, other)) != negated
        self.reporter.error(span, "cannot read this directive's condition")
        return False

    def _value(self, word: str) -> Any:
        text = self.values.get(word, word)
        if _NUMBER.fullmatch(text):
            return Decimal(text)
        return text.strip("\"'") if word in self.values or text[0] in "\"'" else None
