"""Where a field is written and read, in one program and over an estate."""

import csv
import json
import subprocess
import sys

import pytest
from workbench.programs import PAYROLL, c, cobol, command, texts

import cognir

RECORD = """\
       01 ACCOUNT.
          05 HOLDER PIC X(4).
          05 MONEY.
             10 BALANCE PIC 9(4) VALUE 0.
                88 BROKE VALUE 0.
             10 RAW REDEFINES BALANCE PIC X(4).
"""
STORAGE = "DATA DIVISION. WORKING-STORAGE SECTION.\nCOPY ACCOUNT.\nPROCEDURE DIVISION.\n"
PROGRAMS = {
    "load.cbl": """PROGRAM-ID. LOAD. ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION.
FILE-CONTROL. SELECT F ASSIGN "f".
DATA DIVISION. FILE SECTION. FD F. 01 LINE-IN PIC X(8).
WORKING-STORAGE SECTION. COPY ACCOUNT.
PROCEDURE DIVISION.
READ F INTO ACCOUNT.
""",
    "post.cbl": f"""PROGRAM-ID. POST. {STORAGE}MOVE "ANN" TO HOLDER.
MOVE ZEROS TO MONEY.
MOVE "0001" TO RAW.
MOVE "ABCD" TO ACCOUNT(1:4).
ADD 1 TO BALANCE.
SET BROKE TO TRUE.
DISPLAY ACCOUNT.
""",
    "other.cbl": "PROGRAM-ID. OTHER. PROCEDURE DIVISION. DISPLAY 1.\n",
}


@pytest.fixture
def estate(tmp_path):
    for name, text in {**PROGRAMS, "ACCOUNT.cpy": RECORD}.items():
        (tmp_path / "estate").mkdir(exist_ok=True)
        (tmp_path / "estate" / name).write_text(text, encoding="utf-8")
    return tmp_path / "estate"


def touches(analysis, name):
    rows = cognir.symbols(analysis.unit, symbol=name)
    return [(row["access"], row["through"], row["statement"].rstrip(";")) for row in rows]


def test_writes_count_through_groups_records_and_overlays(estate):
    result = command("symbols", estate, "--symbol", "balance", "--writes", "-j", 1)
    assert [" ".join(line.split()) for line in result.stdout.splitlines()[1:]] == [
        "write ACCOUNT.cpy:4 in load.cbl LOAD 10 BALANCE PIC 9(4) VALUE 0",
        "write ACCOUNT.cpy:4 in post.cbl POST 10 BALANCE PIC 9(4) VALUE 0",
        "write post.cbl:8 POST ADD 1 TO BALANCE",
        "write post.cbl:9 POST SET BROKE TO TRUE",
        "write load.cbl:6 LOAD ACCOUNT READ F INTO ACCOUNT",
        "write post.cbl:5 POST MONEY MOVE ZEROS TO MONEY",
        'write post.cbl:6 POST RAW MOVE "0001" TO RAW',
    ]


def test_the_formats_and_two_jobs_give_the_same_rows(estate, tmp_path):
    rows = cognir.symbols(estate, symbol="BALANCE", jobs=1)
    assert [row["line"] for row in rows if row["access"] == "read"] == [8, 10]
    asked = ("symbols", estate, "--symbol", "BALANCE", "--format")
    assert json.loads(command(*asked, "json", "-j", 2).stdout) == rows
    command(*asked, "csv", "-j", 1, "-o", tmp_path / "out.csv")
    found = csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines())
    assert list(found) == [{key: str(value) for key, value in row.items()} for row in rows]


def test_a_folder_has_the_symbols_of_all_its_programs(estate):
    rows = cognir.symbols(estate, jobs=1)
    assert [row["scope"] for row in rows if row["name"] == "RAW"] == ["LOAD", "POST"]
    assert "writes post.cbl:6" in command("symbols", estate, "-j", 1).stdout


def test_a_name_that_no_program_has(estate):
    result = command("symbols", estate, "--symbol", "BALANSE", "-j", 1)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "did you mean BALANCE" in result.stderr
    assert command("symbols", estate, "--writes").exit_code == 2


def test_the_estate_is_drawn(estate, tmp_path):
    command("draw", estate, "--symbol", "BALANCE", "-j", 1, "-o", tmp_path / "a.svg")
    found = texts((tmp_path / "a.svg").read_bytes())
    assert {"load.cbl", "post.cbl", "READ F INTO ACCOUNT", "DISPLAY ACCOUNT"} <= set(found)
    assert "other.cbl" not in found
    folded = cognir.picture(cognir.symbols(estate, symbol="BALANCE", jobs=1), max_nodes=1)
    assert "1 more program" in texts(folded.render())


def test_a_write_that_nothing_reads_is_drawn():
    unit = cobol("01 A PIC 9.", "MOVE 1 TO A.").unit
    assert "MOVE 1 TO A" in texts(cognir.picture(unit, symbol="A").render())


def test_a_condition_stands_for_its_item():
    analysis = cobol("01 A PIC 9. 88 DONE VALUE 1.", "MOVE 1 TO A.")
    assert touches(analysis, "DONE") == [("write", "", "MOVE 1 TO A")]


def test_c_fields_are_written_with_their_struct_and_variables_through_pointers():
    analysis = c(
        "struct s { int x, y; } a, b; int n;\n"
        "void f(struct s *p) { p->x = 1; p->y = 2; a = b; int *q = &n; *q = 3; }"
    )
    assert touches(analysis, "x") == [
        ("write", "", "p->x = 1"),
        ("write", "a", "a = b"),
        ("read", "b", "a = b"),
    ]
    assert [each[:2] for each in touches(analysis, "n")] == [("write", "(pointer)"), ("use", "")]


def test_no_command_overwrites_what_it_read(estate, tmp_path):
    (tmp_path / "books").mkdir()
    book = (estate / "ACCOUNT.cpy").rename(tmp_path / "books" / "ACCOUNT")
    post, stored, tokens = estate / "post.cbl", tmp_path / "u.json", tmp_path / "map.tsv"
    stored.write_text(cognir.ir(cognir.parse(PAYROLL), "json"), encoding="utf-8")
    tokens.write_text("printf DISPLAY\n", encoding="utf-8")
    calls = [
        *((name, post, "-o", book) for name in ("ir", "sbt", "symbols", "explore")),
        *((name, stored, "-o", stored) for name in ("ir", "sbt", "symbols", "explore")),
        ("symbols", estate, "-j", 1, "-o", book),
        ("symbols", estate, "-j", 1, "-o", post),
        ("sbt", post, "--token-map", tokens, "-o", tokens),
    ]
    for call in calls:
        before = call[-1].read_bytes()
        result = command(*call, "-I", book.parent)
        assert (result.exit_code, call[-1].read_bytes()) == (1, before), call
        assert "not to be overwritten" in result.stderr


def test_drawing_prints_nothing(tmp_path):
    call = [sys.executable, "-m", "cognir", "draw", PAYROLL, "-o", tmp_path / "a.png"]
    assert subprocess.check_output(call, stderr=subprocess.STDOUT) == b""
