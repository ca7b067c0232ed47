"""What each statement lowers to."""

from pathlib import Path

import pytest
from cobol.notation import everything, statements

from cognir.metamodel import nodes
from cognir.metamodel.symbols import Origin, Storage
from cognir.metamodel.traversal import find
from cognir.metamodel.types import EXACT, TEXT, DecimalType, TextType
from support import cobol_program, lower_cleanly

HERE = Path(__file__).parent
SAMPLE = (HERE / "sample.cbl").read_text()
LINES = (HERE / "statements.txt").read_text().splitlines()
CASES = [(line, LINES[n + 1].strip()) for n, line in enumerate(LINES) if line[:1].isalpha()]


def lower_sample(procedure):
    return lower_cleanly(SAMPLE + procedure.replace("\\n", "\n") + ".", "cobol")


@pytest.mark.parametrize(("source", "expected"), CASES, ids=[source for source, _ in CASES])
def test_lowering(source, expected):
    unit = lower_sample(source)
    assert (statements(unit), unit.diagnostics) == (expected.replace("(nothing)", ""), [])


@pytest.mark.parametrize(
    ("operand", "expected"),
    [
        ("007", DecimalType(3, 3)),
        ("-1.50", DecimalType(3, 3, 2, signed=True)),
        (".5", DecimalType(1, 1, 1)),
        ('"é"', TextType(2)),
        ("X(2:MOST)", TextType(3)),
        ("X(2:A)", TEXT),
        ("FUNCTION MAX(X Y)", TEXT),
        ("FUNCTION MAX(A B)", EXACT),
    ],
)
def test_an_operand_has_its_type(operand, expected):
    display = next(find(lower_sample(f"DISPLAY {operand}").ast, nodes.Operand))
    assert display.value.type == expected


def test_a_span_covers_its_whole_construct():
    unit = lower_sample("P1. IF A > (B + 1) * 2\n  ADD 1 TO K (I)\nEND-IF")
    texts = {
        kind: unit.sources.text(list(find(unit.ast, kind))[-1].span)
        for kind in (nodes.Paragraph, nodes.If, nodes.ExprStmt, nodes.Index)
    }
    assert texts == {
        nodes.Paragraph: "P1. IF A > (B + 1) * 2\n  ADD 1 TO K (I)\nEND-IF.",
        nodes.If: "IF A > (B + 1) * 2\n  ADD 1 TO K (I)\nEND-IF",
        nodes.ExprStmt: "ADD 1 TO K (I)",
        nodes.Index: "K (I)",
    }


def test_zero_is_compared_with_an_edited_item_as_text():
    assert statements(lower_sample("IF E = ZERO EXIT")) == "if E == all'0' {}"


def test_a_word_that_another_dialect_reserves_can_be_a_name():
    code = cobol_program("01 TEST PIC 9. 88 READY VALUE 1.", "IF READY MOVE 0 TO TEST TEST.")
    assert statements(lower_cleanly(code, "cobol")) == "if READY[TEST == 1] {TEST = 0; TEST = 0}"


NESTED = """
PROGRAM-ID. Outer.
ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL. SELECT F ASSIGN "f".
DATA DIVISION. FILE SECTION. FD F GLOBAL. 01 R PIC X.
WORKING-STORAGE SECTION. 01 SHARED GLOBAL. 05 N PIC 9. 01 OWN PIC 9.
PROCEDURE DIVISION.
DECLARATIVES. FAILED SECTION. USE GLOBAL AFTER ERROR PROCEDURE F. END DECLARATIVES.
    CALL "Inner" USING OWN BY VALUE N. GOBACK.
PROGRAM-ID. Inner IS INITIAL.
DATA DIVISION. WORKING-STORAGE SECTION. 01 FRESH PIC 9.
LINKAGE SECTION. 01 OWN PIC 9. 01 COPIED PIC 9.
PROCEDURE DIVISION USING OWN BY VALUE COPIED.
    MOVE OWN TO N. WRITE R.
END PROGRAM Inner.
END PROGRAM Outer.
"""


def test_nested_programs_share_only_their_global_names():
    unit = lower_cleanly(NESTED, "cobol")
    outer, inner = unit.ast.body
    assert statements(unit, 0) == (
        "goto $procedure; FAILED {}; entry $use(); perform FAILED..FAILED; return; $procedure:;"
        " RETURN-CODE = Inner(&OWN, SHARED.N); return RETURN-CODE"
    )
    assert statements(unit, 1) == "SHARED.N = OWN; WRITE(file!! F, record R) error {$use()}"
    assert unit.ast.entry is outer.symbol
    assert next(find(outer, nodes.Call)).callee.symbol is inner.symbol
    assert (outer.symbol.storage, inner.symbol.storage) == (Storage.EXTERNAL, Storage.STATIC)
    assert [each.storage for each in inner.parameters] == [Storage.BASED, Storage.AUTOMATIC]
    assert unit.symbols.find("FRESH")[0].storage is Storage.AUTOMATIC
    assert unit.symbols.scopes[2].parent is unit.symbols.scopes[1]


def test_a_user_defined_function_is_called():
    unit = lower_cleanly(
        """FUNCTION-ID. twice. DATA DIVISION. LINKAGE SECTION. 01 N PIC 9. 01 R PIC 99.
        PROCEDURE DIVISION USING N RETURNING R. COMPUTE R = N * 2. END FUNCTION twice.
        PROGRAM-ID. MAIN. ENVIRONMENT DIVISION. CONFIGURATION SECTION. REPOSITORY. FUNCTION TWICE.
        PROCEDURE DIVISION. DISPLAY TWICE(4).""",
        "cobol",
    )
    assert everything(unit) == "{var R; R = N * 2; return R} {DISPLAY(value twice(&copy(4)))}"
    assert next(find(unit.ast, nodes.Call)).type == DecimalType(2, 2)
    assert unit.ast.entry.name == "MAIN"


def test_registers_and_interface_blocks_belong_to_the_library():
    unit = lower_sample("MOVE EIBCALEN TO TALLY")
    assert {unit.symbols.find(name)[0].origin for name in ("EIBCALEN", "TALLY")} == {Origin.LIBRARY}
    assert unit.symbols.find("DFHEIBLK")[0].type.size == 85
    assert not unit.symbols.find("RETURN-CODE")
