"""A DOCTYPE as nodes. Its declarations are compared token by token, and none but an entity's is applied."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.elements import Element
from fidelity.tree import Group, Kind, Node, Text, Value

DOCUMENT_TYPE = Kind("DOCTYPE", ordered=True)
DECLARATION = Kind("declaration")

_LITERAL = r""""[^"]*+"|'[^']*+'"""
_PART = compiled(
    rf"""<!--(.*?)(?:-->|\Z)|<\?.*?(?:\?>|\Z)|(?:<!|[^\s\[\]<])(?:[^"'\[\]<>]++|{_LITERAL})*+>?""", re.DOTALL
)
_TOKEN = compiled(rf"""{_LITERAL}|[\w.:#-]++|\S""")
_REPEATED_ALONE = compiled(r"\( (\S++) ([?*+]) \) >\Z")


def doctype_node(doctype: Element, comment: Kind) -> Node:
    nodes: list[Node] = []
    for part in _PART.finditer(doctype.text):
        start = doctype.inner_start + part.start()
        written = part[0].rstrip()
        end = start + len(written)
        if part[1] is not None:
            nodes.append(Text(comment, part[1], start, end))
            continue
        found = list(_TOKEN.finditer(written))
        tokens = [f'"{token[0][1:-1]}"' if token[0][0] == "'" else token[0] for token in found]
        title = " ".join(tokens[2:4]) if written.startswith("<!") else None if nodes else ""
        if tokens[:3] == ["<", "!", "ATTLIST"] and len(tokens) > 5:
            for first, last in _definitions(tokens):
                at = found[first].start(), found[last - 1].end()
                meaning = " ".join([*tokens[2:4], *tokens[first:last]])
                shown, step = written[at[0] : at[1]], f"{title} {tokens[first]}"
                nodes.append(Value(DECLARATION, shown, start + at[0], start + at[1], None, meaning, title=step))
        else:
            # Writers turn `(item+)` into `(item)+`.
            meaning = _REPEATED_ALONE.sub(r"( \1 ) \2 >", " ".join(tokens))
            nodes.append(Value(DECLARATION, written, start, end, None, meaning, title=title))
    return Group(DOCUMENT_TYPE, nodes, doctype.start, doctype.end)


def _definitions(tokens: list[str]) -> Iterator[tuple[int, int]]:
    """The tokens of each attribute in an ATTLIST, which may as well be declared alone."""
    first = 4
    for index in range(first, len(tokens) - 1):
        if tokens[index][0] == '"' or tokens[index] in ("#REQUIRED", "#IMPLIED") or index == len(tokens) - 2:
            yield first, index + 1
            first = index + 1
