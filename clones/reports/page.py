"""One offline page: the groups, their code side by side, and a map of the files."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

from cognir.clones.alignment import Alignment
from cognir.clones.findings import Findings, Group, Member
from cognir.clones.fragments import Outline
from cognir.clones.reports.plain import summary, title
from cognir.clones.statements import Step
from cognir.metamodel.diagnostics import printable

_SCRIPTS = ("contents.js", "code.js", "map.js", "groups.js")


def render(findings: Findings) -> str:
    script = "".join(map(_asset, _SCRIPTS))
    contents = json.dumps(_Contents().of(findings), separators=(",", ":"))
    return Template(_asset("page.html").rstrip()).substitute(
        summary=summary(findings),
        style=_asset("page.css"),
        # Nothing in the programs' text can then end the element that holds it.
        contents=contents.replace("<", "\\u003c"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("cognir.clones.reports").joinpath(name).read_text(encoding="utf-8")


class _Contents:
    """The page holds only the lines that are in some clone, each once."""

    def __init__(self) -> None:
        self.numbers: dict[Outline, int] = {}
        self.sources: list[list[str]] = []
        self.files: list[dict[str, Any]] = []

    def of(self, findings: Findings) -> dict[str, Any]:
        return {"groups": [self._group(group) for group in findings.groups], "files": self.files}

    def _group(self, group: Group) -> dict[str, Any]:
        members = [self._member(member, group) for member in group.members]
        return {"kind": group.kind, "saves": group.saved_lines, "members": members}

    def _member(self, member: Member, group: Group) -> dict[str, Any]:
        shown: dict[str, Any] = {
            "file": self._file(member),
            "title": printable(title(member)),
            "start": member.start_line,
            "end": member.end_line,
        }
        if member.like is not None:
            left, right = group.members[member.like].fragment, member.fragment
            alignment = Alignment(left.steps, right.steps)
            rows = [
                (
                    None if i is None else _place(left.outline, alignment.left[i]),
                    None if j is None else _place(right.outline, alignment.right[j]),
                    relation,
                )
                for i, j, relation in alignment.rows()
            ]
            shown |= {"like": member.like, "kind": member.kind, "score": member.score}
            shown |= {"reason": printable(member.reason or ""), "rows": rows}
        return shown

    def _file(self, member: Member) -> int:
        outline = member.fragment.outline
        number = self.numbers.setdefault(outline, len(self.files))
        if number == len(self.files):
            self.sources.append(outline.text.split("\n"))
            self.files.append({"path": printable(outline.path), "lines": {}})
        for line in range(member.start_line, member.end_line + 1):
            pieces = self.sources[number][line - 1].rstrip().split("\t")
            self.files[number]["lines"][line] = "\t".join(map(printable, pieces))
        return number


def _place(outline: Outline, step: Step) -> tuple[int, int, int, int] | None:
    """Lines from 1, and columns from 0."""
    if step.is_else:
        return None
    start, end = (at - outline.text.rfind("\n", 0, at) - 1 for at in (step.start, step.end))
    return step.line, start, step.end_line, end
