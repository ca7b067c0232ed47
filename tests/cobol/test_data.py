"""Pictures, layout, first values and files."""

import random
import shutil
import subprocess

import pytest
from cobol.notation import everything, messages

from cognir.metamodel.symbols import Storage
from cognir.metamodel.types import (
    ADDRESS,
    DOUBLE,
    ArrayType,
    DecimalType,
    EditedType,
    FileAccess,
    Organization,
    TextType,
    Usage,
)
from support import cobol_program, lower, lower_cleanly


def symbols(code):
    return {symbol.name: symbol for symbol in lower_cleanly(code, "cobol").symbols}


def configured(special_names, data, procedure=""):
    environment = f"ENVIRONMENT DIVISION. CONFIGURATION SECTION.\n{special_names}\nDATA DIVISION."
    return cobol_program(data, procedure).replace("DATA DIVISION.", environment)


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("PIC S9(3)V99", DecimalType(5, 5, 2, True)),
        ("picture is 99pp", DecimalType(2, 2, -2)),
        ("PIC PP99", DecimalType(2, 2, 4)),
        ("PIC S99 SIGN LEADING SEPARATE", DecimalType(3, 2, 0, True, Usage.DISPLAY, True, True)),
        ("COMP-3 PIC S9(4)", DecimalType(3, 4, 0, True, Usage.PACKED)),
        ("PIC 9(4) COMP-6", DecimalType(2, 4, usage=Usage.UNSIGNED_PACKED)),
        ("PIC 9(5) USAGE IS BINARY", DecimalType(4, 5, usage=Usage.BINARY)),
        ("PIC 9(2) COMP-5", DecimalType(1, 2, usage=Usage.NATIVE)),
        ("PIC X(3) COMP-X", DecimalType(3, 7, usage=Usage.COMPACT)),
        ("BINARY-SHORT UNSIGNED", DecimalType(2, 5, usage=Usage.NATIVE)),
        ("INDEX", DecimalType(4, 9, 0, True, Usage.NATIVE)),
        ("COMP-2", DOUBLE),
        ("POINTER", ADDRESS),
        ("PIC A(3) JUST", TextType(3, justified=True, alphabetic=True)),
        ("PIC N(3)", TextType(6, national=True)),
        ("PIC X(2)BX/9", TextType(6, picture="XXBX/9")),
        ("PIC X(99999999)", TextType(99_999_999)),
        ("PIC X(8)VALUE 'A'", TextType(8)),
        ("PIC $$,$$9.99CR", EditedType(11, "$$,$$9.99CR", 6, 2)),
        ("PIC -(3)9", EditedType(4, "---9", 3)),
        ("PIC ZZVZZ+", EditedType(5, "ZZVZZ+", 4, 2)),
        ("PIC **,**9.", EditedType(7, "**,**9.", 5)),
        ("PIC 9,9,", EditedType(4, "9,9,", 2)),
        ("PIC 99, BLANK WHEN ZERO", EditedType(2, "99", 2, blank_when_zero=True)),
    ],
)
def test_an_elementary_item_has_its_type(clauses, expected):
    assert symbols(cobol_program(f"01 ITEM {clauses}."))["ITEM"].type == expected


@pytest.mark.parametrize(
    "picture",
    [
        *("9(0)", "X(", "9V9V9", "9(39)", "Q", "9S", "X(3) COMP-3"),
        *("Z9 COMP", "9SZ", "SPP COMP", "P COMP-3", "P COMP-X", "V BLANK ZERO"),
    ],
)
def test_a_bad_picture_is_one_error(picture):
    unit = lower(cobol_program(f"01 A PIC {picture}.\n01 B PIC 9.", "MOVE A TO B."), "cobol")
    assert [found.line for found in unit.errors] == [5]


def test_the_decimal_comma_and_the_currency_sign():
    special = 'SPECIAL-NAMES. CURRENCY SIGN IS "W" DECIMAL-POINT IS COMMA.'
    data = "01 E PIC W.WW9,99. 01 N PIC 9V9 VALUE 1,5. 01 T. 05 U PIC 9 OCCURS 2."
    unit = lower_cleanly(configured(special, data, "COMPUTE N = -0,25 + 2*,5 + U(1)."), "cobol")
    assert unit.symbols.find("E")[0].type == EditedType(8, "$,$$9.99", 5, 2, False, True, "W")
    assert "var N = 1.5; var T; N = -0.25 + (2 * 0.5) + T.U[1]" in everything(unit)
    assert (unit.ast.body[0].decimal_comma, unit.ast.body[0].currency) == (True, "W")


def test_a_collating_sequence_ranks_bytes_and_moves_low_value():
    special = """OBJECT-COMPUTER. PC PROGRAM COLLATING SEQUENCE IS ODD.
        SPECIAL-NAMES. ALPHABET ODD IS "Z" THRU "X" "A" ALSO "a"."""
    unit = lower_cleanly(configured(special, "01 L PIC X VALUE LOW-VALUE."), "cobol")
    assert [unit.ast.body[0].collation[byte] for byte in b"ZYXAa\0"] == [0, 1, 2, 3, 3, 4]
    assert everything(unit) == "{var L = all'Z'}"


def test_first_values():
    data = """01 G VALUE ZERO. 05 A PIC X. 01 H. 05 B PIC 9 VALUE 1 OCCURS 2 INDEXED I.
        05 C REDEFINES B PIC XX VALUE "NO". 05 E PIC ZZ9 VALUE "1". 05 F PIC Z9 VALUE ZERO.
        05 J PIC XX JUST VALUE "J". 05 S PIC 9 VALUE LENGTH OF J. 01 O REDEFINES H PIC X.
        78 IN-ORDER VALUE 1 + 2 * 3. 01 RANKED CONSTANT AS 1 + 2 * 3.
        01 K PIC X(RANKED) VALUE IN-ORDER."""
    assert everything(lower_cleanly(cobol_program(data), "cobol")) == (
        "{var G = all'0'; var I = 1; var H; var B = 1; var E = all'1  '; var F = all'0';"
        " var J = 'J '; var S = 2; var K = 9}"
    )


def test_a_based_item_gets_its_values_when_it_is_initialized():
    code = cobol_program("01 B BASED. 05 N PIC 9 VALUE 7.", "INITIALIZE B ALL TO VALUE.")
    assert everything(lower_cleanly(code, "cobol")) == "{INITIALIZE(target! B, to_value); B.N = 7}"


def test_overlays_and_tables():
    found = symbols(
        cobol_program(
            """01 R. 05 A PIC XX. 05 G. 10 B PIC 9. 10 C PIC 99. 05 H REDEFINES G PIC X(3).
            05 I REDEFINES H PIC X. 05 T OCCURS 0 TO 4 DEPENDING ON N. 10 D PIC X. 10 E PIC X.
            66 PART RENAMES B THRU C. 66 ALIAS RENAMES C. 01 N PIC 9."""
        )
    )
    assert found["I"].overlays is found["G"]
    assert (found["R"].type.size, found["C"].displacement, found["E"].displacement) == (13, 3, 1)
    assert found["T"].type == ArrayType(8, found["T"].type.element, 4, 1, found["N"])
    part = found["PART"]
    assert (part.parent, part.offset, part.type.size, part.overlays) == (
        found["R"],
        2,
        3,
        found["B"],
    )
    assert part not in found["R"].type.fields
    assert found["ALIAS"].type == found["C"].type


def test_a_type_gives_each_item_fields_of_its_own():
    data = "01 PAIR TYPEDEF. 05 L PIC 9 VALUE 1. 88 ONE VALUE 1. 05 R PIC X. 01 P USAGE PAIR."
    unit = lower_cleanly(cobol_program(data + " 01 Q SAME AS R.", "IF ONE MOVE R TO Q."), "cobol")
    assert everything(unit) == "{var P; var L = 1; var Q; if ONE[P.L == 1] {Q = P.R}}"


def test_files():
    found = symbols("""PROGRAM-ID. P. ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.
        SELECT OPTIONAL F ASSIGN TO PATH ORGANIZATION IS INDEXED ACCESS MODE IS RANDOM
            ALTERNATE RECORD KEY IS K2 WITH DUPLICATES RECORD KEY IS K1 FILE STATUS IS ST.
        SELECT G ASSIGN TO UT-S-out RESERVE 2 AREAS.
        SELECT KEYS ASSIGN KEYBOARD.
        I-O-CONTROL. SAME RECORD AREA FOR F G.
        DATA DIVISION. FILE SECTION.
        FD F RECORD IS VARYING FROM 2 TO 9 DEPENDING ON LEN LABEL RECORDS ARE STANDARD.
        01 SHORT. 05 K1 PIC X. 05 K2 PIC X. 01 LONG PIC X(9).
        FD G EXTERNAL RECORDING MODE F BLOCK CONTAINS 0 RECORDS LINAGE 60 FOOTING 55 TOP 2.
        01 PRINTED PIC X(4).
        WORKING-STORAGE SECTION. 01 PATH PIC X(9). 01 ST PIC XX. 01 LEN PIC 9.""")
    f, g = found["F"].type, found["G"].type
    assert (f.organization, f.access, f.optional) == (Organization.INDEXED, FileAccess.RANDOM, True)
    assert (f.min_size, f.size, f.record, f.length) == (2, 9, found["LONG"], found["LEN"])
    assert (f.path_variable, f.status) == (found["PATH"], found["ST"])
    assert (f.keys, f.duplicate_keys) == ((found["K1"], found["K2"]), (found["K2"],))
    assert found["LONG"].overlays is found["PRINTED"].overlays is found["SHORT"]
    assert (g.path, g.page, found["G"].storage) == ("UT-S-out", (60, 55, 2, 0), Storage.EXTERNAL)
    assert found["KEYS"].type.path == "<stdin>"


def test_the_word_after_assign_becomes_a_variable_if_it_is_used():
    code = """PROGRAM-ID. P. ENVIRONMENT DIVISION. FILE-CONTROL. SELECT F ASSIGN TO Path.
        PROCEDURE DIVISION. MOVE "a" TO PATH."""
    unit = lower_cleanly(code, "cobol")
    assert everything(unit) == "{var PATH = 'Path'; PATH = 'a'}"
    assert unit.symbols.find("F")[0].type.path_variable.name == "PATH"


def test_reports_screens_and_queues_declare_their_names():
    data = """01 N PIC 9.
        COMMUNICATION SECTION. CD MAIL FOR INPUT STATUS KEY IS MAIL-STATUS.
        REPORT SECTION. RD SALES PAGE LIMIT 60.
        01 SALE TYPE DETAIL LINE PLUS 1. 05 COLUMN 1 PIC 9 SOURCE N. 05 TOTAL PIC 99 SUM N.
        SCREEN SECTION. 01 FORM. 05 BLANK SCREEN. 05 LINE 1 COL 2 VALUE "N:". 05 PIC 9 USING N."""
    procedure = """INITIATE SALES. GENERATE SALE. DISPLAY FORM TOTAL PAGE-COUNTER OF SALES.
        RECEIVE MAIL MESSAGE INTO N NO DATA DISPLAY MAIL-STATUS."""
    unit = lower_cleanly(cobol_program(data, procedure), "cobol")
    assert messages(unit) == []
    assert "RECEIVE(value MAIL, message, into! N) not_data {DISPLAY(" in everything(unit)


ELEMENTARY = [
    *("X", "X(3)", "XBX", "$$9.99CR", "ZZVZ", "S9(3)", "S9(3) SIGN LEADING SEPARATE"),
    *("9(5) COMP-3", "S9(4)V99 COMP-3", "99PP COMP", "9(10) COMP", "9(5) COMP-X", "X(2) COMP-X"),
    *("9(4) COMP SYNC", "S9(9) COMP SYNC", "9(12) COMP-5 SYNC"),
]


def random_fields(rng, level, depth, entries):
    """Adds (entry, name, number of subscripts) for some fields, and for those under them."""
    for _ in range(rng.randint(1, 4)):
        name, occurs = f"F{len(entries)}", rng.random() < 0.25
        clauses = f" OCCURS {rng.randint(2, 3)}" * occurs
        if level < 4 and rng.random() < 0.3:
            entries.append((f"{level} {name}{clauses}.", name, depth + occurs))
            random_fields(rng, level + 1, depth + occurs, entries)
        else:
            picture = rng.choice(ELEMENTARY)
            entries.append((f"{level} {name} PIC {picture}{clauses}.", name, depth + occurs))


@pytest.mark.skipif(not shutil.which("cobc"), reason="GnuCOBOL is not installed")
def test_layout_agrees_with_gnucobol(tmp_path):
    rng, entries = random.Random(85), []
    for _ in range(80):
        entries.append((f"1 F{len(entries)}.", f"F{len(entries)}", 0))
        random_fields(rng, 2, 0, entries)
    data = ["1 AT-P POINTER. 1 AT-N REDEFINES AT-P BINARY-DOUBLE. 1 BASE BINARY-DOUBLE."]
    procedure = []
    for entry, name, depth in entries:
        data.append(entry)
        first = f"{name}({' 1' * depth})" if depth else name
        procedure.append(f"SET AT-P TO ADDRESS OF {first}")
        procedure += ["MOVE AT-N TO BASE"] * entry.startswith("1 ")
        procedure.append(f"SUBTRACT BASE FROM AT-N DISPLAY AT-N ' ' LENGTH OF {first}.")
    code = cobol_program("\n".join(data), "\n".join(procedure))
    (tmp_path / "layout.cbl").write_text(code)
    run = ["cobc", "-free", "-x", "-j", "layout.cbl"]
    lines = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    def placed(symbol):
        type_ = symbol.type.element if isinstance(symbol.type, ArrayType) else symbol.type
        return symbol.offset + (placed(symbol.parent)[0] if symbol.parent else 0), type_.size

    found = symbols(code)
    theirs = [tuple(map(int, line.split())) for line in lines.splitlines()]
    assert [placed(found[name]) for _, name, _ in entries] == theirs


def test_a_character_keeps_its_first_rank():
    special = 'OBJECT-COMPUTER. PC SEQUENCE Q. SPECIAL-NAMES. ALPHABET Q "A" "B" ALSO "A".'
    collation = lower_cleanly(configured(special, ""), "cobol").ast.body[0].collation
    assert [collation[byte] for byte in b"AB\0"] == [0, 1, 2]


def test_the_decimal_comma_ends_with_its_function():
    code = "FUNCTION-ID. F. SPECIAL-NAMES. DECIMAL-POINT IS COMMA. END FUNCTION F.\n"
    unit = lower_cleanly(code + cobol_program("", "DISPLAY 1,2."), "cobol")
    assert everything(unit) == "{} {DISPLAY(value 1, value 2)}"


def test_many_records_share_the_names_of_their_fields():
    record = (
        "05 N PIC 9({0}). 05 S PIC 9 VALUE LENGTH OF N OF R{0}. 05 T PIC X OCCURS 9 DEPENDING N."
    )
    data = " ".join(f"01 R{n}. {record.format(n)}" for n in range(1, 8))
    data += f" 01 R8 TYPEDEF. {record.format(8)} 01 R9. 05 N PIC 9(9)."
    unit = lower_cleanly(cobol_program(data, "DISPLAY N OF R9 LENGTH OF R6 LENGTH OF R9."), "cobol")
    assert [table.type.count.type.size for table in unit.symbols.find("T")[:7]] == [*range(1, 8)]
    assert everything(unit).endswith(
        "var S = 7; var R9; DISPLAY(value R9.N, value LENGTH(value R6), value 9)}"
    )


def test_a_type_has_a_length():
    code = cobol_program("01 PAIR TYPEDEF. 05 L PIC 9. 05 R PIC XX.", "DISPLAY LENGTH OF PAIR.")
    assert everything(lower_cleanly(code, "cobol")) == "{DISPLAY(value 3)}"
