"""The job at the top of docs/training.md, and the small model that it trains."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.numpy import load_file, save_file

import cognir
from cognir.cli import main
from cognir.ml.bag import WEIGHTS
from cognir.ml.metrics import best_threshold
from cognir.ml.models import DEFAULT_MODEL, MANIFEST, load_model
from support import ROOT

ESTATE = ROOT / "examples" / "estate"


@pytest.fixture
def train(corpus, tmp_path):
    pytest.importorskip("torch")
    return lambda name, corpus=corpus, **changes: cognir.train(corpus, tmp_path / name, **changes)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(DEFAULT_MODEL, tmp_path / "copy")


def vectors(folder):
    model = load_model(folder)
    return model.embed([model.reader(cognir.parse(path)) for path in sorted(ESTATE.iterdir())])


def edit_manifest(folder, **changes):
    (folder / MANIFEST).write_text(
        json.dumps(json.loads((folder / MANIFEST).read_text()) | changes)
    )


def test_export_train_and_search_as_the_manual_shows(rows, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    for row in rows[:48]:
        file = Path("problems", f"p{row['index'] // 4}", f"{row['index']}.c")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(row["code"])
    shutil.copytree(ESTATE, "examples/estate")
    page = (ROOT / "docs" / "training.md").read_text("utf-8")
    lines = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines()
    done = [CliRunner().invoke(main, shlex.split(line, comments=True)[1:]) for line in lines]
    assert [each.exit_code for each in done] == [0] * 4
    trained, built_in = map(float, re.findall(r"\d+\.\d", done[1].stderr))
    assert trained > built_in
    assert "gcd.c" in done[3].stdout.splitlines()[1]


def test_the_default_starts_as_the_built_in_model_and_moves(train):
    built_in = vectors(DEFAULT_MODEL)
    assert vectors(train("still", steps=0)) == pytest.approx(built_in, abs=1e-3)
    assert vectors(train("moved", steps=5)) != pytest.approx(built_in, abs=1e-3)


@pytest.mark.parametrize("preset", ["default", "scratch"])
def test_cobol_rows_change_nothing(train, rows, corpus_of, preset):
    mixed, c = (
        train("a", preset=preset, steps=3),
        train("b", corpus_of(rows[:48]), preset=preset, steps=3),
    )
    for name in (MANIFEST, WEIGHTS):
        assert (mixed / name).read_bytes() == (c / name).read_bytes()
    assert json.loads((c / MANIFEST).read_text())["form"] == 1


def test_a_threshold_is_higher_where_clones_are_rarer():
    scores, clones = [0.9, 0.8, 0.7, 0.6], [True, False, True, False]
    assert (best_threshold(scores, clones), best_threshold(scores, clones, 100)) == (0.7, 0.9)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("scales", lambda scales: np.where(np.arange(len(scales)) == 99, np.nan, scales)),
        ("scales", lambda scales: scales[:-1]),
        ("shares", lambda shares: np.full_like(shares, 3e38)),
        ("shares", lambda shares: shares[:1]),
        ("vectors", lambda vectors: vectors[:, :0]),
        ("vectors", lambda vectors: vectors[0]),
        ("vocabulary", lambda keys: keys[::-1].copy()),
        ("vocabulary", lambda keys: keys.astype(np.float64)),
    ],
)
def test_weights_that_are_not_a_models_are_refused(copy, name, change):
    tensors = load_file(copy / WEIGHTS)
    save_file(tensors | {name: change(tensors[name])}, copy / WEIGHTS)
    with pytest.raises(cognir.CognirError, match="the model is damaged"):
        load_model(copy)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"threshold": float("nan")}, "damaged"),
        ({"threshold": "high"}, "damaged"),
        ({"form": 2}, "version 2 of the learner's form"),
    ],
)
def test_a_manifest_that_will_not_do_is_refused(copy, changes, cause):
    edit_manifest(copy, **changes)
    with pytest.raises(cognir.CognirError, match=cause):
        load_model(copy)


def test_no_link_is_followed_out_of_the_folder(copy, tmp_path):
    (tmp_path / "link").symlink_to(copy)
    assert load_model(tmp_path / "link").threshold == load_model().threshold
    (copy / WEIGHTS).symlink_to((copy / WEIGHTS).rename(tmp_path / WEIGHTS))
    with pytest.raises(cognir.CognirError, match="links out of the model's folder"):
        load_model(copy)
