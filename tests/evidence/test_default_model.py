"""The model that ships in the package."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import cognir
from cognir.ml.models import DEFAULT_MODEL, MANIFEST, load_model
from support import ROOT

EXAMPLES = sorted((ROOT / "examples" / "estate").iterdir())


def test_it_is_small_and_needs_no_torch():
    assert sum(path.stat().st_size for path in DEFAULT_MODEL.iterdir()) < 10_000_000
    script = "import cognir, sys; cognir.rank('examples/estate'); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "False\n"


def test_it_loads_from_a_package_that_is_made_of_links(tmp_path, monkeypatch):
    for file in DEFAULT_MODEL.iterdir():
        (tmp_path / file.name).symlink_to(file)
    monkeypatch.setattr("cognir.ml.models.DEFAULT_MODEL", tmp_path)
    assert (
        load_model(tmp_path).threshold == json.loads((tmp_path / MANIFEST).read_text())["threshold"]
    )


def test_the_features_are_still_those_that_stored_models_were_trained_on():
    """If this fails, features have changed: that needs a new format version, and a new model."""
    model = load_model()
    vectors = model.embed([model.reader(cognir.parse(path)) for path in EXAMPLES])
    stored = json.loads((ROOT / "tests" / "stored" / "cosines.json").read_text())
    assert vectors @ vectors.T == pytest.approx(np.array(stored), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("weights.safetensors", b"junk", "damaged"),
        (MANIFEST, b"{", "damaged"),
        (MANIFEST, b'{"version": 9, "kind": "bag"}', "version 9"),
    ],
)
def test_a_damaged_model_is_refused(name, content, cause, tmp_path):
    shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    (tmp_path / "model" / name).write_bytes(content)
    with pytest.raises(cognir.CognirError, match=cause):
        cognir.rank(EXAMPLES, model=tmp_path / "model")


def test_training_gives_a_model_that_numpy_runs_as_torch_does(tmp_path):
    pytest.importorskip("torch")
    from cognir.ml import bag, bag_training

    bags = [bag.read(cognir.parse(path)) for path in EXAMPLES]
    recipe = bag_training.Recipe(width=64, hidden=8, spare_rows=16, least_problems=2, dropout=0)
    vocabulary, rarity = bag_training._vocabulary([[each] for each in bags], recipe)
    network = bag_training._Network(rarity, recipe)
    network.layers["outer"].data.normal_()
    by_torch = network(bag.make_batch(bags, vocabulary, recipe.spare_rows)).detach().numpy()
    by_numpy = bag.BagModel(network.tensors() | {"vocabulary": vocabulary}, 0).embed(bags)
    assert by_numpy == pytest.approx(by_torch, abs=0.02)
