"""The compact SBT: the tree of a full one, in prefix order and with only the brackets it needs.

Each label has a usual number of children. A node with that many is its label and then them, and
any other is `label ( children )`. A label that takes any number is closed by `)`.
"""

from collections.abc import Sequence
from functools import lru_cache

from cognir.metamodel import nodes
from cognir.metamodel.headroom import headroom
from cognir.metamodel.schema import NODE_CLASSES

Tree = tuple[str, list["Tree"]]

OPEN, SECTION = -1, -2
STATEMENTS = frozenset(cls.__name__ for cls in NODE_CLASSES if issubclass(cls, nodes.Statement))

_ARITIES = {
    label: arity
    for arity, labels in {
        1: "ExprStmt Return Declare Label Goto Unary Deref AddressOf Convert Round"
        " ACCEPT DISPLAY into",
        2: "Index Member Named Perform = == != < <= > >= + - * / % ** & | ^ << >> && ||",
        3: "Slice",
        OPEN: "Function Entry Paragraph If Loop Handler Call Chain Conditional Sequence Aggregate",
        SECTION: "Arm Option otherwise step",
    }.items()
    for label in labels.split()
}
_SECTIONED = {"If", "Loop", "Conditional"}


@lru_cache(maxsize=4096)
def usual_arity(label: str) -> int:
    """A count of children, `OPEN`, or `SECTION` for a label that runs on to the next such one."""
    return _ARITIES.get(label.partition(":")[0], 0)


def read_tree(tokens: Sequence[str]) -> Tree:
    """The tree that a full SBT spells."""
    holders: list[list[Tree]] = [[]]
    for bracket, label in zip(tokens[::2], tokens[1::2], strict=True):
        if bracket == "(":
            holders.append([])
        else:
            children = holders.pop()
            holders[-1].append((label, children))
    return holders[0][0]


@headroom()
def compact_tokens(tokens: Sequence[str]) -> list[str]:
    """The compact spelling of a full SBT, from which that could be made again."""
    label, children = root = read_tree(tokens)
    written: list[str] = []
    _write_children(label, children if label == "Module" else [root], written)
    return written


def _write(node: Tree, written: list[str]) -> None:
    label, children = node
    label = label.removeprefix("Binary:")
    written.append(label)
    if children and children[0][0].startswith(":"):  # a type, which is not counted
        written.append(children[0][0])
        children = children[1:]
    arity = usual_arity(label)
    if arity not in (len(children), OPEN):
        written.append("(")
    if children:
        _write_children(label.partition(":")[0], children, written)
    if arity != len(children):
        written.append(")")


def _write_children(parent: str, children: list[Tree], written: list[str]) -> None:
    # Where a loop's test or a sequence's value can stand, an expression is taken for that.
    ambiguous = {"Loop": 0, "Sequence": len(children) - 1}.get(parent)
    for position, child in enumerate(children):
        label, below = child
        if parent == "Chain" and position % 2:
            written.append(label)
        elif label == "ExprStmt" and position != ambiguous and _is_action(below):
            _write(below[0], written)
        elif below and parent in _SECTIONED and usual_arity(label) == SECTION:
            if position or parent == "Loop":
                written.append(label)
            _write_children(label, below, written)
        else:
            _write(child, written)


def _is_action(expression: list[Tree]) -> bool:
    """Whether it reads as a statement unwrapped, where a lone name would read as a parameter."""
    return bool(expression and expression[0][1]) and expression[0][0] not in STATEMENTS
