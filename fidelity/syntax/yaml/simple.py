"""The commonest YAML, read a line at a time: block collections of scalars that need no second look.

It gives the nodes that the events of libyaml would, and leaves to those whatever it does not know.
"""

from __future__ import annotations

from fidelity.syntax.data import ARRAY, OBJECT, STRING, make_comment, make_object
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.yaml.scalars import make_scalar, resolve
from fidelity.tree import Group, Kind, Node, Source

_QUOTED = r"""'[^'\n]++'|"[^"\\\n]++\""""
_LINE = compiled(
    r"(?P<indent> *+)(?P<dash>- ++|)"
    rf"(?:(?P<key>[\w/$][\w/$.{{}}+-]*+|{_QUOTED}):(?: ++|(?=\n)))?+"
    # A block scalar whose lines are all indented alike, with no blank one among them.
    r"(?:(?P<block>[|>]-?+\n(?P<margin> ++)[^ \n].*+(?:\n(?P=margin)[^ \n].*+)*+)(?=\n++(?!(?P=margin)| ++\n))"
    rf"|(?P<value>(?:[\w/$.(~]|-(?=\w))[^\n:#]*+(?:(?::(?![ \n])|(?<! )#)[^\n:#]*+)*+|{_QUOTED}|\[\]|\{{\}}|)"
    r" *+(?P<comment>(?<![^ \n])#.*+|))\n"
)
# libyaml refuses a key of more than 1,024 characters.
_LONGEST_KEY = 1000

#: A collection that has not ended: its column, its kind, its children, its start and its name.
_Open = tuple[int, Kind | None, list[Node], int, str | None]


class SimpleReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._names: dict[str, str] = {}

    def read(self, start: int, end: int, depth: int) -> list[Node] | None:
        """The collection on these whole lines, which lies in `depth` others, and then the comments; or None."""
        source, names = self._source, self._names
        lines = _lines(source.text, start, end)
        most_open = source.options.max_depth - depth
        comments: list[Node] = []
        stack: list[_Open] = []
        document: list[Node] = []
        # The innermost collection, and the member or item that was begun last.
        column, kind, children = -1, None, document
        name: str | None = None
        awaits_value = True
        for line in lines:
            indent, dash, key, block, margin, value, comment = line.groups()
            if comment:
                comments += make_comment(comment[1:], *line.span("comment"))
            if not (key or dash):
                if value or block:
                    return None
                continue
            here, wanted = len(indent), ARRAY if dash else OBJECT
            if awaits_value:
                if here < column or (here == column and not dash):
                    return None
                stack.append((column, kind, children, start if stack else line.end(1), name))
                column, kind, children = here, wanted, []
            while here != column or kind is not wanted:
                if here > column or len(stack) == 1:
                    return None
                column, kind, children = self._close(stack.pop(), kind, children, end)
            start, name = line.end(2), None
            if key:
                if dash:
                    stack.append((column, kind, children, start, None))
                    column, kind, children = here + len(dash), OBJECT, []
                if not (name := names.get(key) or self._name(key)):
                    return None
            if len(stack) >= most_open:
                return None
            awaits_value = not (value or block)
            if value:
                value = value.rstrip(" ")
                end = line.start("value") + len(value)
                children.append(self._value(value, start, end, name))
            elif block and len(margin) > column:
                shown = block.rstrip(" ")
                end = line.start("block") + len(shown)
                children.append(make_scalar(STRING, _content(block, margin), shown, start, end, name))
            elif block or not key:
                return None
        if awaits_value:
            return None
        while stack:
            _, kind, children = self._close(stack.pop(), kind, children, end)
        return document + comments

    def _close(
        self, holder: _Open, kind: Kind | None, children: list[Node], end: int
    ) -> tuple[int, Kind | None, list[Node]]:
        _, _, siblings, start, name = holder
        if kind is ARRAY:
            siblings.append(Group(ARRAY, children, start, end, name))
        else:
            siblings.append(make_object(self._source, children, start, end, name))
        return holder[:3]

    def _name(self, key: str) -> str | None:
        """None for a key that is no plain string."""
        is_quoted = key[0] in "'\""
        if len(key) > _LONGEST_KEY or not key.isascii() or "<<" in key:
            return None
        if not is_quoted and resolve(key, None)[0] is not STRING:
            return None
        name = self._names[key] = key[1:-1] if is_quoted else key
        return name

    def _value(self, shown: str, start: int, end: int, name: str | None) -> Node:
        if shown[0] not in "'\"[{":
            kind, meaning = resolve(shown, None)
            return make_scalar(kind, meaning, shown, start, end, name)
        if shown[0] in "[{":
            return Group(ARRAY if shown == "[]" else OBJECT, [], start, end, name)
        return make_scalar(STRING, shown[1:-1], shown, start, end, name)


def _lines(text: str, start: int, end: int) -> list[Match]:
    """No lines unless all are simple."""
    if not text[start:end].replace("\n", "").isprintable():
        return []
    lines = []
    while start < end:
        if not (line := _LINE.match(text, start, end)):
            return []
        lines.append(line)
        start = line.end()
    return lines


def _content(block: str, margin: str) -> str:
    header, *lines = block.split("\n" + margin)
    return (" " if header[0] == ">" else "\n").join(lines) + ("" if header.endswith("-") else "\n")
