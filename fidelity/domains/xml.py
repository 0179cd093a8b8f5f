"""Any XML, with no schema.

Elements in their order, attributes, text, comments, processing instructions and the DOCTYPE are
content. Prefixes, the order of attributes, the way a character is written, the XML declaration and
indentation are not. https://www.w3.org/TR/xml/
"""

from fidelity.syntax.xml import read_xml
from fidelity.syntax.xml.builder import Builder
from fidelity.syntax.xml.reconcile import reconcile
from fidelity.tree import Domain, Format, Group, Source

_SUFFIXES = (
    *(".xml", ".xsd", ".xsl", ".xslt", ".wsdl", ".rng", ".sch", ".rdf", ".rss", ".atom", ".opml", ".tei", ".dita"),
    *(".xbrl", ".xliff", ".xlf", ".tmx", ".csl", ".pom", ".plist", ".xaml", ".resx", ".csproj", ".nuspec", ".bpmn"),
)
# A page of Markdown often opens with a centred block.
_PATTERN = r"\A\s*+<(?:\?xml|!DOCTYPE\s|!--|[^\W\d][\w.:-]*+(?! align=)[\s/>])"


def _parse(source: Source) -> Group:
    return Builder(source, read_xml(source)).build()


DOMAIN = Domain(
    "xml",
    [Format("xml", _parse, _SUFFIXES, pattern=_PATTERN, generic=True)],
    aliases=("xsd", "xslt", "rss"),
    summary="any XML: elements, attributes and text",
    reconcile=reconcile,
)
