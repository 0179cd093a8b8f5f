"""What can be hidden, moved, recoloured or retargeted in a deck that python-pptx wrote."""

import copy
import io

import pptx
import pytest
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from slide_decks import NAMESPACES
from support import assert_intact, edited, summary
from word_documents import parts_of, png, zipped

import fidelity

INCH = 914400
TIMING = f"""<timing xmlns="{NAMESPACES["p"]}"><tnLst><par><cTn presetID="1" presetClass="entr" nodeType="clickEffect">
<childTnLst><set><cBhvr><tgtEl><spTgt spid="3"/></tgtEl></cBhvr></set></childTnLst></cTn></par></tnLst></timing>"""


def inches(*lengths):
    return [each * INCH for each in lengths]


def written():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    shapes = slide.shapes
    shapes.title.text = "Status"
    shapes.add_shape(MSO_SHAPE.ISOSCELES_TRIANGLE, *inches(1, 5, 1, 1))
    box = shapes.add_textbox(*inches(3, 5, 3, 1))
    box.text_frame.text, box.text_frame.word_wrap = "Late", True
    shapes.add_picture(io.BytesIO(png(9)), *inches(7, 6, 1, 1))
    shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *inches(1, 2, 3, 4))
    shapes.add_table(1, 1, *inches(2, 7, 4, 1)).table.cell(0, 0).text = "Due"
    data = CategoryChartData()
    data.categories = ["01", "x, y", "z"]
    data.add_series("Jobs", [1, 2, 3])
    shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *inches(5, 2, 4, 2), data).chart.has_legend = True
    slide.element.append(etree.fromstring(TIMING))
    deck.slide_master.element.cSld.spTree.append(copy.deepcopy(box.element))
    deck.save(out := io.BytesIO())
    return parts_of(out.getvalue())


PARTS = written()
SEED = zipped(PARTS)
SLIDE, THEME = "ppt/slides/slide1.xml", "ppt/theme/theme1.xml"
CHART = next(name for name in PARTS if name.startswith("ppt/charts/chart"))
LATE, BOX, RECT = "<a:t>Late", '<a:off x="2743200" y="4572000"/>', "<a:noFill/></p:spPr>"
TRIANGLE = '<a:xfrm><a:off x="914400" y="4572000"/>'
LINE = '<a:xfrm><a:off x="914400" y="1828800"/>'


def changed(part, *edits):
    text = PARTS[part].decode()
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        text = edited(text, old, new)
    return zipped(PARTS | {part: text})


def fill(colour):
    return f"<a:solidFill>{colour if '<' in colour else rgb(colour)}</a:solidFill>"


def rgb(digits):
    return f'<a:srgbClr val="{digits}"/>'


def late(settings="", content=""):
    return f"<a:rPr {settings}>{content}</a:rPr>{LATE}"


@pytest.mark.parametrize(
    ("part", "old", "new", "path", "severity"),
    [
        (SLIDE, LATE, late(content=fill("FF0000")), "text > colour", "minor"),
        (SLIDE, LATE, late(content=fill("FEFEFE")), "text > hidden", "major"),
        (SLIDE, LATE, late(content="<a:noFill/>"), "text > hidden", "major"),
        (SLIDE, LATE, late('sz="100"'), "text > hidden", "major"),
        (SLIDE, LATE, late('sz="9600"'), "text > font size", "minor"),
        (SLIDE, LATE, late('cap="all"'), "text > capitals", "minor"),
        (SLIDE, LATE, late(content='<a:latin typeface="Wingdings"/>'), "text > symbol font", "major"),
        (SLIDE, f"<a:r>{LATE}", f'<a:pPr><a:defRPr i="1"/></a:pPr><a:r>{LATE}', "text > emphasis", "minor"),
        (SLIDE, RECT, f"{fill('000000')}</p:spPr>", "text > hidden", "major"),
        (SLIDE, RECT, f"<a:noFill/><a:ln>{fill('FF0000')}</a:ln></p:spPr>", "text > outline", "minor"),
        (SLIDE, BOX, '<a:off x="27432000" y="4572000"/>', "text > hidden", "critical"),
        (SLIDE, f"<a:xfrm>{BOX}", f'<a:xfrm rot="1800000">{BOX}', "text > turn", "minor"),
        (SLIDE, TRIANGLE, TRIANGLE.replace("xfrm", 'xfrm flipV="1"'), "shape 1 > turn", "minor"),
        (SLIDE, LINE, LINE.replace("xfrm", 'xfrm flipV="1"'), "shape 2 > place", "minor"),
        (SLIDE, '"/><a:stretch>', '"><a:alphaModFix amt="0"/></a:blip><a:stretch>', "image > hidden", "critical"),
        (SLIDE, '"/><a:stretch>', '"><a:grayscl/></a:blip><a:stretch>', "image > picture effect", "minor"),
        (SLIDE, "<a:tcPr/>", f"<a:tcPr>{fill('FF0000')}</a:tcPr>", "table > Due > column 1 > shading", "minor"),
        (SLIDE, ' firstRow="1"', "", "table > table style", "minor"),
        (SLIDE, "<p:cSld>", f"<p:cSld><p:bg><p:bgPr>{fill('FFEE00')}</p:bgPr></p:bg>", "background", "minor"),
        (SLIDE, "<p:sld ", '<p:sld showMasterSp="0" ', "shapes of the master", "major"),
        (SLIDE, 'spid="3"', 'spid="4"', "animations > animation > target", "major"),
        (SLIDE, "clickEffect", "withEffect", "animations > animation > effect", "minor"),
        (
            SLIDE,
            'name="TextBox 3"/>',
            '><a:hlinkHover action="ppaction://program"/></p:cNvPr>',
            "text > hover",
            "critical",
        ),
        (THEME, "4F81BD", "C00000", "shape 1 > fill", "minor"),
        (CHART, "<c:v>01<", "<c:v>1<", "chart > series > categories", "critical"),
        (CHART, '<c:orientation val="minMax"/>', '<c:orientation val="maxMin"/>', "chart > category axis", "minor"),
        (CHART, "<c:cat>", "<c:spPr><a:noFill/></c:spPr><c:cat>", "chart > colour of series 1", "minor"),
        (CHART, "<c:cat>", '<c:dLbls><c:showVal val="1"/></c:dLbls><c:cat>', "chart > labels of series 1", "minor"),
    ],
    ids=lambda each: each[:24],
)
def test_damage_to_the_look_is_named_and_rated(part, old, new, path, severity):
    found = {(path, severity) for path, _, severity in summary(fidelity.score(SEED, changed(part, old, new)))}
    assert (f"slide 1: Status > {path}", severity) in found


def test_a_comma_in_a_category_parts_nothing():
    assert not fidelity.score(SEED, changed(CHART, ">x, y<", ">x<", ">z<", ">y, z<")).intact


def test_a_show_that_plays_only_some_slides_is_critical():
    limited = changed("ppt/presProps.xml", "<p:extLst>", '<p:showPr><p:sldRg st="1" end="1"/></p:showPr><p:extLst>')
    assert summary(fidelity.score(SEED, limited)) == [("slides shown", "added", "critical")]


@pytest.mark.parametrize(
    "edits",
    [
        (LATE, late('sz="1800"', fill("000000"))),
        (LINE, LINE.replace("xfrm", 'xfrm flipH="1" flipV="1" rot="10800000"')),
        ('spid="3"', 'spid="30"', 'cNvPr id="3"', 'cNvPr id="30"'),
    ],
)
def test_the_same_look_written_another_way_is_intact(edits):
    assert_intact(SEED, changed(SLIDE, *edits))


def test_a_colour_of_the_theme_equals_its_value():
    """PowerPoint's picker gives 95B3D7 for "Accent 1, lighter 40%" in this theme."""
    lighter = '<a:schemeClr val="accent1"><a:lumMod val="60000"/><a:lumOff val="40000"/></a:schemeClr>'
    named, same, other = (changed(SLIDE, LATE, late(content=fill(each))) for each in (lighter, "95B3D7", "4F81BD"))
    assert_intact(named, same)
    assert not fidelity.score(named, other).intact


def test_a_table_style_that_was_written_out_is_not_compared():
    style = "<a:tableStyleId>{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}</a:tableStyleId>"
    report = fidelity.score(SEED, changed(SLIDE, style, "", "<a:tcPr/>", f"<a:tcPr>{fill('4F81BD')}</a:tcPr>"))
    assert report.intact
    assert list(report.not_compared) == ["table style"]
    assert not fidelity.score(SEED, changed(SLIDE, style, "")).intact


def stamped(layouts, stamp="Confidential"):
    """A deck with a slide for each of these layouts, of which layout 5 has words."""
    deck = pptx.Presentation()
    for number, layout in enumerate(layouts):
        deck.slides.add_slide(deck.slide_layouts[layout]).shapes.title.text = f"Topic {'ABCD'[number]}"
    box = deck.slides[0].shapes.add_textbox(*inches(3, 5, 3, 1))
    box.text_frame.text = stamp
    deck.slide_layouts[5].element.cSld.spTree.append(box.element)
    deck.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(("layouts", "kind"), [((5, 1, 1), "deleted"), ((5, 5, 5), "added")])
def test_a_slide_that_takes_a_layout_with_other_words_is_one_change(layouts, kind):
    (change,) = fidelity.score(stamped((5, 5, 1)), stamped(layouts)).changes
    assert (change.path.rpartition(" > ")[2], change.kind) == ("layout", kind)
    assert (change.before or change.after) == "Confidential"


def test_a_layout_s_words_are_reported_once_however_many_slides_show_them():
    (change,) = fidelity.score(stamped((5, 5, 1)), stamped((5, 5, 1), "Public")).changes
    assert change.path.startswith("master")
