"""How the time, memory and size of an index grow, and how long a search in it takes.

python benchmarks/index_speed.py CORPUS [--rows N]... [--jobs N] [--evidence KINDS]
"""

import gzip
import json
import random
import statistics
import tempfile
from pathlib import Path

import click
from timing import COGNIR, measure

_SEARCHES = 5


@click.command()
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rows", "sizes", multiple=True, type=int, default=(2500, 5000, 10000))
@click.option("--jobs", default=1)
@click.option("--evidence", default="structure,learned,behaviour")
def main(corpus: Path, sizes: tuple[int, ...], jobs: int, evidence: str) -> None:
    with (gzip.open if corpus.suffix == ".gz" else open)(corpus, "rb") as file:
        offsets = list(range(sum(1 for _ in file)))
    random.Random(0).shuffle(offsets)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            rows, index = Path(folder, "rows.jsonl"), Path(folder, "index.db")
            queries = _draw(corpus, set(offsets[:size]), set(offsets[-_SEARCHES:]), rows)
            command = [*COGNIR, "index", rows, "-o", index, "-j", jobs, "--evidence", evidence]
            first, again = measure(command), measure(command)
            searches = [measure([*COGNIR, "search", query, "--index", index]) for query in queries]
            count = min(size, len(offsets))
            print(
                f"{count:,} rows: {first.cpu:.0f} CPU s ({1000 * first.cpu / count:.1f} ms a row),"
                f" largest process {first.megabytes:.0f} MB,"
                f" file {index.stat().st_size / 1e6:.0f} MB;"
                f" unchanged {again.cpu:.1f} CPU s;"
                f" a search {statistics.median(s.cpu for s in searches):.2f} CPU s at the median,"
                f" and {max(s.wall for s in searches):.2f} s by the clock at worst",
                flush=True,
            )


def _draw(corpus: Path, indexed: set[int], asked: set[int], rows: Path) -> list[Path]:
    """Streamed, because a child's peak memory starts from that of this process."""
    queries = []
    with (
        (gzip.open if corpus.suffix == ".gz" else open)(corpus, "rb") as file,
        rows.open("wb") as kept,
    ):
        for number, line in enumerate(file):
            if number in indexed:
                kept.write(line)
            if number in asked:
                row = json.loads(line)
                ending = "cbl" if row.get("language") == "cobol" else "c"
                queries.append(rows.with_name(f"query{number}.{ending}"))
                queries[-1].write_text(row["code"], "utf-8")
    return queries


if __name__ == "__main__":
    main()
