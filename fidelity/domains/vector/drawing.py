"""The elements of a drawing."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from fidelity.domains.vector.attributes import Attributes, without_default
from fidelity.domains.vector.properties import ATTRIBUTES, EDITORS, IN_CSS, INHERITED, LONGHANDS, fraction, length
from fidelity.domains.vector.survey import ANIMATIONS, Survey
from fidelity.syntax.html.styles import read_styles, spell_declarations
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml import Element, XmlDocument, read_xml
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import NAME, PROSE, REMARK, Field, Rule, Vocabulary
from fidelity.syntax.xml.whitespace import Piece
from fidelity.tree import Group, Node, Source, rewrite

_KEEPS_SPACE = compiled(r"""white-space\s*+[:=]["'\s]*+(?:pre|break-spaces)""")
_NONE: frozenset[str] = frozenset()
_ALL = frozenset(INHERITED)
#: The inherited properties that a node of this name sets.
_SETS = {
    pattern.format(name): _ALL.intersection((name, *LONGHANDS.get(name, ())))
    for name in (*INHERITED, *LONGHANDS)
    for pattern in ("@{}", "@style {}", "@style {} important")
}

_KEY = ("id", "title")
_GROUP = Rule(ATTRIBUTES, key=_KEY, importance="essential")
_DEFINITION = replace(_GROUP, loose=True)
_TEXT = Rule(ATTRIBUTES, text=NAME, key=_KEY, importance="essential", flowing=True, record=True)
_NOTE = Rule(other=REMARK, text=Field("remark", prose=True), importance="remark", loose=True, generic=True)
_STYLE = Rule({"type": Field(default="text/css")}, text=NAME)
# These are drawn only where they are referred to, so their place means nothing.
_TEMPLATES = "symbol marker pattern clipPath mask filter linearGradient radialGradient"
_FILTER_DEFAULTS = (
    ("feBlend", "mode", "normal"),
    ("feColorMatrix", "type", "matrix"),
    ("feComposite", "operator", "over"),
)


def _shape(zeros: str = "") -> Rule:
    return replace(_GROUP, attributes=ATTRIBUTES | dict.fromkeys(zeros.split(), length("0")), record=True)


_SHAPES = {
    **dict.fromkeys(("path", "polygon", "polyline"), _shape()),
    **dict.fromkeys(("rect", "use", "image"), _shape("x y")),
    **dict.fromkeys(("circle", "ellipse"), _shape("cx cy")),
    "line": _shape("x1 y1 x2 y2"),
    "g": _GROUP,
}
_SVG = Vocabulary(
    {
        **_SHAPES,
        **{f"defs/{name}": replace(rule, loose=True) for name, rule in _SHAPES.items()},
        **dict.fromkeys(_TEMPLATES.split(), _DEFINITION),
        "svg": Rule(_SHAPES["rect"].attributes, importance="essential", title=False),
        "stop": replace(_GROUP, attributes=ATTRIBUTES | {"offset": fraction("0")}, record=True),
        **{
            name: replace(_GROUP, attributes=ATTRIBUTES | {attribute: Field(default=default)})
            for name, attribute, default in _FILTER_DEFAULTS
        },
        "defs": Rule(ATTRIBUTES, loose=True, implied=True),
        **dict.fromkeys(("text", "tspan", "textPath", "flowPara", "flowSpan"), _TEXT),
        **{f"{parent}/a": _TEXT for parent in ("text", "tspan", "textPath")},
        **dict.fromkeys(("title", "desc"), Rule(text=PROSE, loose=True)),
        "metadata": _NOTE,
        "style": _STYLE,
        "script": Rule(text=NAME),
    },
    unknown=replace(_GROUP, text=NAME),
    foreign=Rule({"style": Field("ordinary", spell_declarations)}, text=NAME, key=("id",), generic=True),
    namespace=NAME,
)


def read_svg(source: Source) -> Group:
    builder = _Builder(source, read_xml(source))
    return builder.build(inherited=_NONE, preserve_space=_KEEPS_SPACE.search(source.text) is not None)


@cache
def _in_place(rule: Rule) -> Rule:
    return replace(rule, loose=False)


class _Builder(TypedBuilder):
    """What an element inherits is the names of the properties that something above it may set."""

    def __init__(self, source: Source, document: XmlDocument) -> None:
        super().__init__(source, document, _SVG)
        self._attributes = Attributes(source)
        self._survey = Survey(document, self.root)
        self.context = self._survey.digest
        for target, element in self._survey.dangling:
            self.note("undefined-id", f"no element has the id {target[:60]}", element)

    def rule_by_name(self, element: Element, parent: Element | None) -> Rule:
        if element.namespace != self.namespace and any(map(element.namespace.__contains__, EDITORS)):
            return _NOTE
        rule = super().rule_by_name(element, parent)
        return _in_place(rule) if rule.loose and self._survey.place_counts and not rule.text else rule

    def content(
        self, pieces: Sequence[Piece], parent: Element | None, rule: Rule | None, inherited: Hashable
    ) -> list[Node]:
        return super().content(_spaced(pieces) if rule is _TEXT and pieces[1:] else pieces, parent, rule, inherited)

    def element(self, element: Element, rule: Rule, inherited: Hashable) -> Node:
        if rule is _STYLE and not element.children and (sheet := element.text.strip()):
            # Where it is escaped, the file does not hold it as CSS.
            if (at := self.document.text.find(sheet, element.inner_start, element.inner_end)) < 0:
                at = element.inner_start
            if at + len(sheet) <= element.inner_end:
                rules = [rewrite(each, self._as_property) for each in read_styles(self.source, sheet, at)]
                return self.group(element, rule, self.attributes(element, rule, inherited)[0] + rules)
        return super().element(element, rule, _ALL if element.name == "symbol" else inherited)

    def _as_property(self, node: Node) -> Node:
        """A declaration in a style sheet, spelled and rated as the attribute is."""
        if (field := IN_CSS.get(node.name or "")) is None:
            return node
        return self.value(without_default(field), node.shown, node.start, node.end, None).changed(name=node.name)

    def attributes(self, element: Element, rule: Rule, inherited: Hashable) -> tuple[list[Node], Hashable]:
        assert isinstance(inherited, frozenset)
        survey = self._survey
        contested = survey.contested(element) if survey.styled else _NONE
        if survey.used and element.attributes.get("id") in survey.used:
            inherited = _ALL
        if rule.generic:
            nodes, _ = super().attributes(element, rule, inherited)
        elif element.attributes:
            nodes = self._attributes.read(element, rule, contested, inherited | contested if contested else inherited)
        else:
            nodes = []
        if not element.children:
            return nodes, inherited
        if rule.generic or (survey.is_animated and any(child.name in ANIMATIONS for child in element.children)):
            return nodes, _ALL
        own = [_SETS[node.name] for node in nodes if node.name in _SETS and not node.kind.optional]
        return nodes, inherited.union(contested & _ALL, *own) if own or contested else inherited


def _spaced(pieces: Sequence[Piece]) -> list[Piece]:
    """A line break between two spans is drawn as a space, unless the second says where it starts."""
    spaced = [pieces[0]]
    for first, second in pairwise(pieces):
        if (
            isinstance(first, Element)
            and isinstance(second, Element)
            and {first.name, second.name} <= {"tspan", "a"}
            and first.tail
            and "x" not in second.attributes
        ):
            spaced.append((" ", first.end, second.start))
        spaced.append(second)
    return spaced
