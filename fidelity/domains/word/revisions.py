"""Tracked changes. The text reads as if they were accepted, and marks say what they were."""

from __future__ import annotations

from fidelity.domains.word.styles import is_set
from fidelity.syntax.marked import Line
from fidelity.syntax.office import Element, attribute, child
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.lines import paragraph
from fidelity.tree import Group, Kind, Node, Value


def revision(kind: Kind, element: Element | None) -> tuple[Node, ...]:
    return () if element is None else (Value(kind, f"by {attribute(element, 'author')}"),)


class TrackedLine(Line):
    """A paragraph, with who inserted or deleted the runs that are now being read."""

    def __init__(self) -> None:
        super().__init__()
        self.insertion: tuple[Node, ...] = ()
        self.deleter: str | None = None
        #: The words and the author of a deletion that may yet go on.
        self._deleted: tuple[Line, str] | None = None

    def target(self) -> Line:
        """The line to write on. Deleted words have their own."""
        if self._deleted and self._deleted[1] != self.deleter:
            self.end_deletion()
        if self.deleter is None:
            return self
        self._deleted = self._deleted or (Line(), self.deleter)
        return self._deleted[0]

    def end_deletion(self) -> None:
        if self._deleted:
            (line, author), self._deleted = self._deleted, None
            self.put(Group(kinds.DELETION, [Value(kinds.AUTHOR, author), *paragraph(line.text, line.marks, "")]))

    def note_paragraph_mark(self, properties: Element | None) -> None:
        """Note a tracked or hidden paragraph mark, unless it only goes with the words before it."""
        present = {mark.node.kind for mark in self.marks}
        for name, kind in (("ins", kinds.INSERTION), ("del", kinds.DELETION)):
            change = child(properties, "rPr", name)
            # To accept a deleted mark joins the words that are left to the next paragraph.
            if change is not None and (name == "del" or kind not in present):
                self.put(Value(kinds.TRACKED_BREAK, f"{kind.name} by {attribute(change, 'author')}"))
        # That hides the paragraph's number too.
        if is_set(child(properties, "rPr", "vanish")) and kinds.HIDDEN not in present:
            self.put(Value(kinds.HIDDEN, "hidden paragraph mark"))
        for node in revision(kinds.TRACKED_FORMAT, child(properties, "pPrChange")):
            self.put(node)
