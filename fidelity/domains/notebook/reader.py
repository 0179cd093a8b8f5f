"""A notebook's file: its cells, named by their number and their heading, and its metadata."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.domains.notebook import kinds
from fidelity.domains.notebook.cells import Cell, CellReader
from fidelity.domains.notebook.listings import unknown
from fidelity.domains.notebook.members import Members, name_of, parts_of
from fidelity.domains.notebook.metadata import read_metadata
from fidelity.domains.notebook.schema import INVALID, notebook_fault, version_of
from fidelity.syntax import data
from fidelity.syntax.json import read_json
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Heading, Node, Source, Value, walk

_TRANSIENT = ("signature", "orig_nbformat", "orig_nbformat_minor")
_PYTHON = compiled(r"python|pyspark", re.IGNORECASE)
# A kernel may be named anything, such as after its environment, so few names say by themselves what it runs.
_OTHER_KERNEL = compiled(r"ir\b|julia|bash|octave|matlab|scala|java|xcpp|rust")
_LONGEST_HEADING = 40


def read_notebook(source: Source) -> Group:
    text = source.text
    values = read_json(source)
    is_sound = not source.problem_count
    cells: list[Node] = []
    others: list[Node] = []
    metadata = version = None
    for value in values:
        if value.kind is not data.OBJECT or _is_cell(value):
            others.append(value)
            if is_sound:
                source.problem(INVALID, "this is no notebook's object", at=(value.start, value.start + 1))
            continue
        members = Members(text, value)
        if is_sound:
            version = version_of(members.named)
            if fault := notebook_fault(members.named):
                source.problem(INVALID, fault, at=(value.start, value.start + 1))
        members.drop("nbformat", "nbformat_minor")
        metadata = metadata or members.take("metadata", data.OBJECT)
        cells += _cells_of(text, members, others)
        others += members.rest()
    others = _take_strays(text, others, cells)
    cells.sort(key=lambda cell: cell.start)
    reader = CellReader(source, _kernel(metadata, is_sound=is_sound), version)
    children = [reader.read(cell) if cell.kind is data.OBJECT else unknown(text, cell) for cell in cells]
    _name_cells(children)
    is_old = "worksheets" in {member.name for value in values for member in value.children}
    children += read_metadata(text, kinds.METADATA, metadata, (*_TRANSIENT, "name") if is_old else _TRANSIENT)
    children += [unknown(text, node) for node in sorted(others, key=name_of)]
    return Group(kinds.NOTEBOOK, children or [unknown(text, node) for node in values], 0, len(text))


def _is_cell(node: Node) -> bool:
    names = {member.name for member in node.children}
    return "cell_type" in names and "cells" not in names


def _take_strays(text: str, nodes: list[Node], cells: list[Node]) -> list[Node]:
    """Move to `cells` those that a lost bracket or a misspelt key left elsewhere, and give what remains."""
    rest: list[Node] = []
    stack = nodes[::-1]
    while stack:
        node = stack.pop()
        if _is_cell(node):
            cells.append(node)
        elif any(map(_is_cell, walk(node))):
            stack += parts_of(text, node)[::-1]
            if node.name:
                rest.append(Value(kinds.FIELD, node.name, node.start, node.start + len(node.name) + 2))
        else:
            rest.append(node)
    return rest


def _cells_of(text: str, members: Members, others: list[Node]) -> list[Node]:
    """Take the cells out of the members. In nbformat 3 they lie in worksheets, whose other members go to `others`."""
    if cells := members.take("cells", data.ARRAY):
        return parts_of(text, cells)
    found = []
    worksheets = members.take("worksheets", data.ARRAY)
    for worksheet in parts_of(text, worksheets) if worksheets else ():
        inner = Members(text, worksheet)
        found += _cells_of(text, inner, others)
        others += [part for part in inner.rest() if part.children or part.name != "metadata"]
        if not isinstance(worksheet, Group):
            others.append(worksheet)
    return found


def _kernel(metadata: Node | None, *, is_sound: bool) -> str:
    """Python, unless the kernel's language or name says otherwise."""
    names = {
        (member.name, field.name): field.meaning
        for member in (metadata.children if metadata else ())
        if member.name in ("kernelspec", "language_info")
        for field in member.children
        if field.name in ("name", "language") and field.meaning
    }
    # `language_info` is that of the kernel that ran last, which may have been another.
    if language := names.get(("kernelspec", "language")):
        return "python" if _PYTHON.search(language) else "other"
    if any(map(_PYTHON.search, names.values())):
        return "python"
    if _OTHER_KERNEL.match(names.pop(("kernelspec", "name"), "")) or names:
        return "other"
    return "python" if is_sound else "unknown"


def _name_cells(nodes: Sequence[Node]) -> None:
    section = ""
    for number, cell in enumerate((node for node in nodes if isinstance(node, Cell)), 1):
        headings = [str(child.title) for child in cell.children if isinstance(child, Heading)]
        # A cell's own headings are steps of the paths within it.
        opens_section = headings and isinstance(cell.children[0], Heading)
        cell.title = f"{section} > cell {number}" if section and not opens_section else f"cell {number}"
        if headings:
            last = headings[-1]
            section = last if len(last) <= _LONGEST_HEADING else last[: _LONGEST_HEADING - 1].rstrip() + "…"
