"""Turns expressions into closures, once, so that a run never looks at the tree."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from operator import setitem
from typing import TYPE_CHECKING, Any

from cognir.interpreter import (
    arithmetic,
    binary,
    calls,
    codecs,
    conditions,
    control,
    decimals,
    exact,
    intrinsics,
)
from cognir.interpreter.addressing import PLACES, place_of, sliced_value, variable_place
from cognir.interpreter.assignment import aggregate_value, assignment, moved_bytes
from cognir.interpreter.decimals import Bytes
from cognir.interpreter.libc.streams import STANDARD_STREAMS
from cognir.interpreter.outcome import Unsupported
from cognir.interpreter.places import Writer
from cognir.interpreter.thunks import Thunk, constant, held
from cognir.interpreter.trace import Touch
from cognir.interpreter.verbs.display import typed_number
from cognir.metamodel import nodes, types
from cognir.metamodel.nodes import Expression
from cognir.metamodel.operators import COMPARISONS, terms
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.types import DecimalType, ExactType, FloatType, Type

if TYPE_CHECKING:
    from cognir.interpreter.linker import Linker

_GIVE_NUMBERS = (*codecs.NUMBERS, types.FunctionType)
_WIDE_ENCODINGS = {2: "utf-16-le", 4: "utf-32-le"}


class Compiler:
    """Compiles the expressions of one function, or with none, first values.

    A value is an `int`, a `float` or a `Decimal` if its type is a number, and otherwise its bytes.
    Whatever cannot be compiled raises `Stop`, which the step keeps until it is reached.
    """

    def __init__(self, linker: "Linker", function: nodes.Function | None) -> None:
        self.linker, self.function = linker, function
        self.machine, self.variables = linker.machine, linker.variables
        self.temporary_slots: list[int] = []
        self.weight = self.calls_compiled = 0

    def value(self, node: Expression) -> Thunk:
        self.weight += 1
        return _VALUES[type(node)](self, node)

    def weigh(self, steps: int) -> None:
        """Makes the step that is being compiled count for so many more."""
        self.weight += steps * control.NODES_A_STEP

    def effect(self, node: Expression) -> Thunk:
        """For an expression whose value is not used."""
        return calls.call(self, node, used=False) if type(node) is nodes.Call else self.value(node)

    def number(self, node: Expression) -> Thunk:
        type_ = node.type
        if isinstance(type_, _GIVE_NUMBERS):
            return self.value(node)
        if isinstance(type_, types.ArrayType):
            return place_of(self, node).address()
        value = self.value(node)
        if isinstance(type_, types.EditedType):
            decode = codecs.decoder(type_)
            return lambda: decode(value())
        if isinstance(type_, types.TextType | types.RecordType):
            comma = self.decimal_comma
            return lambda: decimals.read_text(value(), 38, decimal_comma=comma)
        raise codecs.not_a_number(type_)

    def integer(self, node: Expression) -> Thunk:
        value, type_ = self.number(node), node.type
        if isinstance(type_, binary.INTEGERS) or (type(type_) is DecimalType and type_.scale <= 0):
            return value
        return lambda: exact.scaled(value(), 0)

    def exact(self, node: Expression) -> Thunk:
        return self.converted(node, types.EXACT)

    def converted(self, node: Expression, target: Type) -> Thunk:
        """The value that a variable of the target type would get."""
        source = node.type
        if source is target or isinstance(target, types.VoidType):
            return self.value(node)
        if isinstance(target, binary.MACHINE_NUMBERS):
            convert = binary.conversion(source, target)
        elif isinstance(target, ExactType):
            convert = exact.from_float if isinstance(source, FloatType) else None
        elif isinstance(target, types.UnknownType):
            raise codecs.not_a_number(target)
        elif not target.size:
            return self.text(node)
        else:
            moved = moved_bytes(self, node, target)
            if not isinstance(target, DecimalType):
                return moved
            decode = codecs.decoder(target)
            return lambda: decode(moved())
        value = self.number(node)
        if not convert:
            return value
        if type(node) is not nodes.Number:
            return lambda: convert(value())
        if isinstance(source, FloatType) and isinstance(target, types.IntType):
            # gcc saturates a constant, where the processor would not.
            low, high = binary.bounds(target)
            return constant(int(max(low, min(value(), high))))
        return constant(convert(value()))

    def raw(self, node: Expression) -> Callable[[], Bytes]:
        """The bytes that hold the value."""
        if not isinstance(node.type, codecs.NUMBERS):
            return self.value(node)
        if isinstance(node.type, ExactType):
            return self.text(node)
        if isinstance(node, PLACES) and self.register(node) is None:
            return place_of(self, node).bytes_reader()
        encode, value = codecs.encoder(node.type), self.value(node)
        # A decimal's bytes count for as little in a slot as in memory.
        self.weight -= type(node) is nodes.Ident and isinstance(node.type, DecimalType)
        return lambda: encode(value())

    def text(self, node: Expression) -> Callable[[], Bytes]:
        """What moving the value to text gives."""
        type_ = node.type
        if not isinstance(type_, codecs.NUMBERS):
            return self.value(node)
        if isinstance(type_, DecimalType):
            raw = self.raw(node)
            is_digits = type_ == DecimalType(type_.size, type_.digits, max(type_.scale, 0))
            return raw if is_digits else lambda: decimals.digits_of(type_, raw())
        typed = typed_number(self, node)

        def digits() -> Bytes:
            value, fitting = typed()
            return decimals.digits_of(fitting, decimals.encoder(fitting)(value))

        return digits

    def variable(self, symbol: Symbol) -> Thunk:
        """The number in a variable or field that is named by a type, not by a node."""
        if isinstance(symbol.type, codecs.AGGREGATES):
            raise codecs.not_a_number(symbol.type)
        if symbol.parent:
            return variable_place(self, symbol).number_reader()
        return self.number(nodes.Ident(symbol.span, symbol.type, symbol))

    def register(self, node: Expression) -> int | None:
        """The slot that holds a variable's value, if it needs no memory and is not watched."""
        if type(node) is nodes.Ident and node.symbol.storage is not Storage.BASED:
            home = self.variables.home(node.symbol)
            if not (home.in_memory or self.linker.observer):
                return home.slot
        return None

    def number_writer(self, node: Expression) -> Writer:
        """Takes any number."""
        if type(node) is nodes.Ident and isinstance(node.type, ExactType):
            return self._exact_writer(node.symbol)
        type_, slots = node.type, self.machine.slots
        if isinstance(type_, binary.MACHINE_NUMBERS):
            convert = binary.conversion(types.EXACT, type_) or int
        elif isinstance(type_, DecimalType) and self.register(node) is not None:
            convert = decimals.cutter(type_)
        else:
            return place_of(self, node).number_writer()
        slot = self.register(node)
        write = (
            place_of(self, node).number_writer() if slot is None else partial(setitem, slots, slot)
        )
        return lambda value: write(convert(value))

    def text_writer(self, node: Expression) -> Callable[[Bytes], None]:
        """Takes text, and moves it to the place."""
        place = place_of(self, node, receiving=True)
        write = place.bytes_writer()
        if place.measure:
            return write
        self.machine.memory.require(node.type.size)
        encode = self.text_encoder(node.type)
        return lambda data: write(encode(data))

    def text_encoder(self, type_: Type) -> Callable[[Bytes], Bytes]:
        return codecs.text_encoder(type_, decimal_comma=self.decimal_comma)

    @property
    def decimal_comma(self) -> bool:
        return bool(self.function and self.function.decimal_comma)

    def temporary_slot(self) -> int:
        """A slot for the address of a block that is released when the function returns."""
        self.temporary_slots.append(self.machine.new_slots())
        return self.temporary_slots[-1]

    def _exact_writer(self, symbol: Symbol) -> Writer:
        slots, observer = self.machine.slots, self.linker.observer
        slot = self.variables.home(symbol).slot

        def write(value: Any) -> None:
            slots[slot] = value
            if observer:
                observer.write(Touch(symbol, 0, 0, 0, value=value))

        return write

    def _ident(self, node: nodes.Ident) -> Thunk:
        symbol = node.symbol
        if symbol.kind is SymbolKind.FUNCTION:
            return constant(self.linker.function_address(symbol))
        if symbol.origin is Origin.LIBRARY and (known := STANDARD_STREAMS.get(symbol.name)):
            return constant(known)
        slots = self.machine.slots
        if (slot := self.register(node)) is not None:
            return held(slots, slot)
        if not (isinstance(node.type, ExactType) and (observer := self.linker.observer)):
            return self._stored(node)
        watched = self.variables.home(symbol).slot

        def read() -> Any:
            observer.read(Touch(symbol, 0, 0, 0, value=slots[watched]))
            return slots[watched]

        return read

    def _stored(self, node: Expression) -> Thunk:
        if type(node) is nodes.Slice and not isinstance(node.text, PLACES):
            return sliced_value(self, node)
        if type(node) is nodes.Deref and isinstance(node.type, types.FunctionType):
            return self.value(node.pointer)
        place = place_of(self, node)
        if isinstance(node.type, types.UnknownType):
            raise codecs.not_a_number(node.type)
        return (
            place.number_reader() if isinstance(node.type, codecs.NUMBERS) else place.bytes_reader()
        )

    def _number(self, node: nodes.Number) -> Thunk:
        if isinstance(node.type, FloatType):
            number = float(node.value)
            return constant(binary.to_single(number) if node.type.size == 4 else number)
        is_whole = isinstance(node.value, Decimal) and isinstance(node.type, binary.INTEGERS)
        return constant(int(node.value) if is_whole else node.value)

    def _text(self, node: nodes.Text) -> Thunk:
        data = node.value
        if isinstance(node.type, types.ArrayType):
            if encoding := _WIDE_ENCODINGS.get(node.type.element.size):
                data = data.decode("utf-8", "surrogateescape").encode(encoding, "surrogatepass")
            self.machine.memory.require(node.type.size)
            data = data[: node.type.size].ljust(node.type.size, b"\0")
        return constant(data)

    def _address(self, node: nodes.AddressOf) -> Thunk:
        if isinstance(node.place.type, types.FunctionType):
            return self.value(node.place)
        return place_of(self, node.place).address()

    def _operation(self, node: nodes.Binary | nodes.Chain) -> Thunk:
        if type(node) is nodes.Binary:
            if node.operator == "=":
                return assignment(self, node.left, node.right)
            if node.operator in COMPARISONS:
                return conditions.comparison(self, node.operator, node.left, node.right)
        if terms(node)[0][0] in ("&&", "||"):
            return conditions.logic(self, node)
        return arithmetic.calculation(self, node)

    def _unary(self, node: nodes.Unary) -> Thunk:
        if node.operator == "!":
            return conditions.negation(self, node.operand)
        return arithmetic.unary(self, node)

    def _round(self, node: nodes.Round) -> Thunk:
        value, scale, mode = self.exact(node.value), node.scale, node.mode
        return lambda: exact.round_to(value(), scale, mode)

    def _opaque(self, node: nodes.Opaque) -> Thunk:
        raise Unsupported("this was not understood when the program was read")


_VALUES: dict[type, Callable[[Compiler, Any], Thunk]] = {
    nodes.Number: Compiler._number,
    nodes.Text: Compiler._text,
    nodes.Fill: lambda _, node: constant(node.value),
    nodes.Ident: Compiler._ident,
    nodes.Named: lambda compiler, node: compiler.value(node.value),
    **dict.fromkeys((nodes.Member, nodes.Index, nodes.Slice, nodes.Deref), Compiler._stored),
    nodes.AddressOf: Compiler._address,
    nodes.Unary: Compiler._unary,
    **dict.fromkeys((nodes.Binary, nodes.Chain), Compiler._operation),
    nodes.Convert: lambda compiler, node: compiler.converted(node.value, node.type),
    nodes.Round: Compiler._round,
    nodes.Conditional: conditions.conditional,
    nodes.Sequence: control.sequence,
    nodes.Aggregate: aggregate_value,
    nodes.Call: calls.call,
    nodes.Intrinsic: intrinsics.compile_intrinsic,
    nodes.Opaque: Compiler._opaque,
}
