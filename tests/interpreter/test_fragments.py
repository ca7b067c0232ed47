"""One function or paragraph, run alone."""

from decimal import Decimal

import pytest

import cognir
from support import cobol_program, lower_cleanly

ORDERS = cobol_program(
    "01 ORDERS. 05 ITEM OCCURS 3. 10 PRICE PIC 9(3)V99. 10 NAME PIC X(4).\n"
    "01 I PIC 9. 01 SUMS. 05 TOTAL PIC 9(5)V99 VALUE 100. 01 OLD. 05 TOTAL PIC 9.\n"
    "LINKAGE SECTION. 01 RATE PIC 9V9.",
    "DISPLAY OLD STOP RUN.\n"
    "ADD-UP. PERFORM ONE-ITEM VARYING I FROM 1 BY 1 UNTIL I > 3.\n"
    'NOT-REACHED. DISPLAY "fell through".\n'
    'ONE-ITEM. COMPUTE TOTAL OF SUMS = TOTAL OF SUMS + PRICE(I) * RATE MOVE "done" TO NAME(I).',
)
SORTING = """
struct pair { int low, high; };
int swaps;
struct pair order(int *a, int n, const char *mode) {
    for (int i = 1; i < n; i++)
        if (mode[0] == 'u' && a[i - 1] > a[i]) {
            int t = a[i]; a[i] = a[i - 1]; a[i - 1] = t; swaps++;
        }
    return (struct pair){a[0], a[n - 1]};
}
"""


def test_a_paragraph_gives_what_it_wrote_and_does_not_fall_through():
    program = cognir.prepare(lower_cleanly(ORDERS, "cobol"), entry="add-up")
    result = program.run(values={"price": [1.1, 2], "RATE": 2, "SUMS.TOTAL": 0})
    assert result.values == {"I": 4, "TOTAL": Decimal("6.20"), "NAME": ["done"] * 3}
    assert (result.outcome, result.stdout, result.returned) == ("finished", "", None)
    assert program.run().values["TOTAL"] == 100


def test_a_function_takes_arrays_and_strings_and_gives_its_result():
    values = {"a": [3, 1, 2], "n": 3, "mode": "up", "swaps": 10}
    result = cognir.run(lower_cleanly(SORTING, "c"), entry="order", values=values)
    assert (result.values, result.returned) == (
        {"a": [1, 2, 3], "swaps": 12},
        {"low": 1, "high": 3},
    )


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"TOTAL": 1}, "more than one"),
        ({"COST": 1}, "no variable"),
        ({"PRICE": 1}, "needs a list"),
        ({"I": [1]}, "does not suit"),
    ],
)
def test_a_value_that_cannot_be_given_is_refused(values, cause):
    with pytest.raises(cognir.CognirError, match=cause):
        cognir.run(lower_cleanly(ORDERS, "cobol"), entry="ADD-UP", values=values)


def test_a_library_needs_an_entry():
    with pytest.raises(cognir.CognirError, match="--entry"):
        cognir.run(lower_cleanly(SORTING, "c"))


def test_a_trace_has_each_step_with_what_it_wrote():
    code = "int a[2];\nint twice(int x) { return 2 * x; }\nint main() {\n  a[1] = twice(4);\n}"
    steps = []
    cognir.run(lower_cleanly(code, "c"), trace=steps.append)
    assert [(step.location.line, step.written) for step in steps] == [
        (4, {}),
        (2, {}),
        (4, {"a[1]": 8}),
    ]
