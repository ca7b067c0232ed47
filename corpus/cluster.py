"""One job over many programs, on a Dask cluster."""

import logging
import os
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, contextmanager, nullcontext
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import uuid4

from cognir.corpus.jobs import Row, batches_of, results_in_order
from cognir.corpus.program import Program
from cognir.frontends.finder import forget_listings
from cognir.metamodel.diagnostics import CognirError

# A scheduler spends about a millisecond on a task, so these are larger than a process pool's.
_BATCH_BYTES = 100_000
_BATCHES_AHEAD = 4
_LEAST_AHEAD = 16
_SECONDS_TO_CONNECT = 10

# The working folder and the front ends' caches belong to a worker's process, not to its threads.
_one_batch_at_a_time = Lock()


def run_on_cluster(
    job: Callable[[Program], Row], programs: Iterable[Program], scheduler: str
) -> Iterator[Row]:
    """As `run_job`, on the workers of the scheduler at this address.

    The scheduler gives a dead worker's batches to another, and each result is taken once.
    """
    try:
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    except ModuleNotFoundError as error:
        raise CognirError("--scheduler needs cognir's `cluster` extra") from error
    connect: Any = Client
    try:
        client = connect(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CognirError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with _hushed("distributed.client"), client:
        # The job may hold a tokenizer, so it is sent once. Scattered data would die with a worker.
        sent = client.submit(bytes, pickle.dumps((job, uuid4())), pure=False)
        here = version("cognir"), Path.cwd()
        submitted = (
            client.submit(_run_batch, sent, pickle.dumps(batch), *here, pure=False)
            for batch in batches_of(programs, _BATCH_BYTES)
        )

        @lru_cache(maxsize=1)
        def ahead(_second: int) -> int:
            """Workers come and go, so they are counted again each second."""
            return max(_LEAST_AHEAD, _BATCHES_AHEAD * len(client.nthreads()))

        try:
            yield from results_in_order(submitted, lambda: ahead(int(time.monotonic())))
        except KilledWorker as error:
            raise CognirError("one batch killed several workers; give them more memory") from error
        except (FutureCancelledError, OSError) as error:
            raise CognirError(f"lost the Dask scheduler at {scheduler}") from error


@contextmanager
def _hushed(name: str) -> Iterator[None]:
    """Dask logs tracebacks of its own when it loses the scheduler."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


def _run_batch(job: bytes, batch: bytes, release: str, folder: Path) -> list[Any]:
    with _one_batch_at_a_time:
        run = _job_in(job, release)
        programs: list[Program] = pickle.loads(batch)
        has_files = any(program.code is None and not program.problem for program in programs)
        if has_files and not os.access(folder, os.X_OK):
            raise CognirError(
                f"a worker cannot enter {folder}: files need a file system that the workers share,"
                " and a corpus does not"
            )
        with chdir(folder) if has_files else nullcontext():
            return [run(program) for program in programs]


@lru_cache(maxsize=1)
def _job_in(pickled: bytes, release: str) -> Any:
    if (installed := version("cognir")) != release:
        raise CognirError(f"a worker has cognir {installed}, and this is {release}")
    forget_listings()
    try:
        return pickle.loads(pickled)[0]
    except ModuleNotFoundError as error:
        raise CognirError(f"a worker lacks what the job needs: {error}") from error
