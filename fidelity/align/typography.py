"""Quotes, dashes and spaces that differ only in their kind."""

from __future__ import annotations

import re

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛", "'")
    | dict.fromkeys("“”„‟", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u2060", "")
    | {"…": "..."}
)
_DASHES = re.compile(r"-{2,3}")


def is_typographic(before: str, after: str) -> bool:
    """Whether the two differ only in their kinds of quotes, dashes and spaces."""
    return not (before.isascii() and after.isascii()) and plain_words(before) == plain_words(after)


def plain_words(text: str) -> list[str]:
    return _DASHES.sub("-", text.translate(_TYPOGRAPHY)).split()
