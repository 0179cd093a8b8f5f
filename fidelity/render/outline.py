"""A document's tree as indented text."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.align.places import SEPARATOR, Place
from fidelity.render.wording import printable
from fidelity.syntax.stretches import clipped
from fidelity.tree import NOWHERE, Document, Group, Heading, Inherited, Value

_LONGEST = 100


def to_outline(document: Document) -> Iterator[str]:
    """A line for each node: where it starts, its step in a path, and for a leaf what it holds."""
    for file in document._files:
        yield printable(f"{file.name} ({file.domain.name}, {file.format.name}; weight {file.root.weight:g})")
        stack = _below(Place(file.root.moved(file.base), document), 0)
        while stack:
            place, depth, label = stack.pop()
            line = document._span(*place.extent).line if place.node.start != NOWHERE else None
            yield f"{line or '':>5}  {'  ' * depth}{printable(_describe(place, label))}"
            if not isinstance(place.node, Value):
                stack += _below(place, depth + 1)
    for problem in document.problems:
        yield printable(f"problem  {problem.span}  {problem.message} [{problem.code}]")


def _below(parent: Place, depth: int) -> list[tuple[Place, int, str]]:
    """The children, last first, with those under a heading indented."""
    below = []
    sections: list[tuple[int, str]] = []
    for index, node in enumerate(parent.node.children):
        place = parent.child(index)
        if isinstance(node, Heading):
            sections = [section for section in sections if section[0] < node.level]
        label = place.label.removeprefix(sections[-1][1] + SEPARATOR) if sections else place.label
        below.append((place, depth + len(sections), label))
        if isinstance(node, Heading):
            sections.append((node.level, place.label))
    return below[::-1]


def _describe(place: Place, label: str) -> str:
    node = place.node
    label = label or node.kind.name
    tags = [] if label.startswith(node.kind.name) else [node.kind.name]
    if isinstance(node, Group):
        tags += ["ordered"] if node.kind.ordered and len(node.children) > 1 else []
    else:
        label += f": {clipped(node.shown, _LONGEST)}"
        tags += [] if node.kind.importance == "ordinary" else [node.kind.importance]
        tags += ["inherited"] if isinstance(node, Inherited) else []
        if isinstance(node, Value) and node.meaning != node.shown and not node.linked:
            tags.append(f"means {clipped(node.meaning, _LONGEST)}")
    return f"{label}  [{', '.join(tags)}]" if tags else label
