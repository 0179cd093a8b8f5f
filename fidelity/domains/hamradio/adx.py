"""ADX: the same header and contacts as XML."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from fidelity.domains.hamradio.fields import LOG, ORDINARY, comment, contact, header, rule_of, type_of
from fidelity.syntax.xml import Element, read_xml
from fidelity.tree import SYNTAX, Group, Node, Source, Value, Verbatim

_CONTAINERS = ("ADX", "RECORDS")


def read_adx(source: Source) -> Group:
    reader = _Reader(source)
    nodes: list[Node] = []
    heading: list[Node] = []
    pending = [(element, "") for element in reversed(read_xml(source).children)]
    while pending:
        element, parent = pending.pop()
        name = element.name.upper()
        if name in _CONTAINERS:
            pending += [(child, name) for child in reversed(element.children)]
            # Those in a namespace only point to the schema.
            own = {key: text for key, text in element.attributes.items() if not key.startswith("{")}
            nodes += _stray_text(element) + _attributes(element, own, name)
        elif name == "HEADER":
            heading += reader.fields(element)
        elif name == "RECORD":
            nodes.append(contact(source, reader.fields(element), element.start, element.end))
            if parent == "ADX":
                source.problem(SYNTAX, "the contact stands outside <RECORDS>", nodes[-1])
        else:
            # A comment above the contacts is what ADI writes as the text of its header.
            (nodes if nodes or element.is_element else heading).extend(reader.field(element))
    return Group(LOG, [*header(heading), *nodes], 0, len(source.text))


class _Reader:
    def __init__(self, source: Source) -> None:
        self._text = source.text
        self._rule_of = cache(rule_of)

    def fields(self, parent: Element) -> list[Node]:
        fields = [node for child in parent.children for node in self.field(child)]
        return [*fields, *_stray_text(parent), *_attributes(parent, dict(parent.attributes), parent.name)]

    def field(self, element: Element) -> Iterator[Node]:
        """Under the name that ADI gives it."""
        start, end = element.start, element.end
        if element.raw or not element.is_element:
            yield element.raw or comment(element.text, start, end)
            return
        name, value = element.name.upper(), element.text
        if element.children:
            yield Verbatim(ORDINARY, self._text[element.inner_start : element.inner_end], start, end, name)
            value = ""
        if element.attributes:
            attributes = {key.upper(): text for key, text in element.attributes.items()}
            if name == "APP":
                name = f"APP_{attributes.pop('PROGRAMID', '')}_{attributes.pop('FIELDNAME', '')}".upper()
            elif name == "USERDEF" and "FIELDID" in attributes:
                name += attributes.pop("FIELDID")
                value += "".join(f",{attributes.pop(key)}" for key in ("ENUM", "RANGE") if key in attributes)
            elif name == "USERDEF":
                name = attributes.pop("FIELDNAME", name).upper()
            if (indicator := attributes.pop("TYPE", "")) and value:
                yield type_of(name, indicator, start, end)
            yield from _attributes(element, attributes, name)
        if value and (node := self._rule_of(name).node(value, start, end)):
            yield node


def _attributes(element: Element, attributes: dict[str, str], owner: str) -> list[Node]:
    return [
        Value(ORDINARY, text, element.start, element.inner_start, f"{owner} {key}") for key, text in attributes.items()
    ]


def _stray_text(element: Element) -> list[Node]:
    text = element.own_text.strip()
    return [Verbatim(ORDINARY, text, element.inner_start, element.inner_end)] if text else []
