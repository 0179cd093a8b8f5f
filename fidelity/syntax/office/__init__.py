"""Office Open XML: packages, and the elements of their parts."""

from fidelity.syntax.office.elements import (
    Element,
    attribute,
    child,
    children,
    drop_fallbacks,
    is_on,
    local,
    text_of,
    value_of,
    whole,
)
from fidelity.syntax.office.package import MISSING_PART, PART, PROPERTY, Package

__all__ = [
    "MISSING_PART",
    "PART",
    "PROPERTY",
    "Element",
    "Package",
    "attribute",
    "child",
    "children",
    "drop_fallbacks",
    "is_on",
    "local",
    "text_of",
    "value_of",
    "whole",
]
