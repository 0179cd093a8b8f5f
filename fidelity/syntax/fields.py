"""Records whose fields are known beforehand, and are found by a match's groups, by separators or by their heads."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fidelity.tree import Kind, Node, Number, Value, Verbatim, canonical_number
from fidelity.tree.twins import twinned


@twinned
@dataclass(slots=True)
class FieldRule:
    """What to make of one field's text.

    read: its meaning, from the text as written. None, for text that is not of its form, gives a plain `Value`.
    show: tidies the text, which is then the meaning too if there is no `read`.
    """

    kind: Kind
    name: str | None = None
    form: type[Value | Verbatim] = Value
    read: Callable[[str], str | None] | None = None
    show: Callable[[str], str] | None = None

    @twinned
    def node(self, written: str, start: int, end: int, unread: list[Node] | None = None) -> Node | None:
        """None if the field means nothing. One that is not of its form is also added to `unread`."""
        shown = self.show(written) if self.show else written
        form = self.form
        meaning: str | None = shown
        if self.read:
            meaning = self.read(written)
        elif form is Number and shown:
            meaning = canonical_number(shown)
        if meaning is None:
            node = Value(self.kind, shown, start, end, self.name)
            if unread is not None:
                unread.append(node)
            return node
        if not meaning:
            return None
        if form is Verbatim:
            return form(self.kind, shown, start, end, self.name)
        return form(self.kind, shown, start, end, self.name, meaning)  # type: ignore[call-arg]


#: A rule for each part of a text, or the rules of that part's own parts.
Layout = Sequence["FieldRule | Layout"]


@twinned
def matched_fields(match: re.Match[str], rules: Sequence[FieldRule], unread: list[Node] | None = None) -> list[Node]:
    """The nodes of the match's first groups, as far as they took part in it."""
    nodes = []
    for group, (rule, written) in enumerate(zip(rules, match.groups(), strict=False), 1):
        if written is not None and (node := rule.node(written, match.start(group), match.end(group), unread)):
            nodes.append(node)
    return nodes


@twinned
def split_fields(written: str, start: int, separators: str, layout: Layout) -> list[Node] | None:
    """The nodes of the parts that are not empty, or None if there are more than the layout has.

    The text stands at `start`. It has a separator for each level of the layout, the outermost first.
    """
    parts = written.split(separators[0])
    if len(parts) > len(layout):
        return None
    nodes: list[Node] = []
    for part, rule in zip(parts, layout, strict=False):
        end = start + len(part)
        if not part:
            pass
        elif isinstance(rule, FieldRule):
            if node := rule.node(part, start, end):
                nodes.append(node)
        elif (inner := split_fields(part, start, separators[1:], rule)) is not None:
            nodes += inner
        else:
            return None
        start = end + 1
    return nodes


@twinned
def headed_fields(
    text: str, start: int, end: int, heads: dict[str, tuple[FieldRule, int]], mark: str, nodes: list[Node]
) -> int:
    """Add fields that each have a head, a value and any white space, and say where the first other text starts.

    `heads` has the rule and the length of the value for each head, which ends with the character `mark`. All heads
    start with one character, which no value holds. A node's offsets take in its head.
    """
    while (left := text.find(mark, start, end) + 1) and (head := heads.get(text[start:left])):
        rule, length = head
        stop = text.find(text[start], left, end)
        if stop < 0:
            stop = end
        value = text[left:stop].rstrip()
        if len(value) != length:
            break
        if node := rule.node(value, start, left + length):
            nodes.append(node)
        start = stop
    return start
