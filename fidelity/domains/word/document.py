"""A DOCX package: its stories, and what belongs to none of them."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from fidelity.domains.word.fields import TOP, names_used
from fidelity.domains.word.macros import read_macros
from fidelity.domains.word.notes import Comments, Notes
from fidelity.domains.word.numbering import Count, Numbering
from fidelity.domains.word.stories import Story
from fidelity.domains.word.styles import Styles, is_set
from fidelity.errors import SourceError
from fidelity.syntax.archives import digest_of
from fidelity.syntax.office import (
    PART,
    Element,
    Package,
    attribute,
    child,
    children,
    drop_fallbacks,
    local,
    text_of,
    value_of,
)
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.lines import held
from fidelity.tree import Group, Node, Source, Text, Value

_STORIES = ("header", "footer", "footnotes", "endnotes", "comments")
# Parts that hold looks, or what a program notes for itself.
_IGNORED = (
    *("stylesWithEffects", "webSettings", "fontTable", "theme", "people", "commentsIds", "commentsExtensible"),
    *("diagramLayout", "diagramQuickStyle", "diagramColors", "diagramDrawing", "intelligence", "keyMapCustomizations"),
)
_PAGES = {"default": "", "first": "first page ", "even": "even page "}


def read_document(source: Source) -> Group:
    package = Package(source, ".docx")
    document = Document(source, package, package.main_part())
    nodes = document.read()
    package.check_types()
    return Group(kinds.DOCUMENT, [*nodes, *package.properties(), *package.unread_parts()])


class Document:
    """What the stories of one document share."""

    def __init__(self, source: Source, package: Package, part: str) -> None:
        self.source = source
        self.package = package
        self._part = part
        self._roots: dict[str, Element | None] = {}
        self._depth = 0
        self._bookmarks: set[str] = set()
        self._pointed_to: dict[str, str] = {}
        self._sequences: Counter[str] = Counter()
        #: The node after each section but the last.
        self._section_ends: dict[Element, Node] = {}
        self.styles = Styles(self._related("styles")[1])
        self.numbering = Numbering(self._related("numbering")[1], self.styles)
        self.count = Count()
        self.notes = {
            kind.name: Notes(source, kind, *self._related(f"{kind.name}s"), self.story)
            for kind in (kinds.FOOTNOTE, kinds.ENDNOTE)
        }
        stories = [part, *(each for kind in _STORIES for each in package.related(part, kind))]
        roots = [root for root in map(self._root, stories) if root is not None]
        marked = {attribute(each, "id") for root in roots for each in root.iter("{*}commentReference")}
        threads = self._related("commentsExtended")[1]
        self.comments = Comments(source, *self._related("comments"), threads, marked, self.story)
        self._names_used = names_used(roots)

    def read(self) -> list[Node]:
        root = self._root(self._part)
        if root is None or local(root) != "document":
            raise SourceError("an office document, but no Word document")
        bodies = children(root, "body")
        for body in bodies[1:]:
            self.misplaced(body)
        nodes = [node for body in bodies or [root] for node in self.story(self._part, body)]
        settings = self._related("settings")[1]
        margins = list(self._margins(root, even_pages=is_set(child(settings, "evenAndOddHeaders"))))
        # A section break counts where another header or footer starts.
        telling = {id(self._section_ends.get(before)) for before, _ in margins if before is not None}
        nodes = [node for node in nodes if node.kind is not kinds.SECTION or id(node) in telling]
        nodes += [node for _, node in margins]
        for notes in self.notes.values():
            nodes += notes.unused()
        nodes += self.comments.unused()
        for key, name in self._pointed_to.items():
            if key not in self._bookmarks:
                message = f"a field or link points to the bookmark {name}, which is not there"
                self.source.problem("undefined-bookmark", message, Value(kinds.BOOKMARK, key))
        return [*nodes, *_settings(settings), *self._building_blocks(), *self._attachments()]

    def story(self, part: str, element: Element) -> list[Node]:
        return Story(self, part).read(element)

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self._depth += 1
        self.source.check_depth(self._depth)
        yield
        self._depth -= 1

    def bookmark(self, name: str) -> Node | None:
        """Note a bookmark, and give its node if something refers to it."""
        self._bookmarks.add(key := name.lower())
        return Value(kinds.BOOKMARK, name, meaning=key, title=f"bookmark {name}") if key in self._names_used else None

    def end_of(self, section: Element) -> Node:
        return self._section_ends.setdefault(section, Value(kinds.SECTION, "another header or footer starts"))

    def next_in_sequence(self, instruction: str) -> str:
        """What a `SEQ` field comes to, or "" if it has switches."""
        self._sequences[instruction] += 1
        return "" if "\\" in instruction else str(self._sequences[instruction])

    def misplaced(self, element: Element) -> None:
        name, words = local(element), " ".join(text_of(element)[:200].split())
        message = f"the markup is out of place at <w:{name}> “{words[:40]}”"
        self.source.problem("misplaced-markup", message, Value(kinds.UNKNOWN, f"{name} {words}"))

    def point_to(self, bookmark: str) -> None:
        if bookmark not in ("", TOP):
            self._pointed_to[bookmark.lower()] = bookmark

    def _root(self, part: str) -> Element | None:
        if part not in self._roots:
            root = self._roots[part] = self.package.xml(part)
            if root is not None:
                self._check_copies(root)
                drop_fallbacks(root)
        return self._roots[part]

    def _check_copies(self, root: Element) -> None:
        """A text box is written a second time for older programs, and both must say the same."""
        for alternatives in root.iter("{*}AlternateContent"):
            texts = [_boxed_words(each) for each in alternatives]
            if all(texts) and any(text != texts[0] for text in texts):
                message = f"older programs show other words in the text box “{texts[0][0][:40]}”"
                self.source.problem("stale-fallback", message, Value(kinds.TEXT_BOX, repr(texts[1:])))

    def _related(self, kind: str) -> tuple[str, Element | None]:
        parts = self.package.related(self._part, kind)
        return (parts[0], self._root(parts[0])) if parts else ("", None)

    def _margins(self, root: Element, *, even_pages: bool) -> Iterator[tuple[Element | None, Node]]:
        """Each header and footer that pages show, with the section before it, if it differs from that one's."""
        stories: dict[str, Group] = {}
        former = {each for change in root.iter("{*}sectPrChange") for each in change}
        sections = [each for each in root.iter("{*}sectPr") if each not in former]
        for word, kind in (("header", kinds.HEADER), ("footer", kinds.FOOTER)):
            blank = Group(kind, ())
            current = dict.fromkeys(_PAGES, blank)
            shown: dict[str, list[int]] = {pages: [] for pages in _PAGES}
            for before, section in zip([None, *sections], sections, strict=False):
                for reference in children(section, f"{word}Reference"):
                    found = self.package.follow(self._part, reference)
                    if found and not found.external and (story := self._root(found.target)) is not None:
                        if found.target not in stories:
                            stories[found.target] = Group(kind, held(self.story(found.target, story)))
                        current[attribute(reference, "type", "default")] = stories[found.target]
                in_use = {"default": True, "first": is_set(child(section, "titlePg")), "even": even_pages}
                for pages, digests in shown.items():
                    node, usual = current[pages], blank if pages == "default" else current["default"]
                    if in_use[pages] and node.digest != (digests[-1] if digests else usual.digest):
                        digests.append(node.digest)
                        self.source.unpack(int(node.weight))
                        name = f"{_PAGES[pages]}{word} {len(digests)}".removesuffix(" 1")
                        yield before, node.changed(name=name)

    def _building_blocks(self) -> Iterator[Node]:
        """A template's stock of text. The prompts of content controls are kept there too, but stand in the body."""
        for part in self.package.related(self._part, "glossaryDocument")[:1]:
            glossary = Document(self.source, self.package, part)
            for block in children(glossary._root(part), "docParts/docPart"):
                if value_of(block, "docPartPr", "category", "gallery") != "placeholder":
                    name = f"building block {value_of(block, 'docPartPr', 'name')}"
                    yield Group(kinds.BUILDING_BLOCK, held(glossary.story(part, block)), name=name)
            self.package.ignore_all(part)

    def _attachments(self) -> Iterator[Node]:
        package = self.package
        for part in package.related(self._part, "vbaProject"):
            yield read_macros(package.data(part) or b"", self.source)
            package.ignore_all(part)
        for part in package.related(self._part, "customXml"):
            # Word adds an empty list of sources to most documents.
            if (root := package.xml(part)) is not None and text_of(root).strip():
                said = [(each.tag, len(each), sorted(each.items()), *_stripped(each)) for each in root.iter()]
                yield digest_of(PART, repr(said).encode()).changed(title="custom XML")
            package.ignore_all(part)
        package.ignore_all(*(part for kind in _IGNORED for part in package.related(self._part, kind)))
        # What is left of these is a bullet, a background, a preview, or no longer in the text.
        for part in self._roots:
            package.ignore_unread(part, "image", "hdphoto", "oleObject", "package", "chart", "diagramData")
        package.ignore_folder(posixpath.join(posixpath.dirname(self._part), "media"))


def _boxed_words(element: Element) -> list[str]:
    boxes = element.iter("{*}txbxContent")
    return sorted("".join(each.text or "" for each in box.iter("{*}t", "{*}delText")) for box in boxes)


def _stripped(element: Element) -> tuple[str, str]:
    return (element.text or "").strip(), (element.tail or "").strip()


def _settings(root: Element | None) -> Iterator[Node]:
    if is_set(child(root, "trackRevisions")):
        yield Value(kinds.SETTING, "on", name="track changes")
    protection = child(root, "documentProtection")
    if is_set(protection, "enforcement"):
        yield Value(kinds.SETTING, attribute(protection, "edit"), name="protection")
    for variable in children(root, "docVars/docVar"):
        yield Text(kinds.VARIABLE, attribute(variable, "val"), name=f"variable {attribute(variable, 'name')}")
