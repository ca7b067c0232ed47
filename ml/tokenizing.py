"""From text to the windows of token ids that an encoder takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

Window = list[int]

_UNIXCODER_MODE = "<encoder-only>"
_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
_MOST_WORDS = 4096


@dataclass(slots=True)
class Layout:
    """A window is `prefix`, text and `suffix`, in at most `max_tokens`."""

    tokenizer: Tokenizer
    prefix: list[int]
    suffix: list[int]
    pad: int
    max_tokens: int

    def __post_init__(self) -> None:
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        # A `</s>` in a program is text.
        self.tokenizer.encode_special_tokens = True

    @property
    def room(self) -> int:
        return self.max_tokens - len(self.prefix) - len(self.suffix)

    def ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def fits(self, text: str) -> bool:
        return len(self.ids(text)) <= self.room

    def windows(self, text: str, whole: bool) -> list[Window]:
        """The start of the text, or the `whole` of it in the fewest windows, of equal length."""
        ids = self.ids(text)[: None if whole else self.room]
        count = max(1, -(-len(ids) // self.room))
        cuts = (len(ids) * part // count for part in range(count + 1))
        return [self.prefix + ids[start:end] + self.suffix for start, end in pairwise(cuts)]


def published_layout(name: str, max_tokens: int) -> Layout:
    """`<s> text </s>`, or for UniXcoder, `<s> <encoder-only> </s> text </s>`."""
    from transformers import AutoTokenizer

    published = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    tokenizer = published.backend_tokenizer
    start, end, pad = published.cls_token_id, published.sep_token_id, published.pad_token_id
    if None in (start, end, pad):
        raise ValueError("its tokenizer has no start, separator or padding token")
    if tokenizer.get_vocab_size(with_added_tokens=False) <= len(published.all_special_ids):
        raise ValueError("it has no tokenizer")
    mode = tokenizer.token_to_id(_UNIXCODER_MODE)
    prefix = [start] if mode is None else [start, mode, end]
    return Layout(tokenizer, prefix, [end], pad, max_tokens)


def learned_layout(texts: Iterable[str], max_tokens: int) -> Layout:
    """One id for each of the commonest words."""
    tokenizer = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.WordLevelTrainer(
        vocab_size=_MOST_WORDS, min_frequency=2, special_tokens=_SPECIAL, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    pad, _, start, end = range(len(_SPECIAL))
    return Layout(tokenizer, [start], [end], pad, max_tokens)
