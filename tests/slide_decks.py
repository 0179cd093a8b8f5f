"""PowerPoint decks written part by part. Run this file to write the fixture again."""

from pathlib import Path

from word_documents import DRAWING, MICROSOFT, OFFICE, PACKAGE, png, relationships, zipped

TYPES = "application/vnd.openxmlformats-officedocument"
NAMESPACES = {
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "a": f"{DRAWING}/main",
    "c": f"{DRAWING}/chart",
    "r": f"{OFFICE}/relationships",
    "p14": f"{MICROSOFT}/powerpoint/2010/main",
}


def part(root, xml, attributes=""):
    declared = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in NAMESPACES.items())
    return f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<{root} {declared}{attributes}>{xml}</{root}>'


def page(root, shapes, after=""):
    tree = f'<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{shapes}'
    return part(root, f"<p:cSld><p:spTree>{tree}</p:spTree></p:cSld>{after}")


def run(text, properties=""):
    return f"<a:r>{properties}<a:t>{text}</a:t></a:r>"


def paragraph(text, level=0):
    return f'<a:p><a:pPr lvl="{level}"/>{text if text.startswith("<") else run(text)}</a:p>'


def box(x, y, width, height, tag="a:xfrm"):
    return f'<{tag}><a:off x="{x}00000" y="{y}00000"/><a:ext cx="{width}00000" cy="{height}00000"/></{tag}>'


def shape(text, role="", place=""):
    mark = {"": "", "title": '<p:ph type="title"/>', "body": '<p:ph type="body" idx="1"/>'}[role]
    outline = f'{place}<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>' if place else ""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="2" name="Shape"/><p:cNvSpPr/><p:nvPr>{mark}</p:nvPr></p:nvSpPr>'
        f"<p:spPr>{outline}</p:spPr><p:txBody><a:bodyPr/>{text if text.startswith('<a:p>') else paragraph(text)}"
        "</p:txBody></p:sp>"
    )


def frame(sort, xml):
    return (
        '<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="3" name="Frame"/><p:cNvGraphicFramePr/><p:nvPr/>'
        f"</p:nvGraphicFramePr>{box(5, 15, 80, 30, 'p:xfrm')}<a:graphic>"
        f'<a:graphicData uri="{DRAWING}/{sort}">{xml}</a:graphicData></a:graphic></p:graphicFrame>'
    )


def table(*rows):
    cells = ("".join(f"<a:tc><a:txBody><a:bodyPr/>{paragraph(each)}</a:txBody></a:tc>" for each in row) for row in rows)
    grid = '<a:gridCol w="4000000"/>' * len(rows[0])
    lines = "".join(f'<a:tr h="500000">{row}</a:tr>' for row in cells)
    return frame("table", f"<a:tbl><a:tblPr/><a:tblGrid>{grid}</a:tblGrid>{lines}</a:tbl>")


def picture(description):
    return (
        f'<p:pic><p:nvPicPr><p:cNvPr id="4" name="Picture" descr="{description}"/><p:cNvPicPr/><p:nvPr/></p:nvPicPr>'
        '<p:blipFill><a:blip r:embed="image1"/><a:stretch><a:fillRect/></a:stretch></p:blipFill>'
        f'<p:spPr>{box(60, 45, 20, 20)}<a:prstGeom prst="rect"><a:avLst/></a:prstGeom></p:spPr></p:pic>'
    )


def chart(name, points):
    def cache(tag, sort, values):
        listed = "".join(f'<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>' for index, value in enumerate(values))
        held = f'<c:{sort}Cache><c:ptCount val="{len(values)}"/>{listed}</c:{sort}Cache>'
        return f"<c:{tag}><c:{sort}Ref><c:f>{tag}</c:f>{held}</c:{sort}Ref></c:{tag}>"

    series = cache("tx", "str", [name]) + cache("cat", "str", points) + cache("val", "num", points.values())
    plot = f'<c:pieChart><c:ser><c:idx val="0"/><c:order val="0"/>{series}</c:ser></c:pieChart>'
    return part("c:chartSpace", f"<c:chart><c:plotArea>{plot}</c:plotArea></c:chart>")


def pptx(slides, others=None, tail=""):
    """Each slide is its shapes, and then the parts or addresses that it refers to. A part's name gives its type."""
    bullets = "".join(f'<a:lvl{n}pPr marL="{n}00000"><a:buChar char="•"/></a:lvl{n}pPr>' for n in (1, 2, 3))
    holders = shape("Title", "title", box(5, 3, 80, 10)) + shape("Text", "body", box(5, 15, 80, 45))
    numbers = range(1, len(slides) + 1)
    listed = "".join(f'<p:sldId id="{255 + number}" r:id="slide{number}"/>' for number in numbers)
    parts = {
        "presentation": part(
            "p:presentation",
            '<p:sldMasterIdLst><p:sldMasterId id="2147483648" r:id="slideMaster1"/></p:sldMasterIdLst>'
            f'<p:sldIdLst>{listed}</p:sldIdLst><p:sldSz cx="9144000" cy="6858000"/>'
            f'<p:notesSz cx="6858000" cy="9144000"/>{tail}',
        ),
        "slideMaster1": page(
            "p:sldMaster",
            holders + shape("Millbrook Baths", place=box(5, 63, 30, 4)),
            '<p:sldLayoutIdLst><p:sldLayoutId id="2147483649" r:id="slideLayout1"/></p:sldLayoutIdLst>'
            f"<p:txStyles><p:titleStyle/><p:bodyStyle>{bullets}</p:bodyStyle></p:txStyles>",
        ),
        "slideLayout1": page("p:sldLayout", shape("Title", "title") + shape("Text", "body")),
        **(others or {}),
    }
    related = {
        "presentation": ["slideMaster1", *(f"slide{number}" for number in numbers), *parts.keys() & {"commentAuthors"}],
        "slideMaster1": ["slideLayout1"],
        "slideLayout1": ["slideMaster1"],
    }
    for number, (shapes, *targets) in enumerate(slides, 1):
        parts[f"slide{number}"] = page("p:sld", shapes)
        related[f"slide{number}"] = ["slideLayout1", *targets]
    return _package(parts, related)


def _package(parts, related):
    def path(name):
        kind = name.rstrip("0123456789")
        folder = {"image": "media/", "comments": "comments/"}.get(kind, f"{kind}s/" if kind != name else "")
        return f"ppt/{folder}{name}.{'png' if kind == 'image' else 'xml'}"

    def relationship(owner, name):
        if "://" in name:
            return "link", f"{OFFICE}/relationships/hyperlink", f'Target="{name}" TargetMode="External"'
        target = ("" if owner == "presentation" else "../") + path(name).removeprefix("ppt/")
        return name, f"{OFFICE}/relationships/{name.rstrip('0123456789')}", f'Target="{target}"'

    types = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    types += '<Default Extension="png" ContentType="image/png"/>'
    for name in (name for name, content in parts.items() if isinstance(content, str)):
        kind = name.rstrip("0123456789")
        sort = {"chart": "drawingml.chart", "presentation": "presentationml.presentation.main"}
        types += (
            f'<Override PartName="/{path(name)}" ContentType="{TYPES}.{sort.get(kind, f"presentationml.{kind}")}+xml"/>'
        )
    files = {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types">{types}</Types>',
        "_rels/.rels": relationships(
            [("main", f"{OFFICE}/relationships/officeDocument", 'Target="ppt/presentation.xml"')]
        ),
    }
    for owner, names in related.items():
        listing = "{}/_rels/{}.rels".format(*path(owner).rsplit("/", 1))
        files[listing] = relationships(relationship(owner, name) for name in names)
    return zipped(files | {path(name): content for name, content in parts.items()})


def baths():
    link = run("the timetable", '<a:rPr><a:hlinkClick r:id="link"/></a:rPr>')
    jump = run("See the prices", '<a:rPr><a:hlinkClick r:id="slide2" action="ppaction://hlinksldjump"/></a:rPr>')
    points = paragraph("The roof was mended in 14 weeks") + paragraph("Tiles came from the old depot", 1)
    points += paragraph(run("Lessons are ") + run("free", '<a:rPr b="1"/>') + run(" in May, as in ") + link)
    comment = '<p:cm authorId="0" idx="1"><p:pos x="10" y="10"/><p:text>Is this with tax?</p:text></p:cm>'
    author = '<p:cmAuthor id="0" name="Treasurer" initials="T" lastIdx="1" clrIdx="0"/>'
    prices = table(("Ticket", "Price"), ("Adult", "4.50"), ("Child", "2.20"))
    visitors = frame("chart", '<c:chart r:id="chart1"/>') + shape(jump, place=box(5, 50, 40, 5))
    return pptx(
        [
            (
                shape("Reopening the pool", "title") + shape(points, "body") + picture("The new roof"),
                *("https://example.org/times", "image1", "notesSlide1"),
            ),
            (shape("Prices", "title") + prices, "comments1"),
            (shape("Visitors", "title") + visitors, "chart1", "slide2"),
        ],
        {
            "image1": png(120),
            "notesSlide1": page("p:notes", shape("Thank the roofers by name.", "body")),
            "comments1": part("p:cmLst", comment),
            "commentAuthors": part("p:cmAuthorLst", author),
            "chart1": chart("Visits", {"Swimmers": 640, "Divers": 85}),
        },
    )


if __name__ == "__main__":
    (Path(__file__).parents[1] / "fixtures/slides/baths.pptx").write_bytes(baths())
