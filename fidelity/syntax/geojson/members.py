"""The members of GeoJSON's objects: those that have a meaning of their own, and the rest, which are data."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.syntax.coordinates import as_double
from fidelity.syntax.data import NUMBER, with_repeats_numbered
from fidelity.syntax.json.outline import Outline, Part
from fidelity.tree import Kind, Node, Point, Source

BOUNDS = Kind("bounds")

_LONGEST_NAME = 40


def type_of(outline: Outline, members: Sequence[Part]) -> str | None:
    for member in members:
        if member.name == "type":
            return outline.string(member)
    return None


def take(members: list[Part], name: str, opener: str = "") -> Part | None:
    """Remove the member of this name. For a container, one with a misspelt name will do."""
    for member in members:
        if member.name == name:
            if member.opener != opener:
                return None
            members.remove(member)
            return member
    if opener:
        for index, member in enumerate(members):
            if member.opener == opener and likest(member.name, (name,)):
                return members.pop(index)
    return None


def likest(word: str | None, choices: Sequence[str]) -> str | None:
    """The choice that it may be a misspelling of."""
    from rapidfuzz.distance import Levenshtein

    written = (word or "")[:_LONGEST_NAME].lower()
    best = min(choices, key=lambda choice: Levenshtein.distance(written, choice.lower()))
    return best if Levenshtein.distance(written, best.lower()) <= 2 else None


def with_others(
    source: Source, outline: Outline, known: list[Node], members: list[Part], holder: Part, depth: int
) -> list[Node]:
    """The nodes that are `known`, and those of the members that are left."""
    if not members:
        return known
    nodes = list(known)
    for member in members:
        bounds = member.name == "bbox" and member.opener == "[" and point_of(outline, BOUNDS, member, depth)
        nodes.append(bounds or outline.node(member, depth))
    return nodes if holder.mended else with_repeats_numbered(source, nodes, (holder.start, holder.end))


def point_of(outline: Outline, kind: Kind, array: Part, depth: int) -> Node | None:
    """Its items as doubles, or None if it has none or any is no number."""
    items = outline.parts(array)
    if not items or any(item.opener or item.mended for item in items):
        return None
    nodes = [outline.node(item, depth + 1) for item in items]
    if any(node.kind is not NUMBER for node in nodes):
        return None
    numbers = [as_double(node.meaning) for node in nodes]
    return Point(kind, f"[{', '.join(numbers)}]", array.start, array.end, array.name, " ".join(numbers))
