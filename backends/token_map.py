"""The C-to-COBOL token map."""

from functools import cache
from pathlib import Path

from cognir.metamodel.diagnostics import CognirError


def read_token_map(path: Path) -> dict[str, str]:
    """Reads two tokens a line, with white space between. `#` starts a comment."""
    pairs = {}
    text = path.read_text("utf-8-sig", "surrogateescape")
    for number, line in enumerate(text.split("\n"), 1):
        tokens = line.partition("#")[0].strip("\x1a").split()
        if len(tokens) == 2 and all(token.isprintable() for token in tokens):
            pairs[tokens[0]] = tokens[1]
        elif tokens:
            raise CognirError(
                f"{path}:{number}:1: error: a line of a token map is UTF-8 text that holds a name,"
                " white space, and the token that stands for it"
            )
    return pairs


@cache
def default_token_map() -> dict[str, str]:
    return read_token_map(Path(__file__).with_suffix(".tsv"))
