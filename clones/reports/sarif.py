"""SARIF 2.1.0, for code scanning services and editors."""

import json
import os
from hashlib import blake2b
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cognir
from cognir.clones.findings import Findings, Group, Member
from cognir.clones.likeness import Kind
from cognir.clones.reports.plain import headline, newest_first, title
from cognir.metamodel.diagnostics import printable

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_RULES = {
    Kind.EXACT: "The same statements are in more than one place.",
    Kind.RENAMED: "The same statements are in more than one place, under other names.",
    Kind.NEAR: "Statements have been copied and then edited.",
    Kind.SEMANTIC: "Code that is written differently seems to do the same.",
}


def render(findings: Findings) -> str:
    rules = [
        {"id": f"clone/{kind}", "shortDescription": {"text": text}} for kind, text in _RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "cognir", "version": cognir.__version__, "rules": rules}},
        "results": [_result(group) for group in findings.groups],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1)


def _result(group: Group) -> dict[str, Any]:
    first, *others = newest_first(group)
    links = ", ".join(f"[{_literal(title(m))}]({n})" for n, m in enumerate(others, 1))
    identity = " ".join(sorted(member.fingerprint for member in group.members))
    return {
        "ruleId": f"clone/{group.kind}",
        "ruleIndex": list(_RULES).index(group.kind),
        "level": "note" if group.kind is Kind.SEMANTIC else "warning",
        "message": {"text": f"{_literal(headline(group))}. Also in {links}."},
        "locations": [_location(first)],
        "relatedLocations": [{"id": n} | _location(m) for n, m in enumerate(others, 1)],
        "partialFingerprints": {
            "members/v1": blake2b(identity.encode(), digest_size=16).hexdigest()
        },
        "properties": {"score": group.score, "savedLines": group.saved_lines},
    }


def _location(member: Member) -> dict[str, Any]:
    path = Path(member.path)
    if path.is_absolute() and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {"startLine": member.start_line, "endLine": member.end_line}
    return {
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": region},
        "message": {"text": _literal(title(member))},
    }


def _literal(text: str) -> str:
    """In a message, square brackets make links and braces make placeholders."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return printable(text).translate(str.maketrans(escapes))
