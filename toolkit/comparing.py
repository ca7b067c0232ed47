"""Two programs side by side: their statements, and what they do."""

from dataclasses import asdict, dataclass
from typing import Any

from cognir.clones.alignment import AlignedPair, Excerpt, align_units
from cognir.clones.behaviour.contrast import Contrast, contrast
from cognir.metamodel.headroom import headroom
from cognir.metamodel.unit import CompilationUnit


@dataclass(slots=True)
class Comparison:
    """Agreement on every input that was tried is evidence, and never a proof."""

    first: str
    second: str
    alignment: list[AlignedPair]
    behaviour: Contrast

    def as_dict(self) -> dict[str, Any]:
        rows = [
            {"first": _side(pair.left), "second": _side(pair.right), "relation": pair.relation}
            for pair in self.alignment
        ]
        return {
            "first": self.first,
            "second": self.second,
            **asdict(self.behaviour),
            "alignment": rows,
        }


def _side(excerpt: Excerpt | None) -> dict[str, Any] | None:
    return {"line": excerpt.location.line, "text": excerpt.text} if excerpt else None


@headroom()
def compare(
    first: CompilationUnit, second: CompilationUnit, *, inputs: int = 1000, seed: int = 0
) -> Comparison:
    """Line two programs up, and run both on up to so many `inputs` made from what they read."""
    return Comparison(
        first.path, second.path, align_units(first, second), contrast(first, second, inputs, seed)
    )
