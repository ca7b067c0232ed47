"""Whether two IRs say the same, though their objects differ."""

from typing import Any

from cognir.metamodel.schema import features, values_of
from cognir.metamodel.types import RecordType, Type


def equal(first: Any, second: Any, *, ignore: frozenset[str] = frozenset()) -> bool:
    """Compares two elements of the meta-model in all features but those named in `ignore`."""
    partner_of_first: dict[int, int] = {}
    partner_of_second: dict[int, int] = {}
    compared: set[tuple[int, int]] = set()
    pending = [(first, second)]
    while pending:
        a, b = pending.pop()
        if (id(a), id(b)) in compared:
            continue
        compared.add((id(a), id(b)))
        if type(a) is not type(b):
            return False
        # What has identity must pair off one to one; equal types need not be shared alike.
        if (not isinstance(a, Type) or isinstance(a, RecordType)) and (
            partner_of_first.setdefault(id(a), id(b)) != id(b)
            or partner_of_second.setdefault(id(b), id(a)) != id(a)
        ):
            return False
        for feature in features(type(a)):
            if feature.name in ignore:
                continue
            ours, theirs = values_of(a, feature), values_of(b, feature)
            if len(ours) != len(theirs):
                return False
            if feature.is_link or feature.is_containment:
                pending += zip(ours, theirs, strict=True)
            elif ours != theirs and str(ours) != str(theirs):  # NaN differs from itself
                return False
    return True
