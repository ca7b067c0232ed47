"""The meta-model as a class diagram."""

from decimal import Decimal

from cognir.backends.drawing.diagram import Box, Diagram, Row
from cognir.backends.emf import ENUMS, own_features, superclass
from cognir.metamodel import nodes, types
from cognir.metamodel.schema import ABSTRACT, CLASSES, Feature
from cognir.metamodel.source import Span
from cognir.metamodel.unit import CompilationUnit

_KINDS = ((nodes.Statement, "branch"), (nodes.ASTNode, "routine"), (types.Type, "data"))


def class_diagram() -> Diagram:
    diagram = Diagram("The cognir meta-model", "right")
    diagram.notes.append("◆ contains, → links to, ? optional, * many. Subclasses lie to the right.")
    boxes: dict[type, Box] = {}
    for cls in CLASSES:
        kind = next((kind for base, kind in _KINDS if issubclass(cls, base)), "statement")
        rows = [Row(feature.name, after=_target(feature)) for feature in own_features(cls)]
        boxes[cls] = diagram.add(Box(kind, cls.__name__, "abstract" * (cls in ABSTRACT), rows))
    for enum in ENUMS:
        rows = [Row(member.value) for member in enum]
        boxes[enum] = diagram.add(Box("literal", enum.__name__, "enum", rows))
    for cls in CLASSES:
        if base := superclass(cls):
            diagram.connect(boxes[base], boxes[cls], "inherits")
        for feature in own_features(cls):
            # An arrow for each field that holds nodes would bury the hierarchy.
            if feature.target in ENUMS:
                diagram.connect(boxes[cls], boxes[feature.target], "link")
            elif feature.is_containment and not issubclass(cls, nodes.ASTNode):
                is_root = cls is CompilationUnit and feature.target is nodes.Module
                head = boxes[nodes.ASTNode if is_root else feature.target]
                diagram.connect(boxes[cls], head, "contains", feature.name)
    return diagram


def _target(feature: Feature) -> str:
    name = {Span: "span", Decimal: "number"}.get(feature.target) or feature.target.__name__
    mark = "◆ " if feature.is_containment else "→ " if feature.is_link else ""
    return mark + name + ("*" if feature.collection else "?" * feature.optional)
