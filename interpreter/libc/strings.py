"""<string.h> and <ctype.h>."""

import string
from collections.abc import Callable
from functools import partial
from typing import Any

from cognir.interpreter.libc.stdlib import allocate
from cognir.interpreter.machine import Machine
from cognir.interpreter.memory import fill

_PIECE = 512


def _memmove(machine: Machine, into: int, source: int, size: int) -> int:
    if size:
        machine.memory.write(into, machine.memory.read(source, size))
    return into


def _memset(machine: Machine, into: int, byte: int, size: int) -> int:
    block, start = machine.memory.locate(into, size)
    fill(block, start, start + size, bytes([byte & 0xFF]))
    return into


def _strcpy(machine: Machine, into: int, source: int, limit: int | None = None) -> int:
    machine.memory.write(into, machine.memory.string(source, limit) + b"\0")
    return into


def _strncpy(machine: Machine, into: int, source: int, size: int) -> int:
    text = machine.memory.string(source, size)
    _memset(machine, into, 0, size)
    machine.memory.write(into, text)
    return into


def _strcat(machine: Machine, into: int, source: int, limit: int | None = None) -> int:
    _strcpy(machine, into + len(machine.memory.string(into)), source, limit)
    return into


def _strdup(machine: Machine, source: int, limit: int | None = None) -> int:
    return _strcpy(
        machine, allocate(machine, len(machine.memory.string(source, limit)) + 1), source, limit
    )


def _difference(first: bytes | bytearray, second: bytes | bytearray) -> int:
    if first == second:
        return 0
    return next(a - b for a, b in zip(first + b"\0", second + b"\0", strict=False) if a != b)


def _strcmp(
    machine: Machine, first: int, second: int, limit: int | None = None, *, fold: bool = False
) -> int:
    a, b = machine.memory.string(first, limit), machine.memory.string(second, limit)
    return _difference(a.lower(), b.lower()) if fold else _difference(a, b)


def _found(start: int, position: int) -> int:
    return start + position if position >= 0 else 0


def _memchr(machine: Machine, start: int, code: int, size: int) -> int:
    """The size may pass the object's end, if the byte comes first."""
    memory, stop = machine.memory, start + size
    while start < stop:
        block, offset = memory.locate(start, 1)
        piece = memory.read(start, min(stop - start, len(block) - offset, _PIECE))
        if (position := piece.find(code & 0xFF)) >= 0:
            return start + position
        start += len(piece)
        machine.work(len(piece))
    return 0


def _strchr(machine: Machine, text: int, code: int) -> int:
    return _found(text, machine.memory.search(text, lambda data: (data + b"\0").find(code & 0xFF)))


def _strrchr(machine: Machine, text: int, code: int) -> int:
    return _found(text, (machine.memory.string(text) + b"\0").rfind(code & 0xFF))


def _strstr(machine: Machine, text: int, part: int) -> int:
    wanted = machine.memory.string(part)
    return _found(text, machine.memory.search(text, lambda data: data.find(wanted)))


def _strspn(machine: Machine, text: int, members: int) -> int:
    passed = machine.memory.string(members)
    return machine.memory.search(text, lambda data: len(data) - len(data.lstrip(passed)))


def _strcspn(machine: Machine, text: int, members: int) -> int:
    stops = machine.memory.string(members)
    to_zero = bytes.maketrans(stops, bytes(len(stops)))
    return machine.memory.search(text, lambda data: (data.translate(to_zero) + b"\0").find(0))


def _strpbrk(machine: Machine, text: int, members: int) -> int:
    end = text + _strcspn(machine, text, members)
    return end if machine.memory.read(end, 1)[0] else 0


def _token_position(_: Machine) -> list[int]:
    return [0]


def _strtok(machine: Machine, text: int, delimiters: int) -> int:
    saved = machine.part(_token_position)
    if not (text := text or saved[0]):
        return 0
    start = text + _strspn(machine, text, delimiters)
    if end := _strpbrk(machine, start, delimiters):
        machine.memory.write(end, b"\0")
    saved[0] = end and end + 1
    return start if machine.memory.read(start, 1)[0] else 0


def _class_test(members: str, answer: int) -> Callable[[Machine, int], int]:
    codes = frozenset(members.encode())
    return lambda _, code: answer if code in codes else 0


_GRAPHIC = string.ascii_letters + string.digits + string.punctuation

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("memcpy", "memmove"), _memmove),
    "memset": _memset,
    "bzero": lambda machine, into, size: _memset(machine, into, 0, size),
    "memcmp": lambda m, a, b, size: _difference(m.memory.read(a, size), m.memory.read(b, size)),
    "memchr": _memchr,
    "strcpy": _strcpy,
    "strncpy": _strncpy,
    **dict.fromkeys(("strcat", "strncat"), _strcat),
    **dict.fromkeys(("strdup", "strndup"), _strdup),
    **dict.fromkeys(
        ("strlen", "strnlen"), lambda machine, *given: len(machine.memory.string(*given))
    ),
    **dict.fromkeys(("strcmp", "strncmp"), _strcmp),
    **dict.fromkeys(("strcasecmp", "strncasecmp"), partial(_strcmp, fold=True)),
    **dict.fromkeys(("strchr", "index"), _strchr),
    **dict.fromkeys(("strrchr", "rindex"), _strrchr),
    "strstr": _strstr,
    "strspn": _strspn,
    "strcspn": _strcspn,
    "strpbrk": _strpbrk,
    "strtok": _strtok,
    # Programs print and add these answers, so they are glibc's own bits.
    "isalnum": _class_test(string.ascii_letters + string.digits, 8),
    "isalpha": _class_test(string.ascii_letters, 1024),
    "isblank": _class_test(" \t", 1),
    "iscntrl": _class_test("".join(map(chr, [*range(32), 127])), 2),
    "isdigit": _class_test(string.digits, 2048),
    "isgraph": _class_test(_GRAPHIC, 32768),
    "islower": _class_test(string.ascii_lowercase, 512),
    "isprint": _class_test(_GRAPHIC + " ", 16384),
    "ispunct": _class_test(string.punctuation, 4),
    "isspace": _class_test(string.whitespace, 8192),
    "isupper": _class_test(string.ascii_uppercase, 256),
    "isxdigit": _class_test(string.hexdigits, 4096),
    "tolower": lambda _, code: code + 32 if 65 <= code <= 90 else code,
    "toupper": lambda _, code: code - 32 if 97 <= code <= 122 else code,
}
