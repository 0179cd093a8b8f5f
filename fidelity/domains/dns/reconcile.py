"""What takes both zones to settle: an origin that only one states, and a `$GENERATE` against its records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from fidelity.domains.dns import kinds
from fidelity.domains.dns.generate import written_out
from fidelity.domains.dns.spelling import UNKNOWN_ORIGIN, under
from fidelity.options import Options
from fidelity.syntax.reconciling import by_name
from fidelity.tree import FILE, NOWHERE, Inherited, Node, Side, Value, rewrite


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    left_out: set[str] = set()
    old, new = _in_common_terms(seed.root, candidate.root, left_out)
    return old, new, sorted(left_out)


def _in_common_terms(seed: Node, candidate: Node, left_out: set[str]) -> tuple[Node, Node]:
    if seed.digest == candidate.digest:
        return seed, candidate
    seed, candidate = _with_one_origin(seed, candidate, left_out)
    old = seed.with_children(list(written_out(seed.children, candidate.children)))
    new = candidate.with_children(list(written_out(candidate.children, seed.children)))
    return by_name(old, new, _is_zone, partial(_in_common_terms, left_out=left_out))


def _is_zone(node: Node) -> bool:
    return node.kind is kinds.ZONE or node.kind.name == FILE


def _with_one_origin(seed: Node, candidate: Node, left_out: set[str]) -> tuple[Node, Node]:
    """Read a zone that does not say its name under the name that the other gives it."""
    if not _is_nameless(seed) and not _is_nameless(candidate):
        return seed, candidate
    old, new = _apex(seed), _apex(candidate)
    # A part of a zone, in a file of its own, goes by the SOA in another.
    seed, candidate = (_named(root, apex.meaning) if apex else root for root, apex in ((seed, old), (candidate, new)))
    if _has_no_origin(candidate) and not _is_nameless(seed) and (stated := old or _first_origin(seed)):
        return seed.changed(children=[stated, *seed.children]), _named(candidate, stated.meaning)
    if _is_nameless(seed) and new and _may_be_called(seed, new.meaning):
        left_out.add("origin")
        return _named(seed, new.meaning), candidate
    return seed, candidate


def _owners(root: Node) -> Iterator[Node]:
    return (node.children[0] for node in root.children if node.kind in (kinds.RECORD, kinds.GENERATE))


def _is_nameless(root: Node) -> bool:
    return any(owner.meaning[-1] == UNKNOWN_ORIGIN for owner in _owners(root))


def _has_no_origin(root: Node) -> bool:
    """An `$ORIGIN` that only lost its dot leaves a zone nameless too, and is reported as the change that it is."""
    nameless = (owner for owner in _owners(root) if owner.meaning[-1] == UNKNOWN_ORIGIN)
    return any(isinstance(owner, Inherited) and owner.origin[0] == NOWHERE for owner in nameless)


def _may_be_called(root: Node, zone: str) -> bool:
    """The root is no guess at a zone's name: `$ORIGIN .` above relative names cuts them all short."""
    names = (owner.meaning for owner in _owners(root))
    return zone != "." and all(name[-1] == UNKNOWN_ORIGIN or f".{name}".endswith(f".{zone}") for name in names)


def _apex(root: Node) -> Node | None:
    """The owner of the SOA, if it is absolute, as a node that stands where that name is written."""
    for record in root.children:
        if record.kind is kinds.RECORD and record.children[3].meaning == "SOA":
            owner = record.children[0]
            return _origin(record, owner.meaning) if owner.meaning.endswith(".") else None
    return None


def _first_origin(root: Node) -> Node | None:
    for record in root.children:
        if record.kind is kinds.RECORD and isinstance(owner := record.children[0], Inherited):
            relative = owner.written not in ("", "@")
            return _origin(record, (owner.meaning[len(owner.written) + 1 :] or ".") if relative else owner.meaning)
    return None


def _origin(record: Node, name: str) -> Node:
    owner = record.children[0]
    start, end = owner.origin if isinstance(owner, Inherited) else (owner.start, owner.end)
    shift = record.shift + owner.shift
    return Value(kinds.ORIGIN, name, start + shift, end + shift)


def _named(root: Node, origin: str) -> Node:
    def complete(node: Node) -> Node:
        if node.kind in (kinds.OWNER, kinds.HOST) and node.meaning[-1] == UNKNOWN_ORIGIN:
            return node.changed(meaning=under(node.meaning.removesuffix(f".{UNKNOWN_ORIGIN}"), origin))
        return node

    return rewrite(root, complete) if _is_nameless(root) else root
