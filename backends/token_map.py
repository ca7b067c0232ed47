"""The C-to-COBOL token map."""

from functools import cache
from pathlib import Path

from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.intrinsics import INTRINSICS


def read_token_map(path: Path) -> dict[str, str]:
    """Reads two tokens a line, with white space between. `#` starts a comment."""
    pairs = {}
    text = path.read_text("utf-8-sig", "surrogateescape")
    for number, line in enumerate(text.split("\n"), 1):
        tokens = [token.strip('"') for token in line.partition("#")[0].strip("\x1a").split()]
        if not tokens:
            continue
        if len(tokens) != 2 or not all(token.isprintable() for token in tokens):
            raise CognirError(
                f"{path}:{number}: a line of a token map is UTF-8 text that holds a name,"
                " white space, and the token that stands for it"
            )
        if tokens[0] not in INTRINSICS:
            raise CognirError(f"{path}:{number}: `{tokens[0]}` is not the name of an intrinsic")
        pairs[tokens[0]] = tokens[1]
    if not pairs:
        raise CognirError(f"{path}: the token map is empty; to have none, give --no-token-map")
    return pairs


@cache
def default_token_map() -> dict[str, str]:
    return read_token_map(Path(__file__).with_suffix(".tsv"))
