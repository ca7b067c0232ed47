"""One offline page that links a program's source, IR, symbols, SBT and graphs."""

import base64
import hashlib
import json
from html import escape
from importlib.resources import files
from pathlib import PurePath
from string import Template

from cognir.analysis.facts import Analysis
from cognir.backends.explorer.contents import page_contents
from cognir.metamodel.diagnostics import printable

_SCRIPTS = ("model.js", "source.js", "tree.js", "panels.js", "graphs.js", "main.js")


def explorer_page(analysis: Analysis, sbt: list[str]) -> str:
    script = "".join(map(_asset, _SCRIPTS))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    contents = json.dumps(page_contents(analysis, sbt), separators=(",", ":"))
    return Template(_asset("page.html")).substitute(
        title=escape(printable(PurePath(analysis.unit.path).name)),
        style=_asset("page.css"),
        # Nothing in the program's text can then end the element that holds it.
        contents=contents.replace("<", "\\u003c"),
        script=script,
        digest=digest,
    )


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
