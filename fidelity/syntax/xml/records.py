"""A folded record read straight from its text, with no `Element` for any of its parts.

It gives what `typed.TypedBuilder` would by the table alone, and gives up on all that takes more care:
references, declarations of namespaces, mixed content, white space that may count, a value that is not allowed.
"""

from __future__ import annotations

import re
from operator import attrgetter

from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.xml.builder import REMARK
from fidelity.syntax.xml.siblings import name_steps, sort_by_name
from fidelity.syntax.xml.sound import Folded
from fidelity.syntax.xml.vocabulary import PROSE, Field, Rule, Vocabulary, kind_of_element, kind_of_implied
from fidelity.syntax.xml.whitespace import PARAGRAPHS
from fidelity.tree import Group, Kind, Node, Source, Text
from fidelity.tree.twins import twinned

# A start tag, with the element's text and end tag if it holds no more; an end tag; a comment; anything else.
_MARKUP = compiled(
    r"[ \n\t]*+(?:(<([^ \n\t/>!?]++)([^>]*+)>(?:(?<=/>)|([^<]*+)</[^>]*+>|()))|</[^>]*+>"
    r"|(<!--[^-]*+(?:-[^-]++)*+-->)|(.))",
    re.DOTALL,
)
_LEAD = compiled(r"\s++(?!xmlns)([\w.-]++)=").fullmatch
_ONE_ATTRIBUTE = compiled(r'\s++([\w.-]++)="([^"&\n\t]*+)"\s*+/?+').fullmatch
_NAME = attrgetter("name")
_REMEMBERED = 500

#: An attribute's name, that of its node, its field, and the nodes of the values that it has had.
_Lead = tuple[str, str, Field, dict[str, Node]]


class _NotPlainError(Exception):
    pass


@twinned
class _Tag:
    """Elements of one name, rule and scope, and what has been read in them so far.

    foreign: their namespace, if it is not the record's.
    """

    __slots__ = (
        *("below", "field", "is_implied", "is_sorted", "keys", "kind", "leads", "leaves", "local", "may_nest"),
        *("name", "named", "qualified", "qualifier", "rule", "step", "title"),
    )

    def __init__(self, tag: str, rule: Rule, foreign: str | None) -> None:
        self.local = tag.rpartition(":")[2]
        if rule.flowing or self.local in PARAGRAPHS:
            raise _NotPlainError
        self.name, self.step = (self.local, self.local) if foreign is None else (f"{{{foreign}}}{self.local}", tag)
        self.title = self.step if rule.title else ""
        self.rule = rule
        #: That of its text, if it is a leaf.
        self.field = (rule.text or PROSE) if rule.leaf else None
        self.kind = kind_of_element(rule, "")
        self.qualifier = rule.qualifier or None
        self.is_implied = rule.implied
        self.is_sorted = rule.order == "by name"
        #: Whether the white space around children would not count.
        self.may_nest = not rule.text or bool(rule.text.spell or rule.text.prose)
        #: The names of the nodes that may give the key, in order.
        self.keys = tuple([name for key in rule.key for name in (f"@{key}", key)])
        #: Their children, by their tags and by their local names.
        self.below: dict[str, _Tag] = {}
        self.named: dict[str, _Tag] = {}
        #: Their attributes, by ` name=` as it is written.
        self.leads: dict[str, _Lead] = {}
        #: The name of a leaf that has a qualifier, by its attributes as they are written.
        self.qualified: dict[str, str] = {}
        #: Those with no children, as they are written.
        self.leaves: dict[str, Node] = {}

    def lead(self, written: str) -> _Lead:
        if not (match := _LEAD(written)):
            raise _NotPlainError
        name = match[1]
        return self.leads.setdefault(written, (name, f"@{name}", self.rule.attributes.get(name, self.rule.other), {}))

    def qualify(self, attributes: str) -> str:
        if not (only := _ONE_ATTRIBUTE(attributes)) or only[1] != self.qualifier:
            raise _NotPlainError
        return self.qualified.setdefault(attributes, f"{self.name} {only[2]}")

    def implied_kind(self, nodes: list[Node]) -> Kind:
        return kind_of_implied(self.rule, self.name, nodes)

    def content(self, text: str, start: int) -> list[Node]:
        """That of a group with no children."""
        field, ink = self.rule.text or PROSE, text.strip(" \t\n")
        if "&" in text or (not field.prose and (not ink or "\n" in text)):
            raise _NotPlainError
        if not ink:
            return []
        start += text.index(ink[0])
        if (node := field.node(text, start, start + len(ink), None)) is None:
            raise _NotPlainError
        node.title = ""
        return [node]

    def arrange(self, nodes: list[Node]) -> None:
        if len(set(map(_NAME, nodes))) < len(nodes):
            nodes[:] = [node.moved(0) for node in nodes]  # or their numbers would go to their copies
            tags = [(self.named[_local(node.name)], index) for index, node in enumerate(nodes) if node.name]
            name_steps([(tag.local, tag.step, tag.rule, index) for tag, index in tags], nodes)
        if self.is_sorted:
            sort_by_name(nodes)


class RecordReader:
    def __init__(self, source: Source, text: str, vocabulary: Vocabulary) -> None:
        self._source = source
        self._text = text
        self._vocabulary = vocabulary
        self._deepest = 0
        self._tags: dict[tuple[str, Rule, int], _Tag] = {}

    def read(self, record: Folded, rule: Rule) -> Node | None:
        try:
            tag = self._tags.get((record.tag, rule, record.scope.key)) or self._tag(record, record.tag, rule, None)
            return self._read(record, tag)
        except _NotPlainError:
            return None

    def _tag(self, record: Folded, tag: str, rule: Rule, foreign: str | None) -> _Tag:
        key = tag, rule, record.scope.key
        return self._tags.get(key) or self._tags.setdefault(key, _Tag(tag, rule, foreign))

    def _tag_in(self, record: Folded, parent: _Tag, tag: str) -> _Tag:
        prefix, _, name = tag.rpartition(":")
        namespace = record.scope.get(prefix) or ""
        foreign = None if namespace == record.namespace else namespace
        rule = parent.rule if parent.rule.generic else parent.rule.within
        if foreign is not None and rule is None:
            raise _NotPlainError  # a builder may have its own rules for another vocabulary
        own = self._tag(record, tag, rule or self._vocabulary.rule(parent.name, name), foreign)
        if name in parent.rule.key and (foreign is not None or not own.rule.leaf):
            raise _NotPlainError
        if parent.named.setdefault(name, own) is not own:  # it has a namesake with another prefix
            raise _NotPlainError
        return parent.below.setdefault(tag, own)

    def _reach(self, depth: int) -> None:
        self._deepest = depth
        self._source.check_depth(depth)

    def _comment(self, start: int, end: int) -> Node:
        return Text(REMARK, self._text[start + 4 : end - 3], start, end)

    @twinned
    def _read(self, record: Folded, parent: _Tag) -> Node:
        stack: list[tuple[Match, _Tag, list[Node]]] = []
        nodes: list[Node] = []
        for match in _MARKUP.finditer(self._text, record.start, record.end):
            written, name, attributes, text, opens, comment, other = match.groups()
            if name:
                tag = (parent.below.get(name) or self._tag_in(record, parent, name)) if stack else parent
                if opens is not None:
                    if not tag.may_nest:
                        raise _NotPlainError
                    stack.append((match, parent, nodes))
                    parent, nodes = tag, []
                    if record.depth + len(stack) > self._deepest:
                        self._reach(record.depth + len(stack))
                elif known := tag.leaves.get(written):
                    nodes.append(known.moved(match.start(1) - known.start))
                else:
                    if tag.field and not attributes and text and "&" not in text and (ink := text.strip(" \n\t")):
                        # The commonest case, without the cost of a call.
                        if (node := tag.field.node(ink, match.start(1), match.end(), tag.name)) is None:
                            raise _NotPlainError
                        node.title = tag.title
                    elif tag.field:
                        node = _leaf(match, tag, tag.field)
                    else:
                        node = _group(match, tag, [], match.end())
                    nodes.append(node)
                    if stack and len(tag.leaves) < _REMEMBERED:
                        tag.leaves[written] = node
            elif comment:
                nodes.append(self._comment(*match.span(6)))
            elif other:
                raise _NotPlainError
            else:
                if len(nodes) > 1:
                    parent.arrange(nodes)
                tag, content = parent, nodes
                start_tag, parent, nodes = stack.pop()
                nodes.append(_group(start_tag, tag, content, match.end()))
        return nodes[0]


def _leaf(match: Match, tag: _Tag, field: Field) -> Node:
    """An element with no children whose rule is a leaf's. It is a group after all if it is empty or has attributes."""
    attributes, text = match[3], (match[4] or "").strip(" \n\t")
    title = None
    if text and not attributes.strip(" \n\t"):
        name, title = tag.name, tag.title
    elif tag.qualifier:
        name = tag.qualified.get(attributes) or tag.qualify(attributes)
    else:
        return _group(match, tag, [], match.end())
    if "&" in text or (node := field.node(text, match.start(1), match.end(), name)) is None:
        raise _NotPlainError
    node.title = title
    return node


def _group(match: Match, tag: _Tag, content: list[Node], end: int) -> Node:
    rule, key = tag.rule, None
    attributes, text = match.group(3, 4)
    if tag.qualifier:
        raise _NotPlainError
    own = _attributes(attributes, match.start(3), tag) if attributes else []
    nodes = own + (tag.content(text, match.start(4)) if text else content)
    kind = tag.implied_kind(nodes) if tag.is_implied else tag.kind
    group = Group(kind, nodes, match.start(1), end, tag.name)
    for name in tag.keys:
        if key := _text_of(name, own) if name[0] == "@" else name in tag.named and _text_of(name, content):
            group.key = key
            break
    group.title = f"{tag.step} {key}" if key and rule.title else tag.title
    return group


def _attributes(written: str, end: int, tag: _Tag) -> list[Node]:
    """`end` is where the tag's name ends."""
    nodes = []
    parts = written.split('"')
    if len(parts) % 2 == 0 or parts.pop().strip(" \n\t/"):
        raise _NotPlainError
    each = iter(parts)
    for lead in each:
        value = next(each)
        title, name, field, values = tag.leads.get(lead) or tag.lead(lead)
        end += len(lead) + len(value) + 2
        if known := values.get(value):
            nodes.append(known.moved(end - known.end))
            continue
        start = end - len(name) - len(value) - 2
        if "&" in value or "\n" in value or "\t" in value or not (node := field.node(value, start, end, name)):
            raise _NotPlainError
        node.title = title
        nodes.append(node)
        if len(values) < _REMEMBERED:
            values[value] = node
    if len(nodes) > 1:
        nodes.sort(key=_NAME)
    return nodes


def _local(name: str) -> str:
    """The element's name, out of that of its node."""
    return name.rpartition("}")[2] if name[0] == "{" else name.partition(" ")[0]


def _text_of(name: str, nodes: list[Node]) -> str | None:
    for node in nodes:
        if node.name == name:
            if isinstance(node, Group):
                raise _NotPlainError
            return node.shown
    return None
