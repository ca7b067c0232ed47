"""COPY, REPLACE, and where copybooks are found."""

import pytest
from cobol.notation import everything, messages, statements

from cognir.metamodel import nodes
from cognir.metamodel.symbols import Origin
from cognir.metamodel.traversal import find
from support import cobol_program, lower


@pytest.fixture
def estate(tmp_path):
    """Writes files, and lowers the first. Names are relative to the folder that the user gives."""

    def build(files, **settings):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        name, code = next(iter(files.items()))
        return lower(code, "cobol", tmp_path / name, **{"root": tmp_path, **settings})

    return build


def names(unit):
    return " ".join(symbol.name for symbol in unit.symbols.scopes[1].symbols)


@pytest.mark.parametrize(
    ("member", "phrase", "expected"),
    [
        ("01 A PIC X. 01 AB PIC X.", "a BY B", "B AB"),
        ("01 :T:-A. 05 B-:T:-1 PIC X. 05 C:T: PIC X.", "==:T:== BY ==NEW==", "NEW-A B-NEW-1 CNEW"),
        ("01 A-(T)-B PIC X.", "==(T)== BY ==X==", "A-X-B"),
        ("01 :T:A PIC X.", "==:T:== BY ====", "A"),
        (
            "01 IN-A. 05 A-IN PIC X.",
            "LEADING ==IN== BY ==OUT== TRAILING ==-IN== BY ====",
            "OUT-A A",
        ),
        ("01 A,\n PIC X.", "==A PIC X.== BY ==B. 05 C PIC 9.==", "B C"),
        ("01 A PIC X. 01 B PIC X.", "A BY B B BY A", "B A"),
    ],
)
def test_replacing(estate, member, phrase, expected):
    unit = estate({"p.cbl": cobol_program(f"COPY M REPLACING {phrase}."), "m.cpy": member})
    assert (names(unit), unit.diagnostics) == (expected, [])


def test_replacing_reaches_nested_members_pictures_and_continued_lines(estate):
    lines = [" PROGRAM-ID. P.", " DATA DIVISION.", " 01 R. COPY A REPLACING ==OLD-NA"]
    lines += ["-    ME== BY ==NEW", "-    -NAME== ==:N:== BY ==12==."]
    program = "".join(f"000100{line}\n" for line in lines)
    unit = estate({"p.cbl": program, "a.cpy": "COPY 'b.cpy'.", "b.cpy": "05 OLD-NAME PIC X(:N:)."})
    assert (unit.symbols.find("NEW-NAME")[0].type.size, unit.diagnostics) == (12, [])


def test_text_is_replaced_once_and_the_inner_phrase_is_tried_first(estate):
    files = {"a.cpy": "01 X PIC 9. COPY B REPLACING Y BY X.", "b.cpy": "01 Y PIC 9."}
    unit = estate({"p.cbl": cobol_program("COPY A REPLACING X BY N Y BY Z."), **files})
    assert names(unit) == "N X"


def test_replace_lasts_until_the_next(estate):
    procedure = """REPLACE ==ONE== BY ==1== =="a"== BY ==2==. DISPLAY ONE "a" "A". COPY M.
        REPLACE ALSO ==TWO== BY ==2==. DISPLAY ONE TWO. REPLACE OFF. DISPLAY "a"."""
    unit = estate({"p.cbl": cobol_program("", procedure), "m.cpy": "DISPLAY ONE."})
    assert statements(unit).replace("value ", "") == (
        "DISPLAY(1, 2, 'A'); DISPLAY(1); DISPLAY(1, 2); DISPLAY('a')"
    )


def test_places_are_in_the_file_that_holds_the_text(estate):
    procedure = "P1. IF N = 1 COPY M. END-IF.\nMOVE 2 COPY T. ."
    files = {"m.cpy": "\n  MOVE NOBODY TO N\n", "t.cpy": "TO N"}
    unit = estate({"p.cbl": cobol_program("01 N PIC 9.", procedure), **files})
    (error,) = unit.errors
    assert (error.path[-5:], error.line, error.column) == ("m.cpy", 2, 8)
    texts = [unit.sources.text(each.span) for each in find(unit.ast, nodes.ExprStmt)]
    assert texts == ["MOVE NOBODY TO N", "MOVE 2"]


PROGRAM = cobol_program("COPY ACCOUNT.")
RIGHT, WRONG = "01 RIGHT-ONE PIC X.", "01 WRONG-ONE PIC X."


@pytest.mark.parametrize(
    "files",
    [
        {"a/src/p.cbl": PROGRAM, "a/lib/deep/Account.CPY": RIGHT, "b/account.cpy": WRONG},
        {"src/p.cbl": PROGRAM, "src/account": "\0" * 99, "members/ACCOUNT": RIGHT},
        {"src/account.cbl": PROGRAM, "src/account.jcl": WRONG, "z/account.cbl": RIGHT},
        {
            "src/ACCOUNT": PROGRAM,
            "a/ACCOUNT": "//JOB1 JOB\n",
            "b/ACCOUNT": "M DFHMSD TYPE=MAP\n",
            "c/ACCOUNT": RIGHT,
        },
        {
            "p.cbl": cobol_program("COPY ACCOUNT OF B."),
            "a/account.cpy": WRONG,
            "b/account.cpy": RIGHT,
        },
        {"src/p.cbl": cobol_program('COPY "../x/a.cpy".'), "src/a.cpy": WRONG, "x/a.cpy": RIGHT},
        {"p.cbl": cobol_program("EXEC SQL INCLUDE ACCOUNT END-EXEC."), "account.dcl": RIGHT},
        {"p.cbl": cobol_program("++INCLUDE ACCOUNT"), "account.cpy": RIGHT},
    ],
)
def test_the_right_member_is_found(estate, files):
    unit = estate(files)
    assert (names(unit), unit.diagnostics) == ("RIGHT-ONE", [])


def test_include_folders_come_first(estate, tmp_path):
    files = {"src/p.cbl": PROGRAM, "src/account.cpy": WRONG, "far/account.cpy": RIGHT}
    assert names(estate(files, include_dirs=(tmp_path / "far",))) == "RIGHT-ONE"


def test_a_file_given_alone_finds_the_usual_folders_beside_its_own(estate):
    files = {"cbl/p.cbl": PROGRAM, "backup/account.cpy": WRONG, "cpy-bms/account.cpy": RIGHT}
    assert names(estate(files, root=None)) == "RIGHT-ONE"


def test_without_read_files_nothing_is_read(estate):
    assert names(estate({"p.cbl": PROGRAM, "account.cpy": RIGHT}, read_files=False)) == ""


def test_a_missing_copybook_is_one_warning(estate):
    procedure = "IF IS-OPEN MOVE SUM-OF OF ACCOUNT(1) TO R SET IS-OPEN TO TRUE PERFORM CHECK."
    unit = estate({"p.cbl": cobol_program("01 R. COPY ACCOUNT.", procedure)})
    assert not unit.errors
    assert messages(unit) == [(5, "copybook ACCOUNT was not found; give its folder with -I")]
    assert statements(unit) == "if IS-OPEN {R = SUM-OF[1]; IS-OPEN = 1; perform CHECK..CHECK}"
    missing = [symbol.name for symbol in unit.symbols if symbol.origin is Origin.MISSING]
    assert missing == ["IS-OPEN", "SUM-OF", "CHECK"]


def test_the_translators_copybooks_are_built_in():
    data = "COPY DFHAID. COPY DFHBMSCA. EXEC SQL INCLUDE SQLCA END-EXEC. COPY SQLDA."
    code = cobol_program(data, "IF EIBAID = DFHPF3 MOVE DFHRED TO SQLSTATE DIBSTAT DEBUG-NAME.")
    unit = lower(code, "cobol", read_files=False)
    assert (unit.diagnostics, unit.symbols.find("SQLCA")[0].type.size) == ([], 136)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("05 A PIC X. 05 B PIC 9 VALUE 1.", "{var $; var B = 1}"),
        ("CHECK. MOVE A TO B. PERFORM ELSEWHERE.", "{CHECK {B = A; perform ELSEWHERE..ELSEWHERE}}"),
        ('SELECT F ASSIGN "f".', "{}"),
        ("FD F. 01 R PIC X.", "{var R}"),
    ],
)
def test_a_copybook_parses_alone(text, expected):
    unit = lower(text, "cobol")
    assert (everything(unit), unit.diagnostics, unit.ast.entry) == (expected, [], None)


def test_a_member_that_copies_itself_meets_the_limit(estate):
    unit = estate({"p.cbl": PROGRAM, "account.cpy": "COPY B.", "b.cpy": "COPY ACCOUNT."})
    assert "--max-include-depth" in unit.errors[0].message


@pytest.mark.parametrize("phrase", ["", "REPLACING A BY B"])
def test_members_that_multiply_are_refused_before_they_are_copied(estate, phrase):
    members = {f"m{n}.cpy": f"COPY M{n + 1} {phrase}. " * 2 for n in range(40)}
    unit = estate({"p.cbl": cobol_program("COPY M0."), **members, "m40.cpy": ""})
    assert "--max-file-tokens" in unit.errors[0].message


def test_directives_and_members_are_read_in_order(estate):
    once = ">>IF SEEN NOT DEFINED\n>>DEFINE SEEN 1\nDISPLAY 1\n>>ELSE\nDISPLAY 2\n>>END-IF\n"
    procedure = "COPY D.\n>>IF FAST DEFINED\nDISPLAY 0\n>>END-IF\nCOPY G.\nCOPY G.\nGOBACK."
    unit = estate(
        {"p.cbl": cobol_program("", procedure), "d.cpy": ">>DEFINE FAST 1", "g.cpy": once}
    )
    assert statements(unit) == "DISPLAY(value 0); DISPLAY(value 1); DISPLAY(value 2); return"
    assert (len(unit.sources.files), unit.diagnostics) == (3, [])


def test_members_that_are_read_again_and_again_meet_the_limit(estate):
    member = ">>DEFINE A 1\nCOPY M{0}.\n>>DEFINE A 2\nCOPY M{0}."
    files = {f"m{n}.cpy": member.format(n + 1) for n in range(40)}
    unit = estate(
        {"p.cbl": cobol_program("COPY M0."), **files, "m40.cpy": ""}, max_file_tokens=10**5
    )
    assert "--max-file-tokens" in unit.errors[0].message


def test_the_first_replacement_that_matches_wins():
    procedure = """REPLACE ==A B== BY ==1== LEADING ==A== BY ==2== ==A== BY ==3== ==A B C== BY ==4==
        ==C== BY ==C2== ==C2== BY ==C==. DISPLAY A B A C2.
        REPLACE ALSO ==A== BY ==5==. DISPLAY A. REPLACE LAST OFF. DISPLAY A."""
    unit = lower(cobol_program("01 C PIC 9.", procedure), "cobol")
    assert statements(unit).replace("value ", "") == "DISPLAY(1, 2, C); DISPLAY(5); DISPLAY(2)"
