"""A file as rows of text. One that has no lines, such as a workbook, is laid out from its tree."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from fidelity.align.places import SEPARATOR, labels_of
from fidelity.render.html.escaping import plain
from fidelity.tree import Group, Heading, Node, Number, Table
from fidelity.tree.document import File

#: Markup, or a stretch of the view's text.
Part = str | tuple[int, int]

_DEEPEST = 6  # as many as page.css indents
_FEW_CHILDREN = 4
_ROWS_MEASURED = 50


class Row(NamedTuple):
    parts: Sequence[Part]
    #: For a row of a table, the markup of its columns, and of its head.
    table: tuple[str, str] | None = None
    is_head: bool = False


class View(NamedTuple):
    #: If it has no lines, its nodes now have their offsets in `text`.
    file: File
    text: str
    #: The offset of each row, and then that of the end.
    starts: Sequence[int]
    #: None where the rows are the file's own lines.
    rows: Sequence[Row] | None


def view_of(file: File) -> View:
    if file.has_lines:
        return View(file, file.source.text, file.source.line_starts, None)
    layout = _Layout()
    root = _placed(file.root, 0, 0, layout.blocks(file.root.children, 0))
    root.end = layout.offset
    assert isinstance(root, Group)
    return View(file._replace(root=root), "".join(layout.text), layout.starts, layout.rows)


def _placed(node: Node, start: int, end: int, children: Sequence[Node]) -> Node:
    """A copy with a position. Its content is the same, so its digest and weight need no new reckoning."""
    copy: Any = node._copy()  # only some classes have the last two slots
    copy.start, copy.end = start, end
    if children:
        copy.children = children
    if node.shift:
        copy.shift = 0
    return cast("Node", copy)


class _Layout:
    """Writes nodes out as rows, and returns copies that know where they were written."""

    def __init__(self) -> None:
        self.text: list[str] = []
        self.offset = 0
        self.starts = [0]
        self.rows: list[Row] = []
        self._parts: list[Part] = []

    def blocks(self, nodes: Sequence[Node], depth: int) -> list[Node]:
        placed = []
        for node, path in zip(nodes, labels_of(nodes), strict=True):
            start, label = self.offset, path.rpartition(SEPARATOR)[2] or node.kind.name
            indent = f"depth-{min(depth, _DEEPEST)}"
            if isinstance(node, Table):
                placed.append(self._table(node))
            elif isinstance(node, Heading) or not isinstance(node, Group) or (depth and _is_small(node)):
                style, label = ("heading", "heading") if isinstance(node, Heading) else ("", label)
                self._parts.append(f'<div class="node {indent} {style}"><span class="label">{plain(label)}</span><p>')
                placed.append(self._inline(node))
                self._end_row("</p></div>")
            else:
                self._parts.append(f'<div class="group {indent}">')
                self._write(label)
                if not label.startswith(node.kind.name):
                    self._parts.append(f' <span class="label">{plain(node.kind.name)}</span>')
                self._end_row("</div>")
                children = self.blocks(node.children, depth + 1)
                placed.append(_placed(node, start, self.offset - 1, children))
        return placed

    def _write(self, text: str) -> None:
        """Each stretch is followed by a character that is not shown, so that no offset lies in two."""
        self._parts.append((self.offset, self.offset + len(text)))
        self.text += text, "\n"
        self.offset += len(text) + 1

    def _end_row(self, closing: str, table: tuple[str, str] | None = None, is_head: bool = False) -> None:
        if self.offset == self.starts[-1]:
            self._write("")
        self.rows.append(Row([*self._parts, closing], table, is_head))
        self.starts.append(self.offset)
        self._parts = []

    def _inline(self, node: Node) -> Node:
        start = self.offset
        if node.shown or not node.children:
            self._write(node.shown or node.name or node.kind.name)
        if node.shown and not any(child.shown or child.children for child in node.children):
            # Such as the references of a formula, which its text shows.
            children = [_placed(child, start, self.offset - 1, ()) for child in node.children]
        else:
            children = self._together(node.children, all_aside=bool(node.shown))
        return _placed(node, start, self.offset - 1, children)

    def _together(self, nodes: Sequence[Node], all_aside: bool = False) -> list[Node]:
        """The text of a cell or a paragraph, and in small print what goes with it: a format, a link, a note."""
        main = [node.title == "" or node.kind.flows for node in nodes]
        if nodes and not any(main):
            main[0] = True
        placed = list(nodes)
        for index in sorted(range(len(nodes)), key=lambda index: all_aside or not main[index]):
            node, is_main = nodes[index], main[index] and not all_aside
            # A cell has room for "format", but not for "number format".
            kind = node.kind.name.rpartition(" ")[2] if node.name else node.kind.name
            self._parts.append(" " if is_main else f" <small><i>{plain(kind)}</i> ")
            placed[index] = self._inline(node)
            if not is_main:
                self._parts.append("</small>")
        return placed

    def _table(self, table: Table) -> Node:
        start, columns, rows = self.offset, table.columns, table.rows
        positions = {column.name: position for position, column in enumerate(columns)}
        longest = [0] * (len(columns) + 1)
        for row in rows[:_ROWS_MEASURED]:
            for cell in row.children:
                position = positions.get(cell.name, -1)
                longest[position] = max(longest[position], _length(cell))
        labels = [str(column.title).removeprefix(f"{column.kind.name} ") for column in columns]
        widths = "".join(f'<col class="{_width(length)}">' for length in longest[:-1])
        corner, opening = '<tr><td class="corner"></td>', '<th scope="col">'
        head = "".join(f"{opening}{plain(label)}</th>" for label in labels)
        markup = f'<colgroup><col class="numbers">{widths}</colgroup>', f"{corner}{head}</tr>"

        placed = []
        self._parts.append(corner)
        for column, label in zip(columns, labels, strict=True):
            at = self.offset
            self._parts.append(opening)
            self._write(label)
            headers = [_placed(header, at, self.offset - 1, header.children) for header in column.children]
            placed.append(_placed(column, at, self.offset - 1, headers))
            self._parts.append("</th>")
        self._end_row("</tr>", markup, is_head=True)
        for number, row in enumerate(rows, 1):
            at = self.offset
            self._parts.append(f'<tr><th scope="row">{int(row.title) if isinstance(row.title, int) else number}</th>')
            cells = self._cells(row.children, positions)
            self._end_row("</tr>", markup)
            placed.append(_placed(row, at, self.offset - 1, cells))
        return _placed(table, start, self.offset - 1, placed)

    def _cells(self, nodes: Sequence[Node], positions: dict[str | None, int]) -> list[Node]:
        """What belongs to the row and to no column goes in its last cell."""
        last = max(len(positions) - 1, 0)
        by_position: dict[int, list[int]] = {last: []}
        for index, node in enumerate(nodes):
            by_position.setdefault(positions.get(node.name, last), []).append(index)
        placed = list(nodes)
        done = 0
        for position, indexes in sorted(by_position.items()):
            if position > done:
                self._parts.append(f'<td colspan="{position - done}"></td>')
            held = [nodes[index] for index in indexes]
            self._parts.append('<td class="number">' if held and isinstance(held[0], Number) else "<td>")
            if held:
                copies = self._together(held, all_aside=held[0].name not in positions)
                for index, copy in zip(indexes, copies, strict=True):
                    placed[index] = copy
            else:
                self._write("")
            self._parts.append("</td>")
            done = position + 1
        return placed


def _is_small(group: Group) -> bool:
    """Whether it reads as one row, as a bullet does with its level."""
    children = group.children
    return (
        group.name is None
        and len(children) <= _FEW_CHILDREN
        and any(child.title == "" for child in children)
        and not any(isinstance(child, Group) for child in children)
    )


def _length(cell: Node) -> int:
    return len(cell.shown) or sum(len(child.shown) for child in cell.children)


def _width(length: int) -> str:
    return "narrow" if length <= 8 else "middling" if length <= 20 else "broad"
