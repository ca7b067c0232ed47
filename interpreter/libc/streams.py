"""C's streams, over the machine's standard streams and files."""

import io
from dataclasses import dataclass

from cognir.interpreter.machine import Machine
from cognir.interpreter.outcome import Fault

STDIN, STDOUT, STDERR = 16, 32, 48
STANDARD_STREAMS = {"stdin": STDIN, "stdout": STDOUT, "stderr": STDERR}
"""What stands for each `FILE *`. Like a null pointer, none can be followed."""

_SPACING = 16
_STREAM_COST = 512


@dataclass(slots=True)
class Stream:
    """`path` is empty unless the stream is to be saved as a file."""

    data: io.BytesIO
    readable: bool
    writable: bool
    path: str = ""
    appends: bool = False
    at_end: bool = False


class Streams(dict[int, Stream]):
    """The open streams. They are saved when the run ends."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.last_handle = STDERR
        self[STDIN] = Stream(machine.stdin, True, False)
        self[STDOUT] = Stream(machine.stdout, False, True)
        self[STDERR] = Stream(machine.stderr, False, True)
        machine.at_exit.append(self.save_all)

    def __missing__(self, handle: int) -> Stream:
        raise Fault("a stream is used that is not open")

    def save(self, stream: Stream) -> None:
        if stream.path:
            self.machine.files[stream.path] = stream.data.getvalue()

    def save_all(self) -> None:
        for stream in self.values():
            self.save(stream)

    def close(self, handle: int) -> None:
        self.save(self[handle])
        self[handle] = Stream(io.BytesIO(), False, False)

    def open(self, path: str, mode: bytes, handle: int = 0) -> int:
        """A new stream, or one in place of `handle`. Gives 0 if there is no such file."""
        machine, kind, both = self.machine, mode[:1], b"+" in mode
        if handle:
            self.close(handle)
        can_open = kind in (b"w", b"a") or (kind == b"r" and path in machine.files)
        if not (path and can_open):
            return 0
        if kind == b"w" or path not in machine.files:
            machine.create_file(path)
        machine.memory.take(_STREAM_COST)
        if not handle:
            handle = self.last_handle = self.last_handle + _SPACING
        writable = kind != b"r" or both
        data = io.BytesIO(machine.files[path])
        self[handle] = Stream(data, kind == b"r" or both, writable, path * writable, kind == b"a")
        return handle
