"""The sentences and code fences round a listing, as in a reply."""

from __future__ import annotations

from fidelity.syntax.patterns import compiled

# Three words or more, the first with a capital and a later one without, and a closing mark.
_SENTENCE = r"[A-Z][a-z'\u2019]*+[,.!]?+(?=.* [a-z])(?: [^\s#<]++){2,}+"
_FENCE = r"```.*+"
# A line with a colon may head a block of `ls -R`, but then bare names follow it.
_INTRODUCTION = rf"{_SENTENCE}(?<=:)(?=\n(?:\n|```|\S*/|\.:?\n(?!\.\.\n)|.*+\n[├└]))"
_OPENING = compiled(rf"(?:\n*+(?:{_FENCE}|{_INTRODUCTION}|(?!.*/){_SENTENCE}(?<=[.!?]))\n)*+")
_CLOSING = compiled(rf"{_SENTENCE}(?<=[.!?:])")


def body_of(text: str) -> tuple[int, int]:
    """The extent of the listing itself. Within it any line may be a name, so only its edges are looked at."""
    opening = _OPENING.match(text)
    first = opening.end() if opening else 0
    last = end = len(text)
    while end > first:
        start = max(text.rfind("\n", first, end - 1) + 1, first)
        if text.startswith(("\n", "```"), start):
            last = start
        elif not _CLOSING.fullmatch(text, start, end - 1):
            break
        end = start
    return first, last
