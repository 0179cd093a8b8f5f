"""The canonical tree, and all that a parser needs to build one."""

from fidelity.tree.document import Document, Problem
from fidelity.tree.domain import FILE, FILES, Domain, Format, Side
from fidelity.tree.kinds import Kind
from fidelity.tree.nodes import NOWHERE, Column, Extent, Group, Heading, Node, Table
from fidelity.tree.numbers import canonical_number
from fidelity.tree.rewrite import placed_children, rewrite, walk
from fidelity.tree.source import SYNTAX, Source, Span
from fidelity.tree.texts import RAW, Mark, Text, Verbatim
from fidelity.tree.values import Ambiguous, Formula, Inherited, Number, Point, Reference, Ring, Value

__all__ = [
    "FILE",
    "FILES",
    "NOWHERE",
    "RAW",
    "SYNTAX",
    "Ambiguous",
    "Column",
    "Document",
    "Domain",
    "Extent",
    "Format",
    "Formula",
    "Group",
    "Heading",
    "Inherited",
    "Kind",
    "Mark",
    "Node",
    "Number",
    "Point",
    "Problem",
    "Reference",
    "Ring",
    "Side",
    "Source",
    "Span",
    "Table",
    "Text",
    "Value",
    "Verbatim",
    "canonical_number",
    "placed_children",
    "rewrite",
    "walk",
]
