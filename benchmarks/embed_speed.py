"""Source to vector with the default model, beside an encoder of UniXcoder's size.

python benchmarks/embed_speed.py CORPUS [--programs N] [--encoder NAME]

Both run on one core, with the model already loaded. The encoder reads source text, so only the
default model pays for parsing. Needs the `ml` extra.
"""

import random
import time
from pathlib import Path

import click
import torch
from judging import read_rows

import cognir
from cognir.ml.encoder import published_encoder
from cognir.ml.models import load_model
from cognir.ml.recipes import Recipe


@click.command()
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--programs", default=40)
@click.option("--encoder", default="FacebookAI/roberta-base", help="It has UniXcoder's layers.")
def main(corpus: Path, programs: int, encoder: str) -> None:
    torch.set_num_threads(1)
    rows = random.Random(0).sample(read_rows(corpus), programs + 1)
    small, large = load_model(), published_encoder(encoder, Recipe(input="source"))

    def times(some: list[dict[str, str]]) -> tuple[float, float]:
        start = time.process_time()
        units = (cognir.parse_text(row["code"], row["language"]) for row in some)
        small.embed([small.reader(unit) for unit in units])
        middle = time.process_time()
        large.embed([" ".join(row["code"].split()) for row in some])
        return middle - start, time.process_time() - middle

    times(rows[:1])
    ours, theirs = (1000 * seconds / programs for seconds in times(rows[1:]))
    print(f"default model {ours:.1f} ms, {encoder} {theirs:.0f} ms: {theirs / ours:.0f}x")


if __name__ == "__main__":
    main()
