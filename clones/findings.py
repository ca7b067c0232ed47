"""What a search for clones reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from cognir.clones.fragments import Extent, Fragment
from cognir.clones.grouping import Family, Kin
from cognir.clones.likeness import Kind


@dataclass(slots=True, frozen=True)
class Member:
    """One fragment of a group. A run of `statements` has the name of the routine that holds it.

    `kind`, `score` and `reason` compare it with the earlier member at the position `like`. The
    first member has none of the four. It is `known` if the baseline has it.
    """

    path: str
    name: str
    start_line: int
    end_line: int
    extent: Extent
    language: str
    statements: int
    fingerprint: str
    like: int | None
    kind: Kind | None
    score: float | None
    reason: str | None
    fragment: Fragment = field(repr=False, compare=False)
    known: bool = False

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__ if name != "fragment"}


@dataclass(slots=True, frozen=True)
class Group:
    """`kind`, `score` and `reason` are those of the member that is least like the rest."""

    kind: Kind
    score: float
    reason: str
    saved_lines: int
    members: list[Member]

    def as_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in self.__slots__}
        return own | {"members": [member.as_dict() for member in self.members]}


@dataclass(slots=True, frozen=True)
class Findings:
    """`groups` are in order of the lines that merging would save. `known` others are in the
    baseline, and left out.
    """

    groups: list[Group]
    programs: int
    lines: int
    known: int = 0

    @property
    def saved_lines(self) -> int:
        return sum(group.saved_lines for group in self.groups)

    def as_dict(self) -> dict[str, Any]:
        totals = {
            name: getattr(self, name) for name in ("programs", "lines", "saved_lines", "known")
        }
        return totals | {"groups": [group.as_dict() for group in self.groups]}


def groups_of(families: Sequence[Family]) -> list[Group]:
    groups = []
    for family in families:
        weakest, members = family.weakest, [_member(kin) for kin in family.members]
        score = round(weakest.score, 3)
        groups.append(Group(weakest.kind, score, weakest.reason, family.saved_lines, members))
    return groups


def _member(kin: Kin) -> Member:
    fragment, like, likeness = kin
    return Member(
        fragment.outline.path,
        fragment.name,
        fragment.start_line,
        fragment.end_line,
        fragment.extent,
        fragment.outline.language,
        fragment.statements,
        fragment.fingerprint,
        like,
        likeness.kind if likeness else None,
        round(likeness.score, 3) if likeness else None,
        likeness.reason if likeness else None,
        fragment,
    )
