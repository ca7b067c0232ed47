"""The losses that train an encoder. What they add to it is dropped afterwards."""

from collections.abc import Sequence
from itertools import islice
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from cognir.ml.encoder import Encoder, Windows
from cognir.ml.splits import Problems, draw_clones, draw_pairs

Pair = tuple[str, str, bool]

_TEMPERATURE = 0.05
_MARGIN = 1.0
# Training holds every window's activations, so a long program gives a sample of its windows.
_MOST_WINDOWS = 4


class Objective(nn.Module):
    """Calling it draws a batch from the problems, and gives its loss."""

    is_validated = True

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, problems: Problems[str], random: Random) -> Tensor:
        firsts, seconds, clones = zip(*self.draw(problems, random), strict=True)
        vectors = self.encoder([self.windows(text, random) for text in firsts + seconds])
        first, second = vectors.chunk(2)
        return self.loss(first, second, torch.tensor(clones, device=vectors.device))

    def draw(self, problems: Problems[str], random: Random) -> Sequence[Pair]:
        return list(islice(draw_pairs(problems, random), self.encoder.recipe.batch_size))

    def windows(self, text: str, random: Random) -> Windows:
        windows = self.encoder.windows(text)
        return random.sample(windows, min(len(windows), _MOST_WINDOWS))

    def loss(self, first: Tensor, second: Tensor, clones: Tensor) -> Tensor:
        raise NotImplementedError


class PairClassifier(Objective):
    """Cross-entropy on whether a pair are clones, judged from the cosine that also ranks them."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder)
        self.scale = nn.Parameter(torch.tensor(10.0))
        self.boundary = nn.Parameter(torch.tensor(0.7))

    def loss(self, first: Tensor, second: Tensor, clones: Tensor) -> Tensor:
        logits = self.scale * ((first * second).sum(1) - self.boundary)
        return functional.binary_cross_entropy_with_logits(logits, clones.float())


class Siamese(Objective):
    """Draws clones together, and pushes other pairs a margin apart."""

    def loss(self, first: Tensor, second: Tensor, clones: Tensor) -> Tensor:
        distance = functional.pairwise_distance(first, second)
        return torch.where(clones, distance, (_MARGIN - distance).relu()).square().mean()


class InBatch(Objective):
    """Each program must pick its clone from among all the others in the batch."""

    def draw(self, problems: Problems[str], random: Random) -> Sequence[Pair]:
        return draw_clones(problems, self.encoder.recipe.batch_size, random)

    def loss(self, first: Tensor, second: Tensor, clones: Tensor) -> Tensor:
        vectors = torch.cat([first, second])
        places = torch.arange(len(vectors), device=vectors.device)
        cosines = (vectors @ vectors.T).masked_fill(places[:, None] == places, -torch.inf)
        return functional.cross_entropy(cosines / _TEMPERATURE, places.roll(len(first)))


class AutoEncoder(Objective):
    """A decoder spells a window out again. It sees only the window's vector, so it cannot copy."""

    is_validated = False

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder)
        config = encoder.network.config
        width = config.hidden_size
        self.words = nn.Embedding(config.vocab_size, width)
        self.places = nn.Embedding(encoder.layout.max_tokens, width)
        layer = nn.TransformerDecoderLayer(
            width, config.num_attention_heads, config.intermediate_size, 0.0, batch_first=True
        )
        self.decoder = nn.TransformerDecoder(layer, num_layers=2)
        self.spell = nn.Linear(width, config.vocab_size)

    def forward(self, problems: Problems[str], random: Random) -> Tensor:
        windows = [self.windows(text, random)[0] for text, _, _ in self.draw(problems, random)]
        vectors = self.encoder([[window] for window in windows])
        ids, mask = self.encoder.padded(windows)
        length = ids.shape[1] - 1
        earlier = self.words(ids[:, :-1]) + self.places.weight[:length]
        causal = nn.Transformer.generate_square_subsequent_mask(length, ids.device)
        # At length 1, a vector would be lost among states whose every part is near 1.
        memory = vectors[:, None] * vectors.shape[1] ** 0.5
        wanted = mask[:, 1:].bool()
        with self.encoder.autocast():
            logits = self.spell(self.decoder(earlier, memory, causal, tgt_is_causal=True)[wanted])
        return functional.cross_entropy(logits.float(), ids[:, 1:][wanted])


OBJECTIVES: dict[str, type[Objective]] = {
    "pairs": PairClassifier,
    "siamese": Siamese,
    "in-batch": InBatch,
    "auto-encoder": AutoEncoder,
}
