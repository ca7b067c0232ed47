"""What a worker keeps of a program: its fragments, and the evidence about each."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cognir.clones.fragments import Extent, Fragment, Outline, dissect
from cognir.metamodel.unit import CompilationUnit

if TYPE_CHECKING:
    from cognir.clones.evidence import Describer, Description

# A whole program is worth comparing at a size at which a paragraph is not.
_SHORTEST_PROGRAM = 3


@dataclass(slots=True)
class Survey:
    """The program's own outline comes first, and only its fragments are described."""

    outlines: list[Outline]
    descriptions: "dict[Fragment, Description]" = field(default_factory=dict)


@dataclass(slots=True, frozen=True)
class Surveyor:
    """Routines from copybooks and headers are kept if those files are under the `folders`."""

    describer: "Describer | None"
    min_statements: int
    folders: tuple[Path, ...] = ()

    @property
    def effort(self) -> int:
        return self.describer.effort if self.describer else 1

    def survey(self, unit: CompilationUnit) -> Survey:
        dissection = dissect(unit)
        own, *included = dissection.outlines
        survey = Survey([own, *filter(self._is_wanted, included)])
        if self.describer and own.fragments:
            whole = own.fragments[0]
            is_runnable = unit.ast.entry and whole.extent is Extent.PROGRAM
            if is_runnable and whole.statements >= _SHORTEST_PROGRAM:
                survey.descriptions[whole] = self.describer.program(unit)
            parts = [
                fragment
                for fragment in own.fragments
                if fragment in dissection.routines and fragment.statements >= self.min_statements
                if fragment not in survey.descriptions
            ]
            nodes = [dissection.routines[part] for part in parts]
            survey.descriptions |= zip(parts, self.describer.parts(unit, nodes), strict=True)
        return survey

    def _is_wanted(self, outline: Outline) -> bool:
        is_inside = any(map(Path(outline.identity).is_relative_to, self.folders))
        return is_inside and os.path.isfile(outline.identity)
