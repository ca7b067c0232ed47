"""What a command costs."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

import click

COGNIR = (sys.executable, "-m", "cognir")


class Cost(NamedTuple):
    """Seconds, and the memory of the largest process."""

    cpu: float
    wall: float
    megabytes: float


def measure(command: Sequence[object]) -> Cost:
    """Status 1 is for faults in some of the programs, which real projects have."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, command)), stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise click.ClickException(f"this failed: {' '.join(map(str, command))}")
    wall = time.perf_counter() - start
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)
