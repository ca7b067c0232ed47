"""How often the IR, when run, gives the right output.

python benchmarks/conformance.py samples CORPUS SAMPLES
python benchmarks/conformance.py nist FOLDER EXPECTED.tsv
"""

from collections import Counter
from pathlib import Path

import click
from judging import nist_checks_passed, read_rows, same_output, samples_by_problem

import cognir

_PATH = click.Path(exists=True, path_type=Path)


@click.group()
def main() -> None:
    """Programs that miss are listed, and then the totals."""


@main.command("samples")
@click.argument("corpus", type=_PATH)
@click.argument("samples", type=_PATH)
def judge_samples(corpus: Path, samples: Path) -> None:
    """Runs each program on all the samples of its problem."""
    cases, verdicts = samples_by_problem(samples), Counter[str]()
    for row in read_rows(corpus):
        program = cognir.prepare(cognir.parse_text(row["code"], row["language"], path=row["index"]))
        verdict = "right"
        for case in cases[row["problem"]]:
            result = program.run(case["input"])
            if result.outcome != "finished" or not same_output(result.stdout, case["output"]):
                verdict = "wrong" if result.outcome == "finished" else result.outcome
                print(
                    result.diagnostic
                    or f"{row['index']}: {result.stdout!r:.60} for {case['output']!r:.60}"
                )
                break
        verdicts[verdict] += 1
    _print_totals(verdicts)


@main.command()
@click.argument("folder", type=_PATH)
@click.argument("expected", type=_PATH)
def nist(folder: Path, expected: Path) -> None:
    """Runs each listed program, and reads its report."""
    verdicts = Counter[str]()
    lines = expected.read_text(encoding="utf-8").splitlines()
    for name, checks, *_ in (line.split("\t") for line in lines):
        if checks.isdigit():
            file = folder / f"{Path(name).stem}.CBL"
            result = cognir.run(cognir.parse(file))
            passed = nist_checks_passed(result.files.get("XXXXX055", b""))
            verdict = "right" if passed == int(checks) else "wrong"
            if verdict == "wrong":
                print(result.diagnostic or f"{name}: {passed} checks passed, for {checks}")
            verdicts[verdict if result.outcome == "finished" else result.outcome] += 1
    _print_totals(verdicts)


def _print_totals(verdicts: Counter[str]) -> None:
    total = verdicts.total()
    print(
        f"{total} programs:",
        ", ".join(f"{n} {v} ({n / total:.1%})" for v, n in verdicts.most_common()),
    )


if __name__ == "__main__":
    main()
