"""Dividing a corpus into the paper's sets, and the folder that they go to."""

import json
from collections import Counter

import pytest

import cognir
from cognir.folders import FolderKind

NO_EXTRA = ("torch", "transformers", "tokenizers", "accelerate")


def read(folder, name):
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()]


def labels(folder, name):
    return Counter(row["label"] for row in read(folder, name))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def sets(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    cognir.split(corpus, folder, test=0.25, r=2, max_tokens=170)
    return folder


def test_no_problem_is_in_two_sets(sets):
    train, validation, test = (set(labels(sets, n)) for n in ("train", "validation", "test"))
    assert (len(train), len(validation), len(test)) == (7, 2, 3)
    assert len(train | validation | test) == 12


def test_cobol_and_its_problems_are_only_tested_on(sets):
    assert set(labels(sets, "test-cobol")) < set(labels(sets, "test"))
    for name in ("train", "validation", "test"):
        assert {row["language"] for row in read(sets, name)} == {"c"}


def test_a_test_set_has_r_plus_one_programs_a_problem(sets):
    for name, size in {"test": 3, "test-cobol": 3, "test-cobol-short": 2}.items():
        assert set(labels(sets, name).values()) == {size}


def test_a_short_set_has_just_the_programs_that_fit(sets):
    train = read(sets, "train")
    fitting = [r for r in train if len(cognir.sbt(cognir.parse_text(r["code"], "c"))) <= 170]
    assert 0 < len(fitting) < len(train)
    assert read(sets, "train-short") == fitting


def test_half_of_the_pairs_are_clones_and_say_so(sets):
    problems = {row["index"]: row["label"] for row in read(sets, "train")}
    assert labels(sets, "train-pairs") == {0: 14, 1: 14}
    for pair in read(sets, "train-pairs"):
        assert pair["first"] != pair["second"]
        assert pair["label"] == (problems[pair["first"]] == problems[pair["second"]])


def test_the_seed_decides_and_torch_is_not_needed(corpus, sets, command, tmp_path):
    options = ["--test", 0.25, "-r", 2, "--max-tokens", 170]
    done = command("split", corpus, "-o", tmp_path, *options, without=NO_EXTRA)
    assert "test: problems 3, programs 9, r 2" in done.stderr
    assert contents(tmp_path) == contents(sets)
    cognir.split(corpus, tmp_path, test=0.25, r=2, seed=1)
    assert labels(tmp_path, "train") != labels(sets, "train")


def test_train_names_the_extra_that_it_needs(corpus, command, tmp_path):
    done = command("train", corpus, "-o", tmp_path / "model", status=1, without=NO_EXTRA)
    assert "`ml` extra" in done.stderr


def test_codenet_is_read_with_the_papers_filters(rows, tmp_path):
    problems = {
        "p00001": ("<p>Add.</p>", "Accepted", "Accepted", "Wrong Answer"),
        "p00002": (" \n", "Accepted", "Accepted"),
        "p00003": (None, "Accepted", "Accepted"),
        "p00004": ("<p>Hard.</p>", "Wrong Answer", "Runtime Error"),
        "p00005": ("<p>Rare.</p>", "Accepted", "Wrong Answer"),
    }
    files = {}
    for problem, (page, *verdicts) in problems.items():
        table = "".join(f"s{n},{problem},C,{verdict}\n" for n, verdict in enumerate(verdicts))
        files[f"metadata/{problem}.csv"] = "submission_id,problem_id,language,status\n" + table
        files |= {f"data/{problem}/C/s{n}.c": rows[n]["code"] for n in range(len(verdicts))}
        if page:
            files[f"problem_descriptions/{problem}.html"] = page
    for name, text in files.items():
        (tmp_path / "net" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "net" / name).write_text(text)
    done = cognir.split(tmp_path / "net", tmp_path / "sets", validation=0, test=1)
    assert {row["index"] for row in read(tmp_path / "sets", "test")} == {"p00001/s0", "p00001/s1"}
    assert done.left_out == {"with no clone": 1}


def test_what_is_left_out_is_counted(rows, corpus_of, tmp_path):
    odd = [rows[0] | {"index": "a", "code": "int ("}, rows[0] | {"index": "b", "label": None}]
    done = cognir.split(corpus_of(rows + odd), tmp_path)
    assert done.left_out == {"with errors": 1, "with no label": 1}


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda rows: rows[:12], {}, "fewer than 2 are left to train on"),
        (lambda rows: rows + rows[:1], {}, "2 programs have the index `0`"),
        (lambda rows: [row | {"label": None} for row in rows], {}, "no program with a `label`"),
        (lambda rows: rows[:48], {"validation": 0, "test": 1, "r": 4}, "no problem has 5 programs"),
        (list, {"validation": 0.6, "test": 0.6}, "together at most 1"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(rows, corpus_of, tmp_path, change, settings, message):
    with pytest.raises(cognir.CognirError, match=message):
        cognir.split(corpus_of(change(rows)), tmp_path / "sets", **settings)
    assert list(tmp_path.iterdir()) == []


def test_a_new_split_replaces_the_old_sets_and_nothing_else(corpus, tmp_path):
    cognir.split(corpus, tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    cognir.split(corpus, tmp_path, validation=0)
    assert not (tmp_path / "validation.jsonl").exists()
    assert (tmp_path / "notes.txt").read_text() == "mine"
    with pytest.raises(cognir.CognirError, match="holds an input"):
        cognir.split(tmp_path / "train.jsonl", tmp_path)


def test_the_working_folder_is_not_taken_from_under_its_user(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(cognir.CognirError, match="the working folder"):
        cognir.split(corpus, ".")


def test_a_folder_that_fails_midway_leaves_the_old_one(tmp_path):
    kind = FolderKind("thing", "marker", ())
    with kind.writing(tmp_path / "out") as folder:
        (folder / "marker").write_text("old")
    with pytest.raises(KeyboardInterrupt), kind.writing(tmp_path / "out") as folder:
        (folder / "marker").write_text("new")
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert contents(tmp_path / "out") == {"marker": b"old"}
