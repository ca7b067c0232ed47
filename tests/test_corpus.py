"""Finding programs, and running jobs over them."""

import gzip
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice
from operator import attrgetter
from threading import Event

import pytest

import cognir
from cognir.corpus.discovery import count_programs
from cognir.corpus.jobs import run_job
from cognir.corpus.program import Program
from cognir.frontends.options import Options
from support import cobol_program, on_posix

C = 'int main() { puts("hi"); }\n'
COBOL = cobol_program(procedure='DISPLAY "hi".')


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def messages(*paths, **settings):
    return [[d.message for d in r.diagnostics] for r in cognir.check(paths, **settings)]


def test_a_folder_gives_its_programs_and_not_what_they_include(tmp_path):
    files = {"b/x.CBL": COBOL, "a.c": C, "a.h": "", "k.cpy": "", "MEMBER": COBOL, "README": "hello"}
    write(tmp_path, files | {".git/y.c": C})
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    found = [(os.path.relpath(r.path, tmp_path), r.language) for r in cognir.check(tmp_path)]
    assert found == [("MEMBER", "cobol"), ("a.c", "c"), (f"b{os.sep}x.CBL", "cobol")]
    assert [r.language for r in cognir.check(tmp_path, language="c")] == ["c"]


def test_a_codenet_folder_gives_accepted_submissions_by_problem(tmp_path):
    table = "submission_id,status\ns1,Accepted\ns2,Wrong Answer\ns3,accepted \ns4,Accepted\n"
    programs = {"C/s1.c": C, "C/s2.c": C, "COBOL/s3.cob": COBOL, "C++/s4.cpp": C}
    write(
        tmp_path,
        {"metadata/p00001.csv": table} | {f"data/p00001/{k}": v for k, v in programs.items()},
    )
    cognir.export(tmp_path, tmp_path / "out.jsonl")
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [(row["index"], row["label"]) for row in rows] == [
        ("p00001/s1", "p00001"),
        ("p00001/s3", "p00001"),
    ]


def test_each_bad_row_is_reported_and_the_rest_go_on(tmp_path):
    good = {"index": 1, "code": C, "language": "C"}
    rows = [
        good | {"index": None},
        good | {"code": 3},
        good | {"language": "ada"},
        [],
        good | {"language": None},
        good,
    ]
    write(tmp_path, {"rows.jsonl": "\ufeff{oops\r\n\r\n" + "\r\n".join(map(json.dumps, rows))})
    causes = ["not JSON", "`index`", "`code`", "`ada`", "not a JSON object", "--language"]
    *bad, last = messages(tmp_path / "rows.jsonl")
    assert [cause in said for cause, (said,) in zip(causes, bad, strict=True)] == [True] * 6
    assert last == []


def test_whole_numbers_with_a_point_are_integers(tmp_path):
    write(tmp_path, {"rows.jsonl": json.dumps({"index": 7.0, "label": 2.0, "code": C})})
    cognir.export(tmp_path / "rows.jsonl", tmp_path / "out.jsonl", language="c")
    assert (tmp_path / "out.jsonl").read_text().startswith('{"index":7,"label":2,')


def test_a_cut_off_corpus_is_an_error(tmp_path):
    rows = "".join(json.dumps({"index": n, "code": C}) + "\n" for n in range(50))
    (tmp_path / "rows.jsonl.gz").write_bytes(gzip.compress(rows.encode())[:-12])
    assert "cannot read the corpus" in messages(tmp_path / "rows.jsonl.gz", language="c")[-1][0]


def test_a_row_never_reads_a_file(tmp_path, monkeypatch):
    write(tmp_path, {"secret.h": "#define WORD 1234", "SECRET.cpy": "01 A PIC 9(4) VALUE 1234."})
    rows = [
        {
            "index": 1,
            "language": "c",
            "code": f'#include "{tmp_path}/secret.h"\n#include "secret.h"\nint a = WORD;',
        },
        {"index": 2, "language": "cobol", "code": cobol_program("COPY SECRET.", "DISPLAY A.")},
    ]
    write(tmp_path, {"rows.jsonl": "\n".join(map(json.dumps, rows))})
    monkeypatch.chdir(tmp_path)
    assert cognir.export("rows.jsonl", "out.jsonl", include_dirs=[tmp_path]).rows == 2
    assert "1234" not in (tmp_path / "out.jsonl").read_text()


def test_a_folder_that_cannot_be_listed_is_an_error(tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):
        if os.fspath(path).endswith("shut"):
            raise PermissionError(13, "Permission denied", os.fspath(path))
        return real(path)

    write(tmp_path, {"a.c": C, "shut/b.c": C})
    monkeypatch.setattr(os, "scandir", scandir)
    assert messages(tmp_path) == [[], ["cannot read the folder: Permission denied"]]


def test_what_is_missing_or_empty_is_an_error(tmp_path):
    write(tmp_path, {"rows.jsonl": ""})
    (tmp_path / "empty").mkdir()
    found = messages(tmp_path / "empty", tmp_path / "rows.jsonl", tmp_path / "gone.c")
    assert [re.split(r" \(|:", said)[0] for (said,) in found] == [
        "the folder holds no program",
        "the corpus has no rows",
        "cannot read the file",
    ]


@on_posix
def test_programs_are_counted_ahead_unless_that_would_use_up_a_pipe(tmp_path):
    write(tmp_path, {"src/a.c": C, "src/a.h": "", "src/b.cbl": COBOL, "rows.jsonl": "{}\n\n{}\n{}"})
    paths = [tmp_path / "src", tmp_path / "src" / "a.c", tmp_path / "rows.jsonl"]
    assert count_programs(paths, None, Options()) == len(messages(*paths)) == 6
    os.mkfifo(tmp_path / "pipe.jsonl")
    assert count_programs([tmp_path / "pipe.jsonl"], None, Options()) is None


def endless_programs():
    return (Program("p", number, code=" " * 5000) for number in count())


def test_a_job_streams_and_keeps_the_order():
    assert list(islice(run_job(attrgetter("index"), endless_programs(), 2), 500)) == [*range(500)]


def die(_):
    os._exit(9)


def test_a_killed_worker_is_an_error():
    with pytest.raises(cognir.CognirError, match="worker was killed"):
        list(run_job(die, endless_programs(), 2))


def stall_after_the_first_few(program):
    if program.index > 10:
        Event().wait()
    return program.index


def test_workers_drop_their_work_when_no_more_is_wanted():
    rows = run_job(stall_after_the_first_few, endless_programs(), 2)
    assert next(rows) == 0
    rows.close()
    assert multiprocessing.active_children() == []


def test_ctrl_c_waits_for_a_pool_that_is_starting(monkeypatch):
    start = ProcessPoolExecutor._start_executor_manager_thread

    def interrupted(pool):
        pool._spawn_process()
        signal.raise_signal(signal.SIGINT)
        start(pool)

    monkeypatch.setattr(ProcessPoolExecutor, "_start_executor_manager_thread", interrupted)
    with pytest.raises(KeyboardInterrupt):
        next(run_job(attrgetter("index"), endless_programs(), 2))
    assert multiprocessing.active_children() == []


def test_the_export_is_the_same_with_any_jobs_and_under_spawn(tmp_path):
    rows = (
        {"index": n, "label": n % 7, "code": f"int main() {{ return {n}; }}" + " " * 900}
        for n in range(300)
    )
    write(tmp_path, {"rows.jsonl": "\n".join(map(json.dumps, rows))})
    cognir.export(tmp_path / "rows.jsonl", tmp_path / "one.jsonl.gz", language="c", jobs=1)
    script = (
        "import cognir, multiprocessing; multiprocessing.set_start_method('spawn');"
        "cognir.export('rows.jsonl', 'three.jsonl.gz', language='c', jobs=3)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "one.jsonl.gz").read_bytes() == (tmp_path / "three.jsonl.gz").read_bytes()
    assert gzip.decompress((tmp_path / "one.jsonl.gz").read_bytes()).count(b"\n") == 300
