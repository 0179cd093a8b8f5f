"""Cuts staves into bars. LilyPond writes no plain bar lines: they follow from the metre."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.lilypond.staves import BAR_REST, Instrument, Thread, instant
from fidelity.domains.musicsheet.model import (
    NODE_BYTES,
    OVERFULL_BAR,
    PADDING,
    Bar,
    BarLine,
    Direction,
    Event,
    Part,
    Sign,
    duration_of,
)
from fidelity.domains.musicsheet.spelling import length_name
from fidelity.tree import NOWHERE, Inherited, Source, Value

FAILED_BAR_CHECK = "failed-bar-check"

_NEAR = 1e-4
_COMMON_TIME = Sign(Inherited(Value(kinds.METRE, "4/4"), (NOWHERE, NOWHERE)), 0.0, None, 4.0, 1.0)


def parts_of(source: Source, instruments: Sequence[Instrument]) -> list[Part]:
    """What is on no staff, such as chord names, goes to the first that has notes."""
    sounding = [any(thread.sounds for thread in each.threads) for each in instruments]
    staffed = [each for each, sounds in zip(instruments, sounding, strict=True) if sounds] or [instruments[0]]
    first = staffed[0]
    for each, sounds in zip(instruments, sounding, strict=True):
        if not sounds and each is not first:
            first.threads += each.threads
            first.details += each.details
            first.signs[:0] = each.signs
            first.timing += each.timing
            first.lines = each.lines | first.lines
            first.unmeasured |= each.unmeasured
    # Metres and bar lines hold for the whole score, on whichever staff they are written.
    score = Instrument(unmeasured=any(each.unmeasured for each in staffed))
    for each in reversed(staffed):
        score.signs += [sign for sign in each.signs if sign.node.kind is kinds.METRE]
        score.lines |= each.lines
        score.timing = each.timing or score.timing
    source.unpack(len(staffed) * (len(score.signs) + len(score.lines) + len(score.timing)) * NODE_BYTES // 4)
    return [_Cutter(source, each, score).part() for each in staffed]


class _Cutter:
    def __init__(self, source: Source, instrument: Instrument, score: Instrument) -> None:
        self._source = source
        self._instrument = instrument
        self._score = score
        self._end = max(thread.end for thread in instrument.threads)
        own = [sign for sign in instrument.signs if sign.node.kind is kinds.METRE]
        # A staff that states its changes of metre keeps to them, so that a fault in another stays there.
        shared = [] if any(sign.time for sign in own) else score.signs
        metres = {instant(sign.time): sign for sign in (_COMMON_TIME, *shared, *own) if sign.time <= self._end + _NEAR}
        stated = {instant(sign.time) for sign in own}
        self._signs = [sign for time, sign in metres.items() if time not in stated] + instrument.signs
        self._metres = sorted(metres.items())
        self._downbeats = list(self._measure())
        known = {*self._downbeats, instant(self._end)}
        self._lines = {time: line for time, line in score.lines.items() if time in known} | instrument.lines
        self._starts = sorted(time for time in {0.0, *self._downbeats, *self._lines} if time < self._end - _NEAR)
        self._starts = self._starts or [0.0]
        self._bars = [Bar() for _ in self._starts]

    def part(self) -> Part:
        instrument, bars = self._instrument, self._bars
        details = sorted(instrument.details, key=lambda node: node.kind is not kinds.PART_NAME)
        title = details[0].shown if details and details[0].kind is kinds.PART_NAME else ""
        part = Part(title, details, self._lines.get(0.0, BarLine()), bars, bar_lines_written=False)
        for bar, end in zip(bars, [*self._starts[1:], instant(self._end)], strict=True):
            if end and end in self._lines:
                bar.closing = replace(self._lines[end])
        # A repeat from the very start needs no sign, but other formats may print one.
        if next((line.plays for _, line in sorted(self._lines.items()) if line.plays or line.opens_repeat), 0):
            part.opening = replace(part.opening, opens_repeat=True)
        for sign in self._signs:
            index = self._index(sign.time)
            bars[index].signs.append(sign._replace(time=max(sign.time - self._starts[index], 0.0)))
        upbeats = {instant(time): each for time, each in instrument.timing or self._score.timing if each.text}
        for each in upbeats.values():
            details.append(Inherited(Value(kinds.TIMING, each.text, *each.at, "upbeat"), each.at, "upbeat"))
        voices: dict[int, list[float]] = {}
        for thread in instrument.threads:
            if not self._score.unmeasured:
                self._check(thread)
            if thread.sounds:
                ends = voices.setdefault(thread.staff, [])
                self._source.unpack(len(ends))
                start = thread.events[0][0]
                lane = next((lane for lane, end in enumerate(ends) if end < start + _NEAR), len(ends))
                name = f"{thread.staff}.{lane}"
                part.staves[name] = thread.staff
                ends[lane : lane + 1] = [self._voice(thread, name, ends[lane] if lane < len(ends) else 0.0)]
            elif thread.events:
                self._directions(thread, part)
        return part

    def _measure(self) -> Iterator[float]:
        """The time of each bar line that the metre makes."""
        timing = self._instrument.timing or self._score.timing
        changes = [(time, 0, "time", sign.bar_length) for time, sign in self._metres]
        changes += [(instant(time), 1, command.name, float(command.number)) for time, command in timing]
        start, length, due, paused = 0.0, 4.0, 4.0, None
        for time, _, name, amount in [*sorted(changes), (self._end, 2, "", 0.0)]:
            until = min(time, self._end) + _NEAR
            if paused is None and due < until:
                self._source.unpack(int((until - due) / length) * NODE_BYTES)
                while due < until:
                    yield instant(due)
                    start, due = due, due + length
            if name == "time":
                length = amount
                due = start + length if start + length > time + _NEAR else time + length
            elif name == "partial":
                due = time + amount
            elif name == "cadenzaOn" and paused is None:
                paused = time
            elif name == "cadenzaOff" and paused is not None:
                start, due, paused = start + time - paused, due + time - paused, None
                if abs(start - time) < _NEAR:
                    yield instant(time)

    def _index(self, time: float) -> int:
        return bisect_right(self._starts, time + _NEAR) - 1

    def _bar_length(self, time: float) -> float:
        return self._metres[bisect_right(self._metres, time + _NEAR, key=lambda each: each[0]) - 1][1].bar_length

    def _voice(self, thread: Thread, name: str, reached: float) -> float:
        """Put the thread's events in their bars. Returns the time at which it ends."""
        events: list[Event] = []
        next_bar, bar_start = -1.0, 0.0
        for time, event in self._spread(thread):
            if time > next_bar:
                index = self._index(time)
                events = self._bars[index].voices.setdefault(name, [])
                bar_start = self._starts[index]
                next_bar = self._starts[index + 1] - _NEAR if index + 1 < len(self._starts) else float("inf")
            if time > reached + _NEAR:
                event.marks.append(_silence(time - reached, event.start, event.end, "silence before"))
                if time > bar_start + _NEAR:
                    events.append(_padding(time - max(reached, bar_start), event))
            events.append(event)
            reached = time + event.length
        if thread.end > reached + _NEAR and events:
            last = thread.events[-1][1]
            events[-1].marks.append(_silence(thread.end - reached, last.start, last.end, "silence after"))
            if (rest := min(thread.end, next_bar + _NEAR) - reached) > _NEAR:
                events.append(_padding(rest, last))
        return max(reached, thread.end)

    def _spread(self, thread: Thread) -> Iterator[tuple[float, Event]]:
        """The events that say anything, with a rest of several bars as one for each."""
        for time, event in thread.events:
            if event.pitches and event.pitches[0] is BAR_REST and event.length > self._bar_length(time) + _NEAR:
                length = self._bar_length(time)
                count = ceil(event.length / length - _NEAR)
                self._source.unpack(count * 2 * NODE_BYTES)
                for turn in range(count):
                    own = min(length, event.length - turn * length)
                    duration = duration_of(own)
                    marks = [] if turn else event.marks
                    yield time + turn * length, replace(event, duration=duration, length=own, marks=marks)
            elif event.pitches or event.marks:
                yield time, event

    def _directions(self, thread: Thread, part: Part) -> None:
        """The marks of spacers and chord names go to the notes that sound with them."""
        for time, event in thread.events:
            index = self._index(time)
            delay = time - self._starts[index]
            self._bars[index].directions += [Direction(mark, delay, thread.staff) for mark in event.marks]
        if thread.end > thread.start + _NEAR:
            last = thread.events[-1][1]
            length = length_name(thread.end - thread.start)
            part.details.append(Value(kinds.ENGRAVING, length, last.start, last.end, "length of spacers"))

    def _check(self, thread: Thread) -> None:
        """A fault puts all the later checks out by as much, so only a change in that is a problem."""
        drift, previous = 0.0, thread.start
        for time, at in thread.checks:
            index = bisect_right(self._downbeats, time + _NEAR)
            late = time - (self._downbeats[index - 1] if index else 0.0)
            if late > _NEAR and abs(late - drift) > _NEAR:
                length = self._bar_length(time - 2 * _NEAR if time else 0)
                if length < time - previous < 2 * length:
                    self._source.problem(OVERFULL_BAR, "the bar holds more than the metre allows", at=at)
                else:
                    self._source.problem(FAILED_BAR_CHECK, "the bar check is not at a bar line", at=at)
            drift, previous = late, time


def _silence(length: float, start: int, end: int, name: str) -> Value:
    return Value(kinds.TIMING, length_name(length), start, end, name)


def _padding(length: float, near: Event) -> Event:
    return Event(near.start, near.end, [PADDING], duration_of(length), length, [])
