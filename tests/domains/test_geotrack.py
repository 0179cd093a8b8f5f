import re

import gpxpy
import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity

RIDGE = (FIXTURES / "geotrack/ridge.gpx").read_text(encoding="utf-8")
HARBOUR = (FIXTURES / "geotrack/harbour.gpx").read_text(encoding="utf-8")
FIRST = "trk Saturday > trkseg 1 > trkpt 1"


def all_of(name, text=RIDGE):
    return re.findall(rf"<{name}[ >].*?</{name}>", text, re.DOTALL)


def swapped(first, second, text=RIDGE):
    return edited(edited(edited(text, first, "\0"), second, first), "\0", second)


def test_latitude_and_longitude_swapped_is_critical():
    report = fidelity.score(RIDGE, edited(RIDGE, 'lat="46.5012" lon="8.3015"', 'lat="8.3015" lon="46.5012"'))
    assert summary(report) == [(f"{FIRST} > lat", "corrupted", "critical"), (f"{FIRST} > lon", "corrupted", "critical")]
    assert not report.problems


@pytest.mark.parametrize("text", [RIDGE, HARBOUR], ids=["1.1", "1.0"])
@pytest.mark.parametrize("swap", [r'lat="\2" lon="\1"', r'lon="\1" lat="\2"'])
def test_every_position_swapped_is_half_of_each_point(text, swap):
    report = fidelity.score(text, re.sub(r' lat="(.*?)" lon="(.*?)"', f" {swap}", text))
    assert {change.severity for change in report.changes} == {"critical"}
    assert report.corruption > 0.15
    assert report.deletion == 0


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("1402.2", "1420.2", f"{FIRST} > ele", "critical"),
        ("07:30:00Z", "07:31:00Z", f"{FIRST} > time", "critical"),
        ('lon="8.3342"', 'lon="-8.3342"', "wpt Heron Hut > lon", "critical"),
        ('lat="46.5251"', 'lat="46.525"', "rte Escape > rtept Saddle > lat", "critical"),
        (">92<", ">93<", f"{FIRST} > extensions > tpx:TrackPointExtension > tpx:hr", "major"),
        ("Lodging", "Tent", "wpt Heron Hut > sym", "major"),
        ("18:00:00Z", "19:00:00Z", "metadata > time", "major"),
        ("Trailbook", "Mapper", "creator", "minor"),
        ("Extension/v1", "Extension/v2", "@xmlns:tpx", "critical"),
    ],
)
def test_a_changed_value(old, new, path, severity):
    assert summary(fidelity.score(RIDGE, edited(RIDGE, old, new))) == [(path, "corrupted", severity)]


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ('lat="46.5012" lon="8.3015"', "lon='8.301500'  lat='+46.5012'", True),
        ("1402.2", "\n 1402.2000000000000455\n", True),
        ("1402.2", "1402", False),
        ("07:30:00Z", "07:30:00.000Z", True),
        ("07:30:00Z", "09:30:00+02:00", True),
        ("07:30:00Z", "07:30:00+02:00", False),
        ("07:30:00Z", "07:30:00", False),
        ("45.5Z", "45.500Z", True),
        ("45.5Z", "45Z", False),
        (">11.5<", ">11.50<", True),
        (">007<", ">7<", False),
        ("<![CDATA[Sleeps 24 & serves soup]]>", "Sleeps 24 &amp;\n serves soup", True),
        ("<sat>9</sat>\n    <hdop>1.4</hdop>", "<hdop>1.40</hdop><sat>9</sat>", True),
        ("<sat>9</sat>\n    <hdop>1.4</hdop>", "<hdop>9</hdop><sat>1.4</sat>", False),
        ("</trkseg>\n    <trkseg>", "", False),
        ("<!-- The way down if it rains -->", "", False),
        ("<gpx ", '<gpx xmlns:s="http://www.w3.org/2001/XMLSchema-instance" s:schemaLocation="a b" ', True),
    ],
)
def test_rewrites(old, new, is_same):
    assert_same_or_changed(RIDGE, edited(RIDGE, old, new), is_same)


def test_a_name_is_no_number():
    assert only_change(HARBOUR, edited(HARBOUR, ">001<", ">1<")).path == "wpt 001 > name"


def test_prefixes_mean_nothing():
    assert_intact(RIDGE, RIDGE.replace("tpx", "ns3"))


def test_waypoints_have_no_order_and_routes_may_follow_tracks():
    assert_intact(RIDGE, swapped(*all_of("wpt")))
    (route,) = all_of("rte")
    assert_intact(RIDGE, edited(edited(RIDGE, route, ""), "</gpx>", f"{route}</gpx>"))


@pytest.mark.parametrize(
    ("name", "severity"), [("trkpt", "critical"), ("rtept", "critical"), ("trkseg", "critical"), ("trk", "major")]
)
def test_points_segments_and_tracks_have_an_order(name, severity):
    change = only_change(RIDGE, swapped(*all_of(name)[:2]))
    assert (change.kind, change.severity) == ("moved", severity)


def test_a_lost_point_is_one_deletion():
    report = fidelity.score(RIDGE, edited(RIDGE, all_of("trkpt")[1], ""))
    assert summary(report) == [("trk Saturday > trkseg 1 > trkpt 2", "deleted", "critical")]


def test_a_misspelt_start_tag_costs_little():
    report = fidelity.score(RIDGE, RIDGE.replace("<trk>", "<trak>", 1))
    assert codes(report) == ["syntax"]
    assert report.retention > 0.95


@pytest.mark.parametrize(("old", "new"), [("<rte>", "<rqe>"), ("</gpx>", "</gqx>")])
def test_a_slip_in_a_short_name_costs_little_without_indentation(old, new):
    flat = '<gpx>\n<rte>\n<rtept lat="1" lon="2"/></rte>\n<trk>\n<name>Up</name></trk></gpx>\n'
    report = fidelity.score(flat, edited(flat, old, new))
    assert (codes(report), report.deletion) == (["syntax"], 0)


def test_a_split_over_files():
    head = RIDGE[: RIDGE.index("<wpt")]
    places, *walks = RIDGE[len(head) :].removesuffix("</gpx>\n").split("<trk>")
    files = {f"day{day}.gpx": f"{head}<trk>{walk}</gpx>" for day, walk in enumerate(walks, 1)}
    assert_intact({"ridge.gpx": RIDGE}, {**files, "places.gpx": f"{head}{places}</gpx>"})
    assert fidelity.score({"ridge.gpx": RIDGE}, files).deletion > 0.1


def run_of(*segments, name="Run"):
    point = '<trkpt lat="46.{0}" lon="8.{0}"><ele>{0}</ele></trkpt>\n'.format
    lines = "".join(f"<trkseg>{''.join(map(point, segment))}</trkseg>" for segment in segments)
    return f"<trk><name>{name}</name>\n{lines}</trk>"


def in_files(*tracks):
    return {f"part{number}.gpx": f"<gpx>{track}</gpx>" for number, track in enumerate(tracks, 1)}


@pytest.mark.parametrize(
    "parts",
    [
        (run_of("12"), run_of("345", "6789")),
        (run_of("12345"), run_of("6789")),
        (run_of("1"), run_of("23"), run_of("45", "67"), run_of("89")),
    ],
)
def test_one_track_divided_between_files_is_intact(parts):
    assert_intact({"run.gpx": f"<gpx>{run_of('12345', '6789')}</gpx>"}, in_files(*parts))


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ((run_of("123"), run_of("5", "6789")), [("trk Run > trkseg 1 > trkpt 4", "deleted")]),
        ((run_of("123"), run_of("456789")), [("trk Run > start of trkseg 2", "deleted")]),
        ((run_of("123"), run_of("45", "6789", name="Walk")), [("trk Run > name #2", "added")]),
    ],
)
def test_damage_to_a_track_that_is_divided_between_files(parts, expected):
    report = fidelity.score({"run.gpx": f"<gpx>{run_of('12345', '6789')}</gpx>"}, in_files(*parts))
    assert [change[:2] for change in summary(report)] == expected


def test_an_end_tag_that_slipped_costs_one_point_and_not_all_that_it_encloses():
    seed = f"<gpx>{run_of('123456789')}</gpx>"
    slipped = edited(edited(seed, "1</ele></trkpt>", "1</ele>"), "</trkseg>", "</trkpt></trkseg>")
    assert 8 / 9 < fidelity.score(seed, slipped).score < 1


def test_a_change_in_a_later_part_of_a_track_is_located_in_its_file():
    files = in_files(run_of("123"), edited(run_of("456"), "<ele>5", "<ele>50"))
    (change,) = fidelity.score({"run.gpx": f"<gpx>{run_of('123456')}</gpx>"}, files).changes
    assert (change.seed.line, change.candidate.file, change.candidate.line) == (6, "part2.gpx", 3)


def test_tracks_are_joined_only_at_the_end_of_a_file_and_in_their_order():
    whole = {"run.gpx": f"<gpx>{run_of('123456')}</gpx>"}
    assert not fidelity.score(whole, in_files(run_of("12") + run_of("34"), run_of("56"))).intact
    assert not fidelity.score(whole, in_files(run_of("456"), run_of("123"))).intact
    assert not fidelity.score(in_files(run_of("123"), run_of("456", name="Walk")), whole).intact


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ('lat="46.5012"', 'lat="90.01"', ["position-out-of-range"]),
        ('lat="46.5012"', 'lat="-90"', []),
        ('lon="8.3015"', 'lon="-180.5"', ["position-out-of-range"]),
        ('lon="8.3015"', 'lon="1e999"', ["position-out-of-range"]),
        ('lon="8.3015"', 'lon="179.9"', []),
        (' lon="8.3015"', "", ["missing-position"]),
        ('lat="46.5012"', 'lat="46,5012"', ["bad-value"]),
        ("1402.2", "1402.2 m", ["bad-value"]),
        ("06-01T07:30", "06-31T07:30", ["bad-value"]),
    ],
)
def test_problems(old, new, found):
    report = fidelity.score(RIDGE, edited(RIDGE, old, new))
    assert codes(report) == found
    assert [change.severity for change in report.changes] == ["critical"]


def test_a_tolerance_applies_to_positions():
    assert_intact(RIDGE, edited(RIDGE, "46.5012", "46.50121"), tolerance=0.0001)


@pytest.mark.parametrize("text", [RIDGE, HARBOUR], ids=["1.1", "1.0"])
def test_gpxpy_reads_the_same_points(text):
    theirs = [(each.latitude, each.longitude, each.elevation) for each in gpxpy.parse(text).walk(only_points=True)]
    points = [node for node in nodes(fidelity.parse(text)) if node.name == "trkpt"]
    fields = [{child.name: child.meaning for child in point.children} for point in points]
    ours = [tuple(float(each[name]) if name in each else None for name in ("@lat", "@lon", "ele")) for each in fields]
    assert ours == theirs != []


def test_what_gpxpy_writes_back_lacks_only_the_comment():
    assert summary(fidelity.score(RIDGE, gpxpy.parse(RIDGE).to_xml())) == [("comment", "deleted", "minor")]


@pytest.mark.parametrize("name", ["walk.gpx", "walk.xml", "walk"])
def test_detection(name):
    assert fidelity.parse({name: HARBOUR}).domain == "geotrack"


def test_a_segment_split_or_joined_keeps_its_points():
    points = [f'<trkpt lat="46.{number}" lon="8.{number}"><ele>{number}</ele></trkpt>\n' for number in range(1, 10)]
    whole = f"<gpx><trk><name>Run</name><trkseg>\n{''.join(points)}</trkseg></trk></gpx>"
    split = edited(whole, points[5], f"</trkseg><trkseg>{points[5]}")
    assert summary(fidelity.score(whole, split)) == [("trk Run > start of trkseg 2", "added", "critical")]
    assert summary(fidelity.score(split, whole)) == [("trk Run > start of trkseg 2", "deleted", "critical")]
    _, change = fidelity.score(split, edited(whole, "<ele>7<", "<ele>70<")).changes
    assert (change.path, change.seed.line, change.candidate.line) == ("trk Run > trkseg 2 > trkpt 2 > ele", 8, 8)
