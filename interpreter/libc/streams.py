"""C's streams, over the machine's standard streams and files."""

import io
from dataclasses import dataclass

from cognir.interpreter.machine import Machine
from cognir.interpreter.outcome import Fault

STANDARD_STREAMS = {"stdin": 16, "stdout": 32, "stderr": 48}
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
        self.last_handle = max(STANDARD_STREAMS.values())
        machine.at_exit.append(self.save_all)

    def __missing__(self, handle: int) -> Stream:
        for name, standard in STANDARD_STREAMS.items():
            if handle == standard:
                data = getattr(self.machine, name)
                return self.setdefault(handle, Stream(data, name == "stdin", name != "stdin"))
        raise Fault("a stream is used that is not open")

    def save(self, stream: Stream) -> None:
        if stream.path:
            self.machine.files[stream.path] = stream.data.getvalue()

    def save_all(self) -> None:
        for stream in self.values():
            self.save(stream)

    def open(self, path: str, mode: bytes, handle: int = 0) -> int:
        """A new stream, or one in place of `handle`. Gives 0 if there is no such file."""
        machine, kind, both = self.machine, mode[:1], b"+" in mode
        if handle:
            self.save(self[handle])
            self[handle] = Stream(io.BytesIO(), False, False)
        if (
            kind not in (b"r", b"w", b"a")
            or not path
            or (kind == b"r" and path not in machine.files)
        ):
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
