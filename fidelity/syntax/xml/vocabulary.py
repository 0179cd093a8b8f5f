"""A vocabulary of XML, declared as a table. `typed.TypedBuilder` reads a file by it.

    VOCABULARY = Vocabulary({
        "gpx": Rule(order="free", title=False),
        "wpt": Rule({"lat": NUMBER, "lon": NUMBER}, order="by name", key=("name",), record=True),
        "wpt/ele": Rule(text=NUMBER),
    })
    def parse(source): return TypedBuilder(source, read_xml(source), VOCABULARY).build()

What the table does not name is kept, and compared as it is written.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from operator import attrgetter
from typing import Literal

from fidelity.syntax.coordinates import SHORT_DECIMAL, as_double
from fidelity.syntax.named_kinds import one_kind_each
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.builder import leaf
from fidelity.tree import Kind, Node, Number, Point, Text, Value, canonical_number
from fidelity.tree.kinds import Importance
from fidelity.tree.twins import twinned

#: Gives one spelling for all that mean the same, or None for a value that is not allowed.
Spell = Callable[[str], str | None]

_IS_NUMBER = compiled(r"-?[0-9]++(?:\.[0-9]++)?+(?:e-?[0-9]++)?+").fullmatch
_IS_OPTIONAL = attrgetter("kind.optional")


@one_kind_each
def kind_of_value(sort: str, importance: Importance, optional: bool = False, family: str | None = None) -> Kind:
    return Kind(sort, importance, ordered=True, loose=sort == "attribute", optional=optional, family=family)


@twinned
@dataclass(frozen=True, eq=False, slots=True)
class Field:
    """An attribute, or an element's text.

    spell: without it, the value is compared as it is written.
    default: what holds without it, as `spell` gives that. Writing it out is no change.
    numeric: the words that `spell` gives may be numbers, to which the tolerances apply.
    prose: its wrapping means nothing.
    optional: it is compared only where both sides have it.
    otherwise: for a value that `spell` refuses, which is then allowed.
    """

    importance: Importance = "ordinary"
    spell: Spell | None = None
    default: str | None = None
    _: KW_ONLY
    numeric: bool = False
    prose: bool = False
    optional: bool = False
    otherwise: Field | None = None
    _of_attribute: Kind = field(init=False, repr=False)
    _of_text: Kind = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_of_attribute", kind_of_value("attribute", self.importance))
        object.__setattr__(self, "_of_text", kind_of_value("text", self.importance))

    @twinned
    def node(self, text: str, start: int, end: int, name: str | None) -> Node | None:
        """That of an `@attribute`, of a leaf, or with no name of some text. None if the value is not allowed."""
        spell = self.spell
        spelled = spell(text) if spell else text
        if spelled is None:
            return self.otherwise.node(text, start, end, name) if self.otherwise else None
        kind = self._of_attribute if name and name[0] == "@" else self._of_text
        if self.default is not None or self.optional:
            kind = self._kind_with_default(kind, spelled, name)
        if self.prose:
            return Text(kind, text, start, end, name)
        if spell is None:
            return leaf(kind, text, start, end, name)
        return (form_of(spelled) if self.numeric else Value)(kind, text, start, end, name, spelled)

    def _kind_with_default(self, kind: Kind, spelled: str, name: str | None) -> Kind:
        return kind_of_value(kind.name, self.importance, self.optional or spelled == self.default, name)


@dataclass(frozen=True, eq=False, slots=True)
class Rule:
    """An element.

    attributes: by their keys in `Element.attributes`. `other` is for those that it does not name.
    text: None if it holds only elements, so that no white space in it counts.
    order: that of its children is `kept`, is `free`, or is kept only among those of one name.
    key: attributes or children, the first of which that it has tells it from its namesakes.
    importance, record, loose, joins: as for a `Kind`.
    leaf: while it holds nothing but text, it is one node with its name. Blanks around that text do not count.
    qualifier: if a leaf has this attribute and no other, its value is part of the name: `meta year`.
    implied: while it holds nothing but defaults, it says no more than its absence does.
    flowing: its text and that of its children is one line, in which a run of white space is a space.
    title: whether paths name it.
    generic: it is the rule for all the elements below it too, whatever their names.
    within: a generic rule for its children, where those are in another language.
    """

    attributes: Mapping[str, Field] = field(default_factory=dict)
    _: KW_ONLY
    other: Field = Field()
    text: Field | None = None
    order: Literal["kept", "free", "by name"] = "kept"
    key: tuple[str, ...] = ()
    importance: Importance = "ordinary"
    record: bool = False
    loose: bool = False
    joins: bool = False
    leaf: bool = False
    qualifier: str | None = None
    implied: bool = False
    flowing: bool = False
    title: bool = True
    generic: bool = False
    within: Rule | None = None


NAME = Field("essential")
PROSE = Field(prose=True)
REMARK = Field("remark")
UNKNOWN = Rule(text=Field(), key=("id", "name"))
GENERIC = Rule(text=Field(), key=("id", "name"), generic=True)


def leaf_rule(field: Field) -> Rule:
    """An element that holds one value. The rule's own importance shows only while the element is empty."""
    return Rule(text=field, leaf=True, importance="remark")


@dataclass(frozen=True, eq=False, slots=True)
class Vocabulary:
    """The elements in the namespace of the root, whichever that is.

    rules: by `parent/name`, or else by `name`.
    unknown, foreign: for its other elements, and for those of other namespaces.
    namespace: for the root's namespace, which is compared once.
    """

    rules: Mapping[str, Rule]
    _: KW_ONLY
    unknown: Rule = UNKNOWN
    foreign: Rule = GENERIC
    namespace: Field = Field()

    def rule(self, parent: str | None, name: str) -> Rule:
        return self.rules.get(f"{parent}/{name}") or self.rules.get(name) or self.unknown


def double(word: str) -> str | None:
    """A decimal as a reader takes it, so that `21.600000000000001` is `21.6`. An integer stays exact."""
    number = canonical_number(word)
    return as_double(number) if number and len(number) > SHORT_DECIMAL else number


def numbers(text: str) -> str | None:
    """Doubles between blanks."""
    words = [double(word) or "" for word in text.split()]
    return " ".join(words) if all(words) and text.isascii() else None


def numbers_or_words(text: str) -> str:
    return " ".join([double(word) or word for word in text.split()])


@twinned
def form_of(meaning: str) -> type[Value]:
    """The class of node for what may be one number or several."""
    return Point if " " in meaning else Number if _IS_NUMBER(meaning) else Value


NUMBER = Field("essential", numbers, numeric=True)
#: For the root's `Rule`. Readers do without this hint, and writers add or drop it.
SCHEMA_LOCATION = {
    "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation": Field("remark", prose=True, optional=True)
}


def root_pattern(name: str) -> str:
    """For a `Format`: a file whose root element has this name."""
    prolog = r"<\?[^>]*+>|<!--(?>(?s:.*?)-->)|<!DOCTYPE[^\[>]*+(?:\[[^\]]*+\]\s*+)?+>"
    return rf"\A\s*+(?:(?:{prolog})\s*+)*+<(?:[\w.-]++:)?+{name}(?=[\s/>])"


@one_kind_each
def kind_of_element(rule: Rule, name: str, optional: bool = False, joins: bool = False) -> Kind:
    return Kind(
        "element",
        rule.importance,
        ordered=rule.order != "free",
        loose=rule.loose,
        record=rule.record,
        joins=joins or rule.joins,
        optional=optional,
        # Or one that may be left out would be taken for another that stands in its place.
        family=name if rule.implied else None,
    )


def kind_of_implied(rule: Rule, name: str, children: list[Node]) -> Kind:
    """For an element whose rule is `implied`: it is optional if all that it holds is."""
    return kind_of_element(rule, name, all(map(_IS_OPTIONAL, children)))
