"""Programs exported for each CPU second, and the memory that takes.

python benchmarks/export_speed.py CORPUS [--jobs N]...
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--jobs", "all_jobs", multiple=True, type=int, default=(1, 2))
def main(corpus: Path, all_jobs: tuple[int, ...]) -> None:
    for jobs in all_jobs:
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "sbt.jsonl")
            arguments = ["export", str(corpus), "-o", str(output), "--jobs", str(jobs)]
            start = time.perf_counter()
            export = subprocess.Popen(
                [sys.executable, "-m", "cognir", *arguments], stderr=subprocess.DEVNULL
            )
            usage = os.wait4(export.pid, 0)[2]
            wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
            digest, rows = hashlib.sha256(), 0
            with output.open("rb") as lines:
                for line in lines:
                    digest.update(line)
                    rows += 1
        print(
            f"--jobs {jobs}: {rows:,} rows in {wall:.0f} s, {rows / cpu:.0f} a CPU second,"
            f" largest process {usage.ru_maxrss / 1024:.0f} MB, SHA-256 {digest.hexdigest()[:12]}"
        )


if __name__ == "__main__":
    main()
