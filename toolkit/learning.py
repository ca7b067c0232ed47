"""Training a model on a split or a labelled corpus."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from cognir.files import hidden_beside
from cognir.folders import FolderKind
from cognir.labelled import Input, describe_left_out, labelled
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.unit import CompilationUnit
from cognir.ml import splits
from cognir.ml.extra import ml_extra
from cognir.ml.models import MANIFEST
from cognir.ml.recipes import BAG_PRESETS, RECIPE_FIELDS, Recipe, flag, recipe_for
from cognir.ml.splits import HELD_OUT, Problems
from cognir.ml.texts import READERS
from cognir.processing import BatchSettings
from cognir.settings import AnyPath, Paths, as_paths
from cognir.splitting import SPLIT

Tell = Callable[[str], None]

MODEL = FolderKind(
    "model", MANIFEST, ("config.json", "tokenizer.json", "model.safetensors", "weights.safetensors")
)


def train(
    corpus: Paths,
    output: AnyPath,
    *,
    preset: str | None = None,
    restart: bool = False,
    tell: Tell = lambda _: None,
    **settings: Any,
) -> Path:
    """Train a model on the C programs of a split or a labelled corpus, and give its folder.

    With no `preset` it trains the built-in model further, or given an `encoder`, that one.
    `settings` are the fields of `Recipe` that differ from the preset's, and `BatchSettings`. An
    unfinished training resumes, unless told to `restart`. `tell` gets a line on each advance.
    """
    paths, folder = as_paths(corpus), Path(output)
    changes = {n: v for n in RECIPE_FIELDS if (v := settings.pop(n, None)) is not None}
    encoder = changes.get("encoder")
    preset = preset or ("contrastive" if encoder else "default")
    MODEL.check(folder, [*paths, *as_paths(encoder or ())])
    if preset in BAG_PRESETS:
        _train_bag(paths, folder, preset, changes, tell, settings)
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
    held_out = [path / "validation.jsonl" for path in paths if SPLIT.is_at(path)]
    if held_out := [path for path in held_out if path.exists()]:
        validation = read(held_out)
        problems = {label: problems[label] for label in problems if label not in validation}
    else:
        problems, validation, _ = splits.divide(problems, recipe.seed, validation=HELD_OUT)
    record = training.run(problems, validation, hidden_beside(folder, "checkpoint"), restart)
    if training.is_main:
        with MODEL.writing(folder) as unfinished:
            training.encoder.save(unfinished, training=record)
        training.checkpoint.remove()
    training.accelerator.wait_for_everyone()


def _train_bag(
    paths: list[Path], folder: Path, preset: str, changes: dict[str, Any], tell: Tell, settings: Any
) -> None:
    seed = changes.pop("seed", 0)
    if others := changes.keys() - {"steps"}:
        raise CognirError(
            f"the preset `{preset}` takes no {flag(min(others))}; choose a transformer's --preset"
        )
    with ml_extra("training"):
        from cognir.ml import bag, bag_training
    recipe = replace(bag_training.RECIPES[preset], **changes)
    programs = _c_programs(_training_sets(paths), bag.read, tell, settings)
    with MODEL.writing(folder) as unfinished:
        progress = settings.get("progress", False)
        outcome = bag_training.train_bag(programs, unfinished, recipe, seed, progress)
    tell(str(outcome))


def _training_sets(paths: list[Path]) -> list[Path]:
    return [path / "train.jsonl" if SPLIT.is_at(path) else path for path in paths]


def _c_programs(
    paths: list[Path],
    reader: Callable[[CompilationUnit], Input],
    tell: Tell,
    settings: BatchSettings,
) -> list[tuple[str, Input]]:
    """No COBOL label is learned from, so that results on COBOL are zero-shot."""
    programs = []
    left_out: Counter[str] = Counter()
    for label, _, language, read in labelled(paths, reader, left_out, settings):
        if language == "c":
            programs.append((label, read))
        else:
            left_out["in COBOL"] += 1
    if not programs:
        raise CognirError("models learn from C alone, and the corpus has no labelled C program")
    if left_out:
        tell(describe_left_out(left_out))
    return programs
