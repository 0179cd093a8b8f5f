"""From MIDI's timed events to parts and bars.

music21 can do this too, but takes time that grows with the square of the number of bars.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.model import REST, SPACE, Bar, Direction, Event, Part, Pitch, Sign, duration_of, metre
from fidelity.errors import SourceError
from fidelity.tree import NOWHERE, Text, Value

#: Steps in a quarter. Notes begin and end on a 16th or on a triplet eighth.
STEPS = 48
_GRIDS = (12, 16)
_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B")
_MOST_VOICES = 64

#: A track's events, each with its time in quarters and its name.
Track = Sequence[tuple[float, str, Any]]
#: The keys that sound from one step to another.
Chords = dict[tuple[int, int], list[int]]


def parts_of(tracks: Sequence[Track], most_bars: int) -> list[Part]:
    """A part for each channel of each track that has notes."""
    played = [(track, chords) for track in tracks for _, chords in sorted(_chords(track).items())]
    if not played:
        raise SourceError("it has no notes")
    events = sorted((each for track in tracks for each in track), key=lambda each: each[0])
    starts = _bar_starts(events, max(end for _, chords in played for _, end in chords), most_bars // len(played))
    signs = [(_step(time), sign) for n, (time, name, event) in enumerate(events) if (sign := _sign(n, name, event))]
    parts = []
    for track, chords in played:
        names = [event.data.decode("latin-1").strip("\0 ") for _, name, event in track if name == "sequence track name"]
        part = Part(names[0] if names else "", bars=[Bar() for _ in starts[1:]])
        if part.title:
            part.details.append(Text(kinds.PART_NAME, part.title))
        for step, sign in signs:
            bar, time = _place(part, starts, step)
            bar.signs.append(sign._replace(time=time))
        _lay_out(part, starts, chords)
        parts.append(part)
    for time, name, event in events:
        if name == "set tempo":
            bar, time = _place(parts[0], starts, _step(time))
            rate = f"quarter = {round(6e7 / int.from_bytes(event.data), 2):g}"
            bar.directions.append(Direction(Value(kinds.TEMPO, rate), time, 1))
    return parts


def _step(quarters: float) -> int:
    steps = quarters * STEPS
    return min((round(steps / grid) * grid for grid in _GRIDS), key=lambda step: abs(step - steps))


def _place(part: Part, starts: Sequence[int], step: int) -> tuple[Bar, float]:
    index = min(bisect_right(starts, step), len(part.bars)) - 1
    return part.bars[index], (step - starts[index]) / STEPS


def _chords(track: Track) -> dict[int, Chords]:
    channels: dict[int, Chords] = defaultdict(lambda: defaultdict(list))
    held: dict[tuple[int, int], deque[int]] = defaultdict(deque)
    for time, _, event in track:
        if event.isNoteOn():
            held[event.channel, event.pitch].append(_step(time))
        elif event.isNoteOff() and (onsets := held[event.channel, event.pitch]):
            start = onsets.popleft()
            end = _step(time)
            channels[event.channel][start, end if end > start else start + _GRIDS[0]].append(event.pitch)
    return channels


def _bar_starts(events: Track, end: int, most_bars: int) -> list[int]:
    """The step at which each bar begins, and that at which the last one ends."""
    metres = deque((_step(time), event.data) for time, name, event in events if name == "time signature")
    starts, length = [0], 4 * STEPS
    while starts[-1] < end:
        while metres and metres[0][0] <= starts[-1]:
            data = metres.popleft()[1]
            length = max(4 * STEPS * data[0] >> data[1], 1)
        starts.append(starts[-1] + length)
        if len(starts) > most_bars:
            raise SourceError("it lasts for far more bars than it has events")
    return starts


def _sign(number: int, name: str, event: Any) -> Sign | None:
    """The event's number stands for its place, so that a sign is weighed once for all parts."""
    if name == "time signature":
        return metre(event.data[0], 2 ** event.data[1], (number, number + 1))
    if name == "key signature":
        key = spelling.key_name(int.from_bytes(event.data[:1], signed=True), "minor" if event.data[1] else "major")
        return Sign(Value(kinds.KEY, key, number, number + 1))
    return None


def _lay_out(part: Part, starts: Sequence[int], chords: Chords) -> None:
    """Put each chord in the first voice that is free. Only the first voice has rests."""
    reached = [0]
    for (start, end), keys in sorted(chords.items()):
        voice = next((index for index, step in enumerate(reached) if step <= start), len(reached))
        if voice == _MOST_VOICES:
            raise SourceError(f"a channel has more than {_MOST_VOICES} voices at once")
        if voice == len(reached):
            reached.append(0)
        silent_from = max(reached[voice], starts[bisect_right(starts, start) - 1]) if voice else reached[0]
        _add(part, starts, voice, silent_from, start, [SPACE if voice else REST])
        pitches = [Pitch(key, Value(kinds.PITCH, f"{_NAMES[key % 12]}{key // 12 - 1}")) for key in keys]
        _add(part, starts, voice, start, end, pitches)
        reached[voice] = end


def _add(part: Part, starts: Sequence[int], voice: int, start: int, end: int, pitches: list[Pitch]) -> None:
    """Add a chord or a rest, in as many pieces as the bar lines cut it into."""
    while start < end:
        index = bisect_right(starts, start) - 1
        stop = min(end, starts[index + 1])
        quarters = (stop - start) / STEPS
        piece = [pitch._replace(tied=stop < end and pitch.height >= 0) for pitch in pitches]
        event = Event(NOWHERE, NOWHERE, piece, duration_of(quarters), quarters, [])
        part.bars[index].voices.setdefault(str(voice), []).append(event)
        start = stop
