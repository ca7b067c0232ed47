"""One score from the signals that a pair has: the log odds that they are clones.

There is a logistic model for each set of signals, so pairs that lack some compare fairly with pairs
that have all. benchmarks/fit_fusion.py fits them, on C alone.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

WEIGHTS = Path(__file__).with_suffix(".json")

SIGNALS = ("structure", "learned", "fingerprint", "best_agreement", "worst_agreement")
"""Cosines of features, of vectors (from the model's threshold) and of outputs on common inputs;
then the agreement on each other's inputs, the better way round and the worse.
"""


@cache
def _models() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS.read_bytes()))


def key_of(signals: Mapping[str, Any]) -> str:
    return " ".join(name for name in SIGNALS if name in signals)


def log_odds(signals: Mapping[str, Any]) -> Any:
    """For numbers or for arrays. Zero is the threshold."""
    model = _models()[key_of(signals)]
    return model["bias"] + sum(model[name] * value for name, value in signals.items())
