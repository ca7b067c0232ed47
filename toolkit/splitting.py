"""Dividing a labelled corpus into the paper's training, validation and test sets."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, Unpack

from cognir.corpus.program import Key
from cognir.folders import FolderKind
from cognir.labelled import labelled
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.ml import splits
from cognir.ml.recipes import MAX_TOKENS
from cognir.ml.splits import HELD_OUT, Problems
from cognir.ml.texts import load_layout, sbt_text
from cognir.processing import BatchSettings
from cognir.settings import AnyPath, Paths, as_paths

_SETS = ("train", "validation", "test", "test-cobol")
SPLIT = FolderKind(
    "split",
    "cognir-split.json",
    [
        f"{name}{short}{pairs}.jsonl"
        for name in _SETS
        for short in ("", "-short")
        for pairs in ("", "-pairs")
    ],
)
# The paper's R for each test set.
_PAPER_R = {"test": 299, "test-short": 99, "test-cobol": 2, "test-cobol-short": 1}


@dataclass(slots=True)
class Split:
    """`sets` has each file's size, and `left_out` counts the programs in none, by the reason."""

    sets: dict[str, dict[str, int]] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)


class _Row(NamedTuple):
    key: Key
    language: str
    code: str
    is_short: bool


def split(
    paths: Paths,
    output: AnyPath,
    *,
    seed: int = 0,
    validation: float = HELD_OUT,
    test: float = HELD_OUT,
    problems: int | None = None,
    r: int | None = None,
    max_tokens: int = MAX_TOKENS,
    tokenizer: AnyPath | None = None,
    **settings: Unpack[BatchSettings],
) -> Split:
    """Write training, validation and test corpora with no problem in common, to a folder.

    `validation` and `test` are shares of the C problems, or of so many `problems` of them. A short
    program's SBT has at most `max_tokens`: its own, or those of the `tokenizer`.
    """
    if not (min(validation, test) >= 0 and validation + test <= 1):
        raise CognirError("--validation and --test are shares: from 0, and together at most 1")
    if any(count is not None and count < 1 for count in (r, problems, max_tokens)):
        raise CognirError("-r, --problems and --max-tokens must be at least 1")
    paths, done = as_paths(paths), Split()
    SPLIT.check(Path(output), paths)
    rows = _rows(paths, _measure(tokenizer, max_tokens), done.left_out, settings)
    c, cobol = (
        splits.by_problem(each for each in rows if each[1].language == language)
        for language in ("c", "cobol")
    )
    if alone := len(rows) - _size(c) - _size(cobol):
        done.left_out["with no clone"] = alone
    c = splits.some_problems(c, problems, seed)
    parts = splits.divide(c, seed, validation=validation, test=test, r=r or 1, reserved=cobol)
    if c and validation + test < 1 and len(parts[0]) < 2:
        raise CognirError(
            f"of {len(c):,} C problems, fewer than 2 are left to train on; lower --validation or"
            " --test" + ", or give --language c to train on problems with COBOL" * bool(cobol)
        )
    with SPLIT.writing(Path(output)) as folder:
        for name, part in zip(_SETS, (*parts, cobol), strict=True):
            short = ((label, row) for label in part for row in part[label] if row.is_short)
            for variant, kept in ((name, part), (f"{name}-short", splits.by_problem(short))):
                done.sets |= _write_set(folder, variant, kept, None if part is cobol else r, seed)
        if not done.sets:
            raise CognirError(f"no problem has {(r or 1) + 1} programs, so nothing was written")
        record = {"seed": seed, "max_tokens": max_tokens, "encoder": tokenizer and str(tokenizer)}
        text = json.dumps(record | {"sets": done.sets, "left_out": done.left_out}, indent=2)
        (folder / SPLIT.marker).write_text(text + "\n", "ascii")
    return done


def _measure(tokenizer: AnyPath | None, max_tokens: int) -> Callable[[str], bool]:
    if tokenizer is None:
        return lambda sbt: sbt.count(" ") < max_tokens
    return load_layout(str(tokenizer), max_tokens).fits


def _rows(
    paths: list[Path], fits: Callable[[str], bool], left_out: Counter[str], settings: BatchSettings
) -> list[tuple[str, _Row]]:
    rows = [
        (label, _Row(index, language, code, fits(sbt)))
        for label, index, language, (code, sbt) in labelled(paths, _texts, left_out, settings)
    ]
    for index, count in Counter(row.key for _, row in rows).most_common(1):
        if count > 1:
            raise CognirError(
                f"{count} programs have the index `{index}`, so pairs would be unclear"
            )
    return rows


def _texts(unit: CompilationUnit) -> tuple[str, str]:
    return unit.sources.files[0].text, sbt_text(unit)


def _write_set(
    folder: Path, name: str, problems: Problems[_Row], r: int | None, seed: int
) -> dict[str, dict[str, int]]:
    """A set's programs, and as many pairs of them. A test set has R + 1 programs a problem."""
    sizes = {}
    if name in _PAPER_R:
        r = r or splits.fitting_r(problems, _PAPER_R[name])
        problems, sizes = splits.sample_for_map(problems, r, seed), {"r": r}
    if not problems:
        return {}
    rows = (
        {"index": row.key, "label": label, "language": row.language, "code": row.code}
        for label in problems
        for row in problems[label]
    )
    _write_rows(folder / f"{name}.jsonl", rows)
    written = {name: {"problems": len(problems), "programs": _size(problems)} | sizes}
    if len(problems) > 1:
        count = _size(problems) // 2 * 2
        drawn = islice(splits.draw_pairs(problems, Random(f"{seed} {name}")), count)
        pairs = ({"first": a.key, "second": b.key, "label": int(clones)} for a, b, clones in drawn)
        _write_rows(folder / f"{name}-pairs.jsonl", pairs)
        written[name]["pairs"] = count
    return written


def _write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def _size(problems: Problems[Any]) -> int:
    return sum(map(len, problems.values()))


def tested_sets(folder: Path) -> list[Path]:
    """The corpora that a split has for testing."""
    return [path for name in _PAPER_R if (path := folder / f"{name}.jsonl").exists()]
