"""What runs in each process of a pool."""

import os
import signal
from collections.abc import Callable
from multiprocessing import connection, parent_process
from threading import Lock, Thread
from typing import Any

from cognir.corpus.program import Program

_job: Callable[[Program], Any]
# Held between batches: a worker that left halfway through sending rows would hang its parent.
_talking = Lock()


def start(job: Callable[[Program], Any], dismissal: Any) -> None:
    """Keep the job, which may be large. Leave Ctrl-C to the parent, and never outlive it.

    The worker also leaves, dropping its batch, once anything is sent down the pipe `dismissal`.
    """
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _talking.acquire()
    Thread(target=_leave_when_told, args=[dismissal], daemon=True).start()


def run_batch(batch: list[Program]) -> list[Any]:
    _talking.release()
    try:
        return list(map(_job, batch))
    finally:
        _talking.acquire()


def _leave_when_told(dismissal: Any) -> None:
    parent = parent_process()
    assert parent
    connection.wait([parent.sentinel, dismissal])
    while parent.is_alive() and not _talking.acquire(timeout=0.1):
        pass
    os._exit(1)
