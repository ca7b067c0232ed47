"""CPU time of each view, the page and the stored forms, for each program under some folders.

python benchmarks/workbench_speed.py FOLDER... [--only cfg,xmi] [--every N]
python benchmarks/workbench_speed.py FILE --only page --browser
python benchmarks/workbench_speed.py --growth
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

Job = Callable[[cognir.CompilationUnit, Path], None]


def view(name: str, unit: cognir.CompilationUnit, folder: Path) -> None:
    cognir.draw(unit, folder / "view.svg", name)


def round_trip(format: str, unit: cognir.CompilationUnit, folder: Path) -> None:
    stored = folder / f"unit.{format}"
    stored.write_text(cognir.ir(unit, format), encoding="utf-8")
    if cognir.parse(stored) != unit:
        raise SystemExit(f"{unit.path}: the {format} does not load back to an equal IR")


def reaching(unit: cognir.CompilationUnit, _: Path) -> None:
    analysis = cognir.analyse(unit)
    for function in analysis.flows:
        analysis.reaching(function)


JOBS: dict[str, Job] = {
    **{name: partial(view, name) for name in ("ast", "cfg", "dataflow", "calls", "layout")},
    **{format: partial(round_trip, format) for format in ("json", "xmi")},
    "reaching": reaching,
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


def generated(paragraphs: int) -> str:
    """A program of ten lines to a paragraph, which share some variables and each have their own."""
    numbers = range(paragraphs)
    data = "".join(f"01 R{n}.\n 05 A{n} PIC 9(4).\n 05 B{n} PIC X(4).\n" for n in numbers)
    main = "".join(f" PERFORM P{n}\n" for n in numbers)
    rest = "".join(
        f"P{n}.\n ACCEPT R{n}\n IF A{n} > TOTAL\n  ADD A{n} TO TOTAL\n END-IF\n DISPLAY B{n}.\n"
        for n in numbers
    )
    return (
        f"PROGRAM-ID. G.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n01 TOTAL PIC 9(9).\n{data}"
        f"PROCEDURE DIVISION.\nMAIN.\n{main} STOP RUN.\n{rest}"
    )


def report_growth(names: list[str], folder: Path) -> None:
    print(f"{'lines':>8}", *(f"{name:>9}" for name in names), f"{'peak MB':>9}")
    for paragraphs in (1_250, 2_500, 5_000, 10_000):
        unit = cognir.parse_text(generated(paragraphs), "cobol")
        times = [f"{seconds(JOBS[name], unit, folder):9.2f}" for name in names]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{paragraphs * 10:8,}", *times, f"{peak:9}")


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
