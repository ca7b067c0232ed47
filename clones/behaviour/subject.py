"""A program that is being tried on inputs."""

import re
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from cognir.clones.behaviour.plans import Input
from cognir.clones.behaviour.shape import Shape
from cognir.clones.behaviour.sources import COMMON_STYLES, Constants, constants_of, styled_source
from cognir.interpreter.executable import Executable
from cognir.interpreter.outcome import Budget, Result
from cognir.metamodel.unit import CompilationUnit

TRIAL_BUDGET = Budget(max_steps=20_000, max_memory=64 * 2**20, max_output=2**14)

_PATIENT_STEPS, _FIRST_TRIES = 400_000, 3
_NUMBER = re.compile(r"[+-]?(\d{1,40}\.?\d{0,100}|\.\d{1,100})")


class Trial(NamedTuple):
    """`output` is None unless the run finished."""

    output: str | None
    result: Result


def plain_token(token: str) -> str:
    """A number in one spelling, to four places. Anything else as it is."""
    if not _NUMBER.fullmatch(token):
        return token
    if "." not in token:
        return str(int(token))
    return f"{round(float(token), 4) + 0.0:.4f}".rstrip("0").removesuffix(".")


class Subject:
    """`steps` is what one run may take, and `spent` what all have taken."""

    def __init__(self, unit: CompilationUnit, steps: int = TRIAL_BUDGET.max_steps) -> None:
        self.unit, self.shape, self.steps, self.spent = unit, Shape(unit), steps, 0
        self._trials: dict[str, Trial] = {}

    @cached_property
    def executable(self) -> Executable:
        return Executable([self.unit], TRIAL_BUDGET, covering=True)

    @cached_property
    def constants(self) -> Constants:
        return constants_of(self.shape.module)

    @cached_property
    def common_inputs(self) -> list[Input]:
        sources = (styled_source(style, seed) for seed, style in enumerate(COMMON_STYLES))
        return list(map(self.shape.generate, sources))

    def try_on(self, text: str) -> Trial:
        if text not in self._trials:
            result = self.executable.run(text, max_steps=self.steps)
            self.spent += result.steps
            output = " ".join(map(plain_token, result.stdout.split()))
            self._trials[text] = Trial(output if result.outcome == "finished" else None, result)
        return self._trials[text]

    def find_pace(self, patience: int = _PATIENT_STEPS) -> bool:
        """Allows more steps to a program that needs them on any input. False if none is enough."""
        texts = [given.text for given in self.common_inputs[:_FIRST_TRIES]]
        if any(self.try_on(text).result.outcome != "limit" for text in texts):
            return True
        self.steps, self.spent = patience, 0
        self._trials.clear()
        return self.try_on(texts[0]).result.outcome != "limit"

    def laid_out(self, given: Input, is_line_based: bool) -> str:
        """Another program's input, in this one's lines if only this one minds them."""
        if self.shape.is_line_based and not is_line_based:
            with suppress(IndexError):
                own = self.shape.generate(lambda _, __, tokens: given.tokens[len(tokens)])
                if own.tokens == given.tokens:
                    return own.text
        return given.text


def can_run(unit: CompilationUnit) -> bool:
    return bool(unit.ast.entry) and not unit.errors
