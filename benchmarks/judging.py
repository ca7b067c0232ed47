"""Whether a run's output is the expected one, for judge programs and for NIST's."""

import gzip
import json
import math
import re
from pathlib import Path
from typing import Any

_RESULTS = re.compile(rb"(\d+) OF\s+(\d+)\s+TESTS WERE EXECUTED SUCCESSFULLY")


def read_rows(path: Path) -> list[dict[str, Any]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def samples_by_problem(path: Path) -> dict[str, list[dict[str, Any]]]:
    samples: dict[str, list[dict[str, Any]]] = {}
    for sample in read_rows(path):
        samples.setdefault(sample["problem"], []).append(sample)
    return samples


def same_output(output: str, expected: str) -> bool:
    """Token by token: integers by value, and reals to 1e-5."""
    ours, theirs = output.split(), expected.split()
    return len(ours) == len(theirs) and all(map(_same_token, ours, theirs))


def _same_token(ours: str, theirs: str) -> bool:
    try:
        if "." in ours + theirs:
            return ours == theirs or math.isclose(
                float(ours), float(theirs), rel_tol=1e-5, abs_tol=1e-5
            )
        return ours == theirs or int(ours) == int(theirs)
    except ValueError:
        return False


def nist_checks_passed(report: bytes) -> int | None:
    """The number of checks that a report says succeeded, unless any failed."""
    found = _RESULTS.search(report)
    return int(found[1]) if found and re.search(rb"NO\s+TEST\(S\) FAILED", report) else None
