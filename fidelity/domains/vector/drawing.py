"""The elements of a drawing."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cache
from urllib.parse import unquote

from fidelity.domains.vector.paths import read_path, read_points
from fidelity.domains.vector.properties import ATTRIBUTES, DECLARATION, INHERITED, PROPERTIES, length
from fidelity.syntax.html.styles import declarations_in, read_styles, spell_declarations
from fidelity.syntax.xml import INSTRUCTION, Element, XmlDocument, read_xml
from fidelity.syntax.xml.tags import located_attributes
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import NAME, PROSE, REMARK, Field, Rule, Vocabulary, kind_of_value
from fidelity.tree import Group, Node, Source, rewrite

_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_EDITORS = ("sodipodi", "inkscape", "ns.adobe.com", "bohemiancoding", "serif.com", "schemas.microsoft.com/visio")
_LINK = re.compile(r"""url\(\s*+["']?+#([^"'()\s]++)""")
_KEEPS_SPACE = re.compile(r"""white-space\s*+[:=]["'\s]*+(?:pre|break-spaces)""")
_CSS_COMMENT = re.compile(r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?+")
_CSS_RULE = re.compile(r"([^{}]*+)(?:\{([^{}]*+)|\})?+")
_CSS_NAME = re.compile(r"(?<![\w-])([\w-]++)\s*+:|(@import)")
_SUBJECT = re.compile(r"(?:[\w-]*+(?=[.#]))?+([.#]?+[\w-]++)[\w.#:-]*+")
_SHORTHANDS = {
    "font": frozenset(name for name in PROPERTIES if name.startswith("font-")),
    "marker": frozenset(("marker-start", "marker-mid", "marker-end")),
    **dict.fromkeys(("all", "@import"), frozenset(PROPERTIES)),
}
_ALL = frozenset(PROPERTIES)
_RESETS = {f"style {name}": sorted(_SHORTHANDS[name]) for name in ("font", "marker")}
_GEOMETRY = {"d": read_path, "points": read_points}

_KEY = ("id", "title")
_GROUP = Rule(ATTRIBUTES, key=_KEY, importance="essential")
_DEFINITION = replace(_GROUP, loose=True)
_TEXT = Rule(ATTRIBUTES, text=NAME, key=_KEY, importance="essential", flowing=True, record=True)
_NOTE = Rule(other=REMARK, text=Field("remark", prose=True), importance="remark", loose=True, generic=True)
_STYLE = Rule({"type": Field(default="text/css")}, text=NAME)
# These are drawn only where they are referred to, so their place means nothing.
_TEMPLATES = "symbol marker pattern clipPath mask filter linearGradient radialGradient"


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
        "stop": _shape("offset"),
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
    return builder.build(inherited=frozenset(), preserve_space=_KEEPS_SPACE.search(source.text) is not None)


@cache
def _without_default(field: Field) -> Field:
    return replace(field, default=None)


class _Builder(TypedBuilder):
    """What an element inherits is the names of the properties that something above it may set."""

    def __init__(self, source: Source, document: XmlDocument) -> None:
        super().__init__(source, document, _SVG)
        #: The properties that style sheets set, by `*`, a tag, a `.class` or an `#id` that an element must have.
        self._styled: dict[str, set[str]] = {}
        self._used: set[str] = set()
        if any(each.name == INSTRUCTION and each.text.startswith("xml-stylesheet") for each in document.children):
            self._styled["*"] = set(_ALL)
        if self.root:
            self._survey(self.root)
        self.context = hash((frozenset(self._used), frozenset((k, frozenset(v)) for k, v in self._styled.items())))

    def _survey(self, root: Element) -> None:
        """Read what bears on elements elsewhere, and check the links."""
        ids = set()
        links: list[tuple[str, Element]] = []
        for element in root.walk():
            if element.name == "style":
                self._survey_sheet(element.own_text)
            for name, text in element.attributes.items():
                if name == "id":
                    ids.add(text)
                elif "#" not in text or element.namespace != self.namespace:
                    continue
                elif name not in ("href", _XLINK_HREF):
                    links += [(target, element) for target in _LINK.findall(text)] if "url(" in text else ()
                elif text[0] == "#" and element.name != "a" and "(" not in text:
                    links.append((text[1:], element))
                    self._used.add(unquote(text[1:]))
        for target, element in links:
            if target not in ids and unquote(target) not in ids:
                self.note("undefined-id", f"no element has the id {target[:60]}", element)

    def _survey_sheet(self, sheet: str) -> None:
        for selectors, body in _CSS_RULE.findall(_CSS_COMMENT.sub(" ", sheet)):
            found = ["".join(each) for each in _CSS_NAME.findall(body + " @import" * ("@import" in selectors))]
            names = {each for name in map(str.lower, found) for each in _SHORTHANDS.get(name, (name,))} & _ALL
            for selector in selectors.split(",") if names else ():
                subject = _SUBJECT.fullmatch("".join(selector.replace(">", " ").split()[-1:]))
                simple = subject and "@" not in selectors and "(" not in selectors
                self._styled.setdefault(subject[1] if subject and simple else "*", set()).update(names)

    def rule_of(self, element: Element, parent: Element | None) -> Rule:
        if element.namespace != self.namespace and any(map(element.namespace.__contains__, _EDITORS)):
            return _NOTE
        return super().rule_of(element, parent)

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
        if (field := PROPERTIES.get(node.name or "")) is None:
            return node
        return self.value(_without_default(field), node.shown, node.start, node.end, None).changed(name=node.name)

    def attributes(self, element: Element, rule: Rule, inherited: Hashable) -> tuple[list[Node], Hashable]:
        if rule.generic or not element.attributes:
            nodes, _ = super().attributes(element, rule, inherited)
            return nodes, self._passed_on(element, inherited, self._contested(element))
        assert isinstance(inherited, frozenset)
        contested = self._contested(element)
        if element.attributes.get("id") in self._used:
            inherited = _ALL
        nodes = []
        taken: dict[str, tuple[Field, str, int, int]] = {}
        changed = set(contested)
        # From the weakest to the strongest.
        for name, field, text, start, end in self._declarations(element, rule, contested, nodes):
            for beaten in (name, *_RESETS.get(name, ())):
                if beaten in taken and not taken[beaten][1].endswith("important"):
                    earlier = taken.pop(beaten)
                    nodes.append(self._named(_overridden(earlier[0]), *earlier[1:], f"{beaten} overridden"))
            name += f" {len(taken)}" if name in taken else ""
            taken[name] = field, text, start, end
        shorthand = not taken.keys().isdisjoint(_RESETS)
        for name, (field, text, start, end) in taken.items():
            bare = name.removeprefix("style ")
            if bare in contested or (bare in INHERITED and (shorthand or bare in inherited)):
                field = _without_default(field)
            nodes.append(node := self._named(field, text, start, end, name))
            if not node.kind.optional:
                changed.add(bare)
        nodes.sort(key=lambda node: node.name or "")
        return nodes, self._passed_on(element, inherited, changed)

    def _passed_on(self, element: Element, inherited: Hashable, changed: set[str]) -> Hashable:
        assert isinstance(inherited, frozenset)
        if not element.children:
            return None
        if any(child.name in ("set", "animate") for child in element.children):
            return _ALL
        return inherited | {each for name in changed for each in _SHORTHANDS.get(name, (name,)) if each in INHERITED}

    def _contested(self, element: Element) -> set[str]:
        """The properties that a style sheet may set. It beats an attribute, and yields to `style`."""
        if not self._styled:
            return set()
        keys = ["*", element.name, f"#{element.get('id')}", *(f".{each}" for each in element.get("class").split())]
        return {name for key in keys for name in self._styled.get(key, ())}

    def _declarations(
        self, element: Element, rule: Rule, contested: set[str], nodes: list[Node]
    ) -> Iterator[tuple[str, Field, str, int, int]]:
        """The attributes, and then what `style` holds. Geometry goes straight to `nodes`."""
        style = None
        for (name, text), match in located_attributes(self.document.text, element):
            start, end = match.start(1), match.end()
            # An entity makes the value longer than it is written, and then its parts have no offsets.
            inner = match.start(match.lastindex or 0)
            if name == "style" and inner + len(text) < end:
                style = text, inner
            elif name in _GEOMETRY and inner + len(text) < end:
                parts = _GEOMETRY[name](self.source, text, inner)
                nodes.append(Group(kind_of_value("attribute", "essential"), parts, start, end, f"@{name}", title=name))
            elif name == _XLINK_HREF and "href" not in element.attributes:
                yield "href", NAME, text, start, end
            elif name[0] == "{":
                field = REMARK if any(map(name.__contains__, _EDITORS)) else rule.other
                nodes.append(node := self.value(field, text, start, end, f"@{name}"))
                node.title = match[1]
            else:
                yield name, rule.attributes.get(name, rule.other), text, start, end
        if style:
            for name, text, start, end in declarations_in(*style):
                as_attribute = name in PROPERTIES and name not in contested
                yield name if as_attribute else f"style {name}", PROPERTIES.get(name, DECLARATION), text, start, end

    def _named(self, field: Field, text: str, start: int, end: int, name: str) -> Node:
        node = self.value(field, text, start, end, f"@{name}")
        node.title = name.strip()
        return node


@cache
def _overridden(field: Field) -> Field:
    """It has no effect, unless a reader does not understand the one that beats it."""
    return replace(field, importance="remark", default=None)
