"""Times C source to SBT, beside pcpp and pycparser alone parsing the same programs.

    python benchmarks/c_speed.py CORPUS.jsonl[.gz] [--every N]

Needs `pip install pcpp`. Only programs that both take without an error are counted.
"""

import argparse
import gzip
import io
import json
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import pcpp
from pycparser import c_parser

import cognir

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


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    command.add_argument("corpus", type=Path)
    command.add_argument("--every", type=int, default=1, help="take only every Nth program")
    arguments = command.parse_args()

    parser = c_parser.CParser()
    cognir.sbt(cognir.parse_text("int main() {}", "c"))  # neither side is timed importing
    totals = dict.fromkeys(["pcpp + pycparser", "cognir to IR", "cognir to SBT"], 0.0)
    seen = counted = 0
    for code in islice(programs(arguments.corpus), 0, None, arguments.every):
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


if __name__ == "__main__":
    main()
