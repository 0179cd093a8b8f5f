"""The only ways by which a document's text gets into a page."""

from __future__ import annotations

import re
from html import escape

from fidelity.render.wording import printable, spelled_out

_UNUSUAL = re.compile(r"[^\t\n -~]")
_WIDE_SPACES = "\u00a0\u2009\u202f\u3000"


def plain(text: str) -> str:
    """For an attribute or a title: on one line, and with no markup."""
    return escape(printable(text))


def shown(text: str, *, exact: bool = True) -> str:
    """For an element's content. Controls are spelled out, so that none can hide or reorder what is beside it.

    Unless `exact`, the spaces of ordinary typography stay spaces.
    """
    escaped = escape(text)
    if text.isprintable():
        return escaped

    def spelled(match: re.Match[str]) -> str:
        spelling = spelled_out(escaped, match.start())
        if spelling == match[0] or (not exact and match[0] in _WIDE_SPACES):
            return match[0]
        return f'<bdi class="control">{spelling}</bdi>'

    return _UNUSUAL.sub(spelled, escaped)


def isolated(text: str) -> str:
    """A name within a sentence, whose direction must not spread to the words around it."""
    return f"<bdi>{plain(text)}</bdi>"
