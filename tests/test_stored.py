"""What was stored in each format version still opens. The files in stored/ are never rewritten."""

import shutil
import sqlite3
from contextlib import closing

import cognir
from support import ROOT

STORED, ESTATE = ROOT / "tests" / "stored", ROOT / "examples" / "estate"


def test_xmi():
    assert cognir.run(cognir.parse(STORED / "pay-1.xmi"), "45\n10\n").stdout == "475.00\n"


def test_an_index(tmp_path):
    with closing(sqlite3.connect(index := tmp_path / "index.db")) as connection:
        connection.executescript((STORED / "index-1.sql").read_text("utf-8"))
    copy, port = (cognir.search(ESTATE / n, index)[0].matches[0] for n in ("divisor.cbl", "gcd.c"))
    assert (copy.name, copy.kind) == ("DIVISOR", "exact")
    assert port.kind == "semantic" and "outputs 1.00 alike" in port.reason


def test_a_baseline_knows_code_that_has_moved(tmp_path):
    for name in ("one.cbl", "other.cbl"):
        shutil.copy(ESTATE / "divisor.cbl", tmp_path / name)
    found = cognir.find_clones(tmp_path, evidence="structure", baseline=STORED / "baseline-1.json")
    assert (found.groups, found.known) == ([], 1)
