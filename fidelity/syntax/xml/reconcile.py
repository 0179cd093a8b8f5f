"""What takes knowledge of both documents, for a domain whose trees come from one of the builders."""

from __future__ import annotations

from fidelity.options import Options
from fidelity.syntax.differing import differing
from fidelity.syntax.xml.inline import cut_alike
from fidelity.syntax.xml.namespaces import Declaring, with_declarations_compared
from fidelity.syntax.xml.preserving import with_one_rule_for_space
from fidelity.tree import Node, Side


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, tuple[()]]:
    """Report a changed namespace or `xml:space` once, and keep the words under changed inline markup."""
    old, new = seed.root, candidate.root
    parts = None
    for step in (with_declarations_compared, with_one_rule_for_space, cut_alike):
        parts = parts or differing(old, new)
        old, new = step(*parts)
        if old is not parts[0][0].node or new is not parts[1][0].node:
            parts = None
    return old, new, ()


def reconcile_prefixes(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, tuple[()]]:
    """For trees from a `TypedBuilder`: report an extension's changed namespace once, where the root declares it."""
    old, new = (
        {
            address
            for node in side.root.children
            if isinstance(node, Declaring)
            for address in node.scope.declared.values()
        }
        for side in (seed, candidate)
    )
    if old <= new or new <= old:
        return seed.root, candidate.root, ()
    first, second = with_declarations_compared(*differing(seed.root, candidate.root))
    return first, second, ()
