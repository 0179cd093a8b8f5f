"""GeoJSON, against RFC 7946, shapely and the geojson package."""

import json
import re
from itertools import permutations

import geojson
import pytest
import shapely
from shapely.geometry import mapping, shape
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity

HARBOUR = (FIXTURES / "geodata" / "harbour.geojson").read_text(encoding="utf-8")
WELLS = (FIXTURES / "geodata" / "wells.geojsonl").read_text(encoding="utf-8")
RING = [[0, 0], [4, -1], [8, 0], [9, 4], [8, 8], [4, 9], [0, 8], [-1, 4]]


def collection(*features, **members):
    return json.dumps({"type": "FeatureCollection", **members, "features": features})


def feature(kind, coordinates, **properties):
    return {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}, "properties": properties}


def field(corners, start=0):
    turned = corners[start:] + corners[:start]
    return collection(feature("Polygon", [turned + turned[:1]], name="Field"))


def rebuilt(change):
    data = json.loads(HARBOUR)
    change(data)
    return json.dumps(data)


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("[4.125, 51.25, 12.5]", "[4.1250, 5125e-2, 1.25E1]", True),
        ("[4.125, 51.25, 12.5]", "[4.125, 51.25]", False),
        ("[4.11, 51.21]", "[4.1100000000000003, 51.210000000000001]", True),
        ("[4.11, 51.21]", "[4.11000000000001, 51.21]", False),
        ("[4.11, 51.21]", "[4.11, 51.21, 0]", False),
        ("[4.101, 51.201, 4.189, 51.289]", "[4.1010, 51.201000000000001, 4.189, 51.289]", True),
        ('"range_nm": 9', '"range_nm": 9.0', True),
        ('"range_nm": 9', '"range_nm": "9"', False),
        ('"id": 17', '"id": "17"', False),
        ("café", "caf\\u00e9", True),
        ('"keeper": null, ', "", False),
        ('"lit": true, "keeper": null', '"keeper": null, "lit": true', True),
        ('["red", "white"]', '["white", "red"]', False),
        ("[[4.11, 51.21], [4.131, 51.223],", "[[4.131, 51.223], [4.11, 51.21],", False),
        ('"MultiPoint"', '"LineString"', False),
    ],
)
def test_rewrites(old, new, is_same):
    assert_same_or_changed(HARBOUR, edited(HARBOUR, old, new), is_same)


def test_the_order_of_features_is_free_but_not_whose_geometry_is_whose():
    assert_intact(HARBOUR, rebuilt(lambda data: data["features"].reverse()))
    one, two = feature("Point", [1, 2], name="A"), feature("Point", [3, 4], name="B")
    swapped = collection({**one, "geometry": two["geometry"]}, {**two, "geometry": one["geometry"]})
    report = fidelity.score(collection(one, two), swapped)
    assert summary(report) == [(f"{name} > coordinates", "corrupted", "critical") for name in "AB"]


def test_no_properties_are_null_or_empty():
    point = feature("Point", [1, 2])
    assert_intact(collection(point), collection({**point, "properties": None}))


def test_features_split_over_files():
    data = json.loads(HARBOUR)
    parts = {f"part{n}.geojson": json.dumps({**data, "features": data["features"][n::2]}) for n in (0, 1)}
    assert_intact({"harbour.geojson": HARBOUR}, parts)
    parts["part1.geojson"] = json.dumps({**data, "features": data["features"][3::2]})
    assert summary(fidelity.score({"harbour.geojson": HARBOUR}, parts)) == [("Ferry route", "deleted", "critical")]


def test_a_feature_on_each_line_is_a_collection_unless_the_name_promises_json():
    whole = collection(*map(json.loads, WELLS.splitlines()))
    assert_intact(whole, {"wells.geojsonl": WELLS})
    assert codes(fidelity.score(whole, {"wells.geojson": WELLS})) == ["syntax"]


def test_latitude_and_longitude_swapped_is_one_critical_change():
    change = only_change(HARBOUR, edited(HARBOUR, "[4.125, 51.25, 12.5]", "[51.25, 4.125, 12.5]"))
    assert (change.path, change.kind, change.severity) == ("North light > coordinates", "corrupted", "critical")
    assert (change.before, change.after) == ("[4.125, 51.25, 12.5]", "[51.25, 4.125, 12.5]")


def test_every_position_swapped_is_critical_throughout():
    report = fidelity.score(HARBOUR, re.sub(r"\[(4\.\d+), (51\.\d+)\]", r"[\2, \1]", HARBOUR))
    assert {(change.kind, change.severity) for change in report.changes} == {("corrupted", "critical")}
    places = {change.path.partition(" > ")[0] for change in report.changes}
    assert places == {"Ferry route", "Inner basin", "Seal banks", "Channel buoys", "Lock and piers"}


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ('"depth": 7.5', '"depth": 75', "Inner basin > depth", "critical"),
        ('"sunday": 6', '"sunday": 5', "Ferry route > sailings > sunday", "critical"),
        ("[4.131, 51.223]", "[4.131, 51.224]", "Ferry route > coordinates > position 2", "critical"),
        ("[4.151, 51.252]", "[4.151, 51.253]", "Inner basin > hole 1 > position 2", "critical"),
        ("[4.189, 51.203]", "[4.188, 51.203]", "Seal banks > polygon 2 > outer ring > position 2", "critical"),
        ("[4.133, 51.277]", "[4.133, 51.27]", "Lock and piers > geometry 1 > coordinates", "critical"),
        ("OGC:1.3:CRS84", "EPSG::3857", "crs > properties > name", "critical"),
        ("4.189, 51.289]", "4.189, 52.289]", "bbox", "major"),
        ("2021-04-09", "2021-09-04", "Channel buoys > surveyed", "critical"),
        ("/terms", "/other", "licence > url", "critical"),
    ],
)
def test_paths_and_severities(old, new, path, severity):
    assert summary(fidelity.score(HARBOUR, edited(HARBOUR, old, new))) == [(path, "corrupted", severity)]


@pytest.mark.parametrize("start", range(1, len(RING)))
def test_where_a_ring_starts_is_no_change(start):
    assert_intact(field(RING), field(RING, start))


@pytest.mark.parametrize("start", range(len(RING)))
@pytest.mark.parametrize("corner", [0, 1, 4, 7])
def test_a_moved_lost_or_new_vertex_is_one_change_wherever_the_ring_starts(corner, start):
    before, after = RING[:corner], RING[corner + 1 :]
    path = f"Field > outer ring > position {corner + 1}"
    moved = fidelity.score(field(RING), field([*before, [-5, -5], *after], start))
    assert summary(moved) == [(path, "corrupted", "critical")]
    assert moved.score >= 0.9
    assert summary(fidelity.score(field(RING), field(before + after, start))) == [(path, "deleted", "critical")]
    assert only_change(field(RING), field([*before, [-5, -5], *RING[corner:]], start)).kind == "added"


@pytest.mark.parametrize("note", ["plain", "a } brace", '},"type":"Feature"}', {"type": "Feature"}])
def test_the_members_of_a_feature_stand_in_any_order(note):
    seed = feature("Point", [1.5, 2], name="Well", note=note)
    for members in permutations(seed.items()):
        assert_intact(collection(seed), collection(dict(members)))
        assert only_change(collection(seed), collection(dict(members)).replace("1.5", "1.6")).after == "[1.6, 2]"


def test_a_wrong_first_position_is_no_new_vertex():
    opened = collection(feature("Polygon", [[[-5, -5], *RING[1:], RING[0]]], name="Field"))
    report = fidelity.score(field(RING), opened)
    assert summary(report) == [("Field > outer ring > position 1", "corrupted", "critical")]
    assert codes(report) == ["unclosed-ring"]


def test_a_ring_that_touches_itself_may_start_at_either_visit():
    eight = [[0, 0], [1, 1], [1, -1], [0, 0], [-1, 1], [-1, -1]]
    assert_intact(field(eight), field(eight, 3))
    assert not fidelity.score(field(eight), field([*eight[:4], eight[5], eight[4]])).intact


def test_a_reversed_ring_is_one_change():
    change = only_change(field(RING), field(RING[::-1], 3))
    assert (change.path, change.before, change.after) == (
        "Field > outer ring > direction",
        "counterclockwise",
        "clockwise",
    )
    assert shapely.LinearRing(RING).is_ccw


def test_a_closed_line_is_no_ring():
    first, second = (collection(feature("LineString", RING[n:] + RING[: n + 1])) for n in (0, 2))
    assert_same_or_changed(first, second, False)


def test_a_tolerance_applies_to_each_coordinate():
    rounded = edited(HARBOUR, "[4.16, 51.232]", "[4.1601, 51.2319]")
    assert_intact(HARBOUR, rounded, tolerance=0.001)
    assert only_change(HARBOUR, rounded, tolerance=0.00001).severity == "critical"


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (", [4.162, 51.249], [4.15, 51.245]]", ", [4.162, 51.249]]", "unclosed-ring"),
        ("[4.104, 51.289], [4.101, 51.281]", "[4.104, 51.289], [4.101, 51.282]", "unclosed-ring"),
        ("[4.107, 51.282], ", "", "bad-geometry"),
        ("[[4.134, 51.278], ", "[", "bad-geometry"),
        ("[4.131, 51.223]", '["4.131", "51.223"]', "bad-geometry"),
        ("[4.133, 51.277]", "[4.133]", "bad-geometry"),
        ('"type": "LineString"', '"type": "Linestring"', "bad-geometry"),
        ('"type": "Polygon",', "", "bad-geometry"),
        ('"type": "FeatureCollection",', "", "bad-geojson"),
        ('"features"', '"Features"', "bad-geojson"),
        ('{"type": "Feature", "geometry": null, ', '{"geometry": null, ', "bad-geojson"),
        ('"geometry": null, ', "", "bad-geojson"),
        ('"lit": true', '"lit": true, "lit": false', "repeated-key"),
        ('"id": 17', '"id": 17, "id": 18', "repeated-key"),
        ('"type": "FeatureCollection",', '"type": "FeatureCollection", "type": "Other",', "repeated-key"),
        ("[4.131, 51.223]", "[4.131, 151.223]", "position-out-of-range"),
        ("[4.133, 51.277]", "[4133, 51.277]", "position-out-of-range"),
        ('"depth": 7.5,', '"depth": 7.5', "syntax"),
    ],
)
def test_problems_stay_local(old, new, code):
    report = fidelity.score(HARBOUR, edited(HARBOUR, old, new))
    assert codes(report) == [code]
    assert len(report.changes) <= 2
    assert report.retention > 0.95


@pytest.mark.parametrize(
    ("position", "is_off"),
    [([-180, 90], False), ([360, -90], False), ([-188.9, 9.5], False), ([0, 90.01], True), ([38.9, -97], True),
     ([-360.5, 0], True), ([1, 2, 8848], False)],
)  # fmt: skip
@pytest.mark.parametrize("kind", ["Point", "MultiPoint", "LineString"])
def test_the_range_of_a_position(kind, position, is_off):
    text = collection(feature(kind, position if kind == "Point" else [[0, 0], position]))
    assert [problem.code for problem in fidelity.parse(text).problems] == ["position-out-of-range"] * is_off


def test_projected_positions_are_out_of_range_only_when_their_crs_is_lost():
    grid = feature("LineString", [[530000, 180000], [530100, 180050]])
    seed = collection(grid, crs={"type": "name", "properties": {"name": "EPSG:27700"}})
    assert not fidelity.parse(seed).problems
    assert codes(fidelity.score(seed, collection(grid))) == ["position-out-of-range"]
    assert not fidelity.score(collection(grid), edited(collection(grid), "530100", "530200")).problems


def test_a_second_array_of_features_is_a_problem():
    seed = collection(feature("Point", [1, 2]))
    assert codes(fidelity.score(seed, seed[:-1] + ', "features": []}')) == ["repeated-key"]


def test_a_line_in_unusual_spellings_weighs_and_compares_alike():
    plain = field(RING)
    unusual = edited(plain, "[9, 4]", "[0.9e1, 4]")
    assert_intact(plain, unusual)
    assert fidelity.parse(plain).weight == fidelity.parse(unusual).weight
    assert codes(fidelity.score(plain, edited(plain, "[9, 4]", "[9, 4], null"))) == ["bad-geometry"]


def test_a_bare_array_keeps_its_features_and_is_a_problem():
    point = feature("Point", [1, 2], name="A")
    report = fidelity.score(collection(point), json.dumps([point]))
    assert (report.retention, codes(report)) == (1, ["bad-geojson"])


def test_a_file_that_is_cut_off_loses_only_its_tail():
    report = fidelity.score(HARBOUR, HARBOUR[: HARBOUR.index("[4.178")])
    assert {change.kind for change in report.changes} == {"deleted"}
    assert "syntax" in codes(report)
    assert not any(change.path.startswith(("North", "Ferry")) for change in report.changes)


@pytest.mark.parametrize(("old", "new"), [("12.5]},", "12.}]5,"), ("], [4.162", "], ,4.162[")])
def test_a_misplaced_bracket_costs_no_later_feature(old, new):
    report = fidelity.score(HARBOUR, edited(HARBOUR, old, new))
    assert "syntax" in codes(report)
    assert len({change.path.partition(" > ")[0] for change in report.changes if change.kind == "deleted"}) == 1
    assert report.retention > 0.75


def test_a_reply_around_the_document_costs_no_feature():
    report = fidelity.score(HARBOUR, f"Here it is:\n```json\n{HARBOUR}```\n")
    assert report.retention == 1
    assert not report.intact


@pytest.mark.parametrize(
    "candidate",
    ["7", "null", "[[]]", "{}", '{"features": 3}', '{"features": [3, null, {}]}', '{"type": [], "coordinates": {}}'],
)
def test_a_wrong_shape_is_a_problem(candidate):
    report = fidelity.score(HARBOUR, candidate)
    assert report.score < 0.05
    assert report.problems
    assert "parser-failed" not in codes(report)


LONG = json.dumps(json.loads(collection(*[feature("Point", [n, 1]) for n in range(400)])), sort_keys=True)


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        (HARBOUR, "geodata"),
        (LONG, "geodata"),
        (collection(), "geodata"),
        (json.dumps(feature("Point", [1, 2])), "geodata"),
        ('{"type": "Point", "coordinates": [1, 2]}', "geodata"),
        ('{"coordinates": [1, 2], "type": "Point"}', "geodata"),
        ('{"title": "A chart", "data": ' + collection(feature("Point", [1, 2])) + "}", "json"),
        ('{"features": [{"type": "Feature", "title": "Dark mode"}]}', "json"),
        ('{"type": "Feature", "title": "Dark mode"}', "json"),
        ('{"features": [{"attributes": {"id": 1}, "geometry": {"x": 1, "y": 2}}]}', "json"),
        ('{"note": "\\"type\\": \\"FeatureCollection\\""}', "json"),
    ],
    ids=lambda value: value[:40],
)
def test_detection_by_content(text, domain):
    assert fidelity.parse({"data.json": text}).domain == domain
    assert fidelity.parse(text).domain == domain


def test_the_positions_are_those_that_shapely_reads():
    expected = []
    for each in json.loads(HARBOUR)["features"][:-1]:
        expected += map(tuple, shapely.get_coordinates(shape(each["geometry"])).tolist())
    found = {tuple(map(float, node.meaning.split()[:2])) for node in nodes(fidelity.parse(HARBOUR), "position")}
    assert found == set(expected)


def test_written_back_by_the_libraries():
    assert_intact(HARBOUR, geojson.dumps(geojson.loads(HARBOUR), sort_keys=True))

    def through_shapely(data):
        for each in data["features"][:-1]:
            each["geometry"] = mapping(shape(each["geometry"]))

    assert_intact(HARBOUR, rebuilt(through_shapely))
