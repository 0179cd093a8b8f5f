"""Amateur radio logs, as the ADIF specification defines them."""

import re

import adif_io
import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, summary

import fidelity

CLUB = (FIXTURES / "hamradio" / "club.adi").read_text(encoding="utf-8")
CLUB_XML = (FIXTURES / "hamradio" / "club.adx").read_text(encoding="utf-8")
CONFIRMATIONS = (FIXTURES / "hamradio" / "confirmations.adi").read_text(encoding="utf-8")
HEADER, *CONTACTS = (part + "\n" for part in CLUB.strip().split("\n\n"))
FIRST = "Q1ABC 2031-03-09 14:05"


def contact(fields):
    return f"<CALL:5>Q1ABC {fields} <RST_SENT:2>59 <EOR>\n"


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("Q1ABC", "Q1ABD", f"{FIRST} > CALL", "critical"),
        ("20310310", "20311003", "Q3GHI 2031-03-10 08:02 > QSO_DATE", "critical"),
        ("1405", "1450", f"{FIRST} > TIME_ON", "critical"),
        ("20m", "10m", f"{FIRST} > BAND", "critical"),
        ("SSB", "FT4", f"{FIRST} > MODE", "critical"),
        ("14.250", "14.520", f"{FIRST} > FREQ", "critical"),
        ("Marsh", "March", f"{FIRST} > NAME", "major"),
        ("paddle", "manual", "Q2DEF/P 2031-03-09 15:12 > APP_EXAMPLE_KEYER", "major"),
        ("{1:40}", "{1:90}", "header > USERDEF1", "major"),
        ("3.1.4", "3.1.5", "header > ADIF_VER", "minor"),
        ("harbour", "island", "header", "minor"),
    ],
)
def test_changes_in_either_format(old, new, path, severity):
    for seed, candidate in ((CLUB, CLUB), (CLUB, CLUB_XML), (CLUB_XML, CLUB)):
        assert summary(fidelity.score(seed, edited(candidate, old, new))) == [(path, "corrupted", severity)]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("<BAND:3>20m <MODE:2>CW", "<mode:2>cw\n<Band:3>20M", True),
        ("<BAND:3>20m <BAND_RX:3>40m", "<BAND:3>40m <BAND_RX:3>20m", False),
        ("<NAME:2>Al", "<NAME:2>AL", False),
        ("<TIME_ON:4>1405", "<TIME_ON:6>140500", True),
        ("<TIME_ON:4>1405", "<TIME_ON:6>140530", False),
        ("<FREQ:6>14.250 <CQZ:2>05", "<FREQ:5>14.25 <CQZ:1>5", True),
        ("<SRX_STRING:3>007", "<SRX_STRING:1>7", False),
        ("<QSO_DATE:8:D>20310309", "<QSO_DATE:8>20310309", True),
        ("<APP_A_B:1:N>1", "<APP_A_B:1:S>1", False),
        ("<NAME:0>", "", True),
        ("<STATE:2>ZZ // Farshire", "<STATE:2>ZZ", False),
        ("<QTH:4>Köln", "<QTH:5>Köln", True),
        ("<QTH:2>東京", "<QTH:6>東京", True),
        ("<NOTES:3>a\nb", "<NOTES:4>a\r\nb", True),
        ("<NOTES:3>a\nb", "<NOTES:3>a b", False),
    ],
)
def test_spellings(first, second, is_same):
    assert_same_or_changed(contact(first), contact(second), is_same)


def test_order_and_files_are_free():
    assert_intact(CLUB, HEADER + "".join(CONTACTS[::-1]))
    parts = {f"part{index}.adi": HEADER + each for index, each in enumerate(CONTACTS)}
    assert_intact({"part0.adi": CLUB}, parts)
    assert_intact(CLUB, "".join(parts.values()))
    del parts["part0.adi"]
    assert summary(fidelity.score(CLUB, parts)) == [(FIRST, "deleted", "critical")]


@pytest.mark.parametrize("name", ["CALL", "NAME", "TX_PWR", "QTH", "PROGRAMID"])
def test_any_wrong_length_is_one_problem_and_costs_no_field(name):
    tag = re.search(rf"<{name}:(\d+)>", CLUB)
    right = {int(tag[1]), int(tag[1]) + (name == "QTH")}  # its ü is two bytes
    for length in {*range(90), 10**9} - right:
        report = fidelity.score(CLUB, CLUB.replace(tag[0], f"<{name}:{length}>", 1))
        assert (summary(report), codes(report)) == ([], ["wrong-length"]), length
        assert report.problems[0].span.line == CLUB.count("\n", 0, tag.start()) + 1


def test_a_value_edited_without_its_length():
    report = fidelity.score(CLUB, edited(CLUB, "Q1ABC", "Q1ABC/M"))
    assert (summary(report), codes(report)) == ([(f"{FIRST} > CALL", "corrupted", "critical")], ["wrong-length"])


@pytest.mark.parametrize("tag", ["<BAND>", "<BAND: 3>", "<BAND:3:>"])
def test_a_length_that_is_missing_or_badly_written(tag):
    report = fidelity.score(CLUB, edited(CLUB, "<BAND:3>20m", f"{tag}20m"))
    assert (summary(report), codes(report)) == ([], ["wrong-length"])


@pytest.mark.parametrize("value", ["a < b", "<b>loud</b>", "sent <CALL:4> twice", "no <EOR> here", "ends in <EOR>"])
def test_a_value_may_quote_tags(value):
    document = fidelity.parse(f"<CALL:5>Q1ABC <COMMENT:{len(value)}>{value} <EOR>\n" + CONTACTS[1])
    assert not document.problems
    assert [field.shown for field in next(nodes(document, "contact")).children] == ["Q1ABC", value]


@pytest.mark.parametrize("count", [1, 4])
def test_a_lost_end_of_record_costs_no_contact(count):
    report = fidelity.score(CLUB, CLUB.replace("<EOR>", "", count))
    assert (summary(report), codes(report)) == ([], ["syntax"] * count)


def test_a_tag_without_its_bracket_leaves_the_field_before_it_alone():
    report = fidelity.score(CLUB, edited(CLUB, "<BAND:3>20m", "BAND:3>20m"))
    assert [change.path for change in report.changes if change.severity != "minor"] == [f"{FIRST} > BAND"]


@pytest.mark.parametrize(
    "candidate",
    ["".join(CONTACTS) + HEADER, CLUB.replace("<EOR>", "<EOH>", 1), re.sub("</?RECORDS>", "", CLUB_XML)],
    ids=["header last", "EOH for EOR", "no RECORDS"],
)
def test_contacts_that_a_reader_would_miss_are_a_problem(candidate):
    report = fidelity.score(CLUB, candidate)
    assert (summary(report), set(codes(report))) == ([], {"syntax"})


def test_attributes_of_the_containers_are_content_but_for_the_schema():
    schema = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="adx.xsd"'
    assert_intact(CLUB_XML, edited(CLUB_XML, "<ADX>", f"<ADX {schema}>"))
    report = fidelity.score(edited(CLUB_XML, "<RECORDS>", '<RECORDS log="portable">'), CLUB_XML)
    assert summary(report) == [("RECORDS log", "deleted", "major")]


def test_a_field_written_twice():
    report = fidelity.score(CLUB, edited(CLUB, "<BAND:3>20m", "<BAND:3>20m <BAND:3>40m"))
    assert (summary(report), codes(report)) == ([(f"{FIRST} > BAND #2", "added", "critical")], ["repeated-field"])


def test_a_cut_is_deletion_and_a_problem():
    for text, mark in ((CLUB, "<QTH"), (CLUB_XML, "<QTH")):
        report = fidelity.score(text, text[: text.index(mark)])
        assert report.corruption == 0
        assert 0.3 < report.deletion < 0.7
        assert set(codes(report)) == {"syntax"}


def test_detection():
    for text in (CLUB, CLUB_XML, CONFIRMATIONS, CONTACTS[0]):
        assert fidelity.parse(text).domain == "hamradio"
    prose = "A field looks like <CALL:4>W1AW in a log.\nEach record ends with <EOR>, as usual.\n"
    assert fidelity.parse({"a.txt": prose}).domain == "text"


@pytest.mark.parametrize("text", [CLUB, CONFIRMATIONS], ids=["club", "confirmations"])
def test_adif_io_reads_and_writes_the_same(text):
    theirs, header = adif_io.read_from_string(text)
    ours = [
        {node.name: node.shown for node in each.children if node.kind.name == "field"}
        for each in nodes(fidelity.parse(text), "contact")
    ]
    assert ours == [dict(each) for each in theirs]
    written = adif_io.headers_to_adif(header) + "".join(map(adif_io.qso_to_adif, theirs))
    report = fidelity.score(text, written)
    # It drops comments, the header's text and the type of a user's field.
    lost = {change.path.rpartition(" > ")[2] for change in report.changes}
    assert lost <= {"header", "comment", "comment 2", "STATE comment", "USERDEF1 type"}
    assert not report.problems
