"""From the events of libyaml to nodes."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import yaml
from yaml import (
    AliasEvent,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from fidelity.syntax.data import ARRAY, OBJECT, ONE_LINE_ARRAY, STRING, make_comment, make_object, unescaped
from fidelity.syntax.patterns import compiled
from fidelity.syntax.yaml.anchors import ALIAS, Anchor, merged_members, without_overridden
from fidelity.syntax.yaml.scalars import make_scalar, resolve, resolve_tagged, tagged
from fidelity.tree import NOWHERE, Group, Kind, Node, Source, Value

UNDEFINED_ALIAS = "undefined-alias"

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# What a node counts as when it is expanded: roughly its size in memory.
_NODE_BYTES = 128
_CACHED = 4096
_DEEPEST = 1000
_COMMENT = compiled(r"![^\s,]*+|#(.*)")
# The anchor, the tag and the block header of a scalar, among which comments may stand.
_BEFORE_SCALAR = compiled(r"(?:[&!]\S*+\s*+(?:#.*+\s*+)*+)*+(?:[|>].*)?")
_MERGE = "<< (merge)"


class YamlSyntaxError(Exception):
    """The text is not YAML."""


@dataclass(slots=True)
class _Open:
    """A collection that has not ended yet."""

    kind: Kind
    start: int
    children: list[Node]
    anchor: str | None = None
    size: int = 0
    shares_items: bool = False
    #: The name, the title and the start of the member whose value comes next.
    key: tuple[str, str | None, int] | None = None
    merges: bool = False
    height: int = 0


class Builder:
    """Reads stretches of one source. Anchors and comments carry over from one to the next."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.comments: list[Node] = []
        self.anchors: dict[str, Anchor] = {}
        self.has_merges = False
        self._version: tuple[int, int] | None = None
        self._leaves: dict[str, Node] = {}
        #: Keys that are strings wherever they stand, by their spelling.
        self._names: dict[str, str] = {}
        self._size = 0

    def read(self, start: int, end: int, path: tuple[Hashable, ...] = (), column: int = 0) -> list[Node]:
        """The documents in a stretch that begins at `column` of its line. If it is not YAML, nothing is noted.

        `path` says where a part of a document stands: the number of the document, then keys and indexes.
        """
        source = self.source
        self._text = " " * column + source.text[start:end]
        self._offset = start - column
        self._path = path
        self._outer_depth = len(path[1:])
        problems, comments = source.problem_count, len(self.comments)
        try:
            return self._parse()
        except YamlSyntaxError:
            source.forget_problems(problems)
            del self.comments[comments:]
            raise

    def _parse(self) -> list[Node]:
        try:
            return self._documents(iter(_LOADER(self._text).get_event, None))
        except yaml.YAMLError as error:
            if "nesting depth" in str(getattr(error, "problem", "")):  # libyaml looks ahead, and has its own limit
                self.source.check_depth(_DEEPEST)
            raise YamlSyntaxError(getattr(error, "problem", None) or getattr(error, "reason", "not YAML")) from None
        except UnicodeError:
            raise YamlSyntaxError("a bad escape") from None

    def _documents(self, events: Iterator[Any]) -> list[Node]:
        text, offset = self._text, self._offset
        top = _Open(ARRAY, offset, [])
        stack = self._stack = [top]
        names = self._names
        done = last = 0
        next_hash = text.find("#")
        for event in events:
            form = type(event)
            if form is ScalarEvent:
                start, end = event.start_mark.index, event.end_mark.index
                if 0 <= next_hash < end:
                    self._note_comments(done, start, end)
                    next_hash = text.find("#", end)
                done = end
                if top.key is None and not top.kind.ordered and (name := names.get(text[start:end])):
                    # Half of all scalars are keys, and most of those have been seen before.
                    top.key, last = (name, None, start + offset), end
                    self._size += _NODE_BYTES + len(name)
                    continue
                shown = text[start:end].rstrip() if event.style or event.anchor else text[start:end]
                last = start + len(shown) if shown else max(last, start)
                if shown or len(stack) > 1:
                    self._scalar(event, top, shown, start + offset, last + offset)
            elif form is MappingStartEvent or form is SequenceStartEvent:
                top = self._open(event, OBJECT if form is MappingStartEvent else ARRAY)
            elif form is MappingEndEvent or form is SequenceEndEvent:
                if event.end_mark.index > event.start_mark.index and text[event.start_mark.index] in "]}":
                    last = event.end_mark.index
                self._close(last + offset)
                top = stack[-1]
            elif form is AliasEvent:
                last = event.end_mark.index
                self._alias(event.anchor, event.start_mark.index + offset, last + offset)
            elif form is DocumentStartEvent and event.explicit:
                self._version = event.version
                self.anchors = {}
                self._leaves.clear()
                names.clear()
        if next_hash >= 0:
            self._note_comments(done, len(text), len(text))
        return top.children

    def _note_comments(self, start: int, scalar_start: int, scalar_end: int) -> None:
        """Keep the comments from `start` up to the content of the next scalar."""
        text, end = self._text, scalar_start
        if end < scalar_end and text[end] in "&!|>" and (before := _BEFORE_SCALAR.match(text, end, scalar_end)):
            end = before.end()
        if text.find("#", start, end) >= 0:
            for match in _COMMENT.finditer(text, start, end):
                self.comments += make_comment(match[1] or "", match.start() + self._offset, match.end() + self._offset)

    def _scalar(self, event: Any, top: _Open, shown: str, start: int, end: int) -> None:
        value = event.value
        self._size += _NODE_BYTES + len(value)
        if event.tag:
            kind, meaning = resolve_tagged(value, event.tag)
        elif event.style:
            kind, meaning = STRING, value
        else:
            kind, meaning = resolve(value, self._version)
        if event.anchor:
            node = make_scalar(kind, meaning, shown, start, end, None)
            self._define(event.anchor, node, _NODE_BYTES + len(value), 0)
            self._place(node.changed())
        elif top.key:
            name, title, start = top.key
            node = make_scalar(kind, meaning, shown, start, end, name)
            node.title = title
            top.children.append(node)
            top.key = None
        elif not top.kind.ordered:
            # Every workflow file has this key at its top, and means the word.
            if kind is not STRING and (shown != "on" or self._depth() > 2):
                self._place(make_scalar(kind, meaning, shown, start, end, None))
            else:
                top.key = _MERGE if shown == "<<" else unescaped(value), None, start
                if shown == value == top.key[0] != "on" and len(self._names) < _CACHED:
                    self._names[shown] = shown
        elif top.shares_items:
            if shown not in self._leaves:
                if len(self._leaves) > _CACHED:
                    self._leaves.clear()
                self._leaves[shown] = make_scalar(kind, meaning, shown, NOWHERE, NOWHERE, None)
            top.children.append(self._leaves[shown])
        else:
            top.children.append(make_scalar(kind, meaning, shown, start, end, None))

    def _place(self, node: Node) -> None:
        """Put a node that has no name yet where it belongs: as an item, a key or a member."""
        top = self._stack[-1]
        if top.kind.ordered:
            top.children.append(node)
        elif top.key is None:
            top.key = (node.meaning, None, node.start) if node.kind.name == STRING.name else _typed_key(node)
        else:
            name, title, start = top.key
            top.key = None
            if name == _MERGE and (members := merged_members(node)) is not None:
                top.children += members
                top.merges = self.has_merges = True
            elif isinstance(node, Group):
                top.children.append(node.changed(name=name, title=title, start=start, key=None))
            else:
                top.children.append(node.changed(name=name, title=title, start=start))

    def _depth(self) -> int:
        """That of a collection which opened now."""
        return self._outer_depth + len(self._stack)

    def _open(self, event: Any, kind: Kind) -> _Open:
        self.source.check_depth(self._depth())
        start, tag = event.start_mark.index, event.tag
        opened = _Open(tagged(kind, tag) if tag else kind, start + self._offset, [], event.anchor, self._size)
        if kind is ARRAY and event.flow_style and ONE_LINE_ARRAY.match(self._text, start):
            opened.shares_items = True
        self._size += _NODE_BYTES
        self._stack.append(opened)
        return opened

    def _close(self, end: int) -> None:
        closed = self._stack.pop()
        top = self._stack[-1]
        if top.height <= closed.height:
            top.height = closed.height + 1
        key = None if closed.anchor or not top.key or top.key[0] == _MERGE else top.key
        name, title, start = key or (None, None, closed.start)
        if closed.kind.ordered:
            node = Group(closed.kind, closed.children, start, end, name)
        else:
            members = without_overridden(closed.children) if closed.merges else closed.children
            node = make_object(self.source, members, start, end, name, closed.kind)
        if closed.anchor:
            self._define(closed.anchor, node, self._size - closed.size, closed.height + 1)
        if key:
            node.title = title
            top.children.append(node)
            top.key = None
        else:
            self._place(node)

    def _define(self, name: str, node: Node, size: int, height: int) -> None:
        steps = (each.key[0] if each.key else len(each.children) for each in self._stack[1:])
        self.anchors[name] = Anchor(name, (*(self._path or [len(self._stack[0].children)]), *steps), node, size, height)

    def _alias(self, name: str, start: int, end: int) -> None:
        anchor = self.anchors.get(name)
        if anchor is None:
            node: Node = Value(ALIAS, f"*{name}", start, end)
            if all(each.anchor != name for each in self._stack):  # a collection may hold itself
                node = node.changed(shown=f"*{name} (undefined)")
                self.source.problem(UNDEFINED_ALIAS, f"no anchor is named {name[:60]!r}", node)
        else:
            self.source.unpack(anchor.size)
            self.source.check_depth(self._depth() - 1 + anchor.height)
            self._size += anchor.size
            self._stack[-1].height = max(self._stack[-1].height, anchor.height)
            node = anchor.node.moved(0)
            node.kind, node.start, node.end = anchor.kind_for(node.kind, merged=False), start, end
        self._place(node)


def _typed_key(key: Node) -> tuple[str, str, int]:
    """A key that is no string has its type in its name, since `200` and `"200"` are different keys."""
    title = _in_flow_style(key) if isinstance(key, Group) else key.meaning
    return f"{title} ({key.kind.name})", title, key.start


def _in_flow_style(node: Node) -> str:
    if not isinstance(node, Group):
        return repr(node.meaning) if node.kind.name == STRING.name else f"{node.meaning} ({node.kind.name})"
    if node.kind.ordered:
        return f"[{', '.join(map(_in_flow_style, node.children))}]"
    return f"{{{', '.join(sorted(f'{member.name}: {_in_flow_style(member)}' for member in node.children))}}}"
