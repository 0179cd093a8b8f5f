"""The regular expressions that a journal holds, of which only those that cannot run long are used."""

from __future__ import annotations

import re

from fidelity.syntax.patterns import Pattern, compiled

#: The longest account name that a pattern is tried on.
LONGEST_NAME = 200

_ESCAPE_OR_SET = compiled(r"\\[^0-9]|\[\^?[^\[\]\\&|~]+\]")
# A repeated group, a count, an extension, a back reference, or a set that Python would warn of.
_RISKY = compiled(r"\)[*+]|[{\[\\]|\(\?|[*+?][*+]")


def bounded_pattern(text: str) -> tuple[Pattern, int] | None:
    """The pattern and the power of a name's length that a search may take, or None if it may take more."""
    if len(text) > LONGEST_NAME or "--" in text:
        return None
    shape = _ESCAPE_OR_SET.sub("x", text)
    choices = 2 ** shape.count("?") * (shape.count("|") + 1) ** max(shape.count("("), 1)
    repeats = shape.count("*") + shape.count("+")
    if _RISKY.search(shape) or repeats > 3 or choices > 64:
        return None
    try:
        return re.compile(text, re.IGNORECASE), repeats + (not text.startswith("^") or "|" in shape)
    except re.error:
        return None


def search_cost(name: str, power: int) -> int:
    """What a search is charged, in bytes of the document's limit."""
    return 192 + int(len(name) ** power) // 256
