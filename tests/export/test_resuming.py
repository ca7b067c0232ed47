"""An export that is stopped goes on, and gives what an unbroken one gives."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import cognir
from support import cobol_program

WORK = Path(".out.jsonl.resume")


def stop(_):
    raise KeyboardInterrupt


def interrupt(paths, **settings):
    """Export up to the first program that has a diagnostic."""
    with pytest.raises(KeyboardInterrupt):
        cognir.export(paths, "out.jsonl", report=stop, **settings)
    assert WORK.exists()
    assert not Path("out.jsonl").exists()


def resume(paths, **settings):
    """How many programs were not done again."""
    unbroken, said, said_again = io.BytesIO(), [], []
    expected = cognir.export(paths, unbroken, report=said.append, **settings)
    result = cognir.export(paths, "out.jsonl", report=said_again.append, **settings)
    assert Path("out.jsonl").read_bytes() == unbroken.getvalue()
    assert (result.as_dict(), said_again) == (expected.as_dict(), said)
    assert not list(Path().glob(".out*"))
    return result.resumed


ROWS = [{}, {"code": "int a = 1;"}, {}, {"code": "int f( {"}, {"code": "int b = 1;"}, {}]


def test_it_goes_on_and_remembers_its_duplicates_and_errors(corpus):
    interrupt(corpus(ROWS), deduplicate=True)
    assert resume("rows.jsonl", deduplicate=True, jobs=1) == 4


@pytest.mark.parametrize(
    "settings",
    [
        {"compact": True},
        {"graph": True},
        {"unit": "function"},
        {"token_map": {"printf": "SAY"}},
        {"defines": ["a=z"], "anonymise": False},
        {"defines": ["printf=puts"]},
    ],
)
def test_other_options_start_afresh(settings, corpus):
    interrupt(corpus(ROWS))
    assert resume("rows.jsonl", **settings) == 0


def test_another_window_starts_afresh(corpus, tokenizer):
    interrupt(corpus(ROWS), tokenizer=tokenizer)
    assert resume("rows.jsonl", tokenizer=tokenizer) == 4
    Path("out.jsonl").unlink()
    interrupt("rows.jsonl", tokenizer=tokenizer)
    assert resume("rows.jsonl", tokenizer=tokenizer, max_tokens=64) == 0


@pytest.mark.parametrize(
    ("rows", "kept"),
    [([{}, {"code": "int a = 2;"}, *ROWS[2:]], 1), ([{"label": 9}, *ROWS[1:]], 0), (ROWS[:2], 2)],
)
def test_work_holds_up_to_the_first_row_that_changed(rows, kept, corpus):
    interrupt(corpus(ROWS))
    assert resume(corpus(rows)) == kept


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("src/run.log", "a log beside the source", 3),
        ("src/b.cbl", cobol_program("01 N PIC 9.", "DISPLAY N."), 1),
        ("src/books/ITEM.cpy", "01 N PIC 9 VALUE 2.", 1),
        ("src/ITEM.cpy", "01 N PIC 9 VALUE 3.", 1),
        ("outside.h", "#define N 5", 0),
        (
            "compile_commands.json",
            '[{"directory": "src", "file": "a.c", "command": "cc -Dx=y,z=1,w"}]',
            0,
        ),
    ],
)
def test_work_on_files_holds_while_what_they_include_does(name, text, kept):
    Path("src/books").mkdir(parents=True)
    Path("outside.h").write_text("#define N 4")
    Path("src/a.c").write_text('#include <stdio.h>\n#include "../outside.h"\nint x = N;')
    Path("src/b.cbl").write_text(cobol_program("COPY ITEM.", "DISPLAY N."))
    Path("src/books/ITEM.cpy").write_text("01 N PIC 9 VALUE 1.")
    Path("src/c.c").write_text("int f( {")
    interrupt("src")
    Path(name).write_text(text)
    assert resume("src") == kept


@pytest.mark.parametrize(
    ("name", "moment"),
    [("out.jsonl.gz", "journal.Journal.add"), ("out.parquet", "export_rows.Rows.lines")],
)
def test_a_kill_in_either_pass_costs_no_row(name, moment, corpus):
    script = f"""
import itertools, os, cognir
from cognir import export_rows
from cognir.corpus import journal
journal._SECONDS_BETWEEN_COMMITS = 0
calls, real = itertools.count(), {moment}
{moment} = lambda *given: real(*given) if next(calls) < 150 else os._exit(9)
cognir.export("rows.jsonl", "{name}", jobs=2)
"""
    cognir.export(corpus(300, padding=900), f"unbroken-{name}", jobs=1)
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert not Path(name).exists()
    assert cognir.export("rows.jsonl", name, jobs=1).resumed >= 150
    assert Path(name).read_bytes() == Path(f"unbroken-{name}").read_bytes()
    assert set(map(os.fspath, Path().iterdir())) == {"rows.jsonl", name, f"unbroken-{name}"}


def test_two_runs_do_not_share_an_output(corpus):
    def start_another(_):
        with pytest.raises(cognir.CognirError, match="another run"):
            cognir.export("rows.jsonl", "out.jsonl")

    assert cognir.export(corpus(ROWS), "out.jsonl", report=start_another).rows == 5


@pytest.mark.parametrize("spoilt", [b"SQLite format", b"rows.jsonl[1]"])
def test_damaged_work_is_not_used(spoilt, corpus):
    interrupt(corpus(ROWS))
    WORK.write_bytes(WORK.read_bytes().replace(spoilt, b"?" * len(spoilt)))
    with pytest.raises(cognir.CognirError, match="damaged"):
        cognir.export("rows.jsonl", "out.jsonl")
    assert resume("rows.jsonl") == 0
