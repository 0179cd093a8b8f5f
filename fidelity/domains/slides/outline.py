"""The lines of an outline: `## Title`, bullets, `[IMAGE: name]` and the like, each with its position `[@(x,y)]`."""

from __future__ import annotations

from fidelity.domains.slides import kinds
from fidelity.syntax.markdown.inlines import Inlines, is_too_dense
from fidelity.syntax.markdown.kinds import PROSE
from fidelity.syntax.markdown.labels import Labels
from fidelity.syntax.markdown.patterns import cells_of
from fidelity.syntax.markdown.tables import read_table
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Source, Text, Value, canonical_number
from fidelity.tree.words import folded

_FIGURE = r"\[(?:IMAGE:|CHART:|TABLE)"
_WRAPPED = rf"(?:(?<![)t]\])\n(?! *+(?:$|[-+] |[*|#>]|:::|```|~~~|\d++[.)] |{_FIGURE})).++)*+"
_ROW = r" *+\|.*+"
#: Other lines are Markdown.
LINE = rf"## .*+| *+{_FIGURE}.*+|[ \t]*+[-*+](?: .*+|$){_WRAPPED}|{_ROW}(?:\n{_ROW})*+|.*?\[@\(.*+"

_MEASURE = r" *+(-?[0-9]{1,9}+(?:\.[0-9]{1,9}+)?) *+"
_POSITION = compiled(rf"(\[)?@\({_MEASURE},{_MEASURE}\)(?: *+\|{_MEASURE}pt)?(?(1)\]|(?=\]))")
_TABLE_LINE = compiled(r"\|.*+")
_DASHES = compiled(r"[|: ]*+-[-|: ]*+")
_OPENING = compiled(r"(?P<title>## )|(?P<indent>[ \t]*+)(?:[-*+](?: |$)|\[(?P<figure>IMAGE|CHART|TABLE):?)")


def read_line(source: Source, start: int, end: int) -> Node:
    text = source.text
    opening = _OPENING.match(text, start, end)
    at = opening.end() if opening else start
    written = text[at:end]
    if is_too_dense(written):
        return source.raw(start, end, "too much markup for one line")
    if not opening and written.lstrip(" ").startswith("|"):
        return _table(source, start, end)
    placing: list[Node] = []
    if position := _POSITION.search(text, at, end):
        written = text[at : position.start()] + text[position.end() : end]
        meaning = f"{canonical_number(position[2])} {canonical_number(position[3])}"
        placing.append(Value(kinds.POSITION, f"({position[2]},{position[3]})", *position.span(), meaning=meaning))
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


def _table(source: Source, start: int, end: int) -> Node:
    """Rows of cells, which need no dashes under the first."""
    rows = [(row.start(), row[0]) for row in _TABLE_LINE.finditer(source.text, start, end)]
    width = len(cells_of(rows[0][1]))
    if len(rows) < 2 or not _DASHES.fullmatch(rows[1][1]):
        rows.insert(1, (rows[0][0] + len(rows[0][1]) - 2 * width, "|-" * width))
    if not width or len(cells_of(rows[1][1])) != width or not all("-" in cell for _, cell in cells_of(rows[1][1])):
        return source.raw(start, end, "no table, since the header and the dashes under it differ in cells")
    return read_table(rows, Labels(source, ()))
