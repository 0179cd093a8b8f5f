"""Lists under headings, as people type them in plain text or in Markdown."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from fidelity.options import Options
from fidelity.syntax.patterns import compiled
from fidelity.syntax.wrapping import Page, wrapped_alike
from fidelity.tree import Group, Heading, Kind, Node, Source, Text, Value

_LEVEL = Kind("level", "remark", optional=True)

#: The level of a heading that has no `#`.
UNRANKED = 7
#: The marker of a table's row.
ROW = "|"
#: A pattern for the lines that a file may open with, if it is not to hold code, nor be an example in code or markup.
PLAIN_LINES = r"""(?!(?:.*+\n)*? *+```)(?:(?![ \t]*+(?:~~~|[<{]))(?!.*(?:\"{3}|'{3}|`$)).*+\n){0,40}?"""

_LINE = compiled(
    r"^(?P<indent>[^\S\n]*+)(?:(?P<rule>(?:[-=_*~+─━═] ?){3,}+[^\S\n]*+$|(?=\|?[ :]*+--)[-:| ]{5,}+$)"
    r"|(?:(?P<marker>#{1,6}|[-*+•·▢]|[0-9]{1,6}[.)])[^\S\n]++(?:\[ \] )?|(?P<row>\|)[^\S\n]*+)?(?P<body>\S.*+))",
    re.MULTILINE,
)
_FRAMED = compiled(r"([-=*~─━═])\1++ *+([^\s*](?:.{0,120}?[^\s*])??) *+\1{2,}+:?")
_BOLD = compiled(r"\*\*(?=\S)((?:[^*]|\*(?!\*)){1,400}+)\*\*")
_BROKEN_WORD = compiled(r"(?<=\w-)\n[^\S\n]*+(?!and\b|or\b|to\b)")
_CELL_BORDER = compiled(r"(?<!\\)\|")


@dataclass(slots=True)
class Line:
    """A line that is neither blank nor ruled.

    marker: its bullet, its number with the point, or `ROW`. The `body` follows it, from the offset `inner`.
    level: above 0 if it is marked as a heading: by `#`, by a frame or a rule, or by being all bold.
    opens: a blank line, a rule or a code fence stands above it, or no line does.
    """

    start: int
    inner: int
    end: int
    indent: int
    marker: str
    body: str
    level: int
    opens: bool


def front_matter(source: Source) -> list[Node]:
    if not source.text.startswith(("---\n", "+++\n")):
        return []
    from fidelity.syntax.markdown.front_matter import read_front_matter

    node = read_front_matter(source)
    return [node] if node else []


def read_outline(text: str, start: int = 0) -> list[Line]:
    lines: list[Line] = []
    done = -2
    for match in _LINE.finditer(text, start):
        indent, rule, marker, row, body = match.groups("")
        adjacent = match.start() == done + 1
        if rule:
            if adjacent and (above := lines[-1]).opens and not (above.marker or above.level):
                above.level = UNRANKED
            continue
        body, inner, level = body.rstrip(), match.start("body"), 0
        end, done = inner + len(body), match.end()
        if body.startswith("```") and "`" not in body.lstrip("`"):
            # A code fence continues no line, and none continues it.
            adjacent, done = False, -2
        elif marker.startswith("#"):
            marker, level = "", len(marker)
            if (open_ended := body.rstrip("#")).endswith(" "):
                body = open_ended.rstrip()
        elif not marker and (framed := _FRAMED.fullmatch(body)) and "**" not in framed[2]:
            body, inner, level = framed[2], inner + framed.start(2), UNRANKED
        lines.append(Line(match.end("indent"), inner, end, len(indent), marker or row, body, level, not adjacent))
    return lines


def plain(text: str) -> str:
    """The words on one line, without bold type."""
    if "\n" in text:
        text = _BROKEN_WORD.sub("", text)
    return " ".join((_BOLD.sub(r"\1", text) if "**" in text else text).split())


def cells(row: str) -> list[str]:
    """The cells of a row's body."""
    return [plain(cell) for cell in _CELL_BORDER.split(row.removesuffix("|"))]


def heading(kind: Kind, words: Text, line: Line) -> Heading:
    """Its level is compared only where both sides show one."""
    children: list[Node] = [words]
    if 0 < line.level < UNRANKED:
        children.append(Value(_LEVEL, str(line.level), line.start, line.inner))
    return Heading(kind, children, line.start, line.end, title=words.shown, level=line.level or UNRANKED)


def rewrapped(
    seed: Node, candidate: Node, options: Options, read: Callable[[Source], Group], parts: Callable[[Line, Line], bool]
) -> tuple[Node, Node]:
    """Two files, read again with the seed's line breaks if more of their entries then agree.

    A break is more than wrapping beside a heading or a row, where the next word would fit, or if it `parts` records.
    """

    def firm(page: Page) -> set[int]:
        lines = read_outline(page.text, page.body)
        width = max((_width(line) for line in lines if " " in line.body), default=0)
        return {
            below.start
            for line, below in pairwise(lines)
            if not (_width(line) and _width(below))
            or _width(line) + len(below.body.split(None, 1)[0]) < width
            or parts(line, below)
        }

    old, new = wrapped_alike(seed, candidate, options, read, firm)
    if (old is seed and new is candidate) or _disagreement(old, new) >= _disagreement(seed, candidate):
        return seed, candidate
    return old, new


def _disagreement(seed: Node, candidate: Node) -> int:
    return len(digests_in(seed) ^ digests_in(candidate))


def _width(line: Line) -> int:
    """0 for a heading or a row, which is never wrapped."""
    return 0 if line.level or line.marker == ROW else line.indent + line.end - line.start


def digests_in(root: Node) -> set[int]:
    return {node.digest for node in root.children}
