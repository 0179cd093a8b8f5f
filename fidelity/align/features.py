"""How alike two nodes are, by the values and words in them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from fidelity.tree import Group, Node, Value
from fidelity.tree.words import words_of

#: Distinct items, in the order of the document. Nothing may depend on their hashes' order.
Features = Sequence[Hashable]

#: Two nodes with at least this likeness may be one that was edited.
ALIKE = 0.5
# How far below a wrapper its content may lie.
WRAPPER_DEPTH = 4
# This many characters are enough to recognise a text by.
_TELLING_TEXT = 50_000


def features_of(root: Node) -> Features:
    """The node's values and words. Its own name is left out, so that a renamed node is found."""
    if not isinstance(root, Group):
        return (root.meaning,) if isinstance(root, Value) else distinct(words_of(root.meaning[:_TELLING_TEXT]) or [""])
    found: list[Hashable] = []
    stack = [*reversed(root.children)]
    while stack:
        node = stack.pop()
        if isinstance(node, Value):
            if node.weight:
                found.append(node.digest)
        elif isinstance(node, Group):
            if node.children:
                stack.extend(reversed(node.children))
            else:
                found.append(node.digest)
        elif len(words := words_of(node.meaning[:_TELLING_TEXT])) > 1:
            found += words
        else:
            found.append(node.digest)
    return distinct(found or [root.kind.name])


def distinct(items: Sequence[Hashable]) -> Features:
    """Number the repeats of each item, so that sets of features compare as bags."""
    features = list(dict.fromkeys(items))
    if len(features) < len(items):
        for item, count in Counter(items).items():
            if count > 1:
                first = hash((item,))
                features += range(first, first + count - 1)
    return tuple(features)


def shared(seed: Features, candidate: Features) -> int:
    smaller, larger = (seed, candidate) if len(seed) <= len(candidate) else (candidate, seed)
    return len(set(smaller).intersection(larger))


def comparable(seed: Features, candidate: Features) -> bool:
    """Whether their sizes allow them to be alike, so that one huge node is not read for each small one."""
    return len(seed) <= 8 * len(candidate) and len(candidate) <= 8 * len(seed)


def likeness(seed: Features, candidate: Features) -> float:
    """From 0 for nothing in common to 1 for everything."""
    return 2 * shared(seed, candidate) / (len(seed) + len(candidate))


def containment(seed: Features, candidate: Features) -> float:
    """How much of the smaller lies in the larger."""
    return shared(seed, candidate) / min(len(seed), len(candidate))


def one_wraps_the_other(seed: Node, candidate: Node) -> bool:
    """Whether something inside one is more like the other than it is itself."""
    if (seed.name is not None or seed.key is not None) and (seed.name, seed.key) == (candidate.name, candidate.key):
        return False
    if len(seed.children) > 1 and _shape(seed) == _shape(candidate):
        return False
    return _wraps(candidate, seed) or _wraps(seed, candidate)


def _shape(node: Node) -> list[tuple[str, str | None]]:
    return [(each.kind.name, each.name) for each in (node, *node.children)]


def _wraps(wrapper: Node, content: Node) -> bool:
    inside = [node for node in _heavy_parts(wrapper, 0.6 * content.weight) if node.kind.family == content.kind.family]
    if not inside:
        return False
    if any(node.digest == content.digest for node in inside):
        return True
    features = features_of(content)
    children = {child.digest for child in content.children}

    def fit(node: Node, its_features: Features) -> tuple[float, int]:
        return likeness(features, its_features), sum(child.digest in children for child in node.children)

    own = fit(wrapper, features_of(wrapper))
    for node in inside:
        inner = features_of(node)
        if (found := fit(node, inner)) > own:
            # It may just be the counterpart of the content's own largest part.
            parts = _heavy_parts(content, 0.6 * node.weight)
            if found[1] or all(likeness(features_of(part), inner) <= found[0] for part in parts):
                return True
    return False


def _heavy_parts(root: Node, least: float) -> Iterator[Node]:
    level = [root]
    for _ in range(WRAPPER_DEPTH):
        level = [child for node in level if isinstance(node, Group) for child in node.children if child.weight >= least]
        if not level:
            return
        yield from level
