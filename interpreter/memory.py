"""Storage: one block of bytes for each variable or allocation.

An address is a block's number and an offset, in one integer. Numbers are never used twice, so an
access outside a block, or to one that is gone, is always caught.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from cognir.interpreter.outcome import Fault, Limit
from cognir.metamodel.diagnostics import plural
from cognir.metamodel.symbols import Symbol

Text = TypeVar("Text", bound=bytes | bytearray)

OFFSET_BITS = 32
OFFSET_MASK = (1 << OFFSET_BITS) - 1
LARGEST_PLAIN_BLOCK = 1 << 18

_LARGEST_BLOCK = 1 << 31
_BLOCK_COST = 288
_PAGE = 1 << 12
_FIRST_WINDOW = 200


class Pages:
    """A large block, of which only the pages that are touched exist. It slices like a bytearray."""

    __slots__ = ("fills", "memory", "pages", "size")

    def __init__(self, size: int, memory: "Memory") -> None:
        self.size, self.memory = size, memory
        self.pages: dict[int, bytearray] = {}
        self.fills: list[tuple[int, int, bytes]] = []

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, part: slice) -> bytearray:
        number, start = divmod(part.start, _PAGE)
        stop = start + part.stop - part.start
        if stop <= _PAGE:
            return (self.pages.get(number) or self._page(number))[start:stop]
        self.memory.require(stop)
        data = bytearray(stop - start)
        self._apply_fills(data, part.start)
        for number in self._touched(part.start, part.stop):
            _copy_overlap(data, part.start, self.pages[number], number * _PAGE)
        return data

    def __setitem__(self, part: slice, data: bytes | bytearray) -> None:
        number, start = divmod(part.start, _PAGE)
        if start + len(data) <= _PAGE:
            (self.pages.get(number) or self._page(number))[start : start + len(data)] = data
            return
        for number in range(part.start // _PAGE, -(-part.stop // _PAGE)):
            page = self.pages.get(number) or self._page(number)
            _copy_overlap(page, number * _PAGE, data, part.start)

    def fill(self, start: int, stop: int, pattern: bytes) -> None:
        self.memory.work(len(self.fills) * _BLOCK_COST)
        self.fills = [fill for fill in self.fills if not start <= fill[0] <= fill[1] <= stop]
        self.fills.append((start, stop, pattern))
        for number in self._touched(start, stop):
            if start <= number * _PAGE <= stop - _PAGE:
                del self.pages[number]
                self.memory.used -= _PAGE
            else:
                _fill_overlap(self.pages[number], number * _PAGE, start, stop, pattern)

    def copy(self) -> "Pages":
        twin = Pages(self.size, self.memory)
        twin.fills = self.fills.copy()
        twin.pages = {number: page.copy() for number, page in self.pages.items()}
        return twin

    def _touched(self, start: int, stop: int) -> list[int]:
        numbers = range(start // _PAGE, -(-stop // _PAGE))
        self.memory.work(min(len(numbers), len(self.pages)) * _PAGE // 8)
        if len(numbers) < len(self.pages):
            return [number for number in numbers if number in self.pages]
        return [number for number in self.pages if number in numbers]

    def _page(self, number: int) -> bytearray:
        self.memory.take(_PAGE)
        page = self.pages[number] = bytearray(_PAGE)
        self._apply_fills(page, number * _PAGE)
        return page

    def _apply_fills(self, data: bytearray, position: int) -> None:
        self.memory.work(len(self.fills) * _BLOCK_COST + len(data))
        for fill in self.fills:
            _fill_overlap(data, position, *fill)


class Watched:
    """A block that reports each access to it."""

    __slots__ = ("address", "inner", "report", "variable")

    def __init__(
        self, inner: "Block", address: int, variable: Symbol | None, report: "Report"
    ) -> None:
        self.inner, self.address, self.variable, self.report = inner, address, variable, report

    def __len__(self) -> int:
        return len(self.inner)

    def __getitem__(self, part: slice) -> bytearray:
        self.report(self, part.start, part.stop, False)
        return self.inner[part]

    def __setitem__(self, part: slice, data: bytes | bytearray) -> None:
        self.inner[part] = data
        self.report(self, part.start, part.stop, True)

    def fill(self, start: int, stop: int, pattern: bytes) -> None:
        fill(self.inner, start, stop, pattern)
        self.report(self, start, stop, True)

    def copy(self) -> "Watched":
        return Watched(self.inner.copy(), self.address, self.variable, self.report)


Block = bytearray | Pages | Watched
Report = Callable[[Watched, int, int, bool], None]


def unwatched(block: Block) -> Block:
    return block.inner if type(block) is Watched else block


def repeat(pattern: bytes, size: int, phase: int = 0) -> bytes:
    return (pattern * ((size + phase) // len(pattern) + 1))[phase : phase + size]


def fill(block: Block, start: int, stop: int, pattern: bytes) -> None:
    if isinstance(block, bytearray) or stop - start <= _PAGE:
        block[start:stop] = repeat(pattern, stop - start)
    else:
        block.fill(start, stop, pattern)


def _copy_overlap(target: bytearray, at: int, source: bytes | bytearray, source_at: int) -> None:
    low, high = max(at, source_at), min(at + len(target), source_at + len(source))
    target[low - at : high - at] = source[low - source_at : high - source_at]


def _fill_overlap(target: bytearray, at: int, start: int, stop: int, pattern: bytes) -> None:
    low, high = max(at, start), min(at + len(target), stop)
    if low < high:
        target[low - at : high - at] = repeat(pattern, high - low, (low - start) % len(pattern))


class Memory:
    """The live blocks, and how much of the budget they use. `work` is told of bytes handled."""

    def __init__(self, work: Callable[[int], None], report: Report | None) -> None:
        self.work, self.report = work, report
        self.blocks: dict[int, Block] = {}
        self.last_number = 0
        self.used = 0
        self.budget = 0

    def allocate(self, size: int, variable: Symbol | None = None) -> tuple[Block, int]:
        """A new block of zeros, and its address."""
        block: Block
        if size <= LARGEST_PLAIN_BLOCK:
            self.take(size + _BLOCK_COST)
            block = bytearray(size)
        elif size < _LARGEST_BLOCK:
            self.take(_BLOCK_COST)
            block = Pages(size, self)
        else:
            raise Limit(f"an object of {size:,} bytes is past the limit of 2 GiB")
        self.last_number += 1
        address = self.last_number << OFFSET_BITS
        if self.report:
            block = Watched(block, address, variable, self.report)
        self.blocks[self.last_number] = block
        return block, address

    def allocate_scratch(self, size: int) -> int:
        """The address of a block that is none of the program's, and so is never watched."""
        block, address = self.allocate(size)
        self.blocks[address >> OFFSET_BITS] = unwatched(block)
        return address

    def keep(self, data: bytes | bytearray) -> int:
        """The address of a new block that holds the data."""
        block, address = self.allocate(len(data))
        unwatched(block)[0 : len(data)] = data
        return address

    def grow(self, address: int, size: int) -> int:
        """Makes a block longer without copying it. Gives its new address, or 0 if it cannot."""
        block = self.blocks[address >> OFFSET_BITS]
        if type(block) is bytearray and len(block) <= size <= LARGEST_PLAIN_BLOCK:
            self.take(size - len(block))
            block += bytes(size - len(block))
        elif type(block) is Pages and len(block) <= size < _LARGEST_BLOCK:
            block.size = size
        else:
            return 0
        self.last_number += 1
        self.blocks[self.last_number] = self.blocks.pop(address >> OFFSET_BITS)
        return self.last_number << OFFSET_BITS

    def release(self, address: int) -> None:
        block = unwatched(self.blocks.pop(address >> OFFSET_BITS))
        self.used -= _BLOCK_COST + (
            len(block.pages) * _PAGE if type(block) is Pages else len(block)
        )

    def take(self, size: int) -> None:
        self.used += size
        if self.used > self.budget:
            self.require(0)

    def require(self, size: int) -> None:
        """Refuses to go on unless there is room for so many more bytes."""
        if self.used + size > self.budget:
            raise Limit(f"the run needs more than {self.budget:,} bytes of memory (--max-memory)")

    def locate(self, address: int, size: int) -> tuple[Block, int]:
        """The block and offset of so many bytes."""
        block, offset = self.blocks.get(address >> OFFSET_BITS), address & OFFSET_MASK
        if block is None or size < 0 or offset + size > len(block):
            raise self.bad_access(address, size)
        if size > _PAGE and type(block) is bytearray:
            self.work(size)
        return block, offset

    def bad_access(self, address: int, size: int) -> Fault:
        number, offset = divmod(address + _LARGEST_BLOCK, 1 << OFFSET_BITS)
        if number in self.blocks:
            return outside(offset - _LARGEST_BLOCK, size, len(self.blocks[number]))
        if not number:
            return Fault("an access through a null pointer")
        return Fault("an access through a pointer to no living object")

    def read(self, address: int, size: int) -> bytearray:
        block, offset = self.locate(address, size)
        return block[offset : offset + size]

    def write(self, address: int, data: bytes | bytearray) -> None:
        block, offset = self.locate(address, len(data))
        block[offset : offset + len(data)] = data

    def string(self, address: int, limit: int | None = None) -> bytes:
        """The bytes before the first zero, or the first `limit` of them."""
        block, start = self.locate(address, 0)
        if limit is None and type(block) is bytearray and (end := block.find(0, start)) >= 0:
            self.work(end - start)
            return bytes(block[start:end])
        stop = len(block) if limit is None else min(len(block), start + limit)
        end = _find_zero(unwatched(block), start, stop)
        if end == stop and (limit is None or end - start < limit):
            raise Fault("a string has no terminating zero inside its object")
        self.work(end - start)
        return bytes(block[start : min(end + 1, stop)][: end - start])

    def search(self, address: int, find: Callable[[bytes], int]) -> int:
        """What `find` gives for a string: a position, or -1. Little is read past that."""
        text = read_enough(partial(self.string, address), lambda text: 0 <= find(text) < len(text))
        return find(text)


def read_enough(read: Callable[[int], Text], suffices: Callable[[Text], object]) -> Text:
    """A start of a text that suffices, or all of it. `read` gives up to so many bytes.

    To read all of a long text each time would make working through it quadratic.
    """
    window = _FIRST_WINDOW
    while len(text := read(window)) == window and not suffices(text):
        window *= 4
    return text


def _find_zero(block: Block, start: int, stop: int) -> int:
    if isinstance(block, bytearray):
        found = block.find(0, start, stop)
        return found if found >= 0 else stop
    while start < stop:
        end = min(stop, (start // _PAGE + 1) * _PAGE)
        if (found := block[start:end].find(0)) >= 0:
            return start + found
        start = end
    return stop


def outside(offset: int, size: int, room: int) -> Fault:
    wanted, held = plural(size, "byte"), plural(room, "byte")
    return Fault(f"an access to {wanted} at offset {offset:,} of an object of {held}")
