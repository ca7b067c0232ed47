"""The table of intrinsics: operations that have no operator."""

from cognir.metamodel.intrinsics.library import LIBRARY
from cognir.metamodel.intrinsics.signature import Signature
from cognir.metamodel.intrinsics.verbs import FUNCTIONS, VERBS

INTRINSICS: dict[str, Signature] = VERBS | FUNCTIONS | LIBRARY

__all__ = ["INTRINSICS", "Signature"]
