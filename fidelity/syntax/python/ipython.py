"""What a cell of IPython has that a module lacks."""

from __future__ import annotations

from fidelity.syntax.patterns import compiled
from fidelity.syntax.python import kinds
from fidelity.syntax.python.lines import Line, code_of
from fidelity.syntax.tokens import skip
from fidelity.tree import Node, Value, Verbatim

_CELL_MAGICS = compiled(r"(?:\s*+%%.*+)++")
_ASSIGNED_MAGIC = compiled(r"([\w., \t]++)=[ \t]*+(?=[!%])")


def end_of_cell_magics(text: str) -> int:
    """Where those end that the cell begins with."""
    return skip(_CELL_MAGICS, text, 0)


def read_magic(text: str, line: Line) -> Node:
    written = text[line.start : line.end].rstrip()
    if assigned := _ASSIGNED_MAGIC.match(written):
        names = ", ".join(name.strip() for name in assigned[1].split(","))
        written = f"{names} = {written[assigned.end() :]}"
    return Verbatim(kinds.MAGIC, written, line.start, line.end, title=written.partition("\n")[0])


def without_margin(lines: list[Line]) -> list[Line]:
    """IPython takes the indentation of a cell's first line off every line."""
    margin = lines[0].indent if lines else ""
    return [line._replace(indent=line.indent.removeprefix(margin)) for line in lines] if margin else lines


def closing_semicolon(text: str, lines: list[Line]) -> list[Node]:
    """At the end of a cell, a semicolon hides the result."""
    last = next((line for line in reversed(lines) if text[line.start] != "#"), None)
    if last is None or last.fault or last.is_magic or text.find(";", last.start, last.end) < 0:
        return []
    code = code_of(text, last.start, last.end).text.rstrip()
    end = last.start + len(code)
    return [Value(kinds.SEMICOLON, ";", end - 1, end)] if code.endswith(";") else []
