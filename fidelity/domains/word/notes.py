"""Footnotes, endnotes and comments. Each is read where the text refers to it, so that it is located there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from fidelity.domains.word.styles import is_set
from fidelity.syntax.office import Element, attribute, children, text_of
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.lines import held
from fidelity.tree import Group, Kind, Node, Source, Value

#: Reads the blocks in an element of a part.
Read = Callable[[str, Element], list[Node]]

_RESOLVED = Value(kinds.RESOLVED, "resolved")


def _by_id(source: Source, kind: Kind, elements: Iterable[Element]) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for each in elements:
        if found.setdefault(attribute(each, "id"), each) is not each:
            words = text_of(each).strip()
            message = f"the {kind.name} “{words[:40]}” has the id of another"
            source.problem(f"repeated-{kind.name}", message, Value(kind, words))
    return found


class Notes:
    """The footnotes, or the endnotes."""

    def __init__(self, source: Source, kind: Kind, part: str, root: Element | None, read: Read) -> None:
        self._source = source
        self._kind = kind
        self._part = part
        self._read = read
        # The others are the rules above the notes.
        written = (each for each in children(root, kind.name) if attribute(each, "type", "normal") == "normal")
        self._elements = _by_id(source, kind, written)
        self._numbers: dict[str, int] = {}

    def refer(self, identifier: str) -> Node | None:
        name = self._kind.name
        if identifier in self._numbers:
            return Value(kinds.REPEATED_NOTE, f"{name} {self._numbers[identifier]}")
        number = self._numbers[identifier] = len(self._numbers) + 1
        if identifier not in self._elements:
            self._source.problem(f"undefined-{name}", f"{name} {number} has a mark, but no text")
            return None
        return self._note(identifier).changed(title=f"{name} {number}")

    def unused(self) -> Iterator[Node]:
        for identifier in self._elements:
            if identifier not in self._numbers:
                yield Group(kinds.UNUSED, [self._note(identifier)], title="unused")

    def _note(self, identifier: str) -> Node:
        return Group(self._kind, held(self._read(self._part, self._elements[identifier])))


class Comments:
    """`threads` says which comments are replies, and which are resolved. `marked` are those that the text refers to."""

    def __init__(
        self, source: Source, part: str, root: Element | None, threads: Element | None, marked: set[str], read: Read
    ) -> None:
        self._source = source
        self._part = part
        self._read = read
        self._elements = _by_id(source, kinds.COMMENT, children(root, "comment"))
        self._done: set[str] = set()
        self._resolved: set[str] = set()
        self._replies: dict[str, list[str]] = {}
        owners = {
            value: identifier
            for identifier, element in self._elements.items()
            for paragraph in element.iter("{*}p")
            for name, value in paragraph.items()
            if name.endswith("}paraId")
        }
        parents = {}
        for entry in children(threads, "commentEx"):
            if own := owners.get(attribute(entry, "paraId")):
                if is_set(entry, "done"):
                    self._resolved.add(own)
                if (parent := owners.get(attribute(entry, "paraIdParent"))) and marked >= {own, parent}:
                    parents[own] = parent
        for identifier in self._elements:
            if identifier in parents and parents[identifier] not in parents:
                self._replies.setdefault(parents[identifier], []).append(identifier)
                self._done.add(identifier)

    def refer(self, identifier: str) -> Node | None:
        """The comment with its replies, the first time that it is asked for."""
        if identifier in self._done:
            return None
        self._done.add(identifier)
        if identifier not in self._elements:
            self._source.problem("undefined-comment", "a comment has a mark, but no text")
            return None
        rest = [self._comment(kinds.REPLY, reply, []) for reply in self._replies.get(identifier, ())]
        return self._comment(kinds.COMMENT, identifier, rest + [_RESOLVED] * (identifier in self._resolved))

    def unused(self) -> Iterator[Node]:
        for identifier in self._elements:
            if comment := self.refer(identifier):
                yield Group(kinds.UNUSED, [comment], title="unused")

    def _comment(self, kind: Kind, identifier: str, rest: list[Node]) -> Node:
        element = self._elements[identifier]
        author = attribute(element, "author").strip()
        fields = [Value(kinds.AUTHOR, author)] if author else []
        title = f"{kind.name} by {author}" if author else kind.name
        return Group(kind, [*fields, *held(self._read(self._part, element)), *rest], title=title)
