"""A C statement and its COBOL twin give one SBT, and a near-twin gives another."""

import pytest

import cognir
from cognir.analysis.learner import PASSES, learner_form
from support import cobol_program, lower_cleanly

COBOL_DATA = """
01 A PIC S9(9).  01 B PIC S9(4) COMP.  01 C PIC S9(7)V99 COMP-3.
01 I PIC 9(4).   01 J PIC 9(4).        01 N PIC 9(4).
01 S PIC X(20).  01 LINE-IN PIC X(80). 01 SHOWN PIC -(9)9.
01 GRADE PIC 9.  88 PASSING VALUE 1 2. 88 MIDDLE VALUE 3 THRU 5.
01 LIST. 05 T PIC 9(4) OCCURS 10.
01 GRID. 05 ROW OCCURS 9. 10 M PIC 9(4) OCCURS 9.
01 R. 05 X PIC 9(4). 05 Y PIC 9(4).
01 POINTS. 05 P OCCURS 5. 10 PX PIC 9(4). 10 PY PIC 9(4).
"""
C_DATA = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <math.h>
int a, i, j, n, grade; short b; double c; char s[20]; int t[10], m[9][9];
struct point { int x, y; } r, p[5];
"""

# COBOL, its twin in C, and a near-twin in C.
TWINS = [
    ("MOVE 5 TO A", "a = 5;", "a = 6;"),
    ("MOVE -5 TO A", "a = -5;", "a = 5;"),
    ("MOVE ZERO TO A B", "a = 0; b = 0;", "a = 0; b = 1;"),
    ("MOVE A TO C", "c = (double) a;", "c = -a;"),
    ('MOVE "yes" TO S', 'strcpy(s, "yes");', 'strcpy(s, "no");'),
    ("ADD 1 TO A", "a++;", "a--;"),
    ("COMPUTE A = A + 1", "a += 1;", "a += 2;"),
    ("ADD A B TO C", "c += a + b;", "c += a - b;"),
    ("ADD A B GIVING C", "c = a + b;", "c = a * b;"),
    ("SUBTRACT A FROM B", "b -= a;", "b = a - b;"),
    ("SUBTRACT A B FROM C", "c = c - a - b;", "c = c - a + b;"),
    ("MULTIPLY 3 BY A", "a *= 3;", "a *= 4;"),
    ("DIVIDE 2 INTO A", "a /= 2;", "a %= 2;"),
    ("DIVIDE A BY 7 GIVING I REMAINDER J", "i = a / 7; j = a % 7;", "i = a / 7; j = a % 8;"),
    ("COMPUTE C ROUNDED = (A + B) * 1.50 / N", "c = (a + b) * 1.5 / n;", "c = a + b * 1.5 / n;"),
    ("COMPUTE A = FUNCTION MOD(B, 10)", "a = b % 10;", "a = b / 10;"),
    ("COMPUTE C = A ** 2", "c = pow(a, 2);", "c = pow(a, 3);"),
    ("COMPUTE C = FUNCTION SQRT(A)", "c = sqrt(a);", "c = log(a);"),
    (
        "IF A > B MOVE A TO C ELSE MOVE B TO C END-IF",
        "if (a > b) c = a; else c = b;",
        "if (a >= b) c = a; else c = b;",
    ),
    ("IF A > B MOVE 1 TO C END-IF", "if (a > b) c = 1;", "if (a < b) c = 1;"),
    ("IF A NOT = 0 MOVE 1 TO B END-IF", "if (a) b = 1;", "if (!a) b = 1;"),
    ("IF A NOT < 3 MOVE 1 TO B END-IF", "if (3 <= a) b = 1;", "if (3 < a) b = 1;"),
    (
        "IF A > 0 AND < 9 MOVE 1 TO B END-IF",
        "if (a > 0 && a < 9) b = 1;",
        "if (a > 0 || a < 9) b = 1;",
    ),
    (
        "IF PASSING MOVE 1 TO B END-IF",
        "if (grade == 1 || grade == 2) b = 1;",
        "if (grade == 1 || grade == 3) b = 1;",
    ),
    (
        "IF NOT MIDDLE MOVE 1 TO B END-IF",
        "if (grade < 3 || grade > 5) b = 1;",
        "if (grade < 3 || grade > 6) b = 1;",
    ),
    ('IF S = "x" MOVE 1 TO B END-IF', 'if (!strcmp(s, "x")) b = 1;', 'if (strcmp(s, "x")) b = 1;'),
    ('IF S(1:1) = "x" MOVE 1 TO B END-IF', "if (s[0] == 'x') b = 1;", "if (s[1] == 'x') b = 1;"),
    (
        "EVALUATE A WHEN 1 MOVE 7 TO B WHEN 2 WHEN 3 MOVE 8 TO B"
        " WHEN OTHER MOVE 9 TO B END-EVALUATE",
        "switch (a) { case 1: b = 7; break; case 2: case 3: b = 8; break; default: b = 9; }",
        "switch (a) { case 1: b = 7; break; case 2: b = 8; break; default: b = 9; }",
    ),
    (
        "EVALUATE TRUE WHEN A < 0 MOVE 1 TO B WHEN A < 9 MOVE 2 TO B END-EVALUATE",
        "if (a < 0) b = 1; else if (a < 9) b = 2;",
        "if (a < 0) b = 1; if (a < 9) b = 2;",
    ),
    (
        "PERFORM UNTIL A >= 9 ADD B TO A END-PERFORM",
        "while (a < 9) a += b;",
        "while (a <= 9) a += b;",
    ),
    (
        "PERFORM TEST AFTER UNTIL A = 0 SUBTRACT 1 FROM A END-PERFORM",
        "do a--; while (a);",
        "while (a) a--;",
    ),
    (
        "PERFORM VARYING I FROM 1 BY 1 UNTIL N < I ADD I TO A END-PERFORM",
        "for (int i = 1; i <= n; ++i) a += i;",
        "for (int i = 1; i < n; ++i) a += i;",
    ),
    (
        "PERFORM VARYING I FROM 9 BY -2 UNTIL I < 1 ADD I TO A END-PERFORM",
        "for (i = 9; i >= 1; i -= 2) a += i;",
        "for (i = 9; i >= 1; i -= 1) a += i;",
    ),
    (
        "PERFORM 5 TIMES ADD B TO A END-PERFORM",
        "for (i = 0; i < 5; i++) a += b;",
        "for (i = 0; i < 6; i++) a += b;",
    ),
    (
        "PERFORM FOREVER ADD 1 TO A IF A > 9 EXIT PERFORM END-IF END-PERFORM",
        "while (1) { a++; if (a > 9) break; }",
        "while (1) { a++; if (a > 9) continue; }",
    ),
    ("MOVE 7 TO T(1)", "t[0] = 7;", "t[1] = 7;"),
    ("MOVE T(I + 1) TO T(I)", "t[i - 1] = t[i];", "t[i - 1] = t[i + 1];"),
    (
        "PERFORM VARYING I FROM 1 BY 1 UNTIL I > 10 ADD T(I) TO A END-PERFORM",
        "for (i = 0; i < 10; i++) a += t[i];",
        "for (i = 0; i <= 10; i++) a += t[i];",
    ),
    (
        "PERFORM VARYING I FROM 1 BY 1 UNTIL I > N AFTER J FROM 1 BY 1 UNTIL J > N"
        " MOVE 0 TO M(I, J) END-PERFORM",
        "for (i = 0; i < n; i++) for (j = 0; j < n; j++) m[i][j] = 0;",
        "for (i = 0; i < n; i++) for (j = 0; j < n; j++) m[j][i] = 0;",
    ),
    ("ADD X OF R TO Y OF R", "r.y += r.x;", "r.y += r.y;"),
    ("MOVE PX(2) TO PY(3)", "p[2].y = p[1].x;", "p[2].x = p[1].x;"),
    ('DISPLAY "Hello"', 'puts("Hello");', 'puts("hello");'),
    (
        'DISPLAY "sum: " A " " B',
        'printf("sum: %5d %d\\n", a, b);',
        'printf("sum: %d %d\\n", a, a);',
    ),
    (
        "MOVE A TO SHOWN DISPLAY FUNCTION TRIM(SHOWN) ADD 1 TO A",
        'printf("%d\\n", a); a++;',
        'printf("%d\\n", b); a++;',
    ),
    ("ACCEPT A ACCEPT B", 'scanf("%d %hd", &a, &b);', 'scanf("%d", &a);'),
    (
        "ACCEPT LINE-IN UNSTRING LINE-IN DELIMITED BY SPACE INTO A B",
        'scanf("%d%hd", &a, &b);',
        'scanf("%d%hd%d", &a, &b, &n);',
    ),
    (
        "IF A = 0 STOP RUN END-IF DISPLAY A",
        'if (!a) return 0; printf("%d", a);',
        'if (!a) return 1; printf("%d", a);',
    ),
    ('CALL "work" USING A B', "work(&a, &b);", "work(&a, &a);"),
    ('CALL "work" USING BY VALUE A RETURNING B', "b = work(a);", "b = work(b);"),
]


def cobol_sbt(statements, after=""):
    return cognir.sbt(
        lower_cleanly(cobol_program(COBOL_DATA, f"{statements}.\nSTOP RUN.\n{after}"), "cobol")
    )


def c_sbt(statements, before=""):
    return cognir.sbt(
        lower_cleanly(f"{C_DATA}{before}\nint main(void) {{ {statements} return 0; }}", "c")
    )


@pytest.mark.parametrize(("cobol", "twin", "near_twin"), TWINS)
def test_twins_are_equal_and_near_twins_are_not(cobol, twin, near_twin):
    assert " ".join(cobol_sbt(cobol)) == " ".join(c_sbt(twin))
    assert cobol_sbt(cobol) != c_sbt(near_twin)


def test_a_performed_paragraph_is_a_called_function():
    paragraphs = (
        "TWICE. ADD A TO A.\nBUMP. IF A > 9 GO TO BUMP-END END-IF ADD 1 TO A.\nBUMP-END. EXIT."
    )
    functions = "void twice(void) { a += a; } void bump(void) { if (a > 9) return; a++; }"
    cobol = cobol_sbt("PERFORM BUMP THRU BUMP-END PERFORM TWICE", paragraphs)
    assert cobol == c_sbt("bump(); twice();", functions)
    assert cobol != c_sbt("twice(); bump();", functions)


def test_a_first_value_is_an_assignment():
    cobol = lower_cleanly(cobol_program("01 A PIC 99 VALUE 12.", "DISPLAY A."), "cobol")
    c = lower_cleanly('int main() { int a = 12; printf("%d", a); }', "c")
    assert cognir.sbt(cobol) == cognir.sbt(c)


@pytest.mark.parametrize("count", range(1, len(PASSES) + 1))
def test_each_pass_gives_a_sound_unit_and_leaves_its_input(count):
    code = cobol_program(COBOL_DATA, ".\n".join(twin[0] for twin in TWINS) + ".")
    unit = lower_cleanly(code, "cobol")
    assert cognir.verify(learner_form(unit, PASSES[:count])) == []
    assert unit == lower_cleanly(code, "cobol")
