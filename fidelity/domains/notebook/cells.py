"""One cell: its source in its own language, then its outputs, attachments and metadata."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.domains.notebook import kinds
from fidelity.domains.notebook.listings import listing_of, read_attachments, read_outputs
from fidelity.domains.notebook.members import INVALID, Members, pieces_of
from fidelity.domains.notebook.metadata import read_metadata
from fidelity.syntax import data
from fidelity.syntax.embedded import Excerpt, read_embedded
from fidelity.syntax.markdown import read_markdown
from fidelity.syntax.python import read_ipython
from fidelity.tree import RAW, Group, Kind, Node, Source, Value, Verbatim

# Only these cell magics have Python for their body. IPython also takes a session pasted with its prompts.
_NOT_PYTHON = re.compile(r"\s*+(?:%%(?!(?:time|timeit|capture|prun|debug|python3?|pypy)\b)|>>> |In \[\d++\]: )")
_LINE = re.compile(r"^.*+$", re.MULTILINE)
_TRANSIENT = ("trusted",)


class Cell(Group):
    """The first `length` of its children were read from `excerpt`. They are Python if `is_python`."""

    __slots__ = ("excerpt", "is_python", "length")

    excerpt: Excerpt
    is_python: bool
    length: int

    def as_lines(self) -> Cell:
        """With its code compared as another kernel's is."""
        lines = _lines(self.excerpt, kinds.CODE_LINE)
        return self.changed(children=[*lines, *self.children[self.length :]], length=len(lines), is_python=False)


class CellReader:
    """kernel: `python`, `other`, or `unknown` if the part of the file that would say is broken off.

    check: note what the format demands and a cell lacks. In broken JSON that would say the same twice.
    """

    def __init__(self, source: Source, kernel: str, *, check: bool) -> None:
        self._source = source
        self._text = source.text
        self._kernel = kernel
        self._check = check

    def read(self, node: Node) -> Node:
        cell = self._source.record(
            node.start, node.end, lambda *_: self._read(node), ("cell", self._kernel, self._check)
        )
        assert isinstance(cell, Cell)
        # A report points to the source and quotes it, since the whole object may hold megabytes of output.
        cell = cell.moved(0)
        if cell.excerpt.text.strip() and not any(child.kind is kinds.CELL_TYPE for child in cell.children):
            cell.start, cell.end = (offset + cell.shift for offset in cell.excerpt.extent(0, len(cell.excerpt.text)))
        return cell

    def _read(self, node: Node) -> Cell:
        text = self._text
        members = Members(text, node)
        has_outputs = "outputs" in members.named or "execution_count" in members.named
        members.drop("id", "execution_count", "prompt_number")
        declared = members.take("cell_type", data.STRING)
        sort = declared.meaning if declared else ""
        written = members.take_text("source")
        is_old = sort == "heading" or (not written and "input" in members.named)
        written = written or members.take_text("input")
        pieces = list(pieces_of(text, written)) if written else []
        others: list[Node] = []
        if sort == "heading" and (level := members.take("level", data.NUMBER)):
            marks = "#" * int(level.meaning) if level.meaning in tuple("123456") else level.meaning
            words = [(each.replace("\n", " "), start, end) for each, start, end in pieces]
            pieces = [(f"{marks} ", level.start, level.start), *words]
            sort = "markdown"
        elif sort not in kinds.CELLS:
            others += [Value(kinds.CELL_TYPE, sort, declared.start, declared.end)] if declared else []
            sort = "code" if has_outputs else "markdown"
        excerpt = Excerpt(pieces).tidied()
        is_python = sort == "code" and self._kernel != "other" and not _NOT_PYTHON.match(excerpt.text)
        content = self._content(excerpt, sort, is_python=is_python)
        outputs = members.take("outputs", data.ARRAY)
        metadata = members.take("metadata", data.OBJECT)
        if outputs:
            others += read_outputs(text, outputs, sum(each.weight for each in content))
        if attachments := members.take("attachments", data.OBJECT):
            others += read_attachments(text, attachments)
        # nbformat 3 has these beside the metadata.
        collapsed = members.take("collapsed") if is_old else None
        if is_old and "language" in members.named and members.named["language"].meaning == "python":
            members.drop("language")
        others += read_metadata(text, kinds.CELL_METADATA, metadata, _TRANSIENT, collapsed)
        others += unknown_members(text, members)
        kind = (kinds.CELLS if content or others else kinds.EMPTY_CELLS)[sort]
        cell = Cell(kind, [*content, *others], node.start, node.end)
        cell.excerpt, cell.length, cell.is_python = excerpt, len(content), is_python
        required = {
            "known cell_type": declared and declared.meaning in (*kinds.CELLS, "heading"),
            "source": written,
            "metadata": metadata or is_old,
            "outputs": outputs or sort != "code",
        }
        if self._check and (missing := [name for name, found in required.items() if not found]):
            self._source.problem(INVALID, f"the cell has no {' and no '.join(missing)}", cell)
        return cell

    def _content(self, excerpt: Excerpt, sort: str, *, is_python: bool) -> Sequence[Node]:
        if sort == "markdown":
            return read_embedded(self._source, excerpt, read_markdown)
        if not is_python:
            return _lines(excerpt, kinds.CODE_LINE if sort == "code" else kinds.RAW_LINE)
        problems = self._source.problem_count
        nodes = read_embedded(self._source, excerpt, read_ipython)
        if self._kernel == "unknown":
            self._source.forget_problems(problems)
        return nodes


def unknown_members(text: str, members: Members) -> list[Node]:
    rest = sorted(members.rest(), key=lambda part: part.name or "")
    return [part if part.kind is RAW else listing_of(kinds.FIELD, text, part) for part in rest]


def _lines(excerpt: Excerpt, kind: Kind) -> list[Node]:
    if not excerpt.text.strip():
        return []
    return [
        Verbatim(kind if line[0].strip() else kinds.BLANK_LINE, line[0], *excerpt.extent(*line.span()))
        for line in _LINE.finditer(excerpt.text.rstrip("\n"))
    ]
