"""Running a program under its compiler."""

import shutil
import subprocess

import pytest

_COMMANDS = {
    "cobol": ["cobc", "-x", "-free", "-o", "program", "program.cob"],
    "c": ["gcc", "-w", "-fwrapv", "-o", "program", "program.c", "-lm"],
}


def native_output(code, language, folder, stdin=""):
    command = _COMMANDS[language]
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed, so nothing is compared with it")
    (folder / next(part for part in command if part.startswith("program."))).write_text(code)
    compiled = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr
    ran = subprocess.run(
        [folder / "program"], cwd=folder, input=stdin.encode(), capture_output=True
    )
    return ran.stdout.decode("utf-8", "surrogateescape")
