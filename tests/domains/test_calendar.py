"""iCalendar, as RFC 5545 defines it."""

import re

import icalendar
import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity

CHOIR = (FIXTURES / "calendar" / "choir.ics").read_text(encoding="utf-8")
UNFOLDED = CHOIR.replace("\n ", "")
HEAD = CHOIR[: CHOIR.index("BEGIN:VEVENT")]
ZONE = HEAD[HEAD.index("BEGIN:VTIMEZONE") :]
ENTRIES = [match[0] for match in re.finditer(r"(?s)BEGIN:(\S+)\n.*?END:\1\n", CHOIR[len(HEAD) :])]
SERIES = "2031-03-04 Rehearsal"
EXDATES = "EXDATE;TZID=Europe/Berlin:20310408T190000,20310410T190000,20310501T190000\n"


def calendar(entries, head=HEAD):
    return head + "".join(entries) + "END:VCALENDAR\n"


def event(lines):
    return calendar([f"BEGIN:VEVENT\nUID:a@example.org\n{lines}\nEND:VEVENT\n"])


def test_a_lost_exdate_is_critical():
    days = ("20310408", "20310410", "20310501")
    lost = [(f"{SERIES} > EXDATE {day}T190000", "deleted", "critical") for day in days]
    assert summary(fidelity.score(CHOIR, edited(CHOIR, EXDATES, ""))) == lost
    assert summary(fidelity.score(CHOIR, edited(CHOIR, ",20310410T190000", ""))) == [lost[1]]


@pytest.mark.parametrize("head", ["EXDATE", "EXDATE;TZID=Europe/Lisbon", "EXDATE;TZD=Europe/Berlin"])
def test_a_damaged_parameter_of_a_list_is_one_change(head):
    report = fidelity.score(CHOIR, edited(CHOIR, "EXDATE;TZID=Europe/Berlin", head))
    assert summary(report) == [(f"{SERIES} > EXDATE 20310408T190000", "corrupted", "critical")]
    assert report.changes[0].seed.line == CHOIR.splitlines(keepends=True).index(EXDATES) + 1


def test_exdates_on_several_lines_are_one_list():
    lines = [f"EXDATE;TZID=Europe/Berlin:2031{day}T190000\n" for day in ("0501", "0408", "0410")]
    assert_intact(CHOIR, edited(CHOIR, EXDATES, "".join(lines)))
    change = only_change(CHOIR, edited(CHOIR, EXDATES, "".join(lines[1:])))
    assert (change.path, change.severity) == (f"{SERIES} > EXDATE 20310501T190000", "critical")


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("DTSTART;TZID=Europe/Berlin:20310304", "DTSTART:20310304", f"{SERIES} > DTSTART"),
        ("DTSTART:20310210T080000Z", "DTSTART:20310210T080000", "2031-02-10 Order the scores > DTSTART"),
        ("Berlin:20310304T19", "Lisbon:20310304T19", f"{SERIES} > DTSTART"),
        ("20310304T190000", "20310304T193000", f"{SERIES} > DTSTART"),
        ("20310304T210000", "20310304T220000", f"{SERIES} > DTEND"),
        ("BYDAY=TU,TH", "BYDAY=TU", f"{SERIES} > RRULE"),
        ("PT1H30M", "PT1H", "2031-03-11 Rehearsal (override) > DURATION"),
        ("20310318T190000", "20310320T190000", "2031-03-18 Rehearsal (override) > RECURRENCE-ID"),
        ("20320612", "20320613", "2031-06-14 Summer festival > RDATE 20320612"),
        ("54.32;10.14", "10.14;54.32", "2031-06-14 Summer festival > GEO"),
        ("20310228T17", "20310227T17", "2031-02-10 Order the scores > DUE"),
        ("bram@", "brom@", f"{SERIES} > ATTENDEE bram@example.org"),
        ("ACCEPTED", "DECLINED", f"{SERIES} > ATTENDEE tamsin@example.org > PARTSTAT"),
        ("TO:+0200", "TO:+0300", "time zone Europe/Berlin > 1981-03-29 daylight time > TZOFFSETTO"),
    ],
)
def test_essential_changes(old, new, path):
    assert summary(fidelity.score(CHOIR, edited(CHOIR, old, new))) == [(path, "corrupted", "critical")]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Gemeindesaal", "Kirche", (f"{SERIES} > LOCATION", "corrupted", "major")),
        ("-PT60M", "-PT6M", (f"{SERIES} > alarm -PT60M > TRIGGER", "corrupted", "major")),
        (";LANGUAGE=en", "", ("2031-06-14 Summer festival > SUMMARY > LANGUAGE", "deleted", "major")),
        ("20310201T101500Z", "20310301T101500Z", (f"{SERIES} > DTSTAMP", "corrupted", "minor")),
        ("Planner 3", "Diary", ("PRODID", "corrupted", "minor")),
        (ENTRIES[1], "", ("2031-03-11 Rehearsal (override)", "deleted", "critical")),
        (
            "BEGIN:VALARM\nACTION:DISPLAY\nDESCRIPTION:Leave now\nTRIGGER:-PT60M\nEND:VALARM\n",
            "",
            (f"{SERIES} > alarm -PT60M", "deleted", "major"),
        ),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "",
)
def test_other_changes(old, new, expected):
    assert summary(fidelity.score(CHOIR, edited(CHOIR, old, new))) == [expected]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("SUMMARY:Choir practice", "SUMMARY:Choir prac\n tice", True),
        ("SUMMARY:Choir practice", "SUMMARY:Choir\n\t practice", True),
        ("SUMMARY:Choir practice", "SUMMARY:Choir\n practice", False),
        ("SUMMARY:Choir practice", "SUMMARY:Choir prac\n  tice", False),
        ("SUMMARY:Choir", "summary\n :Choir", True),
        ("SUMMARY:Choir", "SUMMARY:choir", False),
        (r"SUMMARY:a\, b\; c\nd", r"SUMMARY:a, b; c\Nd", True),
        (r"SUMMARY:a\nb", "SUMMARY:a b", False),
        (r"SUMMARY:a\nb", r"SUMMARY:a\\nb", False),
        ("CATEGORIES:a,b", "CATEGORIES:b\nCATEGORIES:a", True),
        ("CATEGORIES:a,b", r"CATEGORIES:a\,b", False),
        ("CATEGORIES:a,b", "CATEGORIES:a, b", True),
        ("EXDATE:20310304,20310305", "EXDATE:20310304,,20310305", False),
        ("EXDATE:20310304,20310305", "EXDATE:20310304, 20310305", False),
        ("EXDATE;TZID=A:20310304\nEXDATE:20310305", "EXDATE:20310304\nEXDATE;TZID=A:20310305", False),
        ("SUMMARY:Choir", "SUMMARY:Choir  ", True),
        ("SUMMARY:Choir", "SUMMARY: Choir", False),
        ("SUMMARY:Choir", "SUMMARY :Choir", False),
        ("SUMMARY:Choir", "SUMMARY;:Choir", False),
        ("DTSTART;TZID=A:20310304T190000", "DTSTART; TZID=A:20310304T190000", False),
        ("DTSTART;TZID=A:20310304T190000", "DTSTART;TZID= A:20310304T190000", False),
        ("PRIORITY:3", "PRIORITY:+03", True),
        ("PRIORITY:3", "PRIORITY:3.0", False),
        ("REQUEST-STATUS:2.0;Success", r"REQUEST-STATUS:2.0\;Success", False),
        ("RRULE:FREQ=DAILY;INTERVAL=2", "RRULE:FREQ=DAILY;INTERVAL=2;INTERVAL=1", False),
        ("ATTENDEE;RSVP=TRUE:urn:a", "ATTENDEE;RSVP=TRUE;RSVP=FALSE:urn:a", False),
        ("STATUS:CONFIRMED", "STATUS:Confirmed", True),
        ("ATTENDEE;CN=Al;ROLE=CHAIR:mailto:a@example.org", 'attendee;role=chair;cn="Al":MAILTO:a@Example.org', True),
        ("ATTENDEE;CN=Al:mailto:a@example.org", "ATTENDEE;CN=AL:mailto:a@example.org", False),
        ('ATTENDEE;CN="Al, B":mailto:a@example.org', "ATTENDEE;CN=Al, B:mailto:a@example.org", False),
        ("ATTENDEE;RSVP=FALSE:mailto:a@example.org", "ATTENDEE:mailto:a@example.org", True),
        ("ATTENDEE;RSVP=TRUE:mailto:a@example.org", "ATTENDEE:mailto:a@example.org", False),
        ("ATTENDEE;ROLE=CHAIR:urn:a\nATTENDEE:urn:b", "ATTENDEE:urn:a\nATTENDEE;ROLE=CHAIR:urn:b", False),
        ("X-A;X-B=1^^2:c", "X-A;X-B=1^2:c", True),
        ("RRULE:FREQ=WEEKLY;BYDAY=MO,+1WE", "RRULE:byday=1we,mo;INTERVAL=1;WKST=MO;FREQ=WEEKLY", True),
        ("RRULE:FREQ=MONTHLY;BYDAY=1WE", "RRULE:FREQ=MONTHLY;BYDAY=-1WE", False),
        ("RRULE:FREQ=WEEKLY", "RRULE:FREQ=WEEKLY;WKST=SU", False),
        ("DTSTART;VALUE=DATE-TIME:20310304T190000Z", "DTSTART;TZID=UTC:20310304T190000", True),
        ("DTSTART;TZID=Europe/Berlin:20310304T190000", "DTSTART:20310304T180000Z", False),
        ("DTSTART;VALUE=DATE:20310304", "DTSTART:20310304T000000", False),
        ("RECURRENCE-ID:20310304T190000Z", "RECURRENCE-ID;RANGE=THISANDFUTURE:20310304T190000Z", False),
        ("DURATION:PT90M", "DURATION:PT1H30M", True),
        ("DTSTART:20310329T190000Z\nDURATION:P1D", "DTSTART:20310329T190000Z\nDURATION:PT24H", True),
        ("DTSTART;TZID=A:20310329T190000\nDURATION:P1D", "DTSTART;TZID=A:20310329T190000\nDURATION:PT24H", False),
        ("GEO:54.320;+10.14", "GEO:54.32;10.14", True),
    ],
)
def test_spellings(first, second, is_same):
    assert_same_or_changed(event(first), event(second), is_same)


@pytest.mark.parametrize("width", [1, 7, 74])
def test_folding_anywhere(width):
    folded = "".join("\n ".join(re.findall(f".{{1,{width}}}", line)) + "\n" for line in UNFOLDED.splitlines())
    assert_intact(CHOIR, folded, "calendar")


def test_folding_between_the_bytes_of_a_character():
    data = CHOIR.encode()
    assert_intact(data, edited(data, b"\xc3\xbc", b"\xc3\r\n \xbc"))
    assert only_change(data, edited(data, b"\xc3\xbc", b"\xc3\r\n \xb6")).path == f"{SERIES} > LOCATION"


def test_order_is_free_but_each_entry_keeps_its_own():
    def backwards(run):
        return "".join(reversed(run[0].splitlines(keepends=True)))

    assert_intact(CHOIR, calendar([*ENTRIES[::-1], ZONE], edited(HEAD, ZONE, "")))
    assert_intact(CHOIR, re.sub(r"(?m)(?:^(?!BEGIN|END).+\n)+", backwards, UNFOLDED))
    swapped = CHOIR.replace("PT1H30M", "#").replace("PT2H", "PT1H30M").replace("#", "PT2H")
    assert [change.path for change in fidelity.score(CHOIR, swapped).changes] == [
        "2031-03-11 Rehearsal (override) > DURATION",
        "2031-03-18 Rehearsal (override) > DURATION",
    ]
    alarm = "BEGIN:VALARM\nTRIGGER:-PT5M\nEND:VALARM\nEND:VEVENT"
    first, second = (edited(each, "END:VEVENT", alarm) for each in ENTRIES[1:3])
    assert_same_or_changed(calendar([first, ENTRIES[2]]), calendar([ENTRIES[1], second]), False)


PARTS = {f"part{index}.ics": calendar([entry]) for index, entry in enumerate(ENTRIES)}


@pytest.mark.parametrize("name", ["choir.ics", "part0.ics"])
def test_a_calendar_split_over_files_is_intact(name):
    assert_intact({name: CHOIR}, PARTS)
    assert_intact({name: CHOIR}, {name: "".join(PARTS.values())})
    assert_intact({name: calendar(ENTRIES[::2]), "rest.ics": calendar(ENTRIES[1::2])}, PARTS)


@pytest.mark.parametrize(
    ("old", "new", "changes", "problems"),
    [
        (ENTRIES[1], "", [("deleted", "critical")], []),
        ("TO:+0200", "TO:+0300", [("added", "critical")], []),
        (ZONE, "", [], ["missing-zone"]),
        ("METHOD:PUBLISH\n", "", [("added", "major")], []),
        ("VERSION:2.0\n", "", [("added", "major")], ["missing-property"]),
    ],
    ids=["event", "offset", "zone", "method", "version"],
)
def test_damage_to_one_part_shows(old, new, changes, problems):
    parts = PARTS | {"part1.ics": edited(PARTS["part1.ics"], old, new)}
    for candidate in (parts, "".join(parts.values())):
        report = fidelity.score(CHOIR, candidate)
        assert ([change[1:] for change in summary(report)], codes(report)) == (changes, problems)


def test_parts_that_two_programs_wrote_are_one_calendar():
    parts = PARTS | {"part1.ics": edited(PARTS["part1.ics"], "Planner 3", "Diary")}
    assert summary(fidelity.score(CHOIR, parts)) == [("PRODID #2", "added", "minor")]


def test_a_problem_of_the_seed_is_not_new_in_its_part():
    def backwards(text):
        return text.replace("20310304T210000", "20310304T180000")

    assert fidelity.score(backwards(CHOIR), {name: backwards(text) for name, text in PARTS.items()}).intact


def two_calendars(first, second, cut=4):
    """The entries before the cut under one further property, and the rest under another."""
    heads = (f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:a\n{line}\n{ZONE}" for line in (first, second))
    return dict(zip(("a.ics", "b.ics"), map(calendar, (ENTRIES[:cut], ENTRIES[cut:]), heads), strict=True))


@pytest.mark.parametrize("name", ["X-WR-CALNAME", "X-WR-TIMEZONE", "X-WR-RELCALID", "METHOD"])
def test_an_entry_stays_in_its_calendar(name):
    before, after, emptied = (two_calendars(f"{name}:A", f"{name}:B", cut) for cut in (4, 3, 0))
    assert_intact(before, before["b.ics"] + before["a.ics"])
    for candidate in (after, "".join(after.values())):
        change = only_change(before, candidate)
        assert (change.path.split(" > ")[1], change.kind) == ("2031-06-14 Summer festival", "moved")
    assert fidelity.score(before, emptied).score < 0.9
    merged = two_calendars(f"{name}:A\n{name}:B", "", len(ENTRIES))["a.ics"]
    assert only_change(before, merged).before == f"they differ in {name}"


def test_a_property_stays_with_its_calendar():
    before = two_calendars("NAME:Work\nCOLOR:red", "NAME:Home\nCOLOR:blue")
    after = two_calendars("NAME:Work\nCOLOR:blue", "NAME:Home\nCOLOR:red")
    paths = [change.path for change in fidelity.score(before, after).changes]
    assert paths == ["calendar Work > COLOR", "calendar Home > COLOR"]
    renamed = two_calendars("NAME:Job\nCOLOR:red", "NAME:Home\nCOLOR:blue")
    assert only_change(before, renamed).path == "calendar Work > NAME"


def test_a_property_twice_in_one_calendar_is_a_change():
    assert only_change(CHOIR, edited(CHOIR, "VERSION:2.0\n", "VERSION:2.0\n" * 2)).kind == "added"


@pytest.mark.parametrize(
    ("lines", "is_backwards"),
    [
        ("DTSTART:20310304T190000Z\nDTEND:20310304T180000Z", True),
        ("DTSTART:20310304T190000Z\nDTEND:20310304T190000Z", False),
        ("DTSTART;VALUE=DATE:20310304\nDUE;VALUE=DATE:20310303", True),
        ("DTSTART:20310304T190000Z\nDURATION:-PT1H", True),
        ("DTSTART;TZID=Asia/Tokyo:20310304T190000\nDTEND;TZID=Pacific/Honolulu:20310304T070000", False),
        ("DTSTART;TZID=Asia/Tokyo:20310304T190000\nDTEND;TZID=Pacific/Honolulu:20310302T070000", True),
    ],
)
def test_ends_before_it_starts(lines, is_backwards):
    assert codes(fidelity.parse(event(lines))) == ["ends-before-start"] * is_backwards


@pytest.mark.parametrize("line", ["DTSTART:20310230T190000", "DTSTART:2031-03-04", "DTEND:", "RRULE:COUNT=2", "a b"])
def test_what_is_not_of_its_type_is_a_problem(line):
    assert codes(fidelity.parse(event(line))) == ["syntax"]


def test_a_lost_begin_or_end_never_costs_another_entry():
    lines = CHOIR.splitlines(keepends=True)
    for index, line in enumerate(lines):
        if line.startswith(("BEGIN:", "END:")):
            report = fidelity.score(CHOIR, "".join(lines[:index] + lines[index + 1 :]))
            assert "syntax" in codes(report), line
            assert len({change.path.split(" > ")[0] for change in report.changes}) <= 2, line
            assert report.retention > 0.9, line


def test_a_cut_is_deletion_and_a_problem():
    report = fidelity.score(CHOIR, CHOIR[: CHOIR.index("SEQUENCE")])
    assert (report.corruption, codes(report)) == (0, ["syntax", "syntax"])
    assert 0.3 < report.deletion < 0.6


def test_parameters_copied_to_each_item_count_against_the_limit():
    swollen = event("CATEGORIES" + ";X-A=b" * 300 + ":" + "a," * 300)
    assert fidelity.score(CHOIR, swollen, options={"max_bytes": 100_000}).score == 0


def test_detection():
    assert fidelity.parse(CHOIR).domain == fidelity.parse({"a.ics": ENTRIES[0]}).domain == "calendar"
    assert fidelity.parse(ENTRIES[0]).domain == "calendar"
    assert fidelity.parse({"a.txt": "A file starts with\nBEGIN:VCALENDAR\nand so on.\n"}).domain == "text"


def test_icalendar_reads_and_writes_the_same():
    theirs = icalendar.Calendar.from_ical(CHOIR)
    assert_intact(CHOIR, theirs.to_ical())
    for ours, expected in zip(nodes(fidelity.parse(CHOIR), "event"), theirs.walk("VEVENT"), strict=True):
        fields = {node.name: (node.children or [node])[0].meaning for node in ours.children if node.name}
        assert fields.keys() == expected.keys()
        assert fields["DTSTART"].split(";")[0] == expected["DTSTART"].to_ical().decode()
        for name in fields.keys() & {"UID", "SUMMARY", "DESCRIPTION", "LOCATION"}:
            assert fields[name] == str(expected[name])
