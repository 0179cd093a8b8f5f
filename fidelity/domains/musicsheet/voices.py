"""A voice as one flat run of signs, notes and bar lines.

Bars and beats are only in the titles, so a lost bar line is one change, though every later note is then in another bar.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.model import INSTANT, OVERFULL_BAR, BarLine, Event, Part, Sign
from fidelity.tree import NOWHERE, Extent, Group, Inherited, Kind, Node, Source, Value

_UNWRITTEN = {kinds.KEY: "C major", kinds.METRE: "free", kinds.CLEF: "treble"}
_SIGN_ORDER = (kinds.KEY, kinds.METRE, kinds.CLEF, kinds.TRANSPOSITION)
_TIE = Value(kinds.TIE, "tie")

#: The digest and the offset of each sign that some voice already holds.
Written = set[tuple[int, int]]


class Moment(NamedTuple):
    """A step of a path, worded only if a report needs it."""

    bar: str
    beats: float | None = None
    what: str = ""

    def __str__(self) -> str:
        beat = "" if self.beats is None else f"beat {round(self.beats + 1, 2):g}"
        return " > ".join(filter(None, (f"bar {self.bar}", beat, self.what)))


class VoiceWriter:
    """`staves` are those that have voices. Only a part's first voice is told, and it takes the signs of the others."""

    def __init__(self, source: Source, part: Part, name: str, written: Written, staves: set[int] | None) -> None:
        self._source = source
        self._part = part
        self._name = name
        self._staff = part.staves.get(name, 1)
        self._staves = staves
        self._written = written
        self._nodes: list[Node] = []
        self._in_force: dict[Kind, tuple[str, str]] = {}
        self._bar_length = 0.0
        self._beat = 1.0
        self._overfull: list[tuple[int, str, Node, Extent]] = []

    def write(self, upbeat: float) -> list[Node]:
        """`upbeat` is the length of the first bar, which is bar 0 if that is less than a full one."""
        bars = self._part.bars
        if self._staff != 1:
            self._nodes.append(Value(kinds.STAFF, str(self._staff)))
        waiting: list[Sign] = []
        number = 1
        for index, bar in enumerate(bars):
            events = bar.voices.get(self._name, [])
            length = sum([event.length for event in events])
            signs = sorted(filter(self._applies, bar.signs), key=lambda sign: sign.time)[::-1] if bar.signs else []
            waiting += _take_due(signs, 0.0)
            lead_in = 0.0
            if index == 0 and upbeat:
                full = next((sign.bar_length for sign in reversed(waiting) if sign.node.kind is kinds.METRE), 0.0)
                if full > upbeat + INSTANT:
                    lead_in, number = full - upbeat, 0
            label = bar.number or str(number)
            if waiting or index == 0:
                self._add_signs(waiting, label)
            if index == 0 and str(self._part.opening):
                self._add_bar_line(self._part.opening, Moment(label, None, "opening bar line"))
            limit = self._bar_length
            self._add_events(events, signs, label, lead_in)
            # A sign just before a bar line is the same as one just after it.
            waiting = list(reversed(signs))
            if index < len(bars) - 1 or str(bar.closing):
                self._add_bar_line(bar.closing, Moment(label, None, "bar line"))
            if limit and self._part.bar_lines_written and length > max(limit, self._bar_length) + INSTANT:
                self._overfull.append((index, label, self._nodes[-1], (events[0].start, events[-1].end)))
            number += 1
        if waiting:
            self._add_signs(waiting, str(number))
        self._note_overfull()
        return self._nodes

    def _applies(self, sign: Sign) -> bool:
        if sign.staff is None or sign.staff == self._staff:
            return True
        return self._staves is not None and sign.staff not in self._staves

    def _add_events(self, events: Sequence[Event], signs: list[Sign], bar: str, lead_in: float) -> None:
        time = 0.0
        add = self._nodes.append
        for event in events:
            if signs and event.pitches and signs[-1].time < time + INSTANT:
                self._add_signs(_take_due(signs, time), bar)
            beats = (time + lead_in) / self._beat
            if event.pitches:
                title = Moment(bar, beats, "" if event.duration else "grace note")
                add(Group(kinds.NOTE, _contents(event), event.start, event.end, title=title))
            else:
                for mark in event.marks:
                    add(mark.changed(title=Moment(bar, beats, mark.name or mark.kind.name)))
            time += event.length

    def _add_signs(self, signs: Sequence[Sign], bar: str) -> None:
        """Add signs that stand together. Of each kind the last one holds."""
        opening = not self._in_force
        own = [sign for sign in signs if sign.staff in (None, self._staff)]
        for kind in _SIGN_ORDER:
            title = Moment(bar, None, kind.name)
            same = [sign for sign in own if sign.node.kind is kind]
            if not same:
                if opening and kind in _UNWRITTEN:
                    self._in_force[kind] = _UNWRITTEN[kind], ""
                    self._nodes.append(Inherited(Value(kind, _UNWRITTEN[kind], title=title), (NOWHERE, NOWHERE)))
                continue
            node, _, _, bar_length, beat, symbol = same[-1]
            if kind is kinds.METRE:
                self._bar_length, self._beat = bar_length, beat or 1.0
            for sign in same[:-1]:
                # Each voice of a tune may set aside the header's sign, which then says nothing.
                if sign.node.meaning != node.meaning and kind is not kinds.CLEF:
                    self._add_once(sign.node.changed(kind=kinds.RESTATED, title=title))
            restated = self._in_force.get(kind) == (node.meaning, symbol)
            self._in_force[kind] = node.meaning, symbol
            self._add_once(node.changed(kind=kinds.RESTATED if restated else kind, title=title))
            if symbol:
                title = Moment(bar, None, f"{kind.name} symbol")
                self._add_once(Value(kinds.ENGRAVING, symbol, node.start, node.end, title=title))
        for sign in signs:
            if sign.staff not in (None, self._staff):
                name = f"{sign.node.kind.name} of staff {sign.staff}"
                self._nodes.append(sign.node.changed(kind=kinds.ENGRAVING, name=name, title=Moment(bar, None, name)))

    def _add_bar_line(self, line: BarLine, title: Moment) -> None:
        node = Value(kinds.BAR_LINE, str(line) or "bar line", line.start, line.end, title=title)
        self._nodes.append(node if self._staves is not None else Inherited(node, (line.start, line.end)))

    def _add_once(self, node: Value) -> None:
        """What is written once for several voices is weighed and reported in the first."""
        if node.start == NOWHERE or (node.digest, node.start) not in self._written:
            self._written.add((node.digest, node.start))
            self._nodes.append(node)
        elif node.kind.importance != "remark":
            self._nodes.append(Inherited(node, (node.start, node.end)))

    def _note_overfull(self) -> None:
        """Bars in a row are one problem, since one wrong metre overfills them all."""
        bars = self._overfull
        first = 0
        for last, (index, label, _, _) in enumerate(bars):
            if last + 1 == len(bars) or bars[last + 1][0] != index + 1:
                _, first_label, node, at = bars[first]
                which = f"bar {label} holds" if first == last else f"bars {first_label} to {label} hold"
                where = f"{self._part.title}: " if self._part.title else ""
                self._source.problem(OVERFULL_BAR, f"{where}{which} more than the metre allows", node, at)
                first = last + 1


def _take_due(signs: list[Sign], time: float) -> list[Sign]:
    """Take those that are in force by then from signs that are listed latest first."""
    due = []
    while signs and signs[-1].time < time + INSTANT:
        due.append(signs.pop())
    return due


def _numbered(marks: list[Node]) -> list[Node]:
    """Marks are in no order, but the second of two chord symbols is the alternative."""
    numbered, symbols = [], 0
    for mark in marks:
        is_symbol = mark.kind is kinds.CHORD_SYMBOL and mark.name is None
        symbols += is_symbol
        numbered.append(mark.changed(name=f"chord symbol #{symbols}") if is_symbol and symbols > 1 else mark)
    return numbered


def _contents(event: Event) -> tuple[Node, ...]:
    own = _numbered(event.marks) if len(event.marks) > 1 else event.marks
    rest = (event.duration, *own) if event.duration else own
    if len(event.pitches) == 1:
        _, node, tied, marks = event.pitches[0]
        return (node, *rest, *marks, _TIE) if tied else (node, *rest, *marks)
    pitches = sorted(event.pitches, key=lambda pitch: (pitch.height, pitch.node.meaning))
    contents = [*(pitch.node for pitch in pitches), *rest]
    all_tied = all(pitch.tied for pitch in pitches)
    letters: Counter[str] = Counter()
    for pitch in pitches:
        # Known by its letter, a pitch keeps its marks when its octave or accidental changes.
        letter = pitch.node.meaning[:1]
        letters[letter] += 1
        owner = letter if letters[letter] == 1 else f"{letter} #{letters[letter]}"
        for mark in (*pitch.marks, _TIE) if pitch.tied and not all_tied else pitch.marks:
            contents.append(mark.changed(name=f"{mark.name or mark.kind.name} of {owner}"))
    return (*contents, _TIE) if all_tied else tuple(contents)
