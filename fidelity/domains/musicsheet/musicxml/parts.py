"""The measures of one part."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.model import INSTANT, REST, SPACE, Bar, BarLine, Direction, Event, Part, Pitch
from fidelity.domains.musicsheet.musicxml import marks
from fidelity.domains.musicsheet.musicxml.generic import attributes, integer, kept, number, others, text_of
from fidelity.domains.musicsheet.musicxml.signs import read_sign
from fidelity.syntax.xml import Element
from fidelity.tree import NOWHERE, Inherited, Node, Source, Value

BAD_VALUE = "bad-value"
OPEN_TIE = "open-tie"
WRONG_ACCIDENTAL = "wrong-accidental"
WRONG_NOTE_TYPE = "wrong-note-type"

_STYLES = {"regular": "", "light-light": "double", "light-heavy": "final", "none": "invisible"}
_ALTERS = {"natural": 0, "sharp": 1, "flat": -1, "double-sharp": 2, "sharp-sharp": 2, "flat-flat": -2}
_NOTE_FIELDS = frozenset(
    ("pitch", "rest", "unpitched", "duration", "voice", "staff", "type", "chord", "grace", "accidental")
) | {"time-modification"}
_NOTE_LAYOUT = frozenset(("stem", "beam"))
_PITCH_FIELDS = ("step", "alter", "octave")
_MOST_DOTS = 9


class _Length(NamedTuple):
    """`steps` is what the duration counts; `quarters` is that without the rounding of a tuplet."""

    name: str
    quarters: float
    steps: float
    belied_by: str | None


class PartReader:
    def __init__(self, source: Source, part: Part) -> None:
        self._source = source
        self._part = part
        self._divisions = "1"
        self._divisions_at = NOWHERE, NOWHERE
        self._bar = Bar()
        self._time = self._reach = 0.0
        #: How far each voice has got in the bar.
        self._ends: dict[str, float] = {}
        self._last: Event | None = None
        self._last_voice = "1"
        self._open_ties: dict[float, list[tuple[int, int]]] = {}
        self._notes = 0
        self._belied: list[Node] = []

    def read(self, measures: Iterable[tuple[str, Element]]) -> None:
        for label, measure in measures:
            self._measure(label, measure)
        for at in sorted(at for waiting in self._open_ties.values() for at in waiting):
            self._source.problem(OPEN_TIE, "the tie ends on no note", at=at)
        if len(self._belied) > max(self._notes / 2, 1):
            message = "the divisions do not fit the types of the notes"
            self._source.problem(WRONG_NOTE_TYPE, message, at=self._divisions_at)
        else:
            for node in self._belied:
                self._source.problem(WRONG_NOTE_TYPE, f"the duration is not that of the type, {node.shown}", node)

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
        length = _length(text_of(element)[:40], self._divisions, "", 0, "", "")
        if length is None:
            self._bad(element)
        return length.steps if length else 0.0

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
                    self._divisions, self._divisions_at = text_of(child), (child.start, child.end)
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
        fields: dict[str, Element] = {}
        found: list[Node] = []
        ties: list[str] = []
        dots = verses = 0
        for child in element.children:
            name = child.name
            if name in _NOTE_FIELDS and name not in fields:
                fields[name] = child
            elif name in _NOTE_LAYOUT:
                continue
            elif name == "dot":
                dots += 1
            elif name == "notations":
                found += marks.notations(child)
                ties += [each.get("type") for each in child.children if each.name == "tied"]
            elif name == "lyric":
                verses += 1
                found += marks.syllable(child, verses)
            elif name == "tie" and child.get("type") in ("start", "stop"):
                ties.append(child.get("type"))
            elif name == "notehead":
                found += marks.unless_plain(child, kinds.OTHER, "normal")
            elif child.is_element:
                found.append(kept(child, kinds.PLAYBACK if name in ("instrument", "play") else kinds.OTHER))
        hidden = element.get("print-object") == "no"
        if element.attributes:
            found += attributes(element, kinds.PLAYBACK, ("print-object",))
        pitch = self._pitch(element, fields, found)
        if hidden and pitch is REST:
            pitch = SPACE
        elif hidden:
            found.append(Value(kinds.OTHER, "hidden"))
        if ties:
            pitch = self._tie(pitch, ties, element, found)
        if own := tuple(filter(_belongs_to_pitch, found)):
            pitch = pitch._replace(marks=own)
            found = [mark for mark in found if not _belongs_to_pitch(mark)]
        event = Event(element.start, element.end, [pitch], None, 0.0, found)
        steps = self._set_length(event, fields, min(dots, _MOST_DOTS))
        joins = self._last if "chord" in fields else None
        voice = self._last_voice if joins else self._voice(fields.get("voice"))
        staff = (integer(text_of(fields["staff"])) or 1) if "staff" in fields else 1
        if self._part.staves.setdefault(voice, staff) != staff:
            found.append(Value(kinds.STAFF, str(staff)))
        if joins:
            if "voice" in fields and text_of(fields["voice"]) != voice:
                found.append(kept(fields["voice"]))
            _join(joins, event)
        else:
            self._fill(voice, self._time, element.start, element.end).append(event)
            self._ends[voice] = self._time = self._time + steps
            self._last, self._last_voice = event, voice

    def _tie(self, pitch: Pitch, ties: list[str], note: Element, found: list[Node]) -> Pitch:
        """A tie's end follows from its start, so it is only checked."""
        waiting = self._open_ties.setdefault(pitch.height, [])
        if "stop" in ties and waiting:
            waiting.pop()
        elif "stop" in ties:
            found.append(Value(kinds.TIE, "tie from no note"))
        if "start" in ties:
            waiting.append((note.start, note.end))
        return pitch._replace(tied="start" in ties)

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
            duration = Value(kinds.DURATION, spelling.duration_name(spelling.exact(gap)))
            steps = f"{gap * float(self._divisions):.4f}"
            events.append(Event(start, end, [SPACE], Inherited(duration, self._divisions_at, steps), gap, []))
        return events

    def _pitch(self, note: Element, fields: dict[str, Element], found: list[Node]) -> Pitch:
        element = fields.get("pitch")
        if element is None:
            if "rest" in fields:
                return REST
            if element := fields.get("unpitched"):
                name = f"unpitched {element.findtext('display-step')}{element.findtext('display-octave')}"
                return Pitch(0, Value(kinds.PITCH, name.strip(), element.start, element.end))
            self._source.problem(BAD_VALUE, "the note has no pitch", at=(note.start, note.end))
            return Pitch(0, Value(kinds.PITCH, "none"))
        if "rest" in fields or "unpitched" in fields:
            found += [kept(fields[name]) for name in ("rest", "unpitched") if name in fields]
        written = {child.name: child.own_text.strip() for child in element.children if child.name in _PITCH_FIELDS}
        if len(written) != len(element.children):
            found += others(element, _PITCH_FIELDS)
        step, alter, octave = written.get("step", ""), written.get("alter", "0"), written.get("octave", "")
        spelt = _spelt(step[:40], alter[:40], octave[:40])
        node = Value(kinds.PITCH, spelt[1] if spelt else " ".join(written.values()), element.start, element.end)
        if spelt is None:
            self._source.problem(BAD_VALUE, "the pitch lacks a sound step or octave", node)
            return Pitch(0, node)
        if (accidental := fields.get("accidental")) is not None:
            if text_of(accidental) not in _ALTERS:
                found.append(kept(accidental))
            elif _ALTERS[text_of(accidental)] != number(alter):
                self._source.problem(WRONG_ACCIDENTAL, f"{node.shown} is printed with a {text_of(accidental)}", node)
        return Pitch(spelt[0], node)

    def _set_length(self, event: Event, fields: dict[str, Element], dots: int) -> float:
        """Returns how far the note moves the time on."""
        printed = fields["type"].text.strip()[:40] if "type" in fields else ""
        if (grace := fields.get("grace")) is not None:
            event.marks.append(
                Value(kinds.GRACE, "slashed grace note" if grace.get("slash") == "yes" else "grace note")
            )
            event.marks += attributes(grace, kinds.PLAYBACK, ("slash",))
            if printed:
                event.marks.append(Value(kinds.GRACE_LENGTH, "dotted " * dots + printed))
            if "duration" in fields:
                event.marks.append(kept(fields["duration"], kinds.PLAYBACK))
            return 0.0
        element = fields.get("duration")
        written = "" if element is None else element.own_text.strip()
        actual = normal = ""
        if (ratio := fields.get("time-modification")) is not None:
            actual, normal = ratio.findtext("actual-notes")[:40], ratio.findtext("normal-notes")[:40]
        if "rest" in fields and (printed == "whole" or fields["rest"].get("measure") == "yes"):
            printed = ""  # a bar's rest is printed as a whole one in any metre
        length = _length(written[:40], self._divisions, printed, dots, actual, normal)
        if element is None or length is None or length.steps < 0:
            event.duration = Value(kinds.DURATION, written or "none")
            self._source.problem(BAD_VALUE, "the note has no sound duration", at=(event.start, event.end))
            return 0.0
        value = Value(kinds.DURATION, length.name, element.start, element.end)
        event.duration, event.length = Inherited(value, self._divisions_at, written), length.quarters
        self._notes += bool(printed)
        if length.belied_by:
            self._belied.append(Value(kinds.WRITTEN_AS, length.belied_by, element.start, fields["type"].end))
            event.marks.append(self._belied[-1])
        return length.steps


def _belongs_to_pitch(mark: Node) -> bool:
    return mark.kind is kinds.FINGERING or mark.name in ("string", "fret", "notehead", "accidental")


def _join(chord: Event, note: Event) -> None:
    pitch = note.pitches[0]
    if note.duration and (chord.duration is None or note.duration.meaning != chord.duration.meaning):
        pitch = pitch._replace(marks=(*pitch.marks, note.duration))
    chord.pitches.append(pitch)
    chord.end = note.end
    # Some programs repeat a chord's marks on each of its notes.
    shared = {mark.digest for mark in chord.marks[:50] if mark.kind is not kinds.SLUR}
    chord.marks += [mark for mark in note.marks if mark.digest not in shared]


@lru_cache(maxsize=1024)
def _spelt(step: str, alter: str, octave: str) -> tuple[float, str] | None:
    semitones, register = number(alter), integer(octave)
    if step not in spelling.SEMITONES or semitones is None or register is None:
        return None
    return spelling.height(step, float(semitones), register), spelling.pitch_name(step, float(semitones), register)


@lru_cache(maxsize=1024)
def _length(duration: str, divisions: str, printed: str, dots: int, actual: str, normal: str) -> _Length | None:
    count, per_quarter = number(duration), number(divisions)
    if count is None or not per_quarter:
        return None
    steps = quarters = count / per_quarter
    belied_by = None
    if printed:
        ratio = Fraction(integer(normal) or 1, integer(actual) or 1)
        notated = spelling.dotted(spelling.NOTE_VALUES.get(printed, Fraction(0)), dots) * ratio
        if (notated * per_quarter).denominator != 1 and abs(notated - steps) < notated / 25:
            quarters = notated
        elif notated != steps:
            belied_by = spelling.duration_name(notated) if notated else printed
    return _Length(spelling.duration_name(quarters), float(quarters), float(steps), belied_by)
