import csv
import io
import json
import os

import networkx as nx
import pytest
from workbench.programs import PAYROLL, STOCK, VIEWS, awkward_unit, command, texts

import cognir
from cognir.backends.xmi import from_xmi
from support import cobol_program, lower_cleanly

SIGNS = {
    "svg": b"<svg",
    "png": b"\x89PNG",
    "pdf": b"%PDF",
    "dot": b"digraph",
    "graphml": b"<graphml",
}


def shown(subject, view, **narrowing):
    return texts(cognir.picture(subject, view, **narrowing).render())


@pytest.fixture(scope="module")
def payroll():
    return cognir.parse(PAYROLL)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("ending", SIGNS)
def test_every_view_in_every_format(view, ending, tmp_path):
    cognir.draw(awkward_unit(), tmp_path / f"out.{ending}", view)
    assert SIGNS[ending] in (tmp_path / f"out.{ending}").read_bytes()[:400]


@pytest.mark.parametrize("view", VIEWS)
def test_a_unit_with_nothing_in_it_can_be_drawn(view):
    assert "empty.c" in shown(lower_cleanly("typedef int t;", "c", "empty.c"), view)[0]


def test_source_text_stays_text():
    picture = cognir.picture(awkward_unit(), "cfg")
    expected = r'char *s = "</script><b>&amp; \\N ]]> _x0041_ {a|b} 😀"'
    assert expected in texts(picture.render())
    assert os.name == "nt" or 'Control flow of =1+1<"&\\N\ufffd>.c' in texts(picture.render())
    graph = nx.read_graphml(io.BytesIO(picture.render("graphml")))
    assert any(expected in text for _, text in graph.nodes(data="text"))


def test_blocks_and_arrows_of_control_flow(payroll):
    diagram = cognir.picture(payroll, "cfg", function="PAY-WORKER").diagram

    def name(box):
        return box.rows[0].before if box.rows else box.title or box.note

    assert {(name(a.tail), name(a.head), a.label) for a in diagram.arrows} == {
        ("PAY-WORKER", "28", ""),
        ("28", "29", ""),
        ("29", "30", "true"),
        ("29", "32", "false"),
        ("30", "32", ""),
        ("32", "return", ""),
    }


@pytest.mark.parametrize(("ending", "falls"), [("GOBACK", 0), ("GO TO B", 0), ("DISPLAY 0", 2)])
def test_a_paragraph_is_fallen_into_only_if_control_gets_there(ending, falls, tmp_path):
    code = f"PROGRAM-ID. P. PROCEDURE DIVISION. PERFORM A. {ending}.\nA. DISPLAY 1.\nB. DISPLAY 2."
    cognir.draw(lower_cleanly(code, "cobol"), tmp_path / "calls.graphml", "calls")
    assert (tmp_path / "calls.graphml").read_text("utf-8").count(">fall<") == falls


def test_card_numbers_and_comments_stay_out_of_captions():
    lines = [
        " PROGRAM-ID. CARDS.",
        " PROCEDURE DIVISION.",
        "     DISPLAY 1",
        "* a comment",
        "        2.",
    ]
    code = "".join(f"{n:06}{line:66}CARD{n:04}\n" for n, line in enumerate(lines))
    assert "DISPLAY 1 2" in shown(lower_cleanly(code, "cobol"), "cfg")


def test_a_layout_has_offsets_overlays_and_padding(payroll):
    def rows(unit, **narrowing):
        box = cognir.picture(unit, "layout", **narrowing).diagram.boxes[0]
        return [(int(row.before), row.text.strip(), row.kind) for row in box.rows]

    assert rows(cognir.parse(STOCK))[:3] == [
        (0, "code", ""),
        (6, "padding", "padding"),
        (8, "count", ""),
    ]
    assert rows(payroll, symbol="timecard")[-3:] == [
        (14, "FILLER", "overlay"),
        (14, "WEEK-YEAR", ""),
        (16, "WEEK-DAY", ""),
    ]
    assert (8, "HOURS ◂", "chosen") in rows(payroll, symbol="HOURS")


def test_calls_that_touch_very_much_are_followed_for_what_the_function_uses():
    names = ", ".join(f"g{n}" for n in range(200))
    code = "int f() { g7 = 1; out(); out(); return g7; }"
    unit = lower_cleanly(f"int {names}, out(); int all() {{ return {names}; }}\n" + code, "c")
    diagram = cognir.picture(unit, "dataflow", function="f").diagram
    assert {arrow.label for arrow in diagram.arrows} == {"g7"}
    assert "only for variables that are used here" in diagram.notes[-1]


def test_views_can_be_narrowed(payroll):
    assert "Paragraph MAIN" not in shown(payroll, "ast", function="PAY-WORKER")
    assert "Paragraph MAIN" not in shown(payroll, "ast", depth=1)
    assert "Paragraph MAIN" in shown(payroll, "ast", depth=2)
    assert "Symbols" in shown(payroll, "ast", line=32, links=True)
    assert "ADD GROSS TO TOTAL" in shown(payroll, "dataflow", symbol="TOTAL")
    assert "HOURS > 40" not in shown(payroll, "dataflow", symbol="TOTAL")
    assert "MAIN" not in shown(payroll, "calls", function="PAY-WORKER")
    assert "ADD-OVERTIME" not in shown(payroll, "calls", depth=2)


@pytest.mark.parametrize("view", VIEWS)
def test_what_a_header_declares_is_left_out(view, tmp_path):
    (tmp_path / "h.h").write_text(
        "struct theirs { int x; }; struct theirs their_record;\n"
        "static int their_function(void) { return their_record.x; }\n"
    )
    (tmp_path / "a.c").write_text('#include "h.h"\nint ours; int main(void) { return ours; }')
    unit = cognir.parse(tmp_path / "a.c")
    assert "their" not in " ".join(shown(unit, view)) + cognir.describe_symbols(unit)
    assert "their_record" in cognir.describe_symbols(unit, everything=True)


@pytest.mark.parametrize("view", VIEWS)
def test_a_large_program_is_folded_and_says_how_to_open_it(view):
    numbers = range(300)
    data = "".join(f"01 R{n}. 05 A{n} PIC 9.\n" for n in range(301))
    performs = "".join(f"PERFORM P{n}\n" for n in numbers)
    paragraphs = "".join(f"P{n}. MOVE A{n} TO A{n + 1}.\n" for n in numbers)
    unit = lower_cleanly(cobol_program(data, f"M. {performs} STOP RUN.\n{paragraphs}"), "cobol")
    diagram = cognir.picture(unit, view).diagram
    assert len(diagram.boxes) <= 110
    assert any("folded" in note and "--" in note for note in diagram.notes)
    assert len(cognir.picture(unit, view, max_nodes=200).diagram.boxes) > len(diagram.boxes)


LONG = range(5000)
CHAINS = {
    "arms": "int f(int x) {\n" + "else ".join(f"if (x == {n}) x++;\n" for n in LONG) + "return x;}",
    "terms": "int f(int x) { x++; return " + " + ".join("x" for _ in LONG) + "; }",
}


@pytest.mark.parametrize("name", CHAINS)
def test_a_long_chain_goes_through_everything(name, tmp_path):
    unit = lower_cleanly(CHAINS[name], "c")
    for view in VIEWS:
        assert 0 < len(shown(unit, view)) < 600
    assert from_xmi(cognir.ir(unit, "xmi")) == unit
    assert len(cognir.symbols(unit)[-1]["reads"]) > len(LONG)
    analysis = cognir.analyse(unit)
    (function,) = analysis.flows
    assert len(analysis.backward_slice(function.body[-1])) == len(analysis.steps)
    cognir.explore(unit, tmp_path / "page.html")


def test_a_notebook_shows_units_nodes_and_pictures(payroll):
    assert "Function PAYROLL()" in texts(payroll._repr_svg_())
    assert "Paragraph OLD-BONUS" in texts(payroll.ast.body[0].body[-1]._repr_svg_())
    assert "repeat" in texts(cognir.picture(payroll, "cfg")._repr_svg_())


def test_the_class_diagram():
    assert {"CompilationUnit", "Binary", "Usage"} <= set(texts(cognir.describe_metamodel("svg")))


def test_symbols_as_json():
    rows = json.loads(command("symbols", PAYROLL, "--format", "json").stdout)
    total = next(row for row in rows if row["name"] == "TOTAL")
    assert (total["scope"], total["type"], total["offset"], total["size"]) == (
        "PAYROLL",
        "packed s7.2",
        4,
        5,
    )
    assert [(p["line"], p["column"]) for p in total["reads"]] == [(24, 17), (32, 25)]
    assert [p["line"] for p in total["writes"]] == [15, 32]


def test_no_cell_of_the_csv_is_a_formula():
    rows = list(csv.DictReader(io.StringIO(cognir.describe_symbols(awkward_unit(), "csv"))))
    assert rows[-1]["reads"] == "'=1+1<\"&\\N\ufffd>.c:5:15"
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


@pytest.mark.parametrize("format", ["json", "xmi"])
def test_the_commands_take_a_stored_ir(format, tmp_path):
    stored = tmp_path / f"unit.{format}"
    assert command("ir", PAYROLL, "--format", format, "-o", stored).exit_code == 0
    assert command("symbols", stored).stdout == command("symbols", PAYROLL).stdout
    for name, ending in (("draw", "svg"), ("explore", "html")):
        command(name, stored, "-o", tmp_path / f"a.{ending}")
        command(name, PAYROLL, "-o", tmp_path / f"b.{ending}")
        assert (tmp_path / f"a.{ending}").read_bytes() == (tmp_path / f"b.{ending}").read_bytes()


def test_drawing_a_folder(tmp_path):
    assert command("draw", PAYROLL.parent, "-j", 1, "-o", tmp_path / "calls.svg").exit_code == 0
    assert {"PAYROLL", "main"} <= set(texts((tmp_path / "calls.svg").read_bytes()))


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([PAYROLL, "-o", "a.jpg"], 2, ".svg, .png"),
        ([PAYROLL, "-o", "a.svg", "--symbol", "PAY", "--view", "cfg"], 2, "--view dataflow"),
        ([PAYROLL.parent, "-o", "a.svg", "--view", "cfg"], 2, "only --view calls"),
        ([PAYROLL, "-o", "a.svg", "--function", "MIAN"], 1, "did you mean MAIN"),
        ([PAYROLL.parent, "-o", "a.svg", "-j", 1, "--function", "mian"], 1, "did you mean main"),
        ([PAYROLL, "-o", "a.svg", "--line", "3"], 1, "no statement starts on line 3"),
        ([PAYROLL, "-o", "missing/a.svg"], 1, "No such file"),
    ],
)
def test_a_wrong_call_writes_nothing(arguments, status, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command("draw", *arguments)
    assert (result.exit_code, message in result.stderr) == (status, True)
    assert not list(tmp_path.iterdir())
