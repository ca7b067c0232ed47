"""C's streams, over the machine's standard streams and files."""

import io
from dataclasses import dataclass, field

from cognir.interpreter.machine import Machine
from cognir.interpreter.outcome import Fault
from cognir.interpreter.stored_file import StoredFile

STDIN, STDOUT, STDERR = 16, 32, 48
STANDARD_STREAMS = {"stdin": STDIN, "stdout": STDOUT, "stderr": STDERR}
"""What stands for each `FILE *`. Like a null pointer, none can be followed."""

_SPACING = 16
_STREAM_COST = 512
_BUFFER = 4096


@dataclass(slots=True, eq=False)
class Stream:
    data: io.BytesIO
    readable: bool
    writable: bool
    at_end: bool = False


@dataclass(slots=True, eq=False)
class FileStream(Stream):
    data: StoredFile
    appends: bool = False
    buffer: bytearray = field(default_factory=bytearray)

    def flush(self) -> None:
        """It also makes the file's position this stream's."""
        self.data.turn_to(self)
        if self.buffer and self.appends:
            self.data.append(self.buffer, self)
        elif self.buffer:
            self.data.write(self.buffer)
        self.buffer.clear()


class Streams(dict[int, Stream]):
    """The stream for each handle. Looking up that of a file flushes it, ready to read or seek."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.last_handle = STDERR
        self.of_files: dict[int, FileStream] = {}
        self[STDIN] = Stream(machine.stdin, True, False)
        self[STDOUT] = Stream(machine.stdout, False, True)
        self[STDERR] = Stream(machine.stderr, False, True)
        machine.at_exit.append(self.flush_all)

    def __missing__(self, handle: int) -> Stream:
        if not (stream := self.of_files.get(handle)):
            raise Fault("a stream is used that is not open")
        stream.flush()
        return stream

    def put(self, handle: int, data: bytes | bytearray) -> bool:
        stream = self.of_files.get(handle) or self[handle]
        if not stream.writable:
            return False
        if type(stream) is FileStream:
            self.machine.count_output(len(data))
            stream.buffer += data
            if len(stream.buffer) >= _BUFFER:
                stream.flush()
        else:
            self.machine.write(stream.data, data)
        return True

    def flush(self, handle: int) -> None:
        _ = self[handle]

    def flush_all(self) -> None:
        """The newest first, as glibc does."""
        for stream in reversed(self.of_files.values()):
            stream.flush()

    def close(self, handle: int) -> None:
        self.flush(handle)
        self.of_files.pop(handle, None)
        self[handle] = Stream(io.BytesIO(), False, False)

    def open(self, path: str, mode: bytes, handle: int = 0) -> int:
        """A new stream, or one in place of `handle`. Gives 0 if there is no such file."""
        machine, kind = self.machine, mode[:1]
        if handle:
            self.close(handle)
        if path in machine.files:
            can_open = kind == b"r" or (kind in (b"w", b"a") and b"x" not in mode)
        else:
            can_open = kind in (b"w", b"a") and bool(path)
        if not can_open:
            return 0
        if kind == b"w" or path not in machine.files:
            machine.create_file(path)
        return self.attach(machine.files[path], mode, handle)

    def attach(self, file: StoredFile, mode: bytes, handle: int = 0) -> int:
        self.machine.memory.take(_STREAM_COST)
        if not handle:
            handle = self.last_handle = self.last_handle + _SPACING
        kind, both = mode[:1], b"+" in mode
        stream = FileStream(file, kind == b"r" or both, kind != b"r" or both, appends=kind == b"a")
        self.pop(handle, None)
        self.of_files[handle] = stream
        if stream.appends and not both:
            file.append(b"", stream)
        return handle
