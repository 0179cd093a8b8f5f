"""MEI: https://music-encoding.org/guidelines/"""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.building import build_tune
from fidelity.domains.musicsheet.extra.library import check_metre, music21_for
from fidelity.domains.musicsheet.extra.streams import nowhere, parts_of
from fidelity.errors import SourceError
from fidelity.syntax.xml import COMMENT, Element, read_xml
from fidelity.tree import Extent, Group, Node, Source, Text, Value

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_LAYOUT_ELEMENTS = ("beam", "sb", "pb")
_LAYOUT_ATTRIBUTES = (_ID, "stem.dir", "stem.len", "curvedir", "place", "ho", "vo", "x", "y", "width", "color")
_METRE_ATTRIBUTES = ("meter.count", "meter.unit", "count", "unit")
_FIELDS = ("title", "composer", "lyricist", "arranger")


def read_mei(source: Source) -> Group:
    if "<!ENTITY" in source.text:
        raise SourceError("it declares entities, which are not expanded")
    document = read_xml(source)
    everything = [element for top in document.children for element in top.walk()]
    counts: Counter[str] = Counter()
    # An id is arbitrary, so a link names its target by its kind and its number.
    targets: dict[str, str] = {}
    places: dict[str, Extent] = {}
    for element in everything:
        counts[element.name] += 1
        if element.name in ("scoreDef", "staffDef", "meterSig"):
            check_metre(*re.findall("[0-9]+", " ".join(map(element.get, _METRE_ATTRIBUTES))))
        if label := element.get(_ID):
            targets[f"#{label}"] = f"#{element.name}{counts[element.name]}"
            places[label] = element.start, element.end
    header: list[Node] = []
    records: list[Node] = []
    for element in everything:
        at = element.start, element.end
        if element.name == COMMENT:
            header.append(Text(kinds.COMMENT, element.text, *at))
        elif element.name in _FIELDS and not element.children and element.text.strip():
            header.append(Text(kinds.FIELD, element.text, *at, f"{element.get('type')} {element.name}".strip()))
        elif element.is_element and element.name not in _LAYOUT_ELEMENTS:
            records.append(_record(element, targets))

    definitions = [(element.start, element.end) for element in everything if element.name == "scoreDef"]
    defined = {"KeySignature", "TimeSignature"} | (set() if counts["clef"] else {"Clef"})

    def locate(element: Any) -> Extent:
        if len(definitions) == 1 and defined.intersection(element.classes):
            return definitions[0]
        return places.get(element.id) or nowhere(element)

    with music21_for("MEI") as music21:
        parts = parts_of(music21.mei.base.MeiToM21Converter(source.text).run(), locate)
    tune = build_tune(source, header, parts, 0, len(source.text))
    return Group(kinds.BOOK, [tune, Group(kinds.TRANSCRIPT, records, name="mei")], 0, len(source.text))


def _record(element: Element, targets: dict[str, str]) -> Node:
    written = sorted(each for each in element.attributes.items() if each[0] not in _LAYOUT_ATTRIBUTES)
    text = " ".join(element.own_text.split())
    shown = " ".join([element.name, *(f'{name.rpartition("}")[2]}="{value}"' for name, value in written), text])
    resolved = [(name, [targets.get(word, word) for word in value.split()]) for name, value in written]
    # The count keeps the nesting: what follows an element is otherwise like what it holds.
    meaning = repr((element.name, resolved, text, _count_children(element)))
    end = element.end if text else element.inner_start
    return Value(kinds.TRANSCRIPT, shown.strip(), element.start, end, None, meaning)


def _count_children(element: Element) -> int:
    return sum(_count_children(child) if child.name in _LAYOUT_ELEMENTS else 1 for child in element.elements)
