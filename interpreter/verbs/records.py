"""Open record files: how each organization stores records, and the status of each operation."""

import io
import math
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from typing import Any

from cognir.interpreter.machine import Machine
from cognir.interpreter.variables import offset_in_root
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.types import FileAccess, FileType, Organization

Read = tuple[str, bytes | None]
"""A status, and the record if there is one."""

_HEADER = 4
_SLOT_HEADER = 8
_RECORD_COST = 200


def is_variable(file: FileType) -> bool:
    return bool(file.length) or 0 < file.min_size < file.size


def frame(file: FileType, record: bytes) -> bytes:
    return len(record).to_bytes(2, "big") + b"\0\0" + record if is_variable(file) else record


def without_line_end(line: bytes) -> bytes:
    return line.removesuffix(b"\n").removesuffix(b"\r")


def unframe(file: FileType, stream: io.BytesIO) -> bytes | None:
    if file.organization is Organization.LINE_SEQUENTIAL:
        line = stream.readline()
        return without_line_end(line)[: file.size] if line else None
    if not is_variable(file):
        return stream.read(file.size) or None
    header = stream.read(_HEADER)
    return stream.read(int.from_bytes(header[:2], "big"))[: file.size] if header else None


class SequentialFile:
    def __init__(self, machine: Machine, file: FileType, stream: io.BytesIO) -> None:
        self.machine, self.file, self.stream = machine, file, stream
        self.is_text = file.organization is Organization.LINE_SEQUENTIAL
        self.last_read: tuple[int, int] | None = None
        self.at_end = self.owes_line_end = False

    def read_next(self, backwards: bool = False) -> Read:
        if self.at_end:
            return "46", None
        record = unframe(self.file, self.stream)
        self.at_end = record is None
        self.last_read = None if record is None else (self.stream.tell() - len(record), len(record))
        if record is None:
            return "10", None
        is_short = len(record) < self.file.size and not (self.is_text or is_variable(self.file))
        return "04" if is_short else "00", record

    def write(self, record: bytes, before: bytes = b"", after: bytes | None = None) -> str:
        """`before` and `after` are line ends or a page break."""
        data = record.rstrip(b" ") if self.is_text else frame(self.file, record)
        ending = b"\n" * self.is_text if after is None else after
        self.machine.write(self.stream, before + data + ending)
        self.owes_line_end = after is not None and not after
        return "00"

    def rewrite(self, record: bytes) -> str:
        if not self.last_read:
            return "43"
        (start, size), self.last_read = self.last_read, None
        if self.is_text or size != len(record):
            return "44"
        self.stream.getbuffer()[start : start + size] = record
        return "00"

    def contents(self) -> bytes:
        return self.stream.getvalue() + b"\n" * self.owes_line_end


class KeyedFile:
    """An indexed file, or a relative one, whose only key is the record number.

    Each key has a sorted index of its value, an order of arrival, and the prime key.
    """

    def __init__(self, machine: Machine, file: FileType, data: bytes) -> None:
        self.machine, self.file = machine, file
        self.is_relative = file.organization is Organization.RELATIVE
        self.in_order = file.access is FileAccess.SEQUENTIAL
        self.fields = [] if self.is_relative else [key_slice(key) for key in file.keys]
        self.records: dict[Any, tuple[bytes, list[tuple[Any, int, Any]]]] = {}
        self.indexes: list[list[tuple[Any, int, Any]]] = [[] for _ in range(len(self.fields) or 1)]
        self.arrivals = 0
        self.key_in_use = 0
        # The entry last read or started at, and whether the next read may give that one.
        self.cursor: tuple[tuple[Any, ...], bool] | None = (), True
        self.last_read: Any = None
        machine.work(len(data) * 16)
        for prime, record in self._stored(io.BytesIO(data)):
            self._insert(prime, record)

    def _stored(self, stream: io.BytesIO) -> Iterator[tuple[Any, bytes]]:
        if self.is_relative:
            slots = iter(lambda: stream.read(_SLOT_HEADER + self.file.size), b"")
            for number, slot in enumerate(slots, 1):
                if size := int.from_bytes(slot[:_SLOT_HEADER], "little"):
                    yield number, slot[_SLOT_HEADER:][:size]
        else:
            for record in iter(lambda: unframe(self.file, stream), None):
                yield record[self.fields[0]], record

    def contents(self) -> bytes:
        if not self.is_relative:
            stored = [self.records[entry[2]] for entry in self.indexes[0]]
            if self.file.duplicate_keys:  # equal keys are read back in their order of arrival
                stored.sort(key=lambda kept: max(entry[1] for entry in kept[1]))
            return b"".join(frame(self.file, record) for record, _ in stored)
        stride = _SLOT_HEADER + self.file.size
        data = bytearray(stride * self.highest(0))
        for number, (record, _) in self.records.items():
            slot = len(record).to_bytes(_SLOT_HEADER, "little") + record
            data[(number - 1) * stride : (number - 1) * stride + len(slot)] = slot
        return bytes(data)

    def highest(self, default: Any) -> Any:
        return self.indexes[0][-1][0] if self.records else default

    def _keys(self, prime: Any, record: bytes) -> list[Any]:
        return [prime, *(record[field] for field in self.fields[1:])]

    def _insert(self, prime: Any, record: bytes) -> None:
        old = self._remove(prime) if prime in self.records else []
        self.arrivals += 1
        entries = [(key, self.arrivals, prime) for key in self._keys(prime, record)]
        for position, entry in enumerate(old):
            if entry[0] == entries[position][0]:
                entries[position] = entry
        for index, entry in zip(self.indexes, entries, strict=True):
            insort(index, entry)
        self.records[prime] = record, entries

    def _remove(self, prime: Any) -> list[tuple[Any, int, Any]]:
        entries = self.records.pop(prime)[1]
        for index, entry in zip(self.indexes, entries, strict=True):
            del index[bisect_left(index, entry)]
        return entries

    def _put(self, prime: Any, record: bytes) -> str:
        status = "00"
        for number, key in list(enumerate(self._keys(prime, record)))[1:]:
            index = self.indexes[number]
            first = bisect_left(index, (key,))
            if any(entry[0] == key and entry[2] != prime for entry in index[first : first + 2]):
                if self.file.keys[number] not in self.file.duplicate_keys:
                    return "22"
                status = "02"
        self._insert(prime, record)
        return status

    def start(self, key_number: int, relation: str, key: Any) -> str:
        """A text key that is shorter than the file's is compared with so much of it."""
        index, greatest = self.indexes[key_number], key
        if isinstance(key, bytes):
            greatest = key.ljust(self.file.keys[key_number].type.size, b"\xff")
        low = bisect_left(index, (key,))
        high = bisect_left(index, (greatest, math.inf), low)
        position = {
            "equal": low if low < high else -1,
            "not_less": low,
            "greater": high,
            "less": low - 1,
            "not_greater": high - 1,
            "first": 0,
            "last": len(index) - 1,
        }[relation]
        self.key_in_use, self.last_read = key_number, None
        self.cursor = (index[position], True) if 0 <= position < len(index) else None
        return "00" if self.cursor else "23"

    def read(self, key_number: int, key: Any) -> Read:
        status = self.start(key_number, "equal", key)
        return self.read_next() if self.cursor else (status, None)

    def read_next(self, backwards: bool = False) -> Read:
        if not self.cursor:
            return "46", None
        index, (entry, inclusive) = self.indexes[self.key_in_use], self.cursor
        search = bisect_left if inclusive != backwards else bisect_right
        position = search(index, entry) - backwards
        if not 0 <= position < len(index):
            self.cursor = self.last_read = None
            return "10", None
        self.cursor, self.last_read = (index[position], False), index[position][2]
        return "00", self.records[self.last_read][0]

    def write(self, prime: Any, record: bytes) -> str:
        self.last_read = None
        if self.is_relative and prime < 1:
            return "24"
        if self.in_order and self.records and prime <= self.highest(None):
            return "21"
        if prime in self.records:
            return "22"
        gap = max(prime - self.highest(0), 1) if self.is_relative else 1
        self.machine.count_output(gap * self.file.size)
        self.machine.memory.take(_RECORD_COST * len(self.indexes))
        return self._put(prime, record)

    def change(self, prime: Any, record: bytes | None) -> str:
        """Rewrites a record, or with None, deletes it."""
        last, self.last_read = self.last_read, None
        if self.in_order:
            if last is None:
                return "43"
            if record is not None and not self.is_relative and prime != last:
                return "21"
            prime = last
        if prime not in self.records:
            return "23"
        if record is not None:
            return self._put(prime, record)
        self._remove(prime)
        return "00"


def key_slice(key: Symbol) -> slice:
    offset = offset_in_root(key)
    return slice(offset, offset + key.type.size)
