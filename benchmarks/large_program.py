"""How the time and memory of reading one program grow with its length.

python benchmarks/large_program.py [--lines N]...
"""

import tempfile
from pathlib import Path

import click
from timing import COGNIR, measure


def cobol(lines: int) -> str:
    numbers = range(lines // 10)
    data = "".join(f"01 TOTAL-{n} PIC S9(7)V99.\n01 NAME-{n} PIC X(20).\n" for n in numbers)
    code = "".join(
        f"STEP-{n}.\n  COMPUTE TOTAL-{n} ROUNDED = TOTAL-{n // 2} * 1.5 + {n}\n"
        f"  IF TOTAL-{n} > 100 AND NAME-{n} NOT = SPACES\n    MOVE 'OVER' TO NAME-{n}\n  ELSE\n"
        f"    PERFORM STEP-{n // 2}\n  END-IF\n  DISPLAY NAME-{n} TOTAL-{n}.\n"
        for n in numbers
    )
    head = "PROGRAM-ID. LARGE.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n"
    return f"{head}{data}PROCEDURE DIVISION.\n{code}"


def c(lines: int) -> str:
    return "#include <stdio.h>\n" + "".join(
        f"long step{n}(int *items, int count) {{\n  long total = {n};\n"
        "  for (int i = 0; i < count; i++) {\n    if (items[i] > 100 && i % 2)\n"
        f"      total += step{n // 2}(items, i);\n    else total = total * 3 + items[i];\n  }}\n"
        '  printf("%ld\\n", total);\n  return total;\n}\n'
        for n in range(lines // 10)
    )


def dense_c(lines: int) -> str:
    """One function, with four times as many tokens a line."""
    body = "".join(
        f"  if (a[{n % 97}] > b + {n}) b = (a[i] * {n} + b) % 7, i = b & 63;\n"
        for n in range(lines)
    )
    return f"int dense(int *a, int b, int i) {{\n{body}  return b;\n}}\n"


@click.command()
@click.option("--lines", "sizes", multiple=True, type=int, default=(25_000, 50_000, 100_000))
def main(sizes: tuple[int, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, generate in (("large.cbl", cobol), ("large.c", c), ("dense.c", dense_c)):
            for lines in sizes:
                file = Path(folder, name)
                file.write_text(generate(lines), "utf-8")
                cost = measure([*COGNIR, "check", file, "--jobs", 1])
                print(
                    f"{file.name}, {lines:,} lines: {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB"
                )


if __name__ == "__main__":
    main()
