"""The commands are run as a user runs them, in a copy of the example estate."""

import shutil
import subprocess

import pytest

from support import COMMAND, ROOT


@pytest.fixture(autouse=True)
def estate(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "estate", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cognir():
    def run(line, stdin="", status=0, **settings):
        done = subprocess.run(
            COMMAND + line.split(), input=stdin, capture_output=True, encoding="utf-8", **settings
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr and "a fault in cognir" not in done.stderr
        return done

    return run
