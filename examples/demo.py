"""Reads the programs in estate/, and shows an SBT, a diagram, a run and the clones."""

import sys
from pathlib import Path

import cognir

ESTATE = Path(__file__).with_name("estate")


def main(folder: Path) -> None:
    cobol, c = cognir.parse(ESTATE / "divisor.cbl"), cognir.parse(ESTATE / "gcd.c")
    print("The SBT of divisor.cbl:\n ", *cognir.sbt(cobol))
    print("gcd.c has the same SBT:", cognir.sbt(c) == cognir.sbt(cobol))

    folder.mkdir(parents=True, exist_ok=True)
    cognir.draw(cobol, folder / "divisor.svg")
    print("\nIts syntax tree is drawn in", folder / "divisor.svg")
    print("Run on '84 36', its IR prints", cognir.run(cobol, "84 36\n").stdout)

    print("Each COBOL program's likeliest clone:")
    for ranking in cognir.rank(sorted(ESTATE.glob("*.cbl")), against=ESTATE, top=1):
        print(f"  {Path(str(ranking.index)).name:14}{Path(str(ranking.answers[0])).name}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build"))
