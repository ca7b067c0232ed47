"""The commands as a user meets them: what each gives."""

import json
import subprocess
import sys

from support import ROOT


def test_check_gives_the_place_the_cause_and_a_caret(cognir, estate):
    (estate / "bad.c").write_text("int main() {\n\treturn 1 +;\n}\n")
    done = cognir("check .", status=1)
    heading, excerpt, caret = done.stderr.splitlines()
    assert heading.startswith("bad.c:2:12: error: ")
    assert excerpt[caret.index("^")] == ";"
    assert done.stdout.startswith("7 programs, ")


def test_check_as_json(cognir, estate):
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


def test_the_tree_matches_its_golden_file(cognir):
    assert cognir("ir pay.cbl").stdout == (ROOT / "tests" / "stored" / "pay.tree").read_text()


def test_a_stored_ir_stands_for_its_source(cognir):
    cognir("ir pay.cbl --format json -o pay.json")
    assert cognir("sbt pay.json").stdout == cognir("sbt pay.cbl").stdout
    assert cognir("run pay.json", "10\n2\n").stdout == "20.00\n"
    assert cognir("check pay.json").stdout.startswith("1 program, 23 lines")


def test_sbt_from_standard_input_with_a_token_map(cognir, estate):
    (estate / "map.tsv").write_bytes("\ufeff# ours\r\nputs\tSAY\r\n".encode())
    done = cognir("sbt - --language c --token-map map.tsv", 'int main() { puts("x"); }')
    assert '( SAY ( "x" ) "x" ) SAY' in done.stdout


def test_a_token_map_with_a_name_that_means_nothing_is_refused(cognir, estate):
    (estate / "map.tsv").write_text('"puts"\t"SAY"\nPrintf\tSAY\n')
    assert "map.tsv:2: `Printf`" in cognir("sbt gcd.c --token-map map.tsv", status=1).stderr


def test_export_reports_a_bad_file_and_writes_the_rest(cognir, estate):
    (estate / "bad.c").write_text("int main( {")
    done = cognir("export . -o out.jsonl", status=1)
    rows = [json.loads(line) for line in (estate / "out.jsonl").read_text().splitlines()]
    assert "bad.c:1:" in done.stderr
    assert len(rows) == 6
    assert rows[0]["sbt"] == cognir(f"sbt {rows[0]['index']}").stdout.split()


def test_export_takes_its_switches_and_gives_an_account(cognir, estate):
    done = cognir("export . --unit function --compact --deduplicate --max-tokens 25 --summary s")
    lengths = [len(json.loads(line)["sbt"]) for line in done.stdout.splitlines()]
    summary = json.loads((estate / "s").read_text())
    assert (summary["rows"], summary["lengths"]["max"]) == (len(lengths), max(lengths))
    assert f"wrote {len(lengths)} rows; left out {summary['duplicates']} duplicate" in done.stderr
    assert f"; {sum(length > 25 for length in lengths)} rows over 25" in done.stderr


def test_rank_writes_codexglue_predictions(cognir):
    first = cognir("rank . --top 1").stdout.splitlines()[0]
    assert json.loads(first) == {"index": "calendar.cbl", "answers": ["leap.c"]}


def test_run_loads_saves_and_traces(cognir, estate):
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


def test_run_a_paragraph_alone(cognir):
    done = cognir("run pay.cbl --entry overtime --set HOURS=45 --set RATE=12.5")
    assert done.stdout == "GROSS = 31.25\n"


def test_a_run_that_stops_says_where(cognir):
    done = cognir("run gcd.c --max-steps 5", "89 55", status=1)
    assert done.stderr.startswith("gcd.c:")
    assert "--max-steps" in done.stderr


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
