"""Spellings of XML Schema's types, for a `vocabulary.Field`. https://www.w3.org/TR/xmlschema-2/"""

from __future__ import annotations

from datetime import date

from fidelity.syntax.data import canonical_moment
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.vocabulary import double

_DAY = r"[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
_IN_UTC = compiled(rf"({_DAY}T(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9])(?:\.0++)?+Z").fullmatch
_MOMENT = compiled(r"([0-9-]{10})(?:T(?:[01][0-9]|2[0-4]):[0-5][0-9]:(?:[0-5][0-9]|60).*+)?+").fullmatch


def decimal(text: str) -> str | None:
    """One number, as a double."""
    return double(text.strip())


def date_time(text: str) -> str | None:
    """An instant in UTC; or a local time or a day, which equals no instant."""
    if usual := _IN_UTC(text):
        return f"{usual[1]}Z"
    moment = canonical_moment(text.strip())
    if not (match := _MOMENT(moment or "")):
        return None
    try:
        date.fromisoformat(match[1])
    except ValueError:
        return None
    return moment
