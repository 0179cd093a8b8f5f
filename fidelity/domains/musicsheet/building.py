"""From parts to a tune, which holds its fields and its voices."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.model import INSTANT, NODE_BYTES, Bar, Event, Part
from fidelity.domains.musicsheet.spelling import length_name
from fidelity.domains.musicsheet.voices import VoiceWriter, Written
from fidelity.tree import NOWHERE, Group, Node, Source


def build_tune(source: Source, header: Sequence[Node], parts: Sequence[Part], start: int, end: int) -> Group:
    """One piece of music. Fields of different names may come in any order."""
    written: Written = set()
    voices: list[Node] = []
    for number, part in enumerate(parts, 1):
        title = part.title or (f"part {number}" if len(parts) > 1 else "")
        voices += _voices(source, part, title, written)
    fields = sorted(header, key=lambda node: (node.kind.name, node.name or ""))
    name = next((node.meaning for node in header if node.name == "title"), None)
    return Group(kinds.TUNE, [*fields, *voices], start, end, key=name, title="")


def titled(tunes: Sequence[Node]) -> list[Node]:
    """Where there are several tunes, a path begins with the tune's title."""
    if sum(node.kind is kinds.TUNE for node in tunes) < 2:
        return list(tunes)
    return [node.changed(title=None) if node.kind is kinds.TUNE else node for node in tunes]


def _voices(source: Source, part: Part, title: str, written: Written) -> Iterator[Group]:
    names = {name for bar in part.bars for name in bar.voices} or {""}
    ordered = sorted(names, key=lambda name: (part.staves.get(name, 1), len(name), name))
    source.unpack((len(ordered) - 1) * sum(1 + len(bar.signs) for bar in part.bars) * NODE_BYTES)
    for bar in part.bars:
        if bar.directions:
            _attach_directions(bar, ordered, part.staves)
    staves = {part.staves.get(name, 1) for name in ordered}
    first_bar = part.bars[0].voices.values() if len(part.bars) > 1 else ()
    upbeat = max((sum(event.length for event in events) for events in first_bar), default=0.0)
    for index, name in enumerate(ordered):
        nodes = VoiceWriter(source, part, name, written, staves if index == 0 else None).write(upbeat)
        placed = [event for bar in part.bars for event in bar.voices.get(name, ())]
        start, end = (placed[0].start, placed[-1].end) if placed else (NOWHERE, NOWHERE)
        if index == 0:
            nodes = [*part.details, *nodes]
        if placed or part.details or any(node.weight for node in nodes):
            step = " > ".join(filter(None, (title, f"voice {index + 1}" if len(ordered) > 1 else "")))
            yield Group(kinds.VOICE, nodes, start, max(start, end), title=step)


def _attach_directions(bar: Bar, names: Sequence[str], staves: dict[str, int]) -> None:
    """Give each direction to the note that sounds then, in the first voice of its staff that plays."""
    playing = [name for name in names if name in bar.voices] or [names[0]]
    first_on = {staves.get(name, 1): name for name in reversed(playing)}
    notes: dict[str, tuple[list[float], list[Event], float]] = {}
    for name in first_on.values():
        events = bar.voices.setdefault(name, [])
        times = [0.0, *accumulate(event.length for event in events)]
        sounding = [index for index, event in enumerate(events) if event.length > 0]
        notes[name] = [times[index] for index in sounding], [events[index] for index in sounding], times[-1]
    for node, time, staff in bar.directions:
        name = first_on.get(staff, playing[0])
        onsets, events, length = notes[name]
        index = max(bisect_left(onsets, time + INSTANT) - 1, 0)
        if events and time < length - INSTANT:
            delay, event = time - onsets[index], events[index]
        else:
            delay, event = time - length, Event(node.start, node.end, [], None, 0.0, [])
            bar.voices[name].append(event)
        if abs(delay) > INSTANT:
            node = node.changed(name=f"{node.name or node.kind.name} after {length_name(delay)}")
        event.marks.append(node)
