"""A score's header and its list of parts, and the zip file that it may come in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.building import build_tune, titled
from fidelity.domains.musicsheet.model import Part
from fidelity.domains.musicsheet.musicxml.generic import kept, text_of
from fidelity.domains.musicsheet.musicxml.parts import PartReader
from fidelity.errors import SourceError
from fidelity.syntax.archives import digest_of, read_archive
from fidelity.syntax.xml import COMMENT, Element, XmlDocument, read_xml
from fidelity.tree import SYNTAX, Group, Node, Source, Text

UNDEFINED_PART = "undefined-part"

_CONTAINER = "META-INF/container.xml"
_FIELDS = {
    "work-title": "title",
    "movement-title": "title",
    "work-number": "work number",
    "movement-number": "movement number",
    "rights": "rights",
    "source": "source",
    "relation": "relation",
    "encoder": "transcription",
    "encoding-description": "encoding description",
}
_HOLDERS = ("work", "identification", "encoding", "miscellaneous")
_IGNORED = ("defaults", "software", "encoding-date", "supports")


def read_musicxml(source: Source) -> Group:
    return Group(kinds.BOOK, _records(source, read_xml(source)), 0, len(source.text))


def read_mxl(source: Source) -> Group:
    members = read_archive(source)
    members.pop("mimetype", None)
    listed = []
    if (container := members.pop(_CONTAINER, None)) and (root := read_xml(source, container).root):
        listed = [each.get("full-path") for each in root.walk() if each.name == "rootfile"]
    found = [name for name in members if name.lower().endswith((".xml", ".musicxml"))]
    main = next((name for name in [*listed[:1], *found] if name in members), None)
    if main is None:
        raise SourceError("the zip file holds no score")
    if main not in listed:
        source.problem(SYNTAX, f"{_CONTAINER} does not name {main}")
    document = read_xml(source, members.pop(main))
    attached = [digest_of(kinds.OTHER, data, name) for name, data in members.items()]
    return Group(kinds.BOOK, [*_records(source, document), *attached], 0, len(document.text))


def _records(source: Source, document: XmlDocument) -> list[Node]:
    records: list[Node] = []
    for element in document.children:
        if element.name in ("score-partwise", "score-timewise"):
            records.append(_score(source, element))
        elif element.is_element:
            source.problem(SYNTAX, f"<{element.name}> is not a MusicXML score", at=(element.start, element.inner_start))
            records += [kept(element), *_asides([element])]
        else:
            records += _asides([element])
    return titled(records)


def _asides(elements: Sequence[Element]) -> Iterator[Node]:
    """The comments, the unparsed text and the text between elements, at any depth."""
    levels = [elements]
    while levels:
        for element in levels.pop():
            if element.children:
                levels.append(element.children)
                if text_of(element) and element.elements:
                    yield Text(kinds.OTHER, element.own_text, element.start, element.end)
            elif element.raw is not None:
                yield element.raw
            elif element.name == COMMENT and element.text.strip("=- \t\n"):
                yield Text(kinds.COMMENT, element.text, element.start, element.end)


def _score(source: Source, root: Element) -> Node:
    header = sorted(_asides([root]), key=lambda node: node.start)
    declared: dict[str, Part] = {}
    measures: dict[str, list[tuple[str, Element]]] = {}
    for child in root.elements:
        if child.name == "part-list":
            for each in child.elements:
                if each.name == "score-part" and each.get("id") not in declared:
                    declared[each.get("id")] = _declared(each)
                else:
                    header.append(kept(each, kinds.ENGRAVING, ("number",)))
        elif child.name in ("part", "measure"):
            for inner in child.elements:
                if {child.name, inner.name} != {"part", "measure"}:
                    header.append(kept(inner))
                    continue
                part, measure = (child, inner) if child.name == "part" else (inner, child)
                measures.setdefault(part.get("id"), []).append((measure.get("number"), inner))
        else:
            header += _fields(child)
    parts = dict(declared)
    for label, bars in measures.items():
        if label not in declared:
            at = bars[0][1].start, bars[0][1].inner_start
            source.problem(UNDEFINED_PART, f"the part {label!r} is not in the list of parts", at=at)
        PartReader(source, parts.setdefault(label, Part())).read(bars)
    return build_tune(source, header, list(parts.values()), root.start, root.end)


def _fields(element: Element) -> Iterator[Node]:
    name, at = element.name, (element.start, element.end)
    if name in _HOLDERS:
        for child in element.elements:
            yield from _fields(child)
    elif name == "credit":
        for child in element.elements:
            if child.name == "credit-words":
                if text_of(child):
                    yield Text(kinds.CREDIT, child.own_text, child.start, child.end)
            elif child.name != "credit-type":
                yield kept(child)
    elif (name in _FIELDS or name in ("creator", "miscellaneous-field")) and not element.elements:
        if text_of(element):
            called = _FIELDS.get(name) or element.get("type") or element.get("name") or name
            yield Text(kinds.FIELD, element.own_text, *at, called)
    elif name not in _IGNORED:
        yield kept(element)


def _declared(element: Element) -> Part:
    part = Part()
    for child in element.elements:
        name, at = child.name, (child.start, child.end)
        if name == "part-name":
            if text_of(child):
                part.title = text_of(child)
                part.details.insert(0, Text(kinds.PART_NAME, child.own_text, *at))
        elif name == "part-abbreviation":
            if text_of(child):
                part.details.append(Text(kinds.ENGRAVING, child.own_text, *at, "short name"))
        elif name in ("part-name-display", "part-abbreviation-display"):
            part.details.append(kept(child, kinds.ENGRAVING))
        elif name in ("score-instrument", "midi-instrument", "midi-device"):
            if child.children or text_of(child):
                part.details.append(kept(child, kinds.PLAYBACK))
        else:
            part.details.append(kept(child))
    return part
