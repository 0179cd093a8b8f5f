"""Bulletins: coded records among headings and notes, which are compared as prose.

The records under one heading may stand in any order.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter, ne

from fidelity.syntax.patterns import compiled
from fidelity.syntax.prose import read_paragraph
from fidelity.syntax.reconciling import is_within, per_file
from fidelity.tree import Group, Kind, Node, Source, Value

#: The order of its paragraphs counts, so the kinds of its records are `loose`.
BULLETIN = Kind("bulletin", ordered=True)
HEADING = Kind("heading", loose=True, runs=True)

#: The rest of a line that only divides what is above it from what is below.
RULE = r"[-=_*]{4,}+[ \t]*+$"

_LINE = rf"(?!{RULE})\S.*+"
_PARAGRAPH = compiled(rf"{RULE}|({_LINE}(?:\n[ \t]*+{_LINE})*+)", re.MULTILINE)
# A Markdown heading, or a line that opens no string, fence, tag or table.
_PLAIN_LINE = r"""(?:#.*+|(?:[^\n`"'{<|]++|'(?!'')|"[^\n"]++")*+)\n"""
_LONGEST = 200
_DIGEST = attrgetter("digest")

#: A heading's words, a number that stands for them, and how many times they have occurred.
_Heading = tuple[str, int, int]


def opening_with(record: str) -> str:
    """A pattern for files in which a line near the top starts with `record`, and is not quoted in code or markup."""
    return rf"\A(?:(?>{_PLAIN_LINE})(?:[ \t]*+\n)*+){{0,40}}?(?:{record})"


def bulletin(source: Source, records: Sequence[Node], syntax: Iterable[tuple[int, int]] = ()) -> Group:
    """The records, and paragraphs for all the text that neither they nor the spans of `syntax` cover."""
    text = source.text
    nodes = list(records)
    done = 0
    for start, end in sorted([*map(attrgetter("start", "end"), records), *syntax, (len(text), len(text))]):
        if start > done and not text[done:start].isspace():
            found = _PARAGRAPH.finditer(text, done, start)
            nodes += [read_paragraph(source, *match.span()) for match in found if match[1]]
        if end > done:
            done = end
    nodes.sort(key=attrgetter("start"))
    return Group(BULLETIN, nodes, 0, len(text))


def _mark_strays(seed: Node, candidate: Node) -> tuple[Node, Node]:
    before = [node.digest for node in seed.children if not node.kind.loose]
    if not before or _is_in_place(seed.children, candidate.children):
        return seed, candidate
    after = Counter([node.digest for node in candidate.children if not node.kind.loose])
    # A heading that is edited, lost or added is a change of its own.
    headings = {
        digest: index for index, (digest, count) in enumerate(Counter(before).items()) if after[digest] == count
    }
    old, new = _places(seed, headings), _places(candidate, headings)
    strays = {digest for digest in old.keys() & new.keys() if _has_moved(old[digest], new[digest])}
    if not strays or _is_pooled(seed) or _is_pooled(candidate):
        return seed, candidate
    return _marked(seed, old, strays), _marked(candidate, new, strays)


def _is_in_place(old: Sequence[Node], new: Sequence[Node]) -> bool:
    """Whether at most one node differs from the one in its place, so that no two records have traded headings."""
    return len(old) == len(new) and sum(map(ne, map(_DIGEST, old), map(_DIGEST, new))) < 2


def _places(root: Node, headings: dict[int, int]) -> dict[int, list[_Heading]]:
    """For each record's digest, the nearest of `headings` above each such record."""
    places: dict[int, list[_Heading]] = {}
    seen = dict.fromkeys(headings, 0)
    above = "(none)", -1, 0
    for node in root.children:
        if _is_record(node):
            places.setdefault(node.digest, []).append(above)
        elif node.digest in seen:
            seen[node.digest] += 1
            above = (node.shown or str(node.title))[:_LONGEST], headings[node.digest], seen[node.digest]
    return places


def _is_record(node: Node) -> bool:
    """One that holds much prose is not weighed as a record, but stands under a heading all the same."""
    return node.kind.record or (node.kind.loose and node.key is not None)


def _has_moved(old: list[_Heading], new: list[_Heading]) -> bool:
    return old != new and bool(Counter(old) - Counter(new)) and bool(Counter(new) - Counter(old))


def _is_pooled(root: Node) -> bool:
    """Whether it holds records from beyond its own file. The order of files says nothing of what a heading covers."""
    return not all(is_within(node, root) for node in root.children if _is_record(node))


def _marked(root: Node, places: dict[int, list[_Heading]], strays: set[int]) -> Node:
    children = []
    for node in reversed(root.children):
        if node.digest in strays:
            words, index, count = places[node.digest].pop()
            heading = Value(HEADING, f"{words} #{count}" if count > 1 else words, meaning=f"{index} {count}")
            children.append(node.with_children([*node.children, heading]))
        else:
            children.append(node)
    return root.with_children(children[::-1])


#: Gives each record that has come under another heading a field that says which, on both sides.
reconcile_headings = per_file(_mark_strays)
