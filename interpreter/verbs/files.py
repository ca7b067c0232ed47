"""A file as a program sees it: open or closed, with its record area, keys and status."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from cognir.interpreter.addressing import variable_place
from cognir.interpreter.codecs import fit
from cognir.interpreter.machine import Machine
from cognir.interpreter.outcome import Fault, Unsupported
from cognir.interpreter.stored_file import StoredFile
from cognir.interpreter.verbs.records import KeyedFile, Read, SequentialFile, is_variable, key_slice
from cognir.metamodel.nodes import Expression, Ident
from cognir.metamodel.symbols import Storage, Symbol
from cognir.metamodel.types import FileAccess, FileType, Organization, TextType

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

_STREAMS = {"<stdin>": "stdin", "<stdout>": "stdout"}
_FIRST_DIGITS = {"at_end": "1", "invalid_key": "2"}
_NUMBER_ACCESS = ("number_reader", "number_writer")


@dataclass(slots=True)
class Connection:
    """`mode` is that of the last OPEN, and `records` is None while the file is closed."""

    mode: str = ""
    path: str = ""
    records: SequentialFile | KeyedFile | None = None
    is_saved: bool = False
    is_locked: bool = False
    line: int = 1


class Connections(dict[Symbol | str, Connection]):
    """The files of a run. Those left open are saved when it ends."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        machine.at_exit.append(self.disconnect_all)

    def __missing__(self, key: Symbol | str) -> Connection:
        return self.setdefault(key, Connection())

    def disconnect_all(self) -> None:
        for connection in self.values():
            self.disconnect(connection)

    def disconnect(self, connection: Connection) -> None:
        if connection.records and connection.is_saved:
            file = self.machine.files.setdefault(connection.path, StoredFile())
            if connection.mode != "extend" or isinstance(connection.records, KeyedFile):
                file.truncate(0)
            file.append(connection.records.contents())
        connection.records = None


class File:
    """Each operation gives a file status."""

    def __init__(self, compiler: "Compiler", node: Expression) -> None:
        if not (isinstance(node, Ident) and isinstance(node.type, FileType) and node.type.record):
            raise Unsupported("the file, or its record, is not declared")
        file = self.type = node.type
        self.machine, self.name = compiler.machine, node.symbol.name
        self.key = self.name if node.symbol.storage is Storage.EXTERNAL else node.symbol
        self.is_keyed = file.organization in (Organization.INDEXED, Organization.RELATIVE)
        self.is_text = file.organization is Organization.LINE_SEQUENTIAL
        self.keeps_length = self.is_text or is_variable(file)
        self.key_parts = [key_slice(key) for key in file.keys]
        self.is_relative = file.organization is Organization.RELATIVE
        if file.organization is Organization.INDEXED and not file.keys:
            raise Unsupported(f"the indexed file {self.name} has no key")

        def linked(symbol: Symbol | None, access: str) -> Any:
            return getattr(variable_place(compiler, symbol), access)() if symbol else None

        number = file.keys[0] if self.is_relative and file.keys else None
        self.area = replace(variable_place(compiler, node.type.record), type=TextType(file.size))
        self.get_area, self.extent = self.area.bytes_reader(), self.area.extent()
        self.get_path = linked(file.path_variable, "bytes_reader")
        self.set_status = linked(file.status, "bytes_writer")
        self.status_size = file.status.type.size if file.status else 0
        self.get_length, self.set_length = (linked(file.length, a) for a in _NUMBER_ACCESS)
        self.get_number, self.set_number = (linked(number, a) for a in _NUMBER_ACCESS)
        self.set_line = linked(file.line_counter, "number_writer")

    @property
    def connection(self) -> Connection:
        return self.machine.part(Connections)[self.key]

    def open(self, mode: str) -> str:
        connection, machine, file = self.connection, self.machine, self.type
        if connection.records or connection.is_locked:
            return "38" if connection.is_locked else "41"
        path = file.path
        if self.get_path:
            path = self.get_path().decode("utf-8", "surrogateescape").strip()
        connection.mode, connection.path, connection.line, status = mode, path, 1, "00"
        connection.is_saved = mode != "input" and path not in _STREAMS
        if path in _STREAMS:
            connection.records = SequentialFile(machine, file, getattr(machine, _STREAMS[path]))
            return status
        if path not in machine.files and mode != "output":
            if not file.optional:
                return "35"
            status = "05"
        if mode == "output" or (status == "05" and connection.is_saved):
            machine.create_file(path)
        # Of a sequential file that is extended, only the new records are held.
        stored = None if mode == "extend" and not self.is_keyed else machine.files.get(path)
        data = stored.getvalue() if stored else b""
        machine.work(len(data))
        if self.is_keyed:
            connection.records = KeyedFile(machine, file, data)
        else:
            connection.records = SequentialFile(machine, file, io.BytesIO(data))
        if self.set_line:
            self.set_line(1)
        return status

    def close(self, *, lock: bool = False) -> str:
        connection = self.connection
        if not connection.records:
            return "42"
        self.machine.part(Connections).disconnect(connection)
        connection.is_locked = lock
        return "00"

    def opened(self, *modes: str) -> Any:
        """The records, if the file is open in one of these modes."""
        connection = self.connection
        return connection.records if connection.mode in modes else None

    def read(self, fetch: Callable[[Any], Read]) -> Read:
        """Fetches a record, and puts it in the record area."""
        if not (records := self.opened("input", "i_o")):
            return "47", None
        status, record = fetch(records)
        if record is not None:
            self.deliver(record)
            if self.set_number:
                self.set_number(records.last_read)
        return status, record

    def deliver(self, record: bytes) -> None:
        block, start, stop = self.extent()
        data = fit(record, stop - start) if self.is_text else record[: stop - start]
        block[start : start + len(data)] = data
        if self.set_length:
            self.set_length(len(record))

    def outgoing(self, size: int) -> bytes | None:
        """What writing a record of this size writes, unless the file cannot take that size."""
        if self.get_length:
            size = int(self.get_length())
            if not self.type.min_size <= size <= self.type.size:
                return None
        return bytes(self.get_area()[: size if self.keeps_length else None])

    def key_value(self, number: int = 0) -> Any:
        if self.is_relative:
            return int(self.get_number()) if self.get_number else 0
        return bytes(self.get_area()[self.key_parts[number]])

    def write(self, record: bytes) -> str:
        if not self.is_keyed:
            records = self.opened("output", "extend")
            return records.write(record) if records else "48"
        in_order = self.type.access is FileAccess.SEQUENTIAL
        if not (records := self.opened("output", "extend" if in_order else "i_o")):
            return "48"
        if not self.is_relative:
            key = fit(record, self.type.size)[self.key_parts[0]]
        elif in_order:
            key = records.highest(0) + 1
            if self.set_number:
                self.set_number(key)
        else:
            key = self.key_value()
        return str(records.write(key, record))

    def report(self, status: str, condition: str, handled: set[str], mode: str = "") -> list[str]:
        """Sets the status, and gives the event for it. `condition` is the one that may arise."""
        if self.set_status:
            self.set_status(fit(status.encode(), self.status_size))
        if status[0] == "0":
            return [f"not_{condition}"]
        own = [condition] if status[0] == _FIRST_DIGITS.get(condition) else []
        for event in (*own, "error", f"error_{mode or self.connection.mode}"):
            if event in handled:
                return [event]
        if not self.set_status:
            raise Fault(
                f"the file {self.name} has status {status}, which the program does not handle"
            )
        return []
