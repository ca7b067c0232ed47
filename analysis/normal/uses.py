"""Which variables a piece of the learner's form reads and writes."""

from collections.abc import Iterator, Mapping
from itertools import islice

from cognir.metamodel import nodes
from cognir.metamodel.nodes import Access, ASTNode, Expression
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.traversal import Node, clone, rewrite, walk

_EFFECTS = (nodes.Call, nodes.Sequence, nodes.Opaque, nodes.Aggregate)
_PURE_INTRINSICS = frozenset(
    """MAX MIN ABS SQRT LOG LOG10 INTEGER INTEGER-PART ORD CHAR LENGTH STORED-CHAR-LENGTH
    abs labs llabs fabs fmax fmin sqrt floor ceil round log log10 strlen""".split()  # noqa: SIM905
)


def holder_of(place: Expression | None) -> Symbol | None:
    """The variable that a place is, or is a part of."""
    while True:
        match place:
            case nodes.Ident():
                return place.symbol
            case nodes.Index():
                place = place.array
            case nodes.Slice():
                place = place.text
            case _:
                return None


def mentioned(*roots: ASTNode) -> set[Symbol]:
    return {node.symbol for node in walk(*roots) if type(node) is nodes.Ident}


def written(*roots: ASTNode) -> Iterator[Symbol | None]:
    """The holder of each place that may be written. None is a call, or a place with no holder."""
    for node in walk(*roots):
        if type(node) is nodes.Binary:
            if node.operator == "=":
                yield holder_of(node.left)
        elif type(node) is nodes.Operand:
            if node.access is not Access.READ:
                yield holder_of(node.value)
        elif type(node) is nodes.AddressOf:
            yield holder_of(node.place)
        elif type(node) is nodes.Call:
            yield None


def is_pure(expression: Expression) -> bool:
    return not any(
        isinstance(node, _EFFECTS)
        or (type(node) is nodes.Binary and node.operator == "=")
        or (type(node) is nodes.Intrinsic and node.name not in _PURE_INTRINSICS)
        for node in walk(expression)
    )


def is_within(size: int, *roots: ASTNode) -> bool:
    """Whether there are no more nodes than this."""
    return next(islice(walk(*roots), size, None), None) is None


def substitute(root: Node, values: Mapping[Symbol, Expression]) -> Node:
    def value_of(node: nodes.Ident) -> Expression:
        return clone(values[node.symbol]) if node.symbol in values else node

    return rewrite(root, {nodes.Ident: value_of}) if values else root
