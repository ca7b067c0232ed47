"""A program that is being tried on inputs."""

import re
from contextlib import suppress
from typing import NamedTuple

from cognir.clones.behaviour.shape import Input, Shape
from cognir.interpreter.executable import Executable
from cognir.interpreter.outcome import Budget, Result
from cognir.metamodel.unit import CompilationUnit

TRIAL_BUDGET = Budget(max_steps=20_000, max_memory=64 * 2**20, max_output=2**14)
PATIENT_STEPS = 500_000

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
        self.shape, self.steps, self.spent = Shape(unit), steps, 0
        self.executable = Executable([unit], TRIAL_BUDGET, covering=True)
        self._trials: dict[str, Trial] = {}

    def try_on(self, text: str) -> Trial:
        if text not in self._trials:
            result = self.executable.run(text, max_steps=self.steps)
            self.spent += result.steps
            output = " ".join(map(plain_token, result.stdout.split()))
            self._trials[text] = Trial(output if result.outcome == "finished" else None, result)
        return self._trials[text]

    def be_patient(self) -> None:
        """For a program that fills a large table before it does anything else."""
        self.steps, self.spent = PATIENT_STEPS, 0
        self._trials.clear()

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
