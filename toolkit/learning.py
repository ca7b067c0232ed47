"""The paper's experiments: splitting a corpus, training on it, and the table of results."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar, Unpack

from cognir.corpus.program import Key, Program
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.ml import splits
from cognir.ml.extra import ml_extra
from cognir.ml.folders import FolderKind
from cognir.ml.models import MANIFEST, load_model
from cognir.ml.recipes import MAX_TOKENS, PRESETS, RECIPE_FIELDS, Recipe, flag, recipe_for
from cognir.ml.splits import Problems
from cognir.ml.texts import READERS, sbt_text
from cognir.processing import BatchSettings, process
from cognir.ranking import Evaluation, evaluate
from cognir.settings import AnyPath, Paths, as_paths

Input = TypeVar("Input")
Tell = Callable[[str], None]

_SETS = ("train", "validation", "test", "test-cobol")
_SPLIT = FolderKind(
    "split",
    "cognir-split.json",
    [
        f"{name}{short}{pairs}.jsonl"
        for name in _SETS
        for short in ("", "-short")
        for pairs in ("", "-pairs")
    ],
)
_MODEL = FolderKind(
    "model", MANIFEST, ("config.json", "tokenizer.json", "model.safetensors", "weights.safetensors")
)
# The paper's R for each test set.
_PAPER_R = {"test": 299, "test-short": 99, "test-cobol": 2, "test-cobol-short": 1}
_HELD_OUT = 0.1


@dataclass(slots=True)
class Split:
    """`sets` has each file's size, and `left_out` counts the programs in none, by the reason."""

    sets: dict[str, dict[str, int]] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)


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
    validation: float = _HELD_OUT,
    test: float = _HELD_OUT,
    problems: int | None = None,
    r: int | None = None,
    max_tokens: int = MAX_TOKENS,
    encoder: AnyPath | None = None,
    **settings: Unpack[BatchSettings],
) -> Split:
    """Write training, validation and test corpora with no problem in common, to a folder.

    `validation` and `test` are shares of the C problems, or of so many `problems` of them. A short
    program's SBT has at most `max_tokens`: its own, or those of the `encoder`.
    """
    if not (min(validation, test) >= 0 and validation + test <= 1):
        raise CognirError("--validation and --test are shares: from 0, and together at most 1")
    if any(count is not None and count < 1 for count in (r, problems, max_tokens)):
        raise CognirError("-r, --problems and --max-tokens must be at least 1")
    paths, done = as_paths(paths), Split()
    _SPLIT.check(Path(output), paths)
    rows = _rows(paths, _measure(encoder, max_tokens), done.left_out, settings)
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
    with _SPLIT.writing(Path(output)) as folder:
        for name, part in zip(_SETS, (*parts, cobol), strict=True):
            short = ((label, row) for label in part for row in part[label] if row.is_short)
            for variant, kept in ((name, part), (f"{name}-short", splits.by_problem(short))):
                done.sets |= _write_set(folder, variant, kept, None if part is cobol else r, seed)
        if not done.sets:
            raise CognirError(f"no problem has {(r or 1) + 1} programs, so nothing was written")
        record = {"seed": seed, "max_tokens": max_tokens, "encoder": encoder and str(encoder)}
        (folder / _SPLIT.marker).write_text(json.dumps(record | asdict(done), indent=2) + "\n")
    return done


def _measure(encoder: AnyPath | None, max_tokens: int) -> Callable[[str], bool]:
    if encoder is None:
        return lambda sbt: sbt.count(" ") < max_tokens
    with ml_extra("--encoder"):
        from cognir.ml.encoder import layout_of
    return layout_of(str(encoder), max_tokens).fits


def _rows(
    paths: Paths, fits: Callable[[str], bool], left_out: dict[str, int], settings: BatchSettings
) -> list[tuple[str, _Row]]:
    rows = [
        (label, _Row(index, language, code, fits(sbt)))
        for label, index, language, (code, sbt) in _labelled(paths, _texts, left_out, settings)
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


def _labelled(
    paths: Paths,
    reader: Callable[[CompilationUnit], Input],
    left_out: dict[str, int],
    settings: BatchSettings,
) -> Iterator[tuple[str, Key, str, Input]]:
    """The label, index, language and input of each program that has a label and no error."""
    any_labelled = False
    for outcome in process(paths, partial(_read, reader), **settings):
        if outcome.failed or outcome.index is None or outcome.label is None:
            reason = "with errors" if outcome.failed else "with no label"
            left_out[reason] = left_out.get(reason, 0) + 1
        else:
            any_labelled = True
            yield str(outcome.label), outcome.index, *outcome.result
    if not any_labelled:
        raise CognirError(
            "no program with a `label` could be read; give a labelled corpus or a CodeNet folder"
        )


def _read(
    reader: Callable[[CompilationUnit], Input], _: Program, unit: CompilationUnit
) -> tuple[str, Input]:
    return unit.language, reader(unit)


def train(
    corpus: Paths,
    output: AnyPath,
    *,
    preset: str = "sbt",
    restart: bool = False,
    tell: Tell = lambda _: None,
    **settings: Any,
) -> Path:
    """Train a model on the C programs of a split or a labelled corpus, and give its folder.

    `settings` are the fields of `Recipe` that differ from the preset's, and `BatchSettings`. An
    unfinished training resumes, unless told to `restart`. `tell` gets a line on each advance.
    """
    paths, folder = as_paths(corpus), Path(output)
    changes = {n: v for n in RECIPE_FIELDS if (v := settings.pop(n, None)) is not None}
    _MODEL.check(folder, paths)
    if preset == "default":
        _train_default(paths, folder, changes, tell, settings)
    else:
        _train_encoder(paths, folder, recipe_for(preset, changes), restart, tell, settings)
    return folder


def _train_encoder(
    paths: list[Path], folder: Path, recipe: Recipe, restart: bool, tell: Tell, settings: Any
) -> None:
    with ml_extra("training"):
        from cognir.ml.training import Training
    training = Training(recipe, tell, settings.get("progress", False))
    if not training.is_main:
        settings |= {"progress": False, "report": None}

    def read(corpora: list[Path]) -> Problems[str]:
        reader = READERS[recipe.input]
        return splits.by_problem(_c_programs(corpora, reader, training.tell, settings))

    problems = read(_training_sets(paths))
    held_out = [path / "validation.jsonl" for path in paths if _is_split(path)]
    if held_out := [path for path in held_out if path.exists()]:
        validation = read(held_out)
        problems = {label: problems[label] for label in problems if label not in validation}
    else:
        problems, validation, _ = splits.divide(problems, recipe.seed, validation=_HELD_OUT)
    record = training.run(problems, validation, folder, restart)
    if training.is_main:
        with _MODEL.writing(folder) as unfinished:
            training.encoder.save(unfinished, training=record)
        training.checkpoint.remove()
    training.accelerator.wait_for_everyone()


def _train_default(
    paths: list[Path], folder: Path, changes: dict[str, Any], tell: Tell, settings: Any
) -> None:
    seed = changes.pop("seed", 0)
    if changes:
        raise CognirError(f"the preset `default` takes no {flag(min(changes))}")
    with ml_extra("training"):
        from cognir.ml import bag, bag_training
    programs = _c_programs(_training_sets(paths), bag.read, tell, settings)
    with _MODEL.writing(folder) as unfinished:
        bag_training.train_bag(programs, unfinished, seed=seed)


def _is_split(path: Path) -> bool:
    return (path / _SPLIT.marker).is_file()


def _training_sets(paths: list[Path]) -> list[Path]:
    return [path / "train.jsonl" if _is_split(path) else path for path in paths]


def _c_programs(
    paths: Paths,
    reader: Callable[[CompilationUnit], Input],
    tell: Tell,
    settings: BatchSettings,
) -> list[tuple[str, Input]]:
    """No COBOL label is learned from, so that results on COBOL are zero-shot."""
    programs = []
    left_out: dict[str, int] = {}
    for label, _, language, read in _labelled(paths, reader, left_out, settings):
        if language == "c":
            programs.append((label, read))
        else:
            left_out["in COBOL"] = left_out.get("in COBOL", 0) + 1
    if not programs:
        raise CognirError("models learn from C alone, and the corpus has no labelled C program")
    if left_out:
        tell(describe_left_out(left_out))
    return programs


def describe_left_out(left_out: dict[str, int]) -> str:
    return "programs left out: " + ", ".join(f"{n:,} {reason}" for reason, n in left_out.items())


@dataclass(slots=True)
class Results:
    """For each model, an evaluation on each of the `corpora`. `str` gives a Markdown table."""

    corpora: list[str]
    random: list[float]
    models: dict[str, list[Evaluation]]

    def __str__(self) -> str:
        rows = [["MAP@R", *self.corpora], ["random", *(f"{score:.2f}" for score in self.random)]]
        for name, scores in self.models.items():
            rows.append([name, *(_cell(score) for score in scores)])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _cell(score: Evaluation) -> str:
    low, high = score.interval
    return f"{score.map_at_r:.2f} ({low:.1f}-{high:.1f})"


def results(
    corpora: Paths | Iterable[AnyPath | tuple[AnyPath, AnyPath]],
    models: Paths = (),
    *,
    untuned: AnyPath | Sequence[AnyPath] = (),
    **settings: Unpack[BatchSettings],
) -> Results:
    """The MAP@R of each model, and of each `untuned` encoder as published, on each corpus.

    A split stands for its test sets, and a pair of corpora for queries and the pool they search.
    """
    columns = list(_columns([corpora] if isinstance(corpora, str | PathLike) else corpora))
    encoders = [untuned] if isinstance(untuned, str | PathLike) else untuned
    folders = {str(folder): folder for folder in as_paths(models)}
    if not columns or not (folders or encoders):
        raise CognirError("give a corpus, and a --model or an --untuned encoder")
    for folder in folders.values():
        load_model(folder)  # a wrong name should not wait behind hours of evaluation
    scores = {}
    with ExitStack() as stack:
        published = {f"{name}, untuned": _as_published(str(name), stack) for name in encoders}
        for name, folder in (published | folders).items():
            scores[name] = [
                evaluate(corpus, against, evidence=["learned"], model=folder, **settings)
                for corpus, against in columns
            ]
            settings.pop("report", None)  # the next model would only repeat them
    names = [" in ".join(_title(path) for path in column if path) for column in columns]
    return Results(names, [score.random_map_at_r for score in scores[name]], scores)


def _columns(
    corpora: Iterable[AnyPath | tuple[AnyPath, AnyPath]],
) -> Iterator[tuple[Path, Path | None]]:
    for corpus in corpora:
        paths = as_paths(corpus)
        for path in paths:
            path.stat()
        if len(paths) > 1:
            yield paths[0], paths[1]
        elif _is_split(paths[0]):
            tests = (paths[0] / f"{name}.jsonl" for name in _PAPER_R)
            yield from ((test, None) for test in tests if test.exists())
        else:
            yield paths[0], None


def _title(corpus: Path) -> str:
    name = corpus.name.removesuffix(".gz").removesuffix(".jsonl")
    return f"{corpus.parent.name}/{name}" if _is_split(corpus.parent) else name


def _as_published(name: str, stack: ExitStack) -> Path:
    with ml_extra("--untuned"):
        from cognir.ml.encoder import published_encoder
    folder = Path(stack.enter_context(TemporaryDirectory()))
    published_encoder(name, PRESETS["untuned"]).save(folder)
    return folder
