"""INITIALIZE and SEARCH ALL."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cognir.interpreter import painting
from cognir.interpreter.addressing import place_of
from cognir.interpreter.assignment import moved_bytes
from cognir.interpreter.binary import MACHINE_NUMBERS
from cognir.interpreter.conditions import comparison
from cognir.interpreter.machine import Machine
from cognir.interpreter.memory import LARGEST_PLAIN_BLOCK, Block, fill
from cognir.interpreter.thunks import Thunk
from cognir.interpreter.verbs.operands import Verb, every, has, phrases, required
from cognir.metamodel import nodes
from cognir.metamodel.nodes import Expression, Intrinsic
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.types import DecimalType, EditedType, TextType, Type

if TYPE_CHECKING:
    from cognir.interpreter.compiler import Compiler


def _category(type_: Type) -> str:
    if isinstance(type_, TextType):
        if type_.picture:
            return "alphanumeric_edited"
        return (
            "national" if type_.national else "alphabetic" if type_.alphabetic else "alphanumeric"
        )
    if isinstance(type_, EditedType):
        return "numeric_edited"
    return "numeric" if isinstance(type_, (DecimalType, *MACHINE_NUMBERS)) else ""


def _initialize(compiler: "Compiler", node: Intrinsic) -> Thunk:
    each = [_initializer(compiler, node, target) for target in every(node, "target")]

    def initialize_each() -> None:
        for initialize in each:
            initialize()

    return initialize_each


def _initializer(compiler: "Compiler", node: Intrinsic, target: Expression) -> Thunk:
    extent, machine = place_of(compiler, target, receiving=True).extent(), compiler.machine
    replacing = {o.role: o.value for o in node.operands if o.value and o.role != "target"}
    with_filler, to_value = has(node, "with_filler"), has(node, "to_value")
    to_default = has(node, "to_default") or not (replacing or to_value)

    moves: dict[Type, Thunk] = {}

    def choose(symbol: Symbol | None, type_: Type) -> bytes | None:
        if symbol and not symbol.name and not with_filler:
            return None
        if to_value and (declared := compiler.variables.declared_pattern(symbol, type_)):
            return declared
        if _category(type_) in replacing:
            return bytes(moves[type_]())
        if isinstance(type_, TextType) and type_.picture and to_default:
            return bytes(compiler.text_encoder(type_)(b""))
        return painting.blank(type_) if to_default else None

    if isinstance(target, nodes.Slice):
        return lambda: fill(*extent(), b" ")
    named = target.array if isinstance(target, nodes.Index) else target
    own = named.symbol if isinstance(named, nodes.Ident | nodes.Member) else None

    def note_move(_: Symbol | None, type_: Type) -> None:
        if _category(type_) in replacing:
            moves[type_] = moved_bytes(compiler, replacing[_category(type_)], type_)

    if replacing:
        list(painting.strokes(own, target.type, note_move))
    if replacing or target.type.size > LARGEST_PLAIN_BLOCK:
        return lambda: _paint_within(machine, painting.strokes(own, target.type, choose), *extent())
    way, resets = (own, target.type, with_filler, to_value, to_default), compiler.variables.resets
    if way not in resets:
        found = list(painting.strokes(own, target.type, choose))
        resets[way] = found, painting.joined(found)
    (strokes, images), size = resets[way], target.type.size

    def initialize() -> None:
        block, start, stop = extent()
        if type(block) is not bytearray or stop - start != size:
            _paint_within(machine, strokes, block, start, stop)
            return
        machine.spend(len(strokes))
        for low, high, image in images:
            block[start + low : start + high] = image

    return initialize


def _paint_within(
    machine: Machine, strokes: Iterable[painting.Stroke], block: Block, start: int, stop: int
) -> None:
    within = ((a, min(b, stop - start), p) for a, b, p in strokes if a < stop - start)
    painting.paint(block, start, within, machine.spend)


def _search_all(compiler: "Compiler", node: Intrinsic) -> Thunk:
    set_index = compiler.number_writer(required(node, "index"))
    count = compiler.integer(required(node, "count"))
    keys = [
        (
            comparison(compiler, "==", key.value, rest["value"]),
            comparison(compiler, "<" if key.role == "ascending" else ">", key.value, rest["value"]),
        )
        for key, rest in phrases(node, "ascending", "descending")
        if key.value
    ]

    def search() -> tuple[str]:
        low, high = 0, count() + 1
        while low < high - 1:
            set_index(middle := (low + high) // 2)
            for is_equal, is_too_early in keys:
                if not is_equal():
                    low, high = (middle, high) if is_too_early() else (low, middle)
                    break
            else:
                return ("not_at_end",)
        return ("at_end",)

    return search


VERBS: dict[str, Verb] = {"INITIALIZE": _initialize, "SEARCH-ALL": _search_all}
