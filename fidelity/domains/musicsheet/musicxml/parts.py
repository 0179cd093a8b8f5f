"""The measures of one part."""

from __future__ import annotations

from collections.abc import Iterable

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.model import (
    INSTANT,
    SPACE,
    Bar,
    BarLine,
    Direction,
    Event,
    Part,
    duration_of,
)
from fidelity.domains.musicsheet.musicxml import marks
from fidelity.domains.musicsheet.musicxml.generic import attributes, integer, kept, number, others, text_of
from fidelity.domains.musicsheet.musicxml.notes import BAD_VALUE, NoteReader
from fidelity.domains.musicsheet.musicxml.signs import read_sign
from fidelity.syntax.xml import Element
from fidelity.tree import Inherited, Node, Source, Value

_STYLES = {"regular": "", "light-light": "double", "light-heavy": "final", "none": "invisible"}


class PartReader:
    def __init__(self, source: Source, part: Part) -> None:
        self._source = source
        self._part = part
        self._notes = NoteReader(source)
        self._bar = Bar()
        self._time = self._reach = 0.0
        #: How far each voice has got in the bar.
        self._ends: dict[str, float] = {}
        self._last: Event | None = None
        self._last_voice = "1"

    def read(self, measures: Iterable[tuple[str, Element]]) -> None:
        for label, measure in measures:
            self._measure(label, measure)
        self._notes.check()

    def _measure(self, label: str, measure: Element) -> None:
        bar = self._bar = Bar(label or None, closing=BarLine(measure.inner_end, measure.end))
        self._time = self._reach = 0.0
        self._ends, self._last = {}, None
        self._direct(attributes(measure, kinds.ENGRAVING, ("number", "implicit")))
        for child in measure.children:
            name = child.name
            if name == "note":
                self._note(child)
            elif name in ("backup", "forward"):
                self._move(child)
            elif name == "attributes":
                self._attributes(child)
            elif name == "barline":
                self._bar_line(child)
            elif name == "direction":
                self._direct(marks.direction(child), child)
            elif name == "harmony":
                self._direct(marks.harmony(child), child)
            elif name == "sound":
                self._direct(marks.sound(child))
            elif name != "print" and child.is_element:
                self._direct([kept(child)])
        if self._reach > max(self._ends.values(), default=0.0) + INSTANT:
            voice = max(self._ends, key=self._ends.__getitem__, default=self._last_voice)
            self._fill(voice, self._reach, measure.inner_end, measure.end)
        self._part.bars.append(bar)

    def _direct(self, nodes: Iterable[Node], holder: Element | None = None) -> None:
        time, staff = self._time, 1
        if holder:
            staff = integer(holder.findtext("staff")) or 1
            if offset := holder.find("offset"):
                time += self._steps(offset)
        self._bar.directions += [Direction(node, time, staff) for node in nodes]

    def _steps(self, element: Element) -> float:
        steps = self._notes.steps(text_of(element))
        if steps is None:
            self._bad(element)
        return steps or 0.0

    def _bad(self, element: Element) -> None:
        node = kept(element)
        self._direct([node])
        self._source.problem(BAD_VALUE, f"<{element.name}> does not hold what it must", node)

    def _move(self, element: Element) -> None:
        self._direct(others(element, ("duration", "voice", "staff")))
        steps = self._steps(element.find("duration") or element)
        self._time += steps if element.name == "forward" else -steps
        if self._time < -INSTANT:
            self._source.problem(BAD_VALUE, "<backup> leads out of the bar", at=(element.start, element.end))
        self._time = max(self._time, 0.0)
        if element.name == "forward":
            self._reach = max(self._reach, self._time)
        self._last = None

    def _attributes(self, element: Element) -> None:
        for child in element.elements:
            if sign := read_sign(child, self._time):
                self._bar.signs.append(sign)
            elif child.name == "divisions":
                if (number(text_of(child)) or 0) > 0:
                    self._notes.divisions, self._notes.divisions_at = text_of(child), (child.start, child.end)
                else:
                    self._bad(child)
            elif child.name in ("staff-details", "measure-style", "part-symbol"):
                self._direct([kept(child, kinds.ENGRAVING)])
            elif child.name != "staves":
                self._direct([kept(child)])

    def _bar_line(self, element: Element) -> None:
        location = element.get("location", "right")
        if location == "middle" and [child.name for child in element.elements] == ["bar-style"]:
            style = element.findtext("bar-style")
            self._direct([Value(kinds.DIRECTION, f"{style} bar line", element.start, element.end)])
            return
        if location not in ("left", "right"):
            self._direct([kept(element, kinds.OTHER, ("location",))])
            return
        bars = self._part.bars
        line = self._bar.closing if location == "right" else bars[-1].closing if bars else self._part.opening
        before = str(line)
        self._direct(attributes(element, kinds.PLAYBACK, ("location",)))
        for child in element.elements:
            name = child.name
            times = integer(child.get("times", "2"))
            if name == "bar-style":
                # The thick line of a repeat goes with its dots.
                if not element.find("repeat"):
                    line.style = _STYLES.get(text_of(child), text_of(child)) or line.style
                elif text_of(child) not in ("regular", "heavy-light", "light-heavy"):
                    self._direct([kept(child, kinds.ENGRAVING)])
            elif name == "repeat" and child.get("direction") == "forward":
                line.opens_repeat = True
            elif name == "repeat" and child.get("direction") == "backward" and times:
                line.plays = times
            elif name == "ending" and child.get("type") == "start":
                line.ending = ",".join(child.get("number").replace(",", " ").split()) or "?"
                printed = text_of(child)
                if printed and printed.replace(".", "").replace(" ", "") != line.ending:
                    self._direct([Value(kinds.ENGRAVING, printed, child.start, child.end, "ending text")])
            elif name == "ending":
                self._direct([kept(child, kinds.ENGRAVING)])
            else:
                self._direct([marks.bar_line_mark(child)])
        if str(line) != before:
            line.start, line.end = line.start if before else element.start, element.end

    def _note(self, element: Element) -> None:
        event, steps, fields = self._notes.read(element)
        joins = self._last if "chord" in fields else None
        voice = self._last_voice if joins else self._voice(fields.get("voice"))
        staff = (integer(text_of(fields["staff"])) or 1) if "staff" in fields else 1
        if self._part.staves.setdefault(voice, staff) != staff:
            event.marks.append(Value(kinds.STAFF, str(staff)))
        if joins:
            if "voice" in fields and text_of(fields["voice"]) != voice:
                event.marks.append(kept(fields["voice"]))
            _join(joins, event)
        else:
            self._fill(voice, self._time, element.start, element.end).append(event)
            self._ends[voice] = self._time = self._time + steps
            self._last, self._last_voice = event, voice

    def _voice(self, written: Element | None) -> str:
        if written is not None and (name := written.text.strip()):
            return name
        if self._last:
            return self._last_voice
        # With no name, a note after a backup is in the first voice that is free.
        free = (str(n) for n in range(1, 17) if self._ends.get(str(n), 0.0) < self._time + INSTANT)
        return next(free, "1")

    def _fill(self, voice: str, time: float, start: int, end: int) -> list[Event]:
        """The voice's events, with a space, forward or back, to bring it to `time`."""
        events = self._bar.voices.setdefault(voice, [])
        gap = time - self._ends.get(voice, 0.0)
        if abs(gap) > INSTANT:
            steps = f"{gap * float(self._notes.divisions):.4f}"
            duration = Inherited(duration_of(gap), self._notes.divisions_at, steps)
            events.append(Event(start, end, [SPACE], duration, gap, []))
        return events


def _join(chord: Event, note: Event) -> None:
    pitch = note.pitches[0]
    if note.duration and (chord.duration is None or note.duration.meaning != chord.duration.meaning):
        pitch = pitch._replace(marks=(*pitch.marks, note.duration))
    chord.pitches.append(pitch)
    chord.end = note.end
    # Some programs repeat a chord's marks on each of its notes.
    shared = {mark.digest for mark in chord.marks[:50] if mark.kind is not kinds.SLUR}
    chord.marks += [mark for mark in note.marks if mark.digest not in shared]
