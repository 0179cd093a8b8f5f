"""A folded record read straight from its text, with no `Element` for any of its parts.

It gives what `typed.TypedBuilder` would by the table alone, and gives up on all that takes more care:
references, other namespaces, mixed content, white space that may count, a value that is not allowed.
"""

from __future__ import annotations

import re
from collections import Counter
from operator import attrgetter

from fidelity.syntax.xml.builder import REMARK
from fidelity.syntax.xml.sound import SIMPLE_ATTRIBUTES, Folded
from fidelity.syntax.xml.vocabulary import PROSE, Rule, Vocabulary, kind_of_element
from fidelity.syntax.xml.whitespace import PARAGRAPHS
from fidelity.tree import Group, Node, Source, Text, Value

# A start tag, with the element's text and end tag if it holds no more; an end tag; a comment; anything else.
_MARKUP = re.compile(
    rf"\s*+(?:(<([\w.:-]++)({SIMPLE_ATTRIBUTES})\s*+(?:/>|>([^<&]*+)</[^>]*+>|(>)))|</[^>]*+>|(<!--.*?-->)|(.))",
    re.ASCII | re.DOTALL,
)
_NAME = attrgetter("name")
_REMEMBERED = 2000


class _NotPlainError(Exception):
    pass


class RecordReader:
    def __init__(self, source: Source, text: str, vocabulary: Vocabulary) -> None:
        self._source = source
        self._text = text
        self._vocabulary = vocabulary
        self._rules: dict[tuple[Rule, str, str], tuple[Rule, str]] = {}
        self._values: dict[tuple[Rule, str, str], Value] = {}
        self._leaves: dict[tuple[Rule, str], Node] = {}

    def read(self, record: Folded, rule: Rule) -> Node | None:
        try:
            return self._read(record, rule)
        except _NotPlainError:
            return None

    def _read(self, record: Folded, rule: Rule) -> Node:
        if rule.flowing or record.name in PARAGRAPHS:
            raise _NotPlainError
        rules, leaves = self._rules, self._leaves
        stack: list[tuple[re.Match[str], Rule, str, str, list[Node], list[Rule | None]]] = []
        outer, outer_name = "", record.name
        nodes: list[Node] = []
        used: list[Rule | None] = []
        for match in _MARKUP.finditer(self._text, record.start, record.end):
            written, tag, _, _, opens, comment, other = match.groups()
            if tag:
                own, name = (
                    (rules.get((rule, outer, tag)) or self._rule(rule, outer, tag)) if stack else (rule, outer_name)
                )
                if opens:
                    if (field := own.text) and not field.spell and not field.prose:
                        raise _NotPlainError
                    stack.append((match, rule, outer, outer_name, nodes, used))
                    self._source.check_depth(record.depth + len(stack))
                    rule, outer, outer_name, nodes, used = own, tag, name, [], []
                    continue
                if known := leaves.get((own, written)):
                    node = known.moved(match.start(1) - known.start)
                else:
                    node = self._group(match, own, name, [], match.end())
                    if stack and len(leaves) < _REMEMBERED:
                        leaves[own, written] = node.moved(0)  # its title may yet change
            elif comment:
                nodes.append(Text(REMARK, comment[4:-3], *match.span(6)))
                used.append(None)
                continue
            elif other:
                raise _NotPlainError
            else:
                if len(nodes) > 1:
                    if len(set(map(_NAME, nodes))) < len(nodes):
                        names = [node.name or "" for node in nodes]
                        name_steps([(names[at], names[at], own, at) for at, own in enumerate(used) if own], nodes)
                    if rule.order == "by name":
                        nodes.sort(key=lambda node: node.name or "")
                own, name, content = rule, outer_name, nodes
                start_tag, rule, outer, outer_name, nodes, used = stack.pop()
                node = self._group(start_tag, own, name, content, match.end())
            nodes.append(node)
            used.append(own)
        return nodes[0]

    def _rule(self, rule: Rule, outer: str, tag: str) -> tuple[Rule, str]:
        """The rule and the local name of an element in another."""
        prefix, _, name = tag.rpartition(":")
        outer_prefix, _, outer_name = outer.rpartition(":")
        own = rule if rule.generic else rule.within or self._vocabulary.rule(outer_name, name)
        if prefix != outer_prefix or own.flowing or name in PARAGRAPHS or name in rule.key:
            raise _NotPlainError
        return self._rules.setdefault((rule, outer, tag), (own, name))

    def _group(self, match: re.Match[str], rule: Rule, name: str, content: list[Node], end: int) -> Node:
        nodes: list[Node] = []
        key = None
        attributes, text = match.group(3, 4)
        if attributes:
            parts = attributes.split('"')
            at = match.start(3)
            values = {}
            for index in range(1, len(parts), 2):
                lead, value = parts[index - 1], parts[index]
                title = lead[:-1].lstrip()
                start = at + len(lead) - len(title) - 1
                at += len(lead) + len(value) + 2
                if known := self._values.get((rule, title, value)):
                    nodes.append(type(known)(known.kind, value, start, at, known.name, known.meaning, title))
                elif node := rule.attributes.get(title, rule.other).node(value, start, at, "@" + title):
                    node.title = title
                    nodes.append(node)
                    if isinstance(node, Value) and len(self._values) < _REMEMBERED:
                        self._values[rule, title, value] = node
                else:
                    raise _NotPlainError
                values[title] = value
            if len(nodes) > 1:
                nodes.sort(key=_NAME)
            for each in rule.key:
                key = key or values.get(each) or None
        if text:
            content = self._content(text, match.start(4), rule)
        nodes += content
        kind = kind_of_element(rule, "")
        if rule.implied:
            kind = kind_of_element(rule, name, all(node.kind.optional for node in nodes))
        title = "" if not rule.title else f"{name} {key}" if key else name
        return Group(kind, nodes, match.start(1), end, name, key=key, title=title)

    def _content(self, text: str, start: int, rule: Rule) -> list[Node]:
        field = rule.text or PROSE
        ink = text.strip(" \t\n")
        if not field.prose and (not ink or "\n" in text):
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
        if totals and totals[name] > 1:
            seen[name] = seen.get(name, 0) + 1
            if node.kind.optional:  # beside a namesake it may be the one that counts
                node = nodes[index] = node.changed(kind=kind_of_element(rule, name))
            node.title = f"{step} {node.key or seen[name]}"
        else:
            node.title = "" if not rule.title else f"{step} {node.key}" if node.key else step
