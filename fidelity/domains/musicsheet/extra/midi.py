"""Standard MIDI files: https://midi.org/standard-midi-files"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.building import build_tune
from fidelity.domains.musicsheet.extra.library import music21_for
from fidelity.domains.musicsheet.extra.performance import parts_of
from fidelity.tree import SYNTAX, Group, Source, Value

# A few bytes can ask for years of silence, which would all be bars of rests.
_FREE_BARS = 200


def read_midi(source: Source) -> Group:
    with music21_for("MIDI") as music21:
        file = music21.midi.MidiFile()
        file.readstr(source.data)
        tracks = [sorted(_events(track, file.ticksPerQuarterNote)) for track in file.tracks]
        timed = [list(_timed(track, file.ticksPerQuarterNote)) for track in file.tracks]
        parts = parts_of(timed, _FREE_BARS + 4 * sum(map(len, timed)))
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


def _timed(track: Any, ticks_per_quarter: int) -> Iterator[tuple[float, str, Any]]:
    ticks = 0
    for event in track.events:
        if event.isDeltaTime():
            ticks += event.time
        else:
            yield ticks / ticks_per_quarter, _name(event), event


def _events(track: Any, ticks_per_quarter: int) -> Iterator[tuple[Fraction, str]]:
    for ticks, _, event in _timed(track, 1):
        if event.isNoteOff():
            what = f"note off {event.pitch}, channel {event.channel}"
        elif isinstance(event.data, bytes):
            what = f"{_name(event)} {repr(event.data)[1:] if event.data else ''}".strip()
        else:
            values = " ".join(str(each) for each in (event.parameter1, event.parameter2) if each is not None)
            what = f"{_name(event)} {values}, channel {event.channel}"
        yield Fraction(int(ticks), ticks_per_quarter), what
