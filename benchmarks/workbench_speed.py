"""CPU time of each view, the page and the stored forms, for each program under some folders.

python benchmarks/workbench_speed.py FOLDER... [--only cfg,xmi] [--every N]
python benchmarks/workbench_speed.py FILE --only page --browser
python benchmarks/workbench_speed.py --growth [--only symbols,dataflow]
"""

import argparse
import resource
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cognir
from cognir.corpus.discovery import find_programs
from cognir.frontends.options import Options

Job = Callable[[cognir.CompilationUnit, Path], object]


def view(name: str, unit: cognir.CompilationUnit, folder: Path) -> None:
    cognir.draw(unit, folder / "view.svg", name)


def round_trip(format: str, unit: cognir.CompilationUnit, folder: Path) -> None:
    stored = folder / f"unit.{format}"
    stored.write_text(cognir.ir(unit, format), encoding="utf-8")
    if cognir.parse(stored) != unit:
        raise SystemExit(f"{unit.path}: the {format} does not load back to an equal IR")


def writes(unit: cognir.CompilationUnit, folder: Path) -> None:
    """Lists and draws the first variable that is written."""
    effects = cognir.analyse(unit).own_effects.values()
    names = (write.symbol.name for found in effects for write in found.writes if write.named)
    if name := next(filter(None, names), None):
        cognir.describe_symbols(unit, symbol=name)
        cognir.draw(unit, folder / "view.svg", symbol=name)


JOBS: dict[str, Job] = {
    **{name: partial(view, name) for name in ("ast", "cfg", "dataflow", "calls", "layout")},
    **{format: partial(round_trip, format) for format in ("json", "xmi")},
    "tree": lambda unit, _: cognir.ir(unit),
    "sbt": lambda unit, _: cognir.sbt(unit),
    "symbols": lambda unit, _: cognir.describe_symbols(unit),
    "writes": writes,
    "page": lambda unit, folder: cognir.explore(unit, folder / "page.html"),
}


def seconds(job: Job, unit: cognir.CompilationUnit, folder: Path) -> float:
    start = time.process_time()
    job(unit, folder)
    return time.process_time() - start


def seconds_to_open(page: Path) -> float:
    """The median wall time of five loads, each in a new tab, until the page is drawn."""
    from playwright.sync_api import sync_playwright

    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(5):
            tab = browser.new_page()
            start = time.perf_counter()
            tab.goto(page.as_uri())
            tab.wait_for_selector("body[data-ready] .line")
            times.append(time.perf_counter() - start)
            tab.close()
    return statistics.median(times)


def repeated(template: str, count: int) -> str:
    return "".join(template.format(n=n, next=n + 1) for n in range(count))


def cobol(data: str, paragraph: str, count: int) -> tuple[str, str]:
    main = repeated(" PERFORM P{n}\n", count)
    return (
        f"PROGRAM-ID. G.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n01 TOTAL PIC 9(9).\n01 R.\n"
        f"{repeated(data, count)}PROCEDURE DIVISION.\nMAIN.\n{main} STOP RUN.\n"
        f"{repeated(paragraph, count)}"
    ), "cobol"


def c(function: str, count: int, last: str = "") -> tuple[str, str]:
    return repeated(function, count) + last, "c"


# Programs of so many routines, each of a shape that invites growth with the square.
SHAPES: dict[str, Callable[[int], tuple[str, str]]] = {
    "one total": partial(
        cobol, " 05 A{n} PIC 9.\n", "P{n}.\n ACCEPT A{n}\n IF A{n} > TOTAL\n ADD A{n} TO TOTAL.\n"
    ),
    "one record": partial(
        cobol, " 05 A{n} PIC X.\n", "P{n}.\n MOVE SPACES TO R\n ACCEPT A{n}\n DISPLAY R.\n"
    ),
    "call chain": partial(c, "int g{n}, f{next}();\nint f{n}() {{ g{n}++; return f{next}(); }}\n"),
    "open calls": partial(c, "int g{n}, out();\nint f{n}() {{ return g{n} += out(); }}\n"),
    "callbacks": lambda count: c(
        "int f{n}(int (*p)(), char *s) {{ return p(p, s); }}\n",
        count,
        f"int (*table[])() = {{{repeated('f{n},', count)}}};",
    ),
}


def report_growth(names: list[str], folder: Path) -> None:
    print(f"{'shape':10} {'routines':>8}", *(f"{name:>8}" for name in names), f"{'peak MB':>8}")
    for count in (500, 2_000):
        for shape, make in SHAPES.items():
            unit = cognir.parse_text(*make(count))
            times = [f"{seconds(JOBS[name], unit, folder):8.2f}" for name in names]
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            print(f"{shape:10} {count:8,}", *times, f"{peak:8}")


def report_programs(paths: list[Path], names: list[str], every: int, folder: Path) -> None:
    times: dict[str, list[tuple[float, str]]] = {name: [] for name in names}
    for program in list(find_programs(paths, None, Options()))[::every]:
        unit = program.parse(Options(root=program.root or Path(program.path).parent.parent))
        for name in names:
            times[name].append((seconds(JOBS[name], unit, folder), Path(program.path).name))
    for name, found in times.items():
        median, (worst, where) = statistics.median(t for t, _ in found), max(found)
        print(
            f"{name:9} {len(found)} programs, median {median:.2f} s, most {worst:.2f} s ({where})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--only", default=",".join(JOBS))
    parser.add_argument("--every", type=int, default=1, help="take one program in so many")
    parser.add_argument("--growth", action="store_true", help="use generated programs")
    parser.add_argument("--browser", action="store_true", help="open the last page in Chromium")
    arguments = parser.parse_args()
    names = arguments.only.split(",")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.growth:
            report_growth(names, Path(folder))
        else:
            report_programs(arguments.paths, names, arguments.every, Path(folder))
        if arguments.browser:
            print(f"the page opens in {seconds_to_open(Path(folder, 'page.html')):.2f} s")


if __name__ == "__main__":
    main()
