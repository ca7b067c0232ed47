"""Reaching definitions in one function, by bytes of storage and on bit sets.

A variable is cut into atoms at the ends of its certain writes, so that each write kills whole
atoms. A bit stands for one write to one atom. An atom's bits are adjacent, and so are a variable's,
which makes a kill or a query one mask. A performed range is summed up once, as the bits that
survive it and those that it adds; what one PERFORM carries in therefore never leaves by another.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from cognir.analysis.control import ControlFlow, Point, Range, Step
from cognir.analysis.effects import Effects
from cognir.analysis.regions import UNBOUNDED, Access, Region
from cognir.metamodel.nodes import ASTNode
from cognir.metamodel.symbols import Symbol

# Variables are solved in batches of about this many bits, which bounds the memory for a step.
_BATCH = 1 << 13
# A variable is cut less finely once it has more bits than both of these allow.
_MOST_BITS, _MOST_BITS_A_WRITE = 1 << 14, 4

Item = TypeVar("Item")


class Definition(NamedTuple):
    """A write, or with no `access`, the value that was there at the function's entry."""

    step: Step
    access: Access | None


class _Variable:
    """A variable's atoms and bits. Each atom's first bit is its value at the entry."""

    def __init__(self, entry: Definition, writes: list[tuple[ASTNode, Access]]) -> None:
        ends = Counter(e for _, w in writes if w.certain for e in (w.region.start, w.region.stop))
        room, count = max(_MOST_BITS, _MOST_BITS_A_WRITE * len(writes)), len(ends)
        self.cuts = sorted({0, UNBOUNDED, *ends})
        while sum(len(self.atoms(write.region)) for _, write in writes) > room:
            count //= 2
            self.cuts = sorted({0, UNBOUNDED, *dict(ends.most_common(count))})
        atoms = [[entry] for _ in self.cuts[1:]]
        for step, write in writes:
            for atom in self.atoms(write.region):
                atoms[atom].append(Definition(step, write))
        self.definitions = [definition for atom in atoms for definition in atom]
        self.first_bits = [0]
        for held in atoms:
            self.first_bits.append(self.first_bits[-1] + len(held))

    def atoms(self, region: Region) -> range:
        return range(bisect_right(self.cuts, region.start) - 1, bisect_left(self.cuts, region.stop))

    def atoms_within(self, region: Region) -> range:
        return range(bisect_left(self.cuts, region.start), bisect_right(self.cuts, region.stop) - 1)

    def mask(self, atoms: range) -> int:
        return (
            (1 << self.first_bits[atoms.stop]) - (1 << self.first_bits[atoms.start]) if atoms else 0
        )


@dataclass(slots=True)
class _Graph:
    """Points in reverse postorder. `inner` leads from a PERFORM into its range."""

    points: list[Point]
    following: list[list[int]]
    inner: dict[int, int]


_Transfers = dict[Point, tuple[int, int]]
"""What each point keeps of the bits that reach it, and what it adds."""


class ReachingDefinitions:
    def __init__(self, flow: ControlFlow, effects: Mapping[ASTNode, Effects]) -> None:
        self.flow, self.effects = flow, effects
        self._entry = Definition(flow.entry, None)
        writes: dict[Symbol, list[tuple[ASTNode, Access]]] = {}
        self._readers: dict[Symbol, dict[Point, None]] = {}
        for step in flow.steps:
            if step in flow.live:
                for write in effects[step].writes:
                    writes.setdefault(write.region.variable, []).append((step, write))
                for read in effects[step].reads:
                    self._readers.setdefault(read.region.variable, {})[step] = None
        self._variables = {
            symbol: _Variable(self._entry, found) for symbol, found in writes.items()
        }
        self._reaching: dict[tuple[Point, Symbol], int] = {}
        self._answers: dict[tuple[Region, int], tuple[Definition, ...]] = {}
        self._ranges = {r: self._range_graph(r) for r in self._callees_first() if r.returns}
        self._callers: dict[Range, dict[Range, None]] = {range_: {} for range_ in flow.ranges}
        for range_ in self._ranges:
            for point in range_.points:
                if point in flow.performed:
                    self._callers[flow.performed[point]][range_] = None
        self._whole = self._whole_graph()
        for batch in self._batches():
            self._solve(batch)

    def definitions(self, step: Step, region: Region) -> tuple[Definition, ...]:
        """The writes whose value a step may find in a region that it reads, or the exit in any."""
        if step not in self.flow.live:
            return ()
        if not (variable := self._variables.get(region.variable)):
            return (self._entry,)
        mask = variable.mask(variable.atoms(region))
        bits = self._reaching.get((step, region.variable), 0) & mask
        if (region, bits) not in self._answers:
            found = {
                id(d.access): d for d in map(variable.definitions.__getitem__, positions(bits))
            }
            self._answers[region, bits] = tuple(
                d for d in found.values() if not d.access or d.access.region.overlaps(region)
            )
        return self._answers[region, bits]

    def _callees_first(self) -> list[Range]:
        performed = self.flow.performed
        return _postorder(
            self.flow.ranges[0], lambda r: [performed[p] for p in r.points if p in performed]
        )

    def _range_graph(self, range_: Range) -> _Graph:
        def following(point: Point) -> list[Point]:
            return [edge.head for edge in self.flow.following(point, range_)]

        return _graph(range_.start, following, {})

    def _whole_graph(self) -> _Graph:
        flow = self.flow
        heads: dict[Point, list[Point]] = {}
        for range_ in flow.ranges:
            for point in range_.points:
                if not heads.get(point):
                    heads[point] = [edge.head for edge in flow.following(point, range_)]
        starts = {point: range_.start for point, range_ in flow.performed.items()}
        return _graph(flow.entry, heads.__getitem__, starts)

    def _batches(self) -> Iterator[dict[Symbol, int]]:
        """Variables, each with the position of its first bit."""
        batch: dict[Symbol, int] = {}
        width = 0
        for symbol, variable in self._variables.items():
            if batch and width + len(variable.definitions) > _BATCH:
                yield batch
                batch, width = {}, 0
            batch[symbol] = width
            width += len(variable.definitions)
        if batch:
            yield batch

    def _solve(self, batch: dict[Symbol, int]) -> None:
        transfers, initial = self._transfers(batch)
        self._summarise(transfers)
        states = dict(zip(self._whole.points, _flow(self._whole, transfers, initial), strict=True))
        shared: dict[int, int] = {}
        for symbol, shift in batch.items():
            mask = (1 << len(self._variables[symbol].definitions)) - 1
            for point in (*self._readers.get(symbol, ()), self.flow.exit):
                state = states.get(point, 0)
                if isinstance(point, ASTNode) and not self.effects[point].plain:
                    state |= transfers.get(point, (0, 0))[1]
                bits = state >> shift & mask
                self._reaching[point, symbol] = shared.setdefault(bits, bits)

    def _transfers(self, batch: dict[Symbol, int]) -> tuple[_Transfers, int]:
        transfers: _Transfers = {}
        initial = 0
        for symbol, shift in batch.items():
            variable = self._variables[symbol]
            masks: dict[Region, int] = {}
            for bit, (step, write) in enumerate(variable.definitions, shift):
                if not write:
                    initial |= 1 << bit
                    continue
                kept, added = transfers.get(step, (-1, 0))
                if write.certain:
                    if write.region not in masks:
                        killed = variable.mask(variable.atoms_within(write.region))
                        masks[write.region] = ~(killed << shift)
                    kept = masks[write.region] if kept == -1 else kept & masks[write.region]
                transfers[step] = kept, added | 1 << bit
        return transfers, initial

    def _summarise(self, transfers: _Transfers) -> None:
        """Gives each PERFORM the transfer of its range. Recursive ones grow to a fixed point."""
        kills: _Transfers = {point: (kept, 0) for point, (kept, _) in transfers.items()}
        for range_ in self._ranges:
            for table in (kills, transfers):
                table |= dict.fromkeys(range_.performs, (0, 0))
        pending = OrderedDict.fromkeys(self._ranges)
        while pending:
            range_, _ = pending.popitem(last=False)
            graph = self._ranges[range_]
            end = graph.points.index(range_.end or self.flow.exit)
            summary = _flow(graph, kills, -1)[end], _flow(graph, transfers, 0)[end]
            if summary != transfers[next(iter(range_.performs))]:
                transfers |= dict.fromkeys(range_.performs, summary)
                kills |= dict.fromkeys(range_.performs, (summary[0], 0))
                pending |= self._callers[range_]


def _graph(
    start: Point, following: Callable[[Point], list[Point]], starts: dict[Point, Point]
) -> _Graph:
    def onward(point: Point) -> list[Point]:
        return [*following(point), starts[point]] if point in starts else following(point)

    points = _postorder(start, onward)[::-1]
    number = {point: position for position, point in enumerate(points)}
    inner = {number[point]: number[starts[point]] for point in points if point in starts}
    return _Graph(points, [[number[head] for head in following(point)] for point in points], inner)


def _flow(graph: _Graph, transfers: _Transfers, initial: int) -> list[int]:
    """The bits that reach each point."""
    points, following, inner = graph.points, graph.following, graph.inner
    states = [0] * len(points)
    states[0] = initial
    stale = bytearray(b"\1") * len(points)

    def join(head: int, bits: int) -> None:
        old = states[head]
        if bits is not old and (new := old | bits if old else bits) != old:
            states[head], stale[head] = new, True

    while (at := stale.find(1)) >= 0:
        while at >= 0:
            stale[at], state = False, states[at]
            if at in inner:
                join(inner[at], state)
            if transfer := transfers.get(points[at]):
                state = state & transfer[0] | transfer[1]
            for head in following[at]:
                join(head, state)
            at = stale.find(1, at + 1)
    return states


def _postorder(start: Item, following: Callable[[Item], Iterable[Item]]) -> list[Item]:
    order, seen, path = [], {start}, [(start, iter(following(start)))]
    while path:
        for item in path[-1][1]:
            if item not in seen:
                seen.add(item)
                path.append((item, iter(following(item))))
                break
        else:
            order.append(path.pop()[0])
    return order


def positions(bits: int) -> Iterator[int]:
    """Where the ones are, lowest first."""
    digits = bin(bits)
    last, at = len(digits) - 1, len(digits)
    while (at := digits.rfind("1", 0, at)) >= 0:
        yield last - at
