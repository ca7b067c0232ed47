"""What an export makes of one program. This part runs in the workers."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from cognir.backends.row_files import as_text, json_line
from cognir.corpus.fingerprints import Needs, digest, needs_of
from cognir.corpus.program import Program
from cognir.metamodel.unit import CompilationUnit
from cognir.rendering import sbt

if TYPE_CHECKING:
    from cognir.ml.tokenizing import Layout

Granularity = Literal["program", "function"]


class Rows(NamedTuple):
    """A program's rows. `packed` is their JSON Lines, less `index` and `label`, in `size` bytes.

    Each row has a length in tokens, and if duplicates are to go, a digest of its SBT.
    """

    lengths: list[int]
    digests: list[str]
    needs: Needs
    size: int
    packed: bytes

    def lines(self) -> list[bytes]:
        return zlib.decompress(self.packed).splitlines(keepends=True)


@dataclass(slots=True, frozen=True)
class RowMaker:
    unit: Granularity
    exact: bool
    compact: bool
    anonymise: bool
    token_map: dict[str, str]
    code: bool
    layout: "Layout | None"
    graph: bool
    deduplicate: bool

    @property
    def columns(self) -> list[str]:
        return [
            *("index", "label", "language"),
            *("name", "kind", "path", "start_line", "end_line") * (self.unit == "function"),
            "sbt",
            *("code",) * self.code,
            *("input_ids", "attention_mask", "length") * bool(self.layout),
            *("nodes", "edge_index", "edge_kind") * self.graph,
        ]

    @property
    def settings(self) -> object:
        """All that the rows depend on besides their program."""
        layout = self.layout
        model = layout and (layout.tokenizer.to_str(), layout.prefix, layout.suffix, layout.pad)
        return replace(self, layout=None), model, layout and layout.max_tokens

    def __call__(self, program: Program, unit: CompilationUnit) -> Rows:
        lengths, digests, lines = [], [], []
        for row in () if unit.errors else self._rows(unit):
            lengths.append(row.get("length", len(row["sbt"])))
            digests.append(digest(" ".join(row["sbt"])) if self.deduplicate else "")
            lines.append(json_line(row))
        text = b"".join(lines)
        return Rows(lengths, digests, needs_of(program, unit), len(text), zlib.compress(text, 1))

    def _rows(self, unit: CompilationUnit) -> Iterator[dict[str, Any]]:
        graphs = None
        if self.graph:
            from cognir.backends.graphs import Graphs

            graphs = Graphs(unit, anonymise=self.anonymise, token_map=self.token_map)
        parts = self._routines(unit) if self.unit == "function" else [({}, unit, unit)]
        for where, exact, spelled in parts:
            tokens = sbt(
                spelled,
                exact=self.exact,
                compact=self.compact,
                anonymise=self.anonymise,
                token_map=self.token_map,
            )
            row = {"language": unit.language, **where, "sbt": tokens}
            if self.code:
                # A column of text cannot hold a stray byte, so each becomes a question mark.
                row["code"] = unit.sources.files[0].text.encode("utf-8", "replace").decode()
            if self.layout:
                row |= _model_input(self.layout, tokens)
            yield row | graphs.of(exact.ast) if graphs else row

    def _routines(
        self, unit: CompilationUnit
    ) -> Iterator[tuple[dict[str, Any], CompilationUnit, CompilationUnit]]:
        """Where each one is, its exact unit, and the unit that its SBT is made from."""
        from cognir.backends.routines import alone, as_function, routines_in

        for routine in routines_in(unit.ast.body):
            place = unit.sources.locate(routine.span)
            where = {
                "name": as_text(routine.symbol.name),
                "kind": type(routine).__name__.lower(),
                "path": as_text(place.path),
                "start_line": place.line,
                "end_line": place.end_line,
            }
            exact = alone(unit, routine)
            yield where, exact, exact if self.exact else alone(unit, as_function(routine))


def _model_input(layout: "Layout", tokens: list[str]) -> dict[str, Any]:
    # A tokenizer loses its switches when it is pickled, and making its layout sets them.
    ids = replace(layout).ids(" ".join(tokens))
    window = layout.prefix + ids[: layout.room] + layout.suffix
    padding = layout.max_tokens - len(window)
    return {
        "input_ids": window + [layout.pad] * padding,
        "attention_mask": [1] * len(window) + [0] * padding,
        "length": len(layout.prefix) + len(ids) + len(layout.suffix),
    }
