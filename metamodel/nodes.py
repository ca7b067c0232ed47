"""The syntax tree. Everything generic, from walking to Ecore, derives from these fields.

A field that holds nodes contains them: a node has one parent. Symbols and types are links.
Nodes compare and hash by identity, so that they can key side tables.
"""

from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum

from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.types import Type


@dataclass(slots=True, eq=False)
class ASTNode:
    """Any node. `span` is the text that it came from."""

    span: Span


@dataclass(slots=True, eq=False)
class Statement(ASTNode):
    """A step in a body."""


@dataclass(slots=True, eq=False)
class Expression(ASTNode):
    """A value, or a place that holds one."""

    type: Type


@dataclass(slots=True, eq=False)
class Number(Expression):
    """A numeric literal."""

    value: int | Decimal


@dataclass(slots=True, eq=False)
class Text(Expression):
    """A text literal in UTF-8. If its type is an array, zeros fill the rest."""

    value: bytes


@dataclass(slots=True, eq=False)
class Fill(Expression):
    """A pattern, repeated to the length of what it is assigned to or compared with."""

    value: bytes


@dataclass(slots=True, eq=False)
class Ident(Expression):
    """A variable, a file or a function."""

    symbol: Symbol


@dataclass(slots=True, eq=False)
class Named(Expression):
    """A use of a constant or a condition name, with what it stands for."""

    symbol: Symbol
    value: Expression


@dataclass(slots=True, eq=False)
class Member(Expression):
    """The field `symbol`, which lies `symbol.displacement` bytes into `record`."""

    record: Expression
    symbol: Symbol


@dataclass(slots=True, eq=False)
class Index(Expression):
    """An element of an array, counted from its lower bound, or of what a pointer points to."""

    array: Expression
    index: Expression


@dataclass(slots=True, eq=False)
class Slice(Expression):
    """The bytes of `text` from `start`, where the first is 1, for `length` or to the end."""

    text: Expression
    start: Expression
    length: Expression | None


@dataclass(slots=True, eq=False)
class Deref(Expression):
    """The place that a pointer points to."""

    pointer: Expression


@dataclass(slots=True, eq=False)
class AddressOf(Expression):
    """The address of a place, or of a copy of a value. A based variable's can be assigned."""

    place: Expression


@dataclass(slots=True, eq=False)
class Unary(Expression):
    """`-`, `~` or `!`."""

    operator: str
    operand: Expression


@dataclass(slots=True, eq=False)
class Binary(Expression):
    """Assignment (`=`), comparison, logic, or arithmetic done in this node's type."""

    operator: str
    left: Expression
    right: Expression


@dataclass(slots=True, eq=False)
class Chain(Expression):
    """Three or more operands of one precedence and result type, combined from the left."""

    operators: list[str]
    operands: list[Expression]


@dataclass(slots=True, eq=False)
class Convert(Expression):
    """The value that a variable of this type would get from `value`. An array gives its address."""

    value: Expression


class Rounding(StrEnum):
    """Which way a value between two others goes."""

    HALF_UP = "half_up"
    HALF_DOWN = "half_down"
    HALF_EVEN = "half_even"
    UP = "up"
    CEILING = "ceiling"
    FLOOR = "floor"


@dataclass(slots=True, eq=False)
class Round(Expression):
    """`value` rounded to `scale` decimal places."""

    value: Expression
    scale: int
    mode: Rounding = Rounding.HALF_UP


@dataclass(slots=True, eq=False)
class Option(ASTNode):
    """One choice of a `Conditional`."""

    test: Expression
    value: Expression


@dataclass(slots=True, eq=False)
class Conditional(Expression):
    """The value of the first option whose test holds."""

    options: list[Option]
    otherwise: Expression


@dataclass(slots=True, eq=False)
class Sequence(Expression):
    """Statements, and then a value."""

    body: list[Statement]
    value: Expression | None


@dataclass(slots=True, eq=False)
class Aggregate(Expression):
    """A new array or record of zeros, with each value stored at its offset in its own type."""

    offsets: list[int]
    values: list[Expression]


@dataclass(slots=True, eq=False)
class Call(Expression):
    """A call of a function, of a pointer to one, or of the one that a text names."""

    callee: Expression
    arguments: list[Expression]


class Access(StrEnum):
    """What an intrinsic does with an operand. One that is not only read is a place."""

    READ = "read"
    WRITE = "write"
    UPDATE = "update"


@dataclass(slots=True, eq=False)
class Operand(ASTNode):
    """An intrinsic's operand, or with no value, a flag."""

    role: str
    access: Access
    value: Expression | None


@dataclass(slots=True, eq=False)
class Handler(ASTNode):
    """Statements that run when an intrinsic meets `event`."""

    event: str
    body: list[Statement]


@dataclass(slots=True, eq=False)
class Intrinsic(Expression):
    """An operation that has no operator. The table of intrinsics declares its roles and events."""

    name: str
    operands: list[Operand]
    handlers: list[Handler] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Opaque(Expression):
    """Text that could not be lowered. A diagnostic says why."""

    text: str


@dataclass(slots=True, eq=False)
class ExprStmt(Statement):
    """An expression, evaluated for its effect."""

    expression: Expression


@dataclass(slots=True, eq=False)
class Declare(Statement):
    """Defines a variable, or gives a field its first value in every occurrence.

    It takes effect once, before the run, unless the variable is automatic.
    """

    symbol: Symbol
    value: Expression | None = None


@dataclass(slots=True, eq=False)
class Arm(ASTNode):
    """One branch of an `If`."""

    test: Expression
    body: list[Statement]


@dataclass(slots=True, eq=False)
class If(Statement):
    """Runs the first arm whose test holds."""

    arms: list[Arm]
    otherwise: list[Statement]


@dataclass(slots=True, eq=False)
class Loop(Statement):
    """Repeats test, body, step while the test holds; or body, test, step if not `test_first`."""

    test: Expression | None
    body: list[Statement]
    step: list[Statement]
    test_first: bool = True


@dataclass(slots=True, eq=False)
class Break(Statement):
    """Leaves the innermost loop."""


@dataclass(slots=True, eq=False)
class Continue(Statement):
    """Goes to the end of the innermost loop's body."""


@dataclass(slots=True, eq=False)
class Return(Statement):
    """Leaves the function."""

    value: Expression | None = None


@dataclass(slots=True, eq=False)
class Label(Statement):
    """A point that a `Goto` can reach from anywhere in the function."""

    symbol: Symbol


@dataclass(slots=True, eq=False)
class Goto(Statement):
    """Goes to a label or a paragraph."""

    symbol: Symbol


@dataclass(slots=True, eq=False)
class Paragraph(Statement):
    """A labelled body that control falls into and out of. A section is one that holds others."""

    symbol: Symbol
    body: list[Statement]


@dataclass(slots=True, eq=False)
class Perform(Statement):
    """Goes to the paragraph `first`, and comes back when control reaches the end of `last`."""

    first: Symbol
    last: Symbol


@dataclass(slots=True, eq=False)
class Entry(Statement):
    """A further way into the function, under another name."""

    symbol: Symbol
    parameters: list[Symbol]


@dataclass(slots=True, eq=False)
class Function(Statement):
    """A function or a program. A based parameter is put where its argument points.

    `collation` is empty, or gives each byte's rank in this function's comparisons of text.
    `decimal_comma` and `currency` are for the numbers that it displays, or reads from text.
    """

    symbol: Symbol
    parameters: list[Symbol]
    body: list[Statement]
    collation: bytes = b""
    decimal_comma: bool = False
    currency: str = "$"


@dataclass(slots=True, eq=False)
class Module(ASTNode):
    """The root. `included` holds what headers define, and a run starts at the function `entry`."""

    body: list[Statement]
    included: list[Statement]
    entry: Symbol | None
