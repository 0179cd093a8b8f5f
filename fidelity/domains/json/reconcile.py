"""What can be settled only with both documents in hand: comments, types that one format lacks, and anchors."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial

from fidelity.domains.json.comments import identities
from fidelity.options import Options
from fidelity.syntax.comments import reconcile_comments
from fidelity.syntax.data import ARRAY, DATE, FAMILY, FLOAT, NUMBER, STRING, canonical_moment
from fidelity.syntax.reconciling import by_name
from fidelity.syntax.yaml.anchors import ALIAS, Aliased, Anchor
from fidelity.tree import Group, Node, Side, Value, placed_children, rewrite, walk

_JSON = frozenset(("json", "jsonc", "jsonl"))


class Unaliased(Group):
    """The root of a document that cannot hold an alias, and so need not be searched for one."""

    __slots__ = ()


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new = _with_comments_reconciled(seed.root, candidate.root)
    if old.digest == new.digest:
        return old, new, ()
    formats = seed.formats, candidate.formats
    left_out: set[str] = set()
    if all("yaml" in side for side in formats):
        old, new = _with_changed_anchors_folded(old, new)
    elif any("yaml" in side for side in formats):
        old, new = (_with_string_keys(root, left_out) for root in (old, new))
        old, new = _as_stream(old, new), _as_stream(new, old)
    if candidate.formats <= _JSON and not seed.formats <= _JSON:
        old, new = _in_json_types(old, new, left_out)
    elif seed.formats <= _JSON and not candidate.formats <= _JSON:
        new, old = _in_json_types(new, old, left_out)
    return old, new, sorted(left_out)


def _with_comments_reconciled(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Comments lie in the root, or in its children where those are files."""
    comments = partial(reconcile_comments, identities=identities)
    if not any(node.kind.family == FAMILY for node in seed.children):
        seed, candidate = by_name(seed, candidate, lambda node: isinstance(node, Group), comments)
    return comments(seed, candidate)


def _with_string_keys(root: Node, left_out: set[str]) -> Node:
    """Only YAML has keys that are not strings."""

    def plain(node: Node) -> Node:
        if node.name is None or not isinstance(node.title, str) or not node.name.startswith(f"{node.title} ("):
            return node
        left_out.add("types of keys")
        return node.changed(name=node.title)

    return rewrite(root, plain)


def _as_stream(root: Node, other: Node) -> Node:
    """Only YAML has several documents in a file. Another format holds them as an array."""
    own, others = ([node for node in side.children if node.kind.family == FAMILY] for side in (root, other))
    if len(own) != 1 or own[0].kind is not ARRAY or len(others) < 2:
        return root
    return root.changed(children=[*placed_children(own[0]), *(node for node in root.children if node is not own[0])])


def _in_json_types(typed: Node, json: Node, left_out: set[str]) -> tuple[Node, Node]:
    """JSON has one type of number, and writes a date as a string."""
    dates = set()

    def as_number(node: Node) -> Node:
        if node.kind.name == DATE.name:
            dates.add(node.meaning)
        return node.changed(kind=NUMBER) if node.kind.name == FLOAT.name else node

    def as_date(node: Node) -> Node:
        if node.kind.name != STRING.name or (moment := canonical_moment(node.meaning)) not in dates:
            return node
        return Value(DATE, node.shown, node.start, node.end, node.name, moment, title=node.title)

    typed = rewrite(typed, as_number)
    if not dates:
        return typed, json
    left_out.add("dates against strings")
    return rewrite(typed, as_date), rewrite(json, as_date)


def _with_changed_anchors_folded(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Where both sides refer to an anchor whose value changed, compare the aliases as written.

    The change is then reported once, at the anchor.
    """
    old = _anchors(seed)
    new = _anchors(candidate) if old else {}
    changed = {place for place in old.keys() & new.keys() if old[place].digest != new[place].digest}
    if not changed:
        return seed, candidate

    def fold(node: Node) -> Node:
        if not isinstance(node, Group) or all(_anchor_in(child, changed) is None for child in node.children):
            return node
        children = []
        merges: dict[str, None] = {}
        for child in node.children:
            if (anchor := _anchor_in(child, changed)) is None:
                children.append(child)
            elif isinstance(child.kind, Aliased) and child.kind.merged:
                merges[f"*{anchor.name}"] = None
            else:
                children.append(Value(ALIAS, f"*{anchor.name}", child.start, child.end, child.name, title=child.title))
        if merges:
            children.append(Value(ALIAS, ", ".join(merges), name="<<"))
        return node.changed(children=children)

    folded = rewrite(seed, fold), rewrite(candidate, fold)
    # An anchor that stands only under an overridden key is in neither tree, and its change would go unreported.
    return (seed, candidate) if folded[0].digest == folded[1].digest else folded


def _anchors(root: Node) -> dict[Hashable, Anchor]:
    if isinstance(root, Unaliased):
        return {}
    kinds = dict.fromkeys(node.kind for node in walk(root))
    return {kind.anchor.place: kind.anchor for kind in kinds if isinstance(kind, Aliased) and kind.anchor}


def _anchor_in(node: Node, places: set[Hashable]) -> Anchor | None:
    anchor = node.kind.anchor if isinstance(node.kind, Aliased) else None
    return anchor if anchor and anchor.place in places else None
