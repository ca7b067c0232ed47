"""What a training run does, and the presets."""

from dataclasses import dataclass, fields, replace
from typing import Any

from cognir.metamodel.diagnostics import CognirError

UNIXCODER = "microsoft/unixcoder-base"
MAX_TOKENS = 512
CHOICES = {
    "input": ("source", "sbt", "compact"),
    "loss": ("pairs", "in-batch", "siamese"),
    "precision": ("fp32", "bf16"),
}
MINIMUMS = {
    "max_tokens": 8,
    "batch_size": 2,
    "steps": 0,
    "validate_every": 1,
    "validation_size": 4,
}


@dataclass(slots=True, frozen=True)
class Recipe:
    """docs/training.md gives each field's meaning. With no `encoder`, one is made from scratch."""

    encoder: str | None = UNIXCODER
    input: str = "sbt"
    loss: str = "pairs"
    max_tokens: int = MAX_TOKENS
    whole: bool = False
    only_short: bool = False
    epochs: float = 2
    steps: int | None = None
    batch_size: int = 8
    learning_rate: float = 5e-5
    dropout: float | None = None
    precision: str = "fp32"
    validate_every: int = 1000
    validation_size: int = 2000
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise CognirError(f"the {name} `{value}` is not one of {', '.join(choices)}")
        for name, least in MINIMUMS.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise CognirError(f"{flag(name)} must be at least {least}")
        for name in ("epochs", "learning_rate"):
            if not 0 < getattr(self, name) < float("inf"):
                raise CognirError(f"{flag(name)} must be above 0")
        if not 0 <= (self.dropout or 0) < 1:
            raise CognirError("--dropout must be at least 0 and below 1")


# These train the kind of model that cognir ships, by the recipes in bag_training.py.
BAG_PRESETS = ("default", "scratch")
PRESETS = {
    "source": Recipe(input="source"),
    "sbt": Recipe(),
    "sbt-512": Recipe(only_short=True),
    "vanilla": Recipe(encoder=None, loss="siamese", learning_rate=5e-4),
    "untuned": Recipe(input="source", steps=0),
    "contrastive": Recipe(input="compact", loss="in-batch", whole=True, batch_size=16),
}
RECIPE_FIELDS = tuple(field.name for field in fields(Recipe))


def recipe_for(preset: str, changes: dict[str, Any]) -> Recipe:
    if preset not in PRESETS:
        names = ", ".join([*BAG_PRESETS, *PRESETS])
        raise CognirError(f"the preset `{preset}` is not one of {names}")
    if "encoder" in changes:
        if not PRESETS[preset].encoder:
            raise CognirError(f"the preset `{preset}` starts from scratch, and takes no --encoder")
        changes = changes | {"encoder": str(changes["encoder"])}
    return replace(PRESETS[preset], **changes)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
