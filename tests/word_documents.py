"""Word documents written part by part. Run this file to write the fixtures again."""

import io
import struct
import zipfile
import zlib
from pathlib import Path

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
MICROSOFT = "http://schemas.microsoft.com/office"
NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "r": f"{OFFICE}/relationships",
    "m": f"{OFFICE}/math",
    "a": f"{DRAWING}/main",
    "c": f"{DRAWING}/chart",
    "pic": f"{DRAWING}/picture",
    "wp": f"{DRAWING}/wordprocessingDrawing",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
    "w14": f"{MICROSOFT}/word/2010/wordml",
    "w15": f"{MICROSOFT}/word/2012/wordml",
    "wps": f"{MICROSOFT}/word/2010/wordprocessingShape",
}
# The root of each part that `docx` takes by its name.
ROOTS = {"header": "w:hdr", "footer": "w:ftr", "commentsExtended": "w15:commentsEx", "chart": "c:chartSpace"}


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in parts.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def part(root, xml):
    declared = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in NAMESPACES.items())
    return f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<{root} {declared}>{xml}</{root}>'


def relationships(entries):
    listed = "".join(f'<Relationship Id="{name}" Type="{kind}" {target}/>' for name, kind, target in entries)
    return f'<Relationships xmlns="{PACKAGE}/relationships">{listed}</Relationships>'


def docx(body, links=(), **others):
    """The `others` are parts, as XML or as bytes. Each name is a relationship's id, and without digits its type."""
    others = {"styles": STYLES, "numbering": NUMBERING} | others
    word = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    parts = {"word/document.xml": part("w:document", f"<w:body>{body}</w:body>")}
    types = f'<Override PartName="/word/document.xml" ContentType="{word}.document.main+xml"/>'
    related = [
        (f"link{n}", f"{OFFICE}/relationships/hyperlink", f'Target="{to}" TargetMode="External"')
        for n, to in enumerate(links, 1)
    ]
    for name, content in others.items():
        kind = name.rstrip("0123456789")
        file = f"{name}.xml" if isinstance(content, str) else f"media/{name}.png" if kind == "image" else f"{name}.bin"
        parts[f"word/{file}"] = part(ROOTS.get(kind, f"w:{kind}"), content) if isinstance(content, str) else content
        owner = f"{MICROSOFT}/2011" if kind == "commentsExtended" else OFFICE
        related.append((name, f"{owner}/relationships/{kind}", f'Target="{file}"'))
        if isinstance(content, str):
            family = word.replace("wordprocessingml", "drawingml") if kind == "chart" else word
            types += f'<Override PartName="/word/{file}" ContentType="{family}.{kind}+xml"/>'
    types += '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    types += '<Default Extension="png" ContentType="image/png"/>'
    main = ("main", f"{OFFICE}/relationships/officeDocument", 'Target="word/document.xml"')
    plumbing = {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types">{types}</Types>',
        "_rels/.rels": relationships([main]),
        "word/_rels/document.xml.rels": relationships(related),
    }
    return zipped(plumbing | parts)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def runs(*pieces):
    return "".join(piece if piece.startswith("<") else run(piece) for piece in pieces)


def p(*pieces, style="", properties=""):
    styled = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{styled}{properties}</w:pPr>{runs(*pieces)}</w:p>"


def item(text, numbers=1, level=0, style=""):
    return p(text, style=style, properties=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{numbers}"/></w:numPr>')


def cell(content, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content if content.startswith('<w:p>') else p(content)}</w:tc>"


def row(*cells):
    return f"<w:tr>{''.join(each if each.startswith('<w:tc>') else cell(each) for each in cells)}</w:tr>"


def table(*rows, properties=""):
    grid = '<w:gridCol w:w="2400"/>' * max(each.count("<w:tc>") for each in rows)
    return f"<w:tbl><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"


def field(instruction, result, form=""):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{sort}">{form * (sort == "begin")}</w:fldChar></w:r>'
        for sort in ("begin", "separate", "end")
    )
    code = f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
    return begin + code + separate + runs(result) + end


def bookmark(name, text):
    return f'<w:bookmarkStart w:id="90" w:name="{name}"/>{run(text)}<w:bookmarkEnd w:id="90"/>'


def mark(identifier, sort="footnote"):
    return (
        f'<w:r><w:rPr><w:rStyle w:val="{sort.title()}Reference"/></w:rPr><w:{sort}Reference w:id="{identifier}"/></w:r>'
    )


def note(identifier, text, sort="footnote"):
    number = f'<w:r><w:rPr><w:rStyle w:val="{sort.title()}Reference"/></w:rPr><w:{sort}Ref/></w:r>'
    return f'<w:{sort} w:id="{identifier}">{p(number, text)}</w:{sort}>'


def rules():
    """Word keeps the rules above the notes as the first two notes."""
    types = enumerate(("separator", "continuationSeparator"))
    return "".join(
        f'<w:footnote w:type="{each}" w:id="{n}">{p(f"<w:r><w:{each}/></w:r>")}</w:footnote>' for n, each in types
    )


def commented(text, *identifiers):
    starts = "".join(f'<w:commentRangeStart w:id="{each}"/>' for each in identifiers)
    ends = "".join(f'<w:commentRangeEnd w:id="{each}"/>{mark(each, "comment")}' for each in identifiers)
    return starts + run(text) + ends


def comment(identifier, author, text):
    words = f'<w:p w14:paraId="{identifier:08}">{run(text)}</w:p>'
    return f'<w:comment w:id="{identifier}" w:author="{author}">{words}</w:comment>'


def tracked(sort, text):
    words = run(text).replace("w:t ", "w:delText ").replace("w:t>", "w:delText>") if sort == "del" else run(text)
    return f'<w:{sort} w:id="70" w:author="Editor" w:date="2025-03-04T10:00:00Z">{words}</w:{sort}>'


def drawing(namespace, content, alt=""):
    graphic = f'<a:graphic><a:graphicData uri="{NAMESPACES[namespace]}">{content}</a:graphicData></a:graphic>'
    about = f'<wp:extent cx="1800000" cy="900000"/><wp:docPr id="1" name="Drawing" descr="{alt}"/>'
    return f"<w:r><w:drawing><wp:inline>{about}{graphic}</wp:inline></w:drawing></w:r>"


def picture(alt, name="image"):
    about = '<pic:nvPicPr><pic:cNvPr id="0" name="Picture"/><pic:cNvPicPr/></pic:nvPicPr>'
    fill = f'<pic:blipFill><a:blip r:embed="{name}"/></pic:blipFill>'
    return drawing("pic", f"<pic:pic>{about}{fill}<pic:spPr/></pic:pic>", alt)


def text_box(content):
    box = f"<v:textbox><w:txbxContent>{content}</w:txbxContent></v:textbox>"
    return f'<w:r><w:pict><v:rect style="position:absolute;width:120pt;height:40pt">{box}</v:rect></w:pict></w:r>'


def png(grey):
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(bytes([0, grey])),
        b"IEND",
    )
    framed = (struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def style(identifier, name, content="", sort="paragraph"):
    return f'<w:style w:type="{sort}" w:styleId="{identifier}"><w:name w:val="{name}"/>{content}</w:style>'


def numbers(identifier, *levels):
    """A list of its own, from the format and the pattern of each level."""
    defined = "".join(
        f'<w:lvl w:ilvl="{index}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for index, (form, text) in enumerate(levels)
    )
    return f'<w:abstractNum w:abstractNumId="{identifier}">{defined}</w:abstractNum>'


def instance(identifier, definition, start=None):
    override = f'<w:lvlOverride w:ilvl="0"><w:startOverride w:val="{start}"/></w:lvlOverride>' if start else ""
    return f'<w:num w:numId="{identifier}"><w:abstractNumId w:val="{definition}"/>{override}</w:num>'


def chart(*values):
    def points(sort, items):
        listed = "".join(f'<c:pt idx="{index}"><c:v>{each}</c:v></c:pt>' for index, each in enumerate(items))
        cache = f'<c:{sort}Cache><c:ptCount val="{len(items)}"/>{listed}</c:{sort}Cache>'
        return f"<c:{sort}Ref><c:f>Data</c:f>{cache}</c:{sort}Ref>"

    data = f"<c:cat>{points('str', ['Spring', 'Summer'])}</c:cat><c:val>{points('num', values)}</c:val>"
    series = f'<c:ser><c:idx val="0"/><c:order val="0"/><c:tx>{points("str", ["Calls"])}</c:tx>{data}</c:ser>'
    return f"<c:chart><c:plotArea><c:pieChart>{series}</c:pieChart></c:plotArea></c:chart>"


STYLES = "".join(
    [
        style("Normal", "Normal").replace("w:type", 'w:default="1" w:type'),
        style("Title", "Title"),
        style("H1", "heading 1", '<w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:rPr><w:b/></w:rPr>'),
        style("H2", "heading 2", '<w:basedOn w:val="H1"/><w:pPr><w:outlineLvl w:val="1"/></w:pPr>'),
        style(
            "FootnoteReference", "footnote reference", '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>', "character"
        ),
        style("Aside", "Aside", "<w:rPr><w:vanish/></w:rPr>", "character"),
    ]
)
NUMBERING = "".join(
    [
        numbers(1, ("decimal", "%1."), ("lowerLetter", "%2)")),
        numbers(2, ("bullet", "•"), ("bullet", "–")),
        numbers(3, ("decimal", "%1"), ("decimal", "%1.%2")),
        *(instance(each, each) for each in (1, 2, 3)),
        instance(4, 1, start=7),
    ]
)

BERTHS = [
    row("Berth", "Calls", "Dues"),
    row("North quay", "412", "18,540"),
    row("Fish dock", "1,208", "9,664"),
    row("Ferry ramp", "730", "21,900"),
    row(cell("All berths", '<w:gridSpan w:val="2"/>'), "50,104"),
]
FRACTION = "<m:f><m:num><m:r><m:t>V</m:t></m:r></m:num><m:den><m:r><m:t>A</m:t></m:r></m:den></m:f>"
CHOICES = "".join(f'<w:listItem w:displayText="{each}" w:value="{each}"/>' for each in ("Draft", "Final"))
CHECKBOX = (
    '<w:ffData><w:name w:val=""/><w:checkBox><w:sizeAuto/><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData>'
)


def report():
    body = [
        p("Harbour report", style="Title"),
        item("Traffic", 3, style="H1"),
        p("The harbour had ", run("2,350", "<w:b/>"), " calls this year.", mark(2), " Most came in summer."),
        p(
            "Dues rose by ",
            tracked("del", "three"),
            tracked("ins", "four"),
            " per cent, ",
            commented("as planned", 11),
            ".",
        ),
        item(bookmark("_Ref100", "Berths"), 3, 1, "H2"),
        table(*BERTHS),
        p(drawing("c", '<c:chart r:id="chart"/>')),
        item("Works", 3, style="H1"),
        p("Dredging took out 4,100 m", run("3", '<w:vertAlign w:val="superscript"/>'), " of silt.", mark(3)),
        item("Survey the channel"),
        item("at low water", level=1),
        item("after each storm", level=1),
        item("Renew the fenders"),
        item("Paint the light"),
        p(
            "See ",
            field(r"REF _Ref100 \h", "Berths"),
            " and the ",
            f'<w:hyperlink r:id="link1">{run("tide tables")}</w:hyperlink>',
            ".",
        ),
        p(
            "The mean depth is ",
            f"<m:oMath><m:r><m:t>d=</m:t></m:r>{FRACTION}</m:oMath>",
            " at datum.",
        ),
        p(picture("Plan of the quays")),
        p(
            "The crane is ",
            run("for sale", "<w:strike/>"),
            " sold.",
            run(" Ask for more.", '<w:rStyle w:val="Aside"/>'),
            text_box(p("Closed on 1 May")),
        ),
        item("Approval", 3, style="H1"),
        item(commented("Lifebelts were counted", 12), 2),
        item("Ladders were tested", 2),
        p(
            "Status: ",
            f"<w:sdt><w:sdtPr><w:dropDownList>{CHOICES}</w:dropDownList></w:sdtPr><w:sdtContent>{run('Final')}</w:sdtContent></w:sdt>",
        ),
        p("Audited ", field("FORMCHECKBOX", "", CHECKBOX)),
        '<w:sectPr><w:headerReference w:type="default" r:id="header"/>',
        '<w:footerReference w:type="default" r:id="footer"/></w:sectPr>',
    ]
    return docx(
        "".join(body),
        ["https://example.org/tides"],
        footnotes=rules() + note(2, "Yachts are not counted.") + note(3, "Measured in the barge."),
        comments=comment(11, "Treasurer", "Check against the budget.") + comment(12, "Clerk", "Two are missing."),
        commentsExtended='<w15:commentEx w15:paraId="00000012" w15:done="1"/>',
        header=p("Harbour board, for members only"),
        footer=p("Page ", field("PAGE", "1")),
        image=png(90),
        chart=chart(820, 1530),
    )


def minutes():
    """Only what Markdown can hold too."""
    body = [
        p("Allotment society", style="H1"),
        p("The meeting opened at ", run("19:30", "<w:b/>"), " with 23 members.", mark(2)),
        p("Plots", style="H2"),
        table(row("Plot", "Area", "Rent"), row("Orchard end", "250", "48.50"), row("Long strip", "125", "24.25")),
        p(
            "Rents are per m",
            run("2", '<w:vertAlign w:val="superscript"/>'),
            " and ",
            run("never", "<w:i/>"),
            " refunded.",
        ),
        p("Decisions", style="H2"),
        item("Mend the gate"),
        item("new hinges", 2, 1),
        item("a longer chain", 2, 1),
        item("Order compost"),
        p(
            "The ",
            f'<w:hyperlink r:id="link1">{run("rules")}</w:hyperlink>',
            " ban ",
            run("hens", "<w:strike/>"),
            " bonfires.",
        ),
        p(picture("Map of the plots")),
    ]
    return docx(
        "".join(body), ["https://example.org/rules"], footnotes=rules() + note(2, "Two came late."), image=png(200)
    )


if __name__ == "__main__":
    folder = Path(__file__).parents[1] / "fixtures/word"
    (folder / "harbour.docx").write_bytes(report())
    (folder / "minutes.docx").write_bytes(minutes())
