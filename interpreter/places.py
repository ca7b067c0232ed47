"""Places in memory, and the quickest code that reads and writes each kind."""

from collections.abc import Callable
from dataclasses import dataclass
from struct import Struct
from typing import Any

from cognir.interpreter import binary, codecs
from cognir.interpreter.decimals import Bytes
from cognir.interpreter.machine import Machine
from cognir.interpreter.memory import OFFSET_BITS, OFFSET_MASK, Block, outside
from cognir.interpreter.outcome import Fault
from cognir.interpreter.thunks import Thunk, constant, held
from cognir.metamodel.types import BitFieldType, Type

Locator = Callable[[], tuple[Block, int]]
Extent = Callable[[], tuple[Block, int, int]]
Writer = Callable[[Any], None]

_CHEAP_SIZE = 1024


@dataclass(slots=True)
class Place:
    """A base, plus `offset`, plus each term's value times its stride.

    The base is the block in a slot, or the address that a thunk gives. `room` is that block's size
    if it is known to be a bytearray, and 0 otherwise. `measure` gives a size that varies.
    """

    machine: Machine
    type: Type
    base: int | Thunk
    room: int = 0
    offset: int = 0
    terms: tuple[tuple[Thunk, int], ...] = ()
    measure: Thunk | None = None

    def moved(self, type_: Type, offset: int, term: tuple[Thunk, int] | None = None) -> "Place":
        terms = (*self.terms, term) if term else self.terms
        return Place(self.machine, type_, self.base, self.room, self.offset + offset, terms)

    @property
    def fixed(self) -> tuple[int, slice] | None:
        """The slot and the part of its bytearray, if they are known before the run."""
        stop = self.offset + self.type.size
        if self.terms or self.measure or self.type.size > _CHEAP_SIZE:
            return None
        if isinstance(self.base, int) and 0 <= self.offset < stop <= self.room:
            return self.base, slice(self.offset, stop)
        return None

    @property
    def indexed(self) -> tuple[int, Thunk, int] | None:
        """The slot, index and stride, if the place is in a bytearray and has one subscript."""
        if isinstance(self.base, int) and self.room and len(self.terms) == 1:
            return self.base, *self.terms[0]
        return None

    def displacement(self) -> Thunk:
        offset = self.offset
        match self.terms:
            case []:
                return constant(offset)
            case [(index, stride)]:
                return lambda: index() * stride + offset
            case [(row, row_stride), (column, stride)]:
                return lambda: row() * row_stride + column() * stride + offset
        terms = self.terms
        return lambda: sum([index() * stride for index, stride in terms], offset)

    def address(self) -> Thunk:
        slots, base, offset = self.machine.slots, self.base, self.offset
        displacement = self.displacement()
        if isinstance(base, int):
            slot = base + 1
            if self.terms:
                return lambda: slots[slot] + displacement()
            return (lambda: slots[slot] + offset) if offset else held(slots, slot)
        if self.terms:
            return lambda: base() + displacement()
        return (lambda: base() + offset) if offset else base

    def locator(self, size: int | None = None) -> Locator:
        """The block and offset, having checked that the place's bytes lie in that block."""
        size = self.type.size if size is None else size
        if size > _CHEAP_SIZE:
            address, memory = self.address(), self.machine.memory
            return lambda: memory.locate(address(), size)
        if isinstance(self.base, int):
            return self._in_variable(self.base, size)
        return self._through_address(size)

    def _through_address(self, size: int) -> Locator:
        address, memory, blocks = self.address(), self.machine.memory, self.machine.memory.blocks

        def through_address() -> tuple[Block, int]:
            where = address()
            block, offset = blocks.get(where >> OFFSET_BITS), where & OFFSET_MASK
            if block is None or offset + size > len(block):
                raise memory.bad_access(where, size)
            return block, offset

        return through_address

    def _in_variable(self, slot: int, size: int) -> Locator:
        slots, displacement = self.machine.slots, self.displacement()

        def in_any_block() -> tuple[Block, int]:
            offset, block = displacement(), slots[slot]
            if type(block) is int:
                raise Fault("an array is used before its declaration is reached")
            if 0 <= offset <= len(block) - size:
                return block, offset
            raise outside(offset, size, len(block))

        if not (indexed := self.indexed):
            return in_any_block
        (_, index, stride), start, room = indexed, self.offset, self.room
        last = room - size

        def in_small_array() -> tuple[Block, int]:
            offset = index() * stride + start
            if 0 <= offset <= last:
                return slots[slot], offset
            raise outside(offset, size, room)

        return in_small_array

    def extent(self, *, in_part: bool = False) -> Extent:
        """The block, start and stop. A caller that handles it only `in_part` counts that work."""
        size, work = self.type.size, self.machine.work
        measure = self.measure or (constant(size) if in_part and size > _CHEAP_SIZE else None)
        locate = self.locator(0 if measure else None)

        def of_fixed_size() -> tuple[Block, int, int]:
            block, start = locate()
            return block, start, start + size

        if not measure:
            return of_fixed_size

        def of_varying_size() -> tuple[Block, int, int]:
            block, start = locate()
            size = measure()
            if not 0 <= size <= len(block) - start:
                raise outside(start, size, len(block))
            if not in_part:
                work(size)
            return block, start, start + size

        return of_varying_size

    def bytes_reader(self) -> Callable[[], Bytes]:
        if fixed := self.fixed:
            slots, (slot, part) = self.machine.slots, fixed
            return lambda: slots[slot][part]
        if self.measure:
            extent = self.extent()

            def read_varying() -> Bytes:
                block, start, stop = extent()
                return block[start:stop]

            return read_varying
        locate, size = self.locator(), self.type.size

        def read() -> Bytes:
            block, start = locate()
            return block[start : start + size]

        return read

    def bytes_writer(self) -> Callable[[Bytes], None]:
        """Takes as many bytes as the place has, or if its size varies, cuts or pads them."""
        if fixed := self.fixed:
            slots, (slot, part) = self.machine.slots, fixed

            def write_fixed(data: Bytes) -> None:
                slots[slot][part] = data

            return write_fixed
        if self.measure:
            extent, memory = self.extent(), self.machine.memory

            def write_varying(data: Bytes) -> None:
                block, start, stop = extent()
                memory.require(stop - start)
                block[start:stop] = codecs.fit(data, stop - start)

            return write_varying
        locate, size = self.locator(), self.type.size

        def write(data: Bytes) -> None:
            block, start = locate()
            block[start : start + size] = data

        return write

    def number_reader(self) -> Thunk:
        decode, size = codecs.decoder(self.type), self.type.size
        packing, slots = binary.packing(self.type), self.machine.slots
        if fixed := self.fixed:
            slot, part = fixed
            if not packing:
                return lambda: decode(slots[slot][part])
            unpack_fixed, offset = packing.unpack_from, self.offset
            return lambda: unpack_fixed(slots[slot], offset)[0]
        if packing and (indexed := self.indexed):
            return self._element_reader(packing, *indexed)
        locate = self.locator()

        def read() -> Any:
            block, start = locate()
            return decode(block[start : start + size])

        if not packing:
            return read
        unpack = packing.unpack_from

        def read_packed() -> Any:
            block, start = locate()
            if type(block) is bytearray:
                return unpack(block, start)[0]
            return unpack(block[start : start + size])[0]

        return read_packed

    def _element_reader(self, packing: Struct, slot: int, index: Thunk, stride: int) -> Thunk:
        slots, unpack, start, room = self.machine.slots, packing.unpack_from, self.offset, self.room
        last = room - packing.size

        def read_element() -> Any:
            offset = index() * stride + start
            if 0 <= offset <= last:
                return unpack(slots[slot], offset)[0]
            raise outside(offset, packing.size, room)

        return read_element

    def number_writer(self) -> Writer:
        """Takes any number, or for a machine number, one that is in its range."""
        if isinstance(self.type, BitFieldType):
            return self._bit_writer(self.type)
        encode, size = codecs.encoder(self.type), self.type.size
        if fixed := self.fixed:
            slots, (slot, part) = self.machine.slots, fixed

            def write_fixed(value: Any) -> None:
                slots[slot][part] = encode(value)

            return write_fixed
        locate = self.locator()

        def write(value: Any) -> None:
            block, start = locate()
            block[start : start + size] = encode(value)

        return write

    def _bit_writer(self, bits: BitFieldType) -> Writer:
        extent, mask = self.extent(), (1 << bits.width) - 1 << bits.shift

        def write(value: int) -> None:
            block, start, stop = extent()
            others = int.from_bytes(block[start:stop], "little") & ~mask
            block[start:stop] = (others | value << bits.shift & mask).to_bytes(bits.size, "little")

        return write
