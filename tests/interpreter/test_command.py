"""`cognir run` with pipes that stay open or close, and files that cannot be read or written."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "cognir", "run", "p.c"]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
WRITER = 'fputs("a", fopen("A", "w")); fputs("b", fopen("B", "w")); puts("ran");'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("given").write_bytes(b"kept")


def start(body, options=""):
    Path("p.c").write_bytes(f"#include <stdio.h>\nint main() {{ {body} }}".encode())
    return subprocess.Popen(COMMAND + options.split(), **PIPES)


def failure(options):
    with start(WRITER, options) as process:
        output, errors = process.communicate()
    assert process.returncode == 1
    (line,) = errors.decode().splitlines()
    return output, line


def test_input_that_is_not_read_is_not_waited_for():
    with start('int n; fflush(stdin); scanf("%d", &n); return n;') as process:
        process.stdin.write(b"7\n8")
        process.stdin.flush()
        assert process.wait(timeout=60) == 7


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--save B=nowhere/b", "No such file"),
        ("--save B=.", "folder"),
        ("--save B=a", "both"),
        ("--save B=p.c", "input"),
        ("--save B=given --load X=given", "input"),
        ("--load X=absent", "absent"),
        ("--load X=given --max-memory 3", "--max-memory"),
    ],
)
def test_a_bad_path_is_refused_before_the_run(options, cause):
    output, line = failure(f"--save A=a {options}")
    assert cause in line
    assert (output, Path("a").exists(), Path("given").read_bytes()) == (b"", False, b"kept")


@pytest.mark.parametrize(("first", "cause"), [("C=c", "no file 'C'"), ("A=/dev/full", "space")])
def test_a_file_that_cannot_be_saved_costs_no_other(first, cause):
    if "/dev/" in first and not Path("/dev/full").exists():
        pytest.skip("there is no full device")
    output, line = failure(f"--save {first} --save B=b")
    assert cause in line
    assert (output, Path("b").read_bytes()) == (b"ran\n", b"b")


def test_a_closed_pipe_costs_no_file():
    with start(f"getchar(); {WRITER}", "--save A=a") as process:
        process.stdout.close()
        process.stdin.close()
        assert process.wait(timeout=60)
    assert Path("a").read_bytes() == b"a"


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_an_interrupted_run_saves_nothing():
    with start(f"{WRITER} getchar();", "--save A=given --trace") as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        # Python sees a signal that comes just before a read only once the read ends.
        assert process.communicate(timeout=60)[1].endswith(b"cognir: interrupted\n")
    assert process.returncode == 130
    assert Path("given").read_bytes() == b"kept"
