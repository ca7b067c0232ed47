"""Programs exported for each CPU second, the memory that takes, and the rows' lengths.

python benchmarks/export_speed.py CORPUS [--jobs N]... [--ending .parquet] [-- EXPORT OPTIONS]
"""

import hashlib
import json
import tempfile
from pathlib import Path

import click
from timing import COGNIR, measure


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.argument("options", nargs=-1)
@click.option("--jobs", "all_jobs", multiple=True, type=int, default=(1, 2))
@click.option("--ending", default=".jsonl")
def main(corpus: Path, options: tuple[str, ...], all_jobs: tuple[int, ...], ending: str) -> None:
    for jobs in all_jobs:
        with tempfile.TemporaryDirectory() as folder:
            output, summary = Path(folder, f"rows{ending}"), Path(folder, "summary.json")
            arguments = [corpus, "-o", output, "--summary", summary, "--jobs", jobs, *options]
            cpu, wall, megabytes = measure([*COGNIR, "export", *arguments])
            if not summary.exists():
                raise click.ClickException("the export wrote nothing; run it alone to see why")
            counts, size = json.loads(summary.read_bytes()), output.stat().st_size
            with output.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        rows = counts["rows"]
        print(
            f"--jobs {jobs}: {rows:,} rows in {wall:.0f} s, {rows / cpu:.0f} a CPU second,"
            f" largest process {megabytes:.0f} MB, {size / 1e6:.1f} MB written,"
            f" SHA-256 {digest[:12]}"
        )
    print(
        f"tokens a row: mean {counts['tokens'] / rows:.0f}, median {counts['lengths']['median']};"
        f" {1 - counts['too_long'] / rows:.1%} of rows fit {counts['max_tokens']}"
    )


if __name__ == "__main__":
    main()
