"""Records whose fields are known beforehand, and are found by a match's groups, by separators or by their heads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fidelity.syntax.patterns import Match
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
#: The rule and the length of the value for each head.
Heads = dict[str, tuple[FieldRule, int]]


@twinned
def matched_fields(match: Match, rules: Sequence[FieldRule], unread: list[Node] | None = None) -> list[Node]:
    """The nodes of the match's first groups, as far as they took part in it."""
    nodes = []
    text, spans = match.string, match.regs
    for group, rule in enumerate(rules[: len(spans) - 1], 1):
        start, end = spans[group]
        if start >= 0 and (node := rule.node(text[start:end], start, end, unread)):
            nodes.append(node)
    return nodes


@twinned
def split_fields(written: str, start: int, separators: str, layout: Layout) -> list[Node] | None:
    """The nodes of the parts that are not empty, or None if there are more than the layout has.

    The text stands at `start`. It has a separator for each level of the layout, the outermost first.
    """
    nodes: list[Node] = []
    return nodes if _add_parts(nodes, written, start, separators, layout) else None


def _add_parts(nodes: list[Node], written: str, start: int, separators: str, layout: Layout) -> bool:
    parts = written.split(separators[0])
    if len(parts) > len(layout):
        return False
    for index, part in enumerate(parts):
        if part:
            rule, end = layout[index], start + len(part)
            if isinstance(rule, FieldRule):
                if node := rule.node(part, start, end):
                    nodes.append(node)
            elif not _add_parts(nodes, part, start, separators[1:], rule):
                return False
            start = end
        start += 1
    return True


@twinned
def headed_fields(
    text: str, start: int, end: int, heads: Heads, mark: str, nodes: list[Node], known: dict[str, Node]
) -> int:
    """Add fields that each have a head, a value and any white space, and say where the first other text starts.

    Each field opens with the same character, and has `mark` between its head and its value. A node's offsets
    take in its head. `known` may keep fields by their text, since Python copies one faster than it reads one.
    """
    opener = text[start : start + 1]
    while start < end:
        stop = text.find(opener, start + 1, end)
        if stop < 0:
            stop = end
        written = text[start:stop]
        if same := known.get(written):
            nodes.append(same.moved(start - same.start))
            start = stop
            continue
        head, found, value = written.partition(mark)
        if not found or head not in heads:
            break
        rule, length = heads[head]
        value = value.rstrip()
        if len(value) != length:
            break
        if node := rule.node(value, start, start + len(head + found) + length):
            nodes.append(node)
            known[written] = node
        start = stop
    return start
