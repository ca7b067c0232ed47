"""A fault gets one line, and what was there stays as it was."""

import gzip
import io
import shutil

import pytest
from click.testing import CliRunner

import cognir
from cognir.cli import main
from cognir.ml.models import DEFAULT_MODEL


@pytest.fixture
def refused(corpus, tmp_path, monkeypatch):
    """Runs a command among a corpus, a split, a model and an export, and gives its one line."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(corpus, "rows.jsonl")
    shutil.copytree(DEFAULT_MODEL, "model")
    cognir.split(corpus, "sets")
    (tmp_path / "out.jsonl").write_text("old")

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("[!.]*") if path.is_file()}

    def run(line):
        before = files()
        done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert (done.exit_code, files()) == (1, before)
        (said,) = done.stderr.splitlines()
        return said

    return run


def without_code(corpus):
    cognir.export(corpus, rows := io.BytesIO())
    return rows.getvalue()


@pytest.mark.parametrize(
    "line",
    ["export {} -o out.jsonl", "split {} -o sets", "train {} -o model", "results {} --model model"],
)
@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("bad.jsonl", lambda corpus: corpus.read_bytes()[:-20], "in the middle of a row"),
        ("bad.jsonl.gz", lambda corpus: gzip.compress(corpus.read_bytes())[:-20], "cannot read"),
        ("bad.jsonl", lambda _: b"junk\n" * 99, "none of its 99 rows"),
        ("bad.jsonl", without_code, "with --code"),
        ("bad.parquet", lambda _: b"PAR1 junk", "cannot read"),
    ],
)
def test_a_damaged_corpus_replaces_nothing(refused, corpus, tmp_path, line, name, make, cause):
    if line.startswith("train"):
        pytest.importorskip("torch")
    (tmp_path / name).write_bytes(make(corpus))
    assert cause in refused(line.format(name))


@pytest.mark.parametrize(
    "line",
    [
        "train sets -o sets",
        "train rows.jsonl -o .",
        "split sets/train.jsonl -o sets",
        "results sets --model model -o sets/test.jsonl",
        "results sets --model model -o model/weights.safetensors",
        "results --cross rows.jsonl sets/test.jsonl --model model -o rows.jsonl",
        "export rows.jsonl --tokenizer model -o model/cognir-model.json",
    ],
)
def test_no_input_is_overwritten(refused, line):
    assert "an input" in refused(line)
