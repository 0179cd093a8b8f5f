"""Text in a table's file that is no part of the table: a code fence, a note, a refusal."""

from __future__ import annotations

from fidelity.syntax.patterns import compiled

_LINE = compiled(r"\s*+(.++)")
_FIELD_NAME = compiled(r'(?:^|,)[ "]*+[A-Za-z]++_\w++[ "]*+(?:,|$)')
_BETWEEN_FIELDS = compiled(r",(?! )")


def is_chatter(line: str) -> bool:
    """Whether it is a code fence or a sentence."""
    line = line.strip()
    return (line.startswith("```") or line.endswith((".", ":", "!", "?", "…"))) and not _BETWEEN_FIELDS.search(line)


def start_of_table(text: str) -> int:
    """Where the chatter before the header ends, or else 0. If all is chatter, the text's length."""
    end = after_chatter = 0
    while line := _LINE.match(text, end):
        if _FIELD_NAME.search(line[1]):
            return end
        if _BETWEEN_FIELDS.search(line[1]):
            return after_chatter
        end = line.end()
        if is_chatter(line[1]):
            after_chatter = end
    return len(text) if after_chatter else 0
