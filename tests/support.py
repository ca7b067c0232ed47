"""What the tests share."""

import gzip
import json
import os
import sys
from pathlib import Path

import pytest

from cognir.frontends import build_unit
from cognir.frontends.options import Options
from cognir.frontends.reading import clean
from cognir.metamodel.verify import verify

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "cognir"]

on_posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX's signals or files")


def lower(code, language, path="test", **settings):
    """The unit for some code. It has passed the verifier, but may hold errors."""
    options = Options(**settings)
    unit = build_unit(clean(code, options), str(path), language, options)
    assert verify(unit) == []
    return unit


def lower_cleanly(code, language, path="test", **settings):
    unit = lower(code, language, path, **settings)
    assert not unit.errors, "\n".join(map(str, unit.errors))
    return unit


def cobol_program(data="", procedure=""):
    return (
        "IDENTIFICATION DIVISION.\nPROGRAM-ID. SAMPLE.\nDATA DIVISION.\n"
        f"WORKING-STORAGE SECTION.\n{data}\nPROCEDURE DIVISION.\n{procedure}\n"
    )


def data_file(name):
    if not (folder := os.environ.get("COGNIR_DATA")):
        pytest.skip("COGNIR_DATA is not set")
    return Path(folder, name)


def data_rows(name):
    with gzip.open(data_file(name), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def data_set(name):
    """The programs of an evaluation set whose code is in the listing itself."""
    return [row for row in data_rows("programs.jsonl.gz") if name in row["sets"] and "code" in row]
