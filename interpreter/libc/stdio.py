"""<stdio.h>, with `read` and `write` on the standard descriptors."""

import io
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from cognir.interpreter.feed import pull
from cognir.interpreter.libc.formatting import Arguments, formatted
from cognir.interpreter.libc.scanning import EOF, scan
from cognir.interpreter.libc.stdlib import reallocate
from cognir.interpreter.libc.streams import STDERR, STDIN, STDOUT, Streams
from cognir.interpreter.machine import Machine
from cognir.interpreter.outcome import Unsupported
from cognir.interpreter.stored_file import StoredFile


def _put(machine: Machine, handle: int, data: bytes | bytearray) -> int:
    return len(data) if machine.part(Streams).put(handle, data) else EOF


def _take(machine: Machine, handle: int, size: int, *, line: bool = False) -> bytes:
    """Up to `size` bytes, or with a negative size, any number."""
    stream = machine.part(Streams)[handle]
    if not stream.readable:
        return b""
    size = min(size, 2**31)
    data = stream.data.readline(size) if line else stream.data.read(size)
    stream.at_end |= len(data) != size and not (line and data.endswith(b"\n"))
    return data


def _printf(machine: Machine, format: int, *values: Any) -> int:
    return _put(machine, STDOUT, formatted(machine, format, values))


def _fprintf(machine: Machine, handle: int, format: int, *values: Any) -> int:
    return _put(machine, handle, formatted(machine, format, values))


def _snprintf(machine: Machine, into: int, size: int, format: int, *values: Any) -> int:
    text = formatted(machine, format, values)
    if size:
        machine.memory.write(into, text[: size - 1] + b"\0")
    return len(text)


def _sprintf(machine: Machine, into: int, *rest: Any) -> int:
    return _snprintf(machine, into, 2**31, *rest)


def _with_list(function: Callable[..., int], machine: Machine, *arguments: Any) -> int:
    return function(machine, *arguments[:-1], *machine.part(Arguments).rest(arguments[-1]))


def _scan(machine: Machine, handle: int, format: int, targets: Sequence[int]) -> int:
    stream = machine.part(Streams)[handle]
    if not stream.readable:
        return EOF
    count, at_end = scan(machine.memory, stream.data, format, targets)
    stream.at_end |= at_end
    return count


def _sscanf(machine: Machine, text: int, format: int, *targets: int) -> int:
    return scan(machine.memory, io.BytesIO(machine.memory.string(text)), format, targets)[0]


def _fputc(machine: Machine, code: int, handle: int) -> int:
    return code & 0xFF if _put(machine, handle, bytes([code & 0xFF])) != EOF else EOF


def _fgetc(machine: Machine, handle: int) -> int:
    data = _take(machine, handle, 1)
    return data[0] if data else EOF


def _ungetc(machine: Machine, code: int, handle: int) -> int:
    if code == EOF:
        return EOF
    stream = machine.part(Streams)[handle]
    position = stream.data.tell() - 1
    if position < 0 or stream.data.getvalue()[position : position + 1] != bytes([code & 0xFF]):
        raise Unsupported("ungetc of another character than the last one read is not modelled")
    stream.data.seek(position)
    stream.at_end = False
    return code & 0xFF


def _fgets(machine: Machine, into: int, size: int, handle: int) -> int:
    line = _take(machine, handle, max(size - 1, 0), line=True)
    if not line and size != 1:
        return 0
    machine.memory.write(into, line + b"\0")
    return into


def _gets(machine: Machine, into: int) -> int:
    if not (line := _take(machine, STDIN, -1, line=True)):
        return 0
    machine.memory.write(into, line.removesuffix(b"\n") + b"\0")
    return into


def _getline(machine: Machine, pointer: int, room: int, handle: int) -> int:
    memory, line = machine.memory, _take(machine, handle, -1, line=True)
    buffer, size = (int.from_bytes(memory.read(at, 8), "little") for at in (pointer, room))
    if not buffer or size <= len(line):
        size = max(len(line) + 1, 120)
        buffer = reallocate(machine, buffer, size)
        memory.write(pointer, buffer.to_bytes(8, "little"))
        memory.write(room, size.to_bytes(8, "little"))
    memory.write(buffer, line + b"\0")
    return len(line) or EOF


def _fread(machine: Machine, into: int, size: int, count: int, handle: int) -> int:
    machine.memory.write(into, data := _take(machine, handle, size * count))
    return len(data) // (size or 1)


def _fwrite(machine: Machine, source: int, size: int, count: int, handle: int) -> int:
    return max(_put(machine, handle, machine.memory.read(source, size * count)), 0) // (size or 1)


def _by_descriptor(
    transfer: Callable[..., int], machine: Machine, number: int, at: int, size: int
) -> int:
    if not 0 <= number <= 2:
        return EOF
    return transfer(machine, at, 1, size, (STDIN, STDOUT, STDERR)[number])


def _path(machine: Machine, address: int) -> str:
    return machine.memory.string(address).decode("utf-8", "surrogateescape")


def _fopen(machine: Machine, path: int, mode: int, handle: int = 0) -> int:
    return machine.part(Streams).open(_path(machine, path), machine.memory.string(mode), handle)


def _fflush(machine: Machine, handle: int) -> int:
    streams = machine.part(Streams)
    if handle:
        streams.flush(handle)
    else:
        machine.spend(len(streams.of_files))
        streams.flush_all()
    return 0


def _rename(machine: Machine, old: int, new: int) -> int:
    name = _path(machine, new)
    if not (name and (file := machine.files.pop(_path(machine, old), None))):
        return EOF
    machine.files[name] = file
    return 0


def _fclose(machine: Machine, handle: int) -> int:
    machine.part(Streams).close(handle)
    return 0


def _fseek(machine: Machine, handle: int, offset: int = 0, whence: int = io.SEEK_SET) -> int:
    stream = machine.part(Streams)[handle]
    while (offset or whence == io.SEEK_END) and pull(stream.data):
        pass
    size = len(stream.data.getvalue())
    position = offset + {io.SEEK_CUR: stream.data.tell(), io.SEEK_END: size}.get(whence, 0)
    if position < 0:
        return EOF
    machine.count_output(max(position - size, 0))
    stream.data.seek(position)
    stream.at_end = False
    return 0


def _clearerr(machine: Machine, handle: int) -> None:
    machine.part(Streams)[handle].at_end = False


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "printf": _printf,
    "fprintf": _fprintf,
    "sprintf": _sprintf,
    "snprintf": _snprintf,
    "vprintf": partial(_with_list, _printf),
    "vfprintf": partial(_with_list, _fprintf),
    "vsprintf": partial(_with_list, _sprintf),
    "vsnprintf": partial(_with_list, _snprintf),
    "scanf": lambda machine, format, *targets: _scan(machine, STDIN, format, targets),
    "fscanf": lambda machine, handle, format, *targets: _scan(machine, handle, format, targets),
    "sscanf": _sscanf,
    "puts": lambda machine, text, *_: _put(machine, STDOUT, machine.memory.string(text) + b"\n"),
    "fputs": lambda machine, text, handle: min(
        _put(machine, handle, machine.memory.string(text)), 1
    ),
    "perror": lambda machine, text: _put(machine, STDERR, machine.memory.string(text) + b"\n"),
    **dict.fromkeys(("putchar", "putchar_unlocked"), lambda m, code, *_: _fputc(m, code, STDOUT)),
    **dict.fromkeys(("fputc", "putc", "putc_unlocked"), _fputc),
    **dict.fromkeys(("getchar", "getchar_unlocked"), lambda machine, *_: _fgetc(machine, STDIN)),
    **dict.fromkeys(("fgetc", "getc", "getc_unlocked"), _fgetc),
    "ungetc": _ungetc,
    "gets": _gets,
    "fgets": _fgets,
    "getline": _getline,
    "fread": _fread,
    "fwrite": _fwrite,
    "read": partial(_by_descriptor, _fread),
    "write": partial(_by_descriptor, _fwrite),
    **dict.fromkeys(("fopen", "freopen"), _fopen),
    "tmpfile": lambda machine: machine.part(Streams).attach(StoredFile(), b"w+"),
    "fclose": _fclose,
    "fflush": _fflush,
    **dict.fromkeys(("fseek", "rewind"), _fseek),
    "ftell": lambda machine, handle: machine.part(Streams)[handle].data.tell(),
    "feof": lambda machine, handle: int(machine.part(Streams)[handle].at_end),
    "clearerr": _clearerr,
    **dict.fromkeys(("ferror", "setbuf", "setvbuf"), lambda *_: 0),
    "remove": lambda machine, path: -(machine.files.pop(_path(machine, path), None) is None),
    "rename": _rename,
}
