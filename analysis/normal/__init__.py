"""The normal form: the learner's form, with the ways of saying one thing brought closer together.

Clone evidence reads this. Like the learner's form it does not run, and it trusts that two
variables never share storage.
"""

from collections.abc import Iterable

from cognir.analysis.learner import PASSES, Pass, learner_form
from cognir.analysis.normal.calls import inline_calls
from cognir.analysis.normal.comparisons import unify_comparisons
from cognir.analysis.normal.constants import fold_constants
from cognir.analysis.normal.counting import count_from_zero
from cognir.analysis.normal.dead_code import drop_dead_code
from cognir.analysis.normal.idioms import lift_input_and_output
from cognir.analysis.normal.temporaries import inline_temporaries
from cognir.metamodel.unit import CompilationUnit

NORMALISATIONS: tuple[Pass, ...] = (
    inline_calls,
    fold_constants,
    lift_input_and_output,
    inline_temporaries,
    unify_comparisons,
    count_from_zero,
    drop_dead_code,
)


def normal_form(unit: CompilationUnit, passes: Iterable[Pass] = NORMALISATIONS) -> CompilationUnit:
    return learner_form(unit, (*PASSES, *passes))
