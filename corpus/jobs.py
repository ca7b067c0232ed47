"""One job over many programs, on all cores."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from cognir.corpus.program import Program
from cognir.metamodel.diagnostics import CognirError

Row = TypeVar("Row")

# A batch is some tens of milliseconds of work: far more than it costs to send.
_BATCH_BYTES = 32_000
_BYTES_FOR_A_PROGRAM = 200
_BATCHES_AHEAD = 8

_workers_job: Callable[[Program], Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_job(
    job: Callable[[Program], Row], programs: Iterable[Program], jobs: int | None = None
) -> Iterator[Row]:
    """The job's row for each program, in the programs' order, holding only a few at a time.

    The job and its rows must pickle. Work too small to share is done in this process.
    """
    jobs = jobs or cores()
    batches = batches_of(programs, _BATCH_BYTES)
    first = list(islice(batches, max(jobs, 3)))
    if jobs == 1 or len(first) < 3:
        for batch in chain(first, batches):
            yield from map(job, batch)
    else:
        yield from _run_in_pool(job, chain(first, batches), min(jobs, len(first)))


def _run_in_pool(
    job: Callable[[Program], Row], batches: Iterator[list[Program]], workers: int
) -> Iterator[Row]:
    # Imported here because it takes longer than parsing a small file.
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(job,))
    try:
        submitted = (pool.submit(_run_batch, batch) for batch in batches)
        yield from results_in_order(submitted, lambda: workers * _BATCHES_AHEAD)
    except BrokenProcessPool as error:
        raise CognirError("a worker was killed; if memory ran out, try fewer --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def results_in_order(futures: Iterator[Any], ahead: Callable[[], int]) -> Iterator[Any]:
    """The rows of batches that are submitted as they are drawn, only so many `ahead` at a time."""
    pending = deque(islice(futures, ahead()))
    while pending:
        yield from pending.popleft().result()
        pending += islice(futures, max(ahead() - len(pending), 0))


def _start_worker(job: Callable[[Program], Any]) -> None:
    """Keep the job, which may be large. Leave Ctrl-C to the parent, and never outlive it."""
    global _workers_job
    _workers_job = job
    from multiprocessing import parent_process
    from threading import Thread

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=follow_parent, daemon=True).start()


def _run_batch(batch: list[Program]) -> list[Any]:
    return [_workers_job(program) for program in batch]


def batches_of(programs: Iterable[Program], batch_bytes: int) -> Iterator[list[Program]]:
    batch, size = [], 0
    for program in programs:
        batch.append(program)
        size += _BYTES_FOR_A_PROGRAM + _size(program)
        if size >= batch_bytes:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _size(program: Program) -> int:
    try:
        return Path(program.path).stat().st_size if program.code is None else len(program.code)
    except OSError:
        return 0
