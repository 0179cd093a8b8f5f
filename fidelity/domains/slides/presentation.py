"""A PPTX package: its slides with their notes and comments, and what belongs to no slide."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from fidelity.domains.slides import kinds
from fidelity.domains.slides.effects import read_effects
from fidelity.domains.slides.layouts import Layout, Shown, shown_by
from fidelity.domains.slides.pages import Page, Pages
from fidelity.domains.slides.shapes import Shapes, placeholder_type
from fidelity.errors import SourceError
from fidelity.syntax.office import Element, Package, attribute, child, children, is_on, local, text_of
from fidelity.syntax.richtext import kinds as rich
from fidelity.syntax.richtext.graphics import paragraphs_in
from fidelity.syntax.richtext.lines import held
from fidelity.tree import Group, Node, Source, Text, Value

# Parts that hold looks, or what a program notes for itself.
_IGNORED = (
    *("slideMaster", "notesMaster", "handoutMaster", "theme", "presProps", "viewProps", "tableStyles", "font"),
    *("tags", "customXml", "revisionInfo", "changesInfo", "metadata"),
)
_IGNORED_BESIDE_A_PAGE = (
    *("diagramLayout", "diagramQuickStyle", "diagramColors", "diagramDrawing", "vmlDrawing", "themeOverride", "tags"),
    # What is left of these is a bullet, a preview, or no longer on the slide.
    *("image", "hdphoto", "oleObject", "package", "chart", "diagramData", "slideLayout"),
)
# LibreOffice turns these into properties of the user's.
_STATISTICS = ("HiddenSlides", "MMClips", "Notes", "PresentationFormat", "Slides")


def read_presentation(source: Source) -> Group:
    package = Package(source, ".pptx")
    nodes = _Presentation(source, package).read()
    package.check_types()
    return Group(kinds.DECK, [*nodes, *package.properties(*_STATISTICS), *package.unread_parts()])


class _Presentation:
    def __init__(self, source: Source, package: Package) -> None:
        self._package = package
        self._part = package.main_part()
        root = package.xml(self._part)
        if root is None or local(root) != "presentation":
            raise SourceError("an office document, but no presentation")
        self._root = root
        self._pages = Pages(source, package, root)
        listings = (part for kind in ("commentAuthors", "authors") for part in package.related(self._part, kind))
        people = (each for part in listings for each in children(package.xml(part)))
        self._authors = {each.get("id", ""): each.get("name", "") for each in people}
        #: The words and pictures of each layout and master, and of those that some slide shows.
        self._templates: dict[str, list[Node]] = {}
        self._shown_templates: dict[str, list[Node]] = {}
        self._layouts: dict[tuple[str, ...], Shown] = {}

    def read(self) -> list[Node]:
        package = self._package
        listed = [(each.get("id", ""), self._slide_part(each)) for each in children(self._root, "sldIdLst/sldId")]
        slides = [
            kinds.slide(number, list(self._slide(Page(self._pages, part))) if part else [], label=part)
            for number, (_, part) in enumerate(listed, 1)
        ]
        others = [*self._masters(), *self._sections(dict(listed)), *self._custom_shows(), *self._show()]
        for part in sorted(self._pages.parts):
            package.ignore_unread(part, *_IGNORED_BESIDE_A_PAGE)
        package.ignore_all(*(part for kind in _IGNORED for part in package.related(self._part, kind)))
        # Libraries take a slide off the list, and leave its part.
        package.ignore_unread(self._part, "slide")
        for folder in ("media", "slidelayouts", "slidemasters"):
            package.ignore_folder(f"ppt/{folder}")
        return [*slides, *others]

    def _slide_part(self, element: Element) -> str:
        found = self._package.follow(self._part, element)
        return found.target if found and not found.external else ""

    def _slide(self, page: Page) -> Iterator[Node]:
        if page.root is None:
            return
        if not is_on(page.root, "show", default=True):
            yield Value(kinds.HIDDEN, "hidden")
        shapes = Shapes(page)
        yield from shapes.read()
        yield from read_effects(page, page.root)
        yield from shapes.background()
        yield from self._from_templates(page)
        yield self._layout(page)
        for part in self._package.related(page.part, "notesSlide")[:1]:
            if notes := Shapes(Page(self._pages, part)).notes():
                yield Group(kinds.NOTES, held(notes))
        for part in self._package.related(page.part, "comments"):
            yield from (self._comment(each) for each in children(self._package.xml(part), "cm"))

    def _comment(self, element: Element) -> Node:
        texts = [text_of(each) for each in children(element, "text")]
        texts += [text for body in children(element, "txBody") for text in paragraphs_in(body)]
        nodes: list[Node] = [Text(rich.PROSE, " ".join(texts), title="")]
        if author := self._authors.get(element.get("authorId", "")):
            nodes.append(Value(rich.AUTHOR, author))
        if element.get("status", "active") != "active":
            nodes.append(Value(rich.RESOLVED, element.get("status", "")))
        if local(element) == "reply":
            return Group(rich.REPLY, nodes)
        return Group(kinds.COMMENT, [*nodes, *map(self._comment, children(element, "replyLst/reply"))])

    def _from_templates(self, page: Page) -> Iterator[Node]:
        """Note the words and pictures that a slide takes from its templates, and say if it hides any."""
        shows = True
        for below, above in pairwise(page.lineage):
            shows = shows and below.shows_templates
            if shows:
                self._shown_templates[above.part] = self._template(above)
            elif self._template(above) and not page.shows_templates:
                yield Value(kinds.MASTER_SHAPES, "hidden")
                return

    def _template(self, page: Page) -> list[Node]:
        if page.part not in self._templates:
            shapes = [each for each in children(page.root, "cSld/spTree/*") if placeholder_type(each) is None]
            nodes = Shapes(page, placed=False).read(shapes)
            self._templates[page.part] = [node for node in nodes if node.kind is not kinds.SHAPE]
        return self._templates[page.part]

    def _layout(self, page: Page) -> Node:
        """What the slide's layout offers. That the slide itself hides it is a value of its own."""
        templates = []
        for template in page.lineage[1:]:
            templates.append(template)
            if not template.shows_templates:
                break
        if (parts := tuple(each.part for each in templates)) not in self._layouts:
            self._layouts[parts] = shown_by(node for each in templates for node in self._template(each))
        return Layout(self._layouts[parts])

    def _masters(self) -> Iterator[Node]:
        """Each shape once, since programs copy templates."""
        if shown := {node.digest: node for nodes in self._shown_templates.values() for node in nodes}:
            yield Group(kinds.MASTER, list(shown.values()))

    def _show(self) -> Iterator[Node]:
        """A show may be set to play only some of the slides."""
        for part in self._package.related(self._part, "presProps"):
            for each in children(self._package.xml(part), "showPr/*"):
                if local(each) in ("sldRg", "custShow"):
                    chosen = f"{each.get('st')} to {each.get('end')}" if each.get("st") else "a custom show"
                    yield Value(kinds.HIDDEN, chosen, name="slides shown")

    def _sections(self, parts: dict[str, str]) -> Iterator[Node]:
        for section in children(self._root, "extLst/ext/sectionLst/section"):
            first = parts.get(attribute(child(section, "sldIdLst", "sldId"), "id"))
            start = [self._pages.jump(first)] if first else []
            yield Group(kinds.SECTION, start, name=f"section {section.get('name', '')}")

    def _custom_shows(self) -> Iterator[Node]:
        for show in children(self._root, "custShowLst/custShow"):
            jumps = [self._pages.jump(self._slide_part(each)) for each in children(show, "sldLst/sld")]
            yield Group(kinds.CUSTOM_SHOW, jumps, name=f"custom show {show.get('name', '')}")
