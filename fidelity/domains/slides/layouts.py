"""Which of the templates' words and pictures each slide shows."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from fidelity.domains.slides import kinds
from fidelity.tree import Node, Value, rewrite, walk

Shown = frozenset[tuple[int, str]]
_MOST_CHARACTERS = 80


class Layout(Value):
    """`shapes` has the digest and the first words of each shape that a slide takes from its layout and master."""

    __slots__ = ("shapes",)

    def __init__(self, shapes: Shown) -> None:
        super().__init__(kinds.LAYOUT, "shapes of its templates")
        self.shapes = shapes


def shown_by(shapes: Iterable[Node]) -> Shown:
    return frozenset((shape.digest, _wording(shape)) for shape in shapes)


def _wording(shape: Node) -> str:
    return next((node.shown for node in walk(shape) if not node.children), "")[:_MOST_CHARACTERS]


def with_layouts_compared(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Each slide keeps the shapes that both decks have on only some slides.

    A shape that one deck lacks, or has in another form, is reported once for the master and not for each slide.
    """
    ours, theirs = ({node.shapes for node in walk(root) if isinstance(node, Layout)} for root in (seed, candidate))
    telling: Shown = frozenset().union(*ours) & frozenset().union(*theirs)
    telling -= telling.intersection(*ours, *theirs)

    @cache
    def compared(shapes: Shown) -> tuple[str, str]:
        kept = sorted(shapes & telling, key=lambda shape: shape[::-1])
        return ", ".join(words for _, words in kept), " ".join(str(digest) for digest, _ in kept)

    def narrowed(node: Node) -> Node | None:
        if not isinstance(node, Layout):
            return node
        shown, meaning = compared(node.shapes)
        return Value(kinds.LAYOUT, shown, meaning=meaning) if meaning else None

    return rewrite(seed, narrowed), rewrite(candidate, narrowed)
