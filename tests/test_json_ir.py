"""The IR stored as JSON."""

import json
import random
from decimal import Decimal

import pytest

import cognir
from cognir.backends.json_ir import from_json
from cognir.metamodel import nodes, types
from support import ROOT, cobol_program, lower_cleanly

EXAMPLES = sorted((ROOT / "examples" / "estate").iterdir())
STORED = ROOT / "tests" / "stored"


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_round_trip(path):
    unit = cognir.parse(path)
    text = cognir.ir(unit, "json")
    assert from_json(text) == unit
    assert cognir.ir(from_json(text), "json") == text


def test_awkward_values_survive():
    code = (
        "struct node { struct node *next; unsigned bits : 3; } n;\n"
        'char *s = "\\xff\\0é"; double d = 1e308, e = 0x1p-1074, f = 1.0; /* \udce9 */\n'
    )
    unit = lower_cleanly(code, "c")
    assert from_json(cognir.ir(unit, "json")) == unit


@pytest.mark.parametrize("language", ["c", "cobol"])
def test_long_chains_go_through_every_text_back_end(language):
    count = 5000
    if language == "c":
        arms = " else ".join(f"if (a == {n}) a = -{n};" for n in range(count))
        terms = " + ".join("1" * (count - 1))
        code = f'int a; int main() {{ a = {terms} + a; {arms} printf("%d", -a); }}'
    else:
        arms = "\nELSE ".join(f"IF A = {n} MOVE {n} TO A" for n in range(count))
        terms = " +\n".join("1" * (count - 1))
        code = cobol_program("01 A PIC 9(4).", f"COMPUTE A = {terms} + A.\n{arms}.\nDISPLAY A.")
    unit = from_json(json.dumps(json.loads(cognir.ir(lower_cleanly(code, language), "json"))))
    assert cognir.sbt(unit).count("Arm") == 2 * count
    assert cognir.ir(unit).count(" Arm") == count
    assert cognir.run(unit).stdout.strip() == "4999"


def test_an_unknown_version_is_refused_by_name():
    document = json.loads(cognir.ir(cognir.parse(EXAMPLES[0]), "json")) | {"version": 99}
    with pytest.raises(cognir.CognirError, match="version 99"):
        from_json(json.dumps(document))


def test_a_file_of_version_1_still_loads_and_runs():
    assert cognir.run(cognir.parse(STORED / "pay-1.json"), "45\n12.5\n").stdout == "593.75\n"


def test_damage_is_refused_or_harmless():
    rng, text = random.Random(0), cognir.ir(cognir.parse(EXAMPLES[0]), "json")
    refused = 0
    for _ in range(300):
        document = holder = json.loads(text)
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], dict | list) and holder[key]) or rng.random() < 0.1:
                break
            holder = holder[key]
        holder[key] = rng.choice([None, -1, 10**9, 1.5, "Ident", [], {}, True])
        try:
            unit = from_json(json.dumps(document))
        except cognir.CognirError:
            refused += 1
        else:
            assert cognir.sbt(unit)[:2] == ["(", "Module"]
            assert cognir.describe_symbols(unit) and cognir.picture(unit, "dataflow").render("dot")
    assert refused > 150


def _first(unit, cls):
    return next(node for node in cognir.walk(unit.ast) if isinstance(node, cls))


def _nest(unit):
    holder = _first(unit, nodes.Return)
    for _ in range(1000):
        holder.value = nodes.Unary(holder.span, types.INT, "-", holder.value)


def _hold_itself(unit):
    record = unit.symbols.find("v")[0].type
    record.fields[0].type = record


def _setting(cls, name, value):
    return lambda unit: setattr(_first(unit, cls), name, value)


@pytest.mark.parametrize("format", ["json", "xmi"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (_nest, "1,000 levels"),
        (_hold_itself, "holds itself"),
        (_setting(nodes.Number, "type", types.DecimalType(4, 10**9)), "impossible"),
        (_setting(nodes.Number, "type", types.BitFieldType(4, True, 3, -1)), "impossible"),
        (_setting(nodes.Number, "type", types.TEXT), "cannot have a TextType"),
        (_setting(nodes.Number, "value", Decimal("NaN")), "cannot be NaN"),
        (_setting(nodes.Number, "value", Decimal("1e999999")), "cannot be 1E"),
        (_setting(nodes.Function, "collation", b"a"), "collation"),
        (lambda unit: unit.ast.body.pop(), "its entry"),
        (_setting(nodes.Binary, "operator", "\n" * 1000), "unknown operator"),
    ],
)
def test_what_no_front_end_makes_is_refused_in_one_line(damage, message, format, tmp_path):
    unit = lower_cleanly("struct s { int x; } v; int main() { return v.x + 1; }", "c")
    damage(unit)
    (stored := tmp_path / f"unit.{format}").write_text(cognir.ir(unit, format), encoding="utf-8")
    with pytest.raises(cognir.CognirError, match=message) as caught:
        cognir.parse(stored)
    assert "\n" not in str(caught.value)
