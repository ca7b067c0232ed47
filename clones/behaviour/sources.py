"""Where an input's tokens come from: a stream common to all programs, or one's own constants."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from string import ascii_lowercase, ascii_uppercase

from cognir.analysis.learner.formats import WRITERS
from cognir.clones.behaviour.fields import Field
from cognir.clones.behaviour.plans import Source
from cognir.metamodel import nodes
from cognir.metamodel.traversal import children

_LARGEST_COUNT = 7
_LONGEST_WORD = 20
_MOST_CONSTANTS = 24
_SEEDS = 512


@dataclass(slots=True, frozen=True)
class Style:
    """Numbers run from `low` to `high`, in an `order`. With no `alphabet`, so do words."""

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
        elif type(node) is nodes.Intrinsic and node.name in WRITERS:
            pending += (
                o.value for o in node.operands if o.value and type(o.value) is not nodes.Text
            )
        elif not (type(node) is nodes.Operand and node.role == "format"):
            pending += reversed(children(node))
    words = [text for text in texts if len(text) > 1 and text.isprintable()][:_MOST_CONSTANTS]
    characters = "".join(text for text in texts if len(text) == 1 and text.isprintable())
    return Constants(list(numbers)[:_MOST_CONSTANTS], words, characters[:_MOST_CONSTANTS])


class OwnSource:
    """Tokens that fit their fields and lie near the constants. With a `model`, most are its own."""

    def __init__(self, constants: Constants, rng: random.Random, model: Sequence[str] = ()) -> None:
        self.constants, self.rng, self.model = constants, rng, model
        bounds = [abs(number) + 1 for number in constants.numbers[:8] if abs(number) > 9]
        high = rng.choice([3, 5, 9, 9, 20, 100, 100, 1000, 10_000, *bounds])
        order = rng.choice(["", "", "", "rising", "within"])
        self.alphabet = rng.choice(_alphabets(constants))
        style = Style(rng.choice([0, 1, 1, 1]), high, order, self.alphabet, rng.randint(1, 8))
        self.plain = styled_source(style, rng.randrange(_SEEDS))
        self.near_constants, self.fills_words = rng.choice([0, 0.3, 0.8]), rng.random() < 0.7
        self.changed = rng.randrange(len(model) or 1)

    def __call__(self, field: Field, is_count: bool, tokens: list[str]) -> str:
        position, is_number = len(tokens), field.kind in ("number", "real")
        old = self.model[position] if position < len(self.model) else ""
        if old and (old.lstrip("-").isdecimal() or not is_number):
            if position != self.changed:
                return old
            if not is_count and self.rng.random() < 0.6:
                return self._nudged(old, field)
        if is_count:
            return str(self.rng.randint(1, _LARGEST_COUNT))
        return self._number(field, tokens) if is_number else self._word(field, tokens)

    def _number(self, field: Field, tokens: list[str]) -> str:
        rng, earlier = self.rng, [int(token) for token in tokens[-4:] if token.isdecimal()]
        if self.constants.numbers and rng.random() < self.near_constants:
            multiple = rng.choice(self.constants.numbers) * rng.choice([1, 1, 1, 2, 3])
            value = multiple + rng.choice([-1, 0, 0, 1])
        elif earlier and rng.random() < 0.2:
            value = rng.choice([*earlier, sum(earlier[-2:]), earlier[-1] + 1, earlier[-1] * 2])
        elif 0 < field.width <= 6 and rng.random() < 0.15:
            value = rng.randrange(10 ** (field.width - 1), 10**field.width)
        else:
            value = int(self.plain(field, False, tokens))
        is_negative = field.signed and (value < 0) != bool(field.width and rng.random() < 0.2)
        size = abs(value) % 10 ** min(max(field.width, 0) or 18, 18)
        fraction = f".{rng.randrange(10)}" * (field.kind == "real" and rng.random() < 0.3)
        return f"{-size if is_negative else size}{fraction}"

    def _word(self, field: Field, tokens: list[str]) -> str:
        fitting = [word for word in self.constants.words if len(word) <= (field.width or len(word))]
        if fitting and field.kind == "word" and self.rng.random() < 0.5:
            return self.rng.choice(fitting)
        if field.kind == "word" and 0 < field.width <= _LONGEST_WORD and self.fills_words:
            return "".join(self.rng.choices(self.alphabet, k=field.width))
        return self.plain(field, False, tokens)[: field.width or None]

    def _nudged(self, token: str, field: Field) -> str:
        if field.kind in ("number", "real"):
            value = int(token) + self.rng.choice([-1, 1])
            return str(value if field.signed else abs(value))
        at = self.rng.randrange(len(token))
        return token[:at] + self.rng.choice(self.alphabet + token) + token[at + 1 :]


def _alphabets(constants: Constants) -> list[str]:
    """Mostly the program's own characters, which are the likeliest to mean something to it."""
    own = [constants.characters, "".join(sorted({*"".join(constants.words)}))]
    is_upper = "".join(own).isupper()
    widened = constants.characters + ("BZ" if is_upper else "bz")
    general = ["ab", ascii_lowercase, ascii_uppercase, "123456789"]
    return [alphabet for alphabet in [*own * 4, widened, widened, *general] if len(alphabet) > 1]
