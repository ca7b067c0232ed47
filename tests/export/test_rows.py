"""What an export's rows hold, and that `datasets` loads them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import cognir
from support import ROOT, cobol_program, data_set

ESTATE = ROOT / "examples" / "estate"
PARAGRAPHS = cobol_program(
    "01 N PIC 9.",
    "ACCEPT N.\nONE SECTION.\nFIRST-STEP.\nPERFORM TWICE\nDISPLAY N\nSTOP RUN.\n"
    "TWICE.\nMULTIPLY 2 BY N.\nDONE.\nEXIT.",
)


def loaded(name):
    datasets = pytest.importorskip("datasets")
    read = datasets.Dataset.from_parquet if "parquet" in name else datasets.Dataset.from_json
    return read(name, cache_dir="cache")


def test_a_plain_row(corpus, exported):
    (row,) = exported(corpus([{"index": "a", "label": None, "code": "int x = 1;"}]))
    tokens = cognir.sbt(cognir.parse_text("int x = 1;", "c"))
    plain = {"index": "a", "label": None, "language": "c", "sbt": tokens}
    assert row == plain
    assert exported("rows.jsonl", code=True) == [plain | {"code": "int x = 1;"}]


def test_a_files_label_is_the_subfolder_that_it_is_under(exported):
    for name in ("a.c", "gcd/b.c", "gcd/old/c.c"):
        Path("src", name).parent.mkdir(parents=True, exist_ok=True)
        Path("src", name).write_text("int x = 1;")
    assert [row["label"] for row in exported("src")] == [None, "gcd", "gcd"]
    assert [row["label"] for row in exported(".")] == ["src"] * 3


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.parquet"])
def test_an_export_is_a_corpus(name, exported):
    Path("latin.c").write_bytes(b"int x = 1; /* caf\xe9 */")
    cognir.export([ESTATE, "latin.c"], name, compact=True, code=True)
    assert exported(name) == exported([ESTATE, "latin.c"])
    assert loaded(name)["code"][-1] == "int x = 1; /* caf? */"


def test_a_row_for_each_function_and_paragraph(corpus, exported):
    c = 'int n;\nvoid twice() { n *= 2; }\nvoid first() {\ntwice(); printf("%d", n); exit(0); }'
    path = corpus([{"code": PARAGRAPHS, "language": "cobol"}, {"code": c}])
    rows = exported(path, unit="function")
    assert [(r["index"], r["name"], r["kind"], r["start_line"], r["end_line"]) for r in rows] == [
        (0, "SAMPLE", "function", 1, 16),
        (0, "FIRST-STEP", "paragraph", 9, 12),
        (0, "TWICE", "paragraph", 13, 14),
        (1, "twice", "function", 2, 2),
        (1, "first", "function", 3, 4),
    ]
    assert "DISPLAY" not in rows[0]["sbt"]
    assert (rows[1]["sbt"], rows[2]["sbt"]) == (rows[4]["sbt"], rows[3]["sbt"])
    assert "Perform" in exported(path, unit="function", exact=True)[1]["sbt"]


def edges(row, wanted):
    """As pairs of labels. A statement goes by the label of its expression."""
    labels = row["nodes"]
    labels = [labels[n + 1] if label == "ExprStmt" else label for n, label in enumerate(labels)]
    triples = zip(*row["edge_index"], row["edge_kind"], strict=True)
    return [(labels[tail], labels[head]) for tail, head, kind in triples if kind == wanted]


def test_a_graph_has_the_tree_its_control_flow_and_its_def_use(corpus, exported):
    code = 'int f(int n) { int a = 0; while (n) scanf("%d", &a); return a; }'
    (row,) = exported(corpus([{"code": code}]), graph=True, anonymise=False)
    assert len(edges(row, "child")) == len(row["nodes"]) - 1
    assert edges(row, "flow") == [("Function", "Declare"), ("Declare", "Loop"), ("ACCEPT", "Loop")]
    assert edges(row, "flow:true") == [("Loop", "ACCEPT")]
    assert edges(row, "flow:false") == [("Loop", "Return")]
    assert edges(row, "def-use") == [("Function", "n"), ("Declare", "a"), ("a", "a")]


def test_a_perform_leads_into_its_paragraph_unless_that_is_another_row(corpus, exported):
    path = corpus([{"code": PARAGRAPHS, "language": "cobol"}])
    (whole,) = exported(path, graph=True)
    assert edges(whole, "flow:perform") == [("Perform", "Binary:=")]
    assert edges(whole, "flow:return") == [("Binary:=", "DISPLAY")]
    part = exported(path, graph=True, unit="function")[1]
    assert edges(part, "flow") == [("Perform", "DISPLAY"), ("DISPLAY", "STOP-RUN")]


def test_real_programs_give_graphs_of_their_routines(corpus):
    rows = data_set("cobol-all")[::3] + data_set("c-run")[::5]
    for unit in ("program", "function"):
        result = cognir.export(corpus(rows), "out.jsonl", graph=True, unit=unit, jobs=1)
        assert (result.errors, result.rows >= len(rows)) == ([], True)


def test_ids_are_what_the_encoder_takes(corpus, exported, tokenizer):
    from cognir.ml.tokenizing import published_layout

    path = corpus([{"code": 'char *s = "</s>";'}, {}])
    short, long = rows = exported(path, tokenizer=tokenizer, max_tokens=32, compact=True)
    layout = published_layout(str(tokenizer), 32)
    for row in rows:
        text, used = " ".join(row["sbt"]), sum(row["attention_mask"])
        assert [row["input_ids"][:used]] == layout.windows(text, whole=False)
        assert row["length"] == len(text) + 4
    assert short["input_ids"][:3] + short["input_ids"][16:] == [0, 4, 2, 2] + [1] * 15
    assert short["attention_mask"] == [1] * 17 + [0] * 15
    assert (long["input_ids"][-1], long["attention_mask"]) == (2, [1] * 32)


def test_a_tokenizer_that_will_not_do_is_named(tokenizer):
    Path("empty").mkdir()
    with pytest.raises(cognir.CognirError, match="cannot load the tokenizer `empty`"):
        cognir.export(ESTATE, "out.jsonl", tokenizer="empty")
    with pytest.raises(cognir.CognirError, match="--max-tokens"):
        cognir.export(ESTATE, "out.jsonl", tokenizer=tokenizer, max_tokens=4)


def test_duplicates_lengths_and_failures_are_counted(corpus):
    codes = ["int a = 1;", "int f( {", "int  b = 1; // again", "int a = -1, b = 2;", "int c = 2;"]
    path = corpus([{"code": code} for code in codes])
    settings = {"compact": True, "max_tokens": 4, "summary": "summary.json"}
    result = cognir.export(path, "out.jsonl", deduplicate=True, **settings)
    assert loaded("out.jsonl")["index"] == [0, 3, 4]
    summary = json.loads(Path("summary.json").read_text())
    (failure,) = summary.pop("failed")
    assert [failure["path"]] == result.failed == ["rows.jsonl[1]"]
    assert failure["error"].startswith("rows.jsonl[1]:1:")
    assert summary == {
        "rows": 3,
        "duplicates": 1,
        "tokens": 12,
        "lengths": {"min": 3, "median": 3, "p90": 6, "p99": 6, "max": 6},
        "max_tokens": 4,
        "too_long": 1,
        "tokens_beyond": 2,
    }


@pytest.mark.parametrize("name", ["out.jsonl.gz", "out.parquet"])
def test_every_column_loads(name, exported, tokenizer):
    settings = {"unit": "function", "graph": True, "tokenizer": tokenizer}
    cognir.export(ESTATE, name, **settings)
    assert loaded(name).to_list() == exported(ESTATE, **settings)


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet"])
@pytest.mark.parametrize(
    ("given", "written"),
    [
        ([1, 2, None], [1, 2, None]),
        ([1, "b", None], ["1", "b", None]),
        ([1, 2**64, None], ["1", str(2**64), None]),
        (["caf\udce9", "é", None], ["caf\\udce9", "é", None]),
    ],
)
def test_a_key_column_has_one_type(name, given, written, corpus):
    rows = [{"index": given[0], "label": label} for label in given] + [{"index": given[1]}]
    cognir.export(corpus(rows), name)
    table = loaded(name)
    assert (table["index"][2:], table["label"][:3]) == (written[:2], written)


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet"])
def test_a_label_that_first_comes_late_still_loads(name, corpus):
    large = {"label": None, "code": f'char *s = "{" " * 2**15}";'}
    cognir.export(corpus([large] * 36 + [{"label": "late"}, large]), name)
    table = loaded(name)
    assert sorted(table["index"]) == list(range(38))
    assert table["index"][table["label"][:].index("late")] == 36


def test_a_row_of_megabytes_goes_into_parquet(corpus):
    cognir.export(corpus([{}, {"code": f'char *s = "{" " * 2**18}";'}, {}]), "out.parquet")
    assert max(map(len, loaded("out.parquet")[1]["sbt"])) == 2**20 + 2


def test_a_plain_export_loads_no_heavy_library():
    script = (
        f"import sys, cognir; cognir.export({str(ESTATE)!r}, 'out.jsonl');"
        "print({'pyarrow', 'distributed', 'transformers', 'tokenizers', 'numpy', 'networkx'}"
        " & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
