"""From music21's streams to parts and bars."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.model import (
    GRACE_NOTE,
    INSTANT,
    REST,
    SLASHED_GRACE_NOTE,
    SLUR_END,
    SLUR_START,
    SPACE,
    Bar,
    BarLine,
    Direction,
    Event,
    Part,
    Pitch,
    Sign,
    duration_of,
    lyric,
    metre,
)
from fidelity.errors import SourceError
from fidelity.tree import NOWHERE, Extent, Node, Text, Value

#: Where in the file one of music21's objects was written.
Locate = Callable[[Any], Extent]


def nowhere(_: object) -> Extent:
    return NOWHERE, NOWHERE


def parts_of(score: Any, locate: Locate) -> list[Part]:
    parts = [_part(stream, locate) for stream in score.recurse().getElementsByClass("Part")]
    if not any(events for part in parts for bar in part.bars for events in bar.voices.values()):
        raise SourceError("music21 found no notes in it")
    return parts


def _part(stream: Any, locate: Locate) -> Part:
    part = Part(stream.partName or "")
    if part.title:
        part.details.append(Text(kinds.PART_NAME, part.title))
    measures = list(stream.getElementsByClass("Measure"))
    for measure in measures or [stream]:
        bar = Bar(str(measure.number) if measures and measure.number else None)
        if measures and not part.bars:
            # Signs that stand before the first bar.
            _fill(bar, [each for each in stream if not each.isStream and each.offset <= measure.offset], locate)
        _fill(bar, [each for each in measure if not each.isStream], locate)
        for voice in measure.voices:
            _fill(bar, list(voice), locate, voice.offset)
        if measures:
            _bar_line(measure.leftBarline, part.bars[-1].closing if part.bars else part.opening, locate)
            _bar_line(measure.rightBarline, bar.closing, locate)
        part.bars.append(bar)
    return part


def _bar_line(written: Any, line: BarLine, locate: Locate) -> None:
    if written is None:
        return
    line.start, line.end = locate(written)
    if "Repeat" not in written.classes:
        line.style = {"regular": "", "none": "invisible"}.get(written.type, written.type) or line.style
    elif written.direction == "start":
        line.opens_repeat = True
    else:
        line.plays = written.times or 2


def _fill(bar: Bar, elements: list[Any], locate: Locate, shift: float = 0.0) -> None:
    """Add the signs and directions to the bar, and the notes as its next voice."""
    voice = str(len(bar.voices))
    reached = 0.0
    for element in elements:
        time, at = float(element.offset + shift), locate(element)
        if sign := _sign(element, time, at):
            bar.signs.append(sign)
        elif direction := _direction(element, at):
            bar.directions.append(Direction(direction, time, 1))
        elif "GeneralNote" in element.classes:
            events = bar.voices.setdefault(voice, [])
            if abs(time - reached) > INSTANT:
                events.append(Event(*at, [SPACE], duration_of(time - reached), time - reached, []))
            events.append(_event(element, at))
            reached = time + events[-1].length


def _sign(element: Any, time: float, at: Extent) -> Sign | None:
    classes = element.classes
    if "KeySignature" in classes and element.sharps is not None:
        return Sign(Value(kinds.KEY, spelling.key_name(element.sharps, getattr(element, "mode", "")), *at), time)
    if "TimeSignature" in classes:
        return metre(element.numerator, element.denominator, at, time)
    if "Clef" in classes:
        name = spelling.clef_name(element.sign or "none", element.line, element.octaveChange)
        return Sign(Value(kinds.CLEF, name, *at), time)
    return None


def _direction(element: Any, at: Extent) -> Node | None:
    classes = element.classes
    if "Dynamic" in classes:
        return Value(kinds.DYNAMIC, element.value, *at)
    if "MetronomeMark" in classes and (rate := element.number or element.numberSounding):
        return Value(kinds.TEMPO, spelling.tempo_name(Fraction(element.referent.quarterLength), f"{rate:g}"), *at)
    if "TextExpression" in classes and element.content:
        return Text(kinds.WORDS, element.content, *at)
    return None


def _event(element: Any, at: Extent) -> Event:
    length = float(element.quarterLength)
    notes = [] if element.isRest else list(getattr(element, "notes", [element]))
    pitches = [_pitch(note) for note in notes] or [SPACE if _is_hidden(element) else REST]
    marks = list(_marks(element, at))
    if not length:
        slashed = getattr(element.duration, "slash", False)
        marks.append(SLASHED_GRACE_NOTE if slashed else GRACE_NOTE)
    return Event(*at, pitches, duration_of(length) if length else None, length, marks)


def _is_hidden(element: Any) -> bool:
    return bool(element.hasStyleInformation and element.style.hideObjectOnPrint)


def _pitch(note: Any) -> Pitch:
    tied = bool(note.tie and note.tie.type in ("start", "continue"))
    if not hasattr(note, "pitch"):
        return Pitch(0, Value(kinds.PITCH, "unpitched"), tied)
    pitch = note.pitch
    name = spelling.pitch_name(pitch.step, pitch.alter, pitch.implicitOctave)
    return Pitch(pitch.ps, Value(kinds.PITCH, name), tied)


def _marks(element: Any, at: Extent) -> Iterator[Node]:
    for mark in (*element.articulations, *element.expressions):
        yield Value(kinds.ARTICULATION, mark.name)
    for slur in element.getSpannerSites("Slur"):
        if slur.isFirst(element):
            yield SLUR_START
        elif slur.isLast(element):
            yield SLUR_END
    for each in element.lyrics:
        if each.text:
            yield lyric(each.text, str(each.number), *at, hyphen=each.syllabic in ("begin", "middle"))
