"""MARCXML: a collection, a lone record, or the records in a response of OAI-PMH or SRU."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from fidelity.domains.libcatalog import records
from fidelity.domains.libcatalog.plain import PlainReader
from fidelity.domains.libcatalog.records import BAD_FIELD, INDICATOR, INDICATORS, RECORD
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml import Element, Folded, read_xml
from fidelity.syntax.xml.builder import other_node
from fidelity.syntax.xml.tags import BLANKS
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import GENERIC, SCHEMA_LOCATION, Field, Rule, Vocabulary
from fidelity.tree import Group, Kind, Node, Source, Value, placed_children

ENVELOPE = Kind("envelope", "remark", loose=True)
NAMESPACE = Kind("namespace", loose=True, runs=True)

# Many writers leave the namespace out.
_USUAL_NAMESPACES = ("http://www.loc.gov/MARC21/slim", "")
_ENVELOPES = ("OAI-PMH", "searchRetrieveResponse")
_NO_RECORDS = ("collection", "datafield", "metadata", "recordData")
_FIELDS = ("leader", "controlfield", "datafield")
_LEADER_FIRST = compiled(r"\s*+<(?:[\w.-]++:)?+leader>").match

_RECORD = Rule(SCHEMA_LOCATION)
_REMARK = Field("remark", prose=True)
_AROUND = Rule(SCHEMA_LOCATION, other=_REMARK, text=_REMARK, order="free", importance="remark", leaf=True)
# OAI's header says which record this is, and whether it was withdrawn.
_HEADER = Rule(order="free", within=replace(GENERIC, leaf=True))
_VOCABULARY = Vocabulary({"collection": _AROUND, "datafield": GENERIC}, namespace=Field("remark", optional=True))


class _Builder(TypedBuilder):
    def rule_of(self, element: Element, parent: Element | None) -> Rule:
        if isinstance(element, Folded) and element.name == "record":
            if _LEADER_FIRST(self.document.text, element.inner_start):
                return _RECORD
            element.unfold()
        if element.name not in _NO_RECORDS and any(child.name in _FIELDS for child in element.children):
            return _RECORD
        return _HEADER if element.name == "header" else _AROUND

    def is_reusable(self, element: Element) -> bool:
        return self.rule_of(element, None) is _RECORD

    def element(self, element: Element, rule: Rule, inherited: Hashable) -> Node:
        if rule is not _RECORD:
            if isinstance(element, Folded):
                element.unfold()
            return super().element(element, rule, inherited)
        parts = self._attributes(element, ())
        if element.name != "record" or element.namespace not in _USUAL_NAMESPACES:
            parts += self._oddities(element)
        parts += self._plain(element).fields(element.inner_start, element.inner_end) or self._content(element)
        return records.record(parts, element.start, element.end)

    def _plain(self, element: Element) -> PlainReader:
        return PlainReader(self.source, element.tag.removesuffix(element.name))

    def misspelling(self, element: Element, name: str) -> list[Node]:
        if element.name == name:
            return []
        return [self.value(Field(), element.name, element.start, element.inner_start, "@element")]

    def _oddities(self, record: Element) -> list[Node]:
        at = record.start, record.inner_start
        nodes = self.misspelling(record, "record")
        if record.namespace not in _USUAL_NAMESPACES:
            span = record.scope.spans.get(record.tag.rpartition(":")[0], at)
            nodes.append(Value(NAMESPACE, record.namespace, *(span if span[0] >= record.start else at), "xmlns"))
        return nodes

    def _content(self, element: Element) -> list[Node]:
        return [node for piece in self._pieces_of(element) for node in self._parts(piece, element)]

    def _parts(self, piece: Element | Node, parent: Element) -> list[Node]:
        if not isinstance(piece, Element):
            return [piece]
        if not piece.is_element:
            return [other_node(piece)]
        name, start, end = piece.name, piece.start, piece.end
        if _belongs(piece, parent):
            if "datafield" in (name, self.own_name(piece)) and parent.name != "datafield":
                return [self._data_field(piece)]
            if name == "leader" and not piece.elements:
                return self._with_extras(piece, (), records.leader(piece.own_text, start, end))
            if name == "controlfield" and not piece.elements:
                node = records.control_field(piece.get("tag"), piece.own_text, start, end)
                return self._with_extras(piece, ("tag",), node)
            if name == "subfield" and not piece.elements:
                node = records.subfield(piece.get("code"), piece.own_text, start, end)
                return self._with_extras(piece, ("code",), node)
        return [self.element(piece, GENERIC, None).changed(title=piece.tag)]

    def _data_field(self, element: Element) -> Node:
        attributes, at = element.attributes, (element.start, element.inner_start)
        indicators = [Value(INDICATOR, attributes[n], *at, n) if n in attributes else None for n in INDICATORS]
        # In a record that has something unusual, most fields are still as usual.
        if plain := self._plain(element).data_field(element.start, element.end):
            rest = list(placed_children(plain)[len(INDICATORS) :])
        else:
            rest = self._attributes(element, ("tag", *INDICATORS))
            rest += self.misspelling(element, "datafield") + self._content(element)
        field = records.data_field(self.source, element.get("tag"), indicators, rest, element.start, element.end)
        if not field.name:
            self.source.problem(BAD_FIELD, "a datafield has no tag", field)
        return field

    def _with_extras(self, element: Element, needed: Sequence[str], node: Node) -> list[Node]:
        """A leaf, and what else its element has, such as an `id` or a comment."""
        for name in needed:
            if not element.get(name):
                self.source.problem(BAD_FIELD, f"a {element.name} has no {name}", node)
        attributes = self._attributes(element, needed)
        named = [each.changed(name=f"{node.name} {each.name}", title=None) for each in attributes]
        return [node, *named, *map(other_node, element.children)]

    def _attributes(self, element: Element, read: Sequence[str]) -> list[Node]:
        if all(name in read for name in element.attributes):
            return []
        return [node for node in self.attributes(element, _RECORD, None)[0] if (node.name or "")[1:] not in read]

    def _pieces_of(self, element: Element) -> Sequence[Element | Node]:
        """Its children, and the nodes of any words that have strayed among them."""
        if isinstance(element, Folded):
            element.unfold()
        if not element.own_text.strip(BLANKS):
            return element.children
        return [
            each
            for piece in self.pieces(element, _RECORD)
            for each in ([piece] if isinstance(piece, Element) else self.content([piece], element, None, None))
        ]


def _belongs(element: Element, parent: Element) -> bool:
    return element.namespace == parent.namespace or element.namespace in _USUAL_NAMESPACES


def _lifted(node: Node, found: list[Node], *, is_envelope: bool = False) -> Node:
    """The node without the records in it, which go to `found`."""
    first, rest = len(found), []
    for child in placed_children(node):
        if child.kind is RECORD:
            found.append(child)
        elif isinstance(child, Group):
            count = len(found)
            child = _lifted(child, found, is_envelope=is_envelope)
            if is_envelope and len(found) == count + 1 and (child.name or "").rpartition("}")[2] == "record":
                # What the envelope says of one record goes with that record.
                about = child.changed(kind=ENVELOPE, title="envelope")
                found[-1] = found[-1].changed(shift=0, children=[*placed_children(found[-1]), about])
            else:
                rest.append(child)
        else:
            rest.append(child)
    return node.changed(shift=0, children=rest) if len(found) > first else node


def read_marcxml(source: Source) -> Group:
    nodes: list[Node] = []
    builder = _Builder(source, read_xml(source, folded=("record", "datafield")), _VOCABULARY)
    collections = {each.start: each for each in builder.document.children if builder.own_name(each) == "collection"}
    for top in builder.build().children:
        count = len(nodes)
        if top.kind is RECORD:
            nodes.append(top)
        elif top.start in collections:
            rest = _lifted(top, nodes)
            nodes += [*builder.misspelling(collections[top.start], "collection"), *placed_children(rest)]
        elif isinstance(top, Group):
            is_envelope = top.name in _ENVELOPES
            rest = _lifted(top, nodes, is_envelope=is_envelope)
            nodes.append(rest.changed(kind=ENVELOPE) if is_envelope and len(nodes) > count else rest)
        else:
            nodes.append(top)
    return records.catalogue(source, nodes)
