import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import cognir
from cognir.ml.models import DEFAULT_MODEL, MANIFEST
from support import ROOT


def update(**settings):
    done = cognir.build_index("src", "index.db", **{"evidence": "structure", "jobs": 1} | settings)
    return done.indexed, done.unchanged, done.removed


def nearest(file, name, **settings):
    found = next(f for f in cognir.search(file, "index.db", **settings) if f.name == name)
    return [(Path(match.path).name, match.name, match.kind) for match in found.matches]


@pytest.fixture
def filled(estate):
    estate.cobol("src/a.cbl")
    estate.write("src/sum.c", estate.checksum)
    estate.write("query.c", estate.renamed(estate.checksum))
    assert update() == (2, 0, 0)
    return estate


def test_a_copy_comes_first_and_a_fragment_never_finds_itself(filled):
    assert nearest("query.c", "adler")[0] == ("sum.c", "checksum", "renamed")
    assert nearest(filled.cobol("b.cbl"), "REPAY")[0] == ("a.cbl", "REPAY", "exact")
    assert "sum.c" not in [match[0] for match in nearest("src/sum.c", "checksum")]


def test_a_port_is_found_by_all_the_evidence(estate):
    assert estate.run("index", ROOT / "examples/estate", "-o", "index.db").exit_code == 0
    result = estate.run(
        "search", ROOT / "examples/estate/gcd.c", "--index", "index.db", "--format", "json"
    )
    best = json.loads(result.stdout)["fragments"][0]["matches"][0]
    assert (best["name"], best["kind"]) == ("DIVISOR", "semantic")


def test_only_what_changed_is_read_and_what_is_gone_leaves(filled):
    Path("src/sum.c").touch()
    assert update() == (0, 2, 0)
    filled.write("src/sum.c", filled.checksum.replace("checksum", "total"))
    assert update() == (1, 1, 0)
    assert nearest("query.c", "adler")[0][1] == "total"
    Path("src/sum.c").unlink()
    assert update() == (0, 1, 1)
    assert "sum.c" not in [match[0] for match in nearest("query.c", "adler")]


@pytest.mark.parametrize(
    ("program", "text", "member"),
    [
        ("p.cbl", "PROGRAM-ID. P.\nPROCEDURE DIVISION.\nCOPY PART.\n", "part.cpy"),
        ("p.c", '#include "part.h"\n', "part.h"),
        ("p.c", '#define PART "part.h"\n#include PART\n', "part.h"),
    ],
)
def test_an_included_file_that_appears_changes_is_shadowed_or_goes(filled, program, text, member):
    filled.write(f"src/app/{program}", text)
    assert update() == (1, 2, 0)
    for place, contents in [("far/away", "\n"), ("far/away", "\n\n"), ("app", "\n\n")]:
        included = filled.write(f"src/{place}/{member}", contents)
        assert (update(), update()) == ((1, 2, 0), (0, 3, 0))
    included.unlink()
    assert update() == (1, 2, 0)


def test_a_header_that_is_included_by_a_shared_header_counts(filled):
    for name in ("one", "two"):
        filled.write(f"src/{name}.c", '#include "outer.h"\nint n;\n')
    filled.write("src/outer.h", '#include "inner.h"\nint outer;\n')
    for text in ("int a;", "int b;"):
        filled.write("src/inner.h", text)
        assert (update(), update()) == ((2, 2, 0), (0, 4, 0))


def test_a_routine_in_a_header_is_kept_once(filled):
    filled.write("src/sum.h", f"static {filled.checksum}")
    for name in ("sum", "other"):
        filled.write(f"src/{name}.c", '#include "sum.h"\n')
    update()
    assert [match for match in nearest("query.c", "adler") if match[2]] == [
        ("sum.h", "checksum", "renamed")
    ]


def test_other_settings_fill_it_afresh(filled):
    assert (update(defines=["X"]), update(defines=["X"])) == ((2, 0, 0), (0, 2, 0))


def test_errors_are_told_on_every_run(filled):
    filled.write("src/bad.c", "int f( {")
    first, second = (
        filled.run("index", "src", "-o", "index.db", "--evidence", "structure") for _ in range(2)
    )
    assert (first.exit_code, second.exit_code) == (1, 1)
    assert first.stderr.splitlines()[:-1] == second.stderr.splitlines()[:-1] != []


def test_rows_of_a_corpus(estate):
    def write(*codes):
        rows = [{"index": n, "language": "c", "code": code} for n, code in enumerate(codes)]
        estate.write("rows.jsonl", "\n".join(map(json.dumps, rows)))
        return cognir.build_index("rows.jsonl", "index.db", evidence="structure")

    assert write(estate.checksum, "int a;", "int b;").indexed == 3
    done = write(estate.checksum, "int c;")
    assert (done.indexed, done.unchanged, done.removed, done.fragments) == (1, 1, 1, 1)


def test_a_killed_run_leaves_the_last_good_index(filled):
    before = Path("index.db").read_bytes()
    filled.write("src/sum.c", "int other;")
    dying = (
        "import os, cognir, cognir.clones.store as s; drop = s.Store.drop_the_rest\n"
        "s.Store.drop_the_rest = lambda it: (drop(it), it._connection.commit(), os._exit(9))\n"
        "cognir.build_index('src', 'index.db', evidence='structure')"
    )
    assert subprocess.run([sys.executable, "-c", dying]).returncode == 9
    assert Path("index.db").read_bytes() == before
    assert update() == (1, 1, 0)
    assert list(Path().glob(".*")) == []


def test_a_mistyped_path_changes_nothing(filled):
    assert filled.run("index", "scr", "-o", "index.db").exit_code == 1
    assert update() == (0, 2, 0)


def test_a_folder_that_has_become_empty_changes_nothing(filled):
    shutil.rmtree("src")
    Path("src").mkdir()
    with pytest.raises(cognir.CognirError, match="holds no program"):
        update()
    assert nearest("query.c", "adler")[0] == ("sum.c", "checksum", "renamed")


def test_a_file_that_is_no_index_is_neither_overwritten_nor_searched(filled):
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("CREATE TABLE accounts (id)")
    for file in (Path("other.db"), filled.write("notes.txt", "keep")):
        before = file.read_bytes()
        for command in (["index", "src", "-o", file], ["search", "query.c", "--index", file]):
            result = filled.run(*command)
            assert (result.exit_code, "is not a cognir index" in result.stderr) == (1, True)
        assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("PRAGMA user_version = 99", "format version 99"),
        ("DROP TABLE fragments", "damaged"),
        ("UPDATE fragments SET steps = x'00'", "damaged"),
        ("UPDATE sketches SET structure = x'00'", "damaged"),
        ("UPDATE fragments SET place = replace(place, 'sum.c', 'sun.c')", "checksum"),
        ("UPDATE fragments SET feature_counts = zeroblob(length(feature_counts))", "checksum"),
        ("DELETE FROM settings", "damaged"),
        ("UPDATE settings SET json = '{\"evidence\": 3}'", "damaged"),
    ],
)
def test_an_index_that_cannot_be_used_says_why(filled, damage, message):
    with closing(sqlite3.connect("index.db")) as database:
        database.executescript(damage)
    with pytest.raises(cognir.CognirError, match=message):
        cognir.search("query.c", "index.db")


def test_it_knows_its_model(filled):
    manifest = Path(shutil.copytree(DEFAULT_MODEL, "model"), MANIFEST)
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"threshold": 0.3}))
    update(evidence="learned", model="model")
    assert nearest("query.c", "adler", model="model")[0][:2] == ("sum.c", "checksum")
    with pytest.raises(cognir.CognirError, match=r"another model filled .* give --model .*model,"):
        nearest("query.c", "adler")
    with pytest.raises(cognir.CognirError, match="holds only this evidence: learned"):
        nearest("query.c", "adler", evidence="behaviour")
    assert update(evidence="learned") == (2, 0, 0)
