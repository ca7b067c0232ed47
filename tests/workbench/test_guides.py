"""The examples in the workbench's guides run, in order, and print what the guides show."""

import doctest
import re
import shlex
import shutil

import pytest
from click.testing import CliRunner

from cognir.cli import main
from support import ROOT

BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ cognir (.*)\n((?:[^$].*\n)*)", re.MULTILINE)


@pytest.mark.parametrize("name", ["tour.md", "extending.md", "api.md"])
def test_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "tour", tmp_path / "tour"))
    blocks = BLOCK.findall((ROOT / "docs" / name).read_text(encoding="utf-8"))
    assert blocks
    names = {}
    for kind, text in blocks:
        if kind == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, name, name, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        for command, expected in COMMAND.findall(text):
            result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
            assert result.exit_code == 0
            assert doctest.OutputChecker().check_output(expected, result.stdout, doctest.ELLIPSIS)
