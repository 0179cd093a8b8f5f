import re
from xml.etree import ElementTree

import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity

XSPF, M3U, SHOW, CHANNELS = (
    (FIXTURES / "playlist" / name).read_text(encoding="utf-8")
    for name in ("evening.xspf", "evening.m3u", "show.xspf", "channels.m3u8")
)
STREAM = """#EXTM3U
#EXT-X-TARGETDURATION:6
#EXT-X-MEDIA-SEQUENCE:0
#EXT-X-ALLOW-CACHE:NO
#EXT-X-KEY:METHOD=AES-128,URI="keys/1,a"
#EXT-X-MAP:URI="init.mp4"
#EXT-X-PROGRAM-DATE-TIME:2024-03-21T21:00:00Z
#EXTINF:6.0,
one.mp4
#EXT-X-PART:DURATION=2.0,URI="two.0.mp4"
#EXT-X-DISCONTINUITY
#EXT-X-PART:DURATION=2.0,URI="two.1.mp4"
"""


def swapped(text, first, second):
    return edited(edited(edited(text, first, "\0"), second, first), "\0", second)


def one_track(fields, after=""):
    head = '<playlist version="1" xmlns="http://xspf.org/ns/0/" xmlns:vlc="http://www.videolan.org/vlc/playlist/ns/0/">'
    return f"{head}<trackList><track>{fields}</track></trackList>{after}</playlist>"


@pytest.mark.parametrize(
    ("text", "old", "new", "path", "severity"),
    [
        (XSPF, "Tide.flac", "Tide.mp3", "track Low Tide > location", "critical"),
        (XSPF, ">Low Tide", ">High Tide", "track Low Tide > title", "critical"),
        (XSPF, "215000", "215001", "track Low Tide > duration", "critical"),
        (XSPF, "Harbour", "Harbor", "track Low Tide > album", "major"),
        (XSPF, "Evening", "Morning", "title", "major"),
        (SHOW, "Heavy", "Light", "track Orchard Waltz > meta rotation", "major"),
        (SHOW, "fade in", "fade out", "track Slate & Chalk > extension > desk:cue", "major"),
        (CHANNELS, "org/coast", "org/ghost", "track Coast Weather > location", "critical"),
        (CHANNELS, "North One", "North Two", "track North One > title", "critical"),
        (CHANNELS, "3540", "3450", "track Archive hour > duration", "critical"),
        (CHANNELS, "Regional", "Local", "track North One > group-title", "major"),
        (CHANNELS, "adaptive", "direct", "track Coast Weather > #KODIPROP", "major"),
        (M3U, "slow", "fast", "comment", "minor"),
    ],
    ids=lambda value: value[:20],
)
def test_a_changed_value(text, old, new, path, severity):
    assert summary(fidelity.score(text, edited(text, old, new))) == [(path, "corrupted", severity)]


@pytest.mark.parametrize(
    ("text", "old", "new", "is_same"),
    [
        (XSPF, "Low%20Tide", "Low Tide", True),
        (XSPF, "Caf%C3%A9", "Cafe%cc%81", True),
        (XSPF, "singles/rain", "singles%2Frain", False),
        (XSPF, "aac&amp;rate", "aac%26rate", False),
        (XSPF, "file:///", "file://localhost/", True),
        (XSPF, "file:///", "file://", False),
        (XSPF, "rain.ogg", "Rain.ogg", False),
        (XSPF, ">Low Tide<", ">\n  Low\n  Tide\n<", True),
        (XSPF, "215000", "215", False),
        (XSPF, ' xmlns="http://xspf.org/ns/0/"', "", False),
        (SHOW, "22:00:00+01:00", "21:00:00Z", True),
        (SHOW, "22:00:00+01:00", "22:00:00Z", False),
        (M3U, ":215,", ": 215.0, ", True),
        (M3U, "\nsingles/rain", "\n#EXTINF:-1,\nsingles/rain", True),
        (M3U, "\nsingles/rain", "\n#singles/rain", False),
        (M3U, "/music/Paper Lanterns/Low Tide", "file:///music/Paper%20Lanterns/Low%20Tide", True),
        (M3U, "Low Tide.flac", "Low%20Tide.flac", False),
        (CHANNELS, 'tvg-id="north.example" tvg-chno=12', "tvg-chno=\"12\"  tvg-id='north.example'", True),
        (CHANNELS, "D:\\Recordings\\", "file:///D:/Recordings/", True),
        (CHANNELS, " url-tvg", " x-tvg-url", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_rewrites(text, old, new, is_same):
    assert_same_or_changed(text, edited(text, old, new), is_same)


def test_an_escaped_hash_is_no_fragment():
    assert_same_or_changed(*(one_track(f"<location>no{sign}1.ogg</location>") for sign in ("%23", "#")), False)


@pytest.mark.parametrize(
    ("text", "first", "second", "is_same"),
    [
        (SHOW, "<album>Strata</album>", "<duration>243400</duration>", True),
        (SHOW, '"year">2021', '"label">Millrace', True),
        (SHOW, "2021", "Millrace", False),
        (SHOW, "media.example.org/slate.flac", "mirror.example.org/slate.mp3", False),
        (CHANNELS, "#EXTINF:3540,Archive hour", "#EXTART:Studio Two", True),
        (CHANNELS, "#EXTGRP:Weather", "#EXTGENRE:Documentary", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_order_of_fields(text, first, second, is_same):
    assert_same_or_changed(text, swapped(text, first, second), is_same)


@pytest.mark.parametrize("seed", [XSPF, M3U], ids=["xspf", "m3u"])
def test_the_order_of_tracks_is_critical(seed):
    change = only_change(seed, swapped(XSPF, *re.findall(r"<track>.*?</track>", XSPF, re.DOTALL)[2:]))
    assert (change.kind, change.severity) == ("moved", "critical")


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ('METHOD=AES-128,URI="keys/1,a"', 'URI="keys/1,a", METHOD=AES-128', True),
        ("keys/1,a", "keys/1, a", False),
        ("DURATION=2.0", "DURATION=2", True),
        ("#EXT-X-MEDIA-SEQUENCE:0\n", "", True),
        ("SEQUENCE:0", "SEQUENCE:4", False),
        ("21:00:00Z", "22:00:00.000+01:00", True),
        ("21:00:00Z", "21:00:00", False),
        ("DURATION:6", "DURATION 6", False),
    ],
)
def test_rewrites_of_a_stream(old, new, is_same):
    assert_same_or_changed(STREAM, STREAM.replace(old, new), is_same)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [(1, 3, True), (5, 6, True), (4, 5, False), (9, 10, False), (9, 11, False), (0, 1, False)],
)
def test_the_order_of_a_streams_tags(first, second, is_same):
    lines = STREAM.splitlines()
    assert fidelity.score(STREAM, swapped(STREAM, lines[first], lines[second])).intact == is_same


def test_a_sequence_number_comes_before_the_segments():
    line = "#EXT-X-MEDIA-SEQUENCE:7\n"
    assert not fidelity.score(f"#EXTM3U\n{line}a.ts\nb.ts\n", f"#EXTM3U\na.ts\n{line}b.ts\n").intact


def test_a_list_of_streams_needs_its_header():
    streams = "#EXT-X-STREAM-INF:BANDWIDTH=9000\nlow.m3u8\n"
    assert codes(fidelity.score(f"#EXTM3U\n{streams}", streams)) == ["missing-header"]
    assert codes(fidelity.score(f"# Two\n#EXTM3U\n{streams}", f"# Two\n{streams}", "playlist")) == ["missing-header"]


def test_a_header_that_the_seed_lacks_is_no_new_problem():
    second = "#EXTINF:20,Two\nb.ogg\n"
    assert not fidelity.score(f"#EXTINF:10,One\na.ogg\n{second}", second).problems


@pytest.mark.parametrize("typo", ["#EXTINX:", "#extinf:", "EXTINF:", "#EXTINF", "#EXTINF "])
def test_a_misspelt_entry_is_one_change(typo):
    report = fidelity.score(CHANNELS, edited(CHANNELS, "#EXTINF:3540", f"{typo}3540"))
    assert summary(report) == [("track Archive hour > directive", "added", "critical")]


def test_losing_every_track_names_them():
    change = only_change("#EXTM3U\na.ogg\nb.ogg\nc.ogg\nd.ogg\n", "#EXTM3U\n")
    assert (change.path, change.kind) == ("track a.ogg … track d.ogg", "deleted")


def test_an_elision_is_no_location():
    report = fidelity.score(M3U, edited(M3U, "singles/rain.ogg", "... rest unchanged ..."))
    assert ("track singles/rain.ogg", "deleted", "critical") in summary(report)
    assert codes(report) == ["syntax"]


def test_a_lost_track_is_one_deletion():
    report = fidelity.score(XSPF, edited(M3U, "singles/rain.ogg\n", ""))
    assert summary(report) == [("track singles/rain.ogg", "deleted", "critical")]


@pytest.mark.parametrize(
    ("old", "new", "path", "kind"),
    [
        ("- Low Tide", "- Low Tides", "title", "corrupted"),
        (",Paper Lanterns", ",Paper Lamps", "creator", "corrupted"),
        (",Paper Lanterns - ", ",", "creator", "deleted"),
        (":215", ":216", "duration", "corrupted"),
        (":215", ":-1", "duration", "deleted"),
        ("#EXTALB:Harbour Lights\n", "", "album", "deleted"),
    ],
)
def test_a_faulty_conversion(old, new, path, kind):
    change = only_change(XSPF, edited(M3U, old, new))
    assert (change.path, change.kind) == (f"track Low Tide > {path}", kind)


@pytest.mark.parametrize(("seconds", "is_same"), [("187", True), ("188", True), ("186", False), ("187.4", False)])
def test_m3u_may_have_whole_seconds(seconds, is_same):
    report = fidelity.score(XSPF, edited(M3U, "187.5", seconds))
    assert (report.intact, "fractions of a second" in report.not_compared) == (is_same, is_same)
    assert not fidelity.score(M3U, edited(M3U, "187.5", seconds)).intact


def test_what_vlc_adds_is_not_compared_with_m3u():
    def extension(content):
        return f'<extension application="http://www.videolan.org/vlc/playlist/0">{content}</extension>'

    def saved(option):
        fields = "<location>a%20b.ogg</location>" + extension(f"<vlc:id>0</vlc:id>{option}")
        return one_track(fields, extension('<vlc:item tid="0"/>'))

    assert_intact(saved(""), "a%20b.ogg\n", "playlist")
    assert_intact(saved(""), "a b.ogg\n", "playlist")
    assert not fidelity.score(saved("<vlc:option>start-time=5</vlc:option>"), "a b.ogg\n").intact


def test_a_split_over_files():
    first, second = M3U.split("\n\n", 1)
    assert_intact({"set.xspf": XSPF}, {"part1.m3u": first, "part2.m3u": f"#EXTM3U\n#PLAYLIST:Evening set\n{second}"})
    assert not fidelity.score({"set.m3u": M3U}, {"part2.m3u": first, "part1.m3u": f"#EXTM3U\n{second}"}).intact


@pytest.mark.parametrize(
    ("text", "old", "new", "code"),
    [
        (M3U, "#EXTM3U\n", "", "missing-header"),
        (M3U, "/music/Paper Lanterns/Low Tide.flac\n", "", "missing-location"),
        (CHANNELS, "D:\\Recordings\\archive.mkv\n", "", "missing-location"),
        (M3U, ":215", ":3:35", "bad-value"),
        (XSPF, "215000", "3:35", "bad-value"),
        (CHANNELS, '"Regional"', '"Regional', "syntax"),
    ],
    ids=lambda value: value[:20],
)
def test_problems(text, old, new, code):
    report = fidelity.score(text, edited(text, old, new), "playlist")
    assert codes(report) == [code]
    assert report.retention > 0.75


def test_elementtree_reads_the_same_titles():
    theirs = [title.text for title in ElementTree.fromstring(SHOW).iterfind(".//{*}title")]
    assert [node.meaning for node in nodes(fidelity.parse(SHOW)) if node.name == "title"] == theirs != []


@pytest.mark.parametrize(
    ("name", "text", "domain"),
    [
        ("a.xml", XSPF, "playlist"),
        ("a", M3U, "playlist"),
        ("a.m3u", "one.ogg\ntwo.ogg\n", "playlist"),
        ("a.xml", "<playlist><song>Low Tide</song></playlist>", "xml"),
    ],
    ids=range(4),
)
def test_detection(name, text, domain):
    assert fidelity.parse({name: text}).domain == domain


@pytest.mark.parametrize("word", ["#EXTM3V", "EXTM3U", "#EXTM3U8", "#extm3u", "#banana"])
def test_a_misspelt_header_keeps_its_attributes(word):
    guides = ", ".join(f"https://example.org/{number}.xml" for number in range(50))
    seed = f'#EXTM3U x-tvg-url="{guides}"\n#EXTINF:-1,News\nhttps://example.org/news\n'
    report = fidelity.score(seed, edited(seed, "#EXTM3U", word))
    assert summary(report) == [("directive", "added", "critical")]
    assert codes(report) == ["missing-header"]
    assert report.retention == 1


def test_sentences_are_no_tracks():
    report = fidelity.score(M3U, f"Sure!\nHere is the list:\n\n```\n{M3U}```\n\nAnything else?\n")
    assert report.retention == 1
    assert all("unparsed text" in change.path for change in report.changes)
    refused = fidelity.score(M3U, "I'm sorry, but I can't.\nPlease send it again.")
    assert len(refused.changes) == 1
    assert (refused.score, codes(refused)) == (0, ["syntax"])


def test_a_location_may_end_as_a_sentence_does():
    assert not fidelity.parse("#EXTM3U\nmusic/Who Knows?\nhttp://example.org/a?\n#EXTINF:1,A\nHelp!\n").problems
    assert not fidelity.score("a.mp3\nHelp!\nb.mp3\n", "a.mp3\nb.mp3\nHelp!\n", "playlist").intact
