"""One job over many programs, on all cores."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, TypeVar

from cognir.corpus.program import Program
from cognir.metamodel.diagnostics import CognirError

Row = TypeVar("Row")

# A batch is some tens of milliseconds of work: far more than it costs to send.
_BATCH_BYTES = 32_000
_BYTES_FOR_A_PROGRAM = 200
_BATCHES_AHEAD = 8
_MOST_WORKERS = 61 if os.name == "nt" else 1024  # Windows can wait for no more


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_job(
    job: Callable[[Program], Row],
    programs: Iterable[Program],
    jobs: int | None = None,
    effort: int = 1,
) -> Iterator[Row]:
    """The job's row for each program, in the programs' order, holding only a few at a time.

    The job and its rows must pickle. Work too small to share is done in this process.
    `effort` is about how many times as long as parsing the job takes.
    """
    jobs = min(jobs or cores(), _MOST_WORKERS)
    batches = batches_of(programs, _BATCH_BYTES // effort)
    first = list(islice(batches, max(jobs, 3)))
    if jobs == 1 or len(first) < 3:
        for batch in chain(first, batches):
            yield from map(job, batch)
    else:
        yield from _run_in_pool(job, chain(first, batches), min(jobs, len(first)))


def _run_in_pool(
    job: Callable[[Program], Row], batches: Iterator[list[Program]], workers: int
) -> Iterator[Row]:
    # Imported here because that takes longer than parsing a small file.
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import Pipe

    from cognir.corpus import worker

    dismissal, dismiss = Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, initializer=worker.start, initargs=(job, dismissal))
    try:
        submit = _uninterrupted()(pool.submit)
        submitted = (submit(worker.run_batch, batch) for batch in batches)
        yield from results_in_order(submitted, lambda: workers * _BATCHES_AHEAD)
    except BrokenProcessPool as error:
        raise CognirError("a worker was killed; if memory ran out, try fewer --jobs") from error
    finally:
        with dismissal, dismiss:
            dismiss.send_bytes(b"go")
            pool.shutdown(cancel_futures=True)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Signals wait for the block's end. A pool that is half started cannot be shut down."""
    caught: list[int] = []
    try:
        with ExitStack() as handlers:
            for number in (signal.SIGINT, signal.SIGTERM):
                if current_thread() is main_thread() and callable(old := signal.getsignal(number)):
                    handlers.callback(signal.signal, number, old)
                    signal.signal(number, lambda number, _: caught.append(number))
            yield
    finally:
        if caught:
            signal.raise_signal(caught[0])


def results_in_order(futures: Iterator[Any], ahead: Callable[[], int]) -> Iterator[Any]:
    """The rows of batches that are submitted as they are drawn, only so many `ahead` at a time."""
    pending = deque(islice(futures, ahead()))
    while pending:
        yield from pending.popleft().result()
        pending += islice(futures, max(ahead() - len(pending), 0))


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
