"""Inputs made from what a program reads, and what running on them shows."""

import json
import subprocess
import sys

import pytest

import cognir
from cognir.clones.behaviour.fields import may_read
from cognir.clones.behaviour.parts import FOR_A_ROUTINE, fingerprints
from cognir.clones.behaviour.profile import agreement, profile_of
from cognir.clones.behaviour.shape import Shape
from cognir.clones.behaviour.subject import Subject, plain_token
from cognir.metamodel import nodes
from cognir.metamodel.traversal import find
from support import ROOT, cobol_program, data_set, lower_cleanly

ESTATE = ROOT / "examples" / "estate"
DATA = """
01 N PIC 99. 01 A PIC 9(4). 01 B PIC 9(4). 01 I PIC 999. 01 J PIC 999 VALUE 1. 01 LN PIC X(80).
01 S PIC X(9). 01 TOTAL PIC 9(6). 01 PAIR. 05 P1 PIC 9. 05 FILLER PIC X. 05 P2 PIC 9.
"""
COBOL_SUM = """ACCEPT N ACCEPT LN PERFORM N TIMES
  PERFORM VARYING I FROM J BY 1 UNTIL LN(I:1) = SPACE END-PERFORM
  MOVE LN(J:I - J) TO A ADD A TO TOTAL COMPUTE J = I + 1
END-PERFORM DISPLAY TOTAL"""
C_SUM = 'scanf("%d", &n); while (n--) { scanf("%d", &a); b += a; } printf("%d\\n", b);'


def c(body, before=""):
    return lower_cleanly(f"int n, a, b, i; char s[99]; {before} int main() {{ {body} }}", "c")


def cobol(body):
    return lower_cleanly(cobol_program(DATA, f"{body}."), "cobol")


@pytest.mark.parametrize(
    ("unit", "text"),
    [
        (lambda: c(C_SUM), "2 n n\n"),
        (lambda: c('scanf("%d:%d %s", &a, &b, s);'), "n:n w\n"),
        (lambda: c('scanf("%d", &n); for (i = 1; i < 2 * n; i++) scanf("%d", &a);'), "2 n n n\n"),
        (
            lambda: c(
                "n = next(); for (i = 0; i < n; i++) a = next();",
                'int next() { int x; scanf("%d", &x); return x; }',
            ),
            "2 n n\n",
        ),
        (lambda: c('while (scanf("%d", &a), a != 0) printf("%d", a);'), "n 0\n"),
        (lambda: c("while ((a = getchar()) != -1) b++;"), "w\n"),
        (lambda: cobol(COBOL_SUM), "2\nn n\n"),
        (lambda: cobol('ACCEPT LN UNSTRING LN DELIMITED "/" INTO A B ACCEPT S'), "n/n\nw\n"),
        (lambda: cobol("ACCEPT LN ACCEPT S UNSTRING LN DELIMITED SPACE INTO A B"), "n n\nw\n"),
        (lambda: cobol("ACCEPT PAIR PERFORM P2 TIMES ACCEPT S END-PERFORM"), "n 2\nw\nw\n"),
    ],
)
def test_the_input_has_the_shape_that_the_program_reads(unit, text):
    assert (
        Shape(unit()).generate(lambda field, is_count, _: "2" if is_count else field.kind[0]).text
        == text
    )


def agreements(first, second):
    one, other = Subject(first), Subject(second)
    return agreement(one, profile_of(other)), agreement(other, profile_of(one))


@pytest.mark.parametrize("name", ["cobol-all", "c-run"])
def test_the_quick_test_for_input_misses_no_program_that_reads(name):
    units = (cognir.parse_text(row["code"], row["language"]) for row in data_set(name))
    assert not any(Shape(unit).reads for unit in units if not may_read(unit.ast))
    assert not may_read(cognir.parse_text("int main() { return 0; }", "c").ast)


def test_a_port_agrees_though_only_one_minds_its_lines():
    assert min(agreements(cobol(COBOL_SUM), c(C_SUM))) > 0.6
    assert max(agreements(cobol(COBOL_SUM), c(C_SUM.replace("+=", "^=")))) < 0.5


def test_two_programs_that_always_say_no_have_shown_nothing():
    unit = c('scanf("%d", &a); puts("No");')
    assert agreements(unit, unit) == (0, 0)
    assert profile_of(Subject(unit)).fingerprint == []


def test_inputs_reach_the_constants_that_a_program_tests():
    unit = c(
        'scanf("%d %s", &a, s); if (a == 31337) puts("number");'
        ' else puts(strcmp(s, "SUN") ? "no" : "word");'
    )
    assert {probe.output for probe in profile_of(Subject(unit)).probes} == {"number", "word", "no"}


@pytest.mark.parametrize(
    ("token", "plain"),
    [("+0012", "12"), ("-00.50", "-0.5"), ("3.00001", "3"), ("-0.0", "0"), ("0x1", "0x1")],
)
def test_numbers_count_by_value(token, plain):
    assert plain_token(token) == plain


def test_parts_are_judged_by_what_they_write():
    paragraphs = cobol(
        "STOP RUN.\nSQUARES. COMPUTE TOTAL = A * A - B * B + 9000.\n"
        "PRODUCT. COMPUTE TOTAL = (A - B) * (A + B) + 9000.\n"
        "OTHER-SUM. COMPUTE TOTAL = A * B + 9000.\n"
        "COPYING. MOVE A TO TOTAL MOVE 7 TO N"
    )
    squares, product, other, copying = map(
        set, fingerprints(paragraphs, list(find(paragraphs.ast, nodes.Paragraph)), FOR_A_ROUTINE)
    )
    function = c("", "int f(int x, int y) { return 9000 + x * x - y * y; }")
    (ported,) = map(
        set, fingerprints(function, [next(find(function.ast, nodes.Function))], FOR_A_ROUTINE)
    )
    assert squares == product
    assert len(squares & ported) > len(squares) / 2 > len(squares & other)
    assert not copying


def test_compare_finds_and_shrinks_a_rare_difference():
    found = cognir.compare(
        cobol(COBOL_SUM), c(C_SUM.replace("b += a;", "if (a != 777) b += a;"))
    ).behaviour
    assert found.difference.input == "1\n777\n"
    assert (found.difference.first.stdout, found.difference.second.stdout) == ("000777\n", "0\n")
    assert 0 < found.agreed < found.inputs


def test_compare_says_when_it_could_not_run():
    found = cognir.compare(
        cobol("EXEC CICS RETURN END-EXEC"), cobol("EXEC CICS RETURN END-EXEC")
    ).behaviour
    assert (found.inputs, found.difference) == (0, None)
    assert "EXEC CICS" in found.obstacle
    assert "no main" in cognir.compare(c(""), lower_cleanly("int x;", "c")).behaviour.obstacle


def test_the_command_is_deterministic_and_claims_no_proof():
    def compare(*arguments):
        command = [sys.executable, "-m", "cognir", "compare", "--inputs", "200", *arguments]
        return subprocess.run(command, cwd=ESTATE, capture_output=True, text=True)

    agreeing = compare("divisor.cbl", "gcd.c")
    assert (agreeing.returncode, agreeing.stdout) == (0, compare("divisor.cbl", "gcd.c").stdout)
    assert "does not prove" in agreeing.stdout
    differing = compare("divisor.cbl", "leap.c", "--format", "json")
    assert (differing.returncode, json.loads(differing.stdout)["agreed"]) == (1, 0)
