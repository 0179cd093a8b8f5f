"""A paragraph's text and its marks, while they are being written."""

from collections.abc import Iterable, Sequence

from fidelity.tree import Mark, Node


class Line:
    def __init__(self) -> None:
        self.length = 0
        self.marks: list[Mark] = []
        self._pieces: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def write(self, text: str, styles: Sequence[Node] = ()) -> None:
        start = self.length
        if text:
            self._pieces.append(text)
            self.length += len(text)
        if styles and text.strip():
            self.marks += [Mark(start, self.length, style) for style in styles]

    def put(self, node: Node) -> None:
        self.mark(self.length, node)

    def mark(self, start: int, node: Node) -> None:
        """Lay a node over what was written since an offset."""
        self.marks.append(Mark(start, self.length, node))

    def extend(self, text: str, marks: Iterable[Mark]) -> None:
        self.marks += [Mark(self.length + start, self.length + end, node) for start, end, node in marks]
        self.write(text)
