"""A KML file, or a KMZ, as a tree. An element that holds only a value is one node."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby
from urllib.parse import unquote

from fidelity.domains.landmarks import elements
from fidelity.domains.landmarks.parts import part_kind
from fidelity.errors import SourceError
from fidelity.syntax.coordinates import COORDINATE
from fidelity.syntax.geometry import (
    BAD_GEOMETRY,
    POSITION,
    Positions,
    check_range,
    make_line,
    make_ring,
    position_meanings,
)
from fidelity.syntax.xml import Element, Folded, read_xml
from fidelity.syntax.xml.builder import other_node
from fidelity.syntax.xml.sound import is_sound
from fidelity.syntax.xml.tags import BLANKS
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import Field, Rule, double, form_of
from fidelity.syntax.xml.whitespace import Piece, Setting, content_of
from fidelity.tree import NOWHERE, RAW, Group, Kind, Node, Point, Source, Text, Value, Verbatim, canonical_number
from fidelity.tree.decoding import decode
from fidelity.tree.kinds import Importance

DATA = Kind("data")
_NO_POSITION = Kind("position", "essential", step="position")
_ATTACHMENT = Kind("attachment", loose=True)

_GX = "http://www.google.com/kml/ext/2.2"
_NUMERIC = ("int", "uint", "short", "ushort", "float", "double")
_SHARED = ("Style", "StyleMap", "Schema")
# Readers allow blanks beside a comma, though the standard does not.
_TUPLE = re.compile(
    rf"{COORDINATE},{COORDINATE}(?:,{COORDINATE})?+(?!\S|\s*+,)|[^\s,]*+(?:\s*+,\s*+[^\s,]*+)++|[^\s,]++", re.ASCII
)
_KEEPS_LINES = re.compile(r"<(?:pre|script|textarea)\b|white-space", re.IGNORECASE)
# Blanks beside these tags do not show.
_BLOCK_TAG = re.compile(
    r"(</?+(?:p|br|hr|div|h[1-6]|[uod]l|li|d[td]|table|t[rdh]|t(?:head|body|foot)|html|head|body)(?:[\s/][^<>]*+)?+>)",
    re.IGNORECASE,
)
_MAY_HOLD_STYLES = frozenset(
    (
        *elements.CONTAINERS,
        *("Placemark", "GroundOverlay", "ScreenOverlay", "PhotoOverlay", "NetworkLink"),
        *("Style", "StyleMap", "Pair", f"{{{_GX}}}CascadingStyle"),
    )
)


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
        return source.embed(text, lambda inner: _read(inner, is_part=is_part), lambda *_: (NOWHERE, NOWHERE))

    root = read(main)
    others = [
        read(name).changed(name=name) if name in names else digest_of(_ATTACHMENT, data, name)
        for name, data in sorted(members.items())
        if name != main
    ]
    return root.changed(children=[*root.children, *others])


def _read(source: Source, *, is_part: bool) -> Group:
    builder = _Builder(source, is_part=is_part)
    file = builder.build()
    builder.check_styles(file)
    return file


@lru_cache(maxsize=256)
def _kind(importance: Importance, family: str | None = None, *, optional: bool = False) -> Kind:
    return Kind("field", importance, optional=optional, family=family)


def _meanings(tuples: Iterable[Sequence[str]]) -> list[str]:
    """An altitude of 0 is the default."""
    return position_meanings([(x, y, "" if z == "0" else z) for x, y, z in tuples])


def _meaning(match: re.Match[str]) -> str:
    """Empty if it is no position."""
    if match[1]:
        return _meanings([match.groups("")])[0]
    numbers = [canonical_number(number.strip(BLANKS)) or "" for number in match[0].split(",")]
    return _meanings([[*numbers, ""][:3]])[0] if all(numbers) and 1 < len(numbers) < 4 else ""


def _one_position(text: str) -> str:
    match = _TUPLE.match(text)
    return _meaning(match) if match and match.end() == len(text) else ""


def _positions(text: str, base: int | None, whole: tuple[int, int]) -> list[Node]:
    """base: the offset of the text in the file, if it stands there as it is. Or else each is at `whole`."""
    nodes: list[Node] = []
    tuples = [(_meaning(match), *match.span()) for match in _TUPLE.finditer(text)]
    for are_positions, run in groupby(tuples, lambda found: bool(found[0])):
        found = list(run)
        for meaning, start, end in found if are_positions else [("", found[0][1], found[-1][2])]:
            at, written = whole if base is None else (base + start, base + end), text[start:end]
            nodes.append(Point(POSITION, written, *at, None, meaning) if meaning else Text(_NO_POSITION, written, *at))
    return nodes


def as_html(kind: Kind, text: str, start: int, end: int, name: str) -> Node:
    return Text(kind, " ".join(_BLOCK_TAG.split(text)) if "<" in text else text, start, end, name)


class _Builder(TypedBuilder):
    def __init__(self, source: Source, *, is_part: bool) -> None:
        super().__init__(source, read_xml(source, folded=("Placemark", "Style", "StyleMap")), elements.KML)
        self._is_broken = source.problem_count > 0
        self._part = part_kind() if is_part else None
        #: The comments and raw text in a field, which go beside it.
        self._asides: dict[Piece, list[Node]] = {}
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
        return element.name if element.namespace == _GX else super().own_name(element)

    def rule_of(self, element: Element, parent: Element | None) -> Rule:
        if self._is_broken or not parent or element.namespace != self.namespace:
            return super().rule_of(element, parent)
        return elements.KML.rule(parent.name, element.name)

    def is_reusable(self, element: Element) -> bool:
        # How its parts are read depends on the elements that hold them.
        return element.name == "Placemark" or element.name in _SHARED

    def element(self, element: Element, rule: Rule, inherited: Hashable) -> Node:
        if type(element) is Folded:
            element.unfold()
        if rule is elements.BALLOON and (html := self._loose_html(element)):
            form = Verbatim if _KEEPS_LINES.search(html) else as_html
            return form(_kind("ordinary"), html, element.start, element.end, element.name)
        if rule.text and self._is_field(element):
            if element.children:
                self._asides[element] = [other_node(child) for child in element.children]
            return self._coordinates(element) if rule is elements.COORDINATES else self._field(element, rule, rule.text)
        if rule is elements.DATUM and (datum := self._datum(element)):
            return datum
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

    def _is_field(self, element: Element) -> bool:
        if element.attributes or element.namespace not in (self.namespace, _GX):
            return False
        return not (element.children and element.elements)

    def _loose_html(self, element: Element) -> str | None:
        """HTML that lost its CDATA or was cut off in it. That is a problem already, and costs none of its words."""
        if not self._is_broken or not element.children or (element.attributes and element.name != "SimpleData"):
            return None
        written = self.document.text[element.inner_start : element.inner_end]
        if "<Placemark" in written or is_sound(f"<a>{written}</a>"):
            return None
        return written.strip(BLANKS).removeprefix("<![CDATA[").removesuffix("]]>")

    def _field(self, element: Element, rule: Rule, field: Field) -> Node:
        text, start, end = element.own_text, element.start, element.end
        name = element.name if element.namespace == self.namespace else f"{{{_GX}}}{element.name}"
        if field.spell:
            meaning = field.spell(text) or ""
            family = None if field.default is None else name
            kind = _kind(field.importance, family, optional=meaning == field.default)
            return (form_of(meaning) if field.numeric else Value)(kind, text.strip(), start, end, name, meaning)
        if field.prose and not (rule is elements.BALLOON and _KEEPS_LINES.search(text)):
            return (as_html if rule is elements.BALLOON else Text)(_kind(field.importance), text, start, end, name)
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
        html = self._loose_html(holder)
        if (holder.children and not html) or list(element.attributes) != ["name"]:
            return None
        name, text = element.get("name"), html or self._lines(holder)
        meaning = double(text) if (self._schema, name) in self._numeric else None
        return Verbatim(DATA, meaning or text, element.start, element.end, name, shown=text)

    def _coordinates(self, element: Element) -> Node:
        source, start, end = self.source, element.start, element.end
        shape: Node
        if self._parent == "Point" and (meaning := _one_position(written := element.own_text.strip(BLANKS))):
            shape = Point(POSITION, written, start, end, "coordinates", meaning)
        elif self._parent == "LinearRing":
            shape = make_ring(source, self._positions(element), start, end, "")
        else:
            shape = make_line(source, self._positions(element), start, end, "coordinates")
            if self._parent == "Point" and len(shape.children) > 1:
                source.problem(BAD_GEOMETRY, "a point has one position", shape)
        check_range(source, shape)
        return shape

    def _positions(self, element: Element) -> Sequence[Node]:
        text, base = element.own_text, element.inner_start
        # After CDATA, a comment or a reference, offsets in the text are not those in the file.
        is_located = self.document.text.startswith(text, base)
        read = partial(_positions, text, base if is_located else None, (element.start, element.end))
        tuples = _TUPLE.findall(text)
        if tuples and all(x for x, _, _ in tuples):
            return Positions(_meanings(tuples), read)
        nodes = read()
        for node in nodes:
            if node.kind is _NO_POSITION:
                self.source.problem(BAD_GEOMETRY, "this is not longitude,latitude,altitude", node)
        return nodes

    def check_styles(self, file: Node) -> None:
        """A link within the file must lead to a style."""
        text = self.document.text
        if "styleUrl" not in text:
            return
        known: set[str] = set()
        links: dict[str, tuple[int, int]] = {}
        stack = [(file, 0)]
        while stack:
            parent, shift = stack.pop()
            shift += parent.shift
            is_style = (parent.name or "").endswith(("Style", "StyleMap"))
            for node in parent.children:
                name = node.name or ""
                if name == "styleUrl" and node.meaning.startswith("#"):
                    links.setdefault(node.meaning[1:], (node.start + shift, node.end + shift))
                elif is_style and name.endswith(("@id", "}id")):
                    known.add(node.meaning)
                elif name in _MAY_HOLD_STYLES:
                    stack.append((node, shift))
        for link, at in links.items():
            if link not in known and unquote(link) not in known:
                message = f"no style has the id {link[:60]}"
                self.source.problem("undefined-style", message, Value(RAW, message), at)
