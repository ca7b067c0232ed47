"""Keeps what a header lowers to, for the next program that starts by including it.

As with gcc's precompiled headers, only the first header that holds any C is served so, because
before it there is nothing but macros. The header is compiled by itself, with a note of all that it
asks of the macros, the disk and the program. It serves wherever the answers are the same, so the
result is always what reading it again would give.
"""

import io
import pickle
from collections import deque
from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, TypeVar

from cognir.frontends.c import conversions, library
from cognir.frontends.c.context import Body, Context
from cognir.frontends.c.cursor import Names
from cognir.frontends.c.declarations import defined_by
from cognir.frontends.c.includes import Answer, HeaderFile, Request, Search
from cognir.frontends.c.macros import Macro
from cognir.frontends.c.parser import Parser
from cognir.frontends.c.preprocessor import Included, Preprocessor, State
from cognir.frontends.c.statements import lower_all
from cognir.frontends.c.syntax import Node
from cognir.frontends.c.tokens import Token
from cognir.frontends.options import Options
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel import types
from cognir.metamodel.diagnostics import Severity
from cognir.metamodel.source import SourceMap, Span

Value = TypeVar("Value")

_MOST_BYTES = 8 * 2**20
# These are told apart by identity, so a copy must keep them.
_SHARED_TYPES = [
    value
    for module in (types, conversions)
    for value in vars(module).values()
    if isinstance(value, types.Type)
]
_PLACE_OF_SHARED = {id(type): at for at, type in enumerate(_SHARED_TYPES)}


class _Unfit(Exception):
    """What the header means cannot be told without the text around it."""


class _Watched(MutableMapping[str, Value]):
    """A table that notes what is `asked` of another, and keeps `changes` to itself."""

    def __init__(self, base: Mapping[str, Value]) -> None:
        self._base = base
        self.asked: dict[str, Value | None] = {}
        self.changes: dict[str, Value | None] = {}

    def get(self, name: str, _: Any = None) -> Any:
        if name in self.changes:
            return self.changes[name]
        value = self.asked[name] = self._base.get(name)
        return value

    def __contains__(self, name: Any) -> bool:
        return self.get(name) is not None

    def __getitem__(self, name: str) -> Any:
        if (value := self.get(name)) is None:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: Value) -> None:
        self.changes[name] = value

    def __delitem__(self, name: str) -> None:
        self.changes[name] = None

    def __iter__(self) -> Iterator[str]:
        raise _Unfit  # it would depend on the whole table

    def __len__(self) -> int:
        raise _Unfit


@dataclass(slots=True)
class _Needs:
    """What must be the same for the header to mean the same."""

    setting: object
    macros: dict[str, Macro | None]
    included: dict[str, Included | None]
    answers: dict[Request, Answer]

    def are_met(self, setting: object, state: State) -> bool:
        return (
            setting == self.setting
            and list(map(state.macros.get, self.macros)) == list(self.macros.values())
            and list(map(state.included.get, self.included)) == list(self.included.values())
            and list(map(state.search.answer, self.answers)) == list(self.answers.values())
        )


@dataclass(slots=True)
class _Compiled:
    """Offsets count from the first file that it adds. A header with no C has nothing `lowered`.

    It holds for a program that defines none of the functions and tags in `undefined`.
    """

    needs: _Needs
    macros: dict[str, Macro | None]
    included: dict[str, Included | None]
    lenient: bool
    counter: int
    tokens: int
    names: Names
    defined: set[str]
    undefined: set[str]
    parse_warnings: list[tuple[int, str]]
    lower_warnings: list[tuple[int, str]]
    lowered: bytes


_compiled: deque[_Compiled] = deque(maxlen=16)
_met: deque[int] = deque(maxlen=256)
_unfit: deque[int] = deque(maxlen=256)


class FirstHeader:
    """Stands in for the reading of one program's first header, if it can."""

    def __init__(self, reporter: Reporter, options: Options) -> None:
        self._reporter, self._options = reporter, options
        self._used: _Compiled | None = None
        self._base = 0

    def skip(self, state: State, header: HeaderFile, depth: int) -> bool:
        """Leaves the preprocessor's state as reading the header would, or returns False."""
        if self._used or not state.is_plain():
            return False
        options = replace(self._options, max_include_depth=self._options.max_include_depth - depth)
        compiled = _compiled_for(header, state, self._reporter.sources, options)
        if not compiled or state.tokens + compiled.tokens > options.max_file_tokens:
            return False
        self._base = _next_base(self._reporter.sources)
        state.macros.update(compiled.macros)  # type: ignore[arg-type]
        for name in [name for name, macro in compiled.macros.items() if macro is None]:
            del state.macros[name]
        for included in filter(None, compiled.included.values()):
            known = state.include(included.header, self._reporter.sources)
            state.included[known.header.identity] = replace(included, file=known.file)
        state.lenient, state.counter = compiled.lenient, compiled.counter
        state.tokens += compiled.tokens
        self._repeat(compiled.parse_warnings)
        self._used = compiled if compiled.lowered else None
        return True

    def teach(self, parser: Parser) -> None:
        if self._used:
            parser.learn(self._used.names)

    def conflicts_with(self, defined: Mapping[str, Node]) -> bool:
        return bool(self._used and not self._used.undefined.isdisjoint(defined))

    def declare(self, cx: Context) -> Body:
        """Gives a new context its own copy of what the header declares, and returns the nodes."""
        if not self._used:
            return []
        declared, body = _Loader(self._used.lowered, self._base).load()
        cx.resume(declared)
        cx.defined = {**dict.fromkeys(self._used.defined), **cx.defined}
        self._repeat(self._used.lower_warnings)
        return list(body)

    def _repeat(self, warnings: list[tuple[int, str]]) -> None:
        for offset, message in warnings:
            self._reporter.warning((self._base + offset, self._base + offset), message)


def _compiled_for(
    header: HeaderFile, state: State, sources: SourceMap, options: Options
) -> _Compiled | None:
    """A header is compiled when it is met again, so a lone program pays nothing for this."""
    key = hash(header)
    if key not in _met:
        _met.append(key)
        return None
    setting = header, options, state.search.folders, state.lenient, state.counter
    for compiled in tuple(_compiled):  # another thread may add one
        if compiled.needs.are_met(setting, state):
            return compiled
    if key in _unfit:
        return None
    try:
        compiled = _compile(header, setting, state, SourceMap(list(sources.files)), options)
    except (_Unfit, LimitExceeded, RecursionError):
        _unfit.append(key)
        return None
    _compiled.appendleft(compiled)
    state.search.answers |= compiled.needs.answers
    return compiled


def _compile(
    header: HeaderFile, setting: object, outer: State, sources: SourceMap, options: Options
) -> _Compiled:
    base, reporter = _next_base(sources), Reporter(sources)
    macros, included = _Watched(outer.macros), _Watched(outer.included)
    search = Search(outer.search.folders, options)
    state = State(
        outer.lenient, macros=macros, search=search, included=included, counter=outer.counter
    )
    preprocessor = Preprocessor(reporter, options, state)
    preprocessor.enter(header)
    parser, items = _parse_alone(preprocessor, reporter, options)
    parse_warnings, has_c = _warnings(reporter, base), bool(items)

    cx, body = Context(reporter, options, state.lenient), Body()
    own = defined_by(parser, items)
    defined = cx.defined = _Watched(own)
    lower_all(cx, items, body)
    undefined = set(defined.asked)
    # What an undeclared function returns depends on whether a later header is missing.
    guesses = (name for name in undefined - library.DECLARATIONS.keys() if name[:2] != "__")
    if not state.is_plain() or (not state.lenient and any(guesses)):
        raise _Unfit
    lowered = _Saver(base).save((cx.declared(), body)) if has_c else b""
    if len(lowered) + _next_base(sources) - base > _MOST_BYTES:
        raise _Unfit
    return _Compiled(
        _Needs(setting, macros.asked, included.asked, search.answers),
        macros.changes,
        included.changes,
        state.lenient,
        state.counter,
        state.tokens,
        parser.names(),
        set(own),
        undefined,
        parse_warnings,
        _warnings(reporter, base)[len(parse_warnings) :],
        lowered,
    )


def _parse_alone(
    preprocessor: Preprocessor, reporter: Reporter, options: Options
) -> tuple[Parser, list[Node]]:
    """Refuses a header whose last declaration may run on, or be reported after what follows it."""
    said: list[int] = []

    def tokens() -> Iterator[Token]:
        yield from chain.from_iterable(preprocessor)
        said.append(len(reporter.diagnostics))

    parser = Parser(tokens(), reporter, options, preprocessor.state, 0)
    items = parser.parse_file()
    if parser.is_unfinished() or said != [len(reporter.diagnostics)]:
        raise _Unfit
    return parser, items


def _next_base(sources: SourceMap) -> int:
    return sources.files[-1].end + 1


def _warnings(reporter: Reporter, base: int) -> list[tuple[int, str]]:
    said = reporter.said
    if Severity.ERROR in said.values() or any(offset < base for offset, _ in said):
        raise _Unfit
    return [(offset - base, message) for offset, message in said]


class _Saver(pickle.Pickler):
    """Loading a pickle is the quickest deep copy. These bytes never leave the process."""

    def __init__(self, base: int) -> None:
        self._base, self._data = base, io.BytesIO()
        super().__init__(self._data, pickle.HIGHEST_PROTOCOL)

    def save(self, value: object) -> bytes:
        self.dump(value)
        return self._data.getvalue()

    def persistent_id(self, value: Any) -> Span | int | None:
        # Any pair of numbers is a span. The library's are (0, 0) in every program.
        if type(value) is tuple and len(value) == 2 and type(value[0]) is int and value[1]:
            if value[0] < self._base:
                raise _Unfit
            return value[0] - self._base, value[1] - self._base
        return _PLACE_OF_SHARED.get(id(value))


class _Loader(pickle.Unpickler):
    def __init__(self, data: bytes, base: int) -> None:
        super().__init__(io.BytesIO(data))
        self._base = base

    def persistent_load(self, saved: Span | int) -> Span | types.Type:
        if isinstance(saved, int):
            return _SHARED_TYPES[saved]
        return saved[0] + self._base, saved[1] + self._base
