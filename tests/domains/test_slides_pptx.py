"""Decks in PPTX."""

import io

import pptx
import pytest
import slide_decks
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from slide_decks import box, paragraph, run, shape
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary
from word_documents import parts_of, png, zipped

import fidelity

PATH = FIXTURES / "slides/baths.pptx"
SEED = PATH.read_bytes()
FIRST, SECOND = "slides/slide1.xml", "slides/slide2.xml"
POOL = "slide 1: Reopening the pool"


def changed(part, old, new, deck=SEED):
    parts = parts_of(deck)
    return zipped(parts | {f"ppt/{part}": edited(parts[f"ppt/{part}"].decode(), old, new)})


def saved(presentation):
    presentation.save(out := io.BytesIO())
    return out.getvalue()


def one_slide(shapes, *targets):
    return slide_decks.pptx([(shapes, *targets)])


def test_the_fixture_is_what_its_script_writes():
    assert parts_of(SEED) == parts_of(slide_decks.baths())


def test_it_is_detected_without_a_name():
    assert fidelity.parse(SEED).domain == "slides"


def test_saved_again_by_python_pptx():
    assert_intact(SEED, saved(pptx.Presentation(PATH)))


def test_saved_again_by_libreoffice():
    """Version 7.4 writes a link to a slide as one to an outside file, and colours a chart that has no theme."""
    report = fidelity.score(PATH, PATH.parent / "resaved/libreoffice.pptx")
    changes = [change for change in summary(report) if "> chart > colour of" not in change[0]]
    assert changes == [("slide 3: Visitors > text > slide link", "corrupted", "critical")]


def test_titles_and_levels_are_those_that_python_pptx_reads():
    slides, document = pptx.Presentation(PATH).slides, fidelity.parse(PATH)
    assert [slide.key for slide in nodes(document, "slide")] == [slide.shapes.title.text for slide in slides]
    expected = [[str(each.level + 1), each.text] for each in slides[0].placeholders[1].text_frame.paragraphs]
    assert [[child.shown for child in bullet.children] for bullet in nodes(document, "bullet")] == expected


@pytest.mark.parametrize(
    ("old", "same", "other"),
    [
        ("mended in", "men</a:t></a:r><a:r><a:t>ded in", "men</a:t></a:r><a:br/><a:r><a:t>ded in"),
        ('<a:rPr b="1"/>', '<a:rPr lang="en-GB" sz="1800" b="true" i="0"/>', '<a:rPr b="1" strike="sngStrike"/>'),
        ('<a:pPr lvl="1"/>', '<a:pPr lvl="1"><a:buChar char="-"/></a:pPr>', '<a:pPr lvl="1"><a:buNone/></a:pPr>'),
        ('x="6000000"', 'x="6004900"', 'x="5000000"'),
        ('id="4" name="Picture"', 'id="9" name="Roof"', 'id="4" name="Picture" hidden="1"'),
        ("<p:pic>", shape("", "body") + "<p:pic>", shape("Draft", "body") + "<p:pic>"),
    ],
)
def test_a_rewrite_is_intact_and_its_neighbour_is_not(old, same, other):
    assert_intact(SEED, changed(FIRST, old, same))
    assert not fidelity.score(SEED, changed(FIRST, old, other)).intact


@pytest.mark.parametrize(
    ("part", "old", "new", "path", "kind", "severity"),
    [
        (FIRST, "Reopening", "Closing", f"{POOL} > title", "corrupted", "critical"),
        (FIRST, "14 weeks", "41 weeks", f"{POOL} > text > bullet 1 > word 6", "corrupted", "critical"),
        (FIRST, 'lvl="1"', 'lvl="0"', f"{POOL} > text > bullet 2 > level", "corrupted", "major"),
        (FIRST, ' descr="The new roof"', "", f"{POOL} > image > alt text", "deleted", "major"),
        (FIRST, 'y="4500000"', 'y="500000"', f"{POOL} > image > place", "corrupted", "minor"),
        (FIRST, "<p:sld ", '<p:sld show="0" ', f"{POOL} > hidden", "added", "critical"),
        (SECOND, "4.50", "5.40", "slide 2: Prices > table > Adult > Price", "corrupted", "critical"),
        (
            SECOND,
            "</p:cSld>",
            "</p:cSld><p:transition><p:fade/></p:transition>",
            *("slide 2: Prices > transition", "added", "minor"),
        ),
        (
            "slides/_rels/slide1.xml.rels",
            "/times",
            "/fees",
            f"{POOL} > text > bullet 3 > link",
            "corrupted",
            "critical",
        ),
        (
            "slides/_rels/slide3.xml.rels",
            *("slides/slide2", "slides/slide3", "slide 3: Visitors > text > slide link", "corrupted", "critical"),
        ),
        ("notesSlides/notesSlide1.xml", "roofers", "donors", f"{POOL} > notes > word 3", "corrupted", "major"),
        ("comments/comments1.xml", "tax", "tips", "slide 2: Prices > comment > word 4", "corrupted", "major"),
        ("charts/chart1.xml", "640", "460", "slide 3: Visitors > chart > series > values", "corrupted", "critical"),
        ("slideMasters/slideMaster1.xml", "Baths", "Lido", "master > text > word 2", "corrupted", "major"),
        ("presentation.xml", '<p:sldId id="256" r:id="slide1"/>', "", POOL, "deleted", "critical"),
    ],
)
def test_a_change_is_named_and_rated(part, old, new, path, kind, severity):
    assert summary(fidelity.score(SEED, changed(part, old, new))) == [(path, kind, severity)]


def test_a_slide_out_of_order_is_one_critical_change():
    presentation = pptx.Presentation(PATH)
    listing = presentation.element.sldIdLst
    listing.insert(0, listing[2])
    # python-pptx then renames the parts, and the link must follow its slide.
    assert summary(fidelity.score(SEED, saved(presentation))) == [("slide 3: Visitors", "moved", "critical")]


def test_another_picture_is_critical():
    change = only_change(SEED, zipped(parts_of(SEED) | {"ppt/media/image1.png": png(7)}))
    assert (change.path, change.severity) == (f"{POOL} > image > picture", "critical")


def test_an_unknown_part_is_kept_by_its_digest():
    first, second = (zipped(parts_of(SEED) | {"ppt/vbaProject.bin": data}) for data in (b"\0one", b"\0two"))
    assert only_change(first, second).path == "ppt/vbaProject.bin"


def test_a_chart_from_python_pptx_has_its_data():
    presentation = pptx.Presentation(PATH)
    data = CategoryChartData()
    data.categories = ["May", "June"]
    data.add_series("Lessons", [12, 30.5])
    presentation.slides[1].shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 99999, 99999, data)
    series = next(nodes(fidelity.parse(saved(presentation)), "series"))
    assert [each.shown for each in series.children] == ["Lessons", "May, June", "12, 30.5"]


def test_grouping_moves_nothing():
    def grouped(x):
        transform = box(x, 10, 40, 20).replace(
            "</a:xfrm>", '<a:chOff x="0" y="0"/><a:chExt cx="2000000" cy="1000000"/></a:xfrm>'
        )
        return one_slide(
            f"<p:grpSp><p:grpSpPr>{transform}</p:grpSpPr>{shape('Exit', place=box(5, 5, 10, 5))}</p:grpSp>"
        )

    alone = one_slide(shape("Exit", place=box(20, 20, 20, 10)))
    assert_intact(alone, grouped(10))
    assert only_change(alone, grouped(30)).path == "slide 1 > text > place"


def test_a_slide_number_is_worked_out_and_not_compared():
    def numbered(content):
        return one_slide(shape(paragraph(run("Page ") + content), "body"))

    field = '<a:fld id="1" type="slidenum"><a:t>{}</a:t></a:fld>'
    assert_intact(numbered(field.format(1)), numbered(field.format(7)))
    assert not fidelity.score(numbered(field.format(1)), numbered(run("1"))).intact


def test_sections_and_custom_shows_are_content():
    def deck(first, shown):
        section = f'<p14:section name="End"><p14:sldIdLst><p14:sldId id="{first}"/></p14:sldIdLst></p14:section>'
        tail = f'<p:custShowLst><p:custShow name="Short"><p:sldLst><p:sld r:id="{shown}"/></p:sldLst></p:custShow>'
        tail += f"</p:custShowLst><p:extLst><p:ext><p14:sectionLst>{section}</p14:sectionLst></p:ext></p:extLst>"
        return slide_decks.pptx([(shape(title, "title"),) for title in ("Start", "Finish")], tail=tail)

    assert only_change(deck(257, "slide1"), deck(256, "slide1")).path == "section End > slide link"
    assert only_change(deck(257, "slide1"), deck(257, "slide2")).path == "custom show Short > slide link"


@pytest.mark.parametrize(
    ("candidate", "code"),
    [
        (zipped({name: data for name, data in parts_of(SEED).items() if "media" not in name}), "missing-part"),
        (changed(FIRST, 'r:embed="image1"', 'r:embed="image2"'), "undefined-relationship"),
        (changed(SECOND, "</p:spTree>", ""), "syntax"),
    ],
    ids=["picture", "relationship", "xml"],
)
def test_a_broken_package_is_a_problem(candidate, code):
    report = fidelity.score(SEED, candidate)
    assert codes(report) == [code]
    assert not report.intact
