"""Every command, by the clock: through the command line, and as a call in Python.

python benchmarks/commands.py files FILE... --index DB
python benchmarks/commands.py batches PATH... [--only check,export] [--api]

Both print Markdown. A call is timed after one that is not, so it leaves out the imports.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click
from timing import COGNIR, measure

import cognir

SMALL = Path(__file__).parent.parent / "examples" / "estate" / "gcd.c"
EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)

# A command's arguments, with IN for its input, and its call.
ON_A_UNIT: dict[str, Callable[[Any], object]] = {
    "check IN": lambda _: None,
    "sbt IN": lambda unit: cognir.sbt(unit),
    "ir IN": lambda unit: cognir.ir(unit),
    "ir IN -o out.json": lambda unit: cognir.ir(unit, "json"),
    "ir IN -o out.xmi": lambda unit: cognir.ir(unit, "xmi"),
    "symbols IN": lambda unit: cognir.describe_symbols(unit),
    "draw IN --view ast -o out.svg": lambda unit: cognir.draw(unit, "out.svg", "ast"),
    "draw IN --view cfg -o out.svg": lambda unit: cognir.draw(unit, "out.svg", "cfg"),
    "draw IN --view dataflow -o out.svg": lambda unit: cognir.draw(unit, "out.svg", "dataflow"),
    "explore IN -o out.html": lambda unit: cognir.explore(unit, "out.html"),
    "run IN": lambda unit: cognir.run(unit),
    "compare IN IN": lambda unit: cognir.compare(unit, unit),
    "search IN --index index.db": lambda unit: cognir.search(unit, "index.db"),
}
ON_A_BATCH: dict[str, Callable[..., object]] = {
    "check IN": lambda path, **how: list(cognir.check(path, **how)),
    "symbols IN": lambda path, **how: cognir.describe_symbols(path, **how),
    "draw IN -o out.svg": lambda path, **how: cognir.draw(cognir.call_graph(path, **how), "o.svg"),
    "export IN -o out.jsonl": lambda path, **how: cognir.export(path, "out.jsonl", **how),
    "clones IN --evidence structure": lambda path, **how: cognir.find_clones(
        path, evidence="structure", **how
    ),
    "clones IN": lambda path, **how: cognir.find_clones(path, **how),
    "index IN -o out.db": lambda path, **how: cognir.build_index(path, "out.db", **how),
    "rank IN": lambda path, **how: cognir.rank(path, **how),
    "evaluate IN": lambda path, **how: cognir.evaluate(path, **how),
    "split IN -o sets": lambda path, **how: cognir.split(path, "sets", **how),
    "train IN -o model": lambda path, **how: cognir.train(path, "model", **how),
}


def command_line(line: str, path: Path) -> list[object]:
    return [*COGNIR, *(path if word == "IN" else word for word in line.split())]


def title(line: str) -> str:
    words = line.replace(" IN", "").replace(" -o out.svg", "").partition(" --index")[0]
    return f"`{words}`"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(titles: Iterable[str]) -> None:
    print_row("command", *(titles := list(titles)))
    print_row(*["---"] * (len(titles) + 1))


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    with suppress(cognir.CognirError):
        call()
    return time.perf_counter() - start


@click.group(help=__doc__)
@click.pass_context
def main(context: click.Context) -> None:
    context.obj = context.with_resource(tempfile.TemporaryDirectory())


@main.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING)
@click.option("--index", required=True, type=EXISTING)
@click.option("--repeats", default=3)
@click.pass_obj
def files(folder: str, paths: tuple[Path, ...], index: Path, repeats: int) -> None:
    def least(command: list[object], times: int = repeats) -> float:
        return min(measure(command).wall for _ in range(times))

    starts = [[sys.executable, "-c", ""], [*COGNIR, "--help"], [*COGNIR, "sbt", SMALL]]
    bare, helping, small = (least(command, 20) for command in starts)
    print(f"Python starts in {bare:.3f} s, --help takes {helping:.3f} and a small sbt {small:.3f}")
    print_head(path.name for path in paths)
    with chdir(folder):
        Path("index.db").symlink_to(index)
        for line, call in ON_A_UNIT.items():
            seconds(partial(call, cognir.parse(SMALL)))
            cells = []
            for path in paths:
                inside = seconds(lambda path=path, call=call: call(cognir.parse(path)))
                cells.append(f"{least(command_line(line, path)):.2f} / {inside:.2f}")
            print_row(title(line), *cells)


@main.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING)
@click.option("--only", default="check,symbols,draw,export,clones,index")
@click.option("--api", is_flag=True, help="Time the call too, with one job.")
@click.pass_obj
def batches(folder: str, paths: tuple[Path, ...], only: str, api: bool) -> None:
    """Each cell has the seconds with one job, the gain from two, and the largest process."""
    chosen = [line for line in ON_A_BATCH if line.split()[0] in only.split(",")]
    print_head(path.name for path in paths)
    with chdir(folder):
        for line in chosen:
            cells = []
            for path in paths:
                costs = []
                for jobs in (1, 2):
                    Path("out.db").unlink(missing_ok=True)
                    costs.append(measure([*command_line(line, path), "--jobs", jobs]))
                one, two = costs
                cells.append(
                    f"{one.wall:.1f} s, {one.wall / two.wall:.2f}x, {one.megabytes:.0f} MB"
                )
            print_row(title(line), *cells)
        # Last, because a child's peak memory starts from that of this process.
        for line in chosen * api:
            cells = []
            for path in (SMALL, *paths):
                Path("out.db").unlink(missing_ok=True)
                cells.append(f"{seconds(partial(ON_A_BATCH[line], path, jobs=1)):.1f} s")
            print_row(f"{title(line)}, called", *cells[1:])


if __name__ == "__main__":
    main()
