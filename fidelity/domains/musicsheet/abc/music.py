"""The notes of one voice, read from lines of music code."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.abc import fields
from fidelity.domains.musicsheet.abc.decorations import decoration
from fidelity.domains.musicsheet.abc.pitches import Pitches
from fidelity.domains.musicsheet.abc.rhythm import UNSCALED, Ratio, Rhythm
from fidelity.domains.musicsheet.abc.settings import Settings
from fidelity.domains.musicsheet.abc.tokens import add_to_bar_line, factor_of
from fidelity.domains.musicsheet.model import (
    GRACE_NOTE,
    NODE_BYTES,
    REST,
    SILENT,
    SLASHED_GRACE_NOTE,
    SLUR_END,
    SLUR_START,
    SPACE,
    Bar,
    Event,
    Part,
    Pitch,
    Sign,
)
from fidelity.syntax.patterns import Match
from fidelity.tree import NOWHERE, SYNTAX, Extent, Inherited, Node, Source, Text, Value

_GRACES = {"{": GRACE_NOTE, "{/": SLASHED_GRACE_NOTE}


class Voice:
    def __init__(self, source: Source, settings: Settings) -> None:
        self.settings = settings
        self.part = Part()
        #: Marks that wait for their note.
        self.marks: list[Node] = []
        #: The notes that the next lyrics go under, each with its bar, and how many verses they have.
        self.sung: list[tuple[int, Event]] = []
        self.verses = 0
        self._source = source
        self._bar = Bar()
        self._events: list[Event] = []
        self._time = 0.0
        self._pitches = Pitches(settings)
        self._rhythm = Rhythm(settings)
        self._last: Event | None = None
        self._letters: list[str] = []
        self._chord: Event | None = None
        self._chord_lengths: list[str] = []
        self._marks_before_chord = 0
        self._grace: tuple[Node, Extent] | None = None

    def settings_changed(self) -> None:
        self._pitches.known.clear()
        self._rhythm.known.clear()

    def add_sign(self, sign: Sign) -> None:
        self._bar.signs.append(sign._replace(time=self._time))
        if sign.node.kind is kinds.KEY:
            self._pitches.accidentals.clear()

    def add_alone(self, node: Node) -> None:
        self._events.append(Event(node.start, node.end, [], None, 0.0, [node]))

    def end_line(self) -> None:
        if self._chord:
            self._source.problem(SYNTAX, "the chord is not closed", at=(self._chord.start, self._chord.end))
            self._close_chord("", self._chord.end)
        if self._grace:
            self._source.problem(SYNTAX, "the grace notes are not closed", at=self._grace[1])
            self._grace = None

    def finish(self) -> Part:
        self.end_line()
        for mark in self.marks:
            self.add_alone(mark)
        if self._events or self._bar.voices or not self.part.bars:
            self._close_bar()
        else:
            self.part.bars[-1].signs += [sign._replace(time=float("inf")) for sign in self._bar.signs]
        return self.part

    def _note(self, token: Match) -> None:
        accidental, letter, length = token.group("accidental", "letter", "length")
        start, end = token.span("note")
        pitch = self._pitches.read(accidental, letter, (start, end))
        if self._chord:
            if len(self.marks) > self._marks_before_chord and self.marks[-1].kind is kinds.FINGERING:
                pitch = pitch._replace(marks=(self.marks.pop(),))
            self._chord.pitches.append(pitch)
            self._chord.end = end
            self._chord_lengths.append(length)
            self._letters.append(letter)
        else:
            self._letters = [letter]
            self._add(Event(start, end, [pitch], None, 0.0, []), length)

    def _add(self, event: Event, length: str, times: Ratio = UNSCALED) -> None:
        self._events.append(event)
        self._last = event
        if self._grace:
            printed = spelling.duration_name(factor_of(length) * Fraction(*times) / 2)
            event.marks += [self._grace[0], Value(kinds.GRACE_LENGTH, printed)]
            # A slur may begin on a grace note; the other marks wait for the main note.
            while self.marks and self.marks[-1] is SLUR_START:
                event.marks.append(self.marks.pop())
            return
        if self.marks:
            event.marks, self.marks = event.marks + self.marks, []
        event.duration, event.length = self._rhythm.next_note(length, times)
        self._time += event.length
        self._pitches.held.clear()
        if event.pitches[0].height != SILENT and not self._bar.voices:
            if self.verses:
                self.sung, self.verses = [], 0
            self.sung.append((len(self.part.bars), event))

    def _rest(self, token: Match) -> None:
        text = token["rest"]
        if self._chord:
            self._junk(token)
        else:
            self._letters = []
            self._add(Event(*token.span("rest"), [REST if text[0] == "z" else SPACE], None, 0.0, []), text[1:])

    def _bar_rest(self, token: Match) -> None:
        self.end_line()
        text, (start, end) = token["bar_rest"], token.span("bar_rest")
        count = int(text[1:] or 1) or 1
        self._source.unpack((count - 1) * 4 * NODE_BYTES)
        quarters = self.settings.metre.length or Fraction(4)
        duration = Inherited(Value(kinds.DURATION, spelling.duration_name(quarters)), self.settings.metre_at, "bar")
        for index in range(count):
            if index:
                self._bar.closing.start, self._bar.closing.end = start, end
                self._close_bar()
            pitch = REST if text[0] == "Z" else SPACE
            self._events.append(Event(start, end, [pitch], duration, float(quarters), self.marks))
            self.marks = []
            self._time += float(quarters)
        self._last = None

    def _open_chord(self, token: Match) -> None:
        if self._chord:
            self._junk(token)
        else:
            self._chord = Event(*token.span("chord"), [], None, 0.0, [])
            self._chord_lengths, self._letters, self._marks_before_chord = [], [], len(self.marks)

    def _chord_end(self, token: Match) -> None:
        if self._chord:
            self._close_chord(token["chord_end"][1:], token.end())
        else:
            self._junk(token)

    def _close_chord(self, length: str, end: int) -> None:
        chord, self._chord = self._chord, None
        assert chord
        chord.end = end
        if not chord.pitches:
            self.add_alone(self._source.raw(chord.start, end, "the chord has no notes"))
            return
        first, times = self._chord_lengths[0], factor_of(length).as_integer_ratio()
        for index, (own, pitch) in enumerate(zip(self._chord_lengths, chord.pitches, strict=True)):
            if own != first and factor_of(own) != factor_of(first):
                duration, _ = self._rhythm.duration(own, *times)
                chord.pitches[index] = pitch._replace(marks=(*pitch.marks, duration))
        self._add(chord, first, times)
        self._hold(chord)

    def _tie(self, token: Match) -> None:
        if self._chord and self._chord.pitches:
            self._chord.pitches[-1] = self._chord.pitches[-1]._replace(tied=True)
        elif self._last and self._letters and not self._chord:
            self._last.pitches = [pitch._replace(tied=True) for pitch in self._last.pitches]
            self._hold(self._last)
            self._letters = []
        else:
            self._junk(token)

    def _hold(self, event: Event) -> None:
        pairs = zip(self._letters, event.pitches, strict=True)
        self._pitches.held = {letter: Pitch(pitch.height, pitch.node) for letter, pitch in pairs if pitch.tied}

    def _broken_rhythm(self, token: Match) -> None:
        before = next((event for event in self._events[:-20:-1] if event.duration), None)
        if before is None or self._last is None or self._grace or self._chord or self._rhythm.broken:
            self._junk(token)
            return
        before.duration, length = self._rhythm.break_after_last(token["broken"])
        self._time += length - before.length
        before.length = length

    def _start_tuplet(self, token: Match) -> None:
        ratio = self._rhythm.start_tuplet(token["tuplet"][1:])
        self.marks.append(Value(kinds.TUPLET, ratio, *token.span("tuplet")))

    def _slur(self, token: Match) -> None:
        if token["slur"] != ")":
            self.marks.append(SLUR_START)
        elif event := self._chord or self._last:
            event.marks.append(SLUR_END)
        else:
            self._junk(token)

    def _graces(self, token: Match) -> None:
        if self._chord or (token["graces"] == "}") != bool(self._grace):
            self._junk(token)
        else:
            self._grace = None if self._grace else (_GRACES[token["graces"]], token.span("graces"))

    def _quoted(self, token: Match) -> None:
        text, (start, end) = fields.unescaped(token["quoted"][1:-1]).strip(), token.span("quoted")
        if text[:1] in "^_<>@":
            if text:
                self.marks.append(Text(kinds.WORDS, text[1:] or text, start, end))
        else:
            self.marks.append(Value(kinds.CHORD_SYMBOL, spelling.chord_name(text), start, end))

    def _named(self, token: Match) -> None:
        self.marks.append(decoration(token["named"][1:-1], *token.span("named")))

    def _symbol(self, token: Match) -> None:
        name = self.settings.symbols.get(token["symbol"], token["symbol"])
        if name not in ("nil", "none"):
            self.marks.append(decoration(name, *token.span("symbol")))

    def _overlay(self, token: Match) -> None:
        self.end_line()
        self._bar.voices[str(len(self._bar.voices))] = self._events
        self._events, self._time, self._last = [], 0.0, None
        self._pitches.accidentals.clear()

    def _bar_line(self, token: Match) -> None:
        self.end_line()
        text, ending = token.group("line", "ending")
        start, end = token.span("bar")
        if text == ".|" and not ending:
            # It divides a bar, and does not end it.
            self.marks.append(Value(kinds.DIRECTION, "dashed bar line", start, end))
            return
        if self._time or self._bar.voices or (self._events and self._events[-1] is self._last):
            for mark in self.marks:
                self.add_alone(mark)
            self.marks = []
            line = self._bar.closing
            line.start = start
            self._close_bar()
        else:
            # Bar lines with no music between them, as at the end of one line and the start of the next, are one.
            line = self.part.bars[-1].closing if self.part.bars else self.part.opening
            if text == "|" and not ending:
                return
            if line.start == NOWHERE or not str(line):
                line.start = start
        line.end = end
        add_to_bar_line(line, text, ending)

    def _close_bar(self) -> None:
        if self._events:
            self._bar.voices[str(len(self._bar.voices))] = self._events
        self.part.bars.append(self._bar)
        self._bar, self._events, self._time = Bar(), [], 0.0
        self._pitches.accidentals.clear()

    def _junk(self, token: Match) -> None:
        start, end = token.span(token.lastgroup or 0)
        self.add_alone(self._source.raw(start, end, f"{token.string[start : min(end, start + 20)]!r} is out of place"))


#: What a voice does with each sort of token. Fields are the tune's affair, and spacing is nobody's.
READERS: dict[str | None, Callable[[Voice, Match], None]] = {
    "note": Voice._note,
    "bar": Voice._bar_line,
    "quoted": Voice._quoted,
    "rest": Voice._rest,
    "tuplet": Voice._start_tuplet,
    "slur": Voice._slur,
    "tie": Voice._tie,
    "broken": Voice._broken_rhythm,
    "chord": Voice._open_chord,
    "chord_end": Voice._chord_end,
    "graces": Voice._graces,
    "named": Voice._named,
    "bar_rest": Voice._bar_rest,
    "symbol": Voice._symbol,
    "overlay": Voice._overlay,
    "junk": Voice._junk,
}
