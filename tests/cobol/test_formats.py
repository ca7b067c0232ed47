"""Source formats, continuation, commentary and directives."""

import pytest
from cobol.notation import everything, messages

from cognir.frontends import build_unit
from cognir.frontends.options import Options
from cognir.frontends.reading import read_source
from support import cobol_program, lower, lower_cleanly

LINES = [
    "IDENTIFICATION DIVISION.",
    "PROGRAM-ID. 42A.",
    "AUTHOR. O'Brien, who will COPY nothing.",
    "DATA DIVISION.",
    "WORKING-STORAGE SECTION.",
    "01 N PIC 9 VALUE 1.",
    "PROCEDURE DIVISION.",
    '    DISPLAY "a *> b" N.',
]
EXPECTED = "{var N = 1; DISPLAY(value 'a *> b', value N)}"


def fixed(*lines):
    return "".join(f"      {line}\n" for line in lines)


def fixed_program(*lines):
    head = (
        " PROGRAM-ID. P.",
        " DATA DIVISION.",
        " WORKING-STORAGE SECTION.",
        " 01 LONGNAME PIC 99.",
    )
    return fixed(*head, " PROCEDURE DIVISION.", *lines)


CARDS = [f"{n:06} {line:65}PAYROLL1" for n, line in enumerate(LINES)]
SAVED = {
    "free": "\n".join(LINES),
    "lower case": "\n".join(LINES).lower(),
    "indented": "".join(f"       {line}\n" for line in LINES),
    "cards": "\n".join(CARDS),
    "tags alone": "\n".join(" " * 6 + card[6:] for card in CARDS),
    "change marks": "\n".join(f"JD0101{card[6:]}\nJD0101* COPY X." for card in CARDS),
    "deck": "".join(CARDS),
    "ends in the sequence area": "\n".join(CARDS) + "\n0009",
    "tabs": "".join(f"\t{line}\n" for line in LINES),
    "wide tabs": "      * Note\n"
    + "\n".join(f"\t{line}" for line in LINES).replace(" PIC", "\t" * 8 + "PIC"),
    "long free lines": "".join(f"        {line}\n" for line in LINES).replace(
        " N.", " " * 70 + "N."
    ),
    "no right margin": "      * Note\n"
    + "".join(f"{line:>76}\n" for line in LINES if "AUTHOR" not in line),
    "comments": "".join(f"{line} *> it's a COPY\n" for line in LINES),
    "editor's marks": "\ufeff" + "\r\n".join(CARDS) + "\r\n\x1a",
    "options": " CBL APOST,LIB\n       PROCESS NOSEQ\n" + "\n".join(CARDS),
    "listing controls": "\n       EJECT\n       SKIP2.\n       TITLE 'X'\n".join(CARDS[3:]).join(
        ["\n".join(CARDS[:3]) + "\n", ""]
    ),
    "switching": "\n".join([*CARDS[:5], "       >>SOURCE FORMAT IS FREE", *LINES[5:]]),
    "$SET": "\n".join(['      $SET SOURCEFORMAT"FREE"', *LINES]),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_the_ir_is_the_same(way):
    unit = lower_cleanly(SAVED[way], "cobol")
    assert (everything(unit), unit.diagnostics) == (EXPECTED, [])
    assert unit.sources.text(unit.symbols.find("N")[0].span).upper() == "N"


@pytest.mark.parametrize(("encoding", "option"), [("cp037", "cp037"), ("latin-1", "utf-8-sig")])
def test_legacy_encodings(tmp_path, encoding, option):
    path, options = tmp_path / "p.cbl", Options(encoding=option)
    path.write_bytes("".join([f"{'      * Déjà vu':80}", *CARDS]).encode(encoding))
    unit = build_unit(read_source(path, options), str(path), "cobol", options)
    assert (everything(unit), unit.diagnostics) == (EXPECTED, [])


def test_a_forced_format_is_obeyed():
    assert (
        "--source-format" in lower(SAVED["free"], "cobol", source_format="fixed").errors[0].message
    )


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (['     DISPLAY "AB', "* Note", "", '-    "CD".'], repr("AB".ljust(52) + "CD")),
        (
            [f'     DISPLAY "{"A" * 52}', f'-    "{"B" * 60}', '-    "C".'],
            repr("A" * 52 + "B" * 60 + "C"),
        ),
        ([f'     DISPLAY "{"A" * 51}"', '-    ""B".'], repr("A" * 51 + '"B')),
        (["     DISP", "-    LAY LONG", "-        NAME."], "LONGNAME"),
        (["     DISPLAY 12", "-    .5", "-    0."], "12.50"),
    ],
)
def test_continuation(lines, expected):
    unit = lower_cleanly(fixed_program(*lines), "cobol")
    assert everything(unit) == f"{{var LONGNAME; DISPLAY(value {expected})}}"


def test_debugging_lines_need_debugging_mode():
    code = fixed_program("D    DISPLAY 1.")
    mode = fixed(" ENVIRONMENT DIVISION.", " SOURCE-COMPUTER. PC WITH DEBUGGING MODE.")
    assert "DISPLAY" not in everything(lower_cleanly(code, "cobol"))
    assert "DISPLAY" in everything(
        lower_cleanly(code.replace("       DATA", mode + "       DATA"), "cobol")
    )


def test_a_comment_entry_runs_to_area_a():
    code = fixed(
        " ID DIVISION.", " PROGRAM-ID. P", " REMARKS. Says", "     DATA DIVISION.", "     COPY X."
    )
    unit = lower_cleanly(code + fixed(" PROCEDURE DIVISION.", " REMARKS. GOBACK."), "cobol")
    assert (everything(unit), unit.diagnostics) == ("{REMARKS {return}}", [])


@pytest.mark.parametrize(
    ("defines", "shown"), [((), "3"), (("LEVEL=2",), "2"), (("LEVEL=9",), "1")]
)
def test_conditional_compilation(defines, shown):
    procedure = """
        >>DEFINE CONSTANT MOST AS 5
        >>IF LEVEL IS NOT DEFINED
            DISPLAY 3
        >>ELIF LEVEL > MOST
            DISPLAY 1
        >>ELSE
            DISPLAY 2
        >>END-IF
        DISPLAY MOST."""
    unit = lower_cleanly(cobol_program("", procedure), "cobol", defines=defines)
    assert everything(unit) == f"{{DISPLAY(value {shown}); DISPLAY(value MOST[5])}}"


def test_an_open_directive_is_an_error():
    unit = lower(cobol_program("", ">>IF A DEFINED\nGOBACK."), "cobol")
    assert messages(unit) == [(7, "this directive has no >>END-IF or >>END-EVALUATE")]


def test_comparing_a_name_with_no_value_is_a_warning():
    unit = lower(cobol_program("", ">>IF VERSION < 32\nGOBACK.\n>>END-IF"), "cobol")
    assert messages(unit) == [(7, "VERSION is not defined; give its value with -D")]
    assert everything(unit) == "{}"


def test_a_line_is_continued_after_a_directive_has_waited_for_a_member():
    lines = [" COPY ABSENT.", " >>IF 1 = 1", "     DISPLAY LONG", "-    NAME.", " >>END-IF"]
    unit = lower_cleanly(fixed_program(*lines), "cobol", read_files=False)
    assert everything(unit) == "{var LONGNAME; DISPLAY(value LONGNAME)}"
