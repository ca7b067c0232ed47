"""Looking for an input on which two programs differ, and making it small."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from cognir.clones.behaviour.fields import Field
from cognir.clones.behaviour.plans import Input, Source
from cognir.clones.behaviour.sources import OwnSource, constants_of
from cognir.clones.behaviour.subject import Subject, Trial, can_run
from cognir.interpreter.outcome import Budget
from cognir.metamodel.unit import CompilationUnit

_STEPS_AN_INPUT = 5000
_MOST_SHRINKS = 300
# A run is only said not to end if it outlasts the other's by this much.
_OUTLASTS = 50


@dataclass(slots=True)
class Answer:
    outcome: str
    stdout: str
    status: int


@dataclass(slots=True)
class Difference:
    input: str
    first: Answer
    second: Answer


@dataclass(slots=True)
class Coverage:
    """How many of the ways that a program's tests can go were taken."""

    reached: int
    branches: int


@dataclass(slots=True)
class Contrast:
    """`inputs` counts those on which at least one program finished. If there were none, `obstacle`
    says why.
    """

    agreed: int = 0
    inputs: int = 0
    coverage: tuple[Coverage, Coverage] | None = None
    difference: Difference | None = None
    obstacle: str | None = None


def contrast(first: CompilationUnit, second: CompilationUnit, inputs: int, seed: int) -> Contrast:
    for unit in (first, second):
        if not can_run(unit):
            return Contrast(
                obstacle=f"{unit.path} has {'errors' if unit.errors else 'no main program'}"
            )
    return _Search(Subject(first), Subject(second), random.Random(seed)).run(inputs)


class _Search:
    def __init__(self, first: Subject, second: Subject, rng: random.Random) -> None:
        self.subjects, self.rng = (first, second), rng
        # Only one that minds where lines end can say where they should.
        line_based = [subject for subject in self.subjects if subject.shape.is_line_based]
        self.authors = line_based or list(self.subjects)
        self.reached: tuple[set[int], set[int]] = set(), set()
        self.novel: list[tuple[Subject, Input]] = []

    def run(self, count: int) -> Contrast:
        for subject in self.subjects:
            subject.find_pace(Budget().max_steps)
        first, second = self.subjects
        first.steps = second.steps = max(first.steps, second.steps)
        found = Contrast()
        seen: set[str] = set()
        witness: tuple[int, Subject, Input] | None = None
        for _, (author, given) in zip(range(3 * count), self.inputs(), strict=False):
            if len(seen) == count or (seen and first.spent > count * _STEPS_AN_INPUT + first.steps):
                break
            if given.text not in seen:
                seen.add(given.text)
                verdict = self.judge(author, given)
                found.inputs += verdict is not None
                found.agreed += verdict == 0
                if verdict and (not witness or verdict > witness[0]):
                    witness = verdict, author, given
        if not found.inputs:
            stops = (
                subject.try_on(subject.common_inputs[0].text).result.diagnostic
                for subject in self.subjects
            )
            stop = next(filter(None, stops), None)
            return Contrast(
                obstacle=f"{stop.path}:{stop.line}: {stop.message}"
                if stop
                else "no input suits them"
            )
        found.coverage = (
            Coverage(len(self.reached[0]), first.executable.branches),
            Coverage(len(self.reached[1]), second.executable.branches),
        )
        if witness:
            text = self.shrunk(*witness).text
            answers = (subject.try_on(text).result for subject in self.subjects)
            found.difference = Difference(
                text, *(Answer(r.outcome, r.stdout, r.status) for r in answers)
            )
        return found

    def inputs(self) -> Iterator[tuple[Subject, Input]]:
        constants = constants_of(*(subject.shape.module for subject in self.subjects))
        for author in cycle(self.authors):
            model: list[str] = []
            if self.novel and self.rng.random() < 0.5:
                author, old = self.rng.choice(self.novel)
                model = old.tokens
            yield author, author.shape.generate(OwnSource(constants, self.rng, model))

    def judge(self, author: Subject, given: Input) -> int | None:
        """0 if they agree, 1 if only one finishes, 2 if they finish differently, or else None."""
        one, other = trials = [subject.try_on(given.text) for subject in self.subjects]
        for reached, trial in zip(self.reached, trials, strict=True):
            if not trial.result.covered <= reached:
                reached |= trial.result.covered
                self.novel.append((author, given))
        if one.output is not None and other.output is not None:
            return 0 if _observed(one) == _observed(other) else 2
        finished, stopped = (one, other) if other.output is None else (other, one)
        is_clear = stopped.result.outcome == "fault" or (
            stopped.result.outcome == "limit"
            and stopped.result.steps > _OUTLASTS * finished.result.steps
        )
        return 1 if finished.output is not None and is_clear else None

    def shrunk(self, verdict: int, author: Subject, given: Input) -> Input:
        """Makes one token smaller at a time, for as long as the programs differ as they did."""
        tries, position, spent = 0, 0, author.spent
        while (
            position < len(given.tokens)
            and tries < _MOST_SHRINKS
            and author.spent - spent < 2 * Budget().max_steps
        ):
            for tokens in _shrinkings(given.tokens, position):
                tries += 1
                smaller = author.shape.generate(_replaying(tokens))
                if _size(smaller) < _size(given) and self.judge(author, smaller) == verdict:
                    given = smaller
                    break
            else:
                position += 1
        return given


def _observed(trial: Trial) -> Any:
    return trial.output, trial.result.status, trial.result.files


def _replaying(tokens: list[str]) -> Source:
    def draw(_: Field, __: bool, drawn: list[str]) -> str:
        return tokens[len(drawn)] if len(drawn) < len(tokens) else "1"

    return draw


def _size(given: Input) -> tuple[int, int, list[str]]:
    return len(given.tokens), len(given.text), given.tokens


def _shrinkings(tokens: list[str], position: int) -> Iterator[list[str]]:
    """The token made smaller. As it may count rows, also one less of it with each row left out."""
    before, (token, *after) = tokens[:position], tokens[position:]
    yield from ([*before, smaller, *after] for smaller in _smaller(token))
    if token.isdecimal() and 1 < int(token) <= len(after):
        width = len(after) // int(token)
        for start in range(len(after) - width, -1, -width):
            yield [*before, str(int(token) - 1), *after[:start], *after[start + width :]]


def _smaller(token: str) -> list[str]:
    """Never zero or empty, which are the likeliest to lie outside what a program is meant for."""
    if token.isdecimal():
        value = int(token)
        return [
            str(n)
            for n in dict.fromkeys((1, 2, 3, value // 10, value // 2, value - 1))
            if 0 < n < value
        ]
    return [
        token[:at] + token[at + 1 :]
        for at in range(len(token))
        if token[:at] + token[at + 1 :] not in ("", "-")
    ]
