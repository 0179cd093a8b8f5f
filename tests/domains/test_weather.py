"""METAR, SPECI and TAF, as WMO-No. 306 and the Federal Meteorological Handbook 1 define them."""

import textwrap

import pytest
from metar.Metar import Metar
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

BULLETIN = (FIXTURES / "weather" / "bulletin.txt").read_text(encoding="utf-8")
FEED = (FIXTURES / "weather" / "feed.txt").read_text(encoding="utf-8")
OBSERVATIONS = [line for line in BULLETIN.splitlines() if line.startswith(("METAR K", "SPECI K"))]
METAR = OBSERVATIONS[0]
TAF = "TAF KQEF 091720Z 0918/1018 18006KT P6SM SCT050 TEMPO 0920/0922 BKN020 FM100200 33010KT P6SM SKC"


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("SPECI KQAB", "METAR KQAB", "SPECI KQAB 091712Z > type"),
        ("SPECI KQAB", "SPECY KQAB", "SPECI KQAB 091712Z > type"),
        ("KQCD 091755Z", "KQDC 091755Z", "METAR KQCD 091755Z > station"),
        ("091755Z", "091756Z", "METAR KQCD 091755Z > time"),
        ("31018G27KT", "31018KT", "METAR KQAB 091753Z > wind"),
        ("V350 1 1/2SM", "V350 1/2SM", "METAR KQAB 091753Z > visibility"),
        ("2400V4000FT", "2400V4500FT", "METAR KQAB 091753Z > runway visual range"),
        ("+SN", "-SN", "SPECI KQAB 091712Z > weather 1"),
        ("OVC015", "OVCO15", "METAR KQAB 091753Z > cloud 2"),
        ("04/M07", "04/07", "METAR KQCD 091755Z > temperature and dew point"),
        ("A3001", "A3010", "METAR KQCD 091755Z > altimeter"),
        ("SLP058", "SLP085", "METAR KQAB 091753Z > remarks > sea-level pressure"),
        ("30032/1731", "30023/1731", "METAR KQAB 091753Z > remarks > peak wind"),
        ("0918/1018 18006KT", "0918/1024 18006KT", "TAF KQEF 091720Z > validity"),
        ("VV005", "VV050", "TAF KQAB 091740Z > TEMPO 0918/0921 > vertical visibility"),
        ("FM100200", "FM100300", "TAF KQAB 091740Z > FM100200 > indicator"),
        ("PROB30", "PROB40", "TAF KQEF 091720Z > PROB30 1003/1006 > indicator"),
        ("KQCD KQEF", "KQCD KQEG", "STATIONS > station 3"),
    ],
)
def test_every_group_is_critical(old, new, path):
    assert summary(fidelity.score(BULLETIN, edited(BULLETIN, old, new))) == [(path, "corrupted", "critical")]


@pytest.mark.parametrize(
    ("old", "path"),
    [
        ("AMD ", "TAF KQAB 091740Z > modifier"),
        (" $", "METAR KQAB 091753Z > remarks > maintenance indicator"),
        ("     TEMPO 0918/0921 1/2SM SN VV005\n", "TAF KQAB 091740Z > TEMPO 0918/0921"),
        (METAR, "METAR KQAB 091753Z"),
    ],
)
def test_a_loss_is_one_deletion(old, path):
    assert summary(fidelity.score(BULLETIN, edited(BULLETIN, old, ""))) == [(path, "deleted", "critical")]


def test_the_order_of_reports_is_free_but_not_that_of_groups():
    assert_intact("\n".join([*OBSERVATIONS, TAF]), "\n\n".join([TAF, *reversed(OBSERVATIONS)]))
    assert only_change(METAR, edited(METAR, "BKN008 OVC015", "OVC015 BKN008")).severity == "critical"
    assert not fidelity.score(TAF, edited(TAF, "SCT050 TEMPO 0920/0922", "TEMPO 0920/0922 SCT050")).intact


@pytest.mark.parametrize("width", [12, 30, 69])
@pytest.mark.parametrize("indent", ["", "     "])
def test_wrapping(width, indent):
    reports = [*OBSERVATIONS, TAF + " RMK NXT FCST 100000Z"]
    wrapped = [textwrap.fill(each, width, subsequent_indent=indent, break_long_words=False) for each in reports]
    assert_intact("\n".join(reports), "\n".join(wrapped), "metar")


def test_the_closing_sign():
    assert_intact(FEED, FEED.replace("=", ""))
    assert_intact(f"{METAR}\n{TAF}", f"{METAR} = {TAF}=")
    assert not fidelity.score(TAF, edited(TAF, " FM", "= FM")).intact


def test_a_transmission_with_its_framing_and_two_carriage_returns():
    assert_intact(FEED, f"\x01\n{FEED}\x03".replace("\n", "\r\r\n"), "metar")


def test_a_bulletin_gives_the_type_once():
    assert_intact(FEED, FEED.replace("\nEZBB", "\nMETAR EZBB"))
    assert not fidelity.score(FEED, FEED.replace("\nEZBB", "\nSPECI EZBB")).intact
    assert {change.seed.line for change in fidelity.score(FEED, edited(FEED, "METAR", "SPECI")).changes} == {2}


def test_a_wmo_bulletin_may_give_the_type_with_its_first_report():
    joined = edited(FEED, "METAR\n", "METAR ")
    assert_intact(FEED, joined)
    assert not fidelity.score(FEED, edited(joined, "METAR", "SPECI")).intact
    each = joined.replace("\nEZBB", "\nMETAR EZBB").replace("\nEZCC", "\nMETAR EZCC")
    assert_intact(joined, each)
    assert only_change(each, edited(each, "METAR EZCC", "EZCC")).path == "METAR EZCC 091820Z > type"


@pytest.mark.parametrize("gap", ["\n\n", "\n \n", "\r\r\n", "\n\n\n"])
def test_remarks_go_on_after_a_blank_line(gap):
    seed = "KQAB 091753Z 31018KT 10SM CLR M03/M05 A2968 RMK AO2 SLP058 T10281050 ACSL DSNT W="
    assert_intact(seed, seed.replace(" SLP", f"{gap}SLP").replace(" ACSL", f"{gap}ACSL"))


def test_a_report_stays_under_its_wmo_heading():
    report = "TAF EZBB 091700Z 0918/1018 CNL=\n"
    moved = edited(edited(FEED, report, ""), "FTXX31", f"{report}FTXX31")
    assert summary(fidelity.score(FEED, moved)) == [("TAF EZBB 091700Z > heading", "corrupted", "major")]


@pytest.mark.parametrize(("old", "new", "field"), [("KQAB", "1QAB", "station"), ("091753Z", "O91753Z", "time")])
def test_a_report_with_no_type_survives_a_typo_in_its_head(old, new, field):
    seed = METAR.removeprefix("METAR ")
    assert only_change(seed, edited(seed, old, new)).path == f"KQAB 091753Z > {field}"


def test_a_time_stamp_belongs_to_its_report():
    assert only_change(FEED, edited(FEED, "18:50", "18:55")).path == "EZDD 091850Z > time stamp"


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [("091800Z", "091900Z", "critical"), ("NORTHERN", "SOUTHERN", "major"), ("END OF BULLETIN", "", "major")],
)
def test_the_text_around_the_reports(old, new, severity):
    assert only_change(BULLETIN, edited(BULLETIN, old, new)).severity == severity


def test_a_list_of_stations_with_commas_may_wrap():
    seed = edited(BULLETIN, "KQAB KQCD KQEF", "KQAB, KQCD, KQEF")
    assert_intact(seed, edited(seed, "KQAB, ", "KQAB,\n  "))


def test_a_runaway_report_is_kept_as_text():
    assert codes(fidelity.score(METAR, METAR + " SLP058" * 3000)) == ["syntax"]


def test_text_with_no_report_is_prose():
    seed = "Fog will lift by noon.\n\nWinds stay light."
    assert_intact(seed, seed.replace(" by", "\nby"), "weather")
    assert only_change(seed, seed.replace("noon", "dusk"), "weather").kind == "corrupted"
    assert only_change(seed, "\n\n".join(reversed(seed.split("\n\n"))), "weather").kind == "moved"


@pytest.mark.parametrize("report", OBSERVATIONS)
def test_agrees_with_metar(report):
    theirs, document = Metar(report, month=3, year=2031), fidelity.parse(report)

    def shown(kind):
        return [node.shown for node in nodes(document, kind)]

    assert shown("station") == [theirs.station_id]
    assert shown("time") == [f"{theirs.time:%d%H%M}Z"]
    assert shown("altimeter") == [f"A{theirs.press.value('IN') * 100:.0f}"]
    assert shown("weather") == ["".join(filter(None, parts)) for parts in theirs.weather]
    assert len(shown("cloud") + shown("vertical visibility")) == len(theirs.sky)


def test_detection():
    for text in (BULLETIN, FEED, TAF, METAR.removeprefix("METAR ")):
        assert likely_domains("today.txt", text) == likely_domains(None, text) == ["weather"]
    assert likely_domains("notes.txt", "METAR reports come every hour.\nTAF ones do not.") == ["text"]
