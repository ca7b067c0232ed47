"""Standard input that comes from a pipe or a terminal."""

import io
from typing import BinaryIO

from cognir.interpreter.memory import Memory

_CHUNK = 1 << 20


class Feed(io.BytesIO):
    """Holds the lines that have come so far, and waits for more only when the program asks."""

    def __init__(self, source: BinaryIO, memory: Memory) -> None:
        self._read_ready = getattr(source, "read1", source.read)
        self._memory = memory
        self._unfinished = bytearray()
        self._has_ended = False

    def pull(self) -> bool:
        """Adds whole lines, so that no number or word is cut short. False at the end."""
        pending, size = self._unfinished, 0
        while not (size or self._has_ended):
            chunk = self._read_ready(_CHUNK) or b""
            self._memory.take(len(chunk))
            pending += chunk
            self._has_ended = not chunk
            size = pending.rfind(b"\n", -len(chunk)) + 1 if chunk else len(pending)
        position = self.tell()
        self.seek(0, io.SEEK_END)
        self.write(pending[:size])
        self.seek(position)
        del pending[:size]
        return size > 0

    def readline(self, size: int | None = -1, /) -> bytes:
        line = super().readline(size)
        return self.readline(size) if not line and size != 0 and self.pull() else line

    def read(self, size: int | None = -1, /) -> bytes:
        data = bytearray(super().read(size))
        while len(data) != size and self.pull():
            data += super().read(size and size - len(data))
        return bytes(data)


def pull(stream: io.BytesIO) -> bool:
    """Whether the stream has grown, having waited for that if it can grow."""
    return type(stream) is Feed and stream.pull()
