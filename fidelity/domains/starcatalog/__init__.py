"""Astronomical catalogues in VOTable: tables with their fields, rows, parameters and descriptions.

The order of rows and fields, the spelling of numbers, and whether the rows are written as TABLEDATA,
BINARY or BINARY2 are not content. https://www.ivoa.net/documents/VOTable/
"""

from fidelity.domains.starcatalog.cells import reconcile
from fidelity.domains.starcatalog.parts import rejoined
from fidelity.domains.starcatalog.tables import read_votable
from fidelity.options import Options
from fidelity.syntax.reconciling import in_turn
from fidelity.syntax.xml.vocabulary import root_pattern
from fidelity.tree import Domain, Format, Node, Side


def _rejoin(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, tuple[()]]:
    return rejoined(seed.root, candidate.root), rejoined(candidate.root, seed.root), ()


DOMAIN = Domain(
    "starcatalog",
    [Format("votable", read_votable, (".vot", ".votable", ".xml"), pattern=root_pattern("VOTABLE"))],
    aliases=("votable",),
    summary="astronomical catalogues: VOTable",
    reconcile=in_turn(_rejoin, reconcile),
)
