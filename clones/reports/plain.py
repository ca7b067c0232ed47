"""Text for a terminal."""

from cognir.clones.findings import Findings, Group, Member
from cognir.clones.fragments import Extent
from cognir.metamodel.diagnostics import plural, printable


def render(findings: Findings) -> str:
    lines = []
    for number, group in enumerate(findings.groups, 1):
        lines.append(f"{number}. {headline(group)}")
        for member in newest_first(group):
            place = f"{member.path}:{member.start_line}-{member.end_line}"
            has_kind = member.kind and len(group.members) > 2
            kind = f"  [{member.kind} {member.score:.2f}]" if has_kind else ""
            lines.append(f"   {place}  {title(member)}{kind}{'  (known)' * member.known}")
        lines.append("")
    return "\n".join(map(printable, [*lines, summary(findings)]))


def newest_first(group: Group) -> list[Member]:
    return sorted(group.members, key=lambda member: (member.known, member.fragment.place))


def headline(group: Group) -> str:
    saves = plural(group.saved_lines, "line")
    return f"{group.kind} {group.score:.2f}, saves {saves}: {group.reason}"


def title(member: Member) -> str:
    return f"{member.extent} {'in ' * (member.extent is Extent.STATEMENTS)}{member.name}"


def summary(findings: Findings) -> str:
    groups = plural(len(findings.groups), "new group" if findings.known else "group")
    saves = f"; merging would save {findings.saved_lines:,} of {plural(findings.lines, 'line')}"
    known = f"; {findings.known:,} more in the baseline" * bool(findings.known)
    programs = plural(findings.programs, "program")
    return f"{groups} in {programs}{saves * bool(findings.groups)}{known}"
