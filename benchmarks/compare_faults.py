"""How often `compare` finds an input that shows a one-token fault.

python benchmarks/compare_faults.py CORPUS SAMPLES [--seed N]

Each COBOL program gets one seeded fault: another operator, verb, number or variable in its
procedure. A fault counts if the program still runs, and prints something else for a sample.
"""

import random
import re
import time
from pathlib import Path
from typing import Any

import click
from judging import read_rows, same_output, samples_by_problem

import cognir

KINDRED = [("+", "-", "*", "/"), ("<", "<=", "=", ">=", ">"), ("AND", "OR"), ("MAX", "MIN")]
TOKEN = re.compile(r"\*>.*|\"[^\"]*\"|'[^']*'|[<>]=|\*\*|\w[\w-]*|[-+*/<=>]")
TRIES, STEPS = 40, 200_000


def with_fault(code: str, variables: list[str], rng: random.Random) -> str:
    found = rng.choice(list(TOKEN.finditer(code, code.upper().find("PROCEDURE"))))
    old = found[0].upper()
    kin = next((group for group in (*KINDRED, variables) if old in group), ())
    others = [str(int(old) + 1), str(abs(int(old) - 1))] if old.isdecimal() else kin
    return (
        code[: found.start()]
        + rng.choice([o for o in others if o != old] or [found[0]])
        + code[found.end() :]
    )


def outputs(unit: cognir.CompilationUnit, cases: list[dict[str, Any]]) -> list[str] | None:
    program = cognir.prepare(unit, max_steps=STEPS)
    results = [program.run(case["input"]) for case in cases]
    return [r.stdout for r in results] if all(r.outcome == "finished" for r in results) else None


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.argument("samples", type=click.Path(exists=True, path_type=Path))
@click.option("--seed", default=0)
@click.option("--every", default=1, help="Take only every nth program.")
def main(corpus: Path, samples: Path, seed: int, every: int) -> None:
    rng, cases = random.Random(seed), samples_by_problem(samples)
    found, seconds = [], 0.0
    for row in read_rows(corpus)[::every]:
        sound = cognir.parse_text(row["code"], "cobol")
        right = outputs(sound, cases[row["problem"]])
        variables = [
            s.name for s in sound.symbols if s.kind == "variable" and s.origin == "declared"
        ]
        for _ in range(TRIES if right else 0):
            faulty = cognir.parse_text(with_fault(row["code"], variables, rng), "cobol")
            wrong = not faulty.errors and outputs(faulty, cases[row["problem"]])
            if right and wrong and not all(map(same_output, wrong, right)):
                start = time.process_time()
                found.append(cognir.compare(sound, faulty).behaviour.difference is not None)
                seconds += time.process_time() - start
                if not found[-1]:
                    print("missed in", row["index"])
                break
    print(f"{sum(found)} of {len(found)} faults found ({sum(found) / len(found):.1%}),", end=" ")
    print(f"in {seconds / len(found):.2f} CPU seconds each")


if __name__ == "__main__":
    main()
