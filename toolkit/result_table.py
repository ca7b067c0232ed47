"""The paper's table of results: each model on each test set."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from cognir.metamodel.diagnostics import CognirError
from cognir.ml.extra import ml_extra
from cognir.ml.models import load_model
from cognir.ml.recipes import PRESETS
from cognir.processing import BatchSettings
from cognir.ranking import Evaluation, evaluate
from cognir.settings import AnyPath, Paths, as_paths
from cognir.splitting import SPLIT, tested_sets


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
        elif SPLIT.is_at(paths[0]):
            if not (tests := tested_sets(paths[0])):
                raise CognirError(f"{paths[0]}: this split has no test set")
            yield from ((test, None) for test in tests)
        else:
            yield paths[0], None


def _title(corpus: Path) -> str:
    name = corpus.name.removesuffix(".gz").removesuffix(".jsonl") or str(corpus)
    return f"{corpus.parent.name}/{name}" if SPLIT.is_at(corpus.parent) else name


def _as_published(name: str, stack: ExitStack) -> Path:
    with ml_extra("--untuned"):
        from cognir.ml.encoder import published_encoder
    folder = Path(stack.enter_context(TemporaryDirectory()))
    published_encoder(name, PRESETS["untuned"]).save(folder)
    return folder
