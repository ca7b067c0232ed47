"""The same export on a Dask cluster, which here is two workers on loopback."""

import os
import signal
import socket
from pathlib import Path

import pytest

import cognir
from cognir.corpus import cluster as runner
from support import cobol_program

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path_factory.mktemp("workers"),
    ) as started:
        yield started


def assert_same_on(cluster, paths, report=None, **settings):
    here = cognir.export(paths, "here.jsonl", jobs=1, **settings)
    address = cluster.scheduler_address
    there = cognir.export(paths, "there.jsonl", scheduler=address, report=report, **settings)
    assert Path("there.jsonl").read_bytes() == Path("here.jsonl").read_bytes()
    assert there == here


def test_files_are_found_from_the_clients_folder(cluster):
    Path("src").mkdir()
    Path("src/a.c").write_text("char *name = __FILE__;")
    Path("src/b.cbl").write_text(cobol_program("COPY ITEM.", "DISPLAY N."))
    assert_same_on(cluster, "src")
    Path("src/ITEM.cpy").write_text("01 N PIC 9 VALUE 1.")
    assert_same_on(cluster, "src", graph=True)


def test_rows_need_no_shared_folder_and_files_do(cluster, corpus, monkeypatch):
    monkeypatch.setattr(runner.Path, "cwd", lambda: Path("/only-the-client-has-this"))
    assert_same_on(cluster, corpus(3))
    Path("a.c").write_text("int a;")
    with pytest.raises(cognir.CognirError, match="a file system that the workers share"):
        cognir.export("a.c", "out.jsonl", scheduler=cluster.scheduler_address)


def test_a_tokenizer_travels_with_the_job(cluster, corpus, tokenizer):
    assert_same_on(cluster, corpus([{"code": 'char *s = "</s>";'}]), tokenizer=tokenizer)


def test_a_worker_killed_midway_loses_and_doubles_nothing(cluster, corpus):
    killed = []

    def kill_the_busiest(_):
        workers = list(cluster.scheduler.workers.values())
        busiest = max(workers, key=lambda worker: len(worker.processing) + len(worker.has_what))
        assert busiest.processing or busiest.has_what
        killed.append(busiest.address)
        os.kill(cluster.workers[busiest.name].pid, signal.SIGKILL)

    path = corpus([{}] * 100 + [{"code": "int f( {"}] + [{}] * 500, padding=5000)
    assert_same_on(cluster, path, report=lambda found: killed or kill_the_busiest(found))
    assert killed[0] not in cluster.scheduler.workers


def test_no_scheduler_is_an_error(corpus, monkeypatch):
    monkeypatch.setattr(runner, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(cognir.CognirError, match="cannot reach a Dask scheduler"):
            cognir.export(corpus(1), "out.jsonl", scheduler=address)
    assert [path.name for path in Path().iterdir()] == ["rows.jsonl"]
