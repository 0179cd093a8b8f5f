"""A file's scores, played out as tunes, with the variables that none of them plays."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.building import build_tune, titled
from fidelity.domains.musicsheet.lilypond.bars import parts_of
from fidelity.domains.musicsheet.lilypond.expressions import Music, Variable
from fidelity.domains.musicsheet.lilypond.lyrics import lay_lyrics
from fidelity.domains.musicsheet.lilypond.performer import Performer
from fidelity.domains.musicsheet.lilypond.staves import Singer
from fidelity.domains.musicsheet.lilypond.toplevel import Score, TopLevel
from fidelity.domains.musicsheet.model import Part
from fidelity.tree import Group, Node, Source, Value


def read_lilypond(source: Source) -> Group:
    written = TopLevel(source)
    written.read()
    return Group(kinds.BOOK, titled(_Book(source, written).tunes()), 0, len(source.text))


class _Book:
    def __init__(self, source: Source, written: TopLevel) -> None:
        self._source = source
        self._scanner = written.scanner
        self._header = written.header
        self._scores = written.scores
        self._variables = written.variables
        self._played: set[object] = set()

    def tunes(self) -> list[Node]:
        printed = any(score.outputs != {"\\midi"} for score in self._scores)
        tunes: list[tuple[Score, list[Part]]] = []
        for score in self._scores:
            # A score that only plays the printed one again is a setting, not more music.
            if printed and score.outputs == {"\\midi"} and not score.notes:
                self._header.append(self._scanner.settings(score.start, score.end, "\\score for MIDI"))
            else:
                tunes.append((score, self._perform(score.music, score.header)))
        tunes = tunes or [(Score(0), [])]
        self._keep_unused(tunes[-1][1])
        first = tunes[0][0]
        first.header += [*self._header, *self._scanner.comments.values()]
        first.start = 0
        if len(tunes) == 1:
            first.end = len(self._source.text)
        return [build_tune(self._source, score.header, parts, score.start, score.end) for score, parts in tunes]

    def _perform(self, music: list[Music], header: list[Node]) -> list[Part]:
        performer = Performer(self._source, self._played)
        performer.perform(music)
        for singer, verse in performer.verses:
            found = performer.singers.get(singer) if isinstance(singer, str) else singer
            left = lay_lyrics(verse, found or Singer())
            if found is None and singer:
                left.append(Value(kinds.ENGRAVING, str(singer), name="voice of lyrics"))
            header += left
        return parts_of(self._source, performer.instruments)

    def _keep_unused(self, parts: list[Part]) -> None:
        """Notes that no score plays are still read as notes, so that a file cut before its score keeps them."""
        named = {used for variable in self._variables for used in variable.uses}
        offsets = list(accumulate(map(_first_offset, parts), max))
        outermost = [variable for variable in self._variables if variable not in named]
        for variable in (*outermost, *reversed(self._variables)):
            if self._has_unplayed_music(variable):
                label = Value(kinds.OTHER, variable.name, variable.at[0], variable.at[0] + 1, "unused variable")
                for part in self._perform([variable], self._header):
                    part.details.append(label)
                    if start := _first_offset(part):
                        part.title = part.title or variable.name
                        index = bisect_right(offsets, start)
                        offsets.insert(index, start)
                        parts.insert(index, part)
                    else:
                        self._header += [*part.details, *(each.node for bar in part.bars for each in bar.directions)]
        for variable in self._variables:
            if not variable.used:
                self._header.append(self._scanner.settings(*variable.at, variable.name))

    def _has_unplayed_music(self, variable: Variable) -> bool:
        seen, waiting = {variable}, [variable]
        while waiting:
            each = waiting.pop()
            if not each.used:
                if each.value and (each.notes or each.syllables):
                    return True
                self._source.unpack(len(each.uses) * 64)
                waiting += [used for used in each.uses if used not in seen]
                seen.update(each.uses)
        return False


def _first_offset(part: Part) -> int:
    return next((events[0].start for bar in part.bars for events in bar.voices.values() if events), 0)
