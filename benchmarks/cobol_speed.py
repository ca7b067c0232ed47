"""Times the COBOL front end, from source to resolved IR, beside its peers.

    python benchmarks/cobol_speed.py FOLDER [--peer-python PATH]

Every tool reads the same programs: those under FOLDER that `cobc -fsyntax-only` accepts, or all of
them if GnuCOBOL is not installed. Times are CPU times, and each is the least of the rounds.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import click

from cognir.frontends import build_unit
from cognir.frontends.finder import files_under
from cognir.frontends.options import Options
from cognir.frontends.reading import read_source

ENDINGS = {".cbl", ".cob", ".cobol"}

# The peer runs in a process of its own, so that it need not be installed beside cognir.
PEER = """
import sys, time
from cobolparser import parse_cobol
start, failed = time.process_time(), 0
for path in sys.stdin.read().splitlines():
    with open(path, errors="replace") as file:
        failed += not parse_cobol(file.read(), filename=path).success
print(time.process_time() - start, failed)
"""


def cobc_accepts(path: Path) -> bool:
    command = ["cobc", "-fsyntax-only", "-I", str(path.parent), str(path)]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def time_cobc(paths: list[Path]) -> tuple[float, int]:
    before = os.times()
    failed = sum(not cobc_accepts(path) for path in paths)
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system, failed


def time_cognir(paths: list[Path], root: Path) -> tuple[float, int]:
    options, start, failed = Options(root=root), time.process_time(), 0
    for path in paths:
        failed += bool(build_unit(read_source(path, options), str(path), "cobol", options).errors)
    return time.process_time() - start, failed


def time_peer(paths: list[Path], python: str) -> tuple[float, int]:
    listing = "\n".join(map(str, paths))
    run = subprocess.run(
        [python, "-c", PEER], input=listing, capture_output=True, text=True, check=True
    )
    seconds, failed = run.stdout.split()[-2:]
    return float(seconds), int(failed)


def has_peer(python: str) -> bool:
    command = [python, "-c", "import cobolparser"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", default=3, type=click.IntRange(1), show_default=True)
@click.option("--peer-python", default=sys.executable, help="A Python that has cobol-parser.")
def main(folder: Path, rounds: int, peer_python: str) -> None:
    paths = [path for path in files_under(folder) if path.suffix.lower() in ENDINGS]
    tools: dict[str, Callable[[], tuple[float, int]]] = {
        "cognir": lambda: time_cognir(paths, folder)
    }
    if shutil.which("cobc"):
        paths = list(filter(cobc_accepts, paths))
        tools["cobc -fsyntax-only"] = lambda: time_cobc(paths)
    if has_peer(peer_python):
        tools["cobol-parser"] = lambda: time_peer(paths, peer_python)
    if not paths:
        raise click.ClickException(f"there is no COBOL program to time under {folder}")
    lines = sum(path.read_bytes().count(b"\n") for path in paths)
    timings = [{name: run() for name, run in tools.items()} for _ in range(rounds)]
    best = {name: min(timing[name] for timing in timings) for name in tools}
    print(f"{len(paths):,} programs, {lines:,} lines")
    print(f"{'tool':20}{'CPU s':>8}{'lines/s':>10}{'x cognir':>10}{'failed':>8}")
    for name, (seconds, failed) in best.items():
        speed, ratio = lines / max(seconds, 1e-3), seconds / best["cognir"][0]
        print(f"{name:20}{seconds:8.2f}{speed:10,.0f}{ratio:10.2f}{failed:8}")


if __name__ == "__main__":
    main()
