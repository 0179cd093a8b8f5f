"""A KML file, or a KMZ, as a tree. An element that holds only a value is one node."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from fidelity.domains.landmarks import elements
from fidelity.domains.landmarks.balloons import as_html, keeps_lines
from fidelity.domains.landmarks.coordinates import read_coordinates
from fidelity.domains.landmarks.elements import BALLOON, COORDINATES, DATUM, GX
from fidelity.domains.landmarks.parts import part_kind
from fidelity.domains.landmarks.styles import check_styles
from fidelity.errors import SourceError
from fidelity.syntax.named_kinds import one_kind_each
from fidelity.syntax.xml import Element, Folded, read_xml
from fidelity.syntax.xml.builder import other_node
from fidelity.syntax.xml.sound import is_sound
from fidelity.syntax.xml.tags import BLANKS
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import Field, Rule, double, form_of
from fidelity.syntax.xml.whitespace import Piece, Setting, content_of, without_margin
from fidelity.tree import NOWHERE, Group, Kind, Node, Source, Text, Value, Verbatim
from fidelity.tree.decoding import decode
from fidelity.tree.kinds import Importance

DATA = Kind("data")
_ATTACHMENT = Kind("attachment", loose=True)

_NUMERIC = ("int", "uint", "short", "ushort", "float", "double")
# How any other element is read depends on those that hold it.
_RECORDS = (*elements.FEATURES, "Style", "StyleMap")
_REMEMBERED = 2000


def read_kml(source: Source) -> Group:
    return _read(source, is_part=len(source.siblings) > 1)


def read_kmz(source: Source) -> Group:
    """Its first KML file at the top is the document. The others are attachments, as its images are."""
    from fidelity.syntax.archives import digest_of, read_archive

    members = read_archive(source)
    names = dict.fromkeys(name for name in members if name.lower().endswith(".kml") and "__MACOSX/" not in name)
    if not names:
        raise SourceError("the archive holds no KML file")
    main = min(names, key=lambda name: "/" in name)

    def read(name: str) -> Group:
        text, is_part = decode(members[name]), name == main and len(source.siblings) > 1
        return source._embed(text, lambda inner: _read(inner, is_part=is_part), lambda *_: (NOWHERE, NOWHERE))

    root = read(main)
    others = [
        read(name).changed(name=name) if name in names else digest_of(_ATTACHMENT, data, name)
        for name, data in sorted(members.items())
        if name != main
    ]
    return root.changed(children=[*root.children, *others])


def _read(source: Source, *, is_part: bool) -> Group:
    file = _Builder(source, is_part=is_part).build()
    check_styles(source, file)
    return file


@one_kind_each
def _kind(importance: Importance, family: str | None = None, optional: bool = False) -> Kind:
    return Kind("field", importance, optional=optional, family=family)


class _Builder(TypedBuilder):
    def __init__(self, source: Source, *, is_part: bool) -> None:
        super().__init__(source, read_xml(source, folded=_RECORDS), elements.KML)
        self._is_broken = source.problem_count > 0
        self._part = part_kind() if is_part else None
        #: The comments and raw text in a field, which go beside it.
        self._asides: dict[Piece, list[Node]] = {}
        #: The fields read so far, by their rule, their namespace, and how they are written.
        self._fields: dict[tuple[Rule, str, str], Node] = {}
        self._parent = ""
        self._schema = ""
        self._numeric = frozenset(self._numeric_fields())
        self.context = self._numeric

    def _numeric_fields(self) -> Iterator[tuple[str, str]]:
        for document in self.root.findall("Document") if self.root else ():
            for schema in document.findall("Schema"):
                for field in schema.findall("SimpleField"):
                    if field.get("type").removeprefix("xsd:") in _NUMERIC:
                        yield f"#{schema.get('id')}", field.get("name")

    def own_name(self, element: Element) -> str | None:
        return element.name if element.namespace == GX else super().own_name(element)

    def rule_by_name(self, element: Element, parent: Element | None) -> Rule:
        if self._is_broken or not parent or element.namespace != self.namespace:
            return super().rule_by_name(element, parent)
        return elements.KML.rule(parent.name, element.name)

    def is_reusable(self, element: Element) -> bool:
        return element.name in _RECORDS

    def element(self, element: Element, rule: Rule, inherited: Hashable) -> Node:
        if type(element) is Folded:
            element.unfold()
        if rule.text and (node := self._as_value(element, rule, rule.text)):
            return node
        outer = self._parent, self._schema
        self._parent = self.own_name(element) or ""
        if rule is elements.SCHEMA_DATA:
            self._schema = element.get("schemaUrl")
        node = super().element(element, rule, inherited)
        self._parent, self._schema = outer
        return node

    def content(
        self, pieces: Sequence[Piece], parent: Element | None, rule: Rule | None, inherited: Hashable
    ) -> list[Node]:
        nodes = super().content(pieces, parent, rule, inherited)
        if self._asides:
            asides = [node for piece in pieces for node in self._asides.pop(piece, ())]
            nodes += sorted(asides, key=lambda node: node.meaning)
        return nodes

    def group(self, element: Element, rule: Rule, nodes: list[Node]) -> Node:
        for each in nodes:
            if each.kind is DATA:
                each.title = None  # its name says more than `Data 3`
        node = super().group(element, rule, nodes)
        if self._part and element.name in elements.CONTAINERS and element is not self.root:
            return node.changed(kind=self._part)
        return node

    def _as_value(self, element: Element, rule: Rule, field: Field) -> Node | None:
        """None if it holds more than one value."""
        children = element.children
        if children and rule is BALLOON and (html := self._loose_html(element)):
            form = Verbatim if keeps_lines(html) else as_html
            return form(_kind("ordinary"), html, element.start, element.end, element.name)
        if element.attributes or element.namespace not in (self.namespace, GX) or (children and element.elements):
            return self._datum(element) if rule is DATUM else None
        if children:
            self._asides[element] = [other_node(child) for child in children]
        if rule is COORDINATES:
            return read_coordinates(self.source, element, self._parent)
        key = rule, element.namespace, self.document.text[element.start : element.end]
        if known := self._fields.get(key):
            return known.moved(element.start - known.start)
        node = self._field(element, rule, field)
        if len(self._fields) < _REMEMBERED and not (self._is_broken and self.document.is_mended(element)):
            self._fields[key] = node
        return node

    def _loose_html(self, element: Element) -> str | None:
        """HTML that lost its CDATA or was cut off in it. That is a problem already, and costs none of its words."""
        if not self._is_broken or (element.attributes and element.name != "SimpleData"):
            return None
        written = self.document.text[element.inner_start : element.inner_end]
        if "<Placemark" in written or is_sound(f"<a>{written}</a>"):
            return None
        html = written.strip(BLANKS).removeprefix("<![CDATA[").removesuffix("]]>")
        return without_margin(html).strip(BLANKS)

    def _field(self, element: Element, rule: Rule, field: Field) -> Node:
        text, start, end = element.own_text, element.start, element.end
        name = element.name if element.namespace == self.namespace else f"{{{GX}}}{element.name}"
        if field.spell:
            meaning = field.spell(text) or ""
            family = None if field.default is None else name
            kind = _kind(field.importance, family, meaning == field.default)
            return (form_of(meaning) if field.numeric else Value)(kind, text.strip(), start, end, name, meaning)
        if field.prose and not (rule is BALLOON and keeps_lines(text)):
            return (as_html if rule is BALLOON else Text)(_kind(field.importance), text, start, end, name)
        return Verbatim(_kind(field.importance), self._lines(element), start, end, name)

    def _lines(self, element: Element) -> str:
        """Its text without the margin of its lines, or the blanks around it."""
        if "\n" not in element.text and not element.children:
            return element.text.strip(" \t")
        pieces, _ = content_of(element, Setting.DATA, self.document.text)
        return "".join(piece[0] for piece in pieces if not isinstance(piece, Element)).strip(" \t\n")

    def _datum(self, element: Element) -> Node | None:
        """A name with a value, if it has no more than that."""
        holder = element
        if element.name == "Data":
            if len(element.children) != 1 or element.own_text.strip():
                return None
            (holder,) = element.children
            if holder.name != "value" or holder.attributes or holder.namespace != self.namespace:
                return None
        html = self._loose_html(holder) if holder.children else None
        if (holder.children and not html) or list(element.attributes) != ["name"]:
            return None
        name, text = element.attributes["name"], html or self._lines(holder)
        meaning = double(text) if (self._schema, name) in self._numeric else None
        return Verbatim(DATA, meaning or text, element.start, element.end, name, shown=text)
