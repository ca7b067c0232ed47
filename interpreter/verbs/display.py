"""DISPLAY and ACCEPT."""

from collections.abc import Callable
from decimal import Decimal
from typing import TYPE_CHECKING

from cognir.interpreter import exact
from cognir.interpreter.codecs import NUMBERS
from cognir.interpreter.conditions import plain
from cognir.interpreter.decimals import SWAP_POINT_AND_COMMA, Bytes
from cognir.interpreter.outcome import Fault, Unsupported
from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs.dates import CLOCK_READINGS
from cognir.interpreter.verbs.operands import Verb, every, has, optional, required
from cognir.interpreter.verbs.records import without_line_end
from cognir.metamodel.nodes import Expression, Intrinsic, Text
from cognir.metamodel.types import DecimalType, FloatType, PointerType, Usage

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler

_NATIVE_DIGITS = {1: 3, 2: 5, 4: 10, 8: 20}
_RESULT_DIGITS = {"DATE-OF-INTEGER": 8, "DAY-OF-INTEGER": 7}
# Python writes out no more than 4,300 digits.
_MOST_BITS = 14_000
_NO_EXCEPTION = ("not_exception",)


def fitting_type(value: exact.Exact) -> DecimalType:
    """The picture that a function's result is given."""
    scale = max(exact.places(Decimal(value).normalize()), 0)
    units = abs(exact.scaled(value, scale))
    bits = units.bit_length() + (value < 0)
    if bits > _MOST_BITS:
        raise Fault("a number has too many digits to be written out")
    least = 9 if bits <= 32 and scale < 10 else 20 if bits <= 64 and scale < 19 else 0
    digits = max(len(str(units)), scale, least)
    return DecimalType(digits, digits, scale, signed=value < 0)


def typed_number(
    compiler: "Compiler", node: Expression
) -> Callable[[], tuple[exact.Exact, DecimalType]]:
    """A number with its picture, which for a function's result is known only when it has run."""
    value, type_ = compiler.exact(node), node.type
    if isinstance(type_, DecimalType):
        return lambda: (value(), type_)
    if type(node) is Intrinsic and (digits := _RESULT_DIGITS.get(node.name)):
        return lambda: (value(), DecimalType(digits, digits))
    if type(node) is Intrinsic and node.name in ("MAX", "MIN", "ABS"):
        arguments = [typed_number(compiler, argument) for argument in every(node, "value")]

        def as_an_argument() -> tuple[exact.Exact, DecimalType]:
            result, pairs = value(), [argument() for argument in arguments]
            return result, next((t for number, t in pairs if number == result), pairs[0][1])

        return as_an_argument
    return lambda: (result := value(), fitting_type(result))


def _spell(value: exact.Exact, type_: DecimalType) -> bytes:
    digits, scale = type_.digits, type_.scale
    if type_.usage is Usage.NATIVE:
        is_index = digits == 9 and type_.size == 4
        digits, shown_scale = (9 if is_index else _NATIVE_DIGITS.get(type_.size, digits)), 0
    else:
        digits, scale = max(digits - min(scale, 0), scale), max(scale, 0)
        shown_scale = scale
    text = b"%0*d" % (digits, abs(exact.scaled(value, scale)))
    if type_.usage is Usage.COMPACT:
        text = text[-digits:]  # it may hold more than its picture shows
    if shown_scale:
        text = text[:-shown_scale] + b"." + text[-shown_scale:]
    sign = (b"-" if value < 0 else b"+") * type_.signed
    return text + sign if type_.sign_separate and not type_.sign_leading else sign + text


def displayed(compiler: "Compiler", node: Expression) -> Callable[[], Bytes]:
    node = plain(node)
    type_ = node.type
    if not isinstance(type_, NUMBERS) or type_ == DecimalType(type_.size, type_.size):
        return compiler.text(node)
    value = compiler.value(node)
    if isinstance(type_, PointerType):
        return lambda: b"0x%016x" % value()
    spell: Callable[[], bytes]
    if isinstance(type_, FloatType):
        template = b"%.8G" if type_.size == 4 else b"%.16G"
        spell = lambda: (template % value()).replace(b"E-0", b"E-").replace(b"E+0", b"E+")  # noqa: E731
    else:
        typed = typed_number(compiler, node)
        spell = lambda: _spell(*typed())  # noqa: E731
    return (lambda: spell().translate(SWAP_POINT_AND_COMMA)) if compiler.decimal_comma else spell


def _display(compiler: "Compiler", node: Intrinsic) -> Thunk:
    if others := {o.role for o in node.operands} - {"value", "no_advancing", "stderr"}:
        device = optional(node, "device")
        name = device.value.decode("ascii", "replace") if isinstance(device, Text) else min(others)
        raise Unsupported(f"DISPLAY with {name.upper()} cannot be run")
    machine = compiler.machine
    parts = [displayed(compiler, value) for value in every(node, "value")]
    ending, to_stderr = b"\n" * (not has(node, "no_advancing")), has(node, "stderr")

    def display() -> tuple[str]:
        line = b"".join([part() for part in parts]) + ending
        machine.write(machine.stderr if to_stderr else machine.stdout, line)
        return _NO_EXCEPTION

    return display


def _accept(compiler: "Compiler", node: Intrinsic) -> Thunk:
    machine, target = compiler.machine, required(node, "into")
    move, source = compiler.text_writer(target), optional(node, "source")
    if isinstance(source, Text):
        name = source.value.decode("ascii", "replace")
        if name not in CLOCK_READINGS:
            raise Unsupported(f"ACCEPT from {name} cannot be run")
        return lambda: move(machine.now.strftime(CLOCK_READINGS[name]).encode())
    # A displayed number takes no more characters than it has bytes.
    is_displayed = isinstance(target.type, DecimalType) and target.type.usage is Usage.DISPLAY
    longest = target.type.size if is_displayed else None

    def accept() -> tuple[str]:
        line = machine.stdin.readline()
        move(without_line_end(line)[:longest])
        return _NO_EXCEPTION if line else ("exception",)

    return accept


VERBS: dict[str, Verb] = {"DISPLAY": _display, "ACCEPT": _accept}
