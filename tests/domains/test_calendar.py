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
        ("METHOD:PUBLISH\n", "", [], ["partial-header"]),
        ("VERSION:2.0\n", "", [], ["partial-header"]),
    ],
    ids=["event", "offset", "zone", "method", "version"],
)
def test_damage_to_one_part_shows(old, new, changes, problems):
    parts = PARTS | {"part1.ics": edited(PARTS["part1.ics"], old, new)}
    for candidate in (parts, "".join(parts.values())):
        report = fidelity.score(CHOIR, candidate)
        assert ([change[1:] for change in summary(report)], codes(report)) == (changes, problems)


def test_an_entry_stays_in_its_named_calendar():
    other = edited(HEAD, "Harbour Choir", "Private")
    before, after = ({"a.ics": calendar(ENTRIES[:n]), "b.ics": calendar(ENTRIES[n:], other)} for n in (4, 3))
    for pair in ((before, after), ("".join(before.values()), "".join(after.values()))):
        assert only_change(*pair).path == "2031-06-14 Summer festival > calendar"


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


@pytest.mark.parametrize("line", ["DTSTART:20310230T190000", "DTSTART:2031-03-04", "RRULE:COUNT=2", "two words"])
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
    swollen = event("CATEGORIES" + ";X-A=b" * 3000 + ":" + "a," * 3000)
    assert fidelity.score(CHOIR, swollen).score == 0


def test_detection():
    assert fidelity.parse(CHOIR).domain == fidelity.parse({"a.ics": ENTRIES[0]}).domain == "calendar"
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
