"""OPEN, CLOSE, READ, WRITE, REWRITE, DELETE and START."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cognir.interpreter.addressing import place_of, size_of
from cognir.interpreter.codecs import fit
from cognir.interpreter.outcome import Unsupported
from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs.files import File
from cognir.interpreter.verbs.operands import Verb, has, nothing, optional, required
from cognir.metamodel.nodes import Expression, Intrinsic
from cognir.metamodel.types import FileAccess, TextType

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

_MODES = ("input", "output", "i_o", "extend")
_RELATIONS = ("equal", "greater", "not_less", "less", "not_greater", "first", "last")


def _reporting(
    file: File, node: Intrinsic, condition: str, operation: Callable[[], str], mode: str = ""
) -> Thunk:
    handled = {handler.event for handler in node.handlers}
    return lambda: file.report(operation(), condition, handled, mode)


def _open(compiler: "Compiler", node: Intrinsic) -> Thunk:
    file, mode = File(compiler, required(node, "file")), next(m for m in _MODES if has(node, m))
    return _reporting(file, node, "", lambda: file.open(mode), mode)


def _close(compiler: "Compiler", node: Intrinsic) -> Thunk:
    file, lock = File(compiler, required(node, "file")), has(node, "lock")
    if has(node, "reel"):
        return _reporting(file, node, "", lambda: "07" if file.connection.records else "42")
    return _reporting(file, node, "", lambda: file.close(lock=lock))


def _key_number(compiler: "Compiler", file: File, key: Expression | None) -> int:
    """Which of the file's keys starts where this field does."""
    if not key or file.is_relative:
        return 0
    start = place_of(compiler, key).offset
    for number, part in enumerate(file.key_parts):
        if part.start == start:
            return number
    raise Unsupported(f"the field is not a key of {file.name}")


def mover_into(compiler: "Compiler", node: Intrinsic) -> Callable[[bytes], None]:
    """Moves a record to the INTO field, if there is one, as a group."""
    if not (target := optional(node, "into")):
        return lambda _: None
    place = place_of(compiler, target, receiving=True)
    write, size = place.bytes_writer(), size_of(place)
    justified = isinstance(target.type, TextType) and target.type.justified
    return lambda record: write(fit(record, size(), justified))


def _read(compiler: "Compiler", node: Intrinsic) -> Thunk:
    file, move = File(compiler, required(node, "file")), mover_into(compiler, node)
    backwards, number = has(node, "previous"), _key_number(compiler, file, optional(node, "key"))
    events = {handler.event.removeprefix("not_") for handler in node.handlers}
    is_random = file.is_keyed and file.type.access is not FileAccess.SEQUENTIAL
    by_key = is_random and not (backwards or has(node, "next") or "at_end" in events)

    def fetch(records: Any) -> Any:
        if by_key:
            return records.read(number, file.key_value(number))
        return records.read_next(backwards)

    def read() -> str:
        status, record = file.read(fetch)
        if record is not None:
            move(record)
        return status

    return _reporting(file, node, "invalid_key" if by_key else "at_end", read)


def _write(compiler: "Compiler", node: Intrinsic) -> Thunk:
    file, size = File(compiler, required(node, "file")), _record_size(compiler, node)
    if file.type.page or any(o.role.startswith(("before", "after")) for o in node.operands):
        return _print(compiler, node, file, size)

    def write() -> str:
        record = file.outgoing(size())
        return "44" if record is None else file.write(record)

    return _reporting(file, node, "invalid_key", write)


def _record_size(compiler: "Compiler", node: Intrinsic) -> Thunk:
    return size_of(place_of(compiler, required(node, "record")))


def _print(compiler: "Compiler", node: Intrinsic, file: File, size: Thunk) -> Thunk:
    """WRITE with ADVANCING, or to a file that is laid out in pages."""
    given = optional(node, "before") or optional(node, "after")
    lines = compiler.integer(given) if given else lambda: 1
    to_page = has(node, "before_page") or has(node, "after_page")
    moves_first = has(node, "after") or has(node, "after_page")
    handled, page = {handler.event for handler in node.handlers}, file.type.page

    def advance() -> tuple[bytes, bool]:
        """What moves the paper, and whether that reaches the end of a page."""
        count, connection = max(lines(), 0), file.connection
        compiler.machine.memory.require(count)
        if not page:
            return b"\f" if to_page else b"\n" * count, False
        body, footing, top, bottom = page
        turns = to_page or connection.line + count > body
        count = body - connection.line + bottom + top + 1 if turns else count
        connection.line = 1 if turns else connection.line + count
        if file.set_line:
            file.set_line(connection.line)
        return b"\n" * count, (turns and not to_page) or connection.line >= (footing or body + 1)

    def write() -> list[str]:
        records, record = file.opened("output", "extend"), file.outgoing(size())
        if file.is_keyed or not records or record is None:
            return file.report("44" if record is None else "48", "", handled)
        motion, at_end = advance()
        records.write(record, *((motion, b"") if moves_first else (b"", motion)))
        file.report("00", "", handled)
        return ["end_of_page" if at_end else "not_end_of_page"]

    return write


def _rewrite(compiler: "Compiler", node: Intrinsic) -> Thunk:
    file, size = File(compiler, required(node, "file")), _record_size(compiler, node)

    def rewrite() -> str:
        if not (records := file.opened("i_o")):
            return "49"
        if (record := file.outgoing(size())) is None:
            return "44"
        return str(
            records.change(file.key_value(), record) if file.is_keyed else records.rewrite(record)
        )

    return _reporting(file, node, "invalid_key", rewrite)


def _keyed_file(compiler: "Compiler", node: Intrinsic) -> File:
    file = File(compiler, required(node, "file"))
    if not file.is_keyed:
        raise Unsupported(f"{node.name} needs an indexed or a relative file")
    return file


def _delete(compiler: "Compiler", node: Intrinsic) -> Thunk:
    file = _keyed_file(compiler, node)

    def delete() -> str:
        records = file.opened("i_o")
        return records.change(file.key_value(), None) if records else "49"

    return _reporting(file, node, "invalid_key", delete)


def _start(compiler: "Compiler", node: Intrinsic) -> Thunk:
    file = _keyed_file(compiler, node)
    relation = next((role for role in _RELATIONS if has(node, role)), "equal")
    key = optional(node, relation)
    number, width = _key_number(compiler, file, key), key.type.size if key else None

    def start() -> str:
        records, value = file.opened("input", "i_o"), file.key_value(number)
        key_value = value if file.is_relative else value[:width]
        return records.start(number, relation, key_value) if records else "47"

    return _reporting(file, node, "invalid_key", start)


VERBS: dict[str, Verb] = {
    "OPEN": _open,
    "CLOSE": _close,
    "READ": _read,
    "WRITE": _write,
    "REWRITE": _rewrite,
    "DELETE": _delete,
    "START": _start,
    # One program has its files to itself, and each write is at once for good.
    **dict.fromkeys(("COMMIT", "UNLOCK"), nothing),
}
