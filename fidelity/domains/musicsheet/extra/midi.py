"""Standard MIDI files: https://midi.org/standard-midi-files"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.building import build_tune
from fidelity.domains.musicsheet.extra.library import check_metre, music21_for
from fidelity.domains.musicsheet.extra.streams import nowhere, parts_of
from fidelity.errors import SourceError
from fidelity.tree import SYNTAX, Group, Source, Value

# A few bytes can ask for years of silence, and music21 makes a bar of rests for all of it.
_FREE_BARS = 200


def read_midi(source: Source) -> Group:
    with music21_for("MIDI") as music21:
        file = music21.midi.MidiFile()
        file.readstr(source.data)
        tracks = [sorted(_events(track, file.ticksPerQuarterNote)) for track in file.tracks]
        metres = [each.data for track in file.tracks for each in track.events if _name(each) == "time signature"]
        check_metre(*(number for data in metres for number in (data[0], 2 ** data[1])))
        shortest_bar = min((Fraction(4 * data[0], 2 ** data[1]) for data in metres), default=4)
        longest = max((track[-1][0] for track in tracks if track), default=0)
        if longest / min(shortest_bar, 4) * len(tracks) > _FREE_BARS + len(source.data):
            raise SourceError("it lasts for more bars than it has bytes")
        parts = parts_of(music21.midi.translate.midiFileToStream(file), nowhere)
    if _chunks_end(source.data) != len(source.data):
        source.problem(SYNTAX, "the file does not end where its last track does")
    records = [
        Value(kinds.TRANSCRIPT, f"track {number}, after {time} quarters: {what}")
        for number, track in enumerate(tracks, 1)
        for time, what in track
        if what != "end of track"
    ]
    return Group(kinds.BOOK, [build_tune(source, [], parts, 0, 0), Group(kinds.TRANSCRIPT, records, name="midi")])


def _chunks_end(data: bytes) -> int:
    end = 0
    while end < len(data):
        end += 8 + int.from_bytes(data[end + 4 : end + 8])
    return end


def _name(event: Any) -> str:
    return str(getattr(event.type, "name", event.type)).lower().replace("_", " ")


def _events(track: Any, ticks_per_quarter: int) -> Iterator[tuple[Fraction, str]]:
    ticks = 0
    for event in track.events:
        if event.isDeltaTime():
            ticks += event.time
            continue
        if event.isNoteOff():
            what = f"note off {event.pitch}, channel {event.channel}"
        elif isinstance(event.data, bytes):
            what = f"{_name(event)} {repr(event.data)[1:] if event.data else ''}".strip()
        else:
            values = " ".join(str(each) for each in (event.parameter1, event.parameter2) if each is not None)
            what = f"{_name(event)} {values}, channel {event.channel}"
        yield Fraction(ticks, ticks_per_quarter), what
