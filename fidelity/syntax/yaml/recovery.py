"""YAML with errors in it. libyaml stops at the first, so the text is cut by its indentation into parts that parse."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from itertools import pairwise

from fidelity.syntax.comments import COMMENT
from fidelity.syntax.data import ARRAY, FAMILY, HOPELESS, OBJECT, is_hopeless, make_comment, make_object
from fidelity.syntax.json import end_of_value, read_json
from fidelity.syntax.patterns import compiled
from fidelity.syntax.stretches import trimmed_end
from fidelity.syntax.yaml.anchors import Anchor, without_overridden
from fidelity.syntax.yaml.events import Builder, YamlSyntaxError
from fidelity.tree import RAW, SYNTAX, Group, Node

# Three dots with more data after them are an ellipsis, not the end of a document.
_DOCUMENT = compiled(r"^(?:(?:%.*+\n){0,20}+---(?=\s)|\.\.\.(?=\s++(?:---|%|\Z)))", re.MULTILINE)
_MARKER = compiled(r"(?:%.*\n)*+(?:---|\.\.\.)(?=\s)")
_JSON = compiled(r'\s*+(?:\[\s*+)*+[{\[]\s*+"')
_CONTENT = compiled(r"^([ \t]*+)[^\s#]", re.MULTILINE)
_COMMENT_LINE = compiled(r"^[ \t]*+(#(.*))", re.MULTILINE)
_ITEM = compiled(r"-(?=\s)[ \t]*+")
_KEY_ALONE = compiled(r"[^\n#]*?:(?:[ \t]++&([\w-]++))?+(?:[ \t]++#.*+)?+[ \t]*+(?=\n)")
# Each level of a broken document is tried once more, so the attempts are held to a multiple of its size.
_ATTEMPTS = 12
_LEAST_BUDGET = 200_000

Path = tuple[Hashable, ...]


def recover(builder: Builder, start: int, end: int, message: str) -> list[Node]:
    """The documents of a stretch that is not YAML as a whole."""
    text = builder.source.text[start:end].strip()
    if end_of_value(text) == len(text):  # JSON is YAML 1.2, though libyaml refuses its surrogate pairs
        return read_json(builder.source, start, end)
    return _Recovery(builder, end - start).documents(start, end, message)


class _Recovery:
    def __init__(self, builder: Builder, size: int) -> None:
        self._builder = builder
        self._source = builder.source
        self._text = builder.source.text
        self._budget = _ATTEMPTS * size + _LEAST_BUDGET
        self._message = ""
        self._found_error = False

    def documents(self, start: int, end: int, message: str) -> list[Node]:
        self._message = message
        self._builder.anchors = {}
        cuts = [start, *(match.start() for match in _DOCUMENT.finditer(self._text, start + 1, end)), end]
        documents: list[Node] = []
        for first, last in pairwise(cuts):
            if is_hopeless(self._source):
                return [*documents, self._raw(first, end, HOPELESS)]
            path = (len(documents),)
            if len(cuts) > 2 and (found := self._attempt(first, last, path, 0)) is not None:
                documents += found
                continue
            if marker := _MARKER.match(self._text, first, last):
                first = marker.end()
            if _JSON.match(self._text, first, last):
                problems = self._source.problem_count
                for node in read_json(self._source, first, last):
                    (self._builder.comments if node.kind is COMMENT else documents).append(node)
                self._found_error |= self._source.problem_count > problems
            else:
                documents += self._collection(self._entries(first, last, path, 0), None, path)
        if not self._found_error:
            self._error(message, at=(start, end))
        return documents

    def _error(self, message: str, node: Node | None = None, at: tuple[int, int] | None = None) -> None:
        self._found_error = True
        self._source.problem(SYNTAX, message, node, at)

    def _raw(self, start: int, end: int, message: str) -> Node:
        self._found_error = True
        return self._source.raw(start, end, message)

    def _attempt(self, start: int, end: int, path: Path, column: int) -> list[Node] | None:
        self._budget -= end - start
        if self._budget < 0:
            return None
        try:
            return self._builder.read(start, end, path, column)
        except YamlSyntaxError as error:
            self._message = str(error)
            return None

    def _split(self, start: int, end: int, column: int) -> Iterator[tuple[int, int, int]]:
        """The start, the end and the column of each entry. The first may begin within a line, at `column`."""
        text = self._text
        line_end = self._line_end(start, end)
        rest = text[start:line_end].lstrip()
        first, indent = (
            (line_end - len(rest), column + line_end - start - len(rest)) if rest[:1] not in "#" else (-1, 0)
        )
        takes_items = first >= 0 and self._takes_items(first, end)
        for line in _CONTENT.finditer(text, line_end, end):
            here, width = line.end(1), len(line[1].expandtabs())
            if first < 0:
                self._keep_comments(start, here)
            elif width > indent or (width == indent and self._continues(here, takes_items)):
                continue
            else:
                yield first, line.start(), indent
            if "\t" in line[1]:
                self._error("a tab in the indentation", at=line.span(1))
            first, indent, takes_items = here, width, self._takes_items(here, end)
        if first < 0:
            self._keep_comments(start, end)
        else:
            yield first, end, indent

    def _takes_items(self, start: int, end: int) -> bool:
        return not _ITEM.match(self._text, start, end) and bool(_KEY_ALONE.match(self._text, start, end))

    def _continues(self, start: int, takes_items: bool) -> bool:
        """Whether a line belongs to the entry above it, though it is indented no further."""
        return self._text.startswith(("]", "}", ": "), start) or (takes_items and bool(_ITEM.match(self._text, start)))

    def _line_end(self, start: int, end: int) -> int:
        found = self._text.find("\n", start, end)
        return end if found < 0 else found

    def _keep_comments(self, start: int, end: int) -> None:
        for match in _COMMENT_LINE.finditer(self._text[start:end]):
            self._builder.comments += make_comment(match[2], start + match.start(1), start + match.end())

    def _entries(self, start: int, end: int, path: Path, column: int, depth: int = 0) -> list[Node]:
        """The members, the items and the raw text of a stretch, in their order."""
        self._source.check_depth(depth)
        entries: list[Node] = []
        columns: set[int] = set()
        for first, last, indent in self._split(start, end, column):
            if is_hopeless(self._source):
                return [*entries, self._raw(first, end, HOPELESS)]
            found = self._entry(first, last, path, indent, depth)
            if found and found[0].kind is not RAW:
                if columns and indent not in columns:
                    self._error("indented unlike the entries before it", found[0])
                columns.add(indent)
            entries += found
        return entries

    def _entry(self, start: int, end: int, path: Path, column: int, depth: int) -> list[Node]:
        text = self._text
        item = _ITEM.match(text, start, end)
        comments = len(self._builder.comments)
        found = self._attempt(start, end, path, column)
        if found and isinstance(found[0], Group) and (item or found[0].kind is OBJECT) and text[start] != "{":
            return list(found[0].children)
        del self._builder.comments[comments:]
        if found is not None:
            self._message = "neither a key nor an item"
        if found is not None or self._budget < 0:
            return [self._raw(start, trimmed_end(text, start, end), self._message)]
        message = self._message
        if item:
            inner = self._entries(item.end(), end, (*path, 0), column + item.end() - start, depth + 1)
            return self._collection(inner, None, path)
        line_end = self._line_end(start, end)
        head = self._attempt(start, line_end, path, column) if text[line_end:end].strip() else None
        if not head or head[0].kind is not OBJECT or len(head[0].children) != 1:
            del self._builder.comments[comments:]
            return [self._raw(start, line_end, message), *self._entries(line_end, end, path, 0, depth + 1)]
        member = head[0].children[0]
        if key := _KEY_ALONE.match(text, start, end):
            inner = self._entries(line_end, end, (*path, member.name), 0, depth + 1)
            return self._collection(inner, member, path, key[1])
        # What is indented under a scalar has lost its key, or its own indentation.
        rest = self._entries(line_end, end, path, 0, depth + 1)
        if rest and rest[0].kind is not RAW:
            self._error(message, rest[0])
        return [member, *rest]

    def _collection(
        self, entries: list[Node], member: Node | None, path: Path, anchor: str | None = None
    ) -> list[Node]:
        """The entries as one mapping or sequence, in the place of `member` if that is given."""
        values = [entry for entry in entries if entry.kind.family == FAMILY]
        if not entries or (not values and member is None):
            return entries or ([member] if member else [])
        name = member.name if member else None
        start = member.start if member else min(entry.start for entry in entries)
        end = max(entry.end for entry in entries)
        named = sum(value.name is not None for value in values)
        if 0 < named < len(values):
            self._error("keys and items are mixed", at=(start, end))
        if 2 * named >= len(values):
            node = make_object(self._source, without_overridden(entries), start, end, name)
        else:
            node = Group(ARRAY, entries, start, end, name)
        node.title = member.title if member else None
        if anchor:
            # Its aliases may be expanded within it, so its size is not known: its weight stands in.
            size = int(node.weight * 256) + end - start
            self._builder.anchors[anchor] = Anchor(anchor, (*path, name), node.changed(name=None), size, 1)
        return [node]
