"""What the table of intrinsics says about each one."""

from collections.abc import Iterable
from dataclasses import dataclass

from cognir.metamodel.nodes import Access, Expression, Operand

_ACCESS = {"": Access.READ, "w": Access.WRITE, "rw": Access.UPDATE}


@dataclass(slots=True, frozen=True)
class Signature:
    """An intrinsic's roles, and the events that it can hand to a handler.

    `order` lists a function's roles by position, and its last repeats. An `open` intrinsic takes
    further roles, named as the source names them.
    """

    access: dict[str, Access]
    order: tuple[str, ...]
    events: frozenset[str]
    open: bool

    def operand(self, role: str, value: Expression) -> Operand:
        return Operand(value.span, role, self.access[role], value)

    def role_at(self, position: int) -> str:
        return self.order[min(position, len(self.order) - 1)]

    def positional(self, values: Iterable[Expression]) -> list[Operand]:
        return [self.operand(self.role_at(i), value) for i, value in enumerate(values)]


def declare(names: str, roles: str = "value", events: str = "") -> dict[str, Signature]:
    """One signature for all the names.

    A role ends in `:w` if it is written and `:rw` if it is also read, and `...` makes the
    signature open. An event that ends in `?` also has an opposite, with `not_` before it.
    """
    parts = [role.partition(":") for role in roles.split() if role != "..."]
    all_events = {event.rstrip("?") for event in events.split()}
    all_events |= {f"not_{event[:-1]}" for event in events.split() if event.endswith("?")}
    signature = Signature(
        access={role: _ACCESS[mode] for role, _, mode in parts},
        order=tuple(role for role, _, _ in parts),
        events=frozenset(all_events),
        open="..." in roles,
    )
    return dict.fromkeys(names.split(), signature)
