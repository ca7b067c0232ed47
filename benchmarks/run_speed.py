"""Parsing a program and running it on 100 inputs, beside compiling it and starting it 100 times.

python benchmarks/run_speed.py CORPUS SAMPLES [--programs N]

The inputs are the samples of the program's problem, in turn. Times are CPU seconds.
"""

import random
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click
from judging import read_rows, samples_by_problem

import cognir

RUNS = 100
COMPILERS = {
    "cobol": ("program.cob", ["cobc", "-x", "-free", "program.cob"]),
    "c": ("program.c", ["gcc", "-w", "-o", "program", "program.c", "-lm"]),
}


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(clock: Callable[[], float], work: Callable[[], None]) -> float:
    start = clock()
    work()
    return clock() - start


def compile_and_start(row: dict[str, Any], inputs: list[bytes]) -> None:
    name, command = COMPILERS[row["language"]]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(row["code"], encoding="utf-8")
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        for data in inputs:
            subprocess.run(["./program"], cwd=folder, input=data, capture_output=True)


def parse_and_run(row: dict[str, Any], inputs: list[bytes]) -> None:
    program = cognir.prepare(cognir.parse_text(row["code"], row["language"]))
    for data in inputs:
        program.run(data)


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.argument("samples", type=click.Path(exists=True, path_type=Path))
@click.option("--programs", default=60, help="How many to draw at random.")
@click.option(
    "--longest", default=200_000, help="Count a program of more steps as infinitely slow."
)
def main(corpus: Path, samples: Path, programs: int, longest: int) -> None:
    cases, rows = samples_by_problem(samples), read_rows(corpus)
    ours, theirs, ratios = [], [], []
    for row in random.Random(0).sample(rows, min(programs, len(rows))):
        given = [case["input"].encode() for case in cases[row["problem"]]]
        inputs = list(islice(cycle(given), RUNS))
        trial = cognir.prepare(cognir.parse_text(row["code"], row["language"]), max_steps=longest)
        if any(trial.run(data).outcome == "limit" for data in given):
            ratios.append(0.0)
            continue
        try:
            theirs.append(timed(children_time, partial(compile_and_start, row, inputs)))
        except subprocess.CalledProcessError:
            continue
        ours.append(timed(time.process_time, partial(parse_and_run, row, inputs)))
        ratios.append(theirs[-1] / ours[-1])
    low, median, high = statistics.quantiles(ratios)
    print(f"{len(ratios)} programs, {len(ratios) - len(ours)} of them too long to time")
    print(
        f"compiler {statistics.median(theirs) * 1e3:.0f} ms,",
        f"cognir {statistics.median(ours) * 1e3:.1f} ms",
    )
    print(f"cognir is {median:.1f}x as fast at the median (quartiles {low:.1f}x and {high:.1f}x)")


if __name__ == "__main__":
    main()
