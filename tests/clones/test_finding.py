import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import cognir
from support import ROOT, cobol_program


def groups(path=".", **settings):
    found = cognir.find_clones(path, **{"evidence": "structure", "jobs": 1} | settings)
    return [
        (group.kind, sorted(f"{member.path} {member.extent}" for member in group.members))
        for group in found.groups
    ]


def with_edits(text):
    return text.replace("ADD 1 TO MONTHS", "ADD 1 TO MONTHS DISPLAY 'TICK'").replace(
        "MOVE 0 TO MONTHS", ""
    )


@pytest.mark.parametrize("kind", ["exact", "renamed", "near"])
def test_a_copied_paragraph_has_its_kind(estate, kind):
    edit = {
        "exact": lambda text: text.replace(" TO ", "\n  to ").replace("END-IF", "*> so\nEND-IF"),
        "renamed": estate.renamed,
        "near": lambda text: estate.renamed(with_edits(text)),
    }[kind]
    estate.cobol("a.cbl")
    estate.cobol("b.cbl", edit=edit)
    assert groups() == [(kind, ["a.cbl paragraph", "b.cbl paragraph"])]


def test_a_member_has_its_name_and_lines(estate):
    estate.write("a.c", f"\n\n{estate.checksum}\n{estate.renamed(estate.checksum)}")
    (group,) = cognir.find_clones("a.c", evidence="structure").groups
    places = [(m.name, m.start_line, m.end_line) for m in group.members]
    assert (group.kind, places, group.saved_lines) == (
        "renamed",
        [("checksum", 3, 16), ("adler", 18, 31)],
        13,
    )


def test_a_copied_program_is_reported_once(estate):
    estate.write("b.cbl", estate.cobol("a.cbl").read_text())
    assert groups() == [("exact", ["a.cbl program", "b.cbl program"])]


def test_programs_with_other_data_are_not_exact(estate):
    estate.write("b.cbl", estate.cobol("a.cbl").read_text().replace("9V999", "9V999 VALUE 1.5"))
    assert groups() == [("renamed", ["a.cbl program", "b.cbl program"])]


def test_a_part_is_reported_if_it_is_also_somewhere_else(estate):
    estate.write("b.cbl", estate.cobol("a.cbl").read_text())
    estate.cobol("c.cbl")
    found = cognir.find_clones(".", evidence="structure").groups
    assert [(len(g.members), g.members[0].extent) for g in found] == [
        (2, "program"),
        (3, "paragraph"),
    ]
    assert found[1].saved_lines == 16, "the second copy is saved with its program"


def test_a_run_is_found_inside_paragraphs_that_differ(estate):
    for name in ("a.cbl", "b.cbl"):
        before, after = (
            "".join(f"{estate.filler(name * k, n)}\n" for n in range(9)) for k in (2, 3)
        )
        estate.cobol(name, before + estate.loan + after)
    (group,) = cognir.find_clones(".", evidence="structure").groups
    for member in group.members:
        lines = (estate.folder / member.path).read_text().splitlines(keepends=True)
        assert "".join(lines[member.start_line - 1 : member.end_line]) == estate.loan
        assert (member.extent, member.name) == ("statements", "REPAY")


def test_a_block_that_is_repeated_in_a_row_is_one_group(estate):
    estate.cobol("a.cbl", "".join(estate.loan.replace("360", str(n)) for n in range(100, 106)))
    assert groups() == [("near", ["a.cbl statements"] * 6)]


def test_text_from_one_copybook_or_header_is_no_clone(estate):
    estate.write("STEPS.cpy", estate.loan)
    estate.write(
        "WHOLE.cpy", "SETTLE.\n" + estate.checksum.count("\n") * "    ADD 17 TO RATE\n" + ".\n"
    )
    estate.write("sum.h", f"static {estate.checksum}")
    for name in "ab":
        estate.cobol(f"{name}.cbl", "COPY STEPS.\n.\nCOPY WHOLE.\n")
        estate.write(f"{name}.c", '#include "sum.h"\nint main(void) { return checksum("", 0); }')
    assert groups() == []


def test_text_pasted_from_a_header_is_one(estate):
    estate.write("sum.h", f"static {estate.checksum}")
    for name in "ab":
        estate.write(f"{name}.c", '#include "sum.h"\n')
    estate.write("pasted.c", estate.checksum)
    assert groups() == [("exact", ["pasted.c function", "sum.h function"])]


def test_a_file_that_is_reached_twice_is_not_its_own_clone(estate):
    (estate.folder / "link.c").symlink_to(estate.write("a.c", estate.checksum))
    estate.write("all.c", '#include "a.c"\n')
    assert groups([".", "a.c"]) == []


def test_unrelated_runs_of_moves_are_no_clones(estate):
    rng = random.Random(0)
    for program in range(20):
        names = [f"F{program}-{n}" for n in range(rng.randrange(8, 40))]
        pictures = rng.choices(
            ["X(8)", "X(30)", "9(4)", "S9(7)V99"][: program % 4 + 1], k=len(names)
        )
        data = "".join(
            f"01 {n}-{s} PIC {p}.\n" for n, p in zip(names, pictures, strict=True) for s in "IO"
        )
        moves = "".join(f"MOVE {name}-I TO {name}-O\n" for name in names)
        estate.write(f"{program}.cbl", cobol_program(data, moves + "."))
    assert groups() == []


def test_trivial_fragments_are_left_out(estate):
    estate.write("a.c", "int x; int get(void) { return x; } int fetch(void) { return x; }")
    estate.write("b.c", estate.checksum + estate.renamed(estate.checksum))
    assert len(groups()) == 1
    assert groups(min_statements=20) == []


def test_many_edited_copies_make_one_group_whatever_the_jobs(estate):
    for number in range(150):
        estate.write(f"{number}.c", estate.checksum.replace("90", str(number + 100)) + " " * 600)
    alone, shared = (cognir.find_clones(".", evidence="structure", jobs=jobs) for jobs in (1, 2))
    assert [len(group.members) for group in alone.groups] == [150]
    assert alone.as_dict() == shared.as_dict()


@pytest.mark.parametrize("vast", [0, 1000], ids=["shortlisted", "all pairs"])
def test_ports_are_semantic_clones(vast, monkeypatch):
    monkeypatch.setattr("cognir.clones.ranker.VAST", vast)
    found = groups(ROOT / "examples/estate", evidence="structure,learned,behaviour")
    names = {tuple(Path(member).name for member in members) for _, members in found}
    assert {kind for kind, _ in found} == {"semantic"}
    assert names == {
        ("calendar.cbl program", "leap.c program"),
        ("divisor.cbl program", "gcd.c program"),
        ("pay.cbl program", "wages.c program"),
    }


def test_in_a_vast_pool_what_has_nothing_rare_meets_nothing(monkeypatch):
    monkeypatch.setattr("cognir.clones.ranker.VAST", 0)
    monkeypatch.setattr("cognir.clones.similarity._MOST_WITH_A_RARE_FEATURE", 0)
    assert groups(ROOT / "examples/estate", evidence="structure,learned,behaviour") == []


def test_a_paragraph_and_its_port_are_found_in_a_program_that_cannot_run(estate):
    estate.write(
        "port.c",
        "int squares(int n) { int sum = 0; int d;"
        " while (n > 0) { d = n % 10; sum += d * d; n /= 10; } return sum; }\n" + estate.checksum,
    )
    data = "01 N PIC S9(9).\n01 S PIC S9(9).\n01 D PIC 9.\n01 D2 PIC 99."
    procedure = """MAIN. DISPLAY "HI" PERFORM SQUARES EXEC CICS RETURN END-EXEC.
SQUARES. MOVE 0 TO S
    PERFORM UNTIL N <= 0
        DIVIDE N BY 10 GIVING N REMAINDER D MULTIPLY D BY D GIVING D2 ADD D2 TO S
    END-PERFORM."""
    estate.write("old.cbl", cobol_program(data, procedure))
    found = groups(evidence="structure,learned,behaviour")
    assert found == [("semantic", ["old.cbl paragraph", "port.c function"])]


def test_a_copy_is_not_also_a_semantic_clone(estate):
    estate.write("a.c", estate.checksum + estate.renamed(estate.checksum))
    assert [kind for kind, _ in groups(evidence="structure,learned,behaviour")] == ["renamed"]


def test_structure_alone_imports_nothing_heavy(estate):
    estate.cobol("a.cbl")
    code = (
        "import sys, cognir; cognir.find_clones('.', evidence=['structure']); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "scipy", "cognir.analysis.normal"} & set(loaded.stdout.split())


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("vendor", 2),
        ("vendor/", 2),
        ("**/old/*", 2),
        ("src/vendor", 2),
        ("*_copy.c", 2),
        ("dor", 3),
    ],
)
def test_exclusions(estate, pattern, left):
    for name in ("src/a.c", "src/b.c", "src/vendor/old/b_copy.c"):
        estate.write(name, estate.checksum)
    assert len(groups("src", exclude=[pattern])[0][1]) == left


def test_an_exclusion_ignores_the_folders_above_the_one_given(estate):
    for name in "ab":
        estate.write(f"test/src/{name}.c", estate.checksum)
    assert len(groups(estate.folder / "test/src", exclude=["test"])) == 1


def test_the_threshold_and_the_baseline_set_the_status(estate):
    def status(*arguments):
        return estate.run("clones", "src", "--evidence", "structure", *arguments).exit_code

    first, second = estate.cobol("src/a.cbl"), estate.cobol("src/b.cbl")
    assert status("-o", "known.json") == status("--fail-over", 16) == 0
    assert status("--fail-over", 15) == 1
    assert json.loads((estate.folder / "known.json").read_text())["saved_lines"] == 16
    gate = "--baseline", "known.json", "--fail-over", 0
    first.write_text("*> moved down\n" * 30 + first.read_text())
    first.rename(first.with_name("moved.cbl"))
    second.write_text(with_edits(second.read_text()))
    assert status(*gate) == 0
    estate.cobol("src/c.cbl")
    assert status(*gate) == 1


def test_a_failed_gate_shows_and_counts_only_the_new_copy(estate):
    for name in "bcd":
        estate.cobol(f"src/{name}.cbl")
    known = estate.run("clones", "src", "-o", "known.json")
    assert known.stderr.startswith("1 group in 3 programs; merging would save 32 ")
    estate.cobol("src/a.cbl")
    gate = "clones", "src", "--baseline", "known.json", "-o", "new.sarif", "--fail-over"
    assert estate.run(*gate, 16).exit_code == 0
    failed = estate.run(*gate, 15)
    members = [line for line in failed.stderr.splitlines() if line.startswith("   ")]
    assert failed.exit_code == 1
    assert [("a.cbl" in line, "(known)" in line) for line in members] == [(1, 0), *[(0, 1)] * 3]
    (result,) = json.loads((estate.folder / "new.sarif").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/a.cbl"


@pytest.mark.parametrize("folder", ["src/", "", "/ci/app/src/", "C:\\app\\src\\", "../src/"])
def test_a_baseline_from_another_folder_or_system_knows_an_edited_member(estate, folder):
    estate.cobol("src/a.cbl")
    edited = estate.cobol("src/b.cbl")
    report = cognir.find_clones("src", evidence="structure").as_dict()
    for member in report["groups"][0]["members"]:
        member["path"] = folder + Path(member["path"]).name
    known = estate.write("known.json", json.dumps(report))
    edited.write_text(with_edits(edited.read_text()))
    found = cognir.find_clones("src", evidence="structure", baseline=known)
    assert (found.groups, found.known) == ([], 1)


@pytest.mark.parametrize("text", ["", "[]", '{"groups": [{"members": [{}]}]}'])
def test_a_bad_baseline_is_named(estate, text):
    estate.write("known.json", text)
    result = estate.run("clones", estate.cobol("a.cbl"), "--baseline", "known.json")
    assert (result.exit_code, "this is not a baseline" in result.stderr) == (1, True)


def test_a_bad_file_does_not_stop_the_rest(estate):
    estate.cobol("a.cbl")
    estate.cobol("b.cbl")
    estate.write("c.c", "int f( {")
    estate.write("d.c", "")
    result = estate.run("clones", ".", "gone.c")
    assert result.exit_code == 1
    assert "1. exact 1.00" in result.stdout
    assert "gone.c" in result.stderr
    assert result.stderr.endswith("cognir: errors in 3 files; mend or --exclude each\n")


def test_routines_that_share_only_declarations_and_a_guard_are_no_copies(estate):
    guards = """struct queue *queue; int status; long count;
        if (!handle) return -1;
        queue = handle;"""
    estate.write(
        "queue.c",
        f"""struct queue {{ int size, *items; }};
        int size(void *handle) {{ {guards} count = queue->size; return count * 4; }}
        int first(void *handle) {{ {guards} status = queue->items[0]++; return -status; }}""",
    )
    assert cognir.find_clones("queue.c", evidence="structure").groups == []
