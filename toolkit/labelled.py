"""Reading the programs that have a label, for splitting and training."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

from cognir.corpus.program import Key, Program
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.processing import BatchSettings, process

Input = TypeVar("Input")


def labelled(
    paths: list[Path],
    reader: Callable[[CompilationUnit], Input],
    left_out: Counter[str],
    settings: BatchSettings,
) -> Iterator[tuple[str, Key, str, Input]]:
    """The label, index, language and input of each program that has a label and no error."""
    any_labelled = False
    for outcome in process(paths, partial(_read, reader), **settings):
        if outcome.failed or outcome.index is None or outcome.label is None:
            left_out["with errors" if outcome.failed else "with no label"] += 1
        else:
            any_labelled = True
            yield str(outcome.label), outcome.index, *outcome.result
    if not any_labelled:
        raise CognirError(
            "no program with a `label` could be read; give a corpus whose rows have one,"
            " or one folder that holds a folder for each problem"
        )


def _read(
    reader: Callable[[CompilationUnit], Input], _: Program, unit: CompilationUnit
) -> tuple[str, Input]:
    return unit.language, reader(unit)


def describe_left_out(left_out: Counter[str]) -> str:
    return "programs left out: " + ", ".join(f"{n:,} {reason}" for reason, n in left_out.items())
