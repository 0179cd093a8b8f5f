"""Where a field's value ends, given a length that may be counted in several ways, or be wrong."""

from __future__ import annotations

import re
from itertools import islice

from fidelity.domains.hamradio.fields import may_hold_markup
from fidelity.syntax.patterns import Match, compiled

#: A name, a length and a type indicator. A tag with no length ends a record or the header, or has lost it.
TAG = compiled(r"<([A-Za-z_][\w.-]*+(?:(?: [\w.-]++)++(?=:[0-9]))?)(?::[ \t]*+([0-9]{0,12}+)(?::(\w*+))?)?>")

_ENCODINGS = (("utf-32-le", 4), ("utf-8", 1), ("utf-16-le", 2))
_APART = compiled(r"\s*+\Z|[ \t]*+(?:\n|//|<)|[ \t]++\w++:[0-9]++>")
_ASIDE = compiled(r"\s//")
_BEFORE_TAG = compiled(r"\s*+(?:\Z|<(?i:EO[RH]>|[\w. -]++:[0-9]))")
_BEFORE_END_OF_RECORD = compiled(r"\s*+<EOR>", re.IGNORECASE)
_MOST_QUOTED_TAGS = 32


def measure(run: str, length: int) -> tuple[int, bool]:
    """How much of the text between two tags is the value, and whether its length says so."""
    ink = len(run.rstrip())
    sizes = _sizes(run, length)
    if ink in sizes:
        return ink, True
    for size in sizes:
        if size < ink:
            if _APART.match(run, size) and not run[size - 1 : size].isspace() and not run.startswith("//", size):
                return size, True
        elif size < len(run) and "\n" not in run[ink:size]:
            # Blanks that are followed by a separator were written on purpose.
            return size, True
    aside = _ASIDE.search(run)
    return (len(run[: aside.start()].rstrip()) if aside else ink), False


def end_of_quoting_value(text: str, tag: Match, limit: int) -> int | None:
    """The end of a value that holds what looks like tags. None if its length has merely run into sound fields."""
    if not tag[2] or not may_hold_markup(tag[1].upper()):
        return None
    start, length = tag.end(), int(tag[2])
    following = list(islice(TAG.finditer(text, start, limit), _MOST_QUOTED_TAGS + 1))
    stop = following[-1].start() if len(following) > _MOST_QUOTED_TAGS else limit
    for size in _sizes(text[start : min(stop, start + length)], length):
        end = start + size
        if _BEFORE_TAG.match(text, end, limit) and not _are_sound(text, following, end, limit):
            return end
    return None


def _are_sound(text: str, tags: list[Match], end: int, limit: int) -> bool:
    """Whether those before `end` are fields and ends of records in their own right."""
    done = 0
    for index, tag in enumerate(tags):
        if tag.start() < done or tag.end() > end:
            continue
        run = text[tag.end() : tags[index + 1].start() if index + 1 < len(tags) else limit]
        if tag[1].upper() == "EOR":
            if run.partition("\n")[0].strip() or _BEFORE_END_OF_RECORD.match(text, tag.end()):
                return False
        elif not tag[2]:
            return False
        elif not measure(run, int(tag[2]))[1]:
            # It may quote tags in its turn.
            done = tag.end() + int(tag[2])
            if done > limit or not _BEFORE_TAG.match(text, done, limit):
                return False
    return True


def _sizes(run: str, length: int) -> list[int]:
    """How many characters the length may stand for. It may count bytes or UTF-16 units, and a line end as two."""
    head = run[:length]
    if head.isascii() and "\n" not in head:
        return [length] if len(head) == length else []
    sizes = []
    for lines in dict.fromkeys((head, head.replace("\n", "\r\n"))):
        for encoding, width in _ENCODINGS:
            value = lines.encode(encoding)[: length * width].decode(encoding, "ignore")
            if len(value.encode(encoding)) == length * width:
                sizes.append(len(value.replace("\r\n", "\n")))
    return sizes
