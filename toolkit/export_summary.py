"""What an export wrote, and what it left out."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

_PERCENTILES = {"min": 0, "median": 50, "p90": 90, "p99": 99, "max": 100}


@dataclass(slots=True)
class Exported:
    """`errors` has the path and first error of each program that was left out for its errors.

    `lengths` counts the rows of each length: in the tokenizer's ids before truncation if there is
    one, and otherwise in SBT tokens. `resumed` programs were done by an earlier run.
    """

    max_tokens: int
    lengths: Counter[int] = field(default_factory=Counter)
    errors: list[tuple[str, str]] = field(default_factory=list)
    duplicates: int = 0
    resumed: int = 0

    @property
    def rows(self) -> int:
        return self.lengths.total()

    @property
    def failed(self) -> list[str]:
        return [path for path, _ in self.errors]

    @property
    def too_long(self) -> int:
        """The rows that a model of `max_tokens` does not see whole."""
        return sum(rows for length, rows in self.lengths.items() if length > self.max_tokens)

    def percentile(self, percent: int) -> int:
        """The least length that this share of the rows is within."""
        lengths = sorted(self.lengths)
        within = list(accumulate(100 * self.lengths[length] for length in lengths))
        return lengths[bisect_left(within, percent * self.rows)]

    def as_dict(self) -> dict[str, Any]:
        tokens = sum(length * rows for length, rows in self.lengths.items())
        lost = sum(max(length - self.max_tokens, 0) * n for length, n in self.lengths.items())
        return {
            "rows": self.rows,
            "duplicates": self.duplicates,
            "tokens": tokens,
            "lengths": {name: self.percentile(percent) for name, percent in _PERCENTILES.items()},
            "max_tokens": self.max_tokens,
            "too_long": self.too_long,
            "tokens_beyond": lost,
            "failed": [{"path": path, "error": error} for path, error in self.errors],
        }
