"""Text for a terminal."""

from cognir.clones.findings import Findings, Group, Member
from cognir.clones.fragments import Extent
from cognir.metamodel.diagnostics import printable


def render(findings: Findings) -> str:
    lines = []
    for number, group in enumerate(findings.groups, 1):
        lines.append(f"{number}. {headline(group)}")
        for member in group.members:
            place = f"{member.path}:{member.start_line}-{member.end_line}"
            kind = f"  [{member.kind} {member.score:.2f}]" if member.kind else ""
            lines.append(f"   {place}  {title(member)}{kind * (len(group.members) > 2)}")
        lines.append("")
    return "\n".join(map(printable, [*lines, summary(findings)]))


def headline(group: Group) -> str:
    saves = _counted(group.saved_lines, "line")
    return f"{group.kind} {group.score:.2f}, saves {saves}: {group.reason}"


def title(member: Member) -> str:
    return f"{member.extent} {'in ' * (member.extent is Extent.STATEMENTS)}{member.name}"


def summary(findings: Findings) -> str:
    groups = _counted(len(findings.groups), "new group" if findings.known else "group")
    saves = f"; merging would save {findings.saved_lines:,} of {_counted(findings.lines, 'line')}"
    known = f"; {findings.known:,} more in the baseline" * bool(findings.known)
    programs = _counted(findings.programs, "program")
    return f"{groups} in {programs}{saves * bool(findings.groups)}{known}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
