"""Syllables, laid under their notes."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.lilypond.expressions import Command, Marks, Music
from fidelity.domains.musicsheet.lilypond.staves import Singer
from fidelity.domains.musicsheet.model import lyric
from fidelity.tree import Node, Text, Value


def lay_lyrics(verse: Sequence[Music], singer: Singer) -> list[Node]:
    """Give each note its syllable. Returns what is left over."""
    singer.verses += 1
    notes, index, every_note = singer.notes, 0, False
    waiting: list[Node] = []
    surplus: list[Command] = []
    for position, item in enumerate(verse):
        if isinstance(item, Marks):
            waiting += item.nodes
        if not isinstance(item, Command):
            continue
        if item.name == "ignoreMelismata":
            waiting += item.nodes
            every_note = bool(item.text)
        elif item.name in ("syllable", "skip"):
            while index < len(notes) and notes[index][1] and not every_note:
                index += 1
            if index >= len(notes):
                surplus.append(item)
                continue
            marks = notes[index][0].marks
            index += 1
            marks += [*waiting, *item.nodes]
            waiting = []
            if item.name == "skip":
                marks.append(Value(kinds.ENGRAVING, item.text, *item.at, "skipped syllable"))
            elif item.text.strip():
                after = verse[position + 1] if position + 1 < len(verse) else None
                join = after.name if isinstance(after, Command) else ""
                marks.append(lyric(item.text, str(singer.verses), *item.at, hyphen=join == "--", held=join == "__"))
        elif surplus:
            surplus.append(item)
    if surplus:
        words = " ".join(each.text.strip() or ("_" if each.name == "syllable" else each.name) for each in surplus)
        words = words.replace(" --", "-").replace(" __", "_")
        waiting.append(Text(kinds.LYRIC, words, surplus[0].at[0], surplus[-1].at[1], "lyric with no note"))
        # With no notes to go under, the lengths of the syllables are what places them.
        if lengths := [f"{index}: {node.shown}" for index, each in enumerate(surplus, 1) for node in each.nodes]:
            waiting.append(Value(kinds.ENGRAVING, ", ".join(lengths), waiting[-1].start, waiting[-1].end, "syllables"))
    return waiting
