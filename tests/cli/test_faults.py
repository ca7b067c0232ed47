"""Each fault gets one line and its status, and leaves every file as it was."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

from cognir.cli import main
from support import COMMAND, on_posix

WRITERS = [
    "check IN -o old",
    "ir IN -o old",
    "sbt IN -o old",
    "symbols IN -o old",
    "draw IN -o old.dot",
    "explore IN -o old",
    "export IN -o old",
    "compare IN wages.c -o old",
    "clones IN --evidence structure -o old",
    "index IN --evidence structure -o new.db",
    "rank IN --evidence structure -o old",
]


@pytest.fixture(autouse=True)
def old_outputs(estate):
    for name in ("old", "old.dot"):
        Path(name).write_text("old")


@contextmanager
def nothing_changed():
    def files():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before = files()
    yield
    assert files() == before


@pytest.fixture
def refusal(cognir):
    def run(line, status=1, **settings):
        with nothing_changed():
            (message,) = cognir(line, status=status, **settings).stderr.splitlines()
        return message

    return run


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("sbt .", 1, "one program is needed"),
        ("sbt gcd.c -o nowhere/out.txt", 1, "out.txt: No such file"),
        ("rank . -o nowhere/out.txt", 1, "out.txt: No such file"),
        ("check . -o gcd.c", 1, "is an input"),
        ("check gcd.c -o leap.c", 1, "is source"),
        ("sbt gcd.c --token-map old -o old", 1, "is an input"),
        ("export . -o out.jsonl --summary gcd.c", 1, "is an input"),
        ("export . -o out.jsonl --summary out.jsonl", 1, "a file each"),
        ("sbt gcd.c --max-source-bytes 9", 1, "--max-source-bytes"),
        ("sbt pay.cbl --encoding utf-16", 1, "--encoding"),
        ("sbt gcd.c --encoding klingon", 2, "klingon"),
        ("sbt gcd.c --colour", 2, "sbt --help"),
        ("rank . --evidence luck", 2, "luck"),
        ("evaluate .", 1, "label"),
        ("search gcd.c --index old", 1, "not a cognir index"),
        ("run pay.cbl --entry NOWHERE", 1, "NOWHERE"),
        ("run pay.cbl --load X", 2, "NAME=PATH"),
    ],
)
def test_a_wrong_request(refusal, line, status, cause):
    assert cause in refusal(line, status)


def test_a_fault_of_our_own_is_one_line_with_its_place(monkeypatch):
    monkeypatch.setattr("cognir.ir", lambda *_: 1 / 0)
    done = CliRunner().invoke(main, "ir gcd.c")
    said = r"cognir: error: a fault in cognir: ZeroDivisionError.* at test_faults.py:\d+\n"
    assert done.exit_code == 1 and re.fullmatch(said, done.stderr)


@pytest.mark.parametrize("line", WRITERS[1:])
def test_a_missing_input(refusal, line):
    assert "gone.c: " in refusal(line.replace("IN", "gone.c"))


@pytest.mark.parametrize("line", WRITERS[1:])
def test_an_empty_folder(refusal, line):
    Path("empty").mkdir()
    assert "folder" in refusal(line.replace("IN", "empty"))


@pytest.mark.parametrize("line", [line for line in WRITERS if "draw" not in line])
def test_no_input_is_overwritten(refusal, line):
    Path("PAY").write_bytes(Path("pay.cbl").read_bytes())
    command = line.replace("IN", "PAY").rpartition(" ")[0]
    assert "PAY: this is an input" in refusal(f"{command} PAY")


@pytest.mark.parametrize("line", WRITERS[-3:])
def test_a_corpus_that_is_cut_off(refusal, line):
    Path("rows.jsonl").write_text(rows(3)[:-20])
    assert "ends in the middle of a row" in refusal(line.replace("IN", "rows.jsonl"))


@on_posix
@pytest.mark.parametrize(
    "line",
    [
        *(line.replace("IN", "loop") for line in WRITERS[-5:]),
        "sbt gcd.c -o loop",
        "split . -o loop",
    ],
)
def test_links_that_go_round(refusal, line):
    Path("loop").symlink_to("loop")
    assert "levels of symbolic links" in refusal(line)


@on_posix
@pytest.mark.parametrize("line", WRITERS)
def test_a_full_disk(refusal, line):
    import resource

    def leave_no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4, 4))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    message = refusal(line.replace("IN", "pay.cbl"), preexec_fn=leave_no_room, env=environment)
    assert "too large" in message or "disk" in message


@pytest.mark.parametrize("line", ["export rows.jsonl -j 2", "check rows.jsonl --format json"])
def test_a_closed_pipe(line):
    Path("rows.jsonl").write_text(rows(50_000))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(COMMAND + line.split(), **pipes) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def rows(count):
    row = {"language": "c", "code": Path("gcd.c").read_text()}
    return "".join(json.dumps(row | {"index": number}) + "\n" for number in range(count))


@on_posix
@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it finds the workers in /proc")
@pytest.mark.parametrize("command", ["clones -o old", "index -o new.db", "rank -o old"])
@pytest.mark.parametrize(
    ("whom", "stop", "status", "said"),
    [
        ("all", "SIGINT", 130, "cognir: interrupted"),
        ("parent", "SIGTERM", 143, "cognir: stopped"),
        ("worker", "SIGKILL", 1, "cognir: error: a worker was killed"),
    ],
)
def test_a_batch_that_is_stopped(command, whom, stop, status, said):
    Path("rows.jsonl").write_text(rows(5000))
    arguments = [*COMMAND, *command.split(), "rows.jsonl", "--jobs", "2"]
    settings = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with nothing_changed(), subprocess.Popen(arguments, **settings) as process:
        while len(workers := busy_descendants(process.pid)) < 2:
            assert process.poll() is None
            time.sleep(0.02)
        target = {"all": -process.pid, "parent": process.pid, "worker": workers[0]}[whom]
        os.kill(target, signal.Signals[stop])
        (message,) = process.stderr.read().splitlines()
    assert (process.returncode, message[: len(said)]) == (status, said)


def busy_descendants(pid):
    """A worker that has started has a second thread."""
    children = list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    busy = [child for child in children if len([*Path(f"/proc/{child}/task").iterdir()]) > 1]
    return [found for child in children for found in busy_descendants(child)] or busy


@on_posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_export_leaves_the_old_output_and_its_work(stop):
    Path("rows.jsonl").write_text(rows(50_000))
    before, work = set(Path().iterdir()), Path(".old.resume")
    arguments = [*COMMAND, "export", "rows.jsonl", "-o", "old"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        while not work.exists() or work.stat().st_size < 20_000:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(stop)
        assert len(process.stderr.readlines()) == 1
    assert process.returncode == 128 + stop
    assert set(Path().iterdir()) - before == {work}
    assert Path("old").read_text() == "old"
