"""One `<note>`: its pitch, its length and its marks."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from typing import NamedTuple

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.model import GRACE_NOTE, REST, SLASHED_GRACE_NOTE, SPACE, Event, Pitch
from fidelity.domains.musicsheet.musicxml import marks
from fidelity.domains.musicsheet.musicxml.generic import attributes, integer, kept, number, others, text_of
from fidelity.syntax.tokens import word_set
from fidelity.syntax.xml import Element
from fidelity.tree import NOWHERE, Extent, Inherited, Node, Source, Value

BAD_VALUE = "bad-value"
TIE_MISMATCH = "tie-mismatch"
UNCLOSED_TIE = "unclosed-tie"
WRONG_ACCIDENTAL = "wrong-accidental"
WRONG_NOTE_TYPE = "wrong-note-type"

_ALTERS = {"natural": 0, "sharp": 1, "flat": -1, "double-sharp": 2, "sharp-sharp": 2, "flat-flat": -2}
_NOTE_FIELDS = word_set("pitch rest unpitched duration time-modification voice staff type chord grace accidental")
_NOTE_LAYOUT = frozenset(("stem", "beam"))
_PITCH_FIELDS = ("step", "alter", "octave")
_TIE_ENDS = frozenset(("start", "stop"))
_MOST_DOTS = 9


class _Length(NamedTuple):
    """`steps` is what the duration counts; `quarters` is that without the rounding of a tuplet."""

    name: str
    quarters: float
    steps: float
    belied_by: str | None


class NoteReader:
    """Reads the notes of one part, whose durations count `divisions` to a quarter."""

    def __init__(self, source: Source) -> None:
        self.divisions = "1"
        self.divisions_at = NOWHERE, NOWHERE
        self._source = source
        self._open_ties: dict[float, list[Extent]] = {}
        #: The notes with ties: the ends that are played, and those that are printed.
        self._tied: list[tuple[frozenset[str], frozenset[str], Element]] = []
        #: How many notes have a type, and the types that their durations belie.
        self._typed = 0
        self._belied: list[Node] = []
        # Fractions are slow, and a part has few different pitches and lengths.
        self._spelt = cache(_spelt)
        self._length = cache(_length)

    def steps(self, duration: str) -> float | None:
        """The quarters that a `<duration>` or an `<offset>` counts."""
        length = self._length(duration, self.divisions)
        return length.steps if length else None

    def check(self) -> None:
        """Note the problems that show only at the part's end."""
        for at in sorted(at for waiting in self._open_ties.values() for at in waiting):
            self._source.problem(UNCLOSED_TIE, "the tie ends on no note", at=at)
        # Some programs write only <tie>, or only <tied>, which then stands for both.
        if any(played and printed for played, printed, _ in self._tied):
            for played, printed, note in self._tied:
                if played != printed:
                    self._source.problem(TIE_MISMATCH, "<tie> and <tied> do not agree", at=(note.start, note.end))
        if len(self._belied) > max(self._typed / 2, 1):
            message = "the divisions do not fit the types of the notes"
            self._source.problem(WRONG_NOTE_TYPE, message, at=self.divisions_at)
        else:
            for node in self._belied:
                self._source.problem(WRONG_NOTE_TYPE, f"the duration is not that of the type, {node.shown}", node)

    def read(self, element: Element) -> tuple[Event, float, dict[str, Element]]:
        """The note, how far it moves the time on, and its fields by name."""
        fields: dict[str, Element] = {}
        found: list[Node] = []
        played: list[str] = []
        printed: list[str] = []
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
                printed += [each.get("type") for each in child.children if each.name == "tied"]
            elif name == "lyric":
                verses += 1
                found += marks.syllable(child, verses)
            elif name == "tie" and child.get("type") in _TIE_ENDS:
                played.append(child.get("type"))
            elif name == "notehead":
                if text_of(child) != "normal" or attributes(child):
                    found.append(kept(child))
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
        if played or printed:
            self._tied.append((_TIE_ENDS.intersection(played), _TIE_ENDS.intersection(printed), element))
            pitch = self._tie(pitch, played + printed, element, found)
        if own := tuple(filter(_belongs_to_pitch, found)):
            pitch = pitch._replace(marks=own)
            found = [mark for mark in found if not _belongs_to_pitch(mark)]
        event = Event(element.start, element.end, [pitch], None, 0.0, found)
        steps = self._set_length(event, fields, min(dots, _MOST_DOTS))
        return event, steps, fields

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
        spelt = self._spelt(step, alter, octave)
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
            event.marks.append(SLASHED_GRACE_NOTE if grace.get("slash") == "yes" else GRACE_NOTE)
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
            actual, normal = ratio.findtext("actual-notes"), ratio.findtext("normal-notes")
        if "rest" in fields and (printed == "whole" or fields["rest"].get("measure") == "yes"):
            printed = ""  # a bar's rest is printed as a whole one in any metre
        length = self._length(written, self.divisions, printed, dots, actual, normal)
        if element is None or length is None or length.steps < 0:
            event.duration = Value(kinds.DURATION, written or "none")
            self._source.problem(BAD_VALUE, "the note has no sound duration", at=(event.start, event.end))
            return 0.0
        value = Value(kinds.DURATION, length.name, element.start, element.end)
        event.duration, event.length = Inherited(value, self.divisions_at, written), length.quarters
        self._typed += bool(printed)
        if length.belied_by:
            self._belied.append(Value(kinds.WRITTEN_AS, length.belied_by, element.start, fields["type"].end))
            event.marks.append(self._belied[-1])
        return length.steps


def _belongs_to_pitch(mark: Node) -> bool:
    return mark.kind is kinds.FINGERING or mark.name in ("string", "fret", "notehead", "accidental")


def _spelt(step: str, alter: str, octave: str) -> tuple[float, str] | None:
    semitones, register = number(alter), integer(octave)
    if step not in spelling.SEMITONES or semitones is None or register is None:
        return None
    return spelling.height(step, float(semitones), register), spelling.pitch_name(step, float(semitones), register)


def _length(
    duration: str, divisions: str, printed: str = "", dots: int = 0, actual: str = "", normal: str = ""
) -> _Length | None:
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
