import random

import pytest

import cognir
from cognir.clones import alignment
from cognir.clones.alignment import align_units
from support import ROOT, cobol_program, lower_cleanly


def aligned(left, right):
    head = "struct p { int x; } s, t; int f(int a, int b, int c) {\n"
    units = (lower_cleanly(f"{head}{body}\n}}", "c") for body in (left, right))
    return [
        (pair.left and pair.left.text, pair.right and pair.right.text, pair.relation)
        for pair in align_units(*units)
    ]


def test_each_statement_is_same_renamed_different_or_alone():
    assert aligned(
        "a = 1; b = b * 3; c = c - 7; return a;", "a = 1; c = c * 3; f(1, 2, 3); return 2;"
    ) == [
        ("a = 1;", "a = 1;", "same"),
        ("b = b * 3;", "c = c * 3;", "renamed"),
        ("c = c - 7;", None, "different"),
        (None, "f(1, 2, 3);", "different"),
        ("return a;", "return 2;", "different"),
    ]


@pytest.mark.parametrize(
    ("left", "right", "relation"),
    [
        ("if (a > 30) b = 1;", "if (a > 31) b = 1;", "different"),
        ("if (a > 30) b = 1;", "if (a >= 30) b = 1;", "different"),
        ("a = a + b;", "a = b + b;", "different"),
        ("a = b;", "b = a;", "different"),
        ("s.x = 1;", "t.x = 1;", "renamed"),
        ("a += 1;", "a /* the same */ = a + 1;", "same"),
    ],
)
def test_a_small_change_shows(left, right, relation):
    assert aligned(left, right)[0][2] == relation


def test_a_name_that_was_not_renamed_with_the_rest_is_a_difference():
    rows = aligned("a = 1; a = a * 2; b = a + 3;", "c = 1; c = c * 2; b = a + 4;")
    assert [row[2] for row in rows] == ["renamed", "renamed", "different"]


def test_a_statement_that_left_its_branch_is_a_difference():
    rows = aligned("if (a) { b = 1; c = 2; }", "if (a) { b = 1; } c = 2;")
    assert [row[2] for row in rows] == ["same", "same", "different"]


def test_a_macro_is_one_statement():
    code = "#define SWAP(x, y) do { int k = x; x = y; y = k; } while (0)\nSWAP(a, b);"
    assert len(aligned(code, code)) == 1


def test_twins_line_up_across_languages():
    c = lower_cleanly("int n, s;\nvoid f(void) {\nwhile (n != 0) {\ns += n;\nn--; } }", "c")
    cobol = cobol_program(
        "01 K PIC 99.\n01 T PIC 999.",
        "PERFORM UNTIL K = 0\nADD K TO T\nSUBTRACT 1 FROM K\nEND-PERFORM.",
    )
    pairs = align_units(c, lower_cleanly(cobol, "cobol"))
    assert [(p.left.location.line, p.right.text, p.relation) for p in pairs] == [
        (3, "PERFORM UNTIL K = 0", "renamed"),
        (4, "ADD K TO T", "renamed"),
        (5, "SUBTRACT 1 FROM K", "renamed"),
    ]


@pytest.mark.parametrize("most_cells", [100, 10**6])
def test_every_statement_is_there_once_and_kept_ones_face_themselves(monkeypatch, most_cells):
    monkeypatch.setattr(alignment, "_MOST_CELLS", most_cells)
    rng = random.Random(0)
    for _ in range(20):
        statements = [f"{rng.choice('abc')} = b {rng.choice('+*')} {n};" for n in range(60)]
        left, right = ([s for s in statements if rng.random() < 0.85] for _ in range(2))
        rows = aligned(" ".join(left), " ".join(right))
        assert [row[0] for row in rows if row[0]] == left
        assert [row[1] for row in rows if row[1]] == right
        assert sum(row[2] == "same" for row in rows) >= len(set(left) & set(right)) - 3


def test_a_port_lines_up_with_its_original():
    units = (cognir.parse(ROOT / "examples" / "estate" / name) for name in ("divisor.cbl", "gcd.c"))
    pairs = [pair for pair in align_units(*units) if pair.relation == "renamed"]
    lines = [(pair.left.location.line, pair.right.location.line) for pair in pairs]
    assert lines == [(15, 7), (16, 8), (17, 9), (18, 10)]
