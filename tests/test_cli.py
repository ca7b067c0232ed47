"""The commands as a user meets them: streams, files and exit statuses."""

import json
import shutil
import signal
import subprocess
import sys
import time

import pytest

from support import ROOT

COMMAND = [sys.executable, "-m", "cognir"]


@pytest.fixture(autouse=True)
def estate(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "estate", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def cognir(line, stdin="", status=0):
    done = subprocess.run(COMMAND + line.split(), input=stdin, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def test_check_gives_the_place_the_cause_and_a_caret(estate):
    (estate / "bad.c").write_text("int main() {\n\treturn 1 +;\n}\n")
    done = cognir("check .", status=1)
    heading, excerpt, caret = done.stderr.splitlines()
    assert heading.startswith("bad.c:2:12: error: ")
    assert excerpt[caret.index("^")] == ";"
    assert done.stdout.startswith("7 programs, ")


def test_check_as_json(estate):
    (estate / "bad.cbl").write_text(
        (estate / "pay.cbl").read_text().replace("ACCEPT RATE", "ACCEPT RAT")
    )
    good, bad = map(
        json.loads, cognir("check gcd.c bad.cbl --format json", status=1).stdout.splitlines()
    )
    counts = {"lines": 14, "statements": 7, "opaque": 0, "unresolved": 0, "diagnostics": []}
    assert good.items() >= ({"path": "gcd.c", "language": "c"} | counts).items()
    (diagnostic,) = bad["diagnostics"]
    assert (
        diagnostic.items()
        >= {"severity": "error", "path": "bad.cbl", "line": 14, "column": 19}.items()
    )
    assert bad["unresolved"] == 1


def test_the_tree_matches_its_golden_file():
    assert cognir("ir pay.cbl").stdout == (ROOT / "tests" / "stored" / "pay.tree").read_text()


def test_a_stored_ir_stands_for_its_source():
    cognir("ir pay.cbl --format json -o pay.json")
    assert cognir("sbt pay.json").stdout == cognir("sbt pay.cbl").stdout
    assert cognir("run pay.json", "10\n2\n").stdout == "20.00\n"
    assert cognir("check pay.json").stdout.startswith("1 program, 23 lines")


def test_sbt_from_standard_input_with_a_token_map(estate):
    (estate / "map.tsv").write_text("\ufeff# ours\r\nputs\tSAY\r\n")
    done = cognir("sbt - --language c --token-map map.tsv", 'int main() { puts("x"); }')
    assert '( SAY ( "x" ) "x" ) SAY' in done.stdout


def test_a_token_map_with_a_name_that_means_nothing_is_refused(estate):
    (estate / "map.tsv").write_text('"puts"\t"SAY"\nPrintf\tSAY\n')
    assert "map.tsv:2: `Printf`" in cognir("sbt gcd.c --token-map map.tsv", status=1).stderr


def test_export_reports_a_bad_file_and_writes_the_rest(estate):
    (estate / "bad.c").write_text("int main( {")
    done = cognir("export . -o out.jsonl", status=1)
    rows = [json.loads(line) for line in (estate / "out.jsonl").read_text().splitlines()]
    assert "bad.c:1:" in done.stderr
    assert len(rows) == 6
    assert rows[0]["sbt"] == cognir(f"sbt {rows[0]['index']}").stdout.split()


def test_export_takes_its_switches_and_gives_an_account(estate):
    done = cognir("export . --unit function --compact --deduplicate --max-tokens 25 --summary s")
    lengths = [len(json.loads(line)["sbt"]) for line in done.stdout.splitlines()]
    summary = json.loads((estate / "s").read_text())
    assert (summary["rows"], summary["lengths"]["max"]) == (len(lengths), max(lengths))
    assert f"wrote {len(lengths)} rows; left out {summary['duplicates']} duplicate" in done.stderr
    assert f"; {sum(length > 25 for length in lengths)} rows over 25" in done.stderr


def test_rank_writes_codexglue_predictions():
    first = cognir("rank . --top 1").stdout.splitlines()[0]
    assert json.loads(first) == {"index": "calendar.cbl", "answers": ["leap.c"]}


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("sbt gone.c", 1, "gone.c: No such file"),
        ("sbt .", 1, "one program is needed"),
        ("sbt gcd.c -o nowhere/out.txt", 1, "nowhere/out.txt: No such file"),
        ("sbt gcd.c -o gcd.c", 1, "is an input"),
        ("check . -o gcd.c", 1, "is an input"),
        ("export . -o pay.cbl", 1, "is an input"),
        ("export . -o nowhere/out.jsonl", 1, "nowhere/out.jsonl: No such file"),
        ("export . -o out.jsonl --summary gcd.c", 1, "is an input"),
        ("export . -o out.jsonl --summary out.jsonl", 1, "a file each"),
        ("export gone.c -o out.parquet", 1, "nothing was written"),
        ("sbt gcd.c -o /dev/full", 1, "No space left"),
        ("sbt gcd.c --max-source-bytes 9", 1, "--max-source-bytes"),
        ("sbt pay.cbl --encoding utf-16", 1, "--encoding"),
        ("sbt gcd.c --encoding klingon", 2, "klingon"),
        ("rank . --evidence luck", 2, "luck"),
        ("evaluate .", 1, "label"),
        ("run pay.cbl --entry NOWHERE", 1, "NOWHERE"),
        ("run pay.cbl --load X", 2, "NAME=PATH"),
    ],
)
def test_a_fault_gets_its_cause_and_loses_nothing(line, status, cause, estate):
    before = {path: path.read_bytes() for path in estate.iterdir()}
    assert cause in cognir(line, status=status).stderr
    assert {path: path.read_bytes() for path in estate.iterdir()} == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_export_leaves_the_old_output(stop, estate):
    row = json.dumps({"index": 1, "language": "c", "code": (estate / "gcd.c").read_text()})
    (estate / "rows.jsonl").write_text(f"{row}\n" * 50_000)
    (estate / "out.jsonl").write_text("old")
    before = set(estate.iterdir())
    work = estate / ".out.jsonl.resume"
    arguments = [*COMMAND, "export", "rows.jsonl", "-o", "out.jsonl"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        while not work.exists() or work.stat().st_size < 20_000:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 128 + stop
    assert set(estate.iterdir()) - before == {work}
    assert (estate / "out.jsonl").read_text() == "old"


def test_run_loads_saves_and_traces(estate):
    (estate / "copy.c").write_text(
        "#include <stdio.h>\nint main() {\n int c;"
        ' FILE *in = fopen("IN", "r"), *out = fopen("OUT", "w");\n'
        " while ((c = fgetc(in)) != EOF) fputc(c + 1, out);\n return 3;\n}\n"
    )
    (estate / "given").write_text("HAL")
    done = cognir("run copy.c --load IN=given --save OUT=kept --trace", status=3)
    assert (estate / "kept").read_text() == "IBM"
    assert not (estate / "OUT").exists()
    assert "copy.c:4: (c = fgetc(in)) != EOF  => c = 72" in done.stderr


def test_run_a_paragraph_alone():
    done = cognir("run pay.cbl --entry overtime --set HOURS=45 --set RATE=12.5")
    assert done.stdout == "GROSS = 31.25\n"


def test_a_run_that_stops_says_where():
    done = cognir("run gcd.c --max-steps 5", "89 55", status=1)
    assert done.stderr.startswith("gcd.c:")
    assert "--max-steps" in done.stderr


def test_heavy_libraries_load_only_when_used():
    script = (
        "import sys, cognir, cognir.cli; cognir.sbt(cognir.parse('pay.cbl'));"
        "print({'numpy', 'scipy', 'networkx', 'pyecore', 'pygraphviz', 'pycparser', 'tqdm'}"
        " & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_demo_finds_each_twin(estate):
    shown = subprocess.check_output(
        [sys.executable, ROOT / "examples" / "demo.py", "out"], text=True
    )
    assert "same SBT: True" in shown
    assert shown.split()[-6:] == [
        "calendar.cbl",
        "leap.c",
        "divisor.cbl",
        "gcd.c",
        "pay.cbl",
        "wages.c",
    ]
    assert "<svg" in (estate / "out" / "divisor.svg").read_text()


def test_the_list_of_commands_cuts_no_sentence_short():
    assert "..." not in cognir("--help").stdout.partition("Commands:")[2]
