"""Plays a score's expressions out, note by note, on staves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.lilypond import signs
from fidelity.domains.musicsheet.lilypond.ensemble import Ensemble
from fidelity.domains.musicsheet.lilypond.expressions import Block, Command, Marks, Music, Note, Variable
from fidelity.domains.musicsheet.lilypond.pitches import Register
from fidelity.domains.musicsheet.lilypond.repeats import unfolded, with_bar_lines
from fidelity.domains.musicsheet.lilypond.staves import BAR_REST, Singer
from fidelity.domains.musicsheet.model import (
    GRACE_NOTE,
    NODE_BYTES,
    REST,
    SILENT,
    SLASHED_GRACE_NOTE,
    SLUR_END,
    SLUR_START,
    BarLine,
    Event,
    Pitch,
)
from fidelity.tree import Extent, Inherited, Node, Source, Value

_SLURS = {"(": SLUR_START, ")": SLUR_END}
_PHRASING = Value(kinds.ENGRAVING, "phrasing slur")


class Performer(Ensemble):
    def __init__(self, source: Source, played: set[object]) -> None:
        super().__init__(source, played)
        #: Each verse, with its singer or the name of one.
        self.verses: list[tuple[Singer | str, list[Music]]] = []
        self._register = Register()
        self._scale: tuple[Fraction, Extent] | None = None
        self._grace: Node | None = None
        self._last: Event | None = None
        self._last_pitches: dict[str, list[Pitch]] = {}
        self._depth = 0
        self._duration = cache(_duration)

    def perform(self, music: Sequence[Music]) -> None:
        for item in music:
            self._play(item)
        self._close(self._thread)

    def _play(self, item: Music) -> None:
        self._source.unpack(NODE_BYTES // 4)
        if isinstance(item, Note):
            self._note(item)
        elif isinstance(item, Marks):
            self._mark(item.nodes, after=item.after)
        elif isinstance(item, Command) and not item.music:
            if self._verse is not None and item.name in ("syllable", "--", "__", "skip", "ignoreMelismata"):
                self._verse.append(item)
            else:
                self._command(item)
        else:
            self._depth += 1
            self._source.check_depth(self._depth // 2)
            if isinstance(item, Command):
                self._command(item)
            elif isinstance(item, Variable):
                item.used = True
                self._play(item.value or Block([]))
            elif item.simultaneous and self._verse is None:
                self._together(item.items)
            else:
                for each in item.items:
                    self._play(each)
            self._depth -= 1

    def _command(self, command: Command) -> None:
        if command.nodes and command.name not in ("new", "context", "part name", "syllable"):
            self._mark(command.nodes)
        if action := _ACTIONS.get(command.name):
            action(self, command)
        else:
            for music in command.music:
                self._play(music)

    def _mark(self, nodes: Sequence[Node], *, after: bool = False) -> None:
        nodes = [self._once(node) for node in nodes]
        if self._verse is not None:
            self._verse.append(Marks(nodes))
        elif after and self._last:
            self._last.marks += nodes
        else:
            self._thread.waiting += nodes

    def _note(self, note: Note) -> None:
        thread = self._thread
        # In another transposition it is another note, whose pitch follows from that.
        played = (note.start, self._register.transposed_at)
        again = played in self._played
        self._played.add(played)
        quarters, misspelt, origin = note.length
        if self._scale:
            quarters *= self._scale[0]
        duration, length = self._duration(*quarters.as_integer_ratio())
        if misspelt:
            duration = Value(kinds.DURATION, misspelt)
        event = Event(note.start, note.end, [], None, 0.0, thread.waiting)
        thread.waiting = []
        if note.sort == "chord symbol":
            name = self._register.chord(note.tones, note.quality)
            event.marks.append(Value(kinds.CHORD_SYMBOL, name, note.start, note.end))
        elif note.sort != "s":
            self._sound(event, note, duration, length, again)
        if misspelt and not event.pitches:
            event.marks.append(Value(kinds.DURATION, misspelt, *origin))
        thread.events.append((self._time, event))
        self._last = event
        if not self._grace:
            self._time += length
        for index, item in note.inner or ():
            self._inside_chord(event, index, item)

    def _sound(self, event: Event, note: Note, duration: Value, length: float, again: bool) -> None:
        """Give the event its pitches and its duration. What is played `again` is reported where it is written."""
        event.pitches = self._pitches(note)
        self._thread.sounds = True
        if again:
            self._source.unpack(NODE_BYTES * (1 + len(event.pitches)))
        if again and note.sort != "R":
            at = note.start, note.end
            event.pitches = [each._replace(node=Inherited(each.node, at, "again")) for each in event.pitches]
        if self._grace:
            event.marks += [self._grace, Value(kinds.GRACE_LENGTH, duration.shown)]
            return
        if again or note.length.at[0] < note.start:
            duration = Inherited(duration, note.length.at, "carried")
        elif self._scale:
            duration = Inherited(duration, self._scale[1], str(note.length.quarters))
        event.duration, event.length = duration, length
        if event.pitches[0].height != SILENT:
            self._last_singer = self._singer
            self._singer.add(event)

    def _pitches(self, note: Note) -> list[Pitch]:
        sort, last = note.sort, self._last_pitches
        if not sort:
            pitches = last["again"] = self._register.pitches(note.tones)
            if len(pitches) > 1:
                last["q"] = pitches
            return list(pitches)
        if sort in ("r", "R"):
            return [REST if sort == "r" else BAR_REST]
        if sort in last:
            return list(last[sort])
        return [Pitch(0, Value(kinds.PITCH, f"unpitched {sort}"))]

    def _inside_chord(self, chord: Event, index: int, item: Music) -> None:
        pitch = chord.pitches[index] if 0 <= index < len(chord.pitches) else None
        if pitch and isinstance(item, Command) and item.name == "~":
            chord.pitches[index] = pitch._replace(tied=True)
        elif pitch and isinstance(item, Marks) and item.after and len(pitch.marks) < 9:
            chord.pitches[index] = pitch._replace(marks=(*pitch.marks, *item.nodes))
        elif isinstance(item, Marks):
            chord.marks += item.nodes
        else:
            self._play(item)

    def _after_note(self, command: Command) -> None:
        name, last, singer = command.name, self._last, self._singer
        if name in ("[", "]"):
            singer.beamed = name == "[" and self._beams_join and not self._grace
        elif name[-1] in _SLURS:
            self._mark([_SLURS[name[-1]].changed(start=command.at[0], end=command.at[1])], after=True)
            if name not in _SLURS:
                self._mark([_PHRASING], after=True)
            elif not (self._grace and name == "("):
                singer.slurred = name == "("
        elif not last or not last.pitches:
            self._mark([Value(kinds.ENGRAVING, name, *command.at)], after=True)
        elif name == "~":
            last.pitches = [pitch._replace(tied=True) for pitch in last.pitches]
            singer.tied = not self._grace
        else:
            last.marks.append(Value(kinds.ENGRAVING, last.pitches[0].node.shown, *command.at, "place of rest"))
            last.pitches = [REST]
            if singer.notes and singer.notes[-1][0] is last:
                singer.notes.pop()

    def _lyrics(self, command: Command) -> None:
        outer, self._verse = self._verse, []
        self.verses.append((command.label if command.name == "lyricsto" else self._last_singer, self._verse))
        self._play(command.music[0])
        self._verse = outer

    def _stray_lyric(self, command: Command) -> None:
        if not self.verses or self.verses[-1][0] != "":
            self.verses.append(("", []))
        self.verses[-1][1].append(command)

    def _octaves(self, command: Command) -> None:
        outer, self._register = self._register, self._register.within(command)
        self._play(command.music[0])
        self._register = outer

    def _tuplet(self, command: Command) -> None:
        outer = self._scale
        scale = command.number * (outer[0] if outer else 1)
        self._scale = (scale if max(scale.as_integer_ratio()) < 10**12 else Fraction(1)), command.at
        self._play(command.music[0])
        self._scale = outer

    def _graces(self, command: Command) -> None:
        name, outer = command.name, self._grace
        self._grace = GRACE_NOTE if name in ("grace", "appoggiatura") else SLASHED_GRACE_NOTE
        # Marks that were waiting are for the main note.
        thread = self._thread
        waiting, thread.waiting = thread.waiting, []
        if name in ("acciaccatura", "appoggiatura"):
            thread.waiting.append(Value(kinds.ENGRAVING, name, *command.at))
        self._play(command.music[0])
        thread.waiting += waiting
        self._grace = outer

    def _repeat(self, command: Command) -> None:
        if command.text == "tremolo":
            self._tuplet(command)
        elif command.text in ("unfold", "percent"):
            # The octaves are those of the text, which is read only once.
            references = [self._register.reference]
            for index in unfolded(command):
                self._register.reference = references[index]
                self._play(command.music[index])
                if len(references) == index + 1:
                    references.append(self._register.reference)
        else:
            self._source.unpack(int(command.number) * 8)
            for item in with_bar_lines(command):
                if isinstance(item, BarLine):
                    self._line(item)
                else:
                    self._play(item)

    def _line(self, new: BarLine) -> None:
        self._source.unpack(NODE_BYTES)
        self._mark([Value(kinds.BAR_SIGN, str(new) or "plain", new.start, new.end)])
        self._thread.instrument.add_line(self._time, new)

    def _bar(self, command: Command) -> None:
        self._line(signs.bar_line(command.text, command.at))

    def _sign(self, command: Command) -> None:
        self._source.unpack(NODE_BYTES)
        self._thread.instrument.signs.append(signs.sign_of(command, self._register, self._time, self._thread.staff))

    def _timing(self, command: Command) -> None:
        self._thread.instrument.timing.append((self._time, command))

    def _unmeasured(self, _: Command) -> None:
        self._thread.instrument.unmeasured = True

    def _switch(self, command: Command) -> None:
        if command.name.startswith("melisma"):
            self._singer.melisma = command.name == "melisma"
        else:
            self._beams_join = command.name != "autoBeamOn" and not command.text

    def _skip(self, command: Command) -> None:
        self._time += float(command.number * (self._scale[0] if self._scale else 1))
        self._thread.events.append((self._time, Event(*command.at, [], None, 0.0, [])))

    def _check(self, command: Command) -> None:
        if self._verse is None:
            self._thread.checks.append((self._time, command.at))

    def _octave_check(self, command: Command) -> None:
        self._register.check(command.tones[0])

    def _name_part(self, command: Command) -> None:
        self._thread.instrument.details += command.nodes


def _duration(above: int, below: int) -> tuple[Value, float]:
    return Value(kinds.DURATION, spelling.duration_name(Fraction(above, below))), above / below


_ACTIONS: dict[str, Callable[[Performer, Command], None]] = {
    name: action
    for commands, action in (
        ("~ ( ) \\( \\) [ ] rest", Performer._after_note),
        ("|", Performer._check),
        ("new context", Performer._context),
        ("lyricsto addlyrics", Performer._lyrics),
        ("syllable -- __", Performer._stray_lyric),
        ("relative fixed absolute transpose", Performer._octaves),
        ("octaveCheck", Performer._octave_check),
        ("tuplet", Performer._tuplet),
        ("grace acciaccatura appoggiatura slashedGrace", Performer._graces),
        ("repeat", Performer._repeat),
        ("bar", Performer._bar),
        ("key time clef transposition", Performer._sign),
        ("partial cadenzaOn cadenzaOff", Performer._timing),
        ("measureLength measurePosition timing", Performer._unmeasured),
        ("melisma melismaEnd autoBeamOn autoBeamOff autoBeaming", Performer._switch),
        ("skip", Performer._skip),
    )
    for name in commands.split()
} | {"part name": Performer._name_part}
