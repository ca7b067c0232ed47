"""Programs that use each kind of storage, control and library, against their compiler's output."""

import tarfile
from pathlib import Path

import pytest
from oracles import native_output

import cognir
from cognir.interpreter.trace import Observer
from support import ROOT, data_file, data_rows, data_set, lower_cleanly

PROGRAMS = sorted(p for p in Path(__file__).with_name("programs").iterdir() if p.suffix != ".out")
each_program = pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)


def golden(path):
    return Path(f"{path}.out").read_text(encoding="utf-8")


@each_program
def test_the_ir_prints_the_golden_output_each_time(path):
    program = cognir.prepare(cognir.parse(path))
    for result in (program.run(), program.run()):
        assert (result.diagnostic, result.stdout) == (None, golden(path))


@each_program
def test_tracing_changes_nothing(path):
    steps = []
    assert cognir.run(cognir.parse(path), trace=steps.append).stdout == golden(path)
    assert all(str(step).startswith(f"{path}:") for step in steps)


def test_sorted_records_are_not_read_back_by_the_input_procedure():
    """A SORT goes on after its input procedure, when the last step is one of that procedure's."""
    code = """IDENTIFICATION DIVISION. PROGRAM-ID. A.
    ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.
    SELECT WORK ASSIGN TO "W". SELECT SORTED ASSIGN TO "S".
    DATA DIVISION. FILE SECTION. SD WORK. 01 W PIC X. FD SORTED. 01 S PIC X.
    PROCEDURE DIVISION. SORT WORK ASCENDING W INPUT PROCEDURE FEED GIVING SORTED. STOP RUN.
    FEED. RELEASE W FROM "b". RELEASE W FROM "a"."""
    read, observer = set(), Observer()
    observer.read = lambda touch: read.add(touch.variable.name)
    assert cognir.run(lower_cleanly(code, "cobol"), trace=observer).files == {"S": b"ab"}
    assert "S" not in read


@each_program
def test_the_compiler_prints_the_golden_output(path, tmp_path):
    language = "c" if path.suffix == ".c" else "cobol"
    assert native_output(path.read_text(encoding="utf-8"), language, tmp_path) == golden(path)


@pytest.fixture
def judging(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import judging

    return judging


@pytest.mark.parametrize("name", ["cobol-all", "c-run"])
def test_judge_programs_pass_their_samples(name, judging):
    samples = {row["problem"]: row for row in reversed(data_rows("samples.jsonl.gz"))}
    rows, finished = data_set(name), 0
    for row in rows:
        sample = samples[row["problem"]]
        unit = cognir.parse_text(row["code"], row["language"])
        result = cognir.run(unit, sample["input"], max_steps=50_000)
        if result.outcome == "finished":
            assert judging.same_output(result.stdout, sample["output"]), row["index"]
            finished += 1
    assert finished > 0.85 * len(rows)


def test_nist_programs_report_their_checks(judging, tmp_path):
    with tarfile.open(data_file("nist-cobol85.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    _, *lines = (tmp_path / "nist" / "expected.tsv").read_text().splitlines()
    expected = {name: int(checks) for name, checks in map(str.split, lines)}
    reports = {
        name: cognir.run(cognir.parse(tmp_path / "nist" / f"{name}.CBL")) for name in expected
    }
    assert {
        n: judging.nist_checks_passed(r.files["XXXXX055"]) for n, r in reports.items()
    } == expected
