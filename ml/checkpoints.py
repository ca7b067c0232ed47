"""The state of an unfinished training, in one safetensors file that is replaced whole."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.optim import Optimizer

from cognir.metamodel.diagnostics import CognirError
from cognir.ml.encoder import save_tensors


@dataclass(slots=True)
class Checkpoint:
    """`run` is a digest of the recipe and the data, and `step` counts through all the stages.

    `best` holds the weights that had the highest F1 in `history`.
    """

    path: Path
    run: str
    step: int = 0
    history: list[dict[str, Any]] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    def resume(self) -> None:
        """Take up the progress in the file, if there is one."""
        if not self.path.exists():
            return
        try:
            with safe_open(self.path, "pt") as file:
                run, self.step, self.history = json.loads(file.metadata()["progress"])
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise CognirError(f"{self.path}: the checkpoint is damaged; give --restart") from error
        if run != self.run:
            raise CognirError(
                f"{self.path}: this is an unfinished training with other settings or programs;"
                " run that one again to finish it, or give --restart to drop it"
            )
        self.best = self._part("best")

    def restore(self, objective: nn.Module, optimizer: Optimizer) -> None:
        objective.load_state_dict(self._part("weights"))
        moments: dict[int, dict[str, Tensor]] = {}
        for key, tensor in self._part("optimizer").items():
            parameter, name = key.split("/")
            moments.setdefault(int(parameter), {})[name] = tensor
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})

    def save(self, objective: nn.Module, optimizer: Optimizer) -> None:
        tensors = {f"weights/{name}": tensor for name, tensor in objective.state_dict().items()}
        tensors |= {f"best/{name}": tensor for name, tensor in self.best.items()}
        for parameter, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{parameter}/{name}": t for name, t in moments.items()}
        progress = json.dumps([self.run, self.step, self.history])
        partial = self.path.with_name(f"{self.path.name}.partial")
        try:
            save_tensors(tensors, partial, progress=progress)
            partial.replace(self.path)
        finally:
            partial.unlink(missing_ok=True)

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)

    def _part(self, part: str) -> dict[str, Tensor]:
        named = ((key.partition("/"), tensor) for key, tensor in load_file(self.path).items())
        return {name: tensor.clone() for (head, _, name), tensor in named if head == part}
