"""A transformer that turns a program's text into one vector, and its model folder."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from operator import index
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import MODEL_MAPPING, AutoConfig, PreTrainedConfig, PreTrainedModel
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES
from transformers.utils import logging as library_logging

from cognir.metamodel.diagnostics import CognirError
from cognir.ml.models import LARGEST_WEIGHT, MANIFEST, Vectors, load_model, own_file, write_manifest
from cognir.ml.recipes import Recipe
from cognir.ml.texts import READERS
from cognir.ml.tokenizing import Layout, Window, learned_layout, published_layout

Windows = list[Window]

_FILES = ("config.json", "model.safetensors", "tokenizer.json")
_CPU_TOKENS_A_PASS = 1024  # more would leave the cache
_GPU_TOKENS_A_PASS = 16_384
_TEXTS_AT_ONCE = 512
_FROM_SCRATCH = {
    "model_type": "bert",
    "hidden_size": 192,
    "intermediate_size": 768,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
}


class Encoder(nn.Module):
    """A program's vector is the mean of its tokens' last states, scaled to length 1."""

    def __init__(self, network: PreTrainedModel, layout: Layout, recipe: Recipe) -> None:
        super().__init__()
        self.network, self.layout, self.recipe = network, layout, recipe
        self.reader = READERS[recipe.input]
        self.threshold = 0.5

    def forward(self, programs: Sequence[Windows]) -> Tensor:
        windows = [(window, owner) for owner, own in enumerate(programs) for window in own]
        # Windows of like length go together, so that little of a pass is padding.
        windows.sort(key=lambda owned: -len(owned[0]))
        device = self.network.device
        budget = _CPU_TOKENS_A_PASS if device.type == "cpu" else _GPU_TOKENS_A_PASS
        sums: list[Tensor] = []
        while len(sums) < len(windows):
            count = max(1, budget // len(windows[len(sums)][0]))
            ids, mask = self.padded([w for w, _ in windows[len(sums) : len(sums) + count]])
            with self.autocast():
                states = self.network(input_ids=ids, attention_mask=mask).last_hidden_state
            sums += (states.float() * mask[..., None]).sum(1)
        owners = torch.tensor([owner for _, owner in windows], device=device)
        totals = torch.zeros(len(programs), len(sums[0]), device=device)
        return nn.functional.normalize(totals.index_add(0, owners, torch.stack(sums)))

    def padded(self, windows: Windows) -> tuple[Tensor, Tensor]:
        """The ids, and a mask that is 1 where they are not padding."""
        width, device = max(map(len, windows)), self.network.device
        ids = [window + [self.layout.pad] * (width - len(window)) for window in windows]
        mask = [[1] * len(window) + [0] * (width - len(window)) for window in windows]
        return torch.tensor(ids, device=device), torch.tensor(mask, device=device)

    def autocast(self) -> torch.autocast:
        is_mixed = self.recipe.precision == "bf16"
        return torch.autocast(self.network.device.type, torch.bfloat16, enabled=is_mixed)

    def windows(self, text: str) -> Windows:
        return self.layout.windows(text, self.recipe.whole)

    @torch.no_grad()
    def embed(self, inputs: Sequence[str]) -> Vectors:
        self.eval()
        texts = sorted(set(inputs))
        vectors = torch.empty(len(texts), self.network.config.hidden_size)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            vectors[part] = self([self.windows(text) for text in texts[part]]).cpu()
        rows = {text: row for row, text in enumerate(texts)}
        return vectors.numpy()[[rows[text] for text in inputs]]

    def save(self, folder: Path, **record: Any) -> None:
        """transformers' `AutoModel` reads these files too."""
        layout = self.layout
        config, weights, tokens = (folder / name for name in _FILES)
        config.write_text(self.network.config.to_json_string(), "utf-8")
        tokens.write_text(layout.tokenizer.to_str(), "utf-8")
        save_tensors(self.network.state_dict(), weights, format="pt")
        write_manifest(
            folder,
            "encoder",
            reads_source=self.recipe.input == "source",
            threshold=self.threshold,
            reading={name: getattr(self.recipe, name) for name in ("input", "whole", "precision")},
            layout={n: getattr(layout, n) for n in ("prefix", "suffix", "pad", "max_tokens")},
            **record,
        )


def save_tensors(tensors: dict[str, Tensor], path: Path, **metadata: str) -> None:
    # The library makes its file private; this one follows the umask, like its neighbours.
    path.touch()
    mode = path.stat().st_mode
    with _blaming(f"{path}: cannot write it"):
        save_file({name: t.contiguous() for name, t in tensors.items()}, path, metadata)
    path.chmod(mode)


def load(folder: Path, manifest: dict[str, Any]) -> Encoder:
    """Reads three files by name. transformers never sees the folder, so none can redirect it."""
    config, weights, tokens = (own_file(folder, name) for name in _FILES)
    with _blaming(f"{folder}: the model is damaged"):
        network = _network(None, json.loads(config.read_bytes()), state_dict=load_file(weights))
        tokenizer = Tokenizer.from_buffer(tokens.read_bytes())
        layout = Layout(tokenizer, **manifest["layout"])
        ids = [*layout.prefix, *layout.suffix, layout.pad, tokenizer.get_vocab_size() - 1]
        if not 1 <= index(layout.room) <= layout.max_tokens <= _positions(network):
            raise ValueError("its windows do not suit its network")
        if not all(0 <= index(id_) < network.config.vocab_size for id_ in ids):
            raise ValueError("its tokens do not suit its network")
        encoder = Encoder(network, layout, Recipe(**manifest["reading"]))
        encoder.threshold = manifest["threshold"]
        if not np.isfinite(encoder.embed(["a trial"])).all():  # some faults show only in use
            raise ValueError("its vectors are not numbers")
    return encoder.to("cuda" if torch.cuda.is_available() else "cpu")


def published_encoder(name: str, recipe: Recipe) -> Encoder:
    """The encoder with this name on the Hugging Face hub, or in this folder."""
    if ours := _trained_here(name):
        network = ours.network.cpu()
    else:
        with _blaming(f"cannot load the encoder `{name}`"):
            network = _network(name, PreTrainedConfig.get_config_dict(name)[0])
    return Encoder(network, layout_of(name, min(recipe.max_tokens, _positions(network))), recipe)


def layout_of(name: str, max_tokens: int) -> Layout:
    if ours := _trained_here(name):
        return replace(ours.layout, max_tokens=max_tokens)
    with _blaming(f"cannot load the tokenizer `{name}`"):
        return published_layout(name, max_tokens)


def _trained_here(name: str) -> Encoder | None:
    """A model folder of cognir's is read by `load`, with its checks."""
    if not (Path(name) / MANIFEST).exists():
        return None
    if not isinstance(model := load_model(Path(name)), Encoder):
        raise CognirError(f"{name}: this model is not a transformer, and has no tokenizer")
    return model


def new_encoder(texts: Sequence[str], recipe: Recipe) -> Encoder:
    """A small transformer with random weights, whose vocabulary is that of the texts."""
    layout = learned_layout(texts, recipe.max_tokens)
    sizes = {
        "vocab_size": layout.tokenizer.get_vocab_size(),
        "max_position_embeddings": recipe.max_tokens,
    }
    config = _config(_FROM_SCRATCH | sizes)
    return Encoder(_class_of(config)(config), layout, recipe)


def _config(settings: dict[str, Any]) -> PreTrainedConfig:
    """Keeps only the architecture's own settings: others can name code or files to fetch."""
    kind = settings.get("model_type")
    if not kind:
        raise ValueError("it has no config.json that gives a `model_type`")
    if kind not in MODEL_FOR_MASKED_LM_MAPPING_NAMES or settings.get("is_encoder_decoder"):
        raise ValueError(f"`{kind}` is not a text encoder like BERT or RoBERTa")
    plain = AutoConfig.for_model(kind)
    own = plain.to_dict().keys() - {"model_type", "dtype", "architectures", *plain.sub_configs}
    kept = {name: settings[name] for name in own & settings.keys() if not name.startswith("_")}
    # UniXcoder can be a decoder too, and as one it would see only to its left.
    kept |= {"is_decoder": False, "use_cache": False, "return_dict": True}
    return AutoConfig.for_model(kind, **kept)


def _class_of(config: PreTrainedConfig) -> Any:
    return MODEL_MAPPING[type(config)]


def _network(name: str | None, settings: dict[str, Any], **weights: Any) -> PreTrainedModel:
    config = _config(settings)
    network, loaded = _class_of(config).from_pretrained(
        name,
        config=config,
        dtype=torch.float32,
        weights_only=True,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
        **weights,
    )
    # A published encoder comes with heads that are not wanted here.
    if loaded["mismatched_keys"] or (name is None and loaded["unexpected_keys"]):
        raise ValueError("its weights do not have the shape that config.json gives")
    if missing := [key for key in loaded["missing_keys"] if not key.startswith("pooler.")]:
        raise ValueError(f"it has no weights for {min(missing)}")
    if not all((weight.abs() < LARGEST_WEIGHT).all() for weight in network.parameters()):
        raise ValueError("its weights hold NaN or a vast number")
    return cast(PreTrainedModel, network)


def _positions(network: PreTrainedModel) -> int:
    """The longest input. RoBERTa counts positions from just past its padding id."""
    table = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return int(network.config.max_position_embeddings - (0 if padding is None else padding + 1))


@contextmanager
def _blaming(subject: str) -> Iterator[None]:
    """Hushes the libraries, and gives their faults, which share no class, as one line."""
    output: Any = library_logging
    verbosity, had_bars = output.get_verbosity(), output.is_progress_bar_enabled()
    output.set_verbosity(logging.CRITICAL)
    output.disable_progress_bar()
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        cause = f"it lacks {cause}" if isinstance(error, KeyError) else cause
        raise CognirError(f"{subject}: {cause}") from error
    finally:
        output.set_verbosity(verbosity)
        if had_bars:
            output.enable_progress_bar()
