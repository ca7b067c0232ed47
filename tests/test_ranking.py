"""`rank` and `evaluate`."""

import json
import random
from itertools import permutations

import pytest

import cognir
from cognir.ml.metrics import average_precision_at_r, bootstrap_interval, random_precision_at_r
from support import ROOT, data_set

ESTATE = ROOT / "examples" / "estate"
TWINS = {"divisor.cbl": "gcd.c", "calendar.cbl": "leap.c", "pay.cbl": "wages.c"}


def corpus(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def row(name, label):
    language = "c" if name.endswith(".c") else "cobol"
    return {
        "index": name,
        "label": label,
        "language": language,
        "code": (ESTATE / name).read_text(),
    }


@pytest.fixture
def rows():
    return [row(name, label) for label, pair in enumerate(TWINS.items()) for name in pair]


@pytest.mark.parametrize(
    ("hits", "relevant", "expected"),
    [("11", 2, 1), ("10", 2, 1 / 2), ("01", 2, 1 / 4), ("001", 2, 0), ("101", 3, (1 + 2 / 3) / 3)],
)
def test_average_precision(hits, relevant, expected):
    assert average_precision_at_r([hit == "1" for hit in hits], relevant) == pytest.approx(expected)


def test_twins_find_each_other_and_never_themselves(rows, tmp_path):
    path = corpus(tmp_path / "rows.jsonl", rows)
    for rankings in (cognir.rank(path, top=99), cognir.rank(path, path, top=99)):
        assert all(len(r.answers) == 5 and r.index not in r.answers for r in rankings)
        assert {r.index: r.answers[0] for r in rankings if r.index in TWINS} == TWINS


def test_two_corpora_may_use_the_same_indexes(rows, tmp_path):
    queries, pool = (
        corpus(tmp_path / f"{side}.jsonl", [r | {"index": r["label"]} for r in rows[side::2]])
        for side in (0, 1)
    )
    assert [r.answers for r in cognir.rank(queries, pool, top=1)] == [[0], [1], [2]]
    assert cognir.evaluate(queries, pool).map_at_r == 100


def test_a_program_with_no_clone_is_in_the_pool_and_not_scored(rows, tmp_path):
    score = cognir.evaluate(corpus(tmp_path / "rows.jsonl", rows[:5]))
    assert (score.map_at_r, score.queries, score.pool) == (100, 4, 5)


def test_wrong_labels_score_nothing(rows, tmp_path):
    crossed = [r | {"label": position % 3} for position, r in enumerate(rows)]
    assert cognir.evaluate(corpus(tmp_path / "rows.jsonl", crossed)).map_at_r == 0


def test_what_cannot_be_scored_or_told_apart_is_refused(rows, tmp_path):
    with pytest.raises(cognir.CognirError, match="nothing to score"):
        cognir.evaluate(ESTATE)
    with pytest.raises(cognir.CognirError, match="have the index"):
        cognir.rank(corpus(tmp_path / "rows.jsonl", rows + rows[:1]))


def test_labels_indexes_and_order_are_no_evidence(tmp_path):
    rows = list({r["code"]: r for r in data_set("cobol-triples")}.values())[:50]
    numbers = {r["index"]: n for n, r in enumerate(random.Random(0).sample(rows, len(rows)))}
    blind = sorted(({"index": numbers[r["index"]], "code": r["code"]} for r in rows), key=str)
    plain = cognir.rank(corpus(tmp_path / "plain.jsonl", rows), top=3)
    hidden = cognir.rank(corpus(tmp_path / "blind.jsonl", blind), top=3, language="cobol")
    assert {numbers[r.index]: [numbers[a] for a in r.answers] for r in plain} == {
        r.index: r.answers for r in hidden
    }


def test_each_kind_of_evidence_adds_on_real_programs(tmp_path):
    path = corpus(tmp_path / "rows.jsonl", data_set("cobol-pairs"))
    kinds = ["structure", "learned", "behaviour"]
    scores = [cognir.evaluate(path, evidence=kinds[:count]).map_at_r for count in (1, 2, 3)]
    assert 55 < scores[0] < scores[1] < scores[2] > 85


@pytest.mark.parametrize("kind", ["structure", "learned", "behaviour"])
def test_each_kind_of_evidence_works_alone(kind, rows, tmp_path):
    assert cognir.evaluate(corpus(tmp_path / "rows.jsonl", rows), evidence=[kind]).map_at_r == 100


def test_a_program_with_errors_is_still_ranked(rows, tmp_path):
    broken = rows[1] | {
        "index": "broken",
        "code": rows[1]["code"].replace("return 0;", "return +;"),
    }
    rankings = cognir.rank(corpus(tmp_path / "rows.jsonl", [*rows, broken]), top=2)
    assert set(rankings[-1].answers) == {"gcd.c", "divisor.cbl"}


def test_the_random_baseline_is_the_mean_over_all_orders():
    orders = set(permutations([True] * 3 + [False] * 4))
    mean = sum(average_precision_at_r(order, 3) for order in orders) / len(orders)
    assert random_precision_at_r(3, 7) == pytest.approx(mean)


def test_the_interval_holds_the_mean_and_narrows_with_more_problems():
    few, many = (bootstrap_interval([[0, 0], [100, 100]] * count) for count in (5, 500))
    assert few[0] < many[0] < 50 < many[1] < few[1]
