"""Text that may be HTML, as a description's may. It is compared as it is written, word by word."""

from __future__ import annotations

import re

from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind, Node, Text

_PREFORMATTED = compiled(r"<(?:pre|script|textarea)\b")
# Blanks beside these tags do not show.
_BLOCK_TAG = compiled(
    r"(</?+(?:p|br|hr|div|h[1-6]|[uod]l|li|d[td]|table|t[rdh]|t(?:head|body|foot)|html|head|body)(?:[\s/][^<>]*+)?+>)",
    re.IGNORECASE,
)


def keeps_lines(html: str) -> bool:
    html = html.lower()
    return "white-space" in html or _PREFORMATTED.search(html) is not None


def as_html(kind: Kind, text: str, start: int, end: int, name: str) -> Node:
    return Text(kind, " ".join(_BLOCK_TAG.split(text)) if "<" in text else text, start, end, name)
