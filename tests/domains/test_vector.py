"""SVG, as https://www.w3.org/TR/SVG2/ defines it."""

import gzip

import pytest
import svgelements
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, only_change, summary

import fidelity
from fidelity.detection import likely_domains

HARBOUR = (FIXTURES / "vector" / "harbour.svg").read_text(encoding="utf-8")
SHEET = "<style>.a { fill: red }</style>"
BY_ATTRIBUTE = "<style>[fill] { stroke: red }</style>"
LINKED = '<link xmlns="http://www.w3.org/1999/xhtml" rel="stylesheet" href="a.css"/>'
MASKED = '<g mask="url(#a)"/>'
SPANS = "<text>\n<tspan>a</tspan>{1}<tspan{0}>b</tspan>\n</text>"


def svg(content):
    return f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink">{content}</svg>'


def path(data):
    return svg(f'<path d="{data}"/>')


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ('x="1" y="2"', 'y="2.0" x="1px"', True),
        ('x="1" y="2"', 'x="2" y="1"', False),
        ('x="1"', 'x="1mm"', False),
        ('x="0"', 'y="0" opacity="1"', True),
        ('rx="0" ry="4"', 'ry="4"', False),
        ('fill="red" stroke-width="2"', 'style="stroke-width: 2.0; FILL:red;"', True),
        ('fill="red"', 'style="stroke:red"', False),
        ('fill="red" style="fill:blue"', 'fill="blue" style="fill:red"', False),
        ('style="fill:red !important;fill:blue"', 'style="fill:blue"', False),
        ('style="marker:none;marker-end:url(m)"', 'style="marker-end:url(m);marker:none"', False),
        ('style="fill:red !important"', 'fill="red !important"', False),
        ('style="font:9px a;line-height:2"', 'style="line-height:2;font:9px a"', False),
        (
            'style="text-decoration-line:underline;text-decoration:none"',
            'style="text-decoration-line:underline"',
            False,
        ),
        ('style="font-size:12px"', 'font-size="12"', True),
        ('style="font-size:12px"', 'style="font-size:12"', False),
        ('style="letter-spacing:0px;unicode-bidi:normal"', 'word-spacing="normal"', True),
        ('opacity="50%"', 'opacity=".5"', True),
        ('opacity="50%"', 'opacity="50"', False),
        ('fill="rgb(100%,0%,0%)"', 'fill="rgb(100%,0,0%)"', False),
        ('fill="rgb(255,0,0)"', 'fill="rgb(255,0 0)"', False),
        ('transform="scale(2)"', 'transform="scale(2),"', False),
        ('transform="scale(2)"', 'style="transform:scale(2)"', False),
        ('fill="Teal"', 'fill="#008080"', True),
        ('fill="#F80"', 'fill="rgb(255, 136, 0)"', True),
        ('fill="#36c"', 'fill="hsl(220, 60%, 50%)"', True),
        ('fill="red"', 'fill="hsl(1, 100%, 50%)"', False),
        ('fill="#F80"', 'fill="#F08"', False),
        ('fill="gray"', 'fill="rgb(50.196078%,50.196078%,50.196078%)"', True),
        ('fill="rgba(0,0,255,.5)"', 'fill="rgb(0 0 255 / 50%)"', True),
        ('fill="rgba(0,0,255,.5)"', 'fill="blue"', False),
        ('fill="none"', "", False),
        ('fill="url(a.svg#p)"', "fill=\"url( 'a.svg#p' )\"", True),
        ('fill="url(a.svg#p)"', 'fill="url(a.svg#P)"', False),
        ('transform="translate(3)scale(2)"', 'transform="translate(3, 0) matrix(2 0 0 2 0 0) rotate(0)"', True),
        ('transform="translate(3) scale(2)"', 'transform="scale(2) translate(3)"', False),
        ('transform="translate(3)"', 'transform="translate(3 3)"', False),
        ("font-family=\"'Old Face', serif\"", 'font-family="Old Face,serif"', True),
        ("font-family=\"'serif'\"", 'font-family="serif"', False),
    ],
)
def test_attributes(first, second, is_same):
    assert_same_or_changed(*(svg(f'<rect width="9" {each}/>') for each in (first, second)), is_same)


@pytest.mark.parametrize(
    ("around", "is_same"),
    [
        ("{}", True),
        ('<g stroke="red">{}</g>', True),
        ('<g fill="red"><g>{}</g></g>', False),
        ('<g style="fill:red">{}</g>', False),
        ('<g id="a">{}</g><use href="#a" fill="red"/>', False),
        ("<symbol>{}</symbol>", False),
        (SHEET + '<g class="a">{}</g>', False),
        (SHEET + "<g>{}</g>", True),
        ("<style>g > rect { fill: red }</style><g>{}</g>", False),
    ],
)
@pytest.mark.parametrize("default", ['fill="black"', 'style="fill:#000"'])
def test_a_default_is_idle_unless_it_resets_something(around, is_same, default):
    assert_same_or_changed(*(svg(around.replace("{}", f'<rect width="9" {each}/>')) for each in ("", default)), is_same)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        (SHEET + '<rect class="a" fill="blue"/>', SHEET + '<rect class="a" style="fill:blue"/>', False),
        (SHEET + '<rect class="b" fill="blue"/>', SHEET + '<rect class="b" style="fill:blue"/>', True),
        (SHEET, "<style><![CDATA[\n.a{fill:#F00;}\n]]></style>", True),
        ("<style>a{fill:red;fill:blue}</style>", "<style>a{fill:blue;fill:red}</style>", False),
        ('<use l:href="a.svg"/>', '<use href="a.svg"/>', True),
        ('<polygon points="1,2 3,4"/>', '<polygon points="1 2,3.0 4"/>', True),
        ('<polygon points="1,2 3,4"/>', '<polyline points="1,2 3,4"/>', False),
        ('<defs><mask id="a"/><path id="b"/></defs>', '<defs><path id="b"/><mask id="a"/></defs>', True),
        (*(f"{BY_ATTRIBUTE}<rect {each}/>" for each in ('fill="red"', 'style="fill:red"')), False),
        (*(f"{LINKED}<rect {each}/>" for each in ('fill="red"', 'style="fill:red"')), False),
        (
            f"<defs>{SHEET}</defs><style>.a{{fill:tan}}</style>",
            f"<style>.a{{fill:tan}}</style><defs>{SHEET}</defs>",
            False,
        ),
        (f'<mask id="a" x="1"/><mask id="a"/>{MASKED}', f'<mask id="a"/><mask id="a" x="1"/>{MASKED}', False),
        ('<feBlend mode="normal"/>', "<feBlend/>", True),
        ('<feBlend mode="screen"/>', "<feBlend/>", False),
        (SPANS.format("", "\n"), SPANS.format("", "").replace("\n", ""), False),
        (SPANS.format("", "\n"), SPANS.format("", " ").replace("\n", ""), True),
        (SPANS.format(' x="0"', "\n"), SPANS.format(' x="0"', "").replace("\n", ""), True),
        ("<text>a b</text>", "<text>\n  a\n  b\n</text>", True),
        ('<text xml:space="preserve">a b</text>', '<text xml:space="preserve">a  b</text>', False),
        ('<text style="white-space:pre">a b</text>', '<text style="white-space:pre">a  b</text>', False),
        ("<text>a <tspan>b</tspan></text>", "<text>a<tspan>b</tspan></text>", False),
        ('<text><tspan x="0">b</tspan></text>', "<text><tspan>b</tspan></text>", False),
        ('<g xml:space="preserve"><path/></g>', '<g xml:space="preserve">\n <path/>\n</g>', True),
    ],
)
def test_elements(first, second, is_same):
    assert_same_or_changed(svg(first), svg(second), is_same)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("M 0.50,1 L 2e1 -3", "M.5 1L20-3", True),
        ("M 1.5 .5", "M1.5.5", True),
        ("M 1 1 L 1.1 1.2 L 1.3 1.2 Z", "m1 1 .1.2h.2z", True),
        ("M 1 1 L 2 2", "M 1 1 l 2 2", False),
        ("M 1 1 2 2", "M 1 1 M 2 2", False),
        ("M 1 1 L 4 1 Z M 2 2 V 5", "m1 1h3zm1 1v3", True),
        ("M 1 1 L 4 1 L 4 4 Z", "M 1 1 L 4 1 L 4 4 L 1 1", False),
        ("M 0 0 C 1 1 2 3 4 4 S 7 7 8 8", "M 0 0 C 1 1 2 3 4 4 c 2 1 3 3 4 4", True),
        ("M 0 0 L 4 4 S 7 7 8 8", "M 0 0 L 4 4 C 4 4 7 7 8 8", True),
        ("M 0 0 Q 1 2 3 3 T 8 8", "M 0 0 Q 1 2 3 3 Q 5 4 8 8", True),
        ("M 0 0 Q 1 2 3 3 T 8 8", "M 0 0 Q 1 2 3 3 L 8 8", False),
        ("M 1 1 A 5 6 0 0 1 11 3", "m1 1a5 6 0 0110 2", True),
        ("M 1 1 A 5 6 0 0 1 11 3", "M 1 1 A 5 6 0 1 0 11 3", False),
    ],
)
def test_path_data(first, second, is_same):
    assert (svgelements.Path(first) == svgelements.Path(second)) == is_same
    assert_same_or_changed(path(first), path(second), is_same)


@pytest.mark.parametrize("data", ["M 0 0 L 7 1 L 2 5 V 8 L 3 3 Z M 4 4", "m 0 0 l 7 1 2 5 v 8 l 3 3 z M 4 4"])
def test_a_wrong_coordinate_is_one_change(data):
    change = only_change(path(data), path(edited(data, "7 1", "6 1")))
    assert (change.path, change.after[2:]) == ("path > d > segment 2", "6 1")


@pytest.mark.parametrize(
    ("old", "new", "where", "kind", "severity"),
    [
        ("H 75", "H 57", "g boat > path hull > d > segment 2", "corrupted", "critical"),
        ("40,-52", "40,52", "g boat > polygon sail > points > point 2", "corrupted", "critical"),
        ('rx="14"', 'rx="41"', "ellipse > rx", "corrupted", "critical"),
        ("rotate(-4)", "rotate(4)", "g boat > transform", "corrupted", "critical"),
        ("0 0 240 160", "0 0 240 120", "viewBox", "corrupted", "critical"),
        ("fill:ivory", "fill:tan", "g boat > polygon sail > fill", "corrupted", "critical"),
        (' stroke="black"', "", "g boat > stroke", "deleted", "critical"),
        ("north", "south", "text > tspan", "corrupted", "critical"),
        (' xmlns="http://www.w3.org/2000/svg"', "", "xmlns", "deleted", "critical"),
        ('"sky"', '"air"', "rect sky > id", "corrupted", "major"),
        ("<!-- The boat lies in front of the sky -->", "", "comment", "deleted", "minor"),
    ],
)
def test_a_change(old, new, where, kind, severity):
    assert summary(fidelity.score(HARBOUR, edited(HARBOUR, old, new))) == [(where, kind, severity)]


def test_the_stacking_order_is_essential():
    below, above = '<rect id="sky" width="9" height="9" fill="blue"/>', '<circle id="sun" r="2"/>'
    report = fidelity.score(svg(below + above), svg(above + below))
    assert summary(report) == [("circle sun", "moved", "critical")]


def test_what_an_editor_keeps_for_itself_is_minor():
    seed = svg('<g xmlns:i="http://www.inkscape.org/namespaces/inkscape" i:label="roof"><i:grid size="2"/></g>')
    assert only_change(seed, edited(seed, "roof", "wall")).severity == "minor"
    assert only_change(seed, edited(seed, '<i:grid size="2"/>', "")).severity == "minor"


def test_a_tolerance_applies_to_a_transform():
    assert_intact(HARBOUR, edited(HARBOUR, "rotate(-4)", "rotate(-4.001)"), tolerance=0.01)
    assert only_change(HARBOUR, edited(HARBOUR, "rotate(-4)", "skewX(-4)"), tolerance=0.01).severity == "critical"


def test_a_tolerance_applies_to_positions_and_not_to_steps():
    seed = path("M 0 0 L 1 0 L 2 0 L 3 0")
    assert_intact(seed, path("m 0 0 l 1.004 0 1 0 1 0"), tolerance=0.01)
    assert only_change(seed, path("m 0 0 l 1.004 0 1.004 0 1.004 0"), tolerance=0.01).severity == "critical"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('id="dusk"', 'id="dawn"', ["undefined-id"]),
        ("#buoy", "#boy", ["undefined-id"]),
        ("fill:ivory", "fill:url('#canvas')", ["undefined-id"]),
        ("#buoy", "marks.svg#boy", []),
        ("H 75", "L 75", ["syntax"]),
        ("72,4", "72", ["syntax"]),
    ],
)
def test_problems(old, new, expected):
    assert codes(fidelity.score(HARBOUR, edited(HARBOUR, old, new))) == expected


def packed(text):
    return {"harbour.svgz": gzip.compress(text.encode())}


def test_a_packed_drawing():
    assert_intact(packed(HARBOUR), {"harbour.svg": HARBOUR})
    assert_intact(HARBOUR, packed(HARBOUR)["harbour.svgz"], "svg")
    change = only_change(packed(HARBOUR), packed(edited(HARBOUR, 'rx="14"', 'rx="41"')))
    assert (change.path, change.before, change.after) == ("ellipse > rx", "14", "41")
    assert codes(fidelity.score(HARBOUR, packed(edited(HARBOUR, "#buoy", "#boy")))) == ["undefined-id"]
    assert codes(fidelity.score(HARBOUR, packed(HARBOUR)["harbour.svgz"][:-20])) == ["syntax"]
    assert codes(fidelity.score(HARBOUR, packed(HARBOUR + " " * 99_999), options={"max_bytes": 9999})) == ["limit"]


def test_detection():
    assert likely_domains("harbour.xml", HARBOUR) == likely_domains(None, svg("")) == ["vector"]
    assert likely_domains("icons.xml", f"<icons>{svg('')}</icons>") == ["xml"]
