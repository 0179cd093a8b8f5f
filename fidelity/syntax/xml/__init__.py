"""XML, read to light elements that know their offsets. Damage costs one element, and is noted.

    document = read_xml(source)                 # or read_xml(source, member) for bytes out of a zip
    for measure in document.root.find("part").findall("measure"): ...

A domain for one vocabulary declares it as a table: see `vocabulary`. One that keeps the elements as
they are uses `builder.Builder`, and gives its `Domain` `reconcile.reconcile`.

A well-formed file is read by `sound`, and any other by `tags` and `mending`. Both give the same elements.

No external entity or DTD is ever read. https://www.w3.org/TR/xml/ and https://www.w3.org/TR/xml-names/
"""

from fidelity.syntax.xml.elements import COMMENT, DOCTYPE, INSTRUCTION, UNPARSED, Element, Scope, XmlDocument
from fidelity.syntax.xml.reader import read_xml
from fidelity.syntax.xml.sound import Folded

__all__ = ["COMMENT", "DOCTYPE", "INSTRUCTION", "UNPARSED", "Element", "Folded", "Scope", "XmlDocument", "read_xml"]
