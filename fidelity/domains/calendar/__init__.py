"""iCalendar: events, to-dos, journal entries, free/busy times and time zones.

Content is every component, property and parameter. Ignored are their order, folding, the spelling of
escapes, the case of names, and a header or a time zone that several calendars repeat.
https://www.rfc-editor.org/rfc/rfc5545
"""

from collections.abc import Sequence

from fidelity.options import Options
from fidelity.tree import Domain, Format, Group, Node, Side, Source


def _read(source: Source) -> Group:
    from fidelity.domains.calendar.stream import read_stream

    return read_stream(source)


def _reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    from fidelity.domains.calendar.stream import with_one_header

    return with_one_header(seed.root), with_one_header(candidate.root), ()


DOMAIN = Domain(
    "calendar",
    [Format("ics", _read, (".ics", ".ical", ".icalendar", ".ifb"), pattern=r"\A\s*+(?i:BEGIN:VCALENDAR)[ \t]*+\n")],
    aliases=("ics", "ical", "icalendar"),
    summary="iCalendar events, to-dos and time zones",
    files="pooled",
    reconcile=_reconcile,
)
