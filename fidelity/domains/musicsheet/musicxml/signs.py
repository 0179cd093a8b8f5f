"""Keys, metres, clefs and transpositions."""

from __future__ import annotations

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.model import Sign
from fidelity.domains.musicsheet.musicxml.generic import integer, text_of
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml import Element
from fidelity.tree import Kind, Value

_BEATS = compiled(r"[0-9]{1,3}(?:\+[0-9]{1,3}){0,15}")


def read_sign(element: Element, time: float) -> Sign | None:
    """The sign, or None if the element is none."""
    name = element.name
    staff = integer(element.get("number"))
    if name == "time":
        return _metre(element)._replace(time=time, staff=staff)
    if name == "key":
        return Sign(_value(kinds.KEY, _key(element), element), time, staff)
    if name == "clef":
        return Sign(_value(kinds.CLEF, _clef(element), element), time, staff or 1)
    if name == "transpose":
        return Sign(_value(kinds.TRANSPOSITION, _transposition(element), element), time, staff)
    return None


def _value(kind: Kind, name: str | None, element: Element) -> Value:
    """A sign of no usual form is called by all that it holds."""
    if name is None:
        name = ", ".join(f"{each.name} {text_of(each)}".strip() for each in element.walk() if each.is_element)
    return Value(kind, name, element.start, element.end)


def _holds_only(element: Element, *names: str) -> bool:
    found = [child.name for child in element.elements]
    return len(set(found)) == len(found) and set(found) <= set(names)


def _key(element: Element) -> str | None:
    fifths = integer(element.findtext("fifths"))
    if fifths is None or not _holds_only(element, "cancel", "fifths", "mode"):
        return None
    return spelling.key_name(fifths, element.findtext("mode"))


def _clef(element: Element) -> str | None:
    sign = element.findtext("sign")
    line, octaves = (integer(element.findtext(name, "0")) for name in ("line", "clef-octave-change"))
    if not sign or line is None or octaves is None or not _holds_only(element, "sign", "line", "clef-octave-change"):
        return None
    return spelling.clef_name(sign, line, octaves)


def _transposition(element: Element) -> str | None:
    semitones = integer(element.findtext("chromatic"))
    steps, octaves = (integer(element.findtext(name, "0")) for name in ("diatonic", "octave-change"))
    if semitones is None or octaves is None or not _holds_only(element, "diatonic", "chromatic", "octave-change"):
        return None
    unusual = "" if not element.find("diatonic") or steps == round(semitones * 7 / 12) else f" over {steps} steps"
    return f"{semitones + 12 * octaves:+} semitones{unusual}"


def _metre(element: Element) -> Sign:
    children = element.elements
    if [child.name for child in children] == ["senza-misura"]:
        return Sign(_value(kinds.METRE, "free", element))
    names, length, beat = [], 0.0, 0.0
    for above, below in zip(children[::2], children[1::2], strict=False):
        beats, unit = text_of(above), integer(text_of(below))
        if (above.name, below.name) == ("beats", "beat-type") and _BEATS.fullmatch(beats) and unit and unit > 0:
            names.append(f"{beats}/{unit}")
            beat = 4 / unit
            length += beat * sum(map(int, beats.split("+")))
    if not names or 2 * len(names) != len(children):
        return Sign(_value(kinds.METRE, None, element))
    symbol = element.get("symbol").removeprefix("normal")
    return Sign(_value(kinds.METRE, " + ".join(names), element), 0.0, None, length, beat, symbol)
