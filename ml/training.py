"""Training an encoder, on whatever devices and processes accelerate finds."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from hashlib import blake2b
from math import ceil
from pathlib import Path
from random import Random
from statistics import fmean
from time import monotonic
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import gather_object
from tqdm import tqdm

from cognir.metamodel.diagnostics import CognirError
from cognir.ml.checkpoints import Checkpoint
from cognir.ml.encoder import Encoder, new_encoder, published_encoder
from cognir.ml.metrics import best_threshold
from cognir.ml.models import Vectors
from cognir.ml.objectives import OBJECTIVES, Objective
from cognir.ml.recipes import Recipe
from cognir.ml.splits import Problems, by_problem, some_problems

_SECONDS_BETWEEN_CHECKPOINTS = 300
_WARM_UP = 0.1
_VALIDATED_A_PROBLEM = 4


class Training:
    """Each step's batch, dropout and rate follow from its number, so a resumed run is the same."""

    encoder: Encoder
    checkpoint: Checkpoint

    def __init__(self, recipe: Recipe, tell: Callable[[str], None], progress: bool) -> None:
        """Fetches the encoder now, so that a wrong name shows before the corpus is read."""
        # An encoder's pooler gets no gradient.
        sharing = DistributedDataParallelKwargs(find_unused_parameters=True)
        self.accelerator = Accelerator(kwargs_handlers=[sharing])
        self.is_main: bool = self.accelerator.is_main_process
        self.recipe, self.progress = recipe, progress and self.is_main
        self.tell = tell if self.is_main else lambda _: None
        torch.manual_seed(recipe.seed)
        if recipe.encoder:
            self.encoder = published_encoder(recipe.encoder, recipe)

    def run(
        self, problems: Problems[str], validation: Problems[str], checkpoint: Path, restart: bool
    ) -> dict[str, Any]:
        """Leaves `encoder` at its best validation F1, and gives the record of the run."""
        recipe = self.recipe
        if not recipe.encoder:
            self.encoder = new_encoder([t for texts in problems.values() for t in texts], recipe)
        self.problems = self._usable(problems, "training")
        self.validation = _sample(self._usable(validation, "validation"), recipe)
        self._open_checkpoint(checkpoint, restart)
        self._set_dropout()
        self.encoder.to(self.accelerator.device)

        programs = sum(map(len, self.problems.values()))
        a_step = recipe.batch_size * self.accelerator.num_processes
        steps = ceil(recipe.epochs * programs / a_step) if recipe.steps is None else recipe.steps
        stages = [recipe.loss] if recipe.encoder else ["auto-encoder", recipe.loss]
        self.tell(f"training on {programs:,} programs of {len(self.problems):,} problems")
        for number, stage in enumerate(stages):
            if steps and self.checkpoint.step <= (number + 1) * steps:
                self._run_stage(stage, number * steps, steps)
        if not steps:
            self._record({"step": 0} | self._validate())

        best = self._best()
        self.encoder.load_state_dict(self.checkpoint.best)
        self.encoder.threshold = best["threshold"]
        return {
            "recipe": asdict(recipe),
            "problems": len(self.problems),
            "programs": programs,
            "steps": self.checkpoint.step,
            "validation_f1": best["f1"],
            "history": self.checkpoint.history,
        }

    def _usable(self, problems: Problems[str], purpose: str) -> Problems[str]:
        layout, within = self.encoder.layout, ""
        if self.recipe.only_short:
            labelled = ((label, text) for label, texts in problems.items() for text in texts)
            problems = by_problem(each for each in labelled if layout.fits(each[1]))
            within = f" within {layout.max_tokens} tokens (--max-tokens)"
        if len(problems) < 2:
            raise CognirError(
                f"{purpose} needs 2 problems that each have 2 C programs{within},"
                f" and has {len(problems)}"
            )
        return problems

    def _open_checkpoint(self, path: Path, restart: bool) -> None:
        run = blake2b(repr((self.recipe, self.accelerator.num_processes)).encode())
        for problem in (*self.problems.items(), *self.validation.items()):
            run.update(repr(problem).encode())
        self.checkpoint = Checkpoint(path, run.hexdigest())
        if not restart:
            self.checkpoint.resume()
        if self.checkpoint.step:
            self.tell(f"resuming after step {self.checkpoint.step:,}")

    def _set_dropout(self) -> None:
        for module in self.encoder.modules():
            if isinstance(module, torch.nn.Dropout) and self.recipe.dropout is not None:
                module.p = self.recipe.dropout

    def _run_stage(self, stage: str, before: int, steps: int) -> None:
        accelerator, checkpoint, recipe = self.accelerator, self.checkpoint, self.recipe
        torch.manual_seed(recipe.seed)
        objective = OBJECTIVES[stage](self.encoder).to(accelerator.device)
        optimizer = torch.optim.AdamW(objective.parameters(), weight_decay=0, fused=True)
        if done := checkpoint.step - before:
            checkpoint.restore(objective, optimizer)
        shared, stepper = accelerator.prepare(objective, optimizer)
        losses, saved = [], monotonic()
        for step in self._with_bar(range(done + 1, steps + 1), stage):
            checkpoint.step += 1
            for group in stepper.param_groups:
                group["lr"] = recipe.learning_rate * _schedule(step, steps)
            try:
                losses.append(self._step(shared, stepper))
            except torch.OutOfMemoryError as error:
                raise CognirError("out of memory; lower --batch-size or --max-tokens") from error
            is_due = step % recipe.validate_every == 0 or step == steps
            if is_due:
                entry = {"step": checkpoint.step, "stage": stage, "loss": fmean(losses)}
                self._record(entry | (self._validate() if objective.is_validated else {}))
                losses.clear()
            if self.is_main and (is_due or monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS):
                checkpoint.save(objective, optimizer)
                saved = monotonic()
        accelerator.free_memory()

    def _with_bar(self, steps: range, stage: str) -> Iterable[int]:
        hidden = None if self.progress else True  # None shows it in a terminal only
        done, total = steps.start - 1, steps.stop - 1
        return tqdm(steps, stage, total, initial=done, unit=" steps", leave=False, disable=hidden)

    def _step(self, objective: Objective, optimizer: torch.optim.Optimizer) -> float:
        accelerator, step = self.accelerator, self.checkpoint.step
        random = Random(f"{self.recipe.seed} {step} {accelerator.process_index}")
        torch.manual_seed(random.getrandbits(32))
        objective.train()
        loss = objective(self.problems, random)
        if not loss.isfinite():
            raise CognirError(f"the loss diverged at step {step:,}; try a lower --learning-rate")
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(objective.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return float(loss.detach())

    def _validate(self) -> dict[str, float]:
        labelled = [(label, text) for label, texts in self.validation.items() for text in texts]
        mine = labelled[self.accelerator.process_index :: self.accelerator.num_processes]
        vectors = self.encoder.embed([text for _, text in mine])
        shares = gather_object([([label for label, _ in mine], vectors)])
        labels = [label for share, _ in shares for label in share]
        f1, threshold = judge_pairs(np.concatenate([v for _, v in shares]), labels)
        return {"f1": f1, "threshold": threshold}

    def _record(self, entry: dict[str, Any]) -> None:
        self.checkpoint.history.append(entry)
        if "f1" in entry and self._best() is entry:
            weights = self.encoder.state_dict()
            self.checkpoint.best = {name: t.to("cpu", copy=True) for name, t in weights.items()}
        loss = [f"{entry['stage']} loss {entry['loss']:.4f}"] if "loss" in entry else []
        f1 = [f"validation F1 {entry['f1']:.2f}"] if "f1" in entry else []
        with tqdm.external_write_mode():
            self.tell(f"step {entry['step']:,}: {', '.join(loss + f1)}")

    def _best(self) -> dict[str, Any]:
        return max(self.checkpoint.history, key=lambda entry: entry.get("f1", -1))


def _schedule(step: int, steps: int) -> float:
    """Up in a line to 1, then down in a line."""
    rising = ceil(_WARM_UP * steps)
    return min(step / rising, (steps + 1 - step) / (steps + 1 - rising))


def _sample(problems: Problems[str], recipe: Recipe) -> Problems[str]:
    """About `validation_size` programs, spread over the problems."""
    most = max(2, recipe.validation_size // _VALIDATED_A_PROBLEM)
    chosen = some_problems(problems, most, recipe.seed)
    each, random = recipe.validation_size // len(chosen), Random(recipe.seed)
    return {label: random.sample(texts, min(each, len(texts))) for label, texts in chosen.items()}


def judge_pairs(vectors: Vectors, labels: list[str]) -> tuple[float, float]:
    """The best F1 over all the pairs, out of 100, and the threshold for a search.

    The F1 is weighted as though half of the pairs were clones, like the paper's. In a search few
    are, so the threshold is fitted to the pairs as they come.
    """
    upper = np.triu_indices(len(labels), 1)
    cosines = (vectors @ vectors.T)[upper]
    problems = np.unique(labels, return_inverse=True)[1]
    order = np.argsort(-cosines, kind="stable")
    cosines, clones = cosines[order], (problems[:, None] == problems)[upper][order]
    found, mistaken = clones.cumsum() / clones.sum(), (~clones).cumsum() / (~clones).sum()
    # No threshold falls between equal cosines.
    f1 = 2 * found / (found + mistaken + 1) * np.append(cosines[1:] < cosines[:-1], True)
    return 100 * float(f1.max()), best_threshold(cosines, clones)
