"""What is written around the notes: notations, lyrics, directions and chord symbols."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.model import lyric
from fidelity.domains.musicsheet.musicxml.generic import attributes, integer, kept, number, others, text_of
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml import Element
from fidelity.tree import Node, Text, Value, canonical_number

_CHORD_KINDS = {
    "major": "",
    "minor": "m",
    "augmented": "aug",
    "diminished": "dim",
    "dominant": "7",
    "major-seventh": "maj7",
    "minor-seventh": "m7",
    "diminished-seventh": "dim7",
    "augmented-seventh": "aug7",
    "half-diminished": "m7b5",
    "major-minor": "mmaj7",
    "major-sixth": "6",
    "minor-sixth": "m6",
    "dominant-ninth": "9",
    "major-ninth": "maj9",
    "minor-ninth": "m9",
    "dominant-11th": "11",
    "major-11th": "maj11",
    "minor-11th": "m11",
    "dominant-13th": "13",
    "major-13th": "maj13",
    "minor-13th": "m13",
    "suspended-second": "sus2",
    "suspended-fourth": "sus4",
    "power": "5",
}
_HAIRPINS = {"crescendo": "crescendo", "diminuendo": "diminuendo", "stop": "hairpin end"}
_SLURS = {"start": "slur start", "stop": "slur end"}
_VERSE = compiled(r"(?:part[0-9]+)?verse(?=[0-9])")
# The number of a slur or a line only pairs its ends.
_LABELS = ("number",)


def notations(element: Element) -> Iterator[Node]:
    """All but the ties, which belong to a pitch."""
    for child in element.elements:
        name, at = child.name, (child.start, child.end)
        if name in ("articulations", "ornaments", "technical"):
            yield from map(_articulation, child.elements)
        elif name == "slur" and child.get("type") in _SLURS:
            yield Value(kinds.SLUR, _SLURS[child.get("type")], *at)
        elif name == "fermata":
            yield _fermata(child)
        elif name == "dynamics":
            yield from _dynamics(child)
        elif name == "tuplet" and child.get("type") in ("start", "stop"):
            if child.get("type") == "start":
                yield Value(kinds.TUPLET, "tuplet", *at)
        elif name == "arpeggiate":
            yield Value(kinds.ARTICULATION, f"arpeggio {child.get('direction')}".strip(), *at)
        elif name not in ("tied", "slur") or child.get("type") not in ("start", "stop", "continue"):
            yield kept(child, ignoring=_LABELS)


def _articulation(element: Element) -> Node:
    text = text_of(element)
    if element.name == "fingering" and text:
        return Value(kinds.FINGERING, text, element.start, element.end)
    # Which way up a marcato stands is layout.
    if text or element.children or (element.name != "strong-accent" and attributes(element)):
        return kept(element, kinds.ARTICULATION, _LABELS)
    return Value(kinds.ARTICULATION, element.name.replace("-", " "), element.start, element.end)


def _fermata(element: Element) -> Node:
    shape = text_of(element).removeprefix("normal")
    return Value(kinds.ARTICULATION, f"{shape} fermata".strip(), element.start, element.end)


def _dynamics(element: Element) -> Iterator[Node]:
    for child in element.elements:
        yield Value(kinds.DYNAMIC, text_of(child) or child.name, child.start, child.end)


def bar_line_mark(element: Element) -> Node:
    if element.name == "fermata":
        return _fermata(element)
    if element.name in ("segno", "coda"):
        return Value(kinds.DIRECTION, element.name, element.start, element.end)
    return kept(element)


def syllable(element: Element, count: int) -> Iterator[Node]:
    """A lyric, which is its note's `count`th."""
    words, hyphen, held = [], False, False
    for child in element.elements:
        if child.name == "text":
            words.append(child.own_text)
        elif child.name == "elision":
            words.append(" ")
        elif child.name == "syllabic" and text_of(child) in ("single", "begin", "middle", "end"):
            hyphen = text_of(child) in ("begin", "middle")
        elif child.name == "extend":
            held = child.get("type", "start") == "start"
        elif child.name not in ("end-line", "end-paragraph"):
            yield kept(child)
    if (text := "".join(words)).strip():
        verse = _VERSE.sub("", element.get("number")) or str(count)
        yield lyric(text, verse, element.start, element.end, hyphen=hyphen, held=held)
    yield from attributes(element, kinds.ENGRAVING, ("number", "name"))


def direction(element: Element) -> list[Node]:
    marks = attributes(element, kinds.ENGRAVING, ("directive",))
    for child in element.elements:
        if child.name == "direction-type":
            for each in child.elements:
                marks += _direction_type(each)
                marks += [Value(kinds.ENGRAVING, word, each.start, each.end) for word in _variants(each)]
        elif child.name not in ("offset", "staff", "voice", "sound"):
            marks.append(kept(child))
    # One text is written as several where its font changes.
    if len(words := [mark for mark in marks if mark.kind is kinds.WORDS]) > 1:
        marks = [mark for mark in marks if mark.kind is not kinds.WORDS]
        marks.append(Text(kinds.WORDS, " ".join(each.shown for each in words), words[0].start, words[-1].end))
    for each in element.findall("sound"):
        marks += sound(each, next((mark for mark in marks if mark.kind is kinds.TEMPO), None))
    return marks


def _variants(element: Element) -> Iterator[str]:
    if element.get("print-object") == "no":
        yield "not printed"
    if element.get("niente") == "yes":
        yield "niente"


def _direction_type(element: Element) -> Iterator[Node]:
    name, at = element.name, (element.start, element.end)
    if name == "words":
        if text_of(element):
            yield Text(kinds.WORDS, element.own_text, *at)
    elif name == "dynamics":
        yield from _dynamics(element)
    elif name == "wedge" and element.get("type") in _HAIRPINS:
        yield Value(kinds.DYNAMIC, _HAIRPINS[element.get("type")], *at)
    elif name == "rehearsal":
        yield Value(kinds.SECTION, text_of(element), *at)
    elif name in ("segno", "coda"):
        yield bar_line_mark(element)
    elif name == "metronome" and (tempo := _metronome(element)):
        yield Value(kinds.TEMPO, tempo, *at)
    elif element.get("type") != "continue":
        yield kept(element, kinds.DIRECTION, _LABELS)


def _metronome(element: Element) -> str | None:
    names = [child.name for child in element.elements]
    beat, dots = spelling.NOTE_VALUES.get(element.findtext("beat-unit")), names.count("beat-unit-dot")
    if beat is None or dots > 4 or names != ["beat-unit", *["beat-unit-dot"] * dots, "per-minute"]:
        return None
    rate = element.findtext("per-minute")
    return spelling.tempo_name(spelling.dotted(beat, dots), canonical_number(rate) or rate)


def sound(element: Element, printed: Node | None = None) -> list[Node]:
    """How it is played back. A tempo counts in full unless a metronome mark is `printed` with it."""
    marks = [*attributes(element, kinds.PLAYBACK, ("tempo",)), *(kept(c, kinds.PLAYBACK) for c in element.elements)]
    if tempo := element.get("tempo"):
        name = spelling.tempo_name(Fraction(1), canonical_number(tempo) or tempo)
        if printed is None:
            marks.append(Value(kinds.TEMPO, name, element.start, element.end))
            marks.append(Value(kinds.ENGRAVING, "not printed", element.start, element.end, "metronome mark"))
        elif not _same_speed(printed.meaning, tempo):
            marks.append(Value(kinds.PLAYBACK, name, element.start, element.end, "played tempo"))
    return marks


def _same_speed(printed: str, quarters: str) -> bool:
    beat, _, rate = printed.partition(" = ")
    length, written, played = spelling.LENGTHS.get(beat), number(rate), number(quarters)
    return bool(length and written and played and abs(length * written - played) < 0.5)


def harmony(element: Element) -> Iterator[Node]:
    root, kind = _letter(element.find("root"), "root"), element.find("kind")
    if root is None or kind is None or len(element.findall("root")) > 1:
        yield kept(element, kinds.CHORD_SYMBOL).changed(name=None)
        return
    quality = text_of(kind)
    if quality == "none":
        name = kind.get("text") or "N.C."
    else:
        name = root + (kind.get("text") if quality == "other" else _CHORD_KINDS.get(quality, f" {quality}"))
    name += "".join(map(_degree, element.findall("degree")))
    known = ["root", "kind", "offset", "staff"]
    if bass := _letter(element.find("bass"), "bass"):
        name += f"/{bass}"
        known.append("bass")
    yield Value(kinds.CHORD_SYMBOL, spelling.chord_name(name), element.start, element.end)
    yield from (node for node in others(element, known) if node.name != "degree")


def _letter(element: Element | None, prefix: str) -> str | None:
    if element is None:
        return None
    step, alter = element.findtext(f"{prefix}-step"), number(element.findtext(f"{prefix}-alter", "0"))
    return step + spelling.accidental(float(alter)) if step and alter is not None else None


def _degree(element: Element) -> str:
    how, alter = element.findtext("degree-type"), element.findtext("degree-alter", "0")
    semitones = integer(alter)
    sign = alter if semitones is None else spelling.accidental(semitones)
    return {"alter": "", "subtract": "no"}.get(how, how) + sign + element.findtext("degree-value")
