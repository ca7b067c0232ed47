import shutil
import subprocess

import pytest


@pytest.fixture
def gcc(tmp_path):
    """Runs gcc on some text, and gives what it prints with -E, or else what the program prints."""
    if not shutil.which("gcc"):
        pytest.skip("gcc is not installed")

    def output(*command):
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    if not output("gcc", "-dumpmachine").startswith("x86_64-"):
        pytest.skip("this gcc is not for x86-64")

    def run(code, *flags):
        source, program = tmp_path / "oracle.c", tmp_path / "oracle"
        source.write_text(code, encoding="utf-8")
        printed = output("gcc", "-std=gnu17", "-w", *flags, source, *flags_for(flags, program))
        return printed if "-E" in flags else output(program)

    return run


def flags_for(flags, program):
    return ["-P"] if "-E" in flags else ["-o", program]
