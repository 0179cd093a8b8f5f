"""Postings as job sites list them: no keys and no heading, but a few short lines and then prose."""

from __future__ import annotations

import re

from fidelity.domains.jobboard.blocks import Block
from fidelity.domains.jobboard.fields import PAY, TITLE, read_field
from fidelity.syntax.patterns import compiled
from fidelity.syntax.prose import PARAGRAPH, prose_of

_SHORT = r"[^\W_a-z].{1,80}+(?<![.:!?,])"
_PAY = r"(?:(?:From|Up to) )?[$€£]\d.{0,60}+"
_NEXT = r"\n[ \t]*+"
_PARTED = r".{0,80}?(?<!\S)[-–—|·•] "
_CARD = compiled(
    # `Acme | Analyst | Reno`: sites differ in which part is which.
    r"(?P<headline>(?:[^|\n]{1,80}+\|){2,8}+[^|\n]{1,80}+)$"
    # Any two of the three lines will do, so that a posting which loses one is still a posting.
    rf"|(?={_SHORT}{_NEXT}(?:{_PARTED}|(?:.*+{_NEXT})?{_PAY}$))"
    rf"(?:(?!{_PARTED}.*+{_NEXT}{_PAY}$)(?P<title>{_SHORT}){_NEXT})?"
    rf"(?:(?P<byline>{_SHORT})(?:{_NEXT}(?={_PAY}$))?)?(?P<pay>{_PAY})?$",
    re.MULTILINE,
)
_FENCE = compiled(r"```.*+\n")
_ROLES = {"headline": TITLE, "title": TITLE, "byline": "byline", "pay": PAY}


def read_card(text: str, block: Block) -> list[Block]:
    """The fields and the prose of a paragraph that opens a posting, after any code fence; else nothing."""
    if block.sort not in ("line", "other") or block.nodes[0].kind is not PARAGRAPH:
        return []
    fence = _FENCE.match(text, block.start, block.end)
    if not (card := _CARD.match(text, fence.end() if fence else block.start, block.end)):
        return []
    blocks = [_prose(text, *fence.span())] if fence else []
    blocks += [
        Block("field", [read_field(text, name, role, *card.span(name))], *card.span(name))
        for name, role in _ROLES.items()
        if card[name]
    ]
    if card.end() < block.end:
        blocks.append(_prose(text, card.end(), block.end))
    return blocks


def _prose(text: str, start: int, end: int) -> Block:
    prose = prose_of(PARAGRAPH, text, start, end)
    return Block("other", [prose], prose.start, prose.end)
