"""Types: how a value is stored, and what assigning to it does.

Types are values and are shared, so never change one. Records alone have identity, because a
record may point to itself.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cognir.metamodel.symbols import Symbol


@dataclass(slots=True, eq=False)
class Type:
    """`size` is in bytes. It is 0 where there is no storage, or where only a run can tell."""

    size: int


@dataclass(slots=True, unsafe_hash=True)
class VoidType(Type):
    """No value."""


@dataclass(slots=True, unsafe_hash=True)
class UnknownType(Type):
    """The type of what is declared in a missing file, or of what the IR cannot describe."""


@dataclass(slots=True, unsafe_hash=True)
class BoolType(Type):
    """0 or 1. Assignment turns everything but zero into 1."""


@dataclass(slots=True, unsafe_hash=True)
class IntType(Type):
    """A little-endian two's complement integer that wraps. Its division truncates."""

    signed: bool


@dataclass(slots=True, unsafe_hash=True)
class BitFieldType(Type):
    """An integer in `width` bits, `shift` bits above the lowest of its `size` bytes."""

    signed: bool
    width: int
    shift: int


@dataclass(slots=True, unsafe_hash=True)
class FloatType(Type):
    """IEEE binary floating point."""


@dataclass(slots=True, unsafe_hash=True)
class ExactType(Type):
    """A decimal number with no bound: an intermediate result that loses nothing."""


class Usage(StrEnum):
    """How a decimal is stored."""

    DISPLAY = "display"  # a character a digit
    PACKED = "packed"  # two digits a byte, then a sign
    UNSIGNED_PACKED = "unsigned_packed"  # two digits a byte
    BINARY = "binary"  # big-endian, cut to its digits
    NATIVE = "native"  # little-endian, cut to its bytes
    COMPACT = "compact"  # big-endian, cut to its bytes


@dataclass(slots=True, unsafe_hash=True)
class DecimalType(Type):
    """A fixed-point number: an integer of `digits` stored digits, divided by 10 ** `scale`."""

    digits: int
    scale: int = 0
    signed: bool = False
    usage: Usage = Usage.DISPLAY
    sign_leading: bool = False
    sign_separate: bool = False


@dataclass(slots=True, unsafe_hash=True)
class EditedType(Type):
    """A number laid out for print.

    `picture` has its repeats written out, and always spells the decimal point `.`, the group
    separator `,` and the currency `$`. The last two fields say what is printed for them.
    """

    picture: str
    digits: int
    scale: int = 0
    blank_when_zero: bool = False
    decimal_comma: bool = False
    currency: str = "$"


@dataclass(slots=True, unsafe_hash=True)
class TextType(Type):
    """Characters, padded with spaces. `picture`, written out, is given if it inserts B, 0 or /."""

    justified: bool = False
    alphabetic: bool = False
    national: bool = False
    picture: str = ""


@dataclass(slots=True, unsafe_hash=True)
class PointerType(Type):
    """An address. Arithmetic on it counts in targets, or in bytes if they have no size."""

    target: Type


@dataclass(slots=True, unsafe_hash=True)
class ArrayType(Type):
    """Room for `length` elements, of which the variable `count`, if any, says how many are in use.

    With no `length`, `count` alone sizes the array when its declaration is reached. With neither,
    the array is as long as the storage that it lies in.
    """

    element: Type
    length: int | None
    lower_bound: int = 0
    count: "Symbol | None" = None


@dataclass(slots=True, eq=False)
class RecordType(Type):
    """Fields at their offsets. A field that `overlays` another shares its bytes."""

    name: str
    fields: "list[Symbol]"
    alignment: int = 1


@dataclass(slots=True, unsafe_hash=True)
class FunctionType(Type):
    """A signature. If `variadic`, arguments may follow the parameters, each in its own type."""

    result: Type
    parameters: tuple[Type, ...] = ()
    variadic: bool = False


class Organization(StrEnum):
    """How a file holds its records."""

    SEQUENTIAL = "sequential"
    LINE_SEQUENTIAL = "line_sequential"
    INDEXED = "indexed"
    RELATIVE = "relative"
    SORT = "sort"


class FileAccess(StrEnum):
    """Whether a file's records are reached in order, by key, or both ways."""

    SEQUENTIAL = "sequential"
    RANDOM = "random"
    DYNAMIC = "dynamic"


@dataclass(slots=True, eq=False)
class FileType(Type):
    """A file of records of `min_size` to `size` bytes, which pass through `record`.

    It is named by `path_variable` if there is one, or else by `path`, where `<stdin>` and
    `<stdout>` are the standard streams. `keys` are an indexed file's, the prime key first, or the
    one variable that holds a relative file's record number. Any statement on the file may read or
    write `status`, `length`, `line_counter` and that record number. `page` is empty, or gives the
    lines in a page's body, its footing line, and its top and bottom margins.
    """

    path: str
    organization: Organization = Organization.SEQUENTIAL
    access: FileAccess = FileAccess.SEQUENTIAL
    optional: bool = False
    min_size: int = 0
    path_variable: "Symbol | None" = None
    record: "Symbol | None" = None
    status: "Symbol | None" = None
    length: "Symbol | None" = None
    keys: "tuple[Symbol, ...]" = ()
    duplicate_keys: "tuple[Symbol, ...]" = ()
    line_counter: "Symbol | None" = None
    page: tuple[int, ...] = ()


def array_of(
    element: Type, length: int | None, lower_bound: int = 0, count: "Symbol | None" = None
) -> ArrayType:
    return ArrayType(element.size * (length or 0), element, length, lower_bound, count)


def pointer_to(target: Type) -> PointerType:
    return PointerType(8, target)


VOID = VoidType(0)
UNKNOWN = UnknownType(0)
EXACT = ExactType(0)
BOOL = BoolType(1)
CHAR = IntType(1, signed=True)
INT = IntType(4, signed=True)
LONG = IntType(8, signed=True)
FLOAT = FloatType(4)
DOUBLE = FloatType(8)
TEXT = TextType(0)
ADDRESS = pointer_to(VOID)
