"""Supplying the tags that a damaged document lacks, so that the damage stays where it is."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from operator import ne

from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.elements import COMMENT, Element
from fidelity.syntax.xml.tags import BLANKS, OPEN, EndTag

_INDENT = compiled(r"\n([ \t]*+)(?=[^ \t\n])")


def is_balanced(tags: list[Element]) -> bool:
    names = []
    for tag in tags:
        if tag.end == OPEN:
            names.append(tag.tag)
        elif type(tag) is EndTag and (not names or names.pop() != tag.tag):
            return False
    return not names


def is_supplied(tag: Element) -> bool:
    """Whether it is one that the file lacks, which takes up no text."""
    return tag.start == (tag.inner_start if tag.end == OPEN else tag.end)


def _is_slip(written: str, meant: str) -> bool:
    """Whether one letter of three or more is wrong, which says more than uneven indentation does."""
    return len(written) == len(meant) > 2 and sum(map(ne, written, meant)) == 1


def _abridged_at(tags: list[Element]) -> int:
    """Where a comment or a line of words, such as "rest unchanged", is followed by end tags alone."""
    for index in reversed(range(1, len(tags))):
        if type(tags[index]) is not EndTag:
            break
        before = tags[index - 1]
        text = before.text if before.end == OPEN else before.tail
        if before.name == COMMENT or (text.strip(BLANKS) and "\n" in text):
            return tags[index].start
    return tags[-1].start + 1


class Mender:
    """Finds the tags that have no partner, and then where each partner most likely stood."""

    def __init__(
        self,
        text: str,
        tags: list[Element],
        note: Callable[[str, int, int], None],
        unparsed: Callable[[int, int, str], Element],
    ) -> None:
        self._tags = tags
        self._note = note
        self._unparsed = unparsed
        self._indents = {match.end() - 1: len(match[1]) for match in _INDENT.finditer("\n" + text)}
        self._indented = any(self._indents.get(tag.start) for tag in tags)
        self._aligned = dict(self._aligned_tags())
        self._unclosed: set[Element] = set()
        self._unopened: set[Element] = set()
        self._cut_off: set[Element] = set()
        #: Those that are unclosed because the rest of the file was left out.
        self._abridged: set[Element] = set()
        self._first_child: dict[Element, str] = {}
        #: The names seen in sound elements of each name.
        self._holds: dict[str, set[str]] = defaultdict(set)

    def mended(self, end: int) -> list[Element]:
        self._find_lone_tags()
        tags = list(self._with_end_tags(end))
        return self._with_start_tags(tags) if self._unopened else tags

    def _aligned_tags(self) -> Iterator[tuple[Element, Element]]:
        """Start tags with the end tag that stands right below them, all between being indented further."""
        stack: list[tuple[int, Element]] = []
        for tag in self._tags[1:]:
            if (indent := self._indents.get(tag.start)) is not None and tag.is_element:
                while stack and stack[-1][0] >= indent:
                    own, start = stack.pop()
                    if own == indent and type(tag) is EndTag and tag.tag == start.tag:
                        yield start, tag
                if tag.end == OPEN:
                    stack.append((indent, tag))

    def _find_lone_tags(self) -> None:
        # How many more start tags than end tags each name has, of which no account is given yet.
        surplus = Counter([tag.tag for tag in self._tags if tag.end == OPEN])
        surplus.subtract(Counter([tag.tag for tag in self._tags if type(tag) is EndTag]))
        stack: list[tuple[Element, set[str]]] = []
        opened: dict[str, list[Element]] = defaultdict(list)
        abridged_at = _abridged_at(self._tags)
        for tag in self._tags:
            if type(tag) is not EndTag:
                if stack:
                    stack[-1][1].add(tag.tag)
                    if tag.is_element:
                        self._first_child.setdefault(stack[-1][0], tag.tag)
                if tag.end == OPEN:
                    stack.append((tag, set()))
                    opened[tag.tag].append(tag)
                continue
            partner = stack[-1][0] if stack else None
            if partner is None or partner.tag != tag.tag or surplus[tag.tag]:
                partner = self._partner(tag, partner, opened[tag.tag], surplus)
            surplus[tag.tag] += 1
            if partner is None:
                self._unopened.add(tag)
                continue
            while True:
                start, names = stack.pop()
                opened[start.tag].pop()
                surplus[start.tag] -= 1
                if start is partner:
                    self._holds[start.tag] |= names
                    break
                self._unclosed.add(start)
                if tag.start >= abridged_at:
                    self._abridged.add(start)
        self._cut_off = {start for start, _ in stack}

    def _partner(
        self, end: Element, top: Element | None, namesakes: list[Element], surplus: Counter[str]
    ) -> Element | None:
        """The start tag that an end tag closes."""
        if top is None:
            return None
        indent, top_indent = self._indents.get(end.start), self._indents.get(top.start)
        spare = surplus[end.tag]
        deeper = indent is not None and top_indent is not None and indent > top_indent
        if top.tag != end.tag and (spare < 0 or not namesakes):
            closes = _is_slip(end.tag, top.tag) or not (deeper or self._ends_a_line(end, top))
            return top if surplus[top.tag] > 0 and closes else None
        # In `<div>` within `<div>`, only the indentation says which of them is being closed.
        if top.tag == end.tag and spare < 0 and deeper and top in self._aligned:
            return None
        if spare > 0 and self._indented:
            for start in reversed(namesakes[-min(spare, 20) - 1 :]):
                if self._aligned.get(start) is end:
                    return start
        return namesakes[-1]

    def _ends_a_line(self, end: Element, top: Element) -> bool:
        """Whether the end tag closes text on a line of its own, and so is not that of `top`."""
        return end.start not in self._indents and not top.text.strip(BLANKS) and "\n" in top.text

    def _with_end_tags(self, end: int) -> Iterator[Element]:
        stack: list[Element] = []
        last = self._tags[0]
        lacking = self._unclosed | self._cut_off
        for tag in self._tags:
            closes = type(tag) is EndTag and tag not in self._unopened
            while stack and stack[-1] in lacking:
                if not (stack[-1] in self._unclosed if closes else self._ends_before(stack, tag, last)):
                    break
                start = stack.pop()
                self._note(f"<{start.tag}> has no end tag", start.start, start.inner_start)
                yield (last := self._closing(start, last, tag.start))
            if tag.end == OPEN:
                stack.append(tag)
            elif closes and (start := stack.pop()).tag != tag.tag:
                yield self._unparsed(tag.start, tag.end, f"<{start.tag}> is closed by </{tag.tag}>")
                tag.start = tag.end
            yield (last := tag)
        if stack:
            self._note(f"the file ends inside <{stack[-1].tag}>", stack[-1].start, stack[-1].inner_start)
        for start in reversed(stack):
            yield EndTag(start.tag, end, end, end, end)

    def _ends_before(self, stack: list[Element], tag: Element, last: Element) -> bool:
        """Whether `tag` is rather a sibling than a child of the innermost element, which has no end tag."""
        start = stack[-1]
        if type(tag) is EndTag:
            return False
        own, indent = self._indents.get(start.start), self._indents.get(tag.start)
        known = self._holds.get(start.tag, ())
        if start in self._abridged:
            is_indented = own is not None and len(start.text.rpartition("\n")[2]) > own
            return is_indented and indent == own and tag.is_element
        if start in self._cut_off:
            side_by_side = (own and own == indent) or start.text.strip(BLANKS)
            return len(stack) > 1 and tag.tag == start.tag and tag.tag not in known and bool(side_by_side)
        if own is None and len(stack) > 1 and stack[-2] in self._unclosed:
            # A line that lost both its end tags.
            own = self._indents.get(stack[-2].start)
        if self._indented and own is not None and indent is not None:
            return indent <= own and tag.is_element
        if tag.tag in known or not tag.is_element:
            return False
        if tag.tag == start.tag or (len(stack) > 1 and tag.tag in self._holds.get(stack[-2].tag, ())):
            return True
        # `<buyer>`, which holds a `<name>`, is a fellow of the `<seller>` that does.
        if not known and last is not start and self._first_child.get(start) in self._holds.get(tag.tag, ()):
            return True
        # `<price>12<unit>` is data, where `<p>Take <b>` is prose.
        if last is start and not known and start.text.strip(BLANKS):
            return not start.text.endswith(" ")
        return bool(known) and not start.text.strip(BLANKS)

    def _closing(self, start: Element, last: Element, before: int) -> Element:
        """An end tag after `last`. The line break before the next tag falls outside it."""
        text = last.text if last.end == OPEN else last.tail
        kept = text.rstrip(BLANKS)
        kept = text[: cut if (cut := text.find("\n", len(kept))) >= 0 else len(text)]
        at = max(before - len(text) + len(kept), last.inner_start if last.end == OPEN else last.end)
        closing = EndTag(start.tag, at, at, at, at)
        closing.tail = text[len(kept) :]
        if last.end == OPEN:
            last.text = kept
        else:
            last.tail = kept
        return closing

    def _with_start_tags(self, tags: list[Element]) -> list[Element]:
        supplied: dict[Element, list[Element]] = defaultdict(list)
        # For each open element, the tag that precedes each of its children so far, and that child.
        levels: list[list[tuple[Element, Element]]] = [[]]
        last = tags[0]
        for tag in tags[1:]:
            if tag in self._unopened:
                last = self._first_inside(tag, last, levels[-1])
                start = self._opening(tag, last)
                supplied[last].append(start)
                levels[-1].append((last, start))
                self._note(f"</{tag.tag}> has no start tag", tag.start, tag.end)
            elif type(tag) is EndTag:
                levels.pop()
            else:
                levels[-1].append((last, tag))
                if tag.end == OPEN:
                    levels.append([])
            last = tag
        return [each for tag in tags for each in (tag, *reversed(supplied.get(tag, ())))]

    def _first_inside(self, end: Element, last: Element, siblings: list[tuple[Element, Element]]) -> Element:
        """Take the siblings that belong in the element which `end` closes; give the tag before them."""
        indent = self._indents.get(end.start) if self._indented else None
        known = self._holds.get(end.tag, ())
        while siblings:
            sibling = siblings[-1][1]
            own = self._indents.get(sibling.start)
            if indent is not None:
                inside = own is None or own > indent
            else:
                inside = sibling.tag in known or not (known or (last.text if last.end == OPEN else last.tail).strip())
            if not inside or (indent is None and sibling.tag == end.tag):
                break
            last = siblings.pop()[0]
        return last

    def _opening(self, end: Element, last: Element) -> Element:
        """A start tag after `last`, taking its text from the first line break on."""
        text = last.text if last.end == OPEN else last.tail
        inner = text.lstrip(BLANKS) or text[text.rfind("\n") :] * ("\n" in text)
        kept = text[: len(text) - len(inner)]
        at = min((last.inner_start if last.end == OPEN else last.end) + len(kept), end.start)
        if last.end == OPEN:
            last.text = kept
        else:
            last.tail = kept
        return Element(end.tag, at, at, at, OPEN, inner)
