"""Mistakes, limits, and text that is damaged or huge."""

import random
import re
from functools import reduce
from pathlib import Path

import pytest
from cobol.notation import messages, statements

from cognir.metamodel import nodes
from cognir.metamodel.traversal import children, find
from support import cobol_program, lower, lower_cleanly

HERE = Path(__file__).parent
DATA = "01 A PIC 9. 01 G. 05 N PIC 9 OCCURS 2. 01 H. 05 N PIC 9."


@pytest.mark.parametrize(
    ("procedure", "message", "kept"),
    [
        ("MOVE 1 A", "expected TO, found 'A'", "?<MOVE 1 A>"),
        ("MOVE A TO 1", "this cannot be changed, as it is not a data item", "?<MOVE A TO 1>"),
        ("MOVE B TO A", "B is not declared", "A = B"),
        ("MOVE N(1) TO A", "N is ambiguous; qualify it with OF", "A = G.N[1]"),
        ("MOVE N OF G TO A", "N needs 1 subscript", "?<MOVE N OF G TO A>"),
        (
            "IF A = EXIT ELSE GOBACK END-IF",
            "expected a name or a value, found 'EXIT'",
            "if ?<A => {} else {return}",
        ),
        (
            "PERFORM UNTIL A GOBACK END-PERFORM",
            "expected a comparison, found 'GOBACK'",
            "while ?<UNTIL A> {return}",
        ),
        ("END-IF", "this END-IF belongs to no statement", "?<END-IF>"),
        ("PERFORM NOWHERE", "there is no paragraph or section NOWHERE", "perform NOWHERE..NOWHERE"),
        ('DISPLAY "open\n', "this literal has no closing quote", '?<DISPLAY "open>'),
        ("EXIT PERFORM", "EXIT PERFORM is outside any inline PERFORM", "?<EXIT PERFORM>"),
        (
            "EXEC CICS READ INTO(+) END-EXEC",
            "expected a name or a value, found ')'",
            "?<EXEC CICS READ INTO(+) END-EXEC>",
        ),
    ],
)
def test_a_mistake_is_reported_once_and_the_rest_is_kept(procedure, message, kept):
    unit = lower(cobol_program(DATA, f"{procedure} MOVE 2 TO A."), "cobol")
    assert messages(unit) == [(7, message)]
    assert statements(unit) == f"{kept}; A = 2"


def test_every_division_recovers():
    code = """PROGRAM-ID. P.
        STRAY WORDS.
        ENVIRONMENT DIVISION. FILE-CONTROL. SELECT F ASSIGN "f" ACCESS NONSENSE.
        DATA DIVISION. WORKING-STORAGE SECTION.
        01 A PIC 9 NONSENSE.
        NONSENSE.
        01 B PIC 9.
        PROCEDURE DIVISION USING.
        MOVE A TO B."""
    unit = lower(code, "cobol")
    assert [found.line for found in unit.errors] == [2, 3, 5, 6, 8]
    assert statements(unit) == "B = A"


def test_a_missing_period_is_only_a_warning():
    code = cobol_program("01 A PIC 9\n01 B PIC 9.", "    MOVE A TO B\nNEXT-ONE.\n    GOBACK.")
    unit = lower_cleanly("".join(f"       {line}\n" for line in code.splitlines()), "cobol")
    assert [line for line, _ in messages(unit)] == [5, 8]
    assert statements(unit) == "B = A; NEXT-ONE {return}"


@pytest.mark.parametrize(
    "text", ["", "*> Note\n", "Dear reader. Hello.", "int main() {}", "//JOB1 JOB\n", "1 2 3"]
)
def test_text_that_is_no_program_is_an_error(text):
    assert [message for _, message in messages(lower(text, "cobol"))] == [
        "this is not a COBOL program or copybook"
    ]


NESTINGS = {
    "IF": lambda n: "IF A = 1 " * n + "EXIT",
    "ELSE": lambda n: "IF A = 1 EXIT ELSE " * n + "EXIT " + "END-IF GOBACK " * n,
    "PERFORM": lambda n: "PERFORM " * n + "EXIT " + "END-PERFORM " * n,
    "AFTER": lambda n: (
        "PERFORM VARYING" + " AFTER".join([" A FROM 1 UNTIL A = 1"] * n) + " END-PERFORM"
    ),
    "brackets": lambda n: "COMPUTE A = " + "(" * n + "1" + ")" * n,
    "conditions": lambda n: "IF " + "NOT (" * (n // 2) + "A = 1" + ")" * (n // 2) + " EXIT",
    "signs": lambda n: "COMPUTE A = " + "- " * n + "A",
    "subscripts": lambda n: "DISPLAY " + "N OF G(" * n + "1" + ")" * n,
    "functions": lambda n: "DISPLAY " + "FUNCTION ABS(" * n + "1" + ")" * n,
    "programs": lambda n: "".join(f"\nPROGRAM-ID. P{k}." for k in range(n))[:-1],
}


@pytest.mark.parametrize("kind", NESTINGS)
def test_the_nesting_limit(kind):
    lower_cleanly(cobol_program(DATA, NESTINGS[kind](98) + "."), "cobol")
    (error,) = lower(cobol_program(DATA, NESTINGS[kind](2000) + "."), "cobol").errors
    assert "--max-nesting" in error.message


def depth(node):
    return 1 + max(map(depth, children(node)), default=0)


@pytest.mark.parametrize(
    "procedure",
    [
        " ELSE ".join(["IF A = 1 MOVE 1 TO A"] * 5000),
        " ELSE ".join(["IF A = 1 MOVE 1 TO A"] * 5000) + " END-IF" * 5000,
        "EVALUATE A " + "WHEN 1 MOVE 1 TO A " * 5000,
        "COMPUTE A = " + " - ".join(["A * 2"] * 5000),
        "IF A = " + " OR ".join(["1 AND 2"] * 5000) + " EXIT",
    ],
    ids=["ELSE IF", "END-IF", "WHEN", "terms", "conditions"],
)
def test_long_chains_stay_flat(procedure):
    unit = lower_cleanly(cobol_program(DATA, procedure + "."), "cobol")
    assert depth(unit.ast) < 10
    assert len(list(find(unit.ast, nodes.Number))) >= 5000


def test_the_token_limit():
    (error,) = lower(cobol_program(DATA, "EXIT. " * 100), "cobol", max_file_tokens=99).errors
    assert "--max-file-tokens" in error.message


def damaged(rng, text):
    pieces = re.split("(\n)" if rng.random() < 0.3 else r"([ ().\n])", text)
    for _ in range(rng.randint(1, 4)):
        one, other = rng.randrange(len(pieces)), rng.randrange(len(pieces))
        match rng.choices(["truncate", "delete", "swap", "repeat"], [1, 4, 4, 4])[0]:
            case "truncate":
                del pieces[one + 1 :]
            case "delete":
                pieces[one] = ""
            case "swap":
                pieces[one], pieces[other] = pieces[other], pieces[one]
            case "repeat":
                pieces[one] = pieces[other]
    return "".join(pieces)


@pytest.mark.parametrize("seed", range(10))
def test_damaged_programs_give_sound_units(seed):
    rng = random.Random(seed)
    head = (HERE / "sample.cbl").read_text()
    cases = [
        line for line in (HERE / "statements.txt").read_text().split("\n") if line[:1].isalpha()
    ]
    for _ in range(40):
        procedure = ".\n".join(rng.sample(cases, 6))
        text = damaged(rng, head + procedure) if seed % 2 else head + damaged(rng, procedure)
        unit = lower(text, "cobol", read_files=False)
        assert unit.diagnostics or not list(find(unit.ast, nodes.Opaque))


DOUBLINGS = " ".join(f"78 C{n + 1} VALUE C{n} & C{n}." for n in range(16))
EXPONENT = "an exponent must be from -999 to 999"


@pytest.mark.parametrize(
    ("data", "procedure", "message"),
    [
        (DATA, "MOVE G(1:1.0E9999) TO A", EXPONENT),
        (DATA, "COMPUTE A = A -1.0E99999", EXPONENT),
        (DATA, f"MOVE H'{'F' * 17}' TO A", "needs digits in base 16, for at most 64 bits"),
        (DATA, "MOVE B'-1' TO A", "needs digits in base 2, for at most 64 bits"),
        ("01 T PIC X OCCURS 1.0E999.", "EXIT", "a whole number up to 2,147,483,647"),
        ("01 T PIC X(9) OCCURS 999999999.", "EXIT", "larger than 2,147,483,647 bytes"),
        ("01 N PIC 9(999999999).", "EXIT", "longer than 65,535"),
        (f"78 C0 VALUE 'A'. {DOUBLINGS}", "EXIT", "& cannot join more than 65,535 bytes"),
        ("COPY ABSENT.", f"DISPLAY X({'1 ' * 17})", "there can be only 16 subscripts"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_too_large_is_one_error(data, procedure, message):
    (error,) = lower(cobol_program(data, f"{procedure}."), "cobol", read_files=False).errors
    assert error.message.endswith(message)


def test_all_within_all_does_not_multiply():
    sums = "FUNCTION SUM(U(ALL) + " * 4 + "1" + ")" * 4
    unit = lower_cleanly(cobol_program("01 T. 05 U PIC 9 OCCURS 99.", f"DISPLAY {sums}."), "cobol")
    assert "ALL is not lowered" in unit.diagnostics[0].message
    assert len(list(find(unit.ast, nodes.Index))) <= 198


DEEP_STEPS = {
    "AFTER": NESTINGS["AFTER"](20).replace("END-PERFORM", "{} END-PERFORM"),
    "ELSE": "IF A = 1 EXIT ELSE " * 20 + "IF A = 2 {} " + "END-IF GOBACK " * 20 + "END-IF",
}


@pytest.mark.parametrize("kind", DEEP_STEPS)
def test_depths_add_up(kind):
    def program(count):
        return cobol_program(
            DATA, reduce(lambda s, _: DEEP_STEPS[kind].format(s), range(count), "")
        )

    lower_cleanly(program(4), "cobol")
    (error,) = lower(program(6), "cobol").errors
    assert "--max-nesting" in error.message


@pytest.mark.parametrize("end", ["", ". SET", ". CALL", ". SET ON-1 TO ON"])
def test_a_switch_with_no_name_is_not_the_end_of_the_file(end):
    head = "PROGRAM-ID. P. SPECIAL-NAMES. SWITCH-1 ON STATUS ON-1. PROCEDURE DIVISION"
    assert len(lower(head + end, "cobol").errors) == 1


@pytest.mark.parametrize("name", ["T", "TABLES", "K", "LOST", "C"])
def test_what_has_no_storage_is_never_used_as_a_variable(name):
    data = """COPY ABSENT. 01 G. 05 N PIC 9. 01 T TYPEDEF. 05 N PIC 9. 66 R RENAMES N. 88 C VALUE 1.
        01 TABLES TYPEDEF PIC 9 OCCURS 2. 78 K VALUE 1. 78 LOST VALUE ELSEWHERE."""
    uses = [
        "MOVE CORR G TO #",
        "INITIALIZE #",
        "SORT # ASCENDING",
        "READ #",
        "SEARCH # WHEN C EXIT",
    ]
    for use in [*uses, "SET # TO TRUE", "CALL 'P' USING #", "EXEC SQL FETCH A INTO :# END-EXEC"]:
        unit = lower(cobol_program(data, use.replace("#", name)), "cobol", read_files=False)
        used = {each.symbol.kind for each in find(unit.ast, nodes.Ident)}
        assert used <= {"variable", "function"}


def test_a_register_cannot_be_a_constant():
    unit = lower(cobol_program("78 RETURN-CODE VALUE 1.", "GOBACK."), "cobol")
    assert messages(unit) == [(7, "RETURN-CODE is a constant, not a data item")]
