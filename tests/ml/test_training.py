"""Training each preset, stopping and resuming, and the table of results."""

import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import cognir
from cognir.cli.learning import results
from cognir.ml.models import MANIFEST, load_model

torch = pytest.importorskip("torch")
pytest.importorskip("accelerate")

from cognir.ml.objectives import InBatch, Siamese  # noqa: E402
from cognir.ml.training import judge_pairs  # noqa: E402


@pytest.fixture
def train(corpus, roberta, tmp_path):
    def train(name="model", corpus=corpus, preset="sbt", **changes):
        encoder = None if preset == "vanilla" else roberta
        settings = {"encoder": encoder, "steps": 4, "validate_every": 2, "batch_size": 2}
        settings |= {"max_tokens": 64, "learning_rate": 1e-3} | changes
        return cognir.train(corpus, tmp_path / name, preset=preset, **settings)

    return train


def record(folder):
    return json.loads((folder / MANIFEST).read_text())["training"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def stop_at(step):
    def tell(line):
        if line.startswith(f"step {step}:"):
            raise KeyboardInterrupt

    return tell


def score(corpus, model):
    return cognir.evaluate(corpus, evidence=["learned"], model=model).map_at_r


@pytest.mark.parametrize("preset", ["source", "sbt", "sbt-512", "vanilla", "contrastive"])
def test_each_preset_gives_a_model_that_embeds_cobol(train, rows, preset):
    folder = train(preset=preset, max_tokens=200, precision="bf16")
    model = load_model(folder)
    units = [cognir.parse_text(row["code"], row["language"]) for row in rows[-2:]]
    vectors = model.embed([model.reader(unit) for unit in units])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1], abs=1e-5)
    assert (record(folder)["programs"] < 40) == (preset == "sbt-512")
    stages = [entry["stage"] for entry in record(folder)["history"]]
    assert stages.count("auto-encoder") == (2 if preset == "vanilla" else 0)
    assert [path.name for path in folder.parent.iterdir()] == ["model"]


def test_an_encoder_alone_chooses_the_contrastive_preset(train):
    assert record(train(preset=None))["recipe"]["loss"] == "in-batch"


def test_a_model_is_trained_further_with_its_own_tokens(train):
    first = train("first", preset="vanilla", steps=1)
    assert contents(train(encoder=first))["tokenizer.json"] == contents(first)["tokenizer.json"]


@pytest.mark.parametrize("loss", ["pairs", "in-batch", "siamese"])
def test_each_loss_learns_to_rank_clones(train, rows, corpus_of, loss):
    # Two styles of each problem. Untrained, a model finds the same style and not the clone.
    c = corpus_of(rows[0:48:4] + rows[1:48:4])
    settings = {"input": "compact", "max_tokens": 128, "dropout": 0}
    assert score(c, train("before", corpus=c, steps=0, **settings)) < 20
    settings |= {"steps": 100, "validate_every": 100, "batch_size": 8, "learning_rate": 3e-3}
    assert score(c, train("after", corpus=c, loss=loss, **settings)) > 60


def test_the_losses_have_their_values():
    first, second, clones = torch.eye(2), torch.eye(2)[[0, 0]], torch.tensor([False, True])
    assert Siamese(None).loss(first, second, clones) == pytest.approx((1 + 2) / 2, abs=1e-4)
    assert InBatch(None).loss(first, first, clones) == pytest.approx(0, abs=1e-6)
    alike = second
    assert InBatch(None).loss(alike, alike, clones) == pytest.approx(math.log(3), abs=1e-4)


def test_f1_weighs_clones_and_others_alike():
    apart = np.eye(3, dtype=np.float32)[[0, 0, 1, 1, 2, 2]]
    assert judge_pairs(apart, list("aabbcc")) == (100, 1)
    assert judge_pairs(apart[[0] * 6], list("aabbcc"))[0] == pytest.approx(200 / 3)


def test_the_weights_with_the_best_f1_are_kept(train, monkeypatch):
    scores, seen = iter([60, 90, 70]), []

    def judge(vectors, labels):
        seen.append(vectors)
        return next(scores, 0), len(seen) / 10

    monkeypatch.setattr("cognir.ml.training.judge_pairs", judge)
    folder = train(steps=6)
    assert (record(folder)["validation_f1"], load_model(folder).threshold) == (90, 0.2)
    train("again", encoder=folder, steps=0)
    assert np.allclose(seen[3], seen[1], atol=1e-6)
    assert not np.allclose(seen[3], seen[2], atol=1e-6)


def test_cobol_rows_change_nothing(train, rows, corpus_of):
    lines = []
    assert contents(train(tell=lines.append)) == contents(train("c", corpus_of(rows[:48])))
    assert "programs left out: 6 in COBOL" in lines
    with pytest.raises(cognir.CognirError, match="from C alone"):
        train(corpus=corpus_of(rows[48:]))


@pytest.mark.parametrize(("preset", "step"), [("sbt", 4), ("vanilla", 6), ("vanilla", 8)])
def test_a_stopped_training_resumes_to_the_same_model(train, tmp_path, preset, step):
    with pytest.raises(KeyboardInterrupt):
        train(preset=preset, tell=stop_at(step))
    assert not (tmp_path / "model").exists()
    lines = []
    resumed = train(preset=preset, tell=lines.append)
    assert f"resuming after step {step - 2}" in lines
    assert contents(resumed) == contents(train("unbroken", preset=preset))


def test_another_trainings_checkpoint_is_dropped_only_when_asked(train):
    with pytest.raises(KeyboardInterrupt):
        train(tell=stop_at(4))
    with pytest.raises(cognir.CognirError, match="--restart"):
        train(seed=1)
    assert record(train(seed=1, restart=True))["recipe"]["seed"] == 1


def test_only_a_model_is_replaced(train, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "config.json").write_text("mine")
    with pytest.raises(cognir.CognirError, match="this is not a model"):
        train("work")
    assert contents(tmp_path / "work") == {"config.json": b"mine"}
    train(steps=0)
    assert record(train())["steps"] == 4
    with pytest.raises(cognir.CognirError, match="holds an input"):
        train(encoder=tmp_path / "model")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"preset": "best"}, "is not one of"),
        ({"preset": "default"}, "takes no --batch-size"),
        ({"preset": "vanilla", "encoder": "name"}, "takes no --encoder"),
        ({"batch_size": 1}, "--batch-size must be at least 2"),
        ({"only_short": True, "max_tokens": 8}, "within 8 tokens"),
        ({"learning_rate": 1e30}, "try a lower --learning-rate"),
    ],
)
def test_a_training_that_cannot_be_done_says_why(train, changes, message):
    with pytest.raises(cognir.CognirError, match=message):
        train(**changes)


def test_two_processes_train_one_model(corpus, roberta, tmp_path):
    launcher = ["torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    line = [sys.executable, "-m", *launcher, "--nproc-per-node=2", "-m", "cognir", "train", corpus]
    line += ["-o", tmp_path / "model", "--encoder", roberta, "--epochs=1", "--batch-size=4"]
    line += ["--preset=sbt"]
    on_cpu = os.environ | {"ACCELERATE_USE_CPU": "true"}
    done = subprocess.run(line, env=on_cpu, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("validation F1") == 1
    assert record(tmp_path / "model")["steps"] == 40 / (2 * 4)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_split_train_and_results(train, corpus, roberta, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cognir.split(corpus, "sets", test=0.25, max_tokens=8, tokenizer=roberta)
    assert record(train(corpus="sets"))["problems"] == 7
    cobol, c = "sets/test-cobol.jsonl", "sets/test.jsonl"
    line = ["sets", "--cross", cobol, c, "--model", "model", "--untuned", str(roberta)]
    done = CliRunner().invoke(results, line, catch_exceptions=False)
    table = [[cell.strip() for cell in row.split("|")[1:-1]] for row in done.stdout.splitlines()]
    heading, _, chance, untuned, model = table
    assert heading[1:] == ["sets/test", "sets/test-cobol", "sets/test-cobol in sets/test"]
    # With 2 clones among 5 others: (2/5 + (2/5 * (1 + 1/4)) / 2) / 2.
    assert (chance[0], chance[2]) == ("random", "32.50")
    assert model[2].startswith(f"{score(cobol, 'model'):.2f} (")
    assert untuned[2].startswith(
        f"{score(cobol, train(preset='untuned', steps=0, max_tokens=512)):.2f} ("
    )
