"""A plan of what a program reads, and writing an input by it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from cognir.analysis.learner.shapes import variable_of
from cognir.analysis.normal.uses import mentioned
from cognir.clones.behaviour.fields import Field
from cognir.clones.behaviour.formulas import Known, evaluate, remember
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Expression
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import walk

Source = Callable[[Field, bool, list[str]], str]
"""From a field, whether it decides how much is read, and the tokens so far, to the next token."""

_MOST_TOKENS, _MOST_ROUNDS = 150, 400


@dataclass(slots=True)
class Choice:
    arms: list[tuple[Expression | None, "list[Item]"]]


@dataclass(slots=True)
class Repeat:
    """`reading` is what the test itself reads. With no count, it goes round `open_rounds` times."""

    test: Expression | None
    reading: "list[Item]"
    body: "list[Item]"
    test_first: bool
    open_rounds: int


@dataclass(slots=True)
class Leave:
    pass


Item = Field | nodes.Binary | Choice | Repeat | Leave


@dataclass(slots=True)
class Input:
    tokens: list[str] = field(default_factory=list)
    text: str = ""


def bodies(item: Item) -> list[list[Item]]:
    if type(item) is Choice:
        return [body for _, body in item.arms]
    return [item.reading, item.body] if type(item) is Repeat else []


def reads(items: list[Item]) -> bool:
    return any(type(item) is Field or any(map(reads, bodies(item))) for item in items)


class Writer:
    """Follows a plan, drawing a token for each field."""

    def __init__(self, source: Source, counts: set[Symbol]) -> None:
        self.source, self.counts = source, counts
        self.known: Known = dict.fromkeys(counts, 0)
        self.drawn: list[str] = []
        self.lines: list[list[tuple[str, str]]] = [[]]
        self.held_by: dict[Symbol | None, list[tuple[str, str]]] = {}
        self.is_closing, self.rounds = False, 0

    def write(self, items: list[Item]) -> Input:
        self.items(items)
        for line in self.lines[1:]:
            if not line:  # it was to be split, and has been taken whole
                line.append(("", self.source(Field("word"), False, self.drawn)))
        lines = [line for line in self.lines if line]
        texts = (
            "".join(before + token for before, token in line)[len(line[0][0]) :] for line in lines
        )
        return Input([token for line in lines for _, token in line], "\n".join(texts) + "\n")

    def items(self, items: list[Item]) -> bool:
        """False if a loop is left."""
        for item in items:
            if type(item) is Field:
                self.field(item)
            elif type(item) is nodes.Binary:
                evaluate(item, self.known)
            elif type(item) is Repeat:
                self.repeat(item)
            elif type(item) is Leave or (type(item) is Choice and not self.choose(item)):
                return False
        return True

    def field(self, field: Field) -> None:
        if field.kind == "line":
            self.lines.append([])
            self.held_by[field.variable] = self.lines[-1]
            return
        is_count = field.variable in self.counts
        token = "0" if self.is_closing else self.source(field, is_count, self.drawn)
        line = self.held_by.get(field.line, self.lines[-1]) if field.line else self.lines[-1]
        # A number that is read as one has to end before the characters that follow it.
        ends_number = (
            field.kind == "character"
            and not field.width
            and line
            and line[-1][0]
            and line[-1][1].isdigit()
        )
        line.append((field.separator or "\n" * bool(ends_number), token))
        self.drawn.append(token)
        if field.variable:
            remember(
                self.known,
                field.variable,
                int(token) if token.removeprefix("-").isdecimal() else None,
            )

    def choose(self, choice: Choice) -> bool:
        """Where a test cannot be told, takes its arm only if that reads."""
        for test, body in choice.arms:
            holds = evaluate(test, self.known, wholly=True) if test else True
            if holds or (holds is None and reads(body)):
                return self.items(body)
        return True

    def repeat(self, loop: Repeat) -> None:
        """A loop that no count bounds gets a few rounds, and one of zeros if that would end it."""
        is_counted = bool(loop.test and not loop.reading and mentioned(loop.test) & self.counts)
        for done in range(_MOST_ROUNDS):
            self.rounds += 1
            if self.rounds > _MOST_ROUNDS or len(self.drawn) > _MOST_TOKENS:
                return
            if not is_counted and done >= loop.open_rounds:
                self.close(loop)
                return
            self.items(loop.reading)
            holds = (
                evaluate(loop.test, self.known) if loop.test and (done or loop.test_first) else True
            )
            is_counted &= holds is not None
            if (holds is not None and not holds) or not self.items(loop.body):
                return

    def close(self, loop: Repeat) -> None:
        tests = [
            loop.test,
            *(
                test
                for i in loop.body
                if type(i) is Choice
                for test, body in i.arms
                if Leave() in body
            ),
        ]
        read = {f.variable for f in loop.reading + loop.body if type(f) is Field}
        if any(
            type(n) is nodes.Binary
            and n.operator in ("==", "!=", ">")
            and variable_of(n.left) in read - {None}
            for n in walk(*filter(None, tests))
        ):
            self.is_closing = True
            self.items(loop.reading or loop.body)
            self.is_closing = False
