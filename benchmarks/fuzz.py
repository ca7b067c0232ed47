"""Coverage-guided fuzzing of the front ends. It needs `pip install atheris`, and Linux.

python benchmarks/fuzz.py {cobol|copying|picture|c} OUT SEEDS... [--seconds N] [--deep]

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
from contextlib import suppress
from functools import partial
from pathlib import Path

import atheris
import click

import cognir
from cognir.backends.json_ir import from_json, to_json
from cognir.clones.evidence import Describer
from cognir.clones.kinds import KINDS
from cognir.clones.survey import Surveyor
from cognir.metamodel.equality import equal

with atheris.instrument_imports(include=["cognir.frontends.cobol", "cognir.frontends.c"]):
    from cognir.frontends import cobol
    from cognir.frontends.c import calls, tokens

SOURCE = "".join(path.read_text("utf-8") for path in Path(cobol.__file__).parent.glob("*.py"))
# COBOL's are in the order of the source, so that a run of them is often a phrase of the grammar.
KEYWORDS = {
    "cobol": re.findall(r"(?<![\w-])[A-Z][A-Z0-9-]+(?![\w-])", SOURCE),
    "c": [*tokens._FIXED, *calls._SPECIAL_FORMS],
}
COBOL_ODDITIES = """== ** *> >> CR DB 00 01 05 66 77 78 88 -1 1.5 1,5 1.0E999 1.0E9999 999999999
    (999999999) (65535) "" X"0" H"F" """
C_ODDITIES = r"""0 1 -1 64 1.5 1e999 0x1p9999 2147483648 0x8000000000000000 1.0i 'a' '' L'\xffff'
    "" "s" L"w" u"\ud800" /* */ // (void) (int) (double) (char*) [] [0] [n] [1<<30] [1]= .a= :3 :0
    ({ }) {} (0.0/0) <stdio.h> "gone.h" pack(push,1) once defined __has_include __VA_ARGS__
    __VA_OPT__ __COUNTER__ _Pragma NULL size_t printf scanf malloc main va_list a b f x n a: """
DIRECTIVES = "if ifdef ifndef elif else endif define undef include include_next line error pragma"
ODDITIES = {
    "cobol": [
        *".,;:()+-*/=<>&$\"'\n\t\f\0\xa0²ßAXBPSVZE019",
        *COBOL_ODDITIES.split(),
        *("9" * 61, "\n>>IF A\n", "\n>>DEFINE A 1\n", "\n      -", "\n      D"),
    ],
    "c": [
        *"\n\t\f\0\xa0²ß$@`\\\"'(){}[];,*",
        *C_ODDITIES.split(),
        *(f"\n#{name} " for name in DIRECTIVES.split()),
        *(f"__attribute__(({a}))" for a in ("packed", "aligned(3)", "mode(QI)", "vector_size(8)")),
        *("\\\n", "9" * 500, "struct s", "\n#define f(x, ...) ", "case 1:", "goto a;", "int a;"),
    ],
}
PIECES = (r"(\n)", r"(?<=[.;\n])(\s)", r"(\s+)", r"(\s+)", r"([^\w-])", "()")
PICTURE = """PROGRAM-ID. P. ENVIRONMENT DIVISION. SPECIAL-NAMES. {}. DATA DIVISION.
78 N VALUE 3. 01 A PIC {}. PROCEDURE DIVISION. MOVE 1 TO A. ADD 1 TO A ROUNDED."""
STYLES = ("", "DECIMAL-POINT IS COMMA", 'CURRENCY "EUR" PICTURE SYMBOL "U"')
# The front end reports a RecursionError, and any ValueError from a literal or a picture.
INTERNAL = re.compile(r"too deeply|int\(\)|integer string|must be in range|codec|unpack")
LENGTHS = {"cobol": 1200, "c": 2600, "copying": 700, "picture": 50}
MOST_SECONDS, MOST_BYTES, MOST_GROWTH = 1.0, 2**31, 2_000_000


def read(target: str, text: str, scratch: Path) -> cognir.CompilationUnit:
    if target == "c":
        return cognir.parse_text(text, "c", max_macro_tokens=2000, max_file_tokens=30_000)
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
        betrayal = INTERNAL.search(found.message)
        assert not betrayal or betrayal[0] in unit.sources.given, "a message is Python's own"
    problems = cognir.verify(unit)
    assert not problems, re.sub(r"^\S+ |<.*?>|\d+", "", problems[0])
    cognir.sbt(unit)
    document = to_json(unit)
    assert len(document) < MOST_GROWTH, "the IR is far larger than its source"
    assert equal(from_json(document).ast, unit.ast), "JSON gives another tree"


def check_deeply(unit: cognir.CompilationUnit) -> None:
    """All that follows a front end. Clone search runs whatever has no error."""
    Surveyor(Describer(frozenset(KINDS), None), 1).survey(unit)
    cognir.symbols(unit)
    for view in ("cfg", "dataflow", "layout"):
        with suppress(cognir.CognirError):
            cognir.picture(unit, view).render("dot")


def mutate(language: str, data: bytes, most: int, seed: int) -> bytes:
    """Changes whole lines, sentences or tokens, so that most of a program still parses."""
    rng = random.Random(seed)
    if rng.random() < 0.1:
        return atheris.Mutate(data, most)
    keywords, oddities = KEYWORDS[language], ODDITIES[language]
    pieces = re.split(rng.choice(PIECES), data.decode("utf-8", "replace"))
    for _ in range(rng.choice((1, 1, 2, 4))):
        at, other = rng.randrange(len(pieces) + 1), rng.randrange(len(pieces) + 1)
        word, start = rng.choice(rng.choice((keywords, oddities))), rng.randrange(len(keywords))
        phrase = [f" {each} " for each in keywords[start : start + 4] if rng.random() < 0.7]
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
@click.option("--deep", is_flag=True, help="Also analyse, draw and run what is read.")
def main(target: str, out: Path, seeds: tuple[str, ...], seconds: int, deep: bool) -> None:
    for folder in ("corpus", "faults", "scratch"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    outcomes = Counter[str]()

    def attempt(data: bytes) -> None:
        kind = "sound"
        try:
            signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
            check(unit := read(target, data.decode("utf-8", "replace"), out / "scratch"))
            if deep:
                signal.setitimer(signal.ITIMER_PROF, 10 * MOST_SECONDS)
                check_deeply(unit)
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
    mutator = partial(mutate, "c" if target == "c" else "cobol")
    atheris.Setup(arguments, attempt, custom_mutator=mutator, custom_crossover=cross)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
