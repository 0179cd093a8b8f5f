"""Drawings in SVG: shapes in their stacking order, with their geometry, paint and text.

Whether a property stands in `style` or in an attribute, the spelling of colours and numbers, and
absolute against relative path commands are not content. https://www.w3.org/TR/SVG2/
"""

from fidelity.domains.vector.drawing import read_svg
from fidelity.syntax.xml.vocabulary import root_pattern
from fidelity.tree import Domain, Format

DOMAIN = Domain(
    "vector",
    [Format("svg", read_svg, (".svg", ".xml"), pattern=root_pattern("svg"))],
    aliases=("svg",),
    summary="drawings: SVG",
)
