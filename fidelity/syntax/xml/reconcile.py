"""What takes knowledge of both documents, for a domain whose trees come from the `Builder`."""

from __future__ import annotations

from fidelity.options import Options
from fidelity.syntax.xml.differing import differing
from fidelity.syntax.xml.inline import cut_alike
from fidelity.syntax.xml.namespaces import with_declarations_compared
from fidelity.tree import Node, Side


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, tuple[()]]:
    """Report a changed namespace once, and keep the words under changed inline markup."""
    parts = differing(seed.root, candidate.root)
    old, new = with_declarations_compared(*parts)
    if old is not seed.root:
        del parts
        parts = differing(old, new)
    return (*cut_alike(*parts), ())
