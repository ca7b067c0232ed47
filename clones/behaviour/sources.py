"""Where the tokens of an input come from: a stream common to all programs, or one's own constants."""

import random
from dataclasses import dataclass
from functools import cache
from string import ascii_lowercase, ascii_uppercase

from cognir.analysis.learner.formats import WRITERS
from cognir.clones.behaviour.fields import Field
from cognir.clones.behaviour.shape import Source
from cognir.metamodel import nodes
from cognir.metamodel.traversal import children

_LARGEST_COUNT = 7
_LONGEST_WORD = 12
_MOST_CONSTANTS = 24


@dataclass(slots=True, frozen=True)
class Style:
    """Numbers run from `low` to `high`, in an `order`. With no `alphabet`, words are numbers too."""

    low: int
    high: int
    order: str = ""
    alphabet: str = ""
    length: int = 0


COMMON_STYLES = [
    Style(low, high, order, alphabet, length)
    for low, high, alphabet, length in [
        (1, 3, "ab", 3),
        (1, 9, "", 0),
        (1, 9, "abc", 6),
        (2, 20, ascii_lowercase, 4),
        (10, 99, "", 0),
        (1, 100, ascii_lowercase, 1),
        (100, 999, "", 0),
        (1000, 9999, "", 0),
    ]
    for order in ("", "rising", "within")
]


@cache
def _draws(seed: int) -> list[int]:
    rng = random.Random(seed)
    return [rng.getrandbits(60) for _ in range(256)]


def styled_source(style: Style, seed: int) -> Source:
    """The nth token depends only on n and on what it is for, so programs that read alike agree."""
    draws = _draws(seed)

    def draw(field: Field, is_count: bool, tokens: list[str]) -> str:
        chance = draws[len(tokens) % len(draws)]
        first = int(tokens[0]) if tokens and tokens[0].isdecimal() else 0
        if field.kind in ("word", "character") and style.alphabet:
            follows_count = 0 < first <= _LONGEST_WORD
            length = 1 if field.kind == "character" else first if follows_count else style.length
            size = len(style.alphabet)
            return "".join(style.alphabet[chance // size**place % size] for place in range(length))
        if is_count:
            return str(2 + chance % (min(style.high, _LARGEST_COUNT) - 1 or 1))
        low, high = style.low, style.high
        if style.order == "within" and first:
            low, high = 1, first
        elif style.order == "rising":
            previous = int(tokens[-1]) if tokens and tokens[-1].isdecimal() else low - 1
            low, high = previous + 1, previous + max((high - low) // 3, 2)
        number = str(low + chance % (high - low + 1))
        return number[-1] if field.kind == "character" else number

    return draw


@dataclass(slots=True)
class Constants:
    """What a program compares with or calculates with, as candidates for its input."""

    numbers: list[int]
    words: list[str]
    characters: str


def constants_of(*modules: nodes.Module) -> Constants:
    numbers: dict[int, None] = {}
    texts: dict[str, None] = {}
    pending: list[nodes.ASTNode] = list(modules)
    while pending:
        node = pending.pop()
        if type(node) is nodes.Number and type(node.value) is int and abs(node.value) < 10**18:
            numbers[node.value] = None
        elif type(node) is nodes.Text and node.value.isascii():
            texts |= dict.fromkeys(node.value.decode().split())
        elif not (type(node) is nodes.Intrinsic and node.name in WRITERS) and not (
            type(node) is nodes.Operand and node.role == "format"
        ):
            pending += reversed(children(node))
    words = [text for text in texts if len(text) > 1 and text.isprintable()][:_MOST_CONSTANTS]
    characters = "".join(text for text in texts if len(text) == 1 and text.isprintable())
    return Constants(list(numbers)[:_MOST_CONSTANTS], words, characters[:_MOST_CONSTANTS])


def own_source(constants: Constants, rng: random.Random, model: list[str] | None = None) -> Source:
    """Tokens that fit their fields and lie near the constants. With a `model`, most are its own."""
    high = rng.choice(
        [
            3,
            5,
            9,
            9,
            20,
            100,
            100,
            1000,
            10_000,
            *(abs(n) + 1 for n in constants.numbers[:8] if abs(n) > 9),
        ]
    )
    alphabets = [constants.characters, "".join(sorted({*"".join(constants.words)}))] * 3
    alphabet = rng.choice(
        [
            a
            for a in (
                *alphabets,
                constants.characters + "az",
                "ab",
                ascii_lowercase,
                ascii_uppercase,
                "123456789",
            )
            if len(a) > 1
        ]
    )
    style = Style(
        rng.choice([0, 1, 1, 1]),
        high,
        rng.choice(["", "", "", "rising", "within"]),
        alphabet,
        rng.randint(1, 8),
    )
    plain = styled_source(style, rng.randrange(4096))
    near, is_full, changed = (
        rng.choice([0, 0.3, 0.8]),
        rng.random() < 0.7,
        rng.randrange(len(model or "-")),
    )

    def number(field: Field, tokens: list[str]) -> str:
        if constants.numbers and rng.random() < near:
            value = rng.choice(constants.numbers) * rng.choice([1, 1, 1, 2, 3]) + rng.choice(
                [-1, 0, 0, 1]
            )
        elif (earlier := [int(t) for t in tokens[-4:] if t.isdecimal()]) and rng.random() < 0.2:
            value = rng.choice([*earlier, sum(earlier[-2:]), earlier[-1] + 1, earlier[-1] * 2])
        elif 0 < field.width <= 6 and rng.random() < 0.15:
            value = rng.randrange(10 ** (field.width - 1), 10**field.width)
        else:
            value = int(plain(field, False, tokens))
        if field.signed and field.width and rng.random() < 0.2:
            value = -value
        size = abs(value) % 10 ** min(field.width or 18, 18)
        fraction = f".{rng.randrange(10)}" * (field.kind == "real" and rng.random() < 0.3)
        return f"{-size if value < 0 and field.signed else size}{fraction}"

    def word(field: Field, tokens: list[str]) -> str:
        fitting = [w for w in constants.words if not field.width or len(w) <= field.width]
        if fitting and field.kind == "word" and rng.random() < 0.5:
            return rng.choice(fitting)
        if field.kind == "word" and 0 < field.width <= _LONGEST_WORD and is_full:
            return "".join(rng.choices(alphabet, k=field.width))
        return plain(field, False, tokens)[: field.width or None]

    def draw(field: Field, is_count: bool, tokens: list[str]) -> str:
        position = len(tokens)
        is_number = field.kind in ("number", "real")
        if model and position < len(model) and model[position].lstrip("-").isdecimal() >= is_number:
            if position != changed:
                return model[position]
            if not is_count and rng.random() < 0.6:
                return _nudged(model[position], field, alphabet, rng)
        if is_count:
            return str(rng.randint(1, _LARGEST_COUNT))
        return number(field, tokens) if is_number else word(field, tokens)

    return draw


def _nudged(token: str, field: Field, alphabet: str, rng: random.Random) -> str:
    if field.kind in ("number", "real"):
        value = int(token) + rng.choice([-1, 1])
        return str(value if field.signed else abs(value))
    at = rng.randrange(len(token) or 1)
    return token[:at] + rng.choice(alphabet + token) + token[at + 1 :]
