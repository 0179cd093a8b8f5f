"""Put a line at the level that its tag must have, so that one wrong digit does not rearrange its record."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter

from fidelity.domains.genealogy.index import Entry
from fidelity.domains.genealogy.tags import DETAILS, FACTS, RECORDS
from fidelity.syntax.patterns import compiled

_MISPLACED = compiled(rf"\n[ \t]*+(?:([02-9])(?= (?:{FACTS})\s)|([01](?= (?:{DETAILS})\s)|[3-9](?= PLAC\s)))")


def at_due_levels(text: str, entries: Sequence[Entry]) -> str:
    """The text with the same offsets. In other records than these, programs put the same tags elsewhere."""
    parts: list[str] = []
    done = 0
    for line in _MISPLACED.finditer(text):
        record = entries[bisect_right(entries, line.start(), key=attrgetter("start")) - 1].tag
        if record in RECORDS or (record == "HEAD" and line[1]):
            parts += text[done : line.end() - 1], "1" if line[1] else "2"
            done = line.end()
    return "".join(parts) + text[done:]
