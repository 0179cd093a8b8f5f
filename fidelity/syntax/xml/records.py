"""A folded record read straight from its text, with no `Element` for any of its parts.

It gives what `typed.TypedBuilder` would by the table alone, and gives up on all that takes more care:
references, declarations of namespaces, mixed content, white space that may count, a value that is not allowed.
"""

from __future__ import annotations

import re
from collections import Counter
from operator import attrgetter

from fidelity.syntax.xml.builder import REMARK
from fidelity.syntax.xml.sound import Folded
from fidelity.syntax.xml.vocabulary import PROSE, Field, Rule, Vocabulary, kind_of_element
from fidelity.syntax.xml.whitespace import PARAGRAPHS
from fidelity.tree import Group, Node, Source, Text, Value

# A start tag, with the element's text and end tag if it holds no more; an end tag; a comment; anything else.
_MARKUP = re.compile(
    r"[ \n\t]*+(?:(<([^ \n\t/>!?]++)([^>]*+)>(?:(?<=/>)|([^<]*+)</[^>]*+>|()))|</[^>]*+>|(<!--.*?-->)|(.))", re.DOTALL
)
_LEAD = re.compile(r"\s++(?!xmlns)([\w.-]++)=").fullmatch
_ONE_ATTRIBUTE = re.compile(r'\s++([\w.-]++)="([^"&\n\t]*+)"\s*+/?+').fullmatch
_needs_care = re.compile("[&\n\t]").search
_NAME = attrgetter("name")
_IS_OPTIONAL = attrgetter("kind.optional")
_REMEMBERED = 500


class _NotPlainError(Exception):
    pass


class _Tag:
    """Elements of one name, rule and scope, and what has been read in them so far.

    foreign: their namespace, if it is not the record's.
    """

    __slots__ = ("below", "field", "kind", "leads", "leaves", "local", "name", "named", "rule", "step")

    def __init__(self, tag: str, rule: Rule, foreign: str | None) -> None:
        self.local = tag.rpartition(":")[2]
        if rule.flowing or self.local in PARAGRAPHS:
            raise _NotPlainError
        self.name, self.step = (self.local, self.local) if foreign is None else (f"{{{foreign}}}{self.local}", tag)
        self.rule = rule
        #: That of its text, if it is a leaf.
        self.field = (rule.text or PROSE) if rule.leaf else None
        self.kind = kind_of_element(rule, "")
        #: Their children, by their tags and by their local names.
        self.below: dict[str, _Tag] = {}
        self.named: dict[str, _Tag] = {}
        #: By ` name=` as it is written: the name, that of its node, its field, and its values.
        self.leads: dict[str, tuple[str, str, Field, dict[str, Value]]] = {}
        #: Those with no children, as they are written.
        self.leaves: dict[str, Node] = {}


class RecordReader:
    def __init__(self, source: Source, text: str, vocabulary: Vocabulary) -> None:
        self._source = source
        self._text = text
        self._vocabulary = vocabulary
        self._tags: dict[tuple[str, Rule, int], _Tag] = {}

    def read(self, record: Folded, rule: Rule) -> Node | None:
        try:
            return self._read(record, self._tag(record, record.tag, rule, None))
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

    def _read(self, record: Folded, parent: _Tag) -> Node:
        stack: list[tuple[re.Match[str], _Tag, list[Node]]] = []
        nodes: list[Node] = []
        deepest = 0
        for match in _MARKUP.finditer(self._text, record.start, record.end):
            written, name, attributes, text, opens, comment, other = match.groups()
            if name:
                tag = (parent.below.get(name) or self._tag_in(record, parent, name)) if stack else parent
                if opens is not None:
                    if (field := tag.rule.text) and not field.spell and not field.prose:
                        raise _NotPlainError
                    stack.append((match, parent, nodes))
                    parent, nodes = tag, []
                    if len(stack) > deepest:
                        deepest += 1
                        self._source.check_depth(record.depth + deepest)
                elif known := tag.leaves.get(written):
                    nodes.append(known.moved(match.start(1) - known.start))
                else:
                    if tag.field and not attributes and text and "&" not in text and (ink := text.strip(" \n\t")):
                        # The commonest case, without the cost of two calls.
                        if (node := tag.field.node(ink, match.start(1), match.end(), tag.name)) is None:
                            raise _NotPlainError
                        node.title = tag.step if tag.rule.title else ""
                    else:
                        node = _group(match, tag, [], match.end())
                    nodes.append(node)
                    if stack and len(tag.leaves) < _REMEMBERED:
                        tag.leaves[written] = node
            elif comment:
                nodes.append(Text(REMARK, comment[4:-3], *match.span(6)))
            elif other:
                raise _NotPlainError
            else:
                if len(nodes) > 1:
                    _arrange(nodes, parent)
                tag, content = parent, nodes
                start_tag, parent, nodes = stack.pop()
                nodes.append(_group(start_tag, tag, content, match.end()))
        return nodes[0]


def _arrange(nodes: list[Node], parent: _Tag) -> None:
    names = set(map(_NAME, nodes))
    if len(names) < len(nodes):
        nodes[:] = [node.moved(0) for node in nodes]  # or their numbers would go to their copies
        tags = [(parent.named[_local(node.name)], index) for index, node in enumerate(nodes) if node.name]
        name_steps([(tag.local, tag.step, tag.rule, index) for tag, index in tags], nodes)
    if parent.rule.order == "by name":
        nodes.sort(key=(lambda node: node.name or "") if None in names else _NAME)


def _group(match: re.Match[str], tag: _Tag, content: list[Node], end: int) -> Node:
    rule, name, key = tag.rule, tag.name, None
    nodes: list[Node] = []
    attributes, text = match.group(3, 4)
    keys: dict[str, str] = {}
    if rule.leaf and not attributes.strip(" \n\t") and text and (ink := text.strip(" \n\t")):
        return _leaf(rule, ink, match.start(1), end, name, tag.step if rule.title else "")
    if rule.qualifier:
        if content or not (only := _ONE_ATTRIBUTE(attributes)) or only[1] != rule.qualifier:
            raise _NotPlainError
        return _leaf(rule, (text or "").strip(" \n\t"), match.start(1), end, f"{name} {only[2]}", None)
    if attributes:
        parts = attributes.split('"')
        if len(parts) % 2 == 0 or parts.pop().strip(" \n\t/"):
            raise _NotPlainError
        at, each = match.start(3), iter(parts)
        for lead in each:
            value = next(each)
            title, own_name, field, values = tag.leads.get(lead) or _lead(tag, lead)
            at += len(lead)
            start = at - len(own_name)
            at += len(value) + 2
            if known := values.get(value):
                nodes.append(type(known)(known.kind, value, start, at, own_name, known.meaning, title))
            elif not _needs_care(value) and (node := field.node(value, start, at, own_name)):
                node.title = title
                nodes.append(node)
                if isinstance(node, Value) and len(values) < _REMEMBERED:
                    values[value] = node
            else:
                raise _NotPlainError
            keys[title] = value
        if len(nodes) > 1:
            nodes.sort(key=_NAME)
    for title in rule.key:
        key = key or keys.get(title) or (_text_of(title, content) if title in tag.named else None)
    nodes += _content(text, match.start(4), rule.text or PROSE) if text else content
    kind = kind_of_element(rule, name, all(map(_IS_OPTIONAL, nodes))) if rule.implied else tag.kind
    title = "" if not rule.title else f"{tag.step} {key}" if key else tag.step
    return Group(kind, nodes, match.start(1), end, name, key=key, title=title)


def _leaf(rule: Rule, text: str, start: int, end: int, name: str, title: str | None) -> Node:
    if "&" in text or (node := (rule.text or PROSE).node(text, start, end, name)) is None:
        raise _NotPlainError
    node.title = title
    return node


def _local(name: str) -> str:
    """The element's name, out of that of its node."""
    return name.rpartition("}")[2] if name[0] == "{" else name.partition(" ")[0]


def _text_of(name: str, content: list[Node]) -> str | None:
    for node in content:
        if node.name == name:
            if isinstance(node, Group):
                raise _NotPlainError
            return node.shown
    return None


def _lead(tag: _Tag, lead: str) -> tuple[str, str, Field, dict[str, Value]]:
    if not (match := _LEAD(lead)):
        raise _NotPlainError
    return tag.leads.setdefault(lead, (match[1], f"@{match[1]}", tag.rule.attributes.get(match[1], tag.rule.other), {}))


def _content(text: str, start: int, field: Field) -> list[Node]:
    ink = text.strip(" \t\n")
    if "&" in text or (not field.prose and (not ink or "\n" in text)):
        raise _NotPlainError
    if not ink:
        return []
    start += text.index(ink[0])
    if (node := field.node(text, start, start + len(ink), None)) is None:
        raise _NotPlainError
    node.title = ""
    return [node]


def name_steps(steps: list[tuple[str, str, Rule, int]], nodes: list[Node]) -> None:
    """Give each element its step in a path: `visual`, `visual 2` or `link base`.

    steps: for each, its local name, how a path calls it, its rule, and the index of its node.
    """
    names = [step[0] for step in steps]
    totals = Counter(names) if len(set(names)) < len(names) else None
    seen: dict[str, int] = {}
    for name, step, rule, index in steps:
        node = nodes[index]
        if rule.qualifier and not isinstance(node, Group):
            node.title = None
        elif totals and totals[name] > 1:
            seen[name] = seen.get(name, 0) + 1
            if node.kind.optional:  # beside a namesake it may be the one that counts
                node = nodes[index] = node.changed(kind=kind_of_element(rule, name))
            node.title = f"{step} {node.key or seen[name]}"
        else:
            node.title = "" if not rule.title else f"{step} {node.key}" if node.key else step
