"""Times the reading of C: a corpus beside pcpp and pycparser, or a project beside gcc.

    python benchmarks/c_speed.py CORPUS.jsonl[.gz] [--every N]
    python benchmarks/c_speed.py FOLDER [--every N] [-I FOLDER]... [-D NAME]...

Needs `pip install pcpp`. Only programs that the peer takes without an error are compared.
"""

import argparse
import gzip
import io
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import pcpp
from pycparser import c_parser

import cognir
from cognir.corpus.program import Program
from cognir.frontends.options import Options

Result = TypeVar("Result")

# The peers read no headers, which favours them. These are the types that programs most often need.
_TYPEDEFS = "typedef int size_t, FILE, bool, int32_t, int64_t, uint32_t, uint64_t;\n"


class _Headerless(pcpp.Preprocessor):  # type: ignore[misc]
    def on_directive_handle(self, directive: Any, *arguments: Any) -> Any:
        if directive.value == "include":
            raise pcpp.OutputDirective(pcpp.Action.IgnoreAndRemove)
        return super().on_directive_handle(directive, *arguments)

    def on_error(self, file: str, line: int, message: str) -> None:
        raise ValueError(message)


def peers_take(code: str, parser: Any) -> bool:
    preprocessor, text = _Headerless(), io.StringIO()
    preprocessor.line_directive = None
    try:
        preprocessor.parse(code)
        preprocessor.write(text)
        parser.parse(_TYPEDEFS + text.getvalue())
    except Exception:  # the peers refuse a program in many ways
        return False
    return True


def timed(job: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    start = time.process_time()
    return job(*arguments), time.process_time() - start


def programs(corpus: Path) -> Iterator[str]:
    with gzip.open(corpus) if corpus.suffix == ".gz" else corpus.open("rb") as lines:
        yield from (json.loads(line)["code"] for line in lines)


def time_project(folder: Path, every: int, options: Options) -> None:
    flags = [*(f"-I{path}" for path in options.include_dirs), *(f"-D{d}" for d in options.defines)]
    rows = []
    for path in sorted(folder.rglob("*.c"))[::every]:
        unit, ours = timed(Program(str(path), str(path), "c", root=folder).parse, options)
        before = sum(os.times()[2:4])
        command = ["gcc", "-fsyntax-only", "-w", *flags, path]
        taken = not subprocess.run(command, capture_output=True, check=False).returncode
        rows.append((taken, ours, sum(os.times()[2:4]) - before, bool(unit.errors)))
    print(f"{len(rows):,} files: cognir {sum(row[1] for row in rows):.1f} CPU s")
    count, ours, theirs, refused = (sum(row[at] for row in rows if row[0]) for at in range(4))
    print(f"the {count:,} that gcc takes: cognir {ours:.1f} CPU s, gcc {theirs:.1f}")
    print(f"cognir reports an error in {refused} of those")


def time_corpus(corpus: Path, every: int) -> None:
    parser = c_parser.CParser()
    cognir.sbt(cognir.parse_text("int main() {}", "c"))  # neither side is timed importing
    totals = dict.fromkeys(["pcpp + pycparser", "cognir to IR", "cognir to SBT"], 0.0)
    seen = counted = 0
    for code in islice(programs(corpus), 0, None, every):
        seen += 1
        taken, parsing = timed(peers_take, code, parser)
        unit, lowering = timed(cognir.parse_text, code, "c")
        if taken and not unit.errors:
            counted += 1
            _, writing = timed(cognir.sbt, unit)
            for name, seconds in zip(totals, (parsing, lowering, lowering + writing), strict=True):
                totals[name] += seconds
    if not counted:
        raise SystemExit("there is no program that both take")
    print(f"{counted:,} of {seen:,} programs, in CPU time")
    for name, seconds in totals.items():
        share = seconds / totals["pcpp + pycparser"]
        rates = f"{1000 * seconds / counted:6.2f} ms each {counted / seconds:7,.0f} a second"
        print(f"{name:18}{rates} {share:6.0%}")


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    command.add_argument("path", type=Path)
    command.add_argument("--every", type=int, default=1, help="take only every Nth program")
    command.add_argument("-I", dest="folders", type=Path, action="append", default=[])
    command.add_argument("-D", dest="defines", action="append", default=[])
    given = command.parse_args()
    if given.path.is_dir():
        time_project(given.path, given.every, Options(tuple(given.folders), tuple(given.defines)))
    else:
        time_corpus(given.path, given.every)


if __name__ == "__main__":
    main()
