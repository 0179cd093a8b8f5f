"""The lines of an outline: `## Title`, bullets, `[IMAGE: name]` and the like, each with its position `[@(x,y)]`."""

from __future__ import annotations

import re

from fidelity.domains.slides import kinds
from fidelity.syntax.markdown.inlines import Inlines, is_too_dense
from fidelity.syntax.markdown.kinds import PROSE
from fidelity.syntax.markdown.labels import Labels
from fidelity.tree import Group, Kind, Node, Source, Text, Value
from fidelity.tree.words import folded

_FIGURE = r"\[(?:IMAGE:|CHART:|TABLE)"
_WRAPPED = rf"(?:(?<![)t]\])\n(?! *+(?:$|[-+] |[*|#>]|:::|```|~~~|\d++[.)] |{_FIGURE})).++)*+"
#: Other lines are Markdown.
LINE = rf"## .*+| *+{_FIGURE}.*+|[ \t]*+[-*+](?: .*+|$){_WRAPPED}|[^|\n@]*+(?<=\[)@\(.*+"

_POSITION = re.compile(r"(\[)?@\( *+(-?\d++) *+, *+(-?\d++) *+\)(?: *+\| *+([\d.]++) *+pt)?(?(1)\]|(?=\]))")
_OPENING = re.compile(r"(?P<title>## )|(?P<indent>[ \t]*+)(?:[-*+](?: |$)|\[(?P<figure>IMAGE|CHART|TABLE):?)")


def read_line(source: Source, start: int, end: int) -> Node:
    text = source.text
    opening = _OPENING.match(text, start, end)
    at = opening.end() if opening else start
    written = text[at:end]
    if is_too_dense(written):
        return source.raw(start, end, "too much markup for one line")
    placing: list[Node] = []
    if position := _POSITION.search(text, at, end):
        written = text[at : position.start()] + text[position.end() : end]
        placing.append(Value(kinds.POSITION, f"({position[2]},{position[3]})", *position.span()))
        if position[4]:
            placing.append(Value(kinds.FONT_SIZE, f"{position[4]}pt", *position.span(4)))

    def words(kind: Kind) -> Node:
        inlines = Inlines(written.strip(), Labels(source, ()))
        return Text(kind, inlines.text, at, end, marks=inlines.marks, title="")

    if not opening:
        return Group(kinds.TEXT, [words(PROSE), *placing], start, end)
    if opening["title"]:
        return Group(kinds.TITLE, [words(kinds.TITLE_WORDS), *placing], start, end)
    if sort := opening["figure"]:
        name = folded(written)
        if not name.endswith("]"):
            return source.raw(start, end, f"[{sort} is not closed")
        name = name[:-1].strip()
        fields = [Value(kinds.FILE_NAME, name, at, end, title="")] if name else []
        return Group(kinds.FIGURE, [*fields, *placing], start, end, sort, title=f"{sort.lower()} {name}".strip())
    level = Value(kinds.INDENT, str(len(opening["indent"].expandtabs(2)) // 2 + 1), start, at)
    return Group(kinds.BULLET, [level, words(PROSE), *placing], start, end)
