"""The elements of a script, which all its layouts share."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.syntax.patterns import Pattern, compiled
from fidelity.tree import Group, Heading, Kind, Mark, Node, Text, Value
from fidelity.tree.words import folded

SCRIPT = Kind("script", ordered=True)
TITLE_PAGE = Kind("title page", loose=True)
FIELD = Kind("field")
FIELD_TEXT = Kind("text")
SECTION = Kind("section")
LEVEL = Kind("level", "remark")
SECTION_NAME = Kind("section name")
SCENE = Kind("scene")
SCENE_HEADING = Kind("scene heading", "essential")
SCENE_NUMBER = Kind("scene number", "essential")
ACTION = Kind("action", flows=True)
TRANSITION = Kind("transition", family="action")
DIRECTION = Kind("direction", family="action")
ROLE = Kind("role")
DESCRIPTION = Kind("description")
SPEECH = Kind("speech", ordered=True, record=True)
CHARACTER = Kind("character", "essential")
EXTENSION = Kind("extension")
DUAL = Kind("dual dialogue", loose=True)
PARENTHETICAL = Kind("parenthetical")
DIALOGUE = Kind("dialogue", "essential")
LYRICS = Kind("lyrics")

CONTINUED = Kind("continued", "remark", loose=True)
SYNOPSIS = Kind("synopsis", "remark")
NOTE = Kind("note", "remark")
BONEYARD = Kind("boneyard", "remark")
PAGE_BREAK = Kind("page break", "remark")
PAGE_MARK = Kind("page mark", "remark")
CENTRING = Kind("centring", "remark")
EMPHASIS = Kind("emphasis", "remark")
PLACING = Kind("placing", "remark", optional=True)

#: What a note or the boneyard is overwritten with, so that the text round it keeps its offsets. No source holds it.
GAP = "\r"
SETTING = compiled(r"(?i)(?:INT|EXT|EST|INT\.?/EXT|EXT\.?/INT|I/E)[. ]")

#: The start and end of a line.
Line = tuple[int, int]

_LINE = compiled(r"\S[^\n]*+")
_BRACKETED = compiled(r"\([^()]*+\)")
_CONTINUED = compiled(r"(?i)\(cont(?:['’]?d|inued|inuing)?\.?\)")
_PARENTHETICAL = compiled(r"^[^\S\n]*+(\((?:[^()]++|\([^()]*+\))*+\))[^\S\n]*+$", re.MULTILINE)
# A line may be wrapped after a hyphen, or on either side of a dash.
_BROKEN_WORD = compiled(
    r"(?<=\S)(?:(?<=[^\s\d-]-)\s++(?=\w)(?!(?:and|or)\s)|(?:(?<=\S--)|(?<=\S[–—]))\s++(?=[\w'\"‘“])|\s++(?=(?:--|—)\w))"
)
_MARKUP = compiled(r"\\[*_]|\*++|_++|^[^\S\n]*+~(?!\d)", re.MULTILINE)
_STYLES = {
    "*": Value(EMPHASIS, "italic"),
    "**": Value(EMPHASIS, "bold"),
    "***": Value(EMPHASIS, "bold italic"),
    "_": Value(EMPHASIS, "underlined"),
}
_SUNG = Value(LYRICS, "sung")


def lines_of(text: str, start: int, end: int) -> list[Line]:
    """The lines that are not blank, without the blanks round them."""
    return [(line.start(), line.start() + len(line[0].rstrip())) for line in _LINE.finditer(text, start, end)]


def words(kind: Kind, text: str, start: int, end: int, *styles: Node, title: str | None = None) -> Text:
    """Text without its marks of emphasis and song. The `styles` are said of all of it."""
    text = text.replace(GAP, "")
    if "- " in text or "-\n" in text or "--" in text or "—" in text or "–" in text:
        text = _BROKEN_WORD.sub("", text)
    marks = [Mark(0, 0, style) for style in styles] if styles else []
    if "*" in text or "_" in text or "~" in text:
        text = _without_markup(text, marks)
    return Text(kind, text, start, end, marks=marks, title=title)


def _without_markup(text: str, marks: list[Mark]) -> str:
    signs = list(_MARKUP.finditer(text))
    partners: dict[int, int] = {}
    waiting: dict[str, int] = {}
    for index, sign in enumerate(signs):
        if sign[0] in waiting and not text[sign.start() - 1].isspace():
            partners[index] = waiting.pop(sign[0])
        elif sign[0] in _STYLES and text[sign.end() : sign.end() + 1].strip():
            waiting[sign[0]] = index
    opening = set(partners.values())
    pieces: list[str] = []
    places: list[int] = []
    done = length = 0
    for index, sign in enumerate(signs):
        places.append(place := length + sign.start() - done)
        kept = sign[0].removeprefix("\\")
        if index in partners:
            marks.append(Mark(places[partners[index]], place, _STYLES[sign[0]]))
        elif sign[0][-1] == "~":
            marks.append(Mark(place, place, _SUNG))
        if index in partners or index in opening or sign[0][-1] == "~":
            kept = ""
        pieces += text[done : sign.start()], kept
        done, length = sign.end(), place + len(kept)
    return "".join(pieces) + text[done:]


def scene(heading: str, number: str | None, start: int, end: int) -> Node:
    text = words(SCENE_HEADING, heading.upper(), start, end, title="")
    children = [text, Value(SCENE_NUMBER, number, start, end)] if number else [text]
    # The level is below every section's.
    return Heading(SCENE, children, start, end, title=text.shown or "scene", level=100)


def section(name: str, level: int, start: int, end: int) -> Node:
    text = words(SECTION_NAME, name, start, end, title="")
    children = [Value(LEVEL, str(level), start, end), text]
    return Heading(SECTION, children, start, end, title=text.shown or "section", level=min(level, 99))


def is_name(cue: str) -> bool:
    """Whether a line is in capitals, but for its extension."""
    return cue.partition("(")[0].isupper()


def speech(cue: str, cue_at: Line, said: Sequence[Node], end: int) -> Node:
    """`cue` is a name with any extensions, as `ADA (V.O.)`."""
    cue = cue.replace(GAP, "")
    extensions = _BRACKETED.findall(cue) if "(" in cue else ()
    name = folded(_BRACKETED.sub(" ", cue) if extensions else cue)
    children: list[Node] = [Value(CHARACTER, name, *cue_at)]
    for extension in extensions:
        kind = CONTINUED if _CONTINUED.fullmatch(extension) else EXTENSION
        children.append(Text(kind, extension[1:-1], *cue_at))
    return Group(SPEECH, [*children, *said], cue_at[0], end, title=name or None)


def spoken(text: str, start: int, end: int, directions: Pattern = _PARENTHETICAL) -> list[Node]:
    """Dialogue, and the parentheticals in it: by default those on lines of their own."""
    nodes: list[Node] = []
    for found in (*directions.finditer(text, start, end), None) if "(" in text[start:end] else (None,):
        written = text[start : found.start() if found else end]
        if said := written.strip():
            start += written.index(said[0])
            nodes.append(words(DIALOGUE, said, start, start + len(said)))
        if found:
            nodes.append(words(PARENTHETICAL, found[1][1:-1], *found.span(1)))
            start = found.end()
    return nodes
