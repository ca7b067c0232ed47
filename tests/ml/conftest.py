"""A labelled corpus of our own, and a RoBERTa with UniXcoder's tokens that trains in a moment."""

import json
import subprocess
import sys
from itertools import product

import pytest

from support import cobol_program

FORMULAS = [f"a {first} b {second} {k}" for first, second, k in product("+-*", "+*", (7, 42))]
STYLES = [
    'int main() {{ int a, b; scanf("%d %d", &a, &b); printf("%d\\n", {0}); }}',
    'int main() {{ int a, b, c; scanf("%d", &a); scanf("%d", &b); c = {0}; printf("%d", c); }}',
    "int f(int a, int b) {{ return {0}; }}\n"
    'int main() {{ int x, y; scanf("%d%d", &x, &y); printf("%d", f(x, y)); return 0; }}',
    'int main() {{ int a, b, n, i; scanf("%d", &n); for (i = 0; i < n; i++) {{'
    ' scanf("%d%d", &a, &b); if (a < 0 || b < 0) break; printf("%d\\n", {0}); }}'
    ' if (i < n) printf("stopped at %d of %d", i + 1, n); else puts("done"); }}',
]


def cobol(formula, target):
    data = "01 A PIC S9(4).\n01 B PIC S9(4).\n01 C PIC S9(4).\n"
    return cobol_program(data, f"ACCEPT A ACCEPT B COMPUTE {target} = {formula} DISPLAY {target}.")


@pytest.fixture(scope="session")
def rows():
    """Four C programs for each of twelve problems, and three COBOL programs for the first two."""
    programs = [(f, "c", style.format(f)) for f in FORMULAS for style in STYLES]
    programs += [(f, "cobol", cobol(f, target)) for f in FORMULAS[:2] for target in "ABC"]
    return [
        {"index": index, "label": label, "language": language, "code": code}
        for index, (label, language, code) in enumerate(programs)
    ]


@pytest.fixture(scope="session")
def corpus_of(tmp_path_factory):
    def write(rows):
        path = tmp_path_factory.mktemp("corpus") / "corpus.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture(scope="session")
def corpus(rows, corpus_of):
    return corpus_of(rows)


@pytest.fixture(scope="session")
def command():
    def run(*arguments, status=0, without=()):
        script = (
            f"import sys; sys.modules.update(dict.fromkeys({without!r}));"
            " from cognir.cli import main; main()"
        )
        line = [sys.executable, "-c", script, *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def roberta(rows, tmp_path_factory):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    from tokenizers import ByteLevelBPETokenizer

    import cognir

    texts = [" ".join(cognir.sbt(cognir.parse_text(r["code"], r["language"]))) for r in rows]
    pieces = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "<encoder-only>"]
    pieces.train_from_iterator(texts, 400, special_tokens=special, show_progress=False)
    folder = tmp_path_factory.mktemp("roberta")
    pieces.save_model(str(folder))
    config = transformers.RobertaConfig(
        vocab_size=pieces.get_vocab_size(),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=514,
        is_decoder=True,
    )
    torch.manual_seed(0)
    transformers.RobertaModel(config).save_pretrained(folder)
    return folder
