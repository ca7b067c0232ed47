"""The meta-model as an Ecore package."""

import inspect
from io import BytesIO
from typing import Any

from pyecore import ecore
from pyecore.resources import URI
from pyecore.resources.xmi import XMIResource

from cognir.backends.emf import ENUMS, NAMESPACE, PREFIX, own_features, superclass
from cognir.metamodel.schema import ABSTRACT, CLASSES, Feature
from cognir.metamodel.source import Span

_GENMODEL = "http://www.eclipse.org/emf/2002/GenModel"
_ABOUT = (
    "cognir's IR. A span is a start and an end offset into the source files, laid end to end from"
    " each one's base. In any text, _xHHHH_ stands for the character with that code, and the codes"
    " DC80 to DCFF for bytes that are not UTF-8."
)


def ecore_package() -> Any:
    """A new pyecore `EPackage`."""
    package = _documented(ecore.EPackage(PREFIX, nsURI=NAMESPACE, nsPrefix=PREFIX), _ABOUT)
    classifiers = {cls: ecore.EClass(cls.__name__, abstract=cls in ABSTRACT) for cls in CLASSES}
    classifiers |= {e: ecore.EEnum(e.__name__, literals=[m.value for m in e]) for e in ENUMS}
    for cls, classifier in classifiers.items():
        package.eClassifiers.append(_documented(classifier, inspect.getdoc(cls) or ""))
    for cls in CLASSES:
        if base := superclass(cls):
            classifiers[cls].eSuperTypes.append(classifiers[base])
        for feature in own_features(cls):
            classifiers[cls].eStructuralFeatures.append(_feature(feature, classifiers))
    return package


def to_ecore() -> str:
    """The text of an `.ecore` file."""
    resource, output = XMIResource(URI("cognir.ecore")), _Buffer("cognir.ecore")
    resource.append(ecore_package())
    resource.save(output=output)
    return output.data.getvalue().decode()


class _Buffer(URI):  # type: ignore[misc]
    """Somewhere for pyecore to save to that is not a file."""

    def create_outstream(self) -> BytesIO:
        self.data = BytesIO()
        return self.data


def _feature(feature: Feature, classifiers: dict[type, Any]) -> Any:
    bounds = {"lower": int(not feature.optional and not feature.collection)}
    if feature.target == Span:
        bounds = {"lower": 2, "upper": 2, "unique": False}
    elif feature.collection:
        bounds |= {"upper": -1, "unique": feature.is_containment}
    if feature.is_link or feature.is_containment:
        target = classifiers[feature.target]
        return ecore.EReference(feature.name, target, containment=feature.is_containment, **bounds)
    # A literal number is text, because it may be infinite, and EBigDecimal may not.
    whole = ecore.ELongObject if feature.optional else ecore.ELong
    plain = {int: whole, Span: ecore.ELong, bool: ecore.EBoolean}.get(feature.target, ecore.EString)
    return ecore.EAttribute(feature.name, classifiers.get(feature.target, plain), **bounds)


def _documented(element: Any, text: str) -> Any:
    annotation = ecore.EAnnotation(source=_GENMODEL)
    annotation.details["documentation"] = text
    element.eAnnotations.append(annotation)
    return element
