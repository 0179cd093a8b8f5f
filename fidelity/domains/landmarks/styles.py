"""Shared styles, and the links to them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

from fidelity.domains.landmarks.elements import CONTAINERS, FEATURES, GX
from fidelity.syntax.reconciling import paired
from fidelity.tree import RAW, Node, Source, Value, rewrite

# A map links to styles, so it can be recognised only after them.
_SORTS = ("Style", "StyleMap")
_MAY_HOLD_STYLES = frozenset((*CONTAINERS, *FEATURES, *_SORTS, "Pair", f"{{{GX}}}CascadingStyle"))


def check_styles(source: Source, file: Node) -> None:
    """A link within the file must lead to a style."""
    if "styleUrl" not in source.text:
        return
    known: set[str] = set()
    links: dict[str, tuple[int, int]] = {}
    stack = [(file, 0)]
    while stack:
        parent, shift = stack.pop()
        shift += parent.shift
        is_style = (parent.name or "").endswith(_SORTS)
        for node in parent.children:
            name = node.name or ""
            if name == "styleUrl" and node.meaning.startswith("#"):
                links.setdefault(node.meaning[1:], (node.start + shift, node.end + shift))
            elif is_style and name.endswith(("@id", "}id")):
                known.add(node.meaning)
            elif name in _MAY_HOLD_STYLES:
                stack.append((node, shift))
    for link, at in links.items():
        if link not in known and unquote(link) not in known:
            message = f"no style has the id {link[:60]}"
            source.problem("undefined-style", message, Value(RAW, message), at)


def with_styles_named_as(seed: Node, candidate: Node) -> Node:
    """A style's id is a label, so one that was renamed together with its links gets the seed's id back."""
    for sort in _SORTS:
        old, new = dict(_shared(seed, sort)), dict(_shared(candidate, sort))
        if old.keys() <= new.keys() or new.keys() <= old.keys():
            continue
        old_links, new_links = _links(seed), _links(candidate)
        # An id that is still in use, if only by a link to nothing, was not renamed throughout.
        taken = {link.rpartition("#")[2] for link in new_links}
        taken.update(label for each in _SORTS for label, _ in _shared(candidate, each))
        gone = [(label, _content(old[label])) for label in old if label not in taken and f"#{label}" in old_links]
        fresh = [(label, _content(new[label])) for label in new if label not in old and f"#{label}" in new_links]
        if names := dict(paired(fresh, gone)):
            candidate = rewrite(candidate, partial(_renamed, sort, names))
    return candidate


def _shared(parent: Node, sort: str) -> Iterator[tuple[str, Node]]:
    stack = [parent]
    while stack:
        for node in stack.pop().children:
            if node.name in CONTAINERS:
                stack.append(node)
            elif node.name == sort:
                yield from ((each.meaning, node) for each in node.children if each.name == "@id")


def _links(root: Node) -> set[str]:
    links, stack = set(), [root]
    while stack:
        node = stack.pop()
        if node.name == "styleUrl":
            links.add(node.meaning)
        elif node.name != "coordinates":
            stack += node.children
    return links


def _content(style: Node) -> int:
    return style.changed(key=None, children=[node for node in style.children if node.name != "@id"]).digest


def _renamed(sort: str, names: dict[str, str], node: Node) -> Node:
    if node.name == "styleUrl" and node.meaning.startswith("#") and node.meaning[1:] in names:
        return node.changed(meaning=f"#{names[node.meaning[1:]]}")
    if node.name == sort and node.key in names:
        label = names[node.key]
        children = [each.changed(meaning=label) if each.name == "@id" else each for each in node.children]
        return node.changed(key=label, children=children)
    return node
