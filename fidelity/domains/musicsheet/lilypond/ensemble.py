"""Which staff and which voice the music that is being played belongs to."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.lilypond.expressions import Block, Command, Marks, Music
from fidelity.domains.musicsheet.lilypond.staves import Instrument, Singer, Thread
from fidelity.domains.musicsheet.model import NODE_BYTES, Event
from fidelity.tree import NOWHERE, Extent, Inherited, Node, Source, Value

_KEYBOARDS = ("PianoStaff", "GrandStaff")
_AFTER_MUSIC = ("addlyrics", "~", "(", ")", "[", "]")
_STAFFLESS = ("Lyrics", "ChordNames", "Dynamics", "FiguredBass", "FretBoards", "Devnull")


class Ensemble(ABC):
    """`played` holds the offsets of what the file has played before."""

    def __init__(self, source: Source, played: set[object]) -> None:
        self.instruments = [Instrument()]
        self.singers: dict[str, Singer] = {}
        self._source = source
        self._played = played
        self._time = 0.0
        self._thread = self._new_thread(self.instruments[0], 1, (NOWHERE, NOWHERE))
        self._singer = self._last_singer = Singer()
        self._staves: dict[str, tuple[Instrument, int]] = {}
        self._keyboard: Instrument | None = None
        self._in_staff = False
        self._verse: list[Music] | None = None
        self._beams_join = False

    @abstractmethod
    def _play(self, item: Music) -> None: ...

    def _once(self, node: Node) -> Node:
        """What a variable or a repeat plays again is reported where it is written, once."""
        if node.start in self._played and type(node) is Value and node.start != NOWHERE:
            self._source.unpack(NODE_BYTES)
            return Inherited(node, (node.start, node.end), "again")
        self._played.add(node.start)
        return node

    def _new_thread(self, instrument: Instrument, staff: int, at: Extent) -> Thread:
        instrument.threads.append(Thread(instrument, staff, self._time, self._time, at))
        return instrument.threads[-1]

    def _close(self, thread: Thread) -> None:
        thread.end = max(thread.end, self._time)
        if thread.waiting:
            thread.events.append((self._time, Event(*thread.at, [], None, 0.0, thread.waiting)))
            thread.waiting = []

    @contextmanager
    def _branch(self, instrument: Instrument, staff: int, at: Extent) -> Iterator[Thread]:
        outer = self._thread
        thread = self._thread = self._new_thread(instrument, staff, at)
        yield thread
        self._thread = outer

    def _together(self, items: Sequence[Music]) -> None:
        """The first branch with notes carries the voice on; the others are voices of their own."""
        divided = any(map(_is_divider, items))
        outer, singer, start = self._thread, self._singer, self._time
        end, opening = start, len(outer.events)
        carried, marks, outer.waiting = False, outer.waiting, []
        sung = False
        for branch in _branches(items, divided=divided):
            self._time, self._singer = start, Singer() if divided else singer
            notes = len(singer.notes)
            with self._branch(outer.instrument, outer.staff, outer.at) as thread:
                self._play(branch[0] if len(branch) == 1 else Block(branch, simultaneous=True))
            # With neither `\\` nor `\new Voice`, LilyPond sets the notes of both branches on shared stems.
            if thread.sounds and len(singer.notes) > notes:
                if sung:
                    first = thread.events[0][1]
                    first.marks.append(self._once(Value(kinds.ENGRAVING, "shares a voice", first.start, first.end)))
                sung = True
            if thread.sounds and not carried:
                outer.events += thread.events
                outer.checks += thread.checks
                outer.waiting, outer.sounds, carried = thread.waiting, True, True
                thread.events, thread.checks, thread.sounds = [], [], False
                outer.end = self._time
            elif thread.events:
                self._close(thread)
            else:
                marks += thread.waiting
            end = max(end, self._time)
        if carried:
            outer.events[opening][1].marks += marks
        elif end > start and marks:
            outer.events.append((start, Event(*outer.at, [], None, 0.0, marks)))
        else:
            outer.waiting = marks
        self._time, self._singer = end, singer

    def _context(self, command: Command) -> None:
        sort, label, outer = command.text, command.label, self._thread
        saved = self._singer, self._keyboard, self._in_staff, self._beams_join
        instrument, staff = outer.instrument, outer.staff
        is_voice = sort.endswith("Voice")
        needs_staff = is_voice and not self._in_staff and not outer.sounds
        if sort in _KEYBOARDS:
            instrument = self._keyboard = Instrument()
            self.instruments.append(instrument)
        elif needs_staff or (sort.endswith("Staff") and sort != "ChoirStaff"):
            if command.name == "context" and label in self._staves:
                instrument, staff = self._staves[label]
            elif command.name == "new" or label or not self._in_staff:
                instrument = self._keyboard or Instrument()
                if not self._keyboard:
                    self.instruments.append(instrument)
                staff = instrument.staves = instrument.staves + 1
                if label:
                    self._staves[label] = instrument, staff
                self._singer = Singer()
            self._in_staff = True
        elif sort in _STAFFLESS and sort != "ChordNames" and not self._in_staff:
            instrument = self.instruments[-1]
        if is_voice and (label or command.name == "new"):
            self._singer = self.singers.setdefault(label, Singer()) if label else Singer()
        instrument.details += map(self._once, command.nodes)
        if instrument is outer.instrument and staff == outer.staff and sort not in _STAFFLESS:
            self._play(command.music[0])
        else:
            with self._branch(instrument, staff, command.at) as thread:
                self._play(command.music[0])
                self._close(thread)
        self._singer, self._keyboard, self._in_staff, self._beams_join = saved


def _is_divider(item: Music) -> bool:
    return isinstance(item, Command) and item.name == "\\\\"


def _branches(items: Sequence[Music], *, divided: bool) -> list[list[Music]]:
    """What `<< >>` plays side by side: the stretches between its `\\\\`, or else each item with what marks it."""
    branches: list[list[Music]] = [[]]
    for item in items:
        follows = item.after if isinstance(item, Marks) else isinstance(item, Command) and item.name in _AFTER_MUSIC
        if _is_divider(item):
            branches.append([])
        elif follows and branches[-1]:
            branches[-1][-1] = Block([branches[-1][-1], item])
        elif divided:
            branches[-1].append(item)
        else:
            branches.append([item])
    return [branch for branch in branches if branch]
