import networkx as nx
import pytest
from workbench.programs import PAYROLL, STOCK, c, cobol

import cognir
from cognir.metamodel import nodes


def name(analysis, step):
    if not isinstance(step, nodes.ASTNode):
        return step.name
    shown = step.test if isinstance(step, nodes.Arm | nodes.Loop) and step.test else step
    return " ".join(analysis.text(shown).partition("\n")[0].split()).rstrip(";.")


def edges(analysis, function=None):
    found = analysis.control_flow_graph(function).edges(data="label")
    return {(name(analysis, a), name(analysis, b), label) for a, b, label in found}


def step(analysis, text):
    found = [s for s in analysis.contents if s in analysis.steps and name(analysis, s) == text]
    return found[-1]


def writers(analysis, text):
    found = analysis.definitions(step(analysis, text))
    return {name(analysis, definition.step) for _, definition in found}


def test_nodes_are_found_by_class_with_their_parents_and_text():
    analysis = cognir.analyse(cognir.parse(PAYROLL))
    _, inner = analysis.find(nodes.Perform)
    assert analysis.text(inner) == "PERFORM ADD-OVERTIME"
    assert isinstance(analysis.parent(inner), nodes.Arm)
    assert analysis.routine_of(inner) is analysis.routine("pay-worker")
    assert analysis.place(inner).line == 30
    assert nx.shortest_path_length(analysis.syntax_graph(), analysis.unit.ast, inner) == 5
    with pytest.raises(cognir.CognirError, match="did you mean PAY-WORKER"):
        analysis.routine("PAY-WORKR")


def test_perform_thru_falls_through_and_returns():
    analysis = cobol(
        "", "M. PERFORM A THRU B\nSTOP RUN.\nA. DISPLAY 1.\nB. DISPLAY 2.\nZ. DISPLAY 3."
    )
    assert edges(analysis) == {
        ("entry", "PERFORM A THRU B", ""),
        ("PERFORM A THRU B", "DISPLAY 1", "perform"),
        ("DISPLAY 1", "DISPLAY 2", "fall"),
        ("DISPLAY 2", "STOP RUN", "return"),
        ("STOP RUN", "exit", ""),
        ("DISPLAY 3", "exit", "fall"),
    }
    assert [node.symbol.name for node in analysis.unreachable()] == ["Z"]


def test_go_to_depending_reaches_each_target_and_what_follows():
    analysis = cobol(
        "01 N PIC 9.",
        "M. GO TO A B DEPENDING ON N\nSTOP RUN.\nA. DISPLAY 1 GOBACK.\nB. DISPLAY 2.",
    )
    graph = analysis.control_flow_graph()
    reached = {name(analysis, s) for s in nx.descendants(graph, graph.graph["entry"])}
    assert {"DISPLAY 1", "DISPLAY 2", "STOP RUN"} <= reached


def test_a_handler_may_or_may_not_run():
    analysis = cobol("01 N PIC 9.", "ADD 1 TO N\nON SIZE ERROR DISPLAY 1\nEND-ADD\nDISPLAY 2.")
    assert {("ADD 1 TO N", "DISPLAY 1", "size_error"), ("ADD 1 TO N", "DISPLAY 2", "")} <= edges(
        analysis
    )


def test_nothing_follows_a_perform_that_never_returns():
    analysis = cobol("", "M. PERFORM A\nDISPLAY 1.\nA. STOP RUN.")
    assert [name(analysis, node) for node in analysis.unreachable()] == ["DISPLAY 1"]


def test_unreachable_code_in_c():
    analysis = c(
        "static int unused(void) {\nreturn 1; }\nstatic int used(void) { return 2; }\n"
        "int main(void) { int x = used();\nif (0) x = 1;\nfor (;;) { if (x) return x; }\nx = 2; }"
    )
    found = [name(analysis, node) for node in analysis.unreachable()]
    assert found[:3] == ["static int unused(void) {", "x = 1", "x = 2"]


def test_a_jump_out_of_an_expression_is_an_edge():
    analysis = c("int f(int x) {\nx = ({ if (x) goto out; 1; });\nx++;\nout: return x; }")
    assert ("x = ({ if (x) goto out; 1; })", "return x", "goto") in edges(analysis)


RECORD = (
    "01 R. 05 A PIC XX. 05 B PIC XX. 05 C REDEFINES B PIC 99. 05 FILLER PIC X. 01 N PIC 9. "
    "01 W REDEFINES N PIC X. 01 T. 05 E OCCURS 5. 10 K PIC X. 10 V PIC X."
)


@pytest.mark.parametrize(
    ("procedure", "expected"),
    [
        ("MOVE 1 TO A|MOVE 2 TO A|DISPLAY A", "MOVE 2 TO A"),
        ("MOVE 1 TO A|MOVE 2 TO B|DISPLAY A", "MOVE 1 TO A"),
        ("MOVE 1 TO A|ACCEPT R|DISPLAY A", "ACCEPT R"),
        ("ACCEPT R|MOVE 1 TO A|DISPLAY R", "ACCEPT R|MOVE 1 TO A"),
        ("ACCEPT R|MOVE 1 TO A|DISPLAY A", "MOVE 1 TO A"),
        ("MOVE 1 TO B|MOVE 2 TO C|DISPLAY B", "MOVE 2 TO C"),
        ("MOVE 1 TO N|DISPLAY W", "MOVE 1 TO N"),
        ("MOVE 1 TO A|MOVE 2 TO A(1:1)|DISPLAY A", "MOVE 1 TO A|MOVE 2 TO A(1:1)"),
        ("ACCEPT R|INITIALIZE R|DISPLAY A B", "INITIALIZE R"),
        ("ACCEPT R|INITIALIZE R|DISPLAY R", "ACCEPT R|INITIALIZE R"),
        ("MOVE 1 TO K(1)|MOVE 2 TO K(2)|DISPLAY K(1)", "MOVE 1 TO K(1)"),
        ("ACCEPT T|MOVE 1 TO K(N)|MOVE 2 TO V(N)|DISPLAY K(3)", "ACCEPT T|MOVE 1 TO K(N)"),
        ("MOVE 1 TO C|COMPUTE C = 1 / N|DISPLAY C", "MOVE 1 TO C|COMPUTE C = 1 / N"),
        ("MOVE 1 TO A|CALL 'X' USING B|DISPLAY A", "MOVE 1 TO A"),
        ("MOVE 1 TO B|CALL 'X' USING B|DISPLAY B", "MOVE 1 TO B|CALL 'X' USING B"),
        ("MOVE 1 TO B|CALL 'X' USING BY CONTENT B|DISPLAY B", "MOVE 1 TO B"),
    ],
)
def test_which_writes_reach_a_read(procedure, expected):
    analysis = cobol(RECORD, procedure.replace("|", "\n") + ".")
    assert writers(analysis, procedure.rpartition("|")[2]) == set(expected.split("|"))


def test_a_value_carried_into_one_perform_does_not_leave_by_another():
    analysis = cobol(
        "01 N PIC 9. 01 X PIC 9.",
        "M. MOVE 1 TO N\nPERFORM P\nDISPLAY 'a' N\nMOVE 2 TO N\nMOVE 3 TO X\nPERFORM P\n"
        "DISPLAY 'b' N X\nSTOP RUN.\nP. PERFORM Q.\nQ. MOVE N TO X.",
    )
    assert writers(analysis, "DISPLAY 'a' N") == {"MOVE 1 TO N"}
    assert writers(analysis, "DISPLAY 'b' N X") == {"MOVE 2 TO N", "MOVE N TO X"}
    assert writers(analysis, "MOVE N TO X") == {"MOVE 1 TO N", "MOVE 2 TO N"}


def test_a_recursive_perform_is_summed_up():
    analysis = cobol(
        "01 N PIC 9. 01 X PIC 9.",
        "M. MOVE 1 TO X\nPERFORM P\nDISPLAY X\nSTOP RUN.\n"
        "P. IF N < 3 ADD 1 TO N PERFORM P\nMOVE 2 TO X END-IF.",
    )
    assert writers(analysis, "DISPLAY X") == {"MOVE 1 TO X", "MOVE 2 TO X"}


def test_a_first_value_is_a_definition():
    graph = (analysis := cognir.analyse(cognir.parse(PAYROLL))).def_use_graph()
    found = graph.in_edges(step(analysis, "MOVE TOTAL TO SHOWN"), data="symbols")
    assert {(name(analysis, writer), symbols[0].name) for writer, _, symbols in found} == {
        ("entry", "TOTAL"),
        ("05 TOTAL PIC S9(7)V99 COMP-3 VALUE 0", "TOTAL"),
        ("ADD GROSS TO TOTAL", "TOTAL"),
    }


POINTERS = """
int g, h;
static void set(int *p) { *p = 9; g = 1; }
int main(void) {
  int a = 1;
  int b = 2;
  int *p = &a;
  int *q = &b;
  h = 5;
  *q = 3;
  set(p);
  b++;
  a++;
  h++;
  return g;
}"""


def test_pointers_and_callees_write_only_what_they_reach():
    analysis = c(POINTERS)
    assert writers(analysis, "a++") == {"int a = 1", "set(p)"}
    assert writers(analysis, "b++") == {"int b = 2", "*q = 3"}
    assert writers(analysis, "h++") == {"h = 5"}
    assert writers(analysis, "return g") == {"entry", "set(p)"}


def test_a_footprint_covers_what_is_performed_and_called():
    def names(analysis, routine):
        found = analysis.footprint(routine)
        return sorted(s.name for s in found.reads), sorted(s.name for s in found.writes)

    payroll = cognir.analyse(cognir.parse(PAYROLL))
    assert names(payroll, "PAY-WORKER") == (["GROSS", "HOURS", "RATE", "TOTAL"], ["GROSS", "TOTAL"])
    assert names(c(POINTERS), "set") == ([], ["a", "g"])
    assert names(c(POINTERS), "main") == (["g", "h"], ["g", "h"])


@pytest.mark.parametrize(
    ("path", "line", "expected"),
    [
        (PAYROLL, 25, [15, 19, 20, 21, 22, 24, 25, 28, 29, 30, 32, 34]),
        (STOCK, 23, [16, 17, 18, 19, 23]),
        (STOCK, 24, [10, 15, 17, 18, 21, 24]),
        (STOCK, 10, [10, 15, 17, 18, 21]),
    ],
)
def test_backward_slices(path, line, expected):
    analysis = cognir.analyse(cognir.parse(path))
    found = analysis.backward_slice(analysis.at_line(line))
    assert sorted({analysis.place(node).line for node in found}) == expected


def test_a_slice_keeps_the_jumps_that_matter_and_can_start_from_one_name():
    analysis = c(
        "int f(int n) {\nint a = 0;\nint b = 0;\nwhile (n--) {\nb++;\nif (n == 3)\nbreak;\n"
        "a++;\n}\nreturn a + b; }"
    )
    a, _ = (use for use in analysis.find(nodes.Ident) if analysis.place(use).line == 10)
    assert {analysis.place(node).line for node in analysis.backward_slice(a)} == {2, 4, 6, 7, 8, 10}


def test_the_call_graph_of_a_file():
    analysis = cobol(
        "01 P PIC X(8) VALUE 'ONE'. 01 Q PIC X(8).",
        "M. PERFORM A.\nA. MOVE 'TWO' TO P CALL P CALL Q\n"
        "EXEC CICS LINK PROGRAM('L') END-EXEC\nEXEC CICS XCTL PROGRAM('X') END-EXEC.",
    )
    assert set(analysis.call_graph().edges) == {
        ("M", "A", "perform"),
        ("A", "ONE", "call"),
        ("A", "TWO", "call"),
        ("A", "(Q)", "call"),
        ("A", "L", "link"),
        ("A", "X", "xctl"),
    }


def test_a_call_by_way_of_a_table_of_names():
    analysis = cobol(
        "01 D. 05 PIC X(4) VALUE 'ONE'. 05 PIC X(4) VALUE 'menu'. 05 PIC X(4) VALUE 'TWO'. "
        "05 PIC X(4) VALUE 'help'. 01 T REDEFINES D. 05 OCCURS 2. 10 P PIC X(4). 10 PIC X(4).",
        "CALL P(RETURN-CODE).",
    )
    assert set(analysis.call_graph()["SAMPLE"]) == {"ONE", "TWO"}


def test_calls_through_a_pointer():
    analysis = c("int a(){return 1;} int b(){return 2;} int main(){int (*f)() = a; return f();}")
    assert list(analysis.call_graph().edges) == [("main", "a", "call")]


def test_the_call_graph_of_a_folder_keeps_private_functions_apart(tmp_path):
    (tmp_path / "a.c").write_text("static void h(){} void b(); int main(){ h(); b(); }")
    (tmp_path / "b.c").write_text("static void h(){} void b(){ h(); }")
    graph = cognir.call_graph(tmp_path, jobs=1)
    assert set(graph.edges()) == {
        ("main", f"{tmp_path / 'a.c'}:h"),
        ("main", "b"),
        ("b", f"{tmp_path / 'b.c'}:h"),
    }
    assert graph.nodes["b"]["kind"] == "function"
