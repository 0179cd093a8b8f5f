"""The attributes of a start tag, and the namespaces of its names."""

from __future__ import annotations

from collections.abc import Mapping

from fidelity.syntax.xml.elements import Element, Scope
from fidelity.syntax.xml.entities import Entities
from fidelity.syntax.xml.faults import Faults
from fidelity.syntax.xml.tags import attributes_in, plain_attributes
from fidelity.tree.twins import twinned

REMEMBERED_TAGS = 2000
_LONGEST_ADDRESS = 200


def _bounded(address: str) -> str:
    """A namespace's address is repeated in every name, so a huge one is known by its digest."""
    if len(address) <= _LONGEST_ADDRESS:
        return address
    from hashlib import sha256

    return f"{address[:100]}… {sha256(address.encode()).hexdigest()}"


class Names:
    def __init__(self, text: str, entities: Entities, faults: Faults) -> None:
        self._text = text
        self._entities = entities
        self._faults = faults
        self._resolved: dict[tuple[str, int], tuple[str, str]] = {}
        self._undeclared: set[str] = set()
        self._attributes: dict[tuple[str, int], Mapping[str, str]] = {}

    def resolved(self, name: str, element: Element) -> tuple[str, str]:
        """The namespace and the local name. An unknown prefix stands for itself, and is noted once."""
        if known := self._resolved.get((name, element.scope.key)):
            return known
        prefix, _, local = name.partition(":")
        if namespace := prefix and local and element.scope.get(prefix):
            return self._resolved.setdefault((name, element.scope.key), (namespace, local))
        if prefix not in self._undeclared:
            self._undeclared.add(prefix)
            self._faults.note(f"the prefix of {name} is not declared", element.start, element.inner_start)
        return (f"undeclared {prefix}", local) if prefix and local else ("", name)

    @twinned
    def read_attributes(self, element: Element) -> None:
        outer = element.scope
        key = self._text[element.start : element.inner_start], outer.key
        if (known := self._attributes.get(key)) is not None:
            element.attributes = known
            return
        faults = self._faults.count
        if faults or (attributes := plain_attributes(key[0])) is None:
            attributes = self._attributes_with_care(element)
        element.attributes = self._expanded(attributes, element) if ":" in "".join(attributes) else attributes
        if self._faults.count == faults and element.scope is outer and len(self._attributes) < REMEMBERED_TAGS:
            self._attributes[key] = element.attributes

    def _attributes_with_care(self, element: Element) -> dict[str, str]:
        """With references resolved and faults noted. Declarations go to the element's scope."""
        attributes: dict[str, str] = {}
        spans = {}
        for match in attributes_in(self._text, element):
            name, group = match[1], match.lastindex or 0
            if name in attributes:
                self._faults.note(f"<{element.tag}> has the attribute {name} twice", match.start(1), match.end())
                name = f"{name} #{len(attributes) + 1}"
            elif name == "xmlns" or name.startswith("xmlns:"):
                spans[name] = match.start(1), match.end()
            attributes[name] = self._entities.in_attribute(match[group], match.start(group))
        if spans:
            declared = {name[6:]: _bounded(attributes.pop(name)) for name in spans}
            places = {name[6:]: span for name, span in spans.items()}
            element.scope = Scope(element.scope, declared, places, element.start)
        return attributes

    def _expanded(self, attributes: dict[str, str], element: Element) -> dict[str, str]:
        expanded = {}
        for written, value in attributes.items():
            namespace, name = self.resolved(written, element) if ":" in written else ("", written)
            name = f"{{{namespace}}}{name}" if namespace else name
            if name in expanded:
                self._faults.note(f"<{element.tag}> has the attribute {name} twice", element.start, element.inner_start)
                name = written
            expanded[name] = value
        return expanded
