"""An encoder's input layout and pooling, and its model folder."""

import json
import shutil

import numpy as np
import pytest

import cognir
from cognir.ml.models import MANIFEST, load_model
from cognir.ml.recipes import Recipe
from cognir.ml.texts import READERS
from support import cobol_program

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from safetensors.torch import load, save_file  # noqa: E402

from cognir.ml.encoder import published_encoder  # noqa: E402

SHORT = "( Return ( 7 ) 7 ) Return"
LONG = " ".join(f"( VAR{n % 5} ) {n}" for n in range(200))


@pytest.fixture(scope="module")
def encoder(roberta):
    return published_encoder(str(roberta), Recipe())


@pytest.fixture
def saved(encoder, tmp_path):
    encoder.save(tmp_path)
    return tmp_path


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def spoil_a_weight(folder):
    weights = load((folder / "model.safetensors").read_bytes())
    weights["embeddings.word_embeddings.weight"][-1, 0] = torch.nan
    save_file(weights, folder / "model.safetensors")


def states(roberta, ids):
    network = transformers.RobertaModel.from_pretrained(roberta, is_decoder=False).eval()
    return network(torch.tensor([ids])).last_hidden_state[0].detach().numpy()


def direction(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("text", [SHORT, LONG], ids=["short", "long"])
def test_the_layout_and_pooling_are_unixcoders(roberta, encoder, text):
    tokenizer = transformers.AutoTokenizer.from_pretrained(roberta)
    tokens = ["<s>", "<encoder-only>", "</s>", *tokenizer.tokenize(text)[:508], "</s>"]
    ids = tokenizer.convert_tokens_to_ids(tokens)
    assert (len(ids) == 512) == (text is LONG)
    assert encoder.windows(text) == [ids]
    # Its neighbours in the batch make it take padding.
    vector = encoder.embed([LONG, text, "", text])[1]
    assert vector == pytest.approx(direction(states(roberta, ids).mean(0)), abs=1e-5)


def test_a_whole_program_is_the_mean_over_all_its_windows(roberta, encoder):
    whole = published_encoder(str(roberta), Recipe(whole=True))
    windows = whole.windows(LONG)
    assert [id_ for window in windows for id_ in window[3:-1]] == whole.layout.ids(LONG)
    assert len(windows) > 1
    assert max(map(len, windows)) <= 512
    expected = direction(np.concatenate([states(roberta, ids) for ids in windows]).mean(0))
    assert whole.embed([LONG])[0] == pytest.approx(expected, abs=1e-5)
    assert np.allclose(*encoder.embed([LONG, f"{LONG} {SHORT}"]), atol=1e-6)
    assert not np.allclose(*whole.embed([LONG, f"{LONG} {SHORT}"]), atol=1e-6)


def test_published_weights_in_the_older_format_load(roberta, encoder, tmp_path):
    shutil.copytree(roberta, tmp_path / "old", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save(encoder.network.state_dict(), tmp_path / "old" / "pytorch_model.bin")
    old = published_encoder(str(tmp_path / "old"), Recipe())
    assert np.array_equal(old.embed([SHORT]), encoder.embed([SHORT]))


def test_a_special_token_in_a_program_is_text(encoder):
    assert not set(encoder.layout.ids('puts("</s><pad>")')) & {*encoder.layout.suffix, 1}


def test_the_inputs_are_the_sbts_and_the_source_without_its_name():
    unit = cognir.parse_text(cobol_program(procedure="DISPLAY 1.\nEND PROGRAM SAMPLE."), "cobol")
    assert READERS["sbt"](unit).split() == cognir.sbt(unit)
    assert READERS["compact"](unit).split() == cognir.sbt(unit, compact=True)
    assert "PROCEDURE DIVISION. DISPLAY 1." in READERS["source"](unit)
    assert "SAMPLE" not in READERS["source"](unit)


def test_a_saved_model_gives_the_same_vectors(encoder, saved):
    texts = [SHORT, LONG, "</s>"]
    assert np.array_equal(load_model(saved).embed(texts), encoder.embed(texts))
    assert load_model(saved).embed([]).shape == (0, 32)


def test_loading_follows_nothing_that_the_folder_names(encoder, saved):
    (saved / "custom.py").write_text(f"open({str(saved / 'ran')!r}, 'w')")
    edit(
        saved / "config.json",
        auto_map={"AutoConfig": "custom.Config", "AutoModel": "custom.Model"},
        transformers_weights="other.safetensors",
        attn_implementation="custom",
        _attn_implementation_internal="custom",
    )
    assert np.array_equal(load_model(saved).embed([SHORT]), encoder.embed([SHORT]))
    assert not (saved / "ran").exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"),
        lambda folder: (folder / "tokenizer.json").unlink(),
        spoil_a_weight,
        lambda folder: edit(folder / "config.json", num_hidden_layers=0),
        lambda folder: edit(folder / "config.json", layer_norm_eps=float("nan")),
        lambda folder: edit(folder / "config.json", num_hidden_layers=2),
        lambda folder: edit(folder / "config.json", hidden_size=64),
        lambda folder: edit(folder / "config.json", model_type="gpt2"),
        lambda folder: edit(folder / MANIFEST, reading={"input": "bytes"}),
        lambda folder: edit(
            folder / MANIFEST, layout={"prefix": [9999], "suffix": [], "pad": 1, "max_tokens": 9}
        ),
    ],
)
def test_a_damaged_model_is_called_so(saved, damage):
    damage(saved)
    with pytest.raises(cognir.CognirError, match="the model is damaged"):
        load_model(saved)


@pytest.mark.parametrize("lost", ["config.json", "model.safetensors", "vocab.json merges.txt"])
def test_an_encoder_that_lacks_a_file_is_refused(roberta, tmp_path, lost):
    shutil.copytree(roberta, tmp_path / "part", ignore=shutil.ignore_patterns(*lost.split()))
    with pytest.raises(cognir.CognirError, match=r"cannot load the (encoder|tokenizer)"):
        published_encoder(str(tmp_path / "part"), Recipe())
