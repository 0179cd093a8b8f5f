"""Ends and picks are a sequence. But where one side only skips numbers, those say which lines were lost."""

from __future__ import annotations

from fidelity.domains.weaving.vocabulary import SEQUENCE, STEP, UNUSED
from fidelity.tree import Node


def by_number_where_lines_are_lost(seed: Node, candidate: Node) -> tuple[Node, Node]:
    old, new = list(seed.children), list(candidate.children)
    places = {section.name: index for index, section in enumerate(new) if section.kind is SEQUENCE}
    for i, section in enumerate(old):
        j = places.get(section.name)
        if j is None or section.digest == new[j].digest or _gaps(section) == _gaps(new[j]):
            continue
        before, after = _listed(section), _listed(new[j])
        if before < after or after < before:
            old[i], new[j] = _by_number(section), _by_number(new[j])
    return seed.with_children(old), candidate.with_children(new)


def _is_gap(node: Node) -> bool:
    return node.kind is STEP and node.meaning.startswith(UNUSED)


def _gaps(section: Node) -> list[str]:
    return [node.meaning for node in section.children if _is_gap(node)]


def _listed(section: Node) -> set[object]:
    return {node.title for node in section.children if node.kind is STEP and not _is_gap(node)}


def _by_number(section: Node) -> Node:
    children = [node for node in section.children if not _is_gap(node)]
    for index, node in enumerate(children):
        if node.kind is STEP:
            children[index] = named = node.changed(name=str(node.title))
            named.weight = named.essential = node.weight
    return section.with_children(children)
