"""Programs that other people wrote."""

import tarfile

from cognir.frontends import build_unit
from cognir.frontends.options import Options
from cognir.frontends.reading import read_source
from cognir.metamodel.census import take_census
from cognir.metamodel.verify import verify
from support import data_file, data_set, lower_cleanly

# Commenting out the suite's optional lines took the declarations of these programs' switches.
WITHOUT_SWITCHES = {"NC174A", "NC211A"}


def test_judge_programs_lower_completely():
    rows = data_set("cobol-all")
    counts = [take_census(lower_cleanly(row["code"], "cobol", read_files=False)) for row in rows]
    assert counts
    assert sum(count.opaque + count.unresolved for count in counts) == 0


def test_only_placeholders_make_nist_programs_invalid(tmp_path):
    with tarfile.open(data_file("nist-cobol85.tar.xz")) as suite:
        for member in suite:
            if member.isfile():
                (tmp_path / member.name.rpartition("/")[2]).write_bytes(
                    suite.extractfile(member).read()
                )
    options, paths = Options(root=tmp_path), sorted(tmp_path.glob("*.CBL"))
    assert len(paths) == 459
    for number, path in enumerate(paths):
        unit = build_unit(read_source(path, options), str(path), "cobol", options)
        lines = unit.sources.files[0].text.split("\n")
        for error in unit.errors if path.stem not in WITHOUT_SWITCHES else ():
            assert "XXXXX" in "".join(lines[error.line - 1 : error.line + 1]), str(error)
        if number % 40 == 0:
            assert verify(unit) == []
