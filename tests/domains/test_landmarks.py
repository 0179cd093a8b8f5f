"""KML and KMZ, against the KML reference and fastkml."""

import io
import json
import re
import zipfile

import pytest
from fastkml import KML, Placemark
from fastkml.utils import find_all
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity

TOWN = (FIXTURES / "landmarks" / "town.kml").read_text(encoding="utf-8")
MILL, BELFRY, GARDEN, *_ = re.findall(r"<Placemark.*?</Placemark>", TOWN, re.DOTALL)
CORNERS = ["4.14,51.23", "4.16,51.232", "4.18,51.24", "4.178,51.27", "4.142,51.255"]
OUTER = "\n            ".join([*CORNERS, CORNERS[0]])
SIGHTS = "Folder Sights > Placemark"


def kml(*content):
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{"".join(content)}</Document></kml>'


def kmz(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("4.125,51.25<", " 4.12500, 5.125e1,0.0\n<", True),
        ("4.125,51.25<", "4.125,51.25,1<", False),
        ("4.125,51.25<", "4.125 51.25<", False),
        ("4.11,51.21 ", "4.1100000000000003,51.21\n", True),
        ("4.11,51.21 4.133,51.223", "4.133,51.223 4.11,51.21", False),
        ("<scale>1.2<", "<scale>1.20<", True),
        (">4.5<", ">4.50<", True),
        (">212<", ">212.0<", False),
        ("ff00a5ff", "FF00A5FF", True),
        ("ff00a5ff", "ffffa500", False),
        ("10:30:00Z", "12:30:00+02:00", True),
        ("10:30:00Z", "10:30:00", False),
        ("<extrude>1<", "<extrude>true<", True),
        ("<extrude>1<", "<extrude>0<", False),
        ("<name>Belfry</name>", "<name><![CDATA[Belfry]]></name>", True),
        ("<![CDATA[Grinds <b>spelt</b> & rye on the ebb, as it has since 1794.]]>",
         "Grinds &lt;b>spelt&lt;/b> &amp; rye\n on the ebb, as it has since 1794.", True),
        ("<b>spelt</b>", "spelt", False),
        ("<name>Belfry</name>", "<visibility>1</visibility><name>Belfry</name>", True),
        ("<name>Belfry</name>", "<visibility>0</visibility><name>Belfry</name>", False),
        ("<PolyStyle><fill>0</fill>", "<PolyStyle><fill>0</fill><outline>1</outline>", False),
        ("<north>51.29</north><south>51.2</south>", "<south>51.2</south><north>51.29</north>", True),
        ("<north>51.29</north><south>51.2</south>", "<south>51.29</south><north>51.2</north>", False),
        ("4.112 51.214 2</gx:coord>\n          <gx:coord>4.118 51.219 3",
         "4.118 51.219 3</gx:coord>\n          <gx:coord>4.112 51.214 2", False),
    ],
)  # fmt: skip
def test_rewrites(old, new, is_same):
    assert_same_or_changed(TOWN, edited(TOWN, old, new), is_same)


def test_lines_count_in_a_preformatted_description():
    first, second = (kml(f"<description><![CDATA[<pre>a{gap}b</pre>]]></description>") for gap in " \n")
    assert_same_or_changed(first, second, False)


def test_the_order_of_placemarks_is_free_but_not_their_folder():
    without = edited(TOWN, MILL, "")
    assert_intact(TOWN, edited(without, GARDEN, GARDEN + MILL))
    change = only_change(TOWN, edited(without, "<name>Routes</name>", "<name>Routes</name>" + MILL))
    assert (change.path, change.kind) == (f"{SIGHTS} Tide mill", "moved")


def test_a_document_split_over_files_may_repeat_its_folders_and_styles():
    head = TOWN[: TOWN.index("<Placemark")]
    parts = {"a.kml": edited(TOWN, BELFRY, ""), "b.kml": f"{head}{BELFRY}</Folder></Document></kml>"}
    assert_intact({"town.kml": TOWN}, parts)
    parts["a.kml"] = TOWN.replace(GARDEN, "")
    assert fidelity.score({"town.kml": TOWN}, parts).retention < 1


def test_latitude_and_longitude_swapped_is_one_critical_change():
    change = only_change(TOWN, edited(TOWN, "4.125,51.25<", "51.25,4.125<"))
    assert (change.path, change.kind) == (f"{SIGHTS} Tide mill > Point > coordinates", "corrupted")
    assert (change.before, change.after, change.severity) == ("4.125,51.25", "51.25,4.125", "critical")


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("Tide mill", "Tide hill", f"{SIGHTS} Tide mill > name", "critical"),
        ("Sluice", "Juice", f"{SIGHTS} Tide mill > ADDRESS", "major"),
        ("12 Sluice", "21 Sluice", f"{SIGHTS} Tide mill > ADDRESS", "critical"),
        (">212<", ">221<", f"{SIGHTS} Belfry > steps", "critical"),
        ("ebb", "flood", f"{SIGHTS} Tide mill > description", "major"),
        ("4.118 51.219", "51.219 4.118", "Folder Routes > Placemark Morning ferry > gx:Track > gx:coord 2", "critical"),
        ("<north>51.29", "<north>51.39", "GroundOverlay Old chart > LatLonBox > north", "critical"),
        ("<width>3", "<width>4", "Style lit > LineStyle > width", "major"),
        ("Shared styles", "Common styles", "comment", "minor"),
    ],
)
def test_paths_and_severities(old, new, path, severity):
    assert summary(fidelity.score(TOWN, edited(TOWN, old, new))) == [(path, "corrupted", severity)]


@pytest.mark.parametrize("start", range(len(CORNERS)))
def test_where_a_ring_starts_is_no_change_and_a_moved_vertex_is_one(start):
    turned = edited(TOWN, OUTER, " ".join(CORNERS[start:] + CORNERS[: start + 1]))
    assert_intact(TOWN, turned)
    report = fidelity.score(TOWN, turned.replace("4.18,51.24", "4.19,51.24"))
    assert summary(report) == [
        (f"{SIGHTS} Abbey garden > Polygon > outerBoundaryIs > coordinates > position 3", "corrupted", "critical")
    ]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("<styleUrl>#both", "<styleUrl>#neither", "undefined-style"),
        ('<Style id="lit">', '<Style id="unlit">', "undefined-style"),
        ("<styleUrl>#both", "<styleUrl>#p1", "undefined-style"),
        ("4.162,51.249 4.15,51.245", "4.162,51.249", "unclosed-ring"),
        ("4.125,51.25<", "4.125;51.25<", "bad-geometry"),
        ("4.125,51.25<", "4.125,51.25 4.2,51.3<", "bad-geometry"),
        ("4.133,51.223 4.152,51.241", "", "bad-geometry"),
        ("4.125,51.25<", "4.125,\xa051.25<", "bad-geometry"),
        ("4.125,51.25<", "4.125,151.25<", "position-out-of-range"),
        ("4.133,51.223 ", "4133,51.223 ", "position-out-of-range"),
        ("Market Square", "Market & Square", "syntax"),
    ],
)
def test_problems(old, new, code):
    assert codes(fidelity.score(TOWN, edited(TOWN, old, new))) == [code]


def test_html_that_lost_its_cdata_is_a_problem_and_keeps_its_words():
    html = "Open daily<br>from <b>nine</b> to five"
    report = fidelity.score(*(kml(f"<description>{text}</description>") for text in (f"<![CDATA[{html}]]>", html)))
    assert (report.retention, codes(report)) == (1, ["syntax"])


@pytest.mark.parametrize(
    "holder",
    ["<description>{}</description>", '<ExtendedData><Data name="log"><value>{}</value></Data></ExtendedData>'],
)
def test_a_cut_inside_cdata_keeps_the_words_before_it(holder):
    seed = kml(holder.format("<![CDATA[" + " ".join(f"<p>visit number {n} was dry" for n in range(40)) + "]]>"))
    report = fidelity.score(seed, seed[: seed.index("<p>visit number 20")])
    assert report.deletion == pytest.approx(0.5, abs=0.02)
    assert report.corruption == 0


def test_a_cut_inside_cdata_changes_none_of_the_lines_before_it():
    lines = "".join(f"\n    <p>visit number {n} was dry " for n in range(8))
    seed = kml(f'<ExtendedData><Data name="log"><value><![CDATA[{lines}]]></value></Data></ExtendedData>')
    change = only_change(seed, seed[: seed.index("<p>visit number 4")])
    assert (change.kind, change.path) == ("deleted", "log > lines 5-8")


@pytest.mark.parametrize(("tag", "is_same"), [("p", True), ("td", True), ("b", False)])
def test_blanks_beside_a_block_of_html_do_not_show(tag, is_same):
    first, second = (
        kml(f"<description><![CDATA[<{tag}>a</{tag}>{gap}<{tag}>b</{tag}>]]></description>") for gap in ("", "\n")
    )
    assert_same_or_changed(first, second, is_same)


def test_every_position_swapped_is_critical_throughout():
    report = fidelity.score(TOWN, re.sub(r"(4\.\d+),(51\.\d+)", r"\2,\1", TOWN))
    assert {(change.kind, change.severity) for change in report.changes} == {("corrupted", "critical")}
    assert all(any(name in change.path for change in report.changes) for name in ("Tide mill", "Abbey garden"))


def test_a_style_in_another_file_is_not_looked_for():
    assert not fidelity.parse(edited(TOWN, "#both", "styles.kml#neither")).problems


def test_a_comment_in_a_value_is_a_minor_addition():
    change = only_change(TOWN, edited(TOWN, "4.125,51.25<", "4.125,51.25<!-- checked --><"))
    assert (change.kind, change.severity) == ("added", "minor")


def test_a_kmz_against_its_kml():
    assert_intact({"town.kml": TOWN}, {"town.kmz": kmz({"doc.kml": TOWN})})
    assert_intact(kmz({"town.kml": TOWN.encode("utf-16")}), TOWN)
    change = only_change(TOWN, kmz({"doc.kml": edited(TOWN, "4.125,51.25<", "51.25,4.125<")}))
    assert (change.path, change.severity) == (f"{SIGHTS} Tide mill > Point > coordinates", "critical")
    assert (change.seed.line, change.candidate.line) == (TOWN[: TOWN.index("4.125,")].count("\n") + 1, None)


def test_the_other_files_of_a_kmz_are_content():
    members = {"files/pin.png": b"\x89PNG one", "files/more.kml": kml(GARDEN), "doc.kml": TOWN}
    assert_intact(kmz(members), kmz(dict(reversed(members.items()))))
    assert only_change(kmz(members), kmz({**members, "files/pin.png": b"\x89PNG two"})).path == "files/pin.png"
    change = only_change(kmz(members), kmz({**members, "files/more.kml": kml(GARDEN.replace("Abbey", "Priory"))}))
    assert change.path == "files/more.kml > Placemark Abbey garden > name"
    assert {change.kind for change in fidelity.score(kmz(members), TOWN).changes} == {"deleted"}


@pytest.mark.parametrize("data", [kmz({"a.png": b"x"}), kmz({"doc.kml": ""}), kmz({"doc.kml": TOWN})[:900]], ids=len)
def test_a_broken_kmz_is_a_loss(data):
    report = fidelity.score({"town.kml": TOWN}, {"town.kmz": data})
    assert report.deletion == 1
    assert "parser-failed" not in codes(report)


PLACES = kml(
    '<Style id="s"><LineStyle><width>2</width></LineStyle></Style>',
    '<Placemark id="poi_1"><name>Tide mill</name><styleUrl>#s</styleUrl><ExtendedData><SchemaData schemaUrl="#poi">',
    '<SimpleData name="ID">poi_1</SimpleData><SimpleData name="ADDRESS">12 Sluice Lane</SimpleData>',
    '<SimpleData name="OPENING_HOURS">9 to 5</SimpleData></SchemaData><Data name="open"><value>daily</value></Data>',
    "</ExtendedData><Point><coordinates>4.125,51.25,0</coordinates></Point></Placemark>",
    GARDEN,
)
RINGS = [[*CORNERS[2:], *CORNERS[:3]], ["4.15,51.245", "4.151,51.252", "4.162,51.249", "4.15,51.245"]]
CONVERTED = json.dumps(
    {
        "type": "FeatureCollection",
        "features": [
            {
                "type": "Feature",
                "geometry": {"type": "Polygon", "coordinates": [[json.loads(f"[{at}]") for at in r] for r in RINGS]},
                "properties": {"name": "Abbey garden", "address": None},
            },
            {
                "type": "Feature",
                "geometry": {"type": "Point", "coordinates": [4.125, 51.25]},
                "properties": {
                    "id": "poi_1",
                    "name": "Tide mill",
                    "address": "12 Sluice Lane",
                    "opening_hours": "9 to 5",
                    "open": "daily",
                },
            },
        ],
    }
)


@pytest.mark.parametrize("converted", [CONVERTED, {"places.geojson": CONVERTED}, {"places.json": CONVERTED}])
def test_kml_converted_to_geojson(converted):
    assert_intact(PLACES, converted, "landmarks")
    assert fidelity.score(PLACES, converted).not_compared == ("schemas", "styles")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[4.125, 51.25]", "[51.25, 4.125]", ("Tide mill > coordinates", "corrupted", "critical")),
        ("Sluice", "Juice", ("Tide mill > ADDRESS", "corrupted", "major")),
        ("daily", "never", ("Tide mill > open", "corrupted", "major")),
        ('"opening_hours": "9 to 5", ', "", ("Tide mill > OPENING_HOURS", "deleted", "critical")),
        ("[4.16, 51.232]", "[4.17, 51.232]", ("Abbey garden > polygon > ring 1 > position 2", "corrupted", "critical")),
    ],
)
def test_damage_in_a_conversion(old, new, expected):
    assert summary(fidelity.score(PLACES, edited(CONVERTED, old, new))) == [expected]


def one_place(data, properties):
    values = "".join(f'<Data name="{name}"><value>{value}</value></Data>' for name, value in data.items())
    point = {"type": "Point", "coordinates": [1, 2]}
    return (
        kml(
            f"<Placemark><ExtendedData>{values}</ExtendedData><Point><coordinates>1,2</coordinates></Point></Placemark>"
        ),
        json.dumps({"type": "Feature", "geometry": point, "properties": properties}),
    )


@pytest.mark.parametrize(
    ("data", "properties", "is_same"),
    [
        ({}, {"open": 0, "fill": "#ff0000", "marker-size": "small", "styleUrl": "#s"}, True),
        ({}, {"open": "daily"}, False),
        ({}, {"fill": "sand"}, False),
        ({"depth": "1.50"}, {"depth": 1.5}, True),
        ({"release": "1.10"}, {"release": "1.1"}, False),
        ({"code": "007"}, {"code": 7}, False),
        ({"x": "a", "X": "b"}, {"x": "a", "X": "b"}, True),
        ({"x": "a", "X": "b"}, {"x": "b", "X": "a"}, False),
    ],
)
def test_data_against_properties(data, properties, is_same):
    places, features = one_place(data, properties)
    assert fidelity.score(places, features, "landmarks").intact == is_same
    assert fidelity.score(features, places, "landmarks").intact == is_same


def test_a_conversion_loses_the_folders_and_keeps_their_places():
    seed = edited(PLACES, GARDEN, f"<Folder><name>Parks</name>{GARDEN}</Folder>")
    assert summary(fidelity.score(seed, CONVERTED)) == [("Folder Parks", "deleted", "critical")]


def test_detection():
    for source in (TOWN, {"town.xml": TOWN}, kmz({"doc.kml": TOWN})):
        assert fidelity.parse(source).domain == "landmarks"
    assert fidelity.parse({"places.geojson": CONVERTED}).domain == "geodata"
    assert fidelity.parse({"a.xml": "<export><kml/></export>"}).domain == "xml"


def test_the_places_are_those_that_fastkml_reads():
    theirs = {
        place.name: place.geometry.bounds for place in find_all(KML.from_string(TOWN.encode()), of_type=Placemark)
    }
    ours = {}
    for place in (node for node in nodes(fidelity.parse(TOWN)) if node.name == "Placemark"):
        below = [place]
        for node in below:
            below += node.children
        positions = [node for node in below if node.kind.name == "position" or str(node.name).endswith("}coord")]
        xs, ys = zip(*(map(float, node.meaning.split()[:2]) for node in positions), strict=True)
        ours[place.key] = min(xs), min(ys), max(xs), max(ys)
    assert ours == theirs


def test_written_back_by_fastkml():
    seed = kml(MILL, BELFRY, GARDEN)
    assert_intact(seed, KML.from_string(seed.encode()).to_string(prettyprint=True))


def test_a_style_id_is_a_label():
    seed = """<kml><Document><Style id="red"><LineStyle><color>ff0000ff</color></LineStyle></Style>
<Style id="blue"><LineStyle><color>ffff0000</color></LineStyle></Style>
<StyleMap id="both"><Pair><key>normal</key><styleUrl>#red</styleUrl></Pair></StyleMap>
<Placemark><name>Mill</name><styleUrl>#both</styleUrl></Placemark>
<Placemark><name>Quay</name><styleUrl>#blue</styleUrl></Placemark>
<Placemark><name>Pier</name><styleUrl>#blue</styleUrl></Placemark></Document></kml>"""
    renamed = seed.replace("red", "s1").replace("blue", "s2").replace("both", "s3")
    assert_intact(seed, renamed)
    change = only_change(seed, edited(renamed, "Quay</name><styleUrl>#s2", "Quay</name><styleUrl>#s1"))
    assert change.path == "Placemark Quay > styleUrl"
    half_renamed = fidelity.score(seed, edited(renamed, "Quay</name><styleUrl>#s2", "Quay</name><styleUrl>#blue"))
    assert half_renamed.changes
    assert codes(half_renamed) == ["undefined-style"]
