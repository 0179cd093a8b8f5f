"""One cell: its source in its own language, then its outputs, attachments and metadata."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.domains.notebook import kinds
from fidelity.domains.notebook.listings import unknown
from fidelity.domains.notebook.members import Members, name_of, pieces_of
from fidelity.domains.notebook.metadata import read_metadata
from fidelity.domains.notebook.outputs import read_attachments, read_outputs
from fidelity.domains.notebook.schema import INVALID, cell_fault
from fidelity.syntax import data
from fidelity.syntax.embedded import Excerpt, read_embedded
from fidelity.syntax.markdown import read_markdown
from fidelity.syntax.patterns import compiled
from fidelity.syntax.python import read_ipython
from fidelity.tree import Group, Kind, Node, Source, Value, Verbatim

# Only these cell magics have Python for their body. IPython also takes a session pasted with its prompts.
_NOT_PYTHON = compiled(
    r"\s*+(?:%%(?:time|timeit|capture|prun|debug|python3?|pypy)(?!\S).*+\s*+)*+(?:%%|>>> |In \[\d++\]: )"
)
# Jupyter also takes an environment of LaTeX for maths, and a formula with spaces inside its dollars.
_MATHS = compiled(
    r"^[ >]*+(?P<fence>```|~~~)(?s:.*?)(?:^[ >]*+(?P=fence)|\Z)|`[^`\n]*+`|\$\$(?:[^$]++|\$(?!\$))*+\$\$"
    r"|\\begin(?P<name>\{[a-z]++\*?\})(?:(?!\\end(?P=name)|\n\n)[^$`])*+(?P<end>\\end(?P=name))?"
    r"|\$(?P<formula>[^$`\n]++)\$(?![0-9])|\\.",
    re.MULTILINE,
)
_LINE = compiled(r"^.*+$", re.MULTILINE)
# What nbformat drops as it saves; and the ids and clock times that nbclient, its extensions and Colab note at each run.
_TRANSIENT = ("trusted", "execution", "ExecuteTime", "executionInfo", "id", "outputId")


class Cell(Group):
    """The first `length` of its children were read from `excerpt`. They are Python if `is_python`.

    declared: its `cell_type`, with offsets that count as those of its children do.
    fault: why nbformat would refuse it.
    """

    __slots__ = ("declared", "excerpt", "fault", "is_python", "length")

    declared: Node | None
    excerpt: Excerpt
    fault: str | None
    is_python: bool
    length: int

    def as_lines(self) -> Cell:
        """With its code compared as another kernel's is."""
        lines = _lines(self.excerpt, kinds.CODE_LINE)
        return self.changed(children=[*lines, *self.children[self.length :]], length=len(lines), is_python=False)

    def as_retyped(self, original: Cell) -> Node:
        """As a cell of the original's kind, with its type and its text as two values that share the text's weight."""
        assert self.declared
        sort = Value(kinds.CELL_TYPE, self.declared.meaning, self.declared.start, self.declared.end)
        text = Value(kinds.SAME_SOURCE, self.excerpt.text.strip(), *self.excerpt.extent(0, len(self.excerpt.text)))
        half = sum(child.weight for child in original.children[: original.length]) / 2
        sort.weight = sort.essential = text.weight = text.essential = half
        return self.changed(kind=original.kind, children=[sort, text, *self.children[self.length :]], length=2)


class CellReader:
    """kernel: `python`, `other`, or `unknown` if the part of the file that would say is broken off.

    version: the nbformat that cells are held to. None for broken JSON, where that would say the same twice.
    """

    def __init__(self, source: Source, kernel: str, version: str | None) -> None:
        self._source = source
        self._text = source.text
        self._kernel = kernel
        self._version = version

    def read(self, node: Node) -> Node:
        context = "cell", self._kernel, self._version
        cell = self._source.record(node.start, node.end, lambda *_: self._read(node), context)
        assert isinstance(cell, Cell)
        # A report points to the source and quotes it, since the whole object may hold megabytes of output.
        cell = cell.moved(0)
        if cell.excerpt.text.strip() and not any(child.kind is kinds.CELL_TYPE for child in cell.children):
            cell.start, cell.end = (offset + cell.shift for offset in cell.excerpt.extent(0, len(cell.excerpt.text)))
        # Only now, since a problem is matched with the seed's by the place of its node.
        if cell.fault:
            self._source.problem(INVALID, cell.fault, cell, (node.start, node.end))
        return cell

    def _read(self, node: Node) -> Cell:
        text = self._text
        members = Members(text, node)
        fault = cell_fault(members.named, self._version) if self._version else None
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
        others += [unknown(text, part) for part in sorted(members.rest(), key=name_of)]
        kind = (kinds.CELLS if content or others else kinds.EMPTY_CELLS)[sort]
        cell = Cell(kind, [*content, *others], node.start, node.end)
        cell.excerpt, cell.length, cell.is_python = excerpt, len(content), is_python
        cell.declared, cell.fault = declared, fault
        return cell

    def _content(self, excerpt: Excerpt, sort: str, *, is_python: bool) -> Sequence[Node]:
        if sort == "markdown":
            return read_embedded(self._source, _with_maths_marked(excerpt), read_markdown)
        if not is_python:
            return _lines(excerpt, kinds.CODE_LINE if sort == "code" else kinds.RAW_LINE)
        problems = self._source.problem_count
        nodes = read_embedded(self._source, excerpt, read_ipython)
        if self._kernel == "unknown":
            self._source.forget_problems(problems)
        return nodes


def _with_maths_marked(excerpt: Excerpt) -> Excerpt:
    """With the marks that make Markdown leave its backslashes alone."""
    marks: dict[int, str] = {}
    for found in _MATHS.finditer(excerpt.text):
        if found["end"]:
            marks |= dict.fromkeys(found.span(), "$$")
        elif (formula := found["formula"]) and "\\" in formula and formula != formula.strip():
            marks |= dict.fromkeys(found.span("formula"), "`")
    return excerpt.with_insertions(marks)


def _lines(excerpt: Excerpt, kind: Kind) -> list[Node]:
    if not excerpt.text.strip():
        return []
    return [
        Verbatim(kind if line[0].strip() else kinds.BLANK_LINE, line[0], *excerpt.extent(*line.span()))
        for line in _LINE.finditer(excerpt.text.rstrip("\n"))
    ]
