"""Whether a file's first line is a title or a card."""

from __future__ import annotations

import re

from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind, Node, Source, Text

TITLE = Kind("title", "remark")

_END = compiled(r"^[ \t]*+\.end[ \t]*+$", re.MULTILINE | re.IGNORECASE)
_LIKE_AN_ELEMENT = compiled(
    r"[ \t]*+(?:[rclvi]\S*+(?:[ \t]++\S++){2}[ \t]++"
    r"(?:[-+.]?+[0-9]\S*+[ \t]*+(?:$|[;$]|ac\b|\w++[ \t]*+=)|[{']|\w++=|(?:[ad]c|pulse|sine?|pwl)\b)"
    r"|(?:[a-z]{1,2}[0-9]|x)\w*+(?:[ \t]++\S++){2}|m\w*+(?:[ \t]++[^\s=]++){5}[ \t]++\w++=)",
    re.IGNORECASE,
)
# A library may open with its first definition, and end as a deck does.
_NEEDS_A_TITLE = compiled(r"[ \t]*+\.(?!title|inc|lib|subckt|macro|model|end|control)[a-z]", re.IGNORECASE)


def read_title(source: Source) -> list[Node]:
    """A deck's first line is its title, whatever it says. A part of a deck has no `.end`, and needs none."""
    line = source.text.partition("\n")[0]
    is_directive = _NEEDS_A_TITLE.match(line)
    if not is_directive and line.lstrip()[:1] in ("", "*", ".", ";"):
        return []
    title = Text(TITLE, line, 0, len(line))
    if is_directive or _LIKE_AN_ELEMENT.match(line):
        if not _END.search(source.text):
            return []
        source.problem("missing-title", "the first line is the title, so SPICE does not read it as a card", title)
    return [title]
