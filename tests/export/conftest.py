"""Corpora and a tokenizer of our own, in the folder that each test runs in."""

import json
from pathlib import Path

import pytest

import cognir


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus():
    """Writes rows, which are all different C programs unless they say otherwise."""

    def write(rows, padding=0):
        rows = [{}] * rows if isinstance(rows, int) else rows
        with Path("rows.jsonl").open("w") as file:
            for n, row in enumerate(rows):
                code = f'int main() {{ int a = {n}; printf("%d", a * a); }}' + " " * padding
                usual = {"index": n, "label": n % 7, "language": "c", "code": code}
                print(json.dumps(usual | row), file=file)
        return "rows.jsonl"

    return write


@pytest.fixture
def exported():
    """The rows of an export."""

    def export(paths, **settings):
        cognir.export(paths, "rows-out.jsonl", **settings)
        return [json.loads(line) for line in Path("rows-out.jsonl").read_text().splitlines()]

    return export


@pytest.fixture(scope="session")
def tokenizer(tmp_path_factory):
    """The folder of a tokenizer with UniXcoder's special tokens, and one id for each byte."""
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    special = ["<s>", "<pad>", "</s>", "<unk>", "<encoder-only>"]
    words = special + sorted(pre_tokenizers.ByteLevel.alphabet())
    made = Tokenizer(models.BPE({word: id_ for id_, word in enumerate(words)}, []))
    made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    made.decoder = decoders.ByteLevel()
    made.add_special_tokens(special)
    folder = tmp_path_factory.mktemp("tokenizer")
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=made, cls_token="<s>", sep_token="</s>", pad_token="<pad>"
    ).save_pretrained(folder)
    return folder
