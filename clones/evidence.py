"""The three kinds of evidence, and what each keeps of a program or of a part of one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cognir.backends.features import Features, structure_features
from cognir.clones.behaviour.fields import may_read
from cognir.clones.behaviour.parts import FOR_A_PROGRAM, FOR_A_ROUTINE, fingerprints
from cognir.clones.behaviour.profile import Profile, profile_of
from cognir.clones.behaviour.subject import Subject, can_run
from cognir.clones.fragments import Routine
from cognir.clones.kinds import KINDS, kinds_in
from cognir.metamodel import nodes
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.headroom import headroom
from cognir.metamodel.traversal import find, linked_symbols, walk
from cognir.metamodel.unit import CompilationUnit

if TYPE_CHECKING:
    from cognir.ml.models import Model, Vectors

RUNNING_EFFORT = 10

_HIGHEST_THRESHOLD = 0.999
_MOST_WAYS_IN = 8


@dataclass(slots=True, eq=False)
class Description:
    """Only what the chosen kinds need is filled in. The `vector` takes the input's place."""

    features: Features | None = None
    model_input: Any = None
    profile: Profile = field(default_factory=Profile)
    vector: "Vectors | None" = None


@dataclass(slots=True, frozen=True)
class Describer:
    """The part of the evidence that runs in workers."""

    kinds: frozenset[str]
    reader: Callable[[CompilationUnit], Any] | None
    probing: bool = True

    @property
    def effort(self) -> int:
        """About how many times as long as parsing it takes."""
        return RUNNING_EFFORT if "behaviour" in self.kinds else 2

    @headroom()
    def program(self, unit: CompilationUnit) -> Description:
        """A program that reads no input is run on values for its variables, as a part is."""
        description = self._static(unit)
        if "behaviour" in self.kinds and can_run(unit):
            if may_read(unit.ast) and (subject := Subject(unit)).shape.reads:
                description.profile = profile_of(subject, self.probing)
            else:
                found = fingerprints(unit, _ways_in(unit), FOR_A_PROGRAM)
                description.profile = Profile(sorted({hashed for each in found for hashed in each}))
        return description

    @headroom()
    def parts(self, unit: CompilationUnit, parts: Sequence[Routine]) -> list[Description]:
        descriptions = [self._static(_alone(unit, part)) for part in parts]
        if "behaviour" in self.kinds:
            found = fingerprints(unit, parts, FOR_A_ROUTINE)
            for description, fingerprint in zip(descriptions, found, strict=True):
                description.profile = Profile(fingerprint)
        return descriptions

    def _static(self, unit: CompilationUnit) -> Description:
        features = structure_features(unit) if "structure" in self.kinds else None
        if self.reader is structure_features and features:
            return Description(features, features)
        return Description(features, self.reader(unit) if self.reader else None)


def _ways_in(unit: CompilationUnit) -> list[Routine]:
    """The main program, or those of its paragraphs that nothing in it performs or goes to."""
    main = next(f for f in find(unit.ast, nodes.Function) if f.symbol is unit.ast.entry)
    jumps = (node for node in walk(main) if isinstance(node, nodes.Perform | nodes.Goto))
    used = {label for jump in jumps for label in linked_symbols(jump)}
    unused = [p for p in main.body if type(p) is nodes.Paragraph and p.symbol not in used]
    return [*unused[:_MOST_WAYS_IN]] or [main]


def _alone(unit: CompilationUnit, part: Routine) -> CompilationUnit:
    """The part as a unit's only function."""
    function = (
        part
        if type(part) is nodes.Function
        else nodes.Function(part.span, part.symbol, [], part.body)
    )
    return replace(unit, ast=nodes.Module(part.span, [function], [], None))


class Evidence:
    def __init__(
        self, kinds: Iterable[str] = KINDS, model: str | PathLike[str] | None = None
    ) -> None:
        self.kinds = kinds_in(kinds)
        if not self.kinds or not self.kinds <= set(KINDS):
            raise CognirError(f"the evidence is one or more of {', '.join(KINDS)}")
        if model and "learned" not in self.kinds:
            raise CognirError("a model is given, but `learned` is not among the evidence")
        self.model: Model | None = None
        if "learned" in self.kinds:
            from cognir.ml.models import DEFAULT_MODEL, load_model

            self.model = load_model(Path(model or DEFAULT_MODEL))
        self.describer = Describer(self.kinds, self.model.reader if self.model else None)

    def embed(self, descriptions: Iterable[Description]) -> None:
        """Gives a vector to each that has none."""
        if self.model and (lacking := [d for d in descriptions if d.vector is None]):
            vectors = self.model.embed([d.model_input for d in lacking])
            for description, vector in zip(lacking, vectors, strict=True):
                description.model_input, description.vector = None, vector

    def margin(self, cosines: Any) -> Any:
        """Cosines on a scale that suits any model: 0 at its threshold, and 1 for equal vectors."""
        threshold = min(self.model.threshold, _HIGHEST_THRESHOLD) if self.model else 0
        return (cosines - threshold) / (1 - threshold)
