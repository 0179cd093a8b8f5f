"""Dates and times as people write them, brought to ISO 8601."""

from __future__ import annotations

from datetime import date, datetime, timedelta

from fidelity.syntax.patterns import Match, compiled

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {"sept": 9} | {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])
}
_WEEKDAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday"
_WEEKDAYS = {spelling: number for number, name in enumerate(_WEEKDAY_NAMES.split()) for spelling in (name, name[:3])}
_WEEKDAY = compiled(rf"(?ai)({'|'.join(_WEEKDAYS)})\.?,? ")
_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
_TIME = r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9])(?:[.,](?P<part>[0-9]{1,9}))?)?"
_CLOCK = compiled(rf"{_TIME}(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?(?: ?(?P<zone>Z|UTC|[-+][01][0-9](?::?[0-5][0-9])?))?")
_IS_ISO = compiled(r"[0-9]{4}-[0-9]{2}-[0-9]{2}").fullmatch
_YEAR_FIRST = compiled(r"(?P<year>[0-9]{4})([-/.])(?P<month>[0-9]{1,2})\2(?P<day>[0-9]{1,2})")
_YEAR_LAST = compiled(rf"(?P<first>[0-9]{{1,2}})(?P<mark>[-/.])(?P<second>[0-9]{{1,2}})(?P=mark){_YEAR}")
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_NAMED = (
    compiled(rf"{_DAY}\.?[-/ ](?P<month>[A-Za-z]{{3,9}})\.?,?[-/ ]{_YEAR}"),
    compiled(rf"(?P<month>[A-Za-z]{{3,9}})\.?[- ]{_DAY},?[- ](?P<year>[0-9]{{4}})"),
)
_ORDERED = compiled(r"\n([0-9]{1,2}+)([-/.])([0-9]{1,2}+)\2(?:[0-9]{2}){1,2}(?![^\s,T])")
_BEFORE_TIME = compiled(r"T|,? +")
# As spreadsheets have it, 29 is 2029 and 30 is 1930.
_LAST_SHORT_YEAR = 29
_LONGEST = 60


def read_date(text: str, day_first: bool | None = None) -> tuple[str, ...]:
    """The readings of a date, a time or both: none if it is neither, two if it is ambiguous.

    `day_first` decides only what could be read both ways. With points, the day is first unless it says otherwise.
    With the wrong day of the week before it, a date is none.
    """
    if len(text) > _LONGEST:
        return ()
    if _IS_ISO(text):
        try:
            date.fromisoformat(text)
        except ValueError:
            return ()
        return (text,)
    if ":" in text and (clock := _CLOCK.fullmatch(text)):
        time = _time_of(clock)
        return (spell_time(*time) + (clock["zone"] or ""),) if time else ()
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    days, end = _days(text, day_first)
    if weekday:
        days = [day for day in days if day.weekday() == _WEEKDAYS[weekday[1].lower()]]
    if end == len(text) or not days:
        return tuple(day.isoformat() for day in days)
    gap = _BEFORE_TIME.match(text, end)
    clock = _CLOCK.fullmatch(text, gap.end()) if gap else None
    if clock is None or (time := _time_of(clock)) is None:
        return ()
    try:
        return tuple(_moment(day, *time, clock["zone"]) for day in days)
    except OverflowError:
        return ()


def count_date_orders(lines: str) -> tuple[int, int, int]:
    """How many lines are dates that show the day to come first, that show the month to, and that could be either."""
    day_first = month_first = either = 0
    for first, _, second in _ORDERED.findall(f"\n{lines}"):
        a, b = int(first), int(second)
        day_first += b <= 12 < a <= 31
        month_first += a <= 12 < b <= 31
        either += a != b and a <= 12 >= b
    return day_first, month_first, either


def spell_time(seconds: int, fraction: str = "") -> str:
    """A time of day or a duration, with the digits after the seconds' point."""
    fraction = fraction.rstrip("0")
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction and '.'}{fraction}"


def spell_moment(day: date, seconds: int, fraction: str = "") -> str:
    """A date with its time. Midnight is the date alone, as a spreadsheet cannot tell the two apart."""
    return f"{day}T{spell_time(seconds, fraction)}" if seconds or fraction.strip("0") else day.isoformat()


def _days(text: str, day_first: bool | None) -> tuple[list[date], int]:
    """The dates that the start of the text may mean, and where that part ends."""
    if match := _YEAR_FIRST.match(text):
        orders = [(int(match["month"]), int(match["day"]))]
    elif match := _YEAR_LAST.match(text):
        if match["mark"] != "/" and len(match["year"]) == 2 and len(match[0]) < len("01.02.24"):
            return [], 0  # a version or a section, as 1.2.10
        first, second = int(match["first"]), int(match["second"])
        orders = [(second, first), (first, second)]
        if match["mark"] == "." and day_first is None:
            day_first = True
    elif (match := _NAMED[0].match(text) or _NAMED[1].match(text)) and match["month"].lower() in _MONTHS:
        orders = [(_MONTHS[match["month"].lower()], int(match["day"]))]
    else:
        return [], 0
    year = int(match["year"])
    if len(match["year"]) == 2:
        year += 2000 if year <= _LAST_SHORT_YEAR else 1900
    days = []
    for month, day in dict.fromkeys(orders):
        try:
            days.append(date(year, month, day))
        except ValueError:
            continue
    if len(days) == 2 and day_first is not None:
        del days[1 if day_first else 0]
    return days, match.end()


def _time_of(clock: Match) -> tuple[int, str] | None:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            return None
        hour = hour % 12 + 12 * (clock["half"] in "Pp")
    return hour * 3600 + int(clock["minute"]) * 60 + int(clock["second"] or 0), clock["part"] or ""


def _moment(day: date, seconds: int, fraction: str, zone: str | None) -> str:
    if zone is None:
        return spell_moment(day, seconds, fraction)
    if zone[0] in "+-":
        offset = int(zone[1:3]) * 3600 + int(zone[3:].lstrip(":") or 0) * 60
        seconds -= offset if zone[0] == "+" else -offset
    moment = datetime(day.year, day.month, day.day) + timedelta(seconds=seconds)
    return f"{moment.date()}T{spell_time(seconds % 86_400, fraction)}Z"
