"""MAP@R by kind of evidence, and of `structure` without each normalisation.

python benchmarks/evidence_table.py CORPUS[:AGAINST]... [--no-behaviour]
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import click

import cognir
from cognir.analysis.normal import NORMALISATIONS
from cognir.backends.features import structure_features


def scores(columns: list[list[str]], evidence: str, jobs: int | None = None) -> Iterator[str]:
    for corpus, *against in columns:
        score = cognir.evaluate(
            corpus, against or None, evidence=evidence.split(","), language="c", jobs=jobs
        )
        yield f"{score.map_at_r:.1f}"


@click.command()
@click.argument("corpora", nargs=-1, required=True)
@click.option("--behaviour/--no-behaviour", default=True)
def main(corpora: tuple[str, ...], behaviour: bool) -> None:
    columns = [corpus.split(":") for corpus in corpora]
    print(
        "", "evidence", *(Path(column[0]).name.split(".")[0] for column in columns), "", sep=" | "
    )
    variants = {"no normalisation": ()} | {
        f"without `{left_out.__name__}`": tuple(p for p in NORMALISATIONS if p is not left_out)
        for left_out in NORMALISATIONS
    }
    for name, passes in variants.items():
        # One process, since a patch does not reach workers that are spawned.
        with patch(
            "cognir.clones.evidence.structure_features", partial(structure_features, passes=passes)
        ):
            print(
                "",
                f"structure, {name}",
                *scores(columns, "structure", jobs=1),
                "",
                sep=" | ",
                flush=True,
            )
    kinds = ["structure", "learned", "structure,learned"]
    for evidence in kinds + ["behaviour", "structure,learned,behaviour"] * behaviour:
        print("", f"`{evidence}`", *scores(columns, evidence), "", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
