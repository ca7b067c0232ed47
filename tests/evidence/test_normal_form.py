"""Each normalisation makes two ways of saying one thing equal, and nothing else does."""

import pytest

from cognir.analysis.normal import NORMALISATIONS, normal_form
from cognir.backends.sbt import sbt_tokens
from cognir.backends.token_map import default_token_map
from cognir.metamodel.verify import verify
from support import cobol_program, data_set, lower, lower_cleanly

DATA = """
01 A PIC 9(4). 01 B PIC 9(4). 01 I PIC 9(4). 01 J PIC 9(4). 01 Q PIC 9(4). 01 R PIC 9(4).
01 LN PIC X(80). 01 OUT-LINE PIC X(80). 01 ZA PIC Z(3)9. 01 ZB PIC Z(3)9. 01 JUNK PIC X.
"""
READ = 'int a, b, t; scanf("%d%d", &a, &b);'


def c(body, before=""):
    return lower_cleanly(f"{before} int main() {{ {READ} {body} }}", "c")


def cobol(body):
    return lower_cleanly(cobol_program(DATA, f"{body}."), "cobol")


def spelled(unit, without=None):
    form = normal_form(unit, [p for p in NORMALISATIONS if p.__name__ != without])
    assert verify(form) == []
    return " ".join(
        sbt_tokens(form.ast, typed=False, anonymise=True, token_map=default_token_map())
    )


SHOW_A = 'printf("%d", a);'
PAIRS = [
    (
        "inline_calls",
        lambda: c(
            'printf("%d", twice(a));', "int twice(int x) { return x * 2; } int idle() { return 1; }"
        ),
        'printf("%d", a * 2);',
    ),
    ("inline_calls", lambda: cobol("ACCEPT A ACCEPT B PERFORM P STOP RUN.\nP. DISPLAY A"), SHOW_A),
    (
        "fold_constants",
        lambda: c('printf("%d", a % (1000 * 1000 + 3));'),
        'printf("%d", a % 1000003);',
    ),
    (
        "inline_temporaries",
        lambda: c('t = a + b; printf("%d", t * 3);'),
        'printf("%d", (a + b) * 3);',
    ),
    ("unify_comparisons", lambda: c('if (a <= 4) puts("x");'), 'if (a < 5) puts("x");'),
    ("unify_comparisons", lambda: c('if (a % 2 == 1) puts("x");'), 'if (a & 1) puts("x");'),
    (
        "unify_comparisons",
        lambda: c(f"if (a > b) t = a; else t = b; a = 0; while (t--) {SHOW_A}"),
        f"t = a > b ? a : b; a = 0; while (t--) {SHOW_A}",
    ),
    ("unify_comparisons", lambda: c('printf("%d", a - a / b * b);'), 'printf("%d", a % b);'),
    (
        "count_from_zero",
        lambda: c(f"for (t = 1; t <= b; t++) {SHOW_A}"),
        f"for (t = 0; t < b; t++) {SHOW_A}",
    ),
    (
        "drop_dead_code",
        lambda: cobol("ACCEPT A ACCEPT B DIVIDE A BY B GIVING Q REMAINDER R DISPLAY R"),
        'printf("%d", a % b);',
    ),
    (
        "lift_input_and_output",
        lambda: c('puts(a ? "-1" : "x");'),
        'if (a) printf("%d", -1); else puts("x");',
    ),
    (
        "lift_input_and_output",
        lambda: cobol(
            "ACCEPT LN PERFORM VARYING I FROM 1 BY 1 UNTIL LN(I:1) = SPACE END-PERFORM\n"
            "MOVE LN(1:I - 1) TO A MOVE LN(I + 1:) TO B MOVE A TO ZA MOVE B TO ZB\n"
            'STRING FUNCTION TRIM(ZA) " " FUNCTION TRIM(ZB) INTO OUT-LINE DISPLAY OUT-LINE'
        ),
        'printf("%d %d", a, b);',
    ),
]


@pytest.mark.parametrize(("needed", "one", "other"), PAIRS)
def test_it_takes_this_pass_to_make_them_equal(needed, one, other):
    assert spelled(one()) == spelled(c(other))
    assert spelled(one(), without=needed) != spelled(c(other), without=needed)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('t = a; a = b; printf("%d", t);', 'a = b; printf("%d", a);'),
        ('t = 0; while (a--) t += b; printf("%d", t);', 'while (a--); printf("%d", 0);'),
        ('t = 1; if (a) t = 2; printf("%d", t);', 'printf("%d", 1);'),
        ('printf("%d", a > b ? a : b);', 'printf("%d", a > b ? b : a);'),
    ],
)
def test_what_differs_stays_different(one, other):
    assert spelled(c(one)) != spelled(c(other))


@pytest.mark.parametrize("name", ["cobol-all", "c-run"])
def test_real_programs_give_sound_normal_forms(name):
    for row in data_set(name):
        assert verify(normal_form(lower(row["code"], row["language"], row["index"]))) == []
