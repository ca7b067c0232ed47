"""JSON, which also serves as a baseline."""

import json

from cognir.clones.findings import Findings


def render(findings: Findings) -> str:
    return json.dumps(findings.as_dict(), indent=1)
