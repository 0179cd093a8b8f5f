"""The service characters, and the segments that they divide."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from fidelity.domains.edifact.directory import FIGURE, LAYOUTS, TEXT, Layout
from fidelity.syntax.fields import FieldRule, split_fields
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Number, Source, Value, Verbatim, canonical_number

SEGMENT = Kind("segment")
#: Of another family, so that a damaged tag is not reported as a new name for each element.
UNKNOWN = Kind("unknown segment")

_RELEASED = "\0"
# A UNA that ends in `'` and a line break has lost a character: it does not declare the line break a terminator.
_ADVICE = r"NA([^\w\n ])(?!\1)([^\w\n ])([.,])([^\w\n])(?!'\n)([^\w\n])(?!\1|\2)([^\w ])"
_OPENING = compiled(rf"U(?<![\w?+:].)(?:{_ADVICE}|NB(?:\+[A-Z]{{4}}:|\x1d[A-Z]{{4}}\x1f)\d)")
_VERSION_4 = compiled(r"[ \t\n]*+UNB.[A-Z]{4}.4")
_BLANKS = compiled(r"[ \t\n]*+")
_NUMBER = compiled(r"-?(?:[0-9]*+[.,])?[0-9]++").fullmatch
_THOUSANDS = compiled(r"-?[1-9][0-9]{0,2}([.,])[0-9]{3}").fullmatch


class Separators(NamedTuple):
    """The service characters, in the order of a UNA. One that is not in use, or not declared, is empty."""

    component: str = ":"
    element: str = "+"
    decimal: str = ""
    release: str = "?"
    repetition: str = "*"
    terminator: str = "'"


_LEVEL_A = Separators()
_LEVEL_B = Separators("\x1f", "\x1d", "", "", "", "\x1c")


def _segment_pattern(marks: str) -> str:
    component, element, terminator = map(re.escape, marks)
    tag = rf"[A-Z][A-Z0-9]{{2}}(?=[{element}{component}{terminator}])"
    line = rf"[^{terminator}\n]*+"
    more = "" if terminator == "\\\n" else rf"(?:\n[ \t\n]*+(?!{tag}|```|\Z){line})*+"
    other = rf"[^ \t\n](?s:.*?)(?=(?<=[{terminator}\n])[ \t]*+{tag}|\Z)"
    return rf"({tag}){line}{more}{terminator}?|{other}"


_USUAL_MARKS = ":+'"
_USUAL_SEGMENT = compiled(_segment_pattern(_USUAL_MARKS))


def stretches(source: Source) -> Iterator[Stretch]:
    """The parts of a file that may each have their own separators and syntax version: its interchanges."""
    start, separators = 0, _LEVEL_A
    for opening in _OPENING.finditer(source.text):
        is_declared = start > 0 and _BLANKS.fullmatch(source.text, start, opening.start())
        if opening[1]:
            if is_declared:
                source.problem("syntax", "the UNA follows another", at=opening.span())
            following, resume = Separators(*(each.strip(" ") for each in opening.groups())), opening.end()
        elif is_declared:
            continue
        else:
            default = _LEVEL_A if opening[0][3] == "+" else _LEVEL_B
            following, resume = separators if default[:2] == separators[:2] else default, opening.start()
        if start < opening.start():
            yield Stretch(source, start, opening.start(), separators)
        start, separators = resume, following
    yield Stretch(source, start, len(source.text), separators)


class Stretch:
    """Text with one set of separators."""

    def __init__(self, source: Source, start: int, end: int, separators: Separators) -> None:
        if not _VERSION_4.match(source.text, start, end):
            separators = separators._replace(repetition="")
        self.source = source
        self.separators = separators
        #: What the reading of a segment depends on, beside its text.
        self.context = repr(separators)
        self._start = start
        # Released characters are blotted out, so that every separator that is left is one.
        self._masked = source.text[start:end]
        if separators.release:
            self._escape = re.compile(re.escape(separators.release) + "(.)", re.DOTALL)
            self._masked = self._escape.sub(_RELEASED * 2, self._masked)

    def segments(self) -> list[tuple[str, int, int]]:
        """The tag and the offsets of each segment. Text that is no segment has an empty tag.

        A line that starts with a tag starts a segment, so a lost terminator costs nothing more.
        """
        component, element, _, _, _, terminator = self.separators
        marks = component + element + terminator
        pattern = _USUAL_SEGMENT if marks == _USUAL_MARKS else re.compile(_segment_pattern(marks))
        base = self._start
        return [(each[1] or "", base + each.start(), base + each.end()) for each in pattern.finditer(self._masked)]

    def segment(self, tag: str, start: int, end: int) -> Node:
        if not tag:
            return self.source.raw(start, end, "this is no segment")
        return self.source.record(start, end, self._read, self.context)

    def _read(self, start: int, end: int) -> Node:
        tag = self.source.text[start : start + 3]
        layout = LAYOUTS.get(tag) or Layout(tag, [])
        values = self.values(start, end, _rules_of(tag, self.separators.decimal) if layout.elements else ())
        title, key = layout.title, tag
        if layout.titles is not None and values and values[0].start == start + 4:
            qualifier = values[0].meaning
            title, key = layout.titles.get(qualifier) or f"{title} {qualifier}", f"{tag} {qualifier}"
        segment = Group(SEGMENT if layout.elements else UNKNOWN, values, start, end, tag, key=key, title=title)
        self.check_end(start, end, segment)
        return segment

    def check_end(self, start: int, end: int, node: Node | None = None) -> None:
        if self._masked[end - 1 - self._start] != self.separators.terminator:
            self.source.problem("missing-terminator", "the segment has no terminator", node, (start, end))

    def values(self, start: int, end: int, rules: Sequence[Sequence[FieldRule]]) -> list[Node]:
        """The components that are not empty, each named for its position."""
        component, element, _, _, repetition, terminator = self.separators
        start += 3
        masked = self._masked[start - self._start : end - self._start].removesuffix(terminator)
        if _RELEASED not in masked and not (repetition and repetition in masked):
            plain = split_fields(masked, start, element + component, rules)
            if plain is not None:
                return plain
        values: list[Node] = []
        for number, composite in enumerate(masked.split(element)):
            known = rules[number] if number < len(rules) else ()
            for turn, occurrence in enumerate(composite.split(repetition)) if repetition else ((0, composite),):
                for place, written in enumerate(occurrence.split(component)):
                    end = start + len(written)
                    if written:
                        rule = known[place] if place < len(known) else _unknown_rule(number, place)
                        if turn:
                            rule = replace(rule, name=f"{rule.name} ({turn + 1})")
                        if _RELEASED in written and self.separators.release:
                            written = self._escape.sub(r"\1", self.source.text[start:end])
                        if value := rule.node(written, start, end):
                            values.append(value)
                    start = end + 1
        return values


@cache
def _rules_of(tag: str, decimal: str) -> list[list[FieldRule]]:
    """For a tag of the directory. What comes before the first element is the tag's own nesting level, if it has one."""
    forms: dict[Kind, type[Value | Verbatim]] = {FIGURE: Number, TEXT: Verbatim}
    readers = {FIGURE: partial(_number, decimal)}
    return [
        [FieldRule(kind, name, forms.get(kind, Value), readers.get(kind)) for kind, name in element]
        for element in ([], *LAYOUTS[tag].elements)
    ]


def _unknown_rule(number: int, place: int) -> FieldRule:
    return FieldRule(TEXT, f"element {number}.{place + 1}", Verbatim)


def _number(decimal: str, written: str) -> str | None:
    if written.isdigit():
        return canonical_number(written)
    if not _NUMBER(written):
        return None
    # Where the point is declared, `1,000` may have been meant as a thousand.
    if decimal and (doubtful := _THOUSANDS(written)) and doubtful[1] != decimal:
        return None
    return canonical_number(written.replace(",", "."))
