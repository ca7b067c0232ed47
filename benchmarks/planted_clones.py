"""How many edited copies are found, by cognir and by the other tools given.

python benchmarks/planted_clones.py PROJECT --seed N [--jscpd PATH] [--cobol-parser PATH]

Each copy is of a routine, or of a run of statements in one, with 10 statements or more. Its text
gets new names and new line breaks, and one statement in five is inserted, deleted or swapped with
its neighbour. It goes into a file of its own, beside the whole project. COBOL is in fixed format.
"""

import json
import random
import re
import shutil
import string
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import click

from cognir.clones.fragments import dissect
from cognir.corpus.program import Program
from cognir.finding import find_clones
from cognir.metamodel import nodes
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, Storage, SymbolKind
from cognir.metamodel.traversal import walk
from cognir.metamodel.unit import CompilationUnit
from cognir.parsing import parse
from cognir.processing import Batch

SHORTEST = 10
COVERED = 0.7
WORD = {
    "c": r"""/\*.*?\*/|//[^\n]*|^[ \t]*\#[ \t]*include[^\n]*"""
    r"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+""",
    "cobol": r""""[^"\n]*"|'[^'\n]*'|\bCOPY +[\w-]+|[\w-]+""",
}
NEW_STATEMENTS = {
    "c": ['puts("{word}");', "srand({number});", 'fprintf(stderr, "{word} %d", {number});'],
    "cobol": ["DISPLAY '{word}'", "MOVE {number} TO TALLY", "ADD {number} TO TALLY"],
}


class Lines(NamedTuple):
    path: Path
    first: int
    last: int


@dataclass
class Plant:
    is_run: bool
    original: Lines
    copy: Lines


Reported = list[list[Lines]]


def code_of(unit: CompilationUnit) -> str:
    """The text with comments and margins blanked, so that offsets hold."""
    text = unit.sources.files[0].text
    if unit.language == "c":
        return re.sub(WORD["c"], _blank_comment, text, flags=re.S | re.M)
    kept = (
        " " * len(line) if line[6:7] in "*/" else f"{' ' * 6}{line[6:72]}".ljust(len(line))
        for line in text.split("\n")
    )
    return "\n".join(kept)


def _blank_comment(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0]) if found[0].startswith("/") else found[0]


class Planter:
    def __init__(self, unit: CompilationUnit, rng: random.Random) -> None:
        self.unit, self.rng, self.code = unit, rng, code_of(unit)
        self.is_c = unit.language == "c"
        dissection = dissect(unit)
        self.steps = dissection.outlines[0].steps
        self.routines = [
            node
            for node in walk(*unit.ast.body)
            if isinstance(node, nodes.Function | nodes.Paragraph) and node.span[1] <= len(self.code)
            if not any(type(part) is nodes.Paragraph for part in node.body)
        ]

    def count(self, span: Span) -> int:
        return sum(span[0] <= step.start < span[1] and not step.is_else for step in self.steps)

    def choices(self) -> Iterator[tuple[nodes.Function | nodes.Paragraph, Span, bool]]:
        """Each routine that is long enough, and a run in it if the rest is long too."""
        for routine in self.routines:
            spans = sorted({node.span for node in routine.body if node.span[1] <= len(self.code)})
            text = self.code[slice(*routine.span)]
            if self.count(routine.span) < SHORTEST or re.search(r"\bCOPY\b|\n {6}-|\n *#|\t", text):
                continue
            whole = self.body_of(routine)
            yield routine, whole, False
            starts = [start for start, _ in spans if self.starts_line(start) and start > whole[0]]
            starts = [s for s in starts if not any(a < s < b for a, b in spans)]
            runs = [
                (start, end)
                for start in starts
                for end in [*starts, whole[1]]
                if SHORTEST <= self.count((start, end)) <= min(30, self.count(whole) // 2)
            ]
            if runs and not re.search(r"\bgoto\b", text):
                yield routine, self.rng.choice(runs), True

    def body_of(self, routine: nodes.ASTNode) -> Span:
        start, end = routine.span
        opening = self.code.find("{" if self.is_c else ".", start, end) + 1 or start
        return (opening, end - 1) if self.is_c else (opening, end)

    def starts_line(self, offset: int) -> bool:
        return not self.code[self.code.rfind("\n", 0, offset) + 1 : offset].strip()

    def simple_statements(self, routine: nodes.ASTNode, within: Span) -> list[Span]:
        found: list[Span] = []
        simple = (
            node.span
            for node in walk(routine)
            if type(node) is nodes.Perform
            or (type(node) is nodes.ExprStmt and not getattr(node.expression, "handlers", None))
        )
        for start, end in sorted(set(simple), key=lambda span: (span[0], -span[1])):
            end += self.is_c and self.code[end - 1 : end + 1] == ");"
            if self.is_c:
                is_whole = self.code[end - 1 : end] == ";" and self.starts_line(start)
                is_whole &= self.code[:start].rstrip()[-1:] in ";{})e:"
            else:
                is_whole = self.starts_line(start) and not re.match(
                    r"\s*(UNTIL|VARYING|THRU|WITH|\S+ +TIMES)\b", self.code[end : end + 200]
                )
            if is_whole and within[0] <= start and end <= within[1]:
                found += [(start, end)] * (not found or found[-1][1] <= start)
        return found

    def new_statement(self) -> str:
        word = "".join(self.rng.choices(string.ascii_uppercase, k=6))
        template = self.rng.choice(NEW_STATEMENTS[self.unit.language])
        return template.format(word=word, number=self.rng.randrange(2, 999))

    def edited(self, routine: nodes.ASTNode, span: Span) -> str | None:
        places, wanted = self.simple_statements(routine, span), round(self.count(span) / 5)
        if len(places) < wanted:
            return None
        texts = [self.code[start:end] for start, end in places]
        for at in self.rng.sample(range(len(places)), wanted):
            edit = self.rng.choice(["insert", "delete", "swap"])
            if edit == "insert":
                both = f"{self.new_statement()} {texts[at]}"
                texts[at] = f"{{ {both} }}" if self.is_c else both
            elif edit == "delete":
                texts[at] = ";" if self.is_c else "CONTINUE"
            else:
                other = at + 1 if at + 1 < len(texts) else at - 1
                texts[at], texts[other] = texts[other], texts[at]
        return _spliced(self.code, span, dict(zip(places, texts, strict=True)))

    def rewrapped(self, text: str) -> str:
        width, lines = self.rng.randrange(40, 61), [""]
        for word in re.findall(r"""(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\S)+""", text):
            if lines[-1] and (len(lines[-1]) + len(word) >= width or self.rng.random() < 0.15):
                lines.append("")
            lines[-1] += f" {word}"
        return "".join(f"\n{' ' * 10}{line}" for line in lines) + "\n"

    def renamer(self, everything: bool) -> Callable[[str], str]:
        """A COBOL name keeps its length, and so its line's."""
        symbols = list(self.unit.symbols)
        fold = str if self.is_c else str.upper
        old = {
            symbol.name
            for symbol in symbols
            if symbol.origin is Origin.DECLARED and symbol.kind is not SymbolKind.TYPE
            if not self.unit.sources.file_at(symbol.span[0]).path.startswith("<")
            if everything or symbol.storage is Storage.AUTOMATIC or not self.is_c
            if self.is_c or (len(symbol.name) > 3 and symbol.kind is not SymbolKind.FUNCTION)
        } - {symbol.name for symbol in symbols if symbol.origin is Origin.LIBRARY}
        new = {
            name: "Z" + "".join(self.rng.choices(string.ascii_uppercase, k=size))
            for name in sorted(old - {"", "main"})
            for size in [7 if self.is_c else len(name) - 1]
        }
        pattern = re.compile(WORD[self.unit.language], re.S | re.M)
        return lambda text: pattern.sub(lambda word: new.get(fold(word[0]), word[0]), text)

    def plant(
        self, routine: nodes.ASTNode, span: Span, is_run: bool, folder: Path, everything: bool
    ) -> Plant | None:
        """The copy's file keeps the declarations, and has every other routine emptied."""
        if not (edited := self.edited(routine, span)):
            return None
        body, end = self.body_of(routine), "" if self.is_c else "CONTINUE."
        before = after = ""
        if is_run:
            declared = [
                self.code[node.span[0] : self.code.index(";", node.span[0]) + 1]
                for node in getattr(routine, "body", ())
                if type(node) is nodes.Declare and self.is_c and node.span[0] < span[0]
                if self.starts_line(node.span[0])
            ]
            padding = [" ".join(self.new_statement() for _ in range(8)) for _ in range(2)]
            before, after = " ".join([*dict.fromkeys(declared), padding[0]]), f"{padding[1]} {end}"
        parts = [self.rewrapped(part) for part in (before, edited, after)]
        bodies = {self.body_of(other): self.rewrapped(end) for other in self.routines}
        marked = _spliced(self.code, (0, len(self.code)), bodies | {body: "\0".join(parts)})
        rename = self.renamer(everything)
        head, middle, tail = rename(marked).split("\0")
        folder.mkdir()
        for file in self.unit.sources.files[1:]:
            if not file.path.startswith("<"):
                _write(folder / Path(file.path).name, rename(file.text))
        path = folder / Path(self.unit.path).name
        _write(path, head + middle + tail)
        first = head.count("\n") + 2
        inside = [step for step in self.steps if span[0] <= step.start < span[1]]
        original = Lines(Path(self.unit.path), inside[0].line, max(s.end_line for s in inside))
        return Plant(is_run, original, Lines(path, first, first + middle.count("\n") - 2))


def _write(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", "surrogateescape")


def _spliced(text: str, within: Span, replacements: dict[Span, str]) -> str:
    pieces, done = [], within[0]
    for (start, end), new in sorted(replacements.items()):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done : within[1]]])


def plant_all(root: Path, rng: random.Random, count: int, everything: bool) -> list[Plant]:
    """A copy that no longer parses is thrown away, and another is drawn."""
    batch = Batch(root / "project")
    programs: list[Program] = list(batch.programs())
    units = [program.parse(batch.options) for program in programs]
    planters = [Planter(unit, rng) for unit in units if not unit.errors]
    choices = [(planter, *choice) for planter in planters for choice in planter.choices()]
    rng.shuffle(choices)
    plants: list[Plant] = []
    used = set()
    for number, (planter, routine, span, is_run) in enumerate(choices):
        folder = root / f"copy{number}"
        if len(plants) == count or routine in used:
            continue
        plant = planter.plant(routine, span, is_run, folder, everything)
        if plant and not parse(plant.copy.path).errors:
            plants.append(plant)
            used.add(routine)
        else:
            shutil.rmtree(folder, ignore_errors=True)
    return plants


def by_cognir(root: Path, evidence: str) -> Reported:
    groups = find_clones(root, evidence=evidence, jobs=1).groups
    return [[Lines(Path(m.path), m.start_line, m.end_line) for m in g.members] for g in groups]


def by_jscpd(root: Path, command: str, *options: str) -> Reported:
    with tempfile.TemporaryDirectory() as output:
        arguments = ["--format", "c,cobol", "--absolute", "--max-lines", "100000", *options]
        subprocess.run(
            [command, root, *arguments, "-r", "json", "-o", output], capture_output=True, check=True
        )
        found = json.loads(Path(output, "jscpd-report.json").read_bytes())["duplicates"]
    sides = [(pair["firstFile"], pair["secondFile"]) for pair in found]
    return [[Lines(Path(s["name"]), s["start"], s["end"]) for s in pair] for pair in sides]


def by_cobol_parser(root: Path, command: str) -> Reported:
    files = [path for path in root.rglob("*") if path.suffix.lower() in (".cbl", ".cob")]
    run = subprocess.run(
        [command, "scan", "--clones", "--workers", "1", *files], capture_output=True
    )
    groups = json.loads(run.stdout)["cross_file_clone_groups"]

    def paragraph(path: Path, first: int) -> Lines:
        """It gives only the header's line, so the paragraph is taken to run to the next header."""
        rest = path.read_text("latin-1").split("\n")[first:]
        ends = (at for at, line in enumerate(rest) if re.match(r".{6}  {0,3}[\w-]+\.", line))
        return Lines(path, first, first + next(ends, len(rest)))

    return [[paragraph(Path(m["path"]), m["line"]) for m in g["members"]] for g in groups]


def share_found(plant: Plant, reported: Reported) -> float:
    """Of the original's lines and the copy's, the lesser share that is reported with the other.

    Several small reports add up. One that is far larger than the copy, such as a file, is none.
    """

    def shared(wanted: Lines, group: list[Lines]) -> set[int]:
        lines = set(range(wanted.first, wanted.last + 1))
        near = (
            m for m in group if m.path == wanted.path and m.last - m.first < 2 * len(lines) + 10
        )
        return {line for m in near for line in range(m.first, m.last + 1)} & lines

    sides = plant.original, plant.copy
    found: list[set[int]] = [set(), set()]
    for group in reported:
        if all(both := [shared(side, group) for side in sides]):
            found = [old | new for old, new in zip(found, both, strict=True)]
    return min(len(f) / (s.last - s.first + 1) for f, s in zip(found, sides, strict=True))


@click.command()
@click.argument("project", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", "seeds", type=int, multiple=True, required=True)
@click.option("--count", default=60, help="Copies for each seed.")
@click.option("--locals-only", is_flag=True, help="In C, keep the names of functions and fields.")
@click.option("--evidence", default="structure,learned,behaviour")
@click.option("--jscpd", help="The command, to run it too.")
@click.option("--cobol-parser", help="The command, to run it too.")
@click.option("--keep", type=click.Path(path_type=Path), help="Leave the files in this folder.")
def main(
    project: Path,
    seeds: tuple[int, ...],
    count: int,
    locals_only: bool,
    evidence: str,
    jscpd: str | None,
    cobol_parser: str | None,
    keep: Path | None,
) -> None:
    tools: dict[str, Callable[[Path], Reported]] = {"cognir": lambda at: by_cognir(at, evidence)}
    if jscpd:
        near = ["--ignore-identifiers", "--ignore-literals", "--skip-comments", "--similarity=0.7"]
        tools["jscpd"] = lambda at: by_jscpd(at, jscpd)
        tools["jscpd, near-miss"] = lambda at: by_jscpd(at, jscpd, *near, "--max-gap-lines", "5")
    if cobol_parser:
        tools["cobol-parser"] = lambda at: by_cobol_parser(at, cobol_parser)
    totals: dict[str, Counter[str]] = {tool: Counter() for tool in tools}
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            root = (keep or Path(folder)).resolve() / f"seed{seed}"
            shutil.copytree(project, root / "project", ignore=shutil.ignore_patterns(".*"))
            plants = plant_all(root, random.Random(seed), count, not locals_only)
            for tool, run in tools.items():
                reported = run(root)
                for plant in plants:
                    share, sort = (
                        share_found(plant, reported),
                        "runs" if plant.is_run else "routines",
                    )
                    totals[tool].update(
                        {sort: 1, f"found {sort}": share >= COVERED, "any": share > 0}
                    )
                    if keep and tool == "cognir" and share < COVERED:
                        print(f"missed ({share:.0%}):", *plant.original, *plant.copy)
    for tool, total in totals.items():
        found, planted = (
            total["found routines"] + total["found runs"],
            total["routines"] + total["runs"],
        )
        parts = ", ".join(f"{total[f'found {s}']} of {total[s]} {s}" for s in ("routines", "runs"))
        print(f"{tool}: {found / planted:.1%} found ({parts}); some part of {total['any']}")


if __name__ == "__main__":
    main()
