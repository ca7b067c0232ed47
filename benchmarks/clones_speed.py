"""The CPU time of a search for clones, beside that of another tool on the same programs.

python benchmarks/clones_speed.py PROJECT [--cobol-parser PATH] [--repeats N]
"""

from pathlib import Path

import click
from timing import COGNIR, measure


def count_behaviour(project: Path) -> str:
    from cognir.clones.evidence import Evidence
    from cognir.clones.fragments import Extent
    from cognir.clones.survey import Surveyor
    from cognir.finding import MIN_STATEMENTS
    from cognir.processing import process

    surveyor = Surveyor(Evidence(["behaviour"]).describer, 1)
    routines = [
        (fragment.statements >= MIN_STATEMENTS, bool(description.profile.fingerprint))
        for outcome in process(project, lambda _, unit: surveyor.survey(unit), jobs=1)
        for fragment, description in outcome.result.descriptions.items()
        if fragment.extent in (Extent.PARAGRAPH, Extent.FUNCTION)
    ]
    long = [has_evidence for is_long, has_evidence in routines if is_long]
    return (
        f"behaviour evidence for {sum(has for _, has in routines)} of {len(routines)} paragraphs"
        f" and functions, and {sum(long)} of the {len(long)} with {MIN_STATEMENTS}+ statements"
    )


@click.command()
@click.argument("project", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cobol-parser", help="The command, to time it too.")
@click.option("--repeats", default=3)
def main(project: Path, cobol_parser: str | None, repeats: int) -> None:
    ours = [*COGNIR, "clones", project, "--jobs", 1]
    commands = {"cognir, structure": [*ours, "--evidence", "structure"], "cognir": ours}
    if cobol_parser:
        files = [path for path in project.rglob("*") if path.suffix.lower() in (".cbl", ".cob")]
        commands["cobol-parser"] = [cobol_parser, "scan", "--clones", "--workers", 1, *files]
    rounds = [[measure(command) for command in commands.values()] for _ in range(repeats)]
    for name, costs in zip(commands, zip(*rounds, strict=True), strict=True):
        best = min(costs)
        print(f"{name}: {best.cpu:.2f} CPU s, {best.megabytes:.0f} MB")
    print(count_behaviour(project))


if __name__ == "__main__":
    main()
