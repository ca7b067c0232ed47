"""Running programs on each other's probes. Workers keep no trees, so each is parsed again."""

from collections.abc import Mapping, Sequence
from functools import partial

from cognir.clones.behaviour.profile import Profile
from cognir.clones.evidence import RUNNING_EFFORT, Description
from cognir.clones.ranker import Challenges, agreements
from cognir.corpus.program import Program
from cognir.metamodel.unit import CompilationUnit
from cognir.processing import Batch


def cross_run(
    batch: Batch, programs: Mapping[Description, Program], challenges: Challenges
) -> dict[Description, Sequence[float]]:
    """The agreements of those of the `programs` that are challenged."""
    if not (runners := [runner for runner in programs if runner in challenges]):
        return {}
    profiles = {
        programs[runner]: (runner.profile, [other.profile for other in challenges[runner]])
        for runner in runners
    }
    to_run = [programs[runner] for runner in runners]
    outcomes = batch.outcomes(partial(_agreements, profiles), to_run, RUNNING_EFFORT)
    outcomes = batch.with_bar(outcomes, "running the likeliest pairs", len(runners))
    return {runner: outcome.result for runner, outcome in zip(runners, outcomes, strict=True)}


def _agreements(
    profiles: Mapping[Program, tuple[Profile, list[Profile]]],
    program: Program,
    unit: CompilationUnit,
) -> list[float]:
    return [] if unit.errors else agreements(unit, *profiles[program])
