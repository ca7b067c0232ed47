"""Lets a notebook show a unit or a node as a picture.

The hook is set from here, because the meta-model may not import a back end.
"""

from cognir.metamodel.nodes import ASTNode
from cognir.metamodel.unit import CompilationUnit


def show_as_pictures() -> None:
    for cls in (CompilationUnit, ASTNode):
        cls._repr_svg_ = _as_svg  # type: ignore[union-attr]


def _as_svg(subject: CompilationUnit | ASTNode) -> str:
    from cognir.pictures import picture

    return picture(subject).render().decode()
