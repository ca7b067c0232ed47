"""Holds the analyses against what the interpreter really does.

Over whole sets: python tests/workbench/watching.py samples.jsonl.gz SET.jsonl...
"""

import gzip
import json
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cognir
from cognir.analysis.regions import OUTSIDE, Region
from cognir.interpreter.trace import Observer
from cognir.metamodel import nodes
from cognir.metamodel.symbols import Storage

LONGEST_TOUCH = 2048
CALLERS_CHECKED = 2


@dataclass(eq=False)
class Frame:
    function: nodes.Function
    step: object
    callers: dict  # the step that each outer frame is at


class Watcher(Observer):
    """Each step must be an edge, and each byte read must come from a listed definition.

    A read is checked in its own function, and again in its callers, where the call is the reader.
    """

    def __init__(self, unit):
        self.analysis = cognir.analyse(unit)
        self.graphs = {f: self.analysis.control_flow_graph(f) for f in self.analysis.flows}
        self.faults, self.counts, self.checked = {}, Counter(), set()
        self.restart()

    def restart(self):
        self.frames, self.bytes, self.fills = [], {}, {}

    def enter(self, function):
        callers = {frame: frame.step for frame in self.frames}
        self.frames.append(Frame(function, self.graphs[function].graph["entry"], callers))

    def leave(self):
        self.step(self.graphs[self.frames[-1].function].graph["exit"])
        self.frames.pop()

    def step(self, node):
        frame = self.frames[-1]
        self.counts["steps"] += 1
        if not self.graphs[frame.function].has_edge(frame.step, node):
            self.faults[f"no edge from {self.name(frame.step)} to {self.name(node)}"] = None
        frame.step = node

    def write(self, touch):
        if not self.frames:
            return
        writer = self.frames[-1], self.frames[-1].step
        written = self.bytes.setdefault(touch.address or touch.variable, {})
        if touch.stop - touch.start <= LONGEST_TOUCH:
            written.update(dict.fromkeys(range(touch.start, touch.stop or 1), writer))
        else:
            self.fills.setdefault(touch.address, []).append((touch.start, touch.stop, writer))
            for at in [at for at in written if touch.start <= at < touch.stop]:
                del written[at]

    def read(self, touch):
        self.counts["reads"] += 1
        written = self.bytes.get(touch.address or touch.variable, {})
        fills = self.fills.get(touch.address, [])[::-1]
        writers = {}
        for at in range(touch.start, min(touch.stop or 1, touch.start + LONGEST_TOUCH)):
            writer = written.get(at) or next((w for a, b, w in fills if a <= at < b), None)
            writers.setdefault(writer, at)
        for writer, at in writers.items():
            is_callees_own = touch.variable and touch.variable.storage is Storage.AUTOMATIC
            if writer or touch.variable:
                frames = self.frames[-1 - CALLERS_CHECKED :]
                for frame in frames[-1:] if is_callees_own and not writer else frames:
                    self.check(frame, touch.variable, at, writer)

    def check(self, frame, variable, at, writer):
        source = writer and (writer[1] if writer[0] is frame else writer[0].callers.get(frame))
        # A callee may read what it wrote, and so may a first value that packs bit-fields.
        is_internal = frame is not self.frames[-1] or isinstance(source, nodes.Declare)
        if source is frame.step and is_internal:
            return
        if (key := (frame.step, variable, at, source)) in self.checked:
            return
        self.checked.add(key)
        owner = variable and self.analysis.pointers.owner(variable)
        reaching = self.analysis.reaching(frame.function)
        for read in self.analysis.effects[frame.step].reads:
            if covers(read.region, owner, at, self.analysis.pointers.pooled):
                for step, write in reaching.definitions(frame.step, read.region):
                    is_first = not write or (not writer and isinstance(step, nodes.Declare))
                    if step is source or (not source and is_first):
                        return
        what = f"{variable.name if variable else 'the heap'} from {self.name(source)}"
        self.faults[f"{self.name(frame.step)} reads {what}, which is not listed"] = None

    def name(self, step):
        if not isinstance(step, nodes.ASTNode):
            return str(step or "the entry")
        return (
            f"{self.analysis.place(step)} `{self.analysis.text(step).partition(chr(10))[0][:50]}`"
        )


def covers(region, variable, at, pooled):
    if not variable:
        return region.variable.storage in (Storage.NONE, Storage.BASED)
    if region.variable is OUTSIDE:
        return variable.storage is Storage.AUTOMATIC or variable in pooled
    return region.overlaps(Region(variable, at, at + 1))


def watch(unit, inputs, max_steps=50_000):
    watcher = Watcher(unit)
    program = cognir.prepare(unit, trace=watcher, max_steps=max_steps)
    for stdin in inputs:
        watcher.restart()
        watcher.counts[program.run(stdin).outcome] += 1
    return watcher


def inputs_by_problem(samples):
    inputs = {}
    for sample in samples:
        inputs.setdefault(sample["problem"], []).append(sample["input"])
    return inputs


def main(samples, *sets):
    with gzip.open(samples, "rt", encoding="utf-8") as lines:
        inputs = inputs_by_problem(map(json.loads, lines))
    for name in sets:
        totals = Counter()
        for row in map(json.loads, Path(name).read_text(encoding="utf-8").splitlines()):
            unit = cognir.parse_text(row["code"], row["language"], path=str(row["index"]))
            if unit.errors:
                totals["programs with errors"] += 1
                continue
            watcher = watch(unit, inputs.get(row["problem"], [""]))
            totals += watcher.counts + Counter(programs=1, unsound=bool(watcher.faults))
            for fault in list(watcher.faults)[:2]:
                print(fault)
        print(name, dict(totals))


if __name__ == "__main__":
    main(*sys.argv[1:])
