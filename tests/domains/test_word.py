"""Word documents against one another."""

import io
import struct

import docx as python_docx
import pytest
import word_documents as w
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary
from word_documents import cell, docx, field, item, p, row, run, table

import fidelity
from fidelity.detection import likely_domains

REPORT = w.report()
BODY = "word/document.xml"


def patched(old, new, part=BODY, data=REPORT):
    parts = w.parts_of(data)
    return w.zipped(parts | {part: edited(parts[part].decode(), old, new)})


def changes(seed, candidate):
    return summary(fidelity.score(seed, candidate))


def labels(data):
    return [node.item.text for node in nodes(fidelity.parse(data), "list marker")]


def test_the_fixtures_are_what_their_script_writes():
    assert w.parts_of((FIXTURES / "word/harbour.docx").read_bytes()) == w.parts_of(REPORT)
    assert w.parts_of((FIXTURES / "word/minutes.docx").read_bytes()) == w.parts_of(w.minutes())


def test_words_and_cells_are_those_that_python_docx_reads():
    theirs, ours = python_docx.Document(io.BytesIO(w.minutes())), fidelity.parse(w.minutes())
    (root,) = ours.roots.values()
    blocks = [node.children[1] if node.kind.name == "heading" else node for node in root.children]
    assert [node.shown for node in blocks if node.kind.name == "paragraph"] == [
        each.text for each in theirs.paragraphs if each.text
    ]
    assert [[each.children[0].shown for each in line.children] for line in nodes(ours, "row")] == [
        [each.text for each in line.cells] for line in theirs.tables[0].rows
    ]


def test_saved_again_by_python_docx():
    out = io.BytesIO()
    document = python_docx.Document(io.BytesIO(REPORT))
    document.core_properties.title = ""
    document.save(out)
    assert_intact(REPORT, out.getvalue())


def test_saved_again_by_libreoffice():
    assert_intact(REPORT, FIXTURES / "word/resaved/libreoffice.docx")


def test_the_strict_format_is_the_same():
    def strict(data):
        for family in (b"wordprocessingml", b"officeDocument", b"drawingml"):
            data = data.replace(b"schemas.openxmlformats.org/%s/2006" % family, b"purl.oclc.org/ooxml/%s" % family)
        return data

    parts = {name: strict(data) for name, data in w.parts_of(REPORT).items()}
    assert b"purl.oclc.org/ooxml/wordprocessingml/main" in parts[BODY]
    assert_intact(REPORT, w.zipped(parts))


@pytest.mark.parametrize("name", ["a.docx", "a.docm", "a.dotx", None])
def test_detected(name):
    assert likely_domains(name, REPORT) == ["word"]


@pytest.mark.parametrize("with_its_text", [True, False])
@pytest.mark.parametrize(
    ("mark", "part", "text", "path"),
    [
        (w.mark(2), "footnotes", w.note(2, "Yachts are not counted."), "1 Traffic > paragraph 1 > footnote 1"),
        (
            w.mark(11, "comment"),
            "comments",
            w.comment(11, "Treasurer", "Check against the budget."),
            "1 Traffic > paragraph 2 > comment by Treasurer",
        ),
    ],
    ids=["footnote", "comment"],
)
def test_a_lost_note_is_one_change_at_its_paragraph(mark, part, text, path, with_its_text):
    candidate = patched(mark, "")
    if with_its_text:
        candidate = patched(text, "", f"word/{part}.xml", candidate)
    report = fidelity.score(REPORT, candidate)
    assert (summary(report), codes(report)) == ([(path, "deleted", "major")], [])


@pytest.mark.parametrize(
    ("index", "name"), list(enumerate(["Berth", "North quay", "Fish dock", "Ferry ramp", "All berths"]))
)
def test_a_lost_row_is_one_change(index, name):
    severity = "critical" if index else "major"
    assert changes(REPORT, patched(w.BERTHS[index], "")) == [
        (f"1 Traffic > 1.1 Berths > table > {name}", "deleted", severity)
    ]


@pytest.mark.parametrize(
    ("part", "old", "new", "path", "kind", "severity"),
    [
        ("document", "2,350", "2,530", "1 Traffic > paragraph 1 > word 4", "corrupted", "critical"),
        ("document", "9,664", "9,646", "table > Fish dock > Dues", "corrupted", "critical"),
        (
            "document",
            '<w:gridSpan w:val="2"/>',
            '<w:gridSpan w:val="2"/><w:vMerge/>',
            "Berth > merge",
            "corrupted",
            "major",
        ),
        ("document", "<w:b/>", "", "paragraph 1 > strong emphasis", "deleted", "minor"),
        ("document", "<w:strike/>", "", "strikethrough", "deleted", "major"),
        ("document", '<w:vertAlign w:val="superscript"/>', "", "superscript", "deleted", "major"),
        ("styles", "<w:vanish/>", "", "hidden", "deleted", "major"),
        ("document", w.tracked("ins", "four"), run("four"), "tracked insertion", "deleted", "major"),
        ("document", w.tracked("del", "three"), "", "tracked deletion", "deleted", "major"),
        ("document", field(r"REF _Ref100 \h", "Berths"), run("Berths"), "field REF", "deleted", "major"),
        ("document", "<m:t>V<", "<m:t>W<", "equation", "corrupted", "critical"),
        ("document", "Plan of the quays", "Plan of the town", "image > alt text", "corrupted", "major"),
        ("document", "1 May", "2 May", "2 Works > text box > word 3", "corrupted", "critical"),
        ("document", "<w:checked/>", "", "control > answer", "corrupted", "critical"),
        ("document", 'w:displayText="Draft"', 'w:displayText="Void"', "control > choice 1", "corrupted", "major"),
        ("document", item("at low water", level=1), "", "2 Works > item a)", "deleted", "major"),
        ("document", item("Survey the channel"), item("Survey the bar"), "item 1. > word 3", "corrupted", "major"),
        ("document", item("Renew the fenders"), "", "2 Works > item 2.", "deleted", "major"),
        ("document", item("Paint the light"), item("Paint the light", 4), "2 Works > numbering 2", "added", "critical"),
        ("document", item("Ladders were tested", 2), p("Ladders were tested"), "list marker", "deleted", "major"),
        ("_rels/document", "org/tides", "org/times", "link", "corrupted", "critical"),
        ("commentsExtended", 'done="1"', 'done="0"', "comment by Clerk > resolved", "deleted", "major"),
        ("comments", "Clerk", "Chair", "comment by Clerk > author", "corrupted", "major"),
        ("header", "for members only", "for members", "header > word 5", "deleted", "major"),
        ("chart", "1530", "1350", "chart > series > values", "corrupted", "critical"),
    ],
    ids=lambda value: value[:20],
)
def test_one_edit_is_one_change(part, old, new, path, kind, severity):
    change = only_change(REPORT, patched(old, new, f"word/{part}.xml" + ".rels" * ("/" in part)))
    assert (change.path[-len(path) :], change.kind, change.severity) == (path, kind, severity)


def test_another_picture():
    candidate = w.zipped(w.parts_of(REPORT) | {"word/media/image.png": w.png(91)})
    assert changes(REPORT, candidate) == [("2 Works > image > picture", "corrupted", "critical")]


BOLD, ITALIC, HIDDEN = "<w:b/>", "<w:i/>", "<w:vanish/>"
LINK = f'<w:hyperlink r:id="link1">{run("tides")}</w:hyperlink>'
ADDRESS = "https://example.org/a b"
FRAME = '<w:framePr w:wrap="around"/>'
WIDE = '<w:gridSpan w:val="2"/>'


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def letter(properties):
    return p(f"<m:oMath><m:r><m:rPr>{properties}</m:rPr><m:t>R</m:t></m:r></m:oMath>")


def pointer(name):
    return p(field(f"REF {name}", "Dues")) + p(w.bookmark(name, "Dues"))


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        (p("low water"), p("lo", "<w:proofErr/>", "w wa", "ter"), p("low", "<w:r><w:t> water</w:t></w:r>")),
        (p(run("low water", BOLD)), p(run("low", BOLD), " ", run("water", BOLD)), p(run("low", BOLD), " water")),
        (p("a") + p("b"), p("a") + p() + p('<w:r><w:br w:type="page"/></w:r>', "b"), p("a", "<w:r><w:br/></w:r>", "b")),
        (p("Dues", style="H1"), p("Dues", properties='<w:outlineLvl w:val="0"/>'), p("Dues", style="H2")),
        (p(run("a", HIDDEN)), p(run("a", '<w:rStyle w:val="Aside"/>')), p(run("a", '<w:vanish w:val="0"/>'))),
        (
            p(LINK),
            p(field('HYPERLINK "https://example.org/a%20b"', "tides")),
            p(field(f'HYPERLINK "{ADDRESS}" \\l "x"', "tides")),
        ),
        (
            p(field("SEQ Table", "1")),
            p(f'<w:fldSimple w:instr="seq Table \\* ARABIC">{run("1")}</w:fldSimple>'),
            p(field("SEQ Table", "2")),
        ),
        (p(field("PAGE", "1")), p(field(r"PAGE \* MERGEFORMAT", "7")), p(field("NUMPAGES", "1"))),
        (p(field(r'TOC \o "1-3" \u', "a")), p(field(r'TOC \u \h \o "1-3"', "a")), p(field(r'TOC \o "1-2" \u', "a"))),
        (pointer("_Ref1"), pointer("_Ref2"), p(field("REF _Ref1", "Dues"), w.bookmark("_Ref1", "")) + p("Dues")),
        (
            p("10", run("3", '<w:vertAlign w:val="superscript"/>')),
            p("10", run("3", '<w:position w:val="8"/>')),
            p("10", run("3", '<w:position w:val="1"/>')),
        ),
        (letter(""), letter('<m:sty m:val="p"/>'), letter('<m:scr m:val="double-struck"/>')),
        (p("Dues"), p(w.bookmark("unused", "Dues")), p(run("Dues", '<w:highlight w:val="yellow"/>'))),
        (p("5 μg"), p("5 ", symbol("Symbol", "F06D"), "g"), p("5 ", symbol("Wingdings", "F06D"), "g")),
        (p("5 μg"), p("5 ", run("m", '<w:rFonts w:ascii="Symbol"/>'), "g"), p("5 mg")),
        (p("Dues"), p("D", properties='<w:framePr w:dropCap="drop"/>') + p("ues"), p("D") + p("ues")),
        (p("a", w.text_box(p("b"))), p("b", properties=FRAME) + p("a"), p("b") + p("a")),
        (item("a") + item("b"), item("a") + item("b") + p(), item("a", 4) + item("b", 4)),
        (table(row("a", "b")), table(row(cell("a", WIDE), "b")), table(row("b", "a"))),
        (
            table(row(cell("a", WIDE)), row("b", "c")),
            table(row("a", cell("", "<w:hMerge/>")), row("b", "c")),
            table(row("a", ""), row("b", "c")),
        ),
    ],
    ids=lambda _: "",
)
def test_same_and_a_counterexample(seed, same, other):
    seed, same, other = (docx(body, [ADDRESS]) for body in (seed, same, other))
    assert_intact(seed, same)
    assert fidelity.score(seed, other).changes


def test_a_heading_is_known_whatever_its_style_is_called():
    styles = w.style("berschrift1", "heading 1") + w.style("Kapitel", "Kapitel", '<w:basedOn w:val="berschrift1"/>')
    assert_intact(docx(p("Dues", style="H1")), docx(p("Dues", style="Kapitel"), styles=styles))


def test_two_styles_that_hide_cancel_out():
    styles = w.STYLES + w.style("Secret", "Secret", f"<w:rPr>{HIDDEN}</w:rPr>")
    assert_intact(docx(p("a")), docx(p(run("a", '<w:rStyle w:val="Aside"/>'), style="Secret"), styles=styles))
    assert changes(docx(p("a")), docx(p("a", style="Secret"), styles=styles)) == [
        ("paragraph > hidden", "added", "major")
    ]


def test_what_a_table_style_gives_may_be_written_out():
    styles = w.style("Grid", "Grid", f'<w:tblStylePr w:type="firstRow"><w:rPr>{BOLD}</w:rPr></w:tblStylePr>', "table")

    def styled(first, second):
        rows = row(p(run("a", first))), row(p(run("b", second)))
        return docx(table(*rows, properties='<w:tblStyle w:val="Grid"/>'), styles=styles)

    assert_intact(styled("", ""), styled(BOLD, ""))
    assert only_change(styled("", ""), styled("", BOLD)).severity == "minor"


def test_numbers_as_they_come_out():
    steps = [(1, 0), (1, 1), (1, 1), (2, 0), (1, 0), (1, 1), (4, 0), (4, 0), (3, 1), (3, 0), (3, 1)]
    expected = ["1.", "a)", "b)", "", "2.", "a)", "7.", "8.", "1.1", "2", "2.1"]
    assert labels(docx("".join(item("x", *step) for step in steps))) == expected


@pytest.mark.parametrize(("form", "expected"), [("upperRoman", "XXIX"), ("lowerLetter", "cc"), ("decimalZero", "29")])
def test_numerals(form, expected):
    assert labels(docx(item("x"), numbering=w.numbers(1, (form, "%1")) + w.instance(1, 1, start=29))) == [expected]


def test_a_lost_section_does_not_report_the_numbers_after_it():
    sections = [item(name, 3, style="H1") + p(f"All about the {name}.") for name in ("quay", "dock", "ramp")]
    assert changes(docx("".join(sections)), docx("".join(sections[1:]))) == [("1 quay", "deleted", "major")]


def test_a_lost_column_is_one_change():
    rows = [("Berth", "Calls", "Dues"), ("Quay", "4", "90"), ("Dock", "7", "35")]
    seed, candidate = (docx(table(*(row(*each[::step]) for each in rows))) for step in (1, 2))
    assert changes(seed, candidate) == [("table > column Calls", "deleted", "critical")]


def test_figures_and_tolerance():
    seed, candidate = (docx(table(row("Depth", depth))) for depth in ("3.10", "3.1"))
    assert only_change(seed, candidate).severity == "critical"
    assert_intact(seed, candidate, tolerance=0.01)


def test_endnotes_are_no_footnotes_and_ids_mean_nothing():
    def noted(identifier, sort):
        return docx(p("Dues", w.mark(identifier, sort)), **{f"{sort}s": w.note(identifier, "Paid yearly.", sort)})

    assert_intact(noted(2, "endnote"), noted(9, "endnote"))
    change = only_change(noted(2, "endnote"), noted(2, "footnote"))
    assert (change.before, change.after) == ("endnote", "footnote")


def thread(*marked):
    texts = w.comment(1, "Clerk", "Is this net?") + w.comment(2, "Chair", "It is gross.")
    link = '<w15:commentEx w15:paraId="00000002" w15:paraIdParent="00000001"/>'
    return docx(p(w.commented("Dues", *marked)), comments=texts, commentsExtended=link)


def test_replies():
    assert changes(thread(1, 2), thread(1)) == [("paragraph > comment by Clerk > reply by Chair", "deleted", "major")]
    assert changes(thread(1, 2), thread()) == [("paragraph > comment by Clerk", "deleted", "major")]
    assert changes(thread(1, 2), thread(2)) == [("paragraph > comment by Clerk", "deleted", "major")]


def test_a_comment_that_leaves_its_reply_and_has_a_twin():
    def twinned(data):
        data = patched("</w:body>", p(w.commented("Fees", 3)) + "</w:body>", BODY, data)
        twin = w.comment(3, "Clerk", "Is this net?")
        return patched("</w:comments>", f"{twin}</w:comments>", "word/comments.xml", data)

    assert changes(twinned(thread(1, 2)), twinned(thread(2))) == [
        ("paragraph 1 > comment by Clerk", "deleted", "major")
    ]


def test_a_reply_that_becomes_a_comment_loses_only_its_thread():
    loose = patched('w15:paraIdParent="00000001"', "", "word/commentsExtended.xml", thread(1, 2))
    assert changes(thread(1, 2), loose) == [("paragraph > reply by Chair > thread", "deleted", "major")]


def test_a_note_that_nothing_refers_to_is_kept():
    seed, candidate = (docx(p("Dues"), footnotes=w.note(2, text)) for text in ("Paid yearly.", "Paid weekly."))
    assert only_change(seed, candidate).path == "unused > footnote > word 2"


def test_a_header_counts_where_pages_show_it():
    def headed(text, setting):
        return docx(
            f'{p("a")}<w:sectPr><w:headerReference w:type="first" r:id="header"/>{setting}</w:sectPr>', header=p(text)
        )

    assert_intact(headed("Draft", ""), headed("Final", ""))
    assert changes(headed("Draft", "<w:titlePg/>"), headed("Draft", "")) == [("first page header", "deleted", "major")]


def test_an_embedded_object_counts_but_not_its_preview():
    def embedding(data, grey):
        shown = '<v:shape><v:imagedata r:id="image"/></v:shape><o:OLEObject ProgID="Package" r:id="oleObject"/>'
        return docx(p(f"<w:r><w:object>{shown}</w:object></w:r>"), oleObject=data, image=w.png(grey))

    assert_intact(embedding(b"one", 1), embedding(b"one", 2))
    assert only_change(embedding(b"one", 1), embedding(b"two", 1)).path == "embedded object Package > content"


NONE = 0xFFFFFFFF


def macros(*tokens):
    """A project of one module. A token is a byte of its code, or the distance and length of a copy."""

    def compressed(tokens):
        body = b""
        for start in range(0, len(tokens), 8):
            group = tokens[start : start + 8]
            body += bytes([sum(isinstance(each, tuple) << bit for bit, each in enumerate(group))])
            for each in group:
                body += bytes([each]) if isinstance(each, int) else struct.pack("<H", each[0] - 1 << 12 | each[1] - 3)
        return b"\1" + struct.pack("<H", 0xB000 | len(body) - 1) + body

    def entry(name, sort, right=NONE, below=NONE, start=NONE - 1, size=0):
        encoded = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBx3I36xII4x", encoded, len(encoded), sort, NONE, right, below, start, size)

    records = struct.pack("<HI", 0x32, 8) + "Main".encode("utf-16-le") + struct.pack("<HII", 0x31, 4, 0)
    listing, code = compressed(records), compressed(tokens)
    header = b"\xd0\xcf\x11\xe0".ljust(30, b"\0") + struct.pack("<H16x4I12xI", 9, 1, 0, 0, NONE - 1, 0).ljust(
        482, b"\xff"
    )
    entries = entry("Root Entry", 5, below=1) + entry("VBA", 1, below=2)
    entries += entry("dir", 2, right=3, start=2, size=len(listing)) + entry("Main", 2, start=3, size=len(code))
    sectors = (struct.pack("<I", NONE - 1) * 4, entries, listing, code)
    return docx(p("a"), vbaProject=header + b"".join(each.ljust(512, b"\0") for each in sectors))


def test_macros_are_compared_by_their_source():
    seed = macros(*b"Beep: Beep: End")
    assert_intact(seed, macros(*b"Beep: ", (6, 6), *b"End"))
    assert changes(seed, macros(*b"Beep: Stop: End")) == [("macros > Main", "corrupted", "critical")]
    assert changes(seed, docx(p("a"))) == [("macros", "deleted", "critical")]
    assert changes(docx(p("a"), vbaProject=b"one"), docx(p("a"), vbaProject=b"two")) == [
        ("macros", "corrupted", "major")
    ]


def test_what_is_unknown_is_kept():
    assert only_change(docx(p("a", "<w:r><w:pgNum/></w:r>")), docx(p("a"))).before == "pgNum"
    assert only_change(docx(p("a"), extra=b"one"), docx(p("a"), extra=b"two")).path == "word/extra.bin"


@pytest.mark.parametrize(
    ("part", "old", "code"),
    [
        ("footnotes", w.note(2, "Yachts are not counted."), "undefined-footnote"),
        ("comments", w.comment(11, "Treasurer", "Check against the budget."), "undefined-comment"),
        ("document", '<w:bookmarkStart w:id="90" w:name="_Ref100"/>', "undefined-bookmark"),
        ("footer", '<w:fldChar w:fldCharType="end"></w:fldChar>', "unclosed-field"),
    ],
    ids=lambda value: value[:20],
)
def test_problems(part, old, code):
    report = fidelity.score(REPORT, patched(old, "", f"word/{part}.xml"))
    assert codes(report) == [code]
    assert len(report.changes) <= 1


def test_the_copy_of_a_text_box_is_checked_not_compared():
    def boxed(copy):
        box = w.drawing("wps", f"<wps:wsp><wps:txbx><w:txbxContent>{p('Closed')}</w:txbxContent></wps:txbx></wps:wsp>")
        both = f'<mc:Choice Requires="wps">{box}</mc:Choice><mc:Fallback>{w.text_box(p(copy))}</mc:Fallback>'
        return docx(p(f"<mc:AlternateContent>{both}</mc:AlternateContent>"))

    assert_intact(boxed("Closed"), docx(p(w.text_box(p("Closed")))))
    report = fidelity.score(boxed("Closed"), boxed("Open"))
    assert (summary(report), codes(report)) == ([], ["stale-fallback"])


def test_a_part_that_is_cut_off_or_missing():
    parts = w.parts_of(REPORT)
    report = fidelity.score(REPORT, w.zipped(parts | {BODY: parts[BODY][: parts[BODY].index(b"Dredging")]}))
    assert "syntax" in codes(report)
    assert 0.25 < report.deletion < 0.75
    assert report.corruption == 0
    del parts["word/media/image.png"]
    assert codes(fidelity.score(REPORT, w.zipped(parts))) == ["missing-part"]


@pytest.mark.parametrize(
    "body",
    [
        p('<w:r><w:fldChar w:fldCharType="begin"/></w:r>' * 300),
        table(row(cell("a", '<w:gridSpan w:val="999999"/>'))) * 5,
        p(w.drawing("c", '<c:chart r:id="chart"/>')) * 50,
    ],
    ids=["fields", "spans", "charts"],
)
def test_nesting_and_expansion_meet_the_limits(body):
    report = fidelity.score(REPORT, docx(body, chart=w.chart(1, 2)), options={"max_bytes": 1_000_000})
    assert codes(report) == ["limit"]


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"\xd0\xcf\x11\xe0\0\0", "encrypted"), ((FIXTURES / "spreadsheet/stall.xlsx").read_bytes(), "no Word document")],
    ids=["doc", "xlsx"],
)
def test_a_seed_that_is_something_else(data, message):
    with pytest.raises(fidelity.SourceError, match=message):
        fidelity.parse({"a.docx": data})
