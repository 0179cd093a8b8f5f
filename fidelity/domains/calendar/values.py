"""One spelling for each typed value (RFC 5545 section 3.3). Each function gives None for what is not of its type."""

from __future__ import annotations

from datetime import datetime

from fidelity.syntax.patterns import compiled
from fidelity.tree import canonical_number

DAY = 86400

_MOMENT = compiled(r"[0-9]{8}(?:T[0-9]{6}Z?)?")
_COUNT = "([0-9]{1,12})"
_DURATION = compiled(rf"([-+]?)P(?=.)(?:{_COUNT}W)?(?:{_COUNT}D)?(?:T(?=.)(?:{_COUNT}H)?(?:{_COUNT}M)?(?:{_COUNT}S)?)?")
_INTEGER = compiled(r"[-+]?[0-9]++")
_OFFSET = compiled(r"([-+][0-9]{4})(?:00|([0-9]{2}))?")
_PADDING = compiled(r"^\+?(-?)0*(?=[0-9])")
_FREQUENCIES = {f"FREQ={each}LY" for each in ("SECOND", "MINUTE", "HOUR", "DAI", "WEEK", "MONTH", "YEAR")}
_RULE_DEFAULTS = ("INTERVAL=1", "WKST=MO")


def clock(value: str) -> datetime | None:
    """What the clock shows at a date or a date-time, whatever its zone."""
    if not _MOMENT.fullmatch(value):
        return None
    try:
        return datetime.fromisoformat(value[:13] + "59" if value[13:15] == "60" else value[:15])  # a leap second
    except ValueError:
        return None


def moment(value: str) -> str | None:
    """A date, a date-time, or a period."""
    value = value.upper()
    start, slash, end = value.partition("/")
    if clock(start) is None:
        return None
    if not slash or clock(end):
        return value
    length = duration(end)
    return length and f"{start}/{length}"


def duration(value: str, *, even_days: bool = False) -> str | None:
    """Days are kept apart from hours, since a day on which the clocks change has 23 or 25."""
    match = _DURATION.fullmatch(value.upper())
    if not match:
        return None
    weeks, days, hours, minutes, seconds = map(int, match.groups("0")[1:])
    days, seconds = 7 * weeks + days, 3600 * hours + 60 * minutes + seconds
    if even_days:
        days, seconds = divmod(DAY * days + seconds, DAY)
    return f"{'-' if match[1] == '-' and (days or seconds) else ''}P{days}DT{seconds}S"


def trigger(value: str) -> str | None:
    """Writers give one lead time as `-P1D` or as `-PT1440M`."""
    return duration(value, even_days=True) or moment(value)


def offset(value: str) -> str | None:
    match = _OFFSET.fullmatch(value)
    return "".join(match.groups("")) if match else None


def rule(value: str) -> str | None:
    """The parts of a recurrence rule, and the items of their lists, are sets."""
    parts = []
    for part in filter(None, value.upper().split(";")):
        name, _, items = part.partition("=")
        if name != "UNTIL":
            items = ",".join(sorted(_PADDING.sub(r"\1", item) for item in items.split(",")))
        parts.append(f"{name}={items}")
    if _FREQUENCIES.isdisjoint(parts) or len({part.partition("=")[0] for part in parts}) < len(parts):
        return None
    return ";".join(sorted(part for part in parts if part not in _RULE_DEFAULTS))


def integer(value: str) -> str | None:
    return canonical_number(value) if _INTEGER.fullmatch(value) else None


def position(value: str) -> str | None:
    latitude, _, longitude = (canonical_number(part.strip()) for part in value.partition(";"))
    return latitude and longitude and f"{latitude} {longitude}"


def address(value: str) -> str:
    """The case of the scheme and of a mail domain means nothing."""
    if value[:7].lower() != "mailto:":
        return value
    local, at, domain = value[7:].partition("@")
    return f"mailto:{local}{at}{domain.lower()}"
