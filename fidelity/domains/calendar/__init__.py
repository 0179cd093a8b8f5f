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
    from fidelity.domains.calendar.headers import in_common_terms

    return *in_common_terms(seed.root, candidate.root), ()


_FIRST_LINE = r"\A\s*+(?i:BEGIN:V(?:CALENDAR|EVENT|TODO))[ \t]*+\n"

DOMAIN = Domain(
    "calendar",
    [Format("ics", _read, (".ics", ".ical", ".icalendar", ".ifb"), pattern=_FIRST_LINE)],
    aliases=("ics", "ical", "icalendar"),
    summary="iCalendar events, to-dos and time zones",
    files="pooled",
    reconcile=_reconcile,
)
