"""What a reader of a Word document would see or miss, and what other programs write for the same."""

import pytest
import word_documents as w
from support import assert_intact, codes, edited, summary
from word_documents import cell, docx, field, item, p, row, run, table

import fidelity

HIDDEN = "<w:vanish/>"
NOTE = w.note(2, "Net.")
PICTURE = w.picture("Quays")
STYLES = "".join(
    [
        w.STYLES,
        w.style("White", "White", '<w:rPr><w:color w:val="FFFFFF"/></w:rPr>'),
        w.style("Quote", "Quote"),
        w.style("Quotations", "Quotations"),
        w.style("Bands", "Bands", '<w:tcPr><w:shd w:fill="DDDDDD"/></w:tcPr>', "table"),
        '<w:style><w:name w:val="No id"/><w:rPr><w:sz w:val="2"/></w:rPr></w:style>',
    ]
)


def document(body):
    notes = NOTE if "footnoteReference" in body else ""
    return docx(body, styles=STYLES, image=w.png(1), footnotes=notes, header1=p("Public"), header2=p("Secret"))


def changes(seed, candidate):
    return summary(fidelity.score(document(seed), document(candidate)))


def shade(fill):
    return f'<w:shd w:val="clear" w:fill="{fill}"/>'


def colour(value):
    return f'<w:color w:val="{value}"/>'


def section(header):
    return f'<w:sectPr><w:headerReference w:type="default" r:id="header{header}"/></w:sectPr>'


def arrow(form):
    return p(w.drawing("wps", f'<wps:wsp><wps:spPr><a:prstGeom prst="{form}"/></wps:spPr></wps:wsp>'))


def turned(how):
    return p(edited(PICTURE, "<pic:spPr/>", f"<pic:spPr><a:xfrm {how}/></pic:spPr>"))


def form_field(name):
    return p("Paid", field("FORMCHECKBOX", "", edited(w.CHECKBOX, 'w:name w:val=""', f'w:name w:val="{name}"')))


def choice(value):
    items = f'<w:dropDownList><w:listItem w:displayText="Yes" w:value="{value}"/></w:dropDownList>'
    return p(f"<w:sdt><w:sdtPr>{items}</w:sdtPr><w:sdtContent>{run('Yes')}</w:sdtContent></w:sdt>")


def described(caption, about):
    return p(caption) + table(row("a"), properties=f'<w:tblCaption w:val="{about}"/>' * bool(about))


def locked(date):
    return p(edited(field("DATE", date), '"begin"', '"begin" w:fldLock="1"'))


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [
        (p("Dues"), p(run("Dues", '<w:sz w:val="2"/>'))),
        (p("Dues"), p(run("Dues", colour("ffffff")))),
        (p("Dues"), p("Dues", style="White")),
        (p("Dues"), p(run("Dues", colour("000000")), properties=shade("000000"))),
        (p("a", w.mark(2)), p("a", edited(w.mark(2), "</w:rPr>", f"{HIDDEN}</w:rPr>"))),
        (p(field("PAGE", "1")), p(field("PAGE", "1").replace("<w:r><w:f", f"<w:r><w:rPr>{HIDDEN}</w:rPr><w:f"))),
        (p(PICTURE), p(edited(PICTURE, "<wp:docPr ", '<wp:docPr hidden="1" '))),
        (p(PICTURE), p(edited(PICTURE, "1800000", "0"))),
        (p(w.text_box(p("b"))), p(edited(w.text_box(p("b")), "width:", "visibility:hidden;width:"))),
        (item("a"), edited(item("a"), "</w:pPr>", f"<w:rPr>{HIDDEN}</w:rPr></w:pPr>")),
        tuple(p("a", f"<m:oMath><m:r><w:rPr>{each}</w:rPr><m:t>x</m:t></m:r></m:oMath>") for each in ("", HIDDEN)),
    ],
    ids=lambda _: "",
)
def test_ways_to_hide(seed, candidate):
    [(path, *rest)] = changes(seed, candidate)
    assert (path.rpartition(" > ")[2], *rest) == ("hidden", "added", "major")


@pytest.mark.parametrize(
    ("seed", "candidate", "path", "kind", "severity"),
    [
        (p(run("a", shade("FFFF00"))), p("a"), "paragraph > shading", "deleted", "minor"),
        (
            *(table(row("a", cell("", shade(fill)))) for fill in ("FF0000", "00FF00")),
            *("table > a > column 2 > shading", "corrupted", "minor"),
        ),
        (
            *(table(row("a", cell("b", each))) for each in ("", '<w:cellDel w:author="Clerk"/>')),
            *("table > a > column 2 > tracked deletion", "added", "major"),
        ),
        (p("a", style="Quote"), p("a"), "paragraph > style", "deleted", "minor"),
        (p(PICTURE), turned('flipV="1"'), "image > orientation", "added", "major"),
        (arrow("upArrow"), arrow("downArrow"), "shape", "corrupted", "minor"),
        (form_field("Paid"), form_field("Owed"), "paragraph > control Paid > name", "corrupted", "minor"),
        (choice(1), choice(2), "paragraph > control > choice", "corrupted", "major"),
        (locked("1 May"), locked("2 May"), "paragraph > word 1", "corrupted", "critical"),
        (p(field("PAGE", "1")), p(field("PAGE", "so be it")), "paragraph > after word 1", "added", "major"),
        (described("Dues", "Dues by berth"), described("Dues", ""), "table description", "deleted", "major"),
        (described("Net dues", "Net dues"), described("Net fees", "Net dues"), "word 2", "corrupted", "major"),
        (
            *(p("a", each) for each in (w.mark(2), f'<w:ins w:author="Clerk">{w.mark(2)}</w:ins>')),
            *("footnote 1 > tracked insertion", "added", "major"),
        ),
        (
            *(p("a", w.tracked("del", "b"), properties=each) for each in ("", "<w:rPr><w:del/></w:rPr>")),
            *("tracked paragraph break", "added", "minor"),
        ),
        (
            p("a", properties=section(1)) + p("b c d") + p("e") + section(2),
            p("a") + p("b c d", properties=section(1)) + p("e") + section(2),
            *("section break", "moved", "major"),
        ),
        (
            p("a", properties=section(1)) + p("b") + section(2),
            p("a", properties=section(1)) + p("b") + section(1),
            *("header 2", "deleted", "major"),
        ),
    ],
    ids=lambda _: "",
)
def test_one_change(seed, candidate, path, kind, severity):
    [(found, *rest)] = changes(seed, candidate)
    assert (found[-len(path) :], *rest) == (path, kind, severity)


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [
        (form_field("Check19"), form_field("")),
        (form_field(""), form_field("Bookmark Copy 2")),
        (form_field("Paid"), form_field("Paid Copy 1")),
        (described("Table 1: Dues", "Dues"), described("Table 1: Dues", "")),
        (p(field("DATE", "")), p(field('DATE \\@ "M/d/yy"', "3/4/25"))),
        (p("a", style="Quote"), p("a", style="Quotations")),
        (turned('flipV="1"'), turned('flipH="1" rot="10800000"')),
        (p("a"), p(run("a", '<w:sz w:val="20"/>'))),
        tuple(table(row(cell("a", each)), properties='<w:tblStyle w:val="Bands"/>') for each in ("", shade("DDDDDD"))),
        (p("a", properties=section(1)) + p("b") + section(1), p("a") + p("b") + section(1)),
    ],
    ids=lambda _: "",
)
def test_what_another_program_writes(seed, candidate):
    assert_intact(document(seed), document(candidate))


def test_white_on_a_dark_cell_is_only_a_colour():
    seed, candidate = (table(row(cell(p(run("a", each)), shade("000080")))) for each in ("", colour("FFFFFF")))
    assert changes(seed, candidate) == [("table > a > column 1 > colour", "added", "minor")]


@pytest.mark.parametrize("rest", [": Dues", " Dues"])
def test_the_number_of_a_caption_may_be_worked_out_but_not_lost(rest):
    def captions(*numbers):
        return "".join(p("Table ", field("SEQ Table", number), rest) for number in numbers)

    assert changes(captions("", ""), captions("1", "2")) == []
    assert changes(captions("", ""), captions("1", "3"))
    assert changes(captions("1", "2"), captions("", ""))


def test_a_number_that_its_list_hides():
    hiding = w.NUMBERING.replace("</w:lvl>", f"<w:rPr>{HIDDEN}</w:rPr></w:lvl>")
    assert_intact(docx(p("a")), docx(item("a"), numbering=hiding))


def test_a_picture_that_nothing_refers_to():
    assert_intact(w.minutes(), w.zipped(w.parts_of(w.minutes()) | {"word/media/old.png": w.png(3)}))


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (p("a", "<w:r>b</w:r>"), "misplaced-markup"),
        (p("a", "<w:t>b</w:t>"), "misplaced-markup"),
        (p("<w:r><w:delText>a</w:delText></w:r>"), "misplaced-markup"),
        (p("<w:r><w:instrText>a</w:instrText></w:r>"), "misplaced-markup"),
        (p(p("a")), "misplaced-markup"),
        (cell("a"), "misplaced-markup"),
        (p("a") + "</w:body><w:body>", "misplaced-markup"),
        (p(f'<w:hyperlink r:id="gone">{run("a")}</w:hyperlink>'), "undefined-relationship"),
        (p("a") + section(3), "undefined-relationship"),
    ],
    ids=lambda _: "",
)
def test_the_same_words_in_markup_that_is_not_valid(body, code):
    report = fidelity.score(document(p("a")), document(body))
    assert (codes(report), report.intact) == ([code], False)


def test_two_notes_with_one_id():
    seed, candidate = (docx(p("a", w.mark(2)), footnotes=NOTE + more) for more in ("", w.note(2, "Gross.")))
    assert codes(fidelity.score(seed, candidate)) == ["repeated-footnote"]


def test_content_types():
    parts = w.parts_of(w.minutes())
    types = parts.pop("[Content_Types].xml")
    assert codes(fidelity.score(w.minutes(), w.zipped(parts))) == ["missing-part"]
    parts["[Content_Types].xml"] = types.replace(b'"png"', b'"gif"')
    assert codes(fidelity.score(w.minutes(), w.zipped(parts))) == ["missing-content-type"]
