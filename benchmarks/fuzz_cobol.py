"""Coverage-guided fuzzing of the COBOL front end. It needs `pip install atheris`, and Linux.

python benchmarks/fuzz_cobol.py {program|copying|picture} OUT SEEDS... [--seconds N]

Each SEEDS is a folder of small inputs. For `copying`, form feeds split an input into a program and
its members M1, M2 and M3; for `picture`, it is the text after PIC. OUT/corpus keeps the inputs that
reached new code, and OUT/faults the shortest input for each kind of fault.
"""

import os
import random
import re
import resource
import signal
import time
import traceback
from collections import Counter
from pathlib import Path

import atheris
import click

import cognir
from cognir.backends.json_ir import from_json, to_json
from cognir.metamodel.equality import equal

with atheris.instrument_imports(include=["cognir.frontends.cobol"]):
    from cognir.frontends import cobol

SOURCE = "".join(path.read_text("utf-8") for path in Path(cobol.__file__).parent.glob("*.py"))
# In the order of the source, so that a run of them is often a phrase of the grammar.
KEYWORDS = re.findall(r"(?<![\w-])[A-Z][A-Z0-9-]+(?![\w-])", SOURCE)
ODDITIES = [
    *".,;:()+-*/=<>&$\"'\n\t\f\0\xa0²ßAXBPSVZE019",
    *("==", "**", "*>", ">>", "CR", "DB", "00", "01", "05", "66", "77", "78", "88", "-1", "1.5"),
    *("1,5", "1.0E999", "1.0E9999", "999999999", "(999999999)"),
    *(
        "(65535)",
        "9" * 61,
        '""',
        'X"0"',
        'H"F"',
        "\n>>IF A\n",
        "\n>>DEFINE A 1\n",
        "\n      -",
        "\n      D",
    ),
]
PIECES = (r"(\n)", r"(?<=[.\n])(\s)", r"(\s+)", r"(\s+)", r"([^\w-])", "()")
PICTURE = """PROGRAM-ID. P. ENVIRONMENT DIVISION. SPECIAL-NAMES. {}. DATA DIVISION.
78 N VALUE 3. 01 A PIC {}. PROCEDURE DIVISION. MOVE 1 TO A. ADD 1 TO A ROUNDED."""
STYLES = ("", "DECIMAL-POINT IS COMMA", 'CURRENCY "EUR" PICTURE SYMBOL "U"')
# The front end reports a RecursionError, and any ValueError from a literal or a picture.
INTERNAL = re.compile(r"too deeply|int\(\)|integer string|must be in range|codec|unpack")
LENGTHS = {"program": 1200, "copying": 700, "picture": 50}
MOST_SECONDS, MOST_BYTES, MOST_GROWTH = 1.0, 2**31, 2_000_000


def read(target: str, text: str, scratch: Path) -> cognir.CompilationUnit:
    if target == "picture":
        text = PICTURE.format(STYLES[len(text) % len(STYLES)], text)
    if target != "copying":
        return cognir.parse_text(text, "cobol")
    program, *members = f"{text}\f\f\f".split("\f")
    for number, member in enumerate(members[:3], 1):
        (scratch / f"M{number}.cpy").write_text(member, "utf-8")
    return cognir.parse_text(program, "cobol", path=str(scratch / "p.cbl"), include_dirs=[scratch])


def check(unit: cognir.CompilationUnit) -> None:
    for found in unit.diagnostics:
        assert not INTERNAL.search(found.message), "a message is Python's own"
    problems = cognir.verify(unit)
    assert not problems, re.sub(r"^\S+ |<.*?>|\d+", "", problems[0])
    cognir.sbt(unit)
    document = to_json(unit)
    assert len(document) < MOST_GROWTH, "the IR is far larger than its source"
    assert equal(from_json(document).ast, unit.ast), "JSON gives another tree"


def mutate(data: bytes, most: int, seed: int) -> bytes:
    """Changes whole lines, sentences or tokens, so that most of a program still parses."""
    rng = random.Random(seed)
    if rng.random() < 0.1:
        return atheris.Mutate(data, most)
    pieces = re.split(rng.choice(PIECES), data.decode("utf-8", "replace"))
    for _ in range(rng.choice((1, 1, 2, 4))):
        at, other = rng.randrange(len(pieces) + 1), rng.randrange(len(pieces) + 1)
        word, start = rng.choice(rng.choice((KEYWORDS, ODDITIES))), rng.randrange(len(KEYWORDS))
        phrase = [f" {each} " for each in KEYWORDS[start : start + 4] if rng.random() < 0.7]
        run = pieces[other : other + rng.choice((1, 1, 2, 6))]
        new = rng.choice(([], [word], [f" {word} "], phrase, run, [" ", *run, " "], run * 9))
        pieces[at : at + rng.choice((0, 0, 1, 1, 2, 4) * 5 + (len(pieces),))] = new
    return "".join(pieces).encode()[:most]


def cross(one: bytes, other: bytes, most: int, seed: int) -> bytes:
    rng, ours, theirs = random.Random(seed), one.split(b"\n"), other.split(b"\n")
    at, start = rng.randrange(len(ours) + 1), rng.randrange(len(theirs))
    ours[at:at] = theirs[start : start + rng.randint(1, 4)]
    return b"\n".join(ours)[:most]


def hang(*_: object) -> None:
    raise TimeoutError


@click.command(help=__doc__)
@click.argument("target", type=click.Choice(list(LENGTHS)))
@click.argument("out", type=Path)
@click.argument("seeds", nargs=-1, type=click.Path(exists=True, file_okay=False))
@click.option("--seconds", default=60, help="CPU time to spend.")
def main(target: str, out: Path, seeds: tuple[str, ...], seconds: int) -> None:
    for folder in ("corpus", "faults", "scratch"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    outcomes = Counter[str]()

    def attempt(data: bytes) -> None:
        kind = "sound"
        try:
            signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
            check(read(target, data.decode("utf-8", "replace"), out / "scratch"))
        except Exception as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            frames = traceback.extract_tb(error.__traceback__)
            last = next(frame for frame in reversed(frames) if frame.name != "hang")
            if last.name != "clean":  # which refuses what is not text
                cause = error if isinstance(error, AssertionError) else type(error).__name__
                kind = re.sub(r"\W+", "-", f"{Path(last.filename).stem} {last.name} {cause}")
                kept = out / "faults" / kind[:100]
                if not kept.exists() or len(data) < kept.stat().st_size:
                    kept.write_bytes(data)
        signal.setitimer(signal.ITIMER_PROF, 0)
        outcomes[kind] += 1
        if time.process_time() > seconds:
            print(f"{outcomes.total():,} runs: {dict(outcomes)}", flush=True)
            os._exit(len(outcomes) > 1)  # the fuzzer takes any other way out for a crash

    signal.signal(signal.SIGPROF, hang)
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    flags = [f"-max_len={LENGTHS[target]}", "-len_control=0", f"-artifact_prefix={out / 'faults'}/"]
    arguments = [__file__, *flags, str(out / "corpus"), *seeds]
    atheris.Setup(arguments, attempt, custom_mutator=mutate, custom_crossover=cross)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
