"""<string.h> and <ctype.h>."""

import string
from collections.abc import Callable
from functools import partial
from typing import Any

from cognir.interpreter.libc.stdlib import allocate
from cognir.interpreter.machine import Machine
from cognir.interpreter.memory import fill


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


def _strchr(search: Callable[..., int], machine: Machine, text: int, code: int) -> int:
    return _found(text, search(machine.memory.string(text) + b"\0", code & 0xFF))


def _strspn(machine: Machine, text: int, members: int) -> int:
    data = machine.memory.string(text)
    return len(data) - len(data.lstrip(machine.memory.string(members)))


def _strcspn(machine: Machine, text: int, members: int) -> int:
    data = machine.memory.string(text)
    places = [data.find(byte) for byte in machine.memory.string(members)]
    return min([place for place in places if place >= 0], default=len(data))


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
    "memchr": lambda m, at, code, size: _found(at, m.memory.read(at, size).find(code & 0xFF)),
    "strcpy": _strcpy,
    "strncpy": _strncpy,
    **dict.fromkeys(("strcat", "strncat"), _strcat),
    **dict.fromkeys(("strdup", "strndup"), _strdup),
    **dict.fromkeys(
        ("strlen", "strnlen"), lambda machine, *given: len(machine.memory.string(*given))
    ),
    **dict.fromkeys(("strcmp", "strncmp"), _strcmp),
    **dict.fromkeys(("strcasecmp", "strncasecmp"), partial(_strcmp, fold=True)),
    **dict.fromkeys(("strchr", "index"), partial(_strchr, bytes.find)),
    **dict.fromkeys(("strrchr", "rindex"), partial(_strchr, bytes.rfind)),
    "strstr": lambda m, text, part: _found(text, m.memory.string(text).find(m.memory.string(part))),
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
