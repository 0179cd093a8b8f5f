"""NOTAMs, as ICAO Doc 8126 and FAA Order 7930.2 define them."""

import textwrap

import pytest
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity
from fidelity.detection import likely_domains

BRIEFING = (FIXTURES / "aviation" / "briefing.txt").read_text(encoding="utf-8")
DOMESTIC = (FIXTURES / "aviation" / "domestic.txt").read_text(encoding="utf-8")
RUNWAY = BRIEFING.split("\n\n")[1]
MAST = BRIEFING.split("\n\n")[-1].strip()


@pytest.mark.parametrize(
    ("seed", "old", "new", "path"),
    [
        (BRIEFING, "A0412/31", "A0421/31", "A0412/31 > number"),
        (BRIEFING, "NOTAMC", "NOTAMR", "A0415/31 > type"),
        (BRIEFING, "W0051/31", "W0015/31", "W0077/31 > earlier notice"),
        (BRIEFING, "QMRLC", "QMXLC", "A0412/31 > Q line > code"),
        (BRIEFING, "000/065", "000/056", "W0077/31 > Q line > upper limit"),
        (BRIEFING, "5012N", "5012S", "A0412/31 > Q line > centre and radius"),
        (BRIEFING, "EZYY", "EZYX", "W0077/31 > location 2"),
        (BRIEFING, "3103090600", "3103090630", "A0412/31 > valid from"),
        (BRIEFING, " EST", "", "W0077/31 > valid until"),
        (BRIEFING, "DAILY", "MON", "A0412/31 > schedule"),
        (BRIEFING, "F) SFC", "F) FL010", "W0077/31 > lower limit"),
        (BRIEFING, "F) SFC", "F) SCF", "W0077/31 > lower limit"),
        (BRIEFING, "FL065", "FL650", "W0077/31 > upper limit"),
        (BRIEFING, "06/24", "07/25", "A0412/31 > text"),
        (DOMESTIC, "03/120", "03/121", "!QAB 03/120 > number"),
        (DOMESTIC, "QCD OBST", "QDC OBST", "!QAB 03/120 > location"),
        (DOMESTIC, "-PERM", "-3112310000", "!FDC 1/4402 > valid until"),
        (DOMESTIC, "09L/27R", "09R/27L", "!QAB 03/114 > text"),
    ],
    ids=lambda value: value[:24],
)
def test_essential_changes(seed, old, new, path):
    assert summary(fidelity.score(seed, edited(seed, old, new))) == [(path, "corrupted", "critical")]


def test_the_order_of_notices_is_free_but_each_keeps_its_text():
    assert_intact(f"{RUNWAY}\n\n{MAST}", f"{MAST}\n{'=' * 40}\n{RUNWAY}")
    first, second = "RWY 06/24 CLSD DUE TO RESURFACING.", "MAST ERECTED, ELEV 380FT, LIT."
    swapped = BRIEFING.replace(first, "@").replace(second, first).replace("@", second)
    assert not fidelity.score(BRIEFING, swapped).intact


@pytest.mark.parametrize("width", [16, 40, 1000])
def test_wrapping(width):
    notices = [RUNWAY, MAST + " SEE SUP 007/2031", *DOMESTIC.split("\n\n")[1:]]
    wrapped = [textwrap.fill(each, width, break_on_hyphens=False, break_long_words=False) for each in notices]
    assert_intact("\n\n".join(notices), "\n\n".join(wrapped), "notam")


@pytest.mark.parametrize("sort", ["NOTAMR", "NOTAMC"])
def test_the_earlier_number_on_a_line_of_its_own_starts_no_notice(sort):
    seed = edited(RUNWAY, "NOTAMN", f"{sort} A0399/31")
    assert_intact(seed, edited(seed, " A0399", "\nA0399"))
    assert only_change(seed, edited(seed, " A0399", "\nA0398")).path == "A0412/31 > earlier notice"


def test_a_line_may_break_at_a_hyphen():
    assert_intact(RUNWAY, edited(RUNWAY, "0600-1800", "0600-\n1800"))
    assert not fidelity.score(RUNWAY, edited(RUNWAY, "0600-1800", "0600\n1800")).intact


@pytest.mark.parametrize(
    ("candidate", "is_same"),
    [
        (f"({MAST})", True),
        (f"{MAST})", False),
        (f"({MAST}", False),
        (edited(MAST, "3102010000", "2031-02-01 00:00"), True),
        (edited(MAST, "3102010000", "2031-01-02 00:00"), False),
        (edited(MAST, "3102010000", "1931-02-01 00:00"), False),
        (edited(MAST, "B) 3102010000 C)", "\nDU: 01 02 2031 00:00 AU:"), True),
        (edited(MAST, "M  /AE", " M / AE "), True),
        (edited(MAST, "M  /AE", "AE/M"), False),
        (edited(MAST, " NOTAMN", ""), False),
    ],
    ids=range(10),
)
def test_dialects(candidate, is_same):
    assert fidelity.score(MAST, candidate).intact == is_same


def test_a_notice_needs_no_type_and_no_number():
    for head, path in (("A0412/31\n", "A0412/31"), ("", "notice 2")):
        seed = f"{MAST}\n\n{RUNWAY}".replace("A0412/31 NOTAMN\n", head)
        assert only_change(seed, edited(seed, "QMRLC", "QMRLT")).path == f"{path} > Q line > code"


def test_a_list_in_the_text_holds_no_items():
    seed = MAST + "\nF) TWY NORTH CLSD\nG) APRON CLSD"
    assert only_change(seed, edited(seed, "APRON", "STAND")).path.startswith("B0020/31 > text")


@pytest.mark.parametrize(
    ("seed", "old", "new", "expected"),
    [
        (RUNWAY, "3103111800", "3103081800", ["ends-before-start"]),
        (RUNWAY, "3103111800", "2031-03-09 05:59 EST", ["ends-before-start"]),
        (DOMESTIC, "-3103141000", "-3103041000", ["ends-before-start"]),
        (RUNWAY, "3103090600 C) 3103111800", "9912300600 C) 0001021800", []),
        (RUNWAY, "A) EZAA ", "", ["syntax"]),
    ],
    ids=range(5),
)
def test_problems(seed, old, new, expected):
    assert codes(fidelity.score(seed, edited(seed, old, new))) == expected


def test_headings_are_prose_and_no_part_of_a_notice():
    seed = f"Obstacles\n\n{MAST}\n\nRunways and taxiways\n\n{RUNWAY}\n\nEND OF BRIEFING"
    assert only_change(seed, edited(seed, "taxiways", "aprons")).path.startswith("paragraph 2")
    assert summary(fidelity.score(seed, edited(seed, MAST, ""))) == [("B0020/31", "deleted", "critical")]


SECTIONS = f"Runways\n\n{RUNWAY}\n\n{MAST}\n\nObstacles\n\nNone today"


def test_a_notice_stays_under_its_heading():
    assert_intact(SECTIONS, edited(SECTIONS, f"{RUNWAY}\n\n{MAST}", f"{MAST}\n\n{RUNWAY}"))
    moved = edited(SECTIONS, f"{MAST}\n\nObstacles", f"Obstacles\n\n{MAST}")
    change = only_change(SECTIONS, moved)
    assert (change.path, change.kind, change.severity) == ("B0020/31 > heading", "corrupted", "major")
    assert (change.before, change.after) == ("Runways", "Obstacles")
    assert not fidelity.score(
        {"a.notam": SECTIONS, "b.notam": DOMESTIC}, {"a.notam": moved, "b.notam": DOMESTIC}
    ).intact


def test_headings_that_repeat_are_told_apart():
    seed = f"Runways\n\n{RUNWAY}\n\nRunways\n\n{MAST}"
    assert only_change(seed, f"Runways\n\nRunways\n\n{RUNWAY}\n\n{MAST}").after == "Runways #2"


def test_a_lost_heading_is_one_change():
    assert only_change(SECTIONS, edited(SECTIONS, "Runways", "")).kind == "deleted"


def test_a_briefing_may_be_split_over_files():
    assert_intact(SECTIONS, {"a.notam": edited(SECTIONS, MAST, ""), "b.notam": MAST})


@pytest.mark.parametrize("line", ["INFO: tower@example.org", "FREQ 121.6 MHz"])
def test_an_address_or_a_unit_is_no_heading(line):
    seed = f"{MAST}\n\n{line}\n\n{RUNWAY}"
    assert_intact(seed, f"{RUNWAY}\n\n{MAST}\n\n{line}")
    assert not fidelity.score(seed, f"{MAST}\n\n{RUNWAY}\n\n{line}").intact


@pytest.mark.parametrize("line", ["```", "## Runways"])
def test_markdown_is_no_part_of_a_notice(line):
    assert summary(fidelity.score(MAST, f"{MAST}\n{line}")) == [("paragraph", "added", "major")]


def test_detection():
    for text in (BRIEFING, DOMESTIC, f"({MAST})", f'# Today\n\n## The "tall" mast | 380ft\n\n{MAST}'):
        assert likely_domains("today.txt", text) == likely_domains(None, text) == ["aviation"]
    assert likely_domains("notes.txt", "Q) What is a NOTAM?\nA) A notice to pilots.") == ["text"]
    assert "aviation" not in likely_domains(None, f"# A sample\nSAMPLE = '''\n{MAST}\n'''")
