"""The syllables of a w: line, laid under their notes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.abc.fields import unescaped
from fidelity.domains.musicsheet.model import Event, lyric
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node, Text

_TOKEN = compiled(r"(?:\\.|[^\s\\_*|-])++|[-_*|]")


@dataclass(slots=True)
class _Syllable:
    text: str
    start: int
    end: int
    note: int
    hyphen: bool = False
    held: bool = False


def lay_lyrics(
    text: str, spans: Sequence[tuple[int, int]], verse: int, notes: Sequence[tuple[int, Event]]
) -> Node | None:
    """Give each note, listed with its bar, its syllable. Returns those that are left over."""
    surplus = []
    for syllable in _syllables(text, spans, [bar for bar, _ in notes]):
        if syllable.note >= len(notes):
            surplus.append(syllable)
            continue
        words = unescaped(syllable.text.replace("\\-", "-").replace("\\~", "\0").replace("~", " ").replace("\0", "~"))
        node = lyric(words, str(verse), syllable.start, syllable.end, hyphen=syllable.hyphen, held=syllable.held)
        notes[syllable.note][1].marks.append(node)
    if not surplus:
        return None
    words = " ".join(each.text + "-" * each.hyphen for each in surplus)
    return Text(kinds.LYRIC, words, surplus[0].start, surplus[-1].end, "lyric with no note")


def _syllables(text: str, spans: Sequence[tuple[int, int]], bars: Sequence[int]) -> Iterator[_Syllable]:
    last: _Syllable | None = None
    note = 0
    at_bar_start = True
    for token in (token for span in spans for token in _TOKEN.finditer(text, *span)):
        sign = token[0]
        if sign == "|":
            if note < len(bars) and (note or not at_bar_start):
                bar = bars[note if at_bar_start else note - 1]
                while note < len(bars) and bars[note] == bar:
                    note += 1
            at_bar_start = True
            continue
        if sign == "-" and last:
            last.hyphen = True
            if last.end == token.start():
                continue
        elif sign == "_" and last:
            last.held = True
        elif sign not in ("-", "_", "*"):
            if last:
                yield last
            last = _Syllable(sign, *token.span(), note)
        note += 1
        at_bar_start = False
    if last:
        yield last
