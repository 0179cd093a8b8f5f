"""Graphviz's DOT language: https://graphviz.org/doc/info/lang.html

Content: graphs, their nodes, edges and subgraphs, the attributes that each of those ends up with, and comments.
Ignored: how that is written down. That is quoting, the order of edges where no default lies between, chains
of edges, braces that only group, and declarations that leave the nodes in the order that a layout takes them in.
"""

from __future__ import annotations

from fidelity.domains.graphviz.reader import read_dot
from fidelity.domains.graphviz.reconcile import reconcile
from fidelity.syntax.reconciling import in_turn
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import Domain, Format

_PATTERN = (
    r"\A(?:\s++|(?://|#).*+|/\*(?:[^*]++|\*(?!/))*+\*/)*+"
    r'(?i:(?:strict\s++)?(?:di)?graph)\b\s*+(?:[\w.]++|"[^"\n]*+")?\s*+\{'
)

DOMAIN = Domain(
    "graphviz",
    [Format("dot", read_dot, (".dot", ".gv"), pattern=_PATTERN)],
    aliases=("dot", "gv"),
    summary="Graphviz graphs in the DOT language",
    reconcile=in_turn(reconcile, reconcile_remarks),
)
