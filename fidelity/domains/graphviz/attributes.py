"""Attributes, and what their names say about them: https://graphviz.org/doc/info/attrs.html"""

from __future__ import annotations

import re

from fidelity.domains.graphviz import kinds
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import word_set
from fidelity.tree import Group, Node, Number, Value, Verbatim, canonical_number

#: The attributes of one thing, by name.
Attributes = dict[str, Node]


LABELS = word_set("label xlabel headlabel taillabel")
PORTS = ("tailport", "headport")
#: What a subgraph uses of the attributes that it inherits, and what a cluster does.
OF_SUBGRAPHS = word_set("rank ordering cluster")
OF_CLUSTERS = OF_SUBGRAPHS | word_set(
    "K URL area bgcolor class color colorscheme fillcolor fontcolor fontname fontsize gradientangle href id label"
    " labeljust labelloc layer margin nojustify pencolor penwidth peripheries sortv style target tooltip"
)
_ATTACHMENTS = word_set("tailport headport ltail lhead dir")
_CASELESS = word_set(
    "color bgcolor fillcolor fontcolor labelfontcolor pencolor"
    " center compound concentrate constraint decorate fixedsize headclip labelfloat newrank nojustify regular tailclip"
)
_NUMBERS = word_set(
    "arrowsize distortion fontsize height labelangle labeldistance labelfontsize len margin minlen nodesep"
    " orientation penwidth peripheries ranksep sides skew weight width"
)
_AT_ONE_END = "arrow{} l{} same{} {}URL {}_lp {}clip {}href {}label {}port {}target {}tooltip"
#: For each attribute of one end of an edge, that of the other end.
OTHER_END = {
    name.format(end): name.format(other)
    for name in _AT_ONE_END.split()
    for end, other in (("head", "tail"), ("tail", "head"))
}

_MARKUP = compiled(r"<!--(?s:.*?)(?:-->|\Z)|<[^<>]*+>|[^<]++|<")
_TAG = compiled(r"<(/?\w++)((?:\s++[\w-]++\s*+=\s*+(?:\"[^\"]*+\"|'[^']*+'))*+)\s*+(/?)>")
_TAG_ATTRIBUTE = compiled(r"([\w-]++)\s*+=\s*+(\"[^\"]*+\"|'[^']*+')")
_TAG_KEYWORDS = word_set("align balign valign bgcolor color fixedsize scale sides style")
# No text may stand after the first of these, or before the second.
_NO_TEXT_AFTER = compiled(r"</?(?:table|tr|hr|vr|img)\b|</td\b", re.IGNORECASE)
_NO_TEXT_BEFORE = compiled(r"</?(?:table|tr|hr|vr|img)\b|<td\b", re.IGNORECASE)
_UNPRINTED = str.maketrans("", "", "\n\t")


def html_attribute(name: str, html: str, start: int, end: int) -> Node:
    return Group(kinds.HTML, _markup(html, start + 1), start, end, name)


def attribute(name: str, text: str, start: int, end: int) -> Node:
    if name in LABELS:
        return Verbatim(kinds.LABEL, text, start, end, name)
    if name in _NUMBERS and (number := canonical_number(text)) is not None:
        return Number(kinds.ATTRIBUTE, text, start, end, name, number)
    kind = kinds.ATTACHMENT if name in _ATTACHMENTS else kinds.ATTRIBUTE
    meaning = text.lower() if name in _CASELESS else text.replace(", ", ",") if name == "style" else text
    return Value(kind, text, start, end, name, meaning)


def effect(setting: Node | None, *, on_node: bool) -> int | None:
    """Equal for settings that do the same, and None for one that is as good as no setting."""
    if setting is None:
        return None
    unset = "\\N" if on_node and setting.name == "label" else ""
    return None if setting.meaning == unset and not isinstance(setting, Group) else setting.digest


def _markup(html: str, offset: int) -> list[Node]:
    """The tags and texts of an HTML-like label."""
    parts: list[Node] = []
    previous = ""
    for piece in _MARKUP.finditer(html):
        written, start, end = piece[0], offset + piece.start(), offset + piece.end()
        if written.startswith("<"):
            parts.append(Value(kinds.TAG, written, start, end, meaning=_tag(written)))
            previous = previous if written.startswith("<!--") else written
            continue
        is_layout = written.isspace() and (_NO_TEXT_AFTER.match(previous) or _NO_TEXT_BEFORE.match(html, piece.end()))
        if not is_layout and (text := written.translate(_UNPRINTED)):
            parts.append(Verbatim(kinds.TEXT, text, start, end))
    return parts


def _tag(written: str) -> str:
    tag = _TAG.fullmatch(written)
    if tag is None:
        return written
    pairs = [(name.lower(), value[1:-1]) for name, value in _TAG_ATTRIBUTE.findall(tag[2])]
    pairs = sorted((name, value.lower() if name in _TAG_KEYWORDS else value) for name, value in pairs)
    return f"{tag[1].lower()}{pairs}{tag[3]}"
