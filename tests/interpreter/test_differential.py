"""Generated statements must print what cobc's and gcc's programs print."""

import random

import pytest
from oracles import native_output

import cognir
from cognir.interpreter.trace import Observer
from support import cobol_program, lower_cleanly

CASES = 250
SEEDS = range(3)
USAGES = ["", "", "", "COMP", "COMP-3", "SIGN LEADING", "SIGN TRAILING SEPARATE"]
ROUNDINGS = ["", "", "ROUNDED", "ROUNDED MODE NEAREST-EVEN", "ROUNDED MODE TOWARD-GREATER"]
C_TYPES = [
    f"{sign} {size}"
    for sign in ("signed", "unsigned")
    for size in ("char", "short", "int", "long long")
]


def number(rng, whole=5, places=3, signed=True):
    digits = str(rng.randrange(10 ** rng.randint(0, whole)))
    fraction = "".join(rng.choices("0123455", k=rng.randint(0, places)))
    sign = rng.choice(["", "-"]) * (signed and bool((digits + fraction).strip("0")))
    return f"{sign}{digits}.{fraction}".rstrip(".")


def numeric_item(rng):
    """A picture with its usage, and a value that fits it."""
    whole, places, usage = rng.randint(1, 7), rng.choice([0, 0, 1, 2, 4]), rng.choice(USAGES)
    signed = usage.startswith("SIGN") or rng.random() < 0.6
    picture = f"{'S' * signed}9({whole})" + f"V9({places})" * bool(places)
    return f"{picture} {usage}", number(rng, whole, places, signed)


def edited_picture(rng):
    lead = rng.choice(["", "Z", "Z", "*", "$", "+", "-"])
    suppressed = rng.randint(2, 5) * bool(lead)
    whole = list(lead * suppressed + "9" * rng.randint(not lead, 2))
    if len(whole) > 3 and rng.random() < 0.5:
        whole.insert(rng.randint(2, len(whole) - 1), rng.choice(",,B"))
    fill = lead if "9" not in whole and lead != "$" and rng.random() < 0.5 else "9"
    picture = "".join(whole) + rng.choice(["", f".{fill}", f".{fill}{fill}"])
    # GnuCOBOL 3.1 gets the sign wrong beside a floating currency symbol.
    if lead not in ("+", "-", "$"):
        before = rng.choice(["", "", "+", "-", "$"])
        picture = before + picture + ("" if before else rng.choice(["", "+", "-", "CR", "DB"]))
    return picture + " BLANK WHEN ZERO" * (lead != "*" and rng.random() < 0.1)


def move_case(rng):
    picture, value = numeric_item(rng)
    text_targets = [f"X({rng.randint(1, 9)})", f"X({rng.randint(7, 9)}) JUSTIFIED", "XXBXX/X0X"]
    if rng.random() < 0.3:
        text = rng.choice([number(rng, 5, 0, False), f" {number(rng)}", "AB C"])
        picture, value = f"X({len(text) + rng.randint(0, 2)})", f'"{text}"'
    targets = [numeric_item(rng)[0]] * 3 + text_targets * ("V" not in picture)
    return {"A": f"{picture} VALUE {value}", "R": rng.choice(targets)}, "MOVE {A} TO {R}"


def picture_case(rng):
    value = rng.choice([number(rng), number(rng), number(rng), "0"])
    items = {"A": f"S9(5)V999 VALUE {value}", "R": edited_picture(rng)}
    return items, "MOVE {A} TO {R}"


def arithmetic_case(rng):
    items = {name: "{} VALUE {}".format(*numeric_item(rng)) for name in "ABCR"}
    target = "{R} " + rng.choice(ROUNDINGS)
    operators = rng.choices("+-*/", k=2)
    statement = rng.choice(
        [
            f"ADD {{A}} TO {target}",
            f"ADD {{A}} {{B}} GIVING {target}",
            f"SUBTRACT {{A}} {{B}} FROM {target}",
            f"MULTIPLY {{A}} BY {target}",
            f"DIVIDE {{A}} INTO {target}",
            "DIVIDE {A} BY {B} GIVING {C} REMAINDER {R}",
            f"COMPUTE {target} = {{A}} {operators[0]} {{B}} {operators[1]} {{C}}",
            f"COMPUTE {target} = ({{A}} {operators[0]} {{B}}) {operators[1]} {{C}} ** 2",
        ]
    )
    guard = '\nON SIZE ERROR DISPLAY "size error " WITH NO ADVANCING' * (rng.random() < 0.4)
    return items, statement + guard


def assert_same_lines(code, language, cases, folder):
    expected = native_output(code, language, folder).splitlines()
    unit = lower_cleanly(code, language)
    result = cognir.run(unit)
    assert result.diagnostic is None
    # A variable that is watched lives in memory, where it otherwise may have only a slot.
    assert cognir.run(unit, trace=Observer()).stdout == result.stdout
    lines = zip(cases, result.stdout.splitlines(), expected, strict=True)
    wrong = [f"{case}: {ours} for {theirs}" for case, ours, theirs in lines if ours != theirs]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("generate", [move_case, picture_case, arithmetic_case])
def test_cobol_statements_agree_with_cobc(generate, seed, tmp_path):
    rng = random.Random(seed)
    cases = [generate(rng) for _ in range(CASES)]
    data, procedure = [], []
    for position, (items, statement) in enumerate(cases):
        names = {name: f"{name}-{position}" for name in items}
        data += [f"01 {names[name]} PIC {clauses}." for name, clauses in items.items()]
        procedure.append(f'{statement.format(**names)}.\nDISPLAY "[" {names["R"]} "]".')
    assert_same_lines(
        cobol_program("\n".join(data), "\n".join(procedure)), "cobol", cases, tmp_path
    )


def c_expression(rng, depth):
    if not depth:
        return rng.choice(
            [*"abcd", "3", "255", "65536u", "2147483647", "4294967296", "'x'", "0x80000000"]
        )
    left, right = c_expression(rng, depth - 1), c_expression(rng, rng.randrange(depth))
    return rng.choice(
        [
            f"({left} {rng.choice('+-*&|^')} {right})",
            f"({left} {rng.choice('+-')} {right} {rng.choice('+-*')} a)",
            f"({left} {rng.choice(['<', '<=', '==', '!=', '>', '&&', '||'])} {right})",
            f"({left} {rng.choice('/%')} ({right} % 100 * 2 + 301))",
            f"({left} {rng.choice(['<<', '>>'])} ({right} & 15))",
            f"({rng.choice('-~!')} {left})",
            f"(({rng.choice(C_TYPES)}) {left})",
            f"(a < b ? {left} : {right})",
        ]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_c_integer_expressions_agree_with_gcc(seed, tmp_path):
    rng = random.Random(seed)
    cases = []
    for _ in range(CASES):
        values = (
            rng.choice([-1, 1]) * rng.getrandbits(rng.choice([3, 8, 31, 62])) for _ in "abcdr"
        )
        start = " ".join(
            f"{rng.choice(C_TYPES)} {n} = {v};" for n, v in zip("abcdr", values, strict=True)
        )
        value, update = c_expression(rng, 3), rng.choice(["=", "+=", "*=", "^="])
        show = (
            f'printf("%lld %lld %d\\n", (long long) {value}, (long long) r, (int) sizeof {value});'
        )
        cases.append(f"{{ {start} r {update} {value}; {show} }}")
    code = "#include <stdio.h>\nint main(void) {\n" + "\n".join(cases) + "\n}\n"
    assert_same_lines(code, "c", cases, tmp_path)
