"""SORT and MERGE, of files and of tables."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from cognir.interpreter import codecs
from cognir.interpreter.addressing import place_of
from cognir.interpreter.machine import Machine
from cognir.interpreter.outcome import Fault, Unsupported
from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs.file_verbs import mover_into
from cognir.interpreter.verbs.files import File
from cognir.interpreter.verbs.operands import Verb, every, optional, required
from cognir.interpreter.verbs.records import is_variable
from cognir.metamodel.nodes import Intrinsic, Text
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.types import ArrayType, Type

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

_RECORD_COST = 64


class _SortFiles(dict[Symbol | str, deque[bytes]]):
    """The records of each sort in progress."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def records(self, file: File) -> deque[bytes]:
        if file.key not in self:
            raise Fault(f"{file.name} is used while no SORT of it is in progress")
        return self[file.key]

    def release(self, file: File, record: bytes) -> None:
        if not is_variable(file.type):
            record = bytes(codecs.fit(record, file.type.size))
        self.machine.memory.take(len(record) + _RECORD_COST)
        self.records(file).append(record)

    def take(self, file: File) -> bytes | None:
        if not (records := self.records(file)):
            return None
        self.machine.memory.used -= len(records[0]) + _RECORD_COST
        return records.popleft()


def _key(type_: Type, start: int, collation: bytes) -> Callable[[bytes], Any]:
    part, size = slice(start, start + type_.size), type_.size
    if isinstance(type_, codecs.NUMBERS):
        decode = codecs.decoder(type_)
        return lambda record: decode(record[part].ljust(size))
    return lambda record: record[part].ljust(size).translate(collation or None)


def _sorter(compiler: "Compiler", node: Intrinsic, origin: int) -> Callable[[list[bytes]], None]:
    """Sorts records, stably, by keys whose places are counted from `origin`."""
    given = optional(node, "collation")
    usual = compiler.function.collation if compiler.function else b""
    collation = given.value if isinstance(given, Text) else usual
    keys = [
        (_key(o.value.type, place_of(compiler, o.value).offset - origin, collation), o.role)
        for o in node.operands
        if o.value and o.role in ("ascending", "descending")
    ]

    def sort(records: list[bytes]) -> None:
        compiler.machine.spend(len(records) * len(keys))
        for key, direction in reversed(keys):
            records.sort(key=key, reverse=direction == "descending")

    return sort


def _sort_table(compiler: "Compiler", node: Intrinsic) -> Thunk:
    place = place_of(compiler, required(node, "table"))
    if not isinstance(place.type, ArrayType):
        raise Unsupported("SORT needs a file or a table")
    extent, stride = place.extent(), place.type.element.size
    sort = _sorter(compiler, node, place.offset)

    def sort_table() -> None:
        block, start, stop = extent()
        compiler.machine.memory.require((stop - start) // stride * (stride + _RECORD_COST))
        data = bytes(block[start:stop])
        elements = [data[at : at + stride] for at in range(0, len(data), stride)]
        sort(elements)
        block[start:stop] = b"".join(elements)

    return sort_table


def _checked(file: File, status: str) -> None:
    file.report(status, "at_end", {"at_end"})


def _sort_file(compiler: "Compiler", node: Intrinsic) -> Thunk:
    work, machine = File(compiler, required(node, "file")), compiler.machine
    inputs, outputs = (
        [File(compiler, f) for f in every(node, role)] for role in ("using", "giving")
    )
    sort = _sorter(compiler, node, work.area.offset)

    def stages() -> Iterator[str]:
        files = machine.part(_SortFiles)
        files[work.key] = deque()
        for file in inputs:
            _checked(file, file.open("input"))
            while (record := file.read(lambda records: records.read_next())[1]) is not None:
                machine.spend(1)
                files.release(work, record)
            _checked(file, file.close())
        yield "input_procedure"
        records = list(files.records(work))
        sort(records)
        files[work.key] = deque(records)
        for file in outputs:
            _write_all(file, records)
        yield "output_procedure"
        while files.take(work) is not None:
            pass
        del files[work.key]

    return stages if node.handlers else lambda: list(stages())


def _write_all(file: File, records: list[bytes]) -> None:
    """Only the last record goes through the record area, where the program can tell."""
    _checked(file, file.open("output"))
    size, least = file.type.size, file.type.min_size * bool(file.get_length)
    for record in records:
        file.machine.spend(1)
        length = max(min(len(record), size), least) if file.keeps_length else size
        _checked(file, file.write(bytes(codecs.fit(record, length))))
    if records:
        file.deliver(bytes(codecs.fit(records[-1], size)))
        if file.set_length:
            file.set_length(min(len(records[-1]), size))
    _checked(file, file.close())


def _release(compiler: "Compiler", node: Intrinsic) -> Thunk:
    work, size = File(compiler, required(node, "file")), required(node, "record").type.size
    return lambda: compiler.machine.part(_SortFiles).release(work, work.outgoing(size) or b"")


def _return(compiler: "Compiler", node: Intrinsic) -> Thunk:
    work, move = File(compiler, required(node, "file")), mover_into(compiler, node)

    def take() -> tuple[str]:
        if (record := compiler.machine.part(_SortFiles).take(work)) is None:
            return ("at_end",)
        work.deliver(record)
        move(record)
        return ("not_at_end",)

    return take


VERBS: dict[str, Verb] = {
    "SORT-TABLE": _sort_table,
    **dict.fromkeys(("SORT", "MERGE"), _sort_file),
    "RELEASE": _release,
    "RETURN": _return,
}
